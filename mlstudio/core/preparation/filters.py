"""Dropping features. Only the training samples are looked at."""

import numpy as np

from mlstudio.core.columns import extremes, group_sums, ratio, summed_squares
from mlstudio.core.dataset import Grouping
from mlstudio.core.measurement import AMOUNTS, Measurement
from mlstudio.core.messages import InputError
from mlstudio.core.preparation.step import FittedStep, Given

_LEAST_RANGE = 1e-150  # Squares of anything smaller vanish, as with a column of E-values.
_ROUNDING = 1e-14  # Of a feature's size: all that is left of one that normalising made constant.


def drop_sparse(given: Given, most: int) -> FittedStep | None:
    if most == 100:
        return None
    words = f"Features that were missing in more than {most}% of the samples were dropped."
    return FittedStep(words, keeps=100 * np.isnan(given.x).sum(axis=0) <= most * len(given.x))


def drop_seldom_valid(given: Given, least: int) -> FittedStep | None:
    if not least:
        return None
    if (classes := given.own(given.features.classes)) is None:
        classes = np.zeros(len(given.x))
    valid = given.x > 0 if given.features.measured in AMOUNTS else ~np.isnan(given.x)
    most = group_sums(valid.astype(float), Grouping.by("", classes).codes).max(axis=0)
    words = f"Features were kept if they had at least {least} valid values in one class."
    return FittedStep(words, keeps=most >= least)


def drop_unsteady(given: Given, most: int) -> FittedStep | None:
    if not most:
        return None
    if (qc := given.features.qc) is None or len(qc) < 3:
        raise InputError(
            "Filtering by QC injections needs at least three, labelled “QC” among the classes. "
            "Add them, or switch the filter off."
        )
    qc = qc[:, given.sources]
    if given.features.measured == Measurement.LOGS:
        qc = np.exp2(qc)
    seen = (~np.isnan(qc)).sum(axis=0)
    spread, level = np.sqrt(ratio(summed_squares(qc), seen - 1)), ratio(np.nansum(qc, axis=0), seen)
    words = (
        f"Features were dropped unless their coefficient of variation in the {len(qc)} QC "
        f"injections was at most {most}%."
    )
    return FittedStep(words, keeps=100 * ratio(spread, level) <= most)


def drop_constant(given: Given, _: None) -> FittedStep:
    lowest, highest = extremes(given.x)
    return FittedStep(keeps=highest - lowest > _LEAST_RANGE + _ROUNDING * abs(highest))

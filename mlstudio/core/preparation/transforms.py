"""Putting features on a common scale: logarithms and z-scores."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.columns import block, by_strips, each_strip, extremes, spread_rows
from mlstudio.core.messages import InputError, Notice, counted, listed
from mlstudio.core.notices import NoticeKind
from mlstudio.core.preparation.step import FittedStep, Given


@dataclass(frozen=True)
class Transform:
    title: str
    unit: str = ""  # On an axis.
    logged: bool = False
    per_million: bool = False
    needs_amounts: bool = True


TRANSFORMS = {
    "auto": Transform("Auto", needs_amounts=False),
    "none": Transform("None", needs_amounts=False),
    "log2": Transform("log2", "log2", logged=True),
    "log2-cpm": Transform("log2 CPM", "log2 CPM", logged=True, per_million=True),
    "cpm": Transform("Counts per million", "CPM", per_million=True),
    "clr": Transform("Centred log ratios", "centred log2 ratio", logged=True),
    "glog2": Transform("log2, any sign", "log2", logged=True, needs_amounts=False),
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Normalised(FittedStep):
    """Before any logarithm."""

    mixes_features: bool = True
    were_counts: bool  # Normalising hides that.
    by_ranks: bool = False
    loadings: Floats | None = None  # log2 of what each training sample's amounts were divided by.


@dataclass(frozen=True, eq=False, kw_only=True)
class Floored(FittedStep):
    """A plain logarithm."""

    floors: Floats  # What it takes a zero for: one value, or one per feature.
    zeros: int


def refuse_negatives(given: Given, transform: str) -> FittedStep | None:
    if not TRANSFORMS[transform].needs_amounts or given.has_background:
        return None
    if len(negative := given.sources[extremes(given.x)[0] < 0]):
        names = listed(given.features.named(negative))
        raise InputError(
            f"This transform cannot take the negative values in {names}. If the data are "
            "logarithms already, use no transform; otherwise use “log2, any sign” (glog2)."
        )
    return FittedStep(needs_amounts=True)


def logarithm(given: Given, transform: str) -> FittedStep | None:
    x, before = given.x, given.earlier(Normalised)
    if given.has_background:
        return _logarithm_above_noise(x)
    if transform == "glog2":
        words = "Values were transformed by the generalised logarithm, arcsinh(x / 2) / ln 2."
        return FittedStep(words, _generalised_log)
    if transform not in ("log2", "clr"):
        return None
    floors = floors_of(x, before.were_counts if before else are_multiples(x))
    words, notice = "Values were transformed to log2(x).", None
    if zeros := int(np.count_nonzero(x == 0)):
        floor = "half the feature’s smallest positive value"
        if len(floors) == 1:
            floor = f"half the table’s smallest positive value ({floors[0]:.3g})"
        words = (
            f"Values were transformed to log2(x), with {counted(zeros, 'zero')} taken as {floor}."
        )
        text = f"{counted(zeros, 'zero has', 'zeros have')} no logarithm, so log2 takes {floor}"
        notice = Notice(NoticeKind.ZEROS, f"{text} instead.")
    change = partial(log_in_place, offset=0.0, zero=floors)
    return Floored(words, change, notice=notice, floors=floors, zeros=zeros)


def _logarithm_above_noise(x: Floats) -> FittedStep:
    """log2(x) for large values, and linear within the noise, which the negative ones show.

    Durbin and others (2002), Bioinformatics 18:S105.
    """
    some = block(x, spread_rows(len(x), 200))
    negative = some[some < 0] if (some < 0).any() else x[x < 0]
    noise = float(f"{-2 * np.median(negative):.2g}")

    def change(x: Floats) -> None:
        x *= 2 / noise
        _generalised_log(x)
        x += np.log2(noise / 2)

    words = (
        "As some were negative, values were transformed by the generalised logarithm, "
        f"log2((x + √(x² + {noise:g}²)) / 2)."
    )
    return FittedStep(words, change)


def centred_log_ratios(_: Given, transform: str) -> FittedStep | None:
    """After the logarithm. Aitchison (1982), Journal of the Royal Statistical Society B 44:139."""
    if transform != "clr":
        return None

    def change(x: Floats) -> None:
        x -= (np.nansum(x, axis=1) / np.maximum((~np.isnan(x)).sum(axis=1), 1))[:, None]

    words = "Each sample’s mean was subtracted, to give centred log ratios (Aitchison 1982)."
    return FittedStep(words, change, mixes_features=True)


def _least_positive(x: Floats) -> Floats:
    """Of each feature; infinite where it has none."""
    if not (least := extremes(x)[0]).size or (least > 0).all():
        return least
    return by_strips(lambda strip: np.where(strip > 0, strip, np.inf).min(axis=0), x)


def are_multiples(x: Floats) -> bool:
    """Whether all features rise from zero by one step, as counts do in any unit."""
    least = _least_positive(x)
    if len(least := least[np.isfinite(least)]) < 2 or least.max() / 1e9 > least.min():
        return False
    steps = least / least.min()
    return bool((abs(steps - steps.round()) < 1e-6).all())


def floors_of(x: Floats, shared: bool) -> Floats:
    """Half the least that could be detected. New samples may need it where training did not."""
    least = _least_positive(x)
    overall = least.min() if np.isfinite(least).any() else 2.0
    return np.array([overall] if shared else np.where(np.isfinite(least), least, overall)) / 2


def log_in_place(x: Floats, offset: float, zero: Floats | float) -> None:
    np.copyto(x, zero, where=x <= 0)
    x += offset
    np.log2(x, out=x)


def _generalised_log(x: Floats) -> None:
    x /= 2
    np.arcsinh(x, out=x)
    x /= np.log(2)


@dataclass(frozen=True, eq=False, kw_only=True)
class Scaled(FittedStep):
    spread: Floats


def scale(given: Given, method: str) -> FittedStep:
    which = "Numeric features" if given.features.levels else "Features"
    if method == "none":
        return FittedStep(f"{which} were not scaled.")
    centre, spread = by_strips(_standardise, given.x)
    done = "standardised to z-scores"
    if method == "pareto":
        spread, done = np.sqrt(spread), "centred and Pareto-scaled"
        given.x *= spread
    change = partial(_shift_and_divide, centre=centre, spread=spread)
    return Scaled(f"{which} were {done}.", change, spread=spread, is_applied=True)


def _standardise(x: Floats) -> Floats:
    """In place. Returns the means and the standard deviations."""
    centre = x.mean(axis=0)
    x -= centre
    spread = np.sqrt(np.einsum("ij,ij->j", x, x) / max(len(x) - 1, 1))
    x /= spread
    return np.array([centre, spread])


def _shift_and_divide(x: Floats, centre: Floats, spread: Floats) -> None:
    def change(strip: slice) -> None:
        x[:, strip] -= centre[strip]
        x[:, strip] /= spread[strip]

    each_strip(change, x)

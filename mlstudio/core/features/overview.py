"""All samples prepared together, for the views that predict nothing, and what to say about it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.dataset import Dataset, Features
from mlstudio.core.features.columns import block, extremes, medians, spread_rows
from mlstudio.core.features.preparation import (
    FittedPreparation,
    Preparation,
    fit_measuring,
    fit_preparation,
)
from mlstudio.core.messages import Notice, counted, listed

_FILLED_WITH = {
    "median": "the feature’s median",
    "half-minimum": "half the feature’s minimum",
    "neighbours": "the mean of the nearest samples",
}


@dataclass(frozen=True, eq=False)
class Prepared:
    x: Floats
    names: tuple[str, ...]
    rows: Ints
    notices: tuple[Notice, ...] = ()


@dataclass(frozen=True, eq=False)
class Measured:
    """Numeric features after filters, transform and normalisation, with NaN where missing."""

    x: Floats
    names: tuple[str, ...]
    rows: Ints


def prepare_all(preparation: Preparation, dataset: Dataset) -> Prepared:
    fitted = fit_preparation(preparation, dataset.features)
    notices = (*proposals(preparation, dataset.features), *_what_was_done(preparation, fitted))
    return Prepared(fitted.x, fitted.names, dataset.rows, notices)


def measure_all(preparation: Preparation, dataset: Dataset) -> Measured:
    measuring, x = fit_measuring(preparation, dataset.features)
    return Measured(x, dataset.features.named(measuring.sources), dataset.rows)


def _what_was_done(preparation: Preparation, fitted: FittedPreparation) -> Iterator[Notice]:
    features = fitted.features
    filtered = np.setdiff1d(features.numeric, fitted.measuring.sources)
    if len(filtered):
        count = counted(len(filtered), "feature is", "features are")
        yield Notice("filtered", f"{count} dropped for low counts or too many missing cells.")
    used = np.zeros(len(features.names), bool)
    used[fitted.sources] = True
    if names := features.named(np.setdiff1d(np.flatnonzero(~used), filtered)):
        verb = "is" if len(names) == 1 else "are"
        text = f"{listed(names, 3)} {verb} constant or empty, and {verb} left out."
        yield Notice("constant", text, names)
    if missing := np.count_nonzero(np.isnan(features.values) & used):
        count = counted(int(missing), "missing cell is", "missing cells are")
        commonest = ", or the commonest category" * bool(fitted.indicators)
        yield Notice(
            "imputed", f"{count} filled with {_FILLED_WITH[preparation.impute]}{commonest}."
        )


def proposals(preparation: Preparation, features: Features) -> tuple[Notice, ...]:
    """The usual transform, when the values look like raw counts or intensities."""
    numeric = features.numeric
    if preparation.transform != "none" or len(numeric) < 20:
        return ()
    rows = spread_rows(len(features.values), 100)
    x = block(features.values[np.ix_(rows, numeric[spread_rows(len(numeric), 2_000)])])
    lowest, highest = extremes(x)
    x = x[:, highest > lowest]
    if not x.size or not _spans_orders_of_magnitude(x) or (extremes(features.values)[0] < 0).any():
        return ()
    # Counts are whole, and some genes are hardly read at all. Peak areas may be whole too.
    if not (np.floor(x) < x).any() and np.mean(x < 5) > 0.02 and not np.isnan(x).any():
        text = "These look like raw counts, in which sequencing depth and a few features dominate."
        return (Notice("raw-counts", text),)
    text = "These look like raw intensities, in which a few large values dominate."
    return (Notice("raw-intensities", text),)


def _spans_orders_of_magnitude(x: Floats) -> bool:
    """Features differ widely in level, and each spreads in proportion to its level."""
    positive = x[x > 0]
    if not len(positive) or np.quantile(positive, 0.995) < max(
        50, 50 * np.quantile(positive, 0.05)
    ):
        return False
    # Unrelated measurements in different units also differ in level, but are not skewed.
    return bool(np.mean(np.nanmean(x, axis=0) > medians(x)) > 0.65 or x.shape[1] > 500)

"""How far each feature moves with the outcome, in the unit that suits the values."""

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.dataset import Outcome
from mlstudio.core.features.columns import by_strips, group_means, group_sums, ratio
from mlstudio.core.features.comparisons import Comparison
from mlstudio.core.features.mean_tests import Centred

FOLD_CHANGE = "log2 fold change"
DIFFERENCE = "Difference of means"
STANDARDISED = "Difference in SDs"
CORRELATION = "Correlation"


def effects(comparison: Comparison, outcome: Outcome, logged: bool) -> tuple[Floats, str]:
    """The positive class against the rest, and the name of the unit."""
    x, y = comparison.x, comparison.y
    term = (y == outcome.positive) * 1.0 if outcome.classes else y
    if not x.size or not np.ptp(term):
        return np.full(x.shape[1], np.nan), FOLD_CHANGE
    saved_as_logs = not logged and _looks_logged(x)
    if outcome.classes and not (logged or saved_as_logs) and np.fmin.reduce(x, axis=None) >= 0:
        return _log_ratios(x, term.astype(np.intp)), FOLD_CHANGE
    slopes, spread, total, freedom = by_strips(
        lambda some: _fitted(Centred(some, comparison.blocks), term), x
    )
    if not outcome.classes:
        return slopes * np.sqrt(spread / total), CORRELATION
    if logged or saved_as_logs:
        return slopes, FOLD_CHANGE if logged else DIFFERENCE
    return slopes / np.sqrt(ratio(total, freedom)), STANDARDISED


def _looks_logged(x: Floats) -> bool:
    """A matrix of small fractional values, though not of shares between 0 and 1."""
    return bool(
        x.shape[1] >= 50 and 3 < np.fmax.reduce(x, axis=None) < 30 and (x[:20] % 1 > 0).any()
    )


def _log_ratios(x: Floats, positive: Ints) -> Floats:
    """A mean of zero is taken as half the smallest mean that was seen."""
    means = by_strips(lambda some: group_means(some, positive), x, least=3)
    rest, own = np.maximum(means, means.min(where=means > 0, initial=2) / 2)
    return np.log2(own / rest)


def _fitted(centred: Centred, term: Floats) -> Floats:
    """Within blocks: each feature's slope on `term`, both sums of squares, and the freedom."""
    term = term - term.mean()
    sums = group_sums(term[:, None] * centred.known, centred.blocks)
    spread = term**2 @ centred.known - (sums**2 / centred.block_sizes.clip(1)).sum(axis=0)
    spread = np.where(spread > 1e-12 * (term @ term), spread, np.nan)
    slopes = term @ centred.x / spread
    return np.array(np.broadcast_arrays(slopes, spread, centred.total, centred.freedom))

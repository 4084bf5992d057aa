"""Tests of whether a feature is there at all: 0/1 calls, and features that one class lacks."""

from dataclasses import replace

import numpy as np

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.columns import by_strips, extremes, group_sums, ratio
from mlstudio.core.statistics.linear_model import LinearModel, Solved

_STRATA = 8
_RARE, _MANY = 0.25, 30  # A share of the observations, and how many it takes to tell.
_ENOUGH = 10  # Expected in the smallest class, for a mean to be nearly normal.
_NOT_RUN = 0.25  # Of the features.
_NORMAL_FROM = 50  # The variance of a count beyond which its distribution is not worked out.


def are_calls(x: Floats, smallest: int) -> Bools:
    """Columns of 0 and 1, and those so seldom above their lowest value that means would mislead.

    `smallest` is the size of the smallest class.
    """
    most = min(_RARE * len(x), _ENOUGH * len(x) / smallest) if len(x) >= _MANY else 0

    def of_strip(some: Floats) -> Bools:
        lowest, highest = extremes(some)
        above = (some > lowest).sum(axis=0)
        are_binary = (lowest == 0) & (highest == 1) & ((some == 1).sum(axis=0) == above)
        is_rare = (above > 0) & (above <= most) & ((some == lowest).sum(axis=0) >= 3 * above)
        return are_binary | is_rare

    return by_strips(of_strip, x)


def calls_p(x: Floats, model: LinearModel, sides: tuple[int, int] | None) -> Floats:
    """Of being above the lowest value. Several classes go each against the rest, by Bonferroni."""
    levels = model.levels
    assert levels is not None
    tested = [levels == each for each in (sides[:1] if sides else np.unique(levels))]
    strata = [_strata(model, members) for members in tested]
    left_out = ~np.isin(levels, sides or levels)

    def of_strip(some: Floats) -> Floats:
        known = 1.0 - (np.isnan(some) | left_out[:, None])
        calls = (some > extremes(some)[0]) * known
        calls = np.where(2 * calls.sum(axis=0) > known.sum(axis=0), known - calls, calls)  # Rarer.
        return np.array(
            [_exact_p(calls, known, *pair) for pair in zip(tested, strata, strict=True)]
        )

    found = by_strips(of_strip, x, least=50)
    return (np.fmin.reduce(found) * len(found)).clip(max=1)


def _strata(model: LinearModel, members: Bools) -> Ints:
    """Blocks, split by the chance of being a member (Rosenbaum and Rubin 1984)."""
    if not model.adjusting.size or np.bincount(model.blocks).max() <= _STRATA:
        return model.blocks
    by_terms = LinearModel(model.adjusting[:, :0], model.adjusting, model.blocks)
    chance = Solved(members[:, None] * 1.0, by_terms).fitted[:, 0].round(9)
    edges = np.unique(chance)
    if len(edges) > _STRATA:
        count = min(_STRATA, max(2, len(chance) // 10))
        edges = np.quantile(chance, np.arange(1, count) / count)
    return np.unique(np.searchsorted(edges, chance), return_inverse=True)[1]


def _exact_p(x: Floats, known: Floats, members: Bools, within: Ints) -> Floats:
    """Two-sided, given each stratum's margins (Birch 1964).

    With one stratum this is Fisher's exact test, and with pairs it is McNemar's.
    """
    from scipy.special import ndtr

    n, drawn, marked = (group_sums(v, within) for v in (known, known * members[:, None], x))
    mixed = (drawn > 0) & (drawn < n) & (marked > 0) & (marked < n)
    seen = (group_sums(x * members[:, None], within) * mixed).sum(axis=0)
    mean = drawn * marked * mixed / n.clip(1)
    variance = (mean * (n - drawn) * (n - marked) / (n * (n - 1)).clip(1)).sum(axis=0)
    p = 2 * ndtr(-ratio((abs(seen - mean.sum(axis=0)) - 0.5).clip(0), np.sqrt(variance)))
    if (few := (variance > 0) & ((variance < _NORMAL_FROM) | (len(n) == 1))).any():
        margins = (np.array([n, drawn, marked]) * mixed)[..., few].astype(np.intp)
        kinds, which = np.unique(margins, axis=2, return_inverse=True)
        chances = _summed_hypergeometrics(kinds)[:, which.ravel()]
        own = chances[seen[few].astype(np.intp), np.arange(few.sum())]
        p[few] = (chances * (chances <= own * (1 + 1e-7))).sum(axis=0).clip(max=1)
    return p


def _summed_hypergeometrics(margins: Ints) -> Floats:
    """The chance of each total, from 0 down the rows."""
    total = np.ones((1, margins.shape[2]))
    most = np.minimum(margins[1], margins[2]).sum(axis=0).max()
    for n, drawn, marked in margins.swapaxes(0, 1):
        k = np.arange(np.minimum(drawn, marked).max() + 1)[:, None]
        own = np.exp(_ways(marked, k) + _ways(n - marked, drawn - k) - _ways(n, drawn))
        short, long = sorted((total, own), key=len)
        total = np.zeros((len(short) + len(long) - 1, len(n)))
        for shift, chance in enumerate(short):
            total[shift : shift + len(long)] += chance * long
        total = total[: most + 1]
    return total


def _ways(n: Ints | int, k: Ints) -> Floats:
    """The logarithm of n choose k."""
    from scipy.special import gammaln

    return gammaln(n + 1) - gammaln((k + 1).clip(0)) - gammaln((n - k + 1).clip(0))


def on_off_p(seen: Ints, sizes: Ints) -> Floats:
    """For features that some class lacks; NaN for the rest. `seen` is classes by features.

    Gaps that have nothing to do with the class fall on any samples alike. The other features show
    how common each number of gaps is, so together they give the chance of so clean a split.
    Fisher's test knows only the first, and could find nothing in three against three.
    """
    total, count = int(sizes.sum()), seen.sum(axis=0)
    lacking = ((seen == 0) * sizes[:, None]).sum(axis=0)
    split, p = (lacking > 1) & (count > 1), np.full(len(count), np.nan)
    # Where an assay misses nothing else, so many features were left out of it, and not absent.
    if not split.any() or (split.mean() > _NOT_RUN and (count[~split] % total == 0).all()):
        return p
    counts = np.arange(2, total)
    chances = np.exp(_ways(total - sizes[sizes > 1, None], counts) - _ways(total, counts))
    others = np.bincount(count[~split], minlength=total + 1)[counts] + 1
    shares = (others / (1 - chances.sum(axis=0)).clip(0.05) / np.count_nonzero(count)).clip(max=1)
    order = np.argsort(chances, axis=None)
    summed = np.r_[0, np.cumsum((chances * shares).ravel()[order])]
    own = np.exp(_ways(total - lacking[split], count[split]) - _ways(total, count[split]))
    places = np.searchsorted(chances.ravel()[order], own * (1 + 1e-7), "right")
    # Doubled, since each feature had two chances: by its values, and by its gaps.
    p[split] = 2 * np.maximum(summed[places], own * shares[count[split] - 2])
    # A class that misses more of the other features too is likelier to miss these.
    shortfall = (1 - _odds_of_seeing(seen[:, ~split], sizes)) * sizes / total
    p[split] /= (1 - shortfall @ (seen[:, split] == 0)) ** count[split]
    return p.clip(max=1)


def _odds_of_seeing(seen: Ints, sizes: Ints) -> Floats:
    """Of each class against the rest (Mantel and Haenszel 1959), but at most 1."""
    missed = sizes[:, None] - seen
    own, others = seen * (missed.sum(axis=0) - missed), missed * (seen.sum(axis=0) - seen)
    return np.minimum((own.sum(axis=1) + sizes.sum()) / (others.sum(axis=1) + sizes.sum()), 1)


def within_strata(
    p: Floats, seen: Floats, model: LinearModel, sides: tuple[int, int] | None
) -> Floats:
    """`on_off_p`, raised by as much as pairs and other terms make the split likelier."""
    plain = replace(model, adjusting=model.adjusting[:, :0], blocks=0 * model.blocks)
    within, overall = calls_p(seen, model, sides), calls_p(seen, plain, sides)
    return np.where(within < 0.999, np.fmin(p * np.fmax(ratio(within, overall), 1), 1), 1)

"""Whether new samples resemble those that a model learnt from."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial, reduce
from operator import iadd

import numpy as np

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.columns import (
    block,
    by_strips,
    extremes,
    group_means,
    medians,
    parts_of,
    ratio,
    spread_rows,
    strips,
    summed_squares,
)
from mlstudio.core.dataset import Grouping
from mlstudio.core.learners.kernels import Pairs
from mlstudio.core.measurement import LAST_CYCLES
from mlstudio.core.messages import Notice, counted, listed
from mlstudio.core.notices import NoticeKind
from mlstudio.core.preparation.fitting import FittedPreparation
from mlstudio.core.table import Texts
from mlstudio.core.work import run_tasks

_MOST_COMPARED = 2000  # Training samples.
_AT_ONCE = 2000  # New samples.
_FIRST_COMPARED = 100  # Training samples. Most new ones have a neighbour among so few already.
_MOST_PRODUCTS = 1_000_000_000
_FAR = 1.5  # Times the distance within which 95% of the training samples have a neighbour.
_RESCALED = 3  # A feature's size has changed by at least this factor.
_FEW = 3  # With fewer new samples, one odd sample looks like another scale.
_ENOUGH_NEW = 5  # Samples, to tell that they differ as a whole.
_ENOUGH = 20  # Training samples, to tell what is usual within their range.


@dataclass(frozen=True, eq=False)
class ApplicabilityDomain:
    far: Bools  # From every training sample.
    empty: Bools  # Most of what the model needs is missing.
    unseen: Bools  # It has a category that no training sample has.
    repeated: Bools  # Its sequence is a training sample's.
    notices: tuple[Notice, ...]

    @property
    def unlike(self) -> Bools:
        return self.far | self.empty | self.unseen


def domain(
    fitted: FittedPreparation, train: Ints, new: Ints, x: Floats, used: Ints, units: Ints
) -> ApplicabilityDomain:
    """`train` and `new` are positions among the fitted features' samples, and `x` the new ones as
    prepared. The model sees the prepared columns `used`. `units` are the training samples'.
    """
    some, features = spread_rows(len(train), _MOST_COMPARED), fitted.features
    needed = np.unique(fitted.sources[used])
    gaps, own_gaps = (
        sum(np.isnan(part).sum(1) for part in parts_of(features.values, rows, needed)) / len(needed)
        for rows in (new, train[some])
    )
    unseen = np.zeros(len(new), bool)
    for feature in features.levels.keys() & set(needed.tolist()):
        codes = features.values[:, feature]
        unseen |= ~np.isnan(codes[new]) & ~np.isin(codes[new], codes[train])
    far = _far(fitted.x, some, units[some], x, used)
    if features.sequences:  # What is worked out from them cannot be in the wrong units.
        repeated = _repeated(features.sequences, train, new)
        notices = _seen(int(repeated.sum()))
    else:
        repeated = np.zeros(len(new), bool)
        notices = _scale(fitted, train[some], new, x, used) or _shift(fitted, train, x, used)
    empty = np.asarray(gaps) > max(0.5, np.quantile(own_gaps, 0.99))
    for references in (step.references for step in fitted.steps if step.references is not None):
        cycles = block(features.values, new, references)
        empty |= (np.isnan(cycles) | np.isin(cycles, LAST_CYCLES)).all(axis=1)
    return ApplicabilityDomain(far, empty, unseen, repeated, notices)


def _far(x: Floats, rows: Ints, units: Ints, new: Floats, used: Ints) -> Bools:
    """Distances to these `rows` are in standard deviations, whether or not the model's are."""
    count, others = len(rows), len(rows) - 1
    # A hundred samples tell what is usual, where each is dear. All of them are still neighbours.
    some = spread_rows(count, max(_FIRST_COMPARED, _MOST_PRODUCTS // (count * len(used))))
    squares, scales = np.zeros((len(some), count)), []
    for strip in strips(count, len(used), least=1000):
        own = block(x, rows, used[strip])
        own -= (centre := own.mean(axis=0))
        spread = np.sqrt(np.einsum("ij,ij->j", own, own) / count)
        spread[spread == 0] = np.inf
        own /= spread
        scales.append((used[strip], centre, spread))
        # A new sample has no part in the deviations, so each training one is measured without its.
        variances = (1 - (asked := own[some]) ** 2 / others) * count / others
        weights = np.divide(1, variances, out=np.zeros_like(asked), where=variances > 1e-9)
        squares += (weights * asked**2).sum(1)[:, None] - 2 * (weights * asked) @ own.T
        squares += weights @ own.T**2
    # A subject's other samples are nearer than any new sample can be expected to be.
    nearest = np.where(units[some, None] == units, np.inf, squares).min(1)
    limit = _FAR**2 * max(1, np.quantile(nearest, 0.95, method="higher"))

    def distances(samples: Floats, compared: Ints) -> Iterator[Floats]:
        for columns, centre, spread in scales:
            asked = np.clip((samples[:, columns] - centre) / spread, -1e100, 1e100)
            yield Pairs(asked, (block(x, compared, columns) - centre) / spread).squared_distances

    def of_part(start: int) -> Bools:
        far = np.ones(len(part := new[start : start + _AT_ONCE]), bool)
        for compared in (rows[spread_rows(count, _FIRST_COMPARED)], rows):
            if far.any():
                far[far] = reduce(iadd, distances(part[far], compared)).min(1) > limit
        return far

    starts = range(0, len(new), _AT_ONCE)
    return np.concatenate(run_tasks(of_part, starts, "Comparing with the training samples"))


def _repeated(sequences: Texts, train: Ints, new: Ints) -> Bools:
    letters = list(sequences)
    known = {letters[row] for row in train.tolist()} - {""}
    return np.array([letters[row] in known for row in new.tolist()], bool)


def _seen(count: int) -> tuple[Notice, ...]:
    if not count:
        return ()
    text = (
        f"{counted(count, 'new sequence is', 'new sequences are')} also in the training set, and "
        "marked: the model has been told the answer there."
    )
    return (Notice(NoticeKind.SEEN_IN_TRAINING, text),)


def _shift(fitted: FittedPreparation, train: Ints, x: Floats, used: Ints) -> tuple[Notice, ...]:
    """Another run moves many features' means to where no mixture of the classes would put them."""
    used, labels = used[used < fitted.numeric_count], fitted.features.classes
    if len(x) < _ENOUGH_NEW or len(used) < _FEW:
        return ()
    classes = np.zeros(len(train)) if labels is None else np.nan_to_num(labels[train], nan=-1)
    codes = Grouping.by("", classes).codes
    means = by_strips(lambda own: group_means(own, codes), fitted.x)[:, used]
    spread = np.sqrt(summed_squares(fitted.x)[used] / len(codes))
    new = block(x, spread_rows(len(x), _MOST_COMPARED), used).mean(axis=0)
    beyond = np.maximum(new - means.max(axis=0), means.min(axis=0) - new) / spread
    error = np.sqrt(1 / len(x) + 1 / np.bincount(codes).max())
    if (moved := int(np.count_nonzero(beyond > max(0.3, 2.5 * error)))) < max(2, len(used) / 4):
        return ()
    text = (
        f"The new samples are shifted as a whole in {moved:,} of {counted(len(used), 'feature')}, "
        "as those of another run or population are, so the calls may lean to one side. Include "
        "samples whose outcome is known, to check."
    )
    return (Notice(NoticeKind.OTHER_RUN, text),)


def _sizes(raw: Floats) -> Floats:
    return ratio(np.nansum(abs(raw), 0), (~np.isnan(raw)).sum(0))


def _scale(
    fitted: FittedPreparation, train: Ints, new: Ints, x: Floats, used: Ints
) -> tuple[Notice, ...]:
    """A feature is rescaled if its values are of another size and, once prepared, out of range.

    Both are needed: deeper sequencing changes the size, but counts per million undo that.
    """
    count, some = fitted.numeric_count, spread_rows(len(new), _MOST_COMPARED)
    sources, features = fitted.sources[:count], fitted.features
    after = block(features.values, new[some], sources)
    before = partial(parts_of, features.values, train, sources)
    sizes = np.concatenate(list(map(_sizes, before()))), _sizes(after)
    if not (present := ~np.isnan(sizes[1])).any():
        return ()
    x = np.where(np.isnan(after), np.nan, x[some, :count])
    (low, high), middle = extremes(fitted.x[:, :count]), medians(x)
    factor = ratio(sizes[1], sizes[0])
    is_resized = (factor > _RESCALED) | (factor < 1 / _RESCALED)
    all_outside, is_few = present & ~((x >= low) & (x <= high)).any(0), len(new) < _FEW
    outside = all_outside if is_few else (middle < low) | (middle > high)
    # A logarithm hardly resizes small numbers, but it moves nearly all of them out of range.
    is_moved = not is_few and outside.sum() >= max(3, 0.7 * present.sum())
    rescaled = outside & (is_resized | is_moved)
    if not is_few and len(train) >= _ENOUGH:
        # It may also leave them in range: crowded at its edge, or smaller and no longer whole.
        own = parts_of(
            fitted.x, spread_rows(len(fitted.x), _MOST_COMPARED), is_resized.nonzero()[0]
        )
        lower, upper = np.hstack([np.quantile(part, [0.05, 0.95], axis=0) for part in own])
        inside = is_resized.copy()
        inside[is_resized] = (middle[is_resized] < lower) | (middle[is_resized] > upper)
        if sizes[1][present].sum() < sizes[0][present].sum() / 1.5:
            were_whole = np.concatenate([~(np.floor(raw) < raw).any(0) for raw in before()])
            inside |= were_whole & (after % 1 > 0).any(0) & (not fitted.preparation.per_million)
        rescaled |= inside & (inside.sum() >= max(3, 0.7 * present.sum()))
    if rescaled.sum() >= max(present.sum() * (0.4 if is_few else 0.2), 2 * is_few):
        at = np.flatnonzero(rescaled)[np.argsort(factor[rescaled])[rescaled.sum() // 2]]
        text = (
            f"The new samples seem to be on another scale in {rescaled.sum():,} of "
            f"{counted(int(present.sum()), 'feature')}: “{features.names[sources[at]]}” is about "
            f"{sizes[1][at]:.3g} here and {sizes[0][at]:.3g} in training. Give them the same units "
            "and transform (such as logarithms) as the training file."
        )
        return (Notice(NoticeKind.OTHER_SCALE, text),)
    rescaled &= all_outside & np.isin(np.arange(count), used)
    if is_few:
        rescaled &= (factor > 50) | (factor < 1 / 50)
    # Of thousands of features, a few are out of range by chance.
    if rescaled.sum() <= 0.01 * len(used):
        return ()
    names = features.named(sources[rescaled])
    text = f"All new values of {listed(names)} are far outside the training range. Check the units."
    return (Notice(NoticeKind.OTHER_UNITS, text, names),)

"""Samples that were entered twice, or measured several times over."""

from collections.abc import Iterable, Sequence

import numpy as np

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.columns import block, group_means, ranks, spread_rows, strips
from mlstudio.core.dataset import Grouping
from mlstudio.core.messages import counted
from mlstudio.core.splits import renumbered
from mlstudio.core.work import run_tasks
from mlstudio.study.guesses.profile import Profile

COMPARED = 24  # Features.
MOST_SEARCHED = 5_000  # Samples. Every pair of them is compared.
_MOST_CELLS, _MOST_FEATURES, _FEWEST_FEATURES = 250_000, 500, 5
_LARGEST_SET = 10  # Larger ones are clusters, such as cell types.
_FEWEST_SETS, _LEAST_SHARE = 8, 0.05  # Real data have a few close relatives too.
_FARTHER = 1.1  # The first outsider's distance, over that of the farthest member.
_SURPRISE = 6  # That gap, over the usual one between successive neighbours.
_AT_ONCE = 200  # Samples.
_FEWEST_IN_ALL = 4  # Sets, where nearly every sample is in one.


def with_copies(
    profile: Profile,
    features: Sequence[int],
    subjects: Grouping | None,
    classes: Floats | None,
    has_outcome: bool,
) -> tuple[Grouping | None, list[str]]:
    """The subjects, joined where their samples are as good as the same, and what to say of that."""
    count, told = profile.table.row_count, []

    def join(sets: Grouping) -> bool:
        nonlocal subjects
        joined = subjects.joined(sets) if subjects else sets
        if is_wider := joined.count < (subjects.count if subjects else count):
            subjects = joined
        return is_wider

    if sequences := profile.loaded.sequences:
        relatives = Grouping("near-identical sequences", sequences.families.codes, ())
        if relatives.count < count or sequences.families.loosened:
            join(relatives)
            told.append(sequences.families.description)
        return subjects, told
    is_open = has_outcome and not (subjects and subjects.count <= count / 2)
    if is_open and (sets := find_replicates(profile, features, classes)) and join(sets):
        sizes = np.bincount(sets.codes)
        told.append(
            f"{sizes[sizes > 1].sum():,} samples form {(sizes > 1).sum():,} sets of "
            "near-copies, like technical replicates, so each set is kept in one fold."
        )
    copies = find_copies(profile, features) or find_coarse_copies(profile, features)
    if copies and join(copies):
        repeats = counted(count - copies.count, "sample repeats", "samples repeat")
        told.append(f"{repeats} the values of another, so such copies are kept in one fold.")
    return subjects, told


def row_sums(values: Floats, columns: Iterable[int]) -> Floats:
    """Equal for equal rows, and different for nearly all others, without sorting whole rows."""
    sums, weighted = np.zeros(len(values)), list(enumerate(columns, start=2))

    def add_up(part: slice) -> None:
        for weight, column in weighted:
            sums[part] += np.fmax(values[part, column], -1e9) * np.log(weight)

    run_tasks(add_up, strips(2, len(values)), "")
    return sums


def find_copies(profile: Profile, features: Sequence[int]) -> Grouping | None:
    """Rows that agree in too many continuous features for it to be chance."""
    columns, values = profile.most_varied(features, COMPARED), profile.table.values
    continuous = np.isin(columns, profile.continuous(columns.tolist(), COMPARED))
    if np.count_nonzero(continuous) < 3:
        return None
    sums = row_sums(values, columns)
    ordered = np.sort(sums)
    suspects = np.flatnonzero(np.isin(sums, ordered[1:][ordered[1:] == ordered[:-1]]))
    rows = np.nan_to_num(block(values, suspects, columns))
    # Zeros and gaps agree easily, and count for nothing. Values bunch and features correlate,
    # so a column is taken to tell apart half as many rows as it has values.
    evidence = (rows != 0) @ (continuous * np.log(np.maximum(profile.distinct[columns] / 2, 1)))
    telling = evidence > np.log(100 * len(values) ** 2)
    suspects, rows = suspects[telling], rows[telling]
    _, first, same = np.unique(rows, axis=0, return_index=True, return_inverse=True)
    if len(first) == len(rows):
        return None
    labels = np.arange(len(values))
    labels[suspects] = suspects[first][same]
    return Grouping.by("copies", labels)


def find_coarse_copies(profile: Profile, features: Sequence[int]) -> Grouping | None:
    """Equal rows of scores or calls. Where chance makes rows equal, it makes more nearly so."""
    values, columns = profile.table.values, np.array(features, np.intp)
    columns = columns[spread_rows(len(columns), 300)]
    if len(columns) < _FEWEST_FEATURES or len(values) > MOST_SEARCHED:
        return None
    copies = Grouping.by("copies", row_sums(values, columns))
    sizes, first = np.bincount(copies.codes), np.unique(copies.codes, return_index=True)[1]
    if sizes.max() == 1 or copies.count < max(20, len(values) / _LARGEST_SET):
        return None
    x = np.nan_to_num(block(values, first, columns))
    repeated = np.flatnonzero((sizes > 1) & x.any(axis=1))
    some = repeated[spread_rows(len(repeated), 50)]
    nearest = np.array([np.partition((x != x[at]).sum(axis=1), 1)[1] for at in some])
    if len(some) < _FEWEST_SETS or np.mean(nearest <= 1) > 0.25:
        repeated = some[nearest > max(3, len(columns) / 5)]
    is_copy = np.isin(copies.codes, repeated)
    is_copy &= np.isfinite(values[:, columns]).mean(axis=1) > 0.5  # Gaps agree easily.
    labels = np.where(is_copy, copies.codes, len(values) + np.arange(len(values)))
    return Grouping.by("copies", labels)


def find_replicates(
    profile: Profile, features: Sequence[int], classes: Floats | None
) -> Grouping | None:
    """Many small sets of samples that are far closer to each other than to any other sample."""
    count = profile.table.row_count
    if not 2 * _FEWEST_IN_ALL <= count <= MOST_SEARCHED:
        return None
    columns = profile.continuous(features, min(_MOST_FEATURES, _MOST_CELLS // count))
    if len(columns) < _FEWEST_FEATURES:
        return None
    x = ranks(block(profile.table.values, columns=columns))
    # Gaps agree easily, and count for nothing.
    telling = np.isfinite(x).sum(axis=1) >= max(_FEWEST_FEATURES, len(columns) / 2)
    x /= 1 + np.isfinite(x).sum(axis=0)
    x = np.nan_to_num(x**0.14 - (1 - x) ** 0.14)  # Nearly normal scores, after Tukey.
    # A few samples tell whether the whole search is worth its time.
    near, distances = _neighbours(x, spread_rows(count, _AT_ONCE))
    if np.count_nonzero(_set_sizes(distances)) < len(near) * _LEAST_SHARE / 2:
        return None
    near, distances = _neighbours(x, np.arange(count))
    sizes = _set_sizes(distances)
    inside = np.arange(near.shape[1]) < sizes.clip(1)[:, None]
    # In a set, most members name the same members.
    same = np.unique(np.sort(np.where(inside, near, count)), axis=0, return_inverse=True)[1]
    clear = telling & (sizes > 0) & (2 * np.bincount(same)[same] > sizes)
    kinds = np.zeros(count, int) if classes is None else np.unique(classes, return_inverse=True)[1]
    # Replicates share their class, and are not the whole of it.
    alike = kinds[near] == kinds[:, None]
    clear &= (alike | ~inside).all(axis=1) & (sizes < np.bincount(kinds)[kinds])
    found = len(np.unique(same[clear]))
    if found < _FEWEST_IN_ALL or clear.mean() < (_LEAST_SHARE if found >= _FEWEST_SETS else 0.7):
        return None
    if found < 2 * _FEWEST_SETS and _recur(x[clear], renumbered(same[clear]), kinds[clear]):
        return None
    # The clear sets show how close replicates are, and so give away the noisier ones.
    radius = np.median(distances[clear, sizes[clear] - 1] + distances[clear, sizes[clear]]) / 2
    close = (distances < radius) & alike & telling[:, None]
    close[:, sizes[clear].max() :] = False
    wider = _linked(near, close | (inside & clear[:, None]))
    is_cluster = np.bincount(wider)[wider] > 2 * _LARGEST_SET
    alone = np.where(clear, same, count + np.arange(count))
    return Grouping.by("replicates", np.where(is_cluster, count + alone, wider))


def _recur(x: Floats, sets: Ints, classes: Ints) -> bool:
    """Whether each set has its like in another class, as those of a batch or an age do."""
    centres = group_means(x - group_means(x, classes)[classes], sets)
    centres /= np.linalg.norm(centres, axis=1, keepdims=True).clip(1e-9)
    own = classes[np.unique(sets, return_index=True)[1]]
    likest = np.where(own[:, None] != own, centres @ centres.T, 0).max(axis=1)
    return bool(np.median(likest) > 0.4 + 1.5 / np.sqrt(x.shape[1]))


def _neighbours(x: Floats, rows: Ints) -> tuple[Ints, Floats]:
    """For each of `rows`, itself and then the nearest samples, with their distances."""
    reach, norms = min(2 * _LARGEST_SET, len(x) - 1), (x**2).sum(axis=1)
    nearest, distances = [], []
    for part in np.array_split(rows, 1 + len(rows) // _AT_ONCE):
        squares = (norms[part, None] + norms - 2 * x[part] @ x.T).clip(1e-4 * norms.mean())
        squares[np.arange(len(part)), part] = 0
        near = np.argpartition(squares, reach)[:, : reach + 1]
        nearest.append(np.take_along_axis(near, np.take_along_axis(squares, near, 1).argsort(), 1))
        distances.append(np.sqrt(np.take_along_axis(squares, nearest[-1], 1)))
    return np.vstack(nearest), np.vstack(distances)


def _set_sizes(distances: Floats) -> Ints:
    """How many samples lie before the widest gap in each row, or 0 if chance would explain it."""
    gaps = np.diff(np.log(distances[:, 1:]))
    # In any smooth cloud, the gap after the k-th neighbour times k has one distribution for all k.
    usual = np.median(gaps * np.arange(1, gaps.shape[1] + 1))
    gaps = gaps[:, : _LARGEST_SET - 1]
    # A gap that most samples have at the same place need not be as wide.
    typical = np.median(gaps, axis=0)
    is_common = (typical > 0.15) & (
        typical * np.arange(1, len(typical) + 1) > _SURPRISE / 2 * usual
    )
    if is_common.any():
        return np.full(len(gaps), is_common.argmax() + 2)
    others, widest = gaps.argmax(axis=1) + 1, gaps.max(axis=1)
    return (others + 1) * ((widest > np.log(_FARTHER)) & (others * widest > _SURPRISE * usual))


def _linked(near: Ints, close: Bools) -> Ints:
    """A label for each sample, shared with all that a chain of close neighbours leads to."""
    starts, ends = np.nonzero(close)[0], near[close]
    samples, links = np.arange(len(near)), np.arange(len(starts))
    # Each sample is listed once alone, and once more for each link that it has a part in.
    members = Grouping("", np.r_[samples, starts, ends], ())
    pairs = Grouping("", np.r_[samples, len(near) + links, len(near) + links], ())
    return members.joined(pairs).codes[samples]

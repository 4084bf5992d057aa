"""Statistics of many columns at once, with NaN for a missing cell."""

from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.work import result_array, run_tasks

Result = TypeVar("Result")
_STRIP_CELLS = 100_000
_THREADED_FROM = 8_000_000  # Cells.


def strips(length: int, count: int, least: int = 1) -> list[slice]:
    """`count` columns of this length, a few at a time.

    A strip stays in the processor's cache, and what is made from it needs no fresh memory, which
    costs more than most arithmetic.
    """
    step = max(least, _STRIP_CELLS // max(length, 1))
    return [slice(first, min(first + step, count)) for first in range(0, max(count, 1), step)]


def each_strip(task: Callable[[slice], Result], x: Floats, least: int = 1) -> list[Result]:
    """Run `task` for every strip of the columns of `x`; on all cores if it is large."""
    parts = strips(len(x), x.shape[1], least)
    if x.size < _THREADED_FROM:
        return [task(part) for part in parts]
    return run_tasks(task, parts, "")


def by_strips(
    measure: Callable[[Floats], NDArray[Any]], x: NDArray[Any], least: int = 1
) -> NDArray[Any]:
    """As `measure(x)`, for one that treats each column alone and has them on its last axis."""
    return np.concatenate(each_strip(lambda s: measure(np.asarray(x[:, s], float)), x, least), -1)


def block(values: Floats, rows: Ints | None = None, columns: Ints | None = None) -> Floats:
    """A new array of these rows and columns. None means all."""
    shape = (
        len(values) if rows is None else len(rows),
        values.shape[1] if columns is None else len(columns),
    )
    order: Literal["C", "F"] = "F" if _by_column(values) else "C"
    part = result_array(shape, order) if shape == values.shape else np.empty(shape, order=order)
    copy_block(part, values, rows, columns)
    return part


def parts_of(values: Floats, rows: Ints, columns: Ints) -> Iterator[Floats]:
    """The `block` strip by strip, so that it is never held whole."""
    return (block(values, rows, columns[strip]) for strip in strips(len(rows), len(columns)))


def copy_block(to: Floats, values: Floats, rows: Ints | None, columns: Ints | None) -> None:
    if not _by_column(values):
        to, values, rows, columns = to.T, values.T, columns, rows
    if rows is not None and len(rows) and (first := rows.min()) >= 0:  # The rest is not fetched.
        values, rows = values[first : rows.max() + 1], rows - first
    for strip in strips(len(values), to.shape[1]):
        lines = values.T[strip if columns is None else _as_run(columns[strip])]
        to.T[strip] = lines if rows is None else lines.take(rows, axis=1)


def _by_column(values: Floats) -> bool:
    return values.flags.f_contiguous or values.strides[0] < values.strides[1]


def _as_run(positions: Ints) -> Ints | slice:
    """Neighbours need no copy."""
    is_run = len(positions) and (np.diff(positions) == 1).all()
    return slice(positions[0], positions[-1] + 1) if is_run else positions


def medians(values: Floats) -> Floats:
    """Each column's median, or NaN when it is empty. Many times faster than `nanmedian`."""

    def of_strip(strip: Floats) -> Floats:
        ordered = np.array(strip.T, order="C")
        ordered.sort()
        known = len(strip) - np.isnan(ordered).sum(axis=1)
        each = np.arange(len(ordered))
        return (ordered[each, (known - 1) // 2] + ordered[each, known // 2]) / 2

    return by_strips(of_strip, values)


def extremes(values: Floats) -> tuple[Floats, Floats]:
    """Each column's lowest and highest value, or NaN when it is empty."""
    return np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)


def summed_squares(values: Floats) -> Floats:
    """Of each column's deviations from its mean, over the cells that are not missing."""

    def of_strip(strip: Floats) -> Floats:
        gaps = strip - group_means(strip, np.zeros(len(strip), np.intp))
        gaps[np.isnan(gaps)] = 0
        return np.einsum("ij,ij->j", gaps, gaps)

    return by_strips(of_strip, values)


def centred(values: Floats) -> Floats:
    """Less each column's mean. z-scores are so already, and are not copied."""
    means = values.mean(axis=0)
    return values if is_centre(means, values) else values - means


def is_centre(means: Floats, values: Floats) -> bool:
    """Whether these means of the columns are zero but for rounding, judged by a few rows."""
    return bool((abs(means) <= 1e-11 * abs(values[spread_rows(len(values), 4)]).max(axis=0)).all())


def spread_rows(count: int, most: int) -> Ints:
    """At most `most` positions, evenly spread, to judge a large table by."""
    return np.linspace(0, count - 1, min(count, most)).astype(np.intp)


def ranks(values: Floats) -> Floats:
    """Ranks from 1 down each column. Ties share their mean rank, and missing cells stay missing."""
    lines = np.array(values.T, float, order="C")
    for strip in strips(*values.shape):
        _rank_in_place(lines[strip])
    return lines.T


def _rank_in_place(lines: Floats) -> None:
    length, cells = lines.shape[1], lines.ravel()
    missing = np.flatnonzero(np.isnan(cells))
    cells[missing] = np.inf  # NumPy's vectorised `argsort` gives way to a slow one at any NaN.
    order = np.argsort(lines)
    order += length * np.arange(len(lines))[:, None]
    ordered = cells.take(order)
    first = np.ones(lines.shape, bool)
    first[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    starts = np.flatnonzero(first)
    lengths = np.diff(starts, append=first.size)
    cells[order.ravel()] = np.repeat(starts + (lengths + 1) / 2, lengths)
    lines -= length * np.arange(len(lines))[:, None]
    cells[missing] = np.nan


def group_sums(values: Floats, groups: Ints) -> Floats:
    """Groups by columns. A few groups take one dense product, and many a sparse one."""
    count = int(groups.max()) + 1
    if count == 1:
        return (np.ones(len(groups)) @ values)[None]
    if values.shape[1:] == (1,):
        return np.asarray(np.bincount(groups, values[:, 0]), float)[:, None]
    if count <= 16:
        kinds, parts = np.arange(count)[:, None], strips(count, len(groups))
        return reduce(np.add, ((groups[p] == kinds).astype(float) @ values[p] for p in parts))
    from scipy.sparse import csr_array

    return csr_array((np.ones(len(groups)), (groups, np.arange(len(groups))))) @ values


def group_means(values: Floats, groups: Ints) -> Floats:
    """Groups by columns, over the cells that are not missing."""
    missing = np.isnan(values)
    if not missing.any():
        return ratio(group_sums(values, groups), np.bincount(groups)[:, None])
    return ratio(
        group_sums(np.where(missing, 0, values), groups), group_sums(1.0 - missing, groups)
    )


def ratio(above: ArrayLike, below: ArrayLike) -> Floats:
    """NaN where there is nothing to divide by."""
    return np.divide(above, np.where(np.greater(below, 0), below, np.nan))


def log_odds(probabilities: Floats, edge: float) -> Floats:
    """Of probabilities held `edge` away from 0 and 1."""
    held = probabilities.clip(edge, 1 - edge)
    return np.log(held / (1 - held))

"""Statistics of many columns at once, with NaN for a missing cell."""

import numpy as np
from numpy.typing import ArrayLike

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.work import result_array


def block(values: Floats, rows: Ints | None = None, columns: Ints | None = None) -> Floats:
    """A new array of these rows and columns. None means all; columns are in ascending order."""
    if columns is not None and len(columns) == values.shape[1]:
        columns = None
    if rows is None and columns is None:
        whole = result_array(values.shape, "F" if values.flags.f_contiguous else "C")
        whole[:] = values
        return whole
    part = values if rows is None else _take(values, rows, 0)
    return np.asarray(part if columns is None else _take(part, columns, 1), float)


def _take(values: Floats, positions: Ints, axis: int) -> Floats:
    # `take` would first copy the whole of a column-major array.
    if values.flags.f_contiguous:
        return values.T.take(positions, 1 - axis).T
    return values.take(positions, axis)


def medians(values: Floats) -> Floats:
    """Each column's median, or NaN when it is empty. Many times faster than `nanmedian`."""
    ordered = np.array(values.T, order="C")
    ordered.sort()
    known = len(values) - np.isnan(ordered).sum(axis=1)
    each = np.arange(len(ordered))
    return (ordered[each, (known - 1) // 2] + ordered[each, known // 2]) / 2


def extremes(values: Floats) -> tuple[Floats, Floats]:
    """Each column's lowest and highest value, or NaN when it is empty."""
    return np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)


def spread_rows(count: int, most: int) -> Ints:
    """At most `most` positions, evenly spread, to judge a large table by."""
    return np.linspace(0, count - 1, min(count, most)).astype(np.intp)


def ranks(values: Floats) -> Floats:
    """Ranks from 1 down each column. Ties share their mean rank, and missing cells stay missing."""
    lines = np.ascontiguousarray(values.T)
    order = np.argsort(lines)
    ordered = np.take_along_axis(lines, order, axis=1)
    first = np.ones(lines.shape, bool)
    first[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    starts = np.flatnonzero(first)
    lengths = np.diff(starts, append=first.size)
    shared = np.repeat(starts % len(values) + (lengths + 1) / 2, lengths).reshape(lines.shape)
    np.put_along_axis(ordered, order, shared, axis=1)
    ordered[np.isnan(lines)] = np.nan
    return ordered.T


def group_sums(values: Floats, groups: Ints) -> Floats:
    """Groups by columns. A few groups take one dense product, and many a sparse one."""
    count = int(groups.max()) + 1
    if count <= 16:
        return (groups == np.arange(count)[:, None]).astype(float) @ values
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

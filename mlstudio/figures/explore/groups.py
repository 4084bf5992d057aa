"""One feature by group, as boxes with every sample."""

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.summaries import box
from mlstudio.figures.marks import Axis, Figure, Lines, Mark
from mlstudio.figures.palette import INK
from mlstudio.figures.samples import Colouring

_HALF_WIDTH = 0.3
_GOLDEN_RATIO = 0.618033988749895


def by_group(
    values: Floats, label: str, rows: Ints, groups: Colouring, colouring: Colouring
) -> Figure:
    """`groups` places the samples side by side, and `colouring` styles their points."""
    codes = (
        groups.groups if groups.groups is not None and groups.levels else np.zeros(len(rows), int)
    )
    titles = (*groups.levels, groups.rest) if groups.levels else ("all samples",)
    codes = codes % len(titles)
    present = np.flatnonzero(np.bincount(codes))
    place = np.searchsorted(present, np.arange(len(titles)))
    # Evenly scattered, and the same every time.
    jitter = (rows * _GOLDEN_RATIO % 1 - 0.5) * _HALF_WIDTH * 1.5
    marks: list[Mark] = [colouring.points(place[codes] + jitter, values, rows)]
    names = []
    for at, code in enumerate(present):
        found = box(values[codes == code])
        names.append(f"{titles[code]} (n = {found.count if found else 0:,})")
        if found:
            left, right = at - _HALF_WIDTH, at + _HALF_WIDTH
            lower, upper = found.lower_quartile, found.upper_quartile
            x = (left, right, right, left, left, np.nan, at, at, np.nan, at, at)
            y = (
                lower,
                lower,
                upper,
                upper,
                lower,
                np.nan,
                found.low,
                lower,
                np.nan,
                upper,
                found.high,
            )
            marks.append(Lines(np.array(x), np.array(y), INK, width=1.1))
            marks.append(Lines((left, right), (found.median, found.median), INK, width=2.5))
    return Figure(
        tuple(marks),
        Axis(names=tuple(names), zoomable=False),
        Axis(label),
        legend=colouring.legend,
        caption="A box spans the middle half of its group; the thick line is the median.",
    )

"""Samples on a plane: two features, two components or a t-SNE map."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.messages import counted, prose
from mlstudio.core.summaries import group_spreads
from mlstudio.figures.extent import ellipse
from mlstudio.figures.marks import Area, Axis, Figure, Labels, Lines, Mark, Points
from mlstudio.figures.palette import MUTED
from mlstudio.figures.raster import MOST_MARKERS
from mlstudio.figures.samples import Colouring

_MOST_NAMED = 16


def scatter(
    x: Floats,
    y: Floats,
    rows: Ints,
    labels: tuple[str, str],
    colouring: Colouring,
    *,
    ellipses: Colouring | None = None,
    remark: str = "",
) -> Figure:
    """`ellipses` are drawn around the groups of that colouring."""
    outlines = tuple(_ellipses(x, y, ellipses)) if ellipses else ()
    absent = int(np.count_nonzero(np.isnan(x) | np.isnan(y)))
    remarks = (
        remark,
        "Each ellipse holds about 95% of its group." if outlines else "",
        f"{counted(absent, 'sample')} with a missing value left out." if absent else "",
        f"All {len(x) - absent:,} samples, drawn as a density." if len(x) > MOST_MARKERS else "",
    )
    return Figure(
        (colouring.points(x, y, rows), *outlines),
        Axis(labels[0]),
        Axis(labels[1]),
        legend=colouring.legend,
        caption=prose(*remarks),
        subject=len(x),
    )


def with_names(figure: Figure, name_of: Callable[[int], str]) -> Figure:
    """A handful of samples are named beside their points, so that an odd one is known at once."""
    points = figure.marks[0]
    if not isinstance(points, Points) or points.rows is None or len(points.rows) > _MOST_NAMED:
        return figure
    names = [name_of(row) for row in points.rows.tolist()]
    labels = Labels(points.x, points.y, names, MUTED, scale=0.85, clear_of=(points.x, points.y))
    return replace(figure, marks=(*figure.marks, labels))


def _ellipses(x: Floats, y: Floats, colouring: Colouring) -> Iterator[Mark]:
    if colouring.groups is None or not colouring.levels:
        return
    for group, (centre, covariance) in group_spreads(x, y, colouring.groups).items():
        outline, colour = ellipse(centre, covariance), colouring.styles[group].colour
        yield Area(*outline, colour, opacity=0.07)
        yield Lines(*outline, colour, width=1.2)

"""Decision regions, with the samples and whatever else the model can show on them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from mlstudio.core.arrays import Bools, Floats
from mlstudio.core.boundary.frame import Frame
from mlstudio.core.boundary.insights import Branches, unit_lines
from mlstudio.core.boundary.plane import Dimension, Plane
from mlstudio.core.boundary.regions import NO_CLASS, NO_LINES, NORMAL, Lattice, Regions
from mlstudio.core.learners.binary import Hyperplanes
from mlstudio.figures.marks import Axis, Figure, Image, Key, Lines, Mark, Points
from mlstudio.figures.palette import ACCENT, INK, MUTED, UNKNOWN, Colour, Style, class_style, rgb
from mlstudio.figures.samples import PLAIN, Colouring, by_levels

Place = tuple[float, float]
POINTS = "points"
_RING, ALERT = Style(INK, hollow=True), Style("#e0245e", hollow=True)


def class_colour(position: int) -> Colour:
    return {NO_CLASS: UNKNOWN, NORMAL: "#56b4e9"}.get(position) or class_style(position).colour


def axis_of(dimension: Dimension) -> Axis:
    ticks = tuple((float(at), level) for at, level in enumerate(dimension.levels))
    return Axis(dimension.label, dimension.span, ticks=ticks or None)


def boundary(frame: Frame, plane: Plane, *, linked: bool, draggable: bool = False) -> Figure:
    """`plane` holds the points as they are now, which a slow learner's frame may lag behind.

    `linked` points are the user's own samples, and take part in the selection.
    """
    colouring, size = _colouring(frame, plane), _marker_size(plane)
    points = replace(
        colouring.points(plane.places[:, 0], plane.places[:, 1], plane.ids if linked else None),
        size=size,
        name=POINTS if draggable else "",
        draggable=draggable,
    )
    keys = [key for key in colouring.legend if isinstance(key, Key)]
    marks: list[Mark] = [_shading(frame.regions), _lines(frame.regions.boundary, INK), points]
    for mark, key in _workings(frame, size):
        marks.append(mark)
        keys += [key] if key and key not in keys else []
    x, y = map(axis_of, plane.dimensions)
    # An arrow stands square to its boundary only if both axes are drawn as the model has them.
    square = frame.weights is not None and len({one.unit for one in plane.dimensions}) == 1
    spans = [one.span[1] - one.span[0] for one in plane.dimensions]
    square = square and max(spans) < 3 * min(spans)
    return Figure(
        tuple(marks), x, y, legend=tuple(keys), subject=plane.setting, equal_scales=square
    )


def probed(figure: Figure, frame: Frame, place: Place | None, branch: int | None) -> Figure:
    """With what belongs to the place under the cursor, and with one branch of a tree lit up."""
    marks: list[Mark] = []
    if frame.branches and branch is not None and branch < len(frame.branches.branches):
        ends = frame.branches.ends
        inside = (ends >= branch) & (ends < frame.branches.branches[branch].end)
        marks.append(_lines(_outline(frame.regions.grid, inside), ACCENT, width=3))
    if place and frame.neighbourhood:
        around = frame.neighbourhood.around(frame.plane, *place)
        spokes = np.stack([np.broadcast_to(place, around.shape), around], axis=1).reshape(-1, 2)
        marks.append(_lines(spokes, INK, width=1, opacity=0.6, pairs=True))
        marks.append(_rings(around, _RING, _marker_size(frame.plane)))
    if place and frame.densities:
        across = frame.plane.dimensions[0].span
        marks.append(Lines(across, (place[1],) * 2, MUTED, width=1, dashed=True))
    return replace(figure, marks=(*figure.marks, *marks)) if marks else figure


def with_cause(figure: Figure, frame: Frame, moment: int) -> Figure:
    """With a ring round the sample that brought about a moment of training, if one did."""
    if not frame.history or frame.history.samples is None or frame.history.samples[moment] < 0:
        return figure
    ring = _rings(frame.plane.places[frame.trained[frame.history.samples[[moment]]]], ALERT, 14)
    legend = (*figure.legend, Key("Was wrong", ALERT))
    marks: tuple[Mark, ...] = (ring,)
    before = frame.history.models[moment - 1]
    if moment and frame.weights is not None and isinstance(before, Hyperplanes):
        marks += (
            _lines(_weight_arrow(frame, before.weights[frame.shown or 0]), MUTED, opacity=0.6),
        )
    return replace(figure, marks=(*figure.marks, *marks), legend=legend)


def smaller(figure: Figure, *, bare: bool) -> Figure:
    """For one of several pictures. A `bare` one has no room for axes or a legend either."""
    marks = tuple(
        replace(mark, size=0.65 * mark.size) if isinstance(mark, Points) and mark.size else mark
        for mark in figure.marks
    )
    x, y = (replace(axis, hidden=bare) for axis in (figure.x, figure.y))
    legend = () if bare else tuple(k for k in figure.legend if isinstance(k, Key) and k.groups)
    return replace(figure, marks=marks, x=x, y=y, legend=legend)


def _marker_size(plane: Plane) -> float:
    return 8 if len(plane.ids) <= 400 else 6


def _colouring(frame: Frame, plane: Plane) -> Colouring:
    """Points whose class the model was not told are hollow: held out, or given one by it."""
    classes, y = plane.outcome.classes, plane.outcome.values
    if not classes:
        return PLAIN
    hollow, meanings = plane.held_out, (["Held out"] if plane.held_out.any() else [])
    if frame.given is not None and np.array_equal(frame.plane.ids, plane.ids):
        given = ~np.isnan(frame.given)
        hollow, y = hollow | given, np.where(given, frame.given, y)
        if given.any():
            meanings += ["Given its class"]
    solid = by_levels(plane.outcome.name, np.nan_to_num(y, nan=-1).astype(int), classes)
    assert solid.groups is not None
    styles = (*solid.styles, *(replace(style, hollow=True) for style in solid.styles))
    groups = solid.groups % len(solid.styles) + hollow * len(solid.styles)
    keys = [Key(" or ".join(meanings).capitalize(), Style(MUTED, hollow=True))] if meanings else []
    return Colouring(groups, styles, (*solid.legend, *keys))


def _shading(regions: Regions) -> Image:
    grid, count = regions.grid, int(regions.winner.max()) + 1
    colours = rgb([class_colour(position) for position in (*range(count), NORMAL, NO_CLASS)])
    rgba = np.column_stack([colours, np.zeros(len(colours), np.uint8)]).take(regions.winner, axis=0)
    rgba[:, 3] = 22 + 50 * regions.sureness
    # Each pixel is centred on its grid point.
    x, y = ((1.5 * t[0] - t[1] / 2, 1.5 * t[-1] - t[-2] / 2) for t in (grid.xs, grid.ys))
    return Image(rgba.reshape(*grid.shape, 4), x, y, smooth=True)


def _lines(path: Floats, colour: Colour, **look: Any) -> Lines:
    return Lines(path[:, 0], path[:, 1], colour, **look)


def _rings(places: Floats, style: Style, size: float) -> Points:
    opacity = 0.8 if len(places) <= 150 else 0.3  # Many rings would bury the points.
    return Points(places[:, 0], places[:, 1], (style,), size=size + 6, opacity=opacity)


def _outline(grid: Lattice, inside: Bools) -> Floats:
    """Closed also where the region meets the picture's edge."""
    framed = inside.reshape(grid.shape).astype(float)
    framed[[0, -1]] = framed[:, [0, -1]] = 0
    return grid.contours(framed, 0.5)


def _leaf_borders(grid: Lattice, branches: Branches) -> Lines:
    ends, segments = branches.ends.reshape(grid.shape), [NO_LINES]
    steps = np.array([grid.xs[1] - grid.xs[0], grid.ys[1] - grid.ys[0]])
    for axis, start in ((1, (0.5, -0.5)), (0, (-0.5, 0.5))):
        rows, columns = np.nonzero(np.diff(ends, axis=axis))
        cells = np.column_stack([grid.xs[columns], grid.ys[rows]])
        segments.append((cells[:, None] + np.array([start, (0.5, 0.5)]) * steps).reshape(-1, 2))
    return _lines(np.concatenate(segments), MUTED, width=1, opacity=0.35, pairs=True)


def _arrow(frame: Frame, direction: Floats) -> Floats:
    """From the middle of the samples, along a direction in the units that the model has."""
    places = frame.plane.places[frame.trained]
    units = np.array([one.unit for one in frame.plane.dimensions])
    along = direction / (np.hypot(*direction) or 1) * np.hypot(*(places.std(axis=0) / units))
    outline = np.array([(0, 0), (1, 0), (0.88, 0.06), (0.88, -0.06), (1, 0)])
    return places.mean(axis=0) + outline @ np.array([along, (-along[1], along[0])]) * units


@lru_cache(maxsize=1)
def _unit_lines(frame: Frame) -> Floats:
    """Kept, since the points follow the hand more often than a network is trained."""
    assert frame.networks
    return unit_lines(*frame.networks, frame.plane)


def _weight_arrow(frame: Frame, weights: Floats) -> Floats:
    """It points to the class that the projection puts on the right."""
    is_turned = frame.projection and frame.projection.problem != frame.problems[frame.shown or 0]
    return _arrow(frame, -weights if is_turned else weights)


def _workings(frame: Frame, size: float) -> Iterator[tuple[Mark, Key | None]]:
    if margins := frame.margins:
        yield _rings(margins.support, _RING, size), Key("Support vector", _RING)
        yield _rings(margins.violators, ALERT, size), Key("Margin violator", ALERT)
        for side, path in margins.lines:
            colour = MUTED if side == NO_CLASS else class_colour(side)
            yield _lines(path, colour, width=1, dashed=True), Key("Margin", Style(MUTED), "dashes")
    if (densities := frame.densities) and not any(one.levels for one in frame.plane.dimensions):
        key = Key("Half and 90% of the density", Style(MUTED), "line")
        for own, path in zip(densities.classes, densities.outlines, strict=True):
            yield _lines(path, class_colour(own), width=1), key
    if frame.networks:
        lines = _lines(_unit_lines(frame), MUTED, width=1, dashed=True)
        yield lines, Key("Where a unit switches", Style(MUTED), "dashes")
    if frame.widest is not None:
        ends = np.array([_arrow(frame, sign * frame.widest)[1] for sign in (1, -1)])
        yield _lines(ends, "#aa3377", width=3, dashed=True), Key("PC1", Style("#aa3377"), "dashes")
    if frame.weights is not None:
        arrow = _lines(_weight_arrow(frame, frame.weights), INK, width=3)
        yield arrow, Key("Weight vector", Style(INK), "line")
    if frame.branches:
        yield _leaf_borders(frame.regions.grid, frame.branches), None
    if frame.unusual is not None:
        yield _rings(frame.unusual, ALERT, size), Key("Unusual among the normal", ALERT)

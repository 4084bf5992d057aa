"""The smaller pictures under a boundary: densities, projections and training curves."""

from dataclasses import replace

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.boundary.frame import Frame
from mlstudio.core.boundary.insights import Densities, Projection
from mlstudio.core.learners.model import History, posteriors
from mlstudio.figures.extent import padded
from mlstudio.figures.marks import Area, Axis, Bars, Figure, Key, Labels, Lines, Mark, ReferenceLine
from mlstudio.figures.models.boundary import Place, axis_of, class_colour
from mlstudio.figures.models.network import network_diagram
from mlstudio.figures.models.wording import problem_title
from mlstudio.figures.palette import INK, MUTED, Colour, Style

_BINS = 40
_SHARES = ((0.0, "0"), (0.5, "0.5"), (1.0, "1"))


def workings(frame: Frame, place: Place | None, moment: int | None) -> list[Figure]:
    figures = []
    if frame.densities:
        figures.append(_along_a_line(frame, frame.densities, place))
    if frame.networks:
        figures.append(network_diagram(*frame.networks, frame.plane))
    if frame.projection:
        figures.append(_histograms(frame, frame.projection))
    if frame.projection and frame.widest is not None:
        x = frame.plane.prepared(frame.plane.places[frame.trained])
        classes = frame.plane.outcome.values[frame.trained].astype(int)
        along = replace(
            frame.projection, values=(x - x.mean(axis=0)) @ frame.widest, classes=classes
        )
        figure = _histograms(frame, along)
        figures.append(replace(figure, marks=figure.marks[1:], x=Axis("Projection on PC1")))
    if frame.history:
        figures.append(_training_curves(frame.history, moment))
    return figures


def _along_a_line(frame: Frame, densities: Densities, place: Place | None) -> Figure:
    """A level cut through the plane, at the cursor or else through the middle of the samples."""
    grid, (across, up) = frame.regions.grid, frame.plane.dimensions
    height = place[1] if place else float(np.median(frame.plane.places[:, 1]))
    joint = densities.log_joint.reshape(*grid.shape, -1)[np.abs(grid.ys - height).argmin()]
    heights, shares = np.exp(joint - joint.max()), posteriors(joint)
    x, marks = np.r_[grid.xs[0], grid.xs, grid.xs[-1]], list[Mark]()
    for at, colour in enumerate(map(class_colour, densities.classes)):
        if across.levels:
            marks += _chances(heights[np.searchsorted(grid.xs, range(across.width))], at, colour)
        else:
            marks.append(Area(x, np.r_[0, 0.9 * heights[:, at], 0], colour, 0.3))
        marks.append(Lines(grid.xs, shares[:, at], colour))
    legend = (
        *([Key(f"Where {up.short_label} is {up.text(height)}")] if up.label else []),
        Key("Share × prior" if across.levels else "Density × prior", Style(MUTED), "patch"),
        Key("Posterior", Style(MUTED), "line"),
    )
    title, top = ("Chance", 1.25) if across.levels else ("Posterior", 1.05)  # Bars have labels.
    y = Axis(title, (-0.03, top), ticks=_SHARES, zoomable=False)
    return Figure(
        tuple(marks),
        replace(axis_of(across), label="", printed_label=across.label),
        y,
        legend=legend,
    )


def _chances(joint: Floats, at: int, colour: Colour) -> list[Mark]:
    """A category's bars are true chances, so they stand at their own heights."""
    width, heights = 0.7 / joint.shape[1], joint[:, at] / joint.sum()
    left = np.arange(len(joint)) - 0.35 + at * width
    texts = [f"{round(height, 3):g}" for height in heights]
    return [
        Bars(left, left + width, np.zeros(len(left)), heights, colour, opacity=0.4),
        Labels(left + width / 2, heights, texts, anchor=(0.5, 1.5), sparse=True),
    ]


def _histograms(frame: Frame, projection: Projection) -> Figure:
    span = padded(np.append(projection.values, 0))
    # The threshold is an edge, so that no bar straddles it.
    step = (span[1] - span[0]) / _BINS
    edges = step * np.arange(np.floor(span[0] / step), np.ceil(span[1] / step) + 1)
    marks, most = list[Mark]([ReferenceLine("x", 0, INK)]), 0
    for own in np.unique(projection.classes):
        counts = np.histogram(projection.values[projection.classes == own], edges)[0]
        marks.append(Bars(edges[:-1], edges[1:], [0], counts, class_colour(own), opacity=0.6))
        most = max(most, int(counts.max()))
    problem = problem_title(frame.plane, projection.problem, 9 if frame.history else 28)
    label = f"{'Log odds' if projection.log_odds else 'Projection'}: {problem}"
    whole = tuple((count, str(count)) for count in range(most + 1)) if most < 4 else None
    return Figure(tuple(marks), Axis(label), Axis("Samples", ticks=whole, zoomable=False))


def _training_curves(history: History, moment: int | None) -> Figure:
    now = history.kept if moment is None else moment * history.every
    marks, keys = list[Mark]([ReferenceLine("x", now + 1, INK)]), []
    for (name, values), colour in zip(history.curves, (INK, "#d55e00"), strict=False):
        dashed = name == "Validation"
        marks.append(Lines(np.arange(len(values)) + 1, values, colour, dashed=dashed))
        keys.append(Key(name, Style(colour), "dashes" if dashed else "line"))
    y = Axis(history.measure, padded(np.concatenate([[0], *(v for _, v in history.curves)])))
    legend = tuple(keys) if len(keys) > 1 else ()
    return Figure(tuple(marks), Axis(history.unit.capitalize()), y, legend=legend)

"""A regression's curve, with a line from it to each sample."""

from dataclasses import replace

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.boundary.curve import FittedCurve
from mlstudio.core.boundary.plane import Plane
from mlstudio.figures.extent import padded
from mlstudio.figures.marks import Axis, Figure, Key, Lines, Mark, Points, Span
from mlstudio.figures.models.boundary import ALERT, axis_of
from mlstudio.figures.models.wording import error_text
from mlstudio.figures.palette import ACCENT, INK, MUTED, Colour, Style
from mlstudio.figures.samples import PLAIN


def fitted_curve(curve: FittedCurve) -> Figure:
    plane, outcome = curve.plane, curve.plane.outcome.values
    known, span = ~np.isnan(outcome), padded(outcome, 0.1)
    x, y = plane.places[known, 0], outcome[known]
    samples = PLAIN.points(x, y, plane.ids[known])
    if len(curve.refits):
        refits = (Lines(curve.x, _near(one, span), ACCENT, width=1) for one in curve.refits)
        marks: list[Mark] = [replace(samples, styles=(Style(MUTED),), opacity=0.3), *refits]
        keys = Key("Fit to all", Style(INK), "line"), Key("Fit to one part", Style(ACCENT), "line")
    else:
        marks = [_residuals(x, y, _near(curve.fitted[known], span), MUTED, 0.4), samples]
        keys = Key("Fit", Style(INK), "line"), Key("Residual", Style(MUTED), "line")
    marks.append(Lines(curve.x, _near(curve.y, span), INK, width=2))
    axes = axis_of(plane.dimensions[0]), Axis(plane.outcome.name, span)
    return Figure(tuple(marks), *axes, legend=keys)


def _near(fitted: Floats, span: Span) -> Floats:
    """A wild polynomial would otherwise ask for lines millions of pixels long."""
    return fitted.clip(2 * span[0] - span[1], 2 * span[1] - span[0])


def _residuals(x: Floats, y: Floats, fitted: Floats, colour: Colour, opacity: float) -> Lines:
    ends = np.column_stack([y, fitted]).ravel()
    return Lines(np.repeat(x, 2), ends, colour, width=1, pairs=True, opacity=opacity)


def in_play(figure: Figure, curve: FittedCurve, points: Plane) -> tuple[Figure, str]:
    """In the playground, with the points held out. Also gives the words for their error."""
    # Edited points are no samples, so they take no part in the selection.
    marks = [replace(m, rows=None) if isinstance(m, Points) else m for m in figure.marks]
    x, y = points.places[points.held_out].T
    if not len(x):
        return replace(figure, marks=tuple(marks)), ""
    predicted = np.interp(x, curve.x, curve.y)
    misses = _residuals(x, y, _near(predicted, points.dimensions[1].span), ALERT.colour, 1)
    marks += [misses, Points(x, y, (ALERT,))]
    error, legend = np.mean((y - predicted) ** 2), (*figure.legend, Key("Held out", ALERT))
    shown = error_text(float(error))
    return replace(figure, marks=tuple(marks), legend=legend), f", and {shown} on the held-out ones"

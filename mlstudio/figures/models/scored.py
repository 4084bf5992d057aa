"""The model that is scored: each sample where a model that never saw it put it."""

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.evaluation.assessment import Assessment, ClassAssessment
from mlstudio.core.evaluation.operating_point import OperatingPoint
from mlstudio.core.learners.svm import SVM
from mlstudio.figures.evaluation.curves import THRESHOLD, threshold_span
from mlstudio.figures.extent import padded
from mlstudio.figures.marks import Axis, Figure, Key, Mark, Points, ReferenceLine
from mlstudio.figures.models.boundary import ALERT
from mlstudio.figures.palette import ACCENT, INK, MUTED, Style
from mlstudio.figures.samples import by_levels

_MOST_RINGED = 1_000
_SUREST = 1e-6
_PROBABILITIES = (0.0001, 0.01, 0.1, 0.5, 0.9, 0.99, 0.9999)


def _as_log_odds(found: ClassAssessment) -> bool:
    """Probabilities crowd at 0 and 1, unless they are shares of a few votes."""
    ends = found.sweep.ascending[[0, -1]]
    return found.reliability is not None and bool(ends[0] > 0 or 0 < ends[1] < 1)


def places(found: ClassAssessment, scores: Floats | float) -> Floats:
    """Where scores, as the user sees them, stand on the horizontal axis."""
    if not _as_log_odds(found):
        return np.clip(scores, *threshold_span(found))
    held = np.clip(scores, _SUREST, 1 - _SUREST)
    return np.log(held / (1 - held))


def score_at(found: ClassAssessment, place: float) -> float:
    return (1 + np.tanh(place / 2)) / 2 if _as_log_odds(found) else place


def _across(found: ClassAssessment, x: Floats) -> Axis:
    words = f"Held-out {'probability of' if found.reliability else 'score for'}"
    label = found.title if found.is_marker else f"{words} “{found.classes[found.positive]}”"
    marked = _PROBABILITIES if np.ptp(x) > 8 else (0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99)
    ticks = tuple((float(places(found, p)), f"{p:g}") for p in marked)
    span = padded(np.append(x, places(found, found.sign * found.turn)), 0.06)
    return Axis(label, span, ticks=ticks if _as_log_odds(found) else None)


def held_out_residuals(found: Assessment) -> Figure:
    rows = found.rows if found.rows.min() >= 0 else None
    samples = Points(found.predicted, found.observed - found.predicted, (Style(ACCENT),), rows=rows)
    axes = Axis(f"Held-out prediction of {found.outcome}"), Axis("Residual: observed − predicted")
    caption = f"{found.title}. Each sample is predicted by a model that never saw it."
    hint = "A bend or a funnel is a pattern that the model misses."
    return Figure((ReferenceLine("y", 0), samples), *axes, caption=caption, hint=hint)


def held_out_scores(point: OperatingPoint, left: Floats) -> Figure:
    found, keys = point.found, []
    x, wrong = places(found, found.sign * found.sweep.scores), point.called != found.observed
    colouring = by_levels(found.outcome, found.observed.astype(int), found.classes)
    marks: list[Mark] = [colouring.points(x, left, found.rows if found.rows.min() >= 0 else None)]
    if 0 < wrong.sum() <= _MOST_RINGED:
        marks.append(Points(x[wrong], left[wrong], (ALERT,), size=13, opacity=0.7))
        keys.append(Key("Called wrongly", ALERT))
    is_pair = len(found.classes) == 2
    if is_pair and found.key == SVM.key and not found.reliability:
        marks += [ReferenceLine("x", side) for side in (-1, 1)]
        keys.append(Key("Margin", Style(MUTED), "dashes"))
    unseen = "" if found.is_marker else " Each sample is scored by a model that never saw it."
    caption = f"{found.title}.{unseen}"
    if is_pair or point.has_one_threshold:
        at = float(places(found, point.threshold))
        marks.append(ReferenceLine("x", at, INK, dashed=False, name=THRESHOLD, draggable=True))
        keys.append(Key("Threshold", Style(INK), "line"))
        if (point.called != found.sweep.called(found.sign * point.threshold)).any():
            caption += " Each fold has its own threshold, and the line is their median."
    axes, legend = (_across(found, x), Axis("Largest variation that is left")), colouring.legend
    return Figure(tuple(marks), *axes, legend=(*legend, *keys), caption=caption)

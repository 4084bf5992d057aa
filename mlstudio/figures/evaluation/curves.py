"""What a threshold trades for what."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.evaluation.assessment import ClassAssessment
from mlstudio.core.evaluation.calibration import Reliability
from mlstudio.core.evaluation.rates import rates
from mlstudio.core.evaluation.thresholds import Curve
from mlstudio.core.learners.model import NEVER
from mlstudio.figures.evaluation.wording import interval, number, rate_title
from mlstudio.figures.marks import (
    Axis,
    Cells,
    ColourScale,
    Figure,
    Key,
    Labels,
    Lines,
    Points,
    ReferenceLine,
    Span,
)
from mlstudio.figures.palette import (
    ACCENT,
    INK,
    MUTED,
    SEQUENTIAL,
    Style,
    class_style,
    cluster_style,
)

ROC, PRECISION_RECALL, TRADE_OFF, THRESHOLD = "roc", "precision-recall", "trade-off", "threshold"
_LABELS = {
    ROC: ("1 − specificity", "Sensitivity"),
    PRECISION_RECALL: ("Recall", "Precision"),
    TRADE_OFF: ("Specificity", "Sensitivity"),
}
_PLOTTED_RATES = ("sensitivity", "specificity", "precision", "f", "mcc")


def _share_axis(label: str) -> Axis:
    return Axis(label, (-0.04, 1.04), ticks=((0, "0"), (0.5, "0.5"), (1, "1")), zoomable=False)


def _points(kind: str, curve: Curve) -> tuple[Floats, Floats]:
    if kind == PRECISION_RECALL:
        return curve.sensitivity, curve.precision
    return curve.false_alarm_rate if kind == ROC else 1 - curve.false_alarm_rate, curve.sensitivity


def _nearest(kind: str, curve: Curve, x: float, y: float) -> int:
    xs, ys = _points(kind, curve)
    return int(np.argmin((xs - x) ** 2 + (ys - y) ** 2))


def operating_curve(kind: str, found: ClassAssessment, counts: Ints) -> Figure:
    """The curve with its baseline, and a marker to drag at its nearest point to the matrix
    `counts`. They differ where each fold has a threshold of its own, or with several classes.
    """
    now = rates(counts, found.positive)
    at = _nearest(ROC, found.curve, float(1 - now["specificity"]), float(now["sensitivity"]))
    x, y = (values[[at]] for values in _points(kind, found.curve))
    marker = Points(x, y, size=11, opacity=1, name=kind, draggable=True, screen_only=True)
    marks = (
        Lines(*_points(kind, found.baseline_curve), MUTED, width=1, dashed=True),
        Lines(*_points(kind, found.curve), class_style(found.positive).colour, width=2),
        marker,
    )
    return Figure(marks, *map(_share_axis, _LABELS[kind]))


def printed_curve(kind: str, found: ClassAssessment, counts: Ints) -> Figure:
    """For the report, whose table of scores is that of the marker."""
    figure = operating_curve(kind, found, counts)
    *lines, marker = figure.marks
    assert isinstance(marker, Points)
    return replace(
        figure,
        marks=(*lines, replace(marker, size=7, draggable=False, screen_only=False)),
        caption="The dot is nearest to the decision scored below; the dashed line is the baseline.",
    )


def threshold_near(kind: str, found: ClassAssessment, x: float, y: float) -> float:
    """The threshold of the curve's point that is nearest to a place in its figure."""
    return found.sign * found.curve.threshold_at(_nearest(kind, found.curve, x, y))


def threshold_span(found: ClassAssessment) -> Span:
    """From calling every sample positive to calling none, and the learner's own turn."""
    if found.reliability:
        return 0.0, 1.0
    scores = found.curve.thresholds[1:]
    low, high = scores[scores > NEVER].min(initial=scores[0]), scores[0]
    room = 0.5 if np.isclose(low, high, rtol=1e-9, atol=1e-9) else (high - low) / 100
    ends = found.sign * np.array([low - room, high + room, found.turn])
    return float(ends.min()), float(ends.max())


def rates_by_threshold(
    found: ClassAssessment, threshold: float, beta: float, prevalence: float | None
) -> Figure:
    span = threshold_span(found)
    values = rates(found.curve.matrices, 1, beta, prevalence)
    # Each rate holds from its own score down to the next one.
    none_called, all_called = span if found.sign < 0 else span[::-1]
    x = np.r_[none_called, found.sign * found.curve.thresholds[1:].repeat(2), all_called]
    styles = {name: cluster_style(at) for at, name in enumerate(_PLOTTED_RATES)}
    lines = [Lines(x, values[name].repeat(2), style.colour) for name, style in styles.items()]
    return Figure(
        (*lines, ReferenceLine("x", threshold, INK, name=THRESHOLD, draggable=True)),
        Axis(f"Threshold for “{found.classes[found.positive]}”", span),
        Axis("Score", (min(0.0, float(values["mcc"].min())) - 0.04, 1.04)),
        legend=tuple(Key(rate_title(name, beta), style, "line") for name, style in styles.items()),
    )


def _overlaid(curves: Sequence[tuple[str, Style, Curve]]) -> Figure:
    lines = [Lines(*_points(ROC, curve), style.colour, width=2) for _, style, curve in curves]
    return Figure(
        (Lines([0, 1], [0, 1], MUTED, width=1, dashed=True), *lines),
        *map(_share_axis, _LABELS[ROC]),
        legend=tuple(Key(text, style, "line") for text, style, _ in curves),
    )


def each_class(found: ClassAssessment) -> Figure:
    areas = found.headline.by_class
    titles = {c: f"{found.classes[c]}: {number(a.value)} ({interval(a)})" for c, a in areas.items()}
    return _overlaid([(title, class_style(c), found.curves[c]) for c, title in titles.items()])


def compared(models: Sequence[ClassAssessment], titles: Sequence[str]) -> Figure:
    drawn = [(at, found) for at, found in enumerate(models) if found.evidence.stands]
    return _overlaid([(titles[at], cluster_style(at), found.curve) for at, found in drawn])


def calibration(found: Reliability, positive: str) -> Figure:
    x = found.predicted
    names = [f"{size:,} samples" for size in found.sizes]
    marks = (
        Lines([0, 1], [0, 1], MUTED, width=1, dashed=True),
        Lines(x.repeat(2), np.column_stack([found.low, found.high]).ravel(), MUTED, pairs=True),
        Lines(x, found.observed, ACCENT),
        Points(x, found.observed, (Style(ACCENT),), size=8, opacity=1, names=names),
    )
    return Figure(
        marks,
        _share_axis(f"Predicted probability of “{positive}”"),
        _share_axis("Observed share"),
        caption=f"Probabilities can be trusted where they meet the dashed line; bars are 95% "
        f"intervals. Brier score {found.brier:.3f} (lower is better), baseline "
        f"{found.baseline_brier:.3f}.",
    )


def confusion_map(classes: tuple[str, ...], counts: Ints) -> Figure:
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    rows, columns = np.nonzero(counts)
    texts = [f"{count:,}" for count in counts[rows, columns]]
    colours = ["#ffffff" if share < 0.5 else "#000000" for share in shares[rows, columns]]
    scale = ColourScale("Share of the true class", SEQUENTIAL, (0, 1))
    return Figure(
        (Cells(shares, scale), Labels(columns, rows, texts, colours, scale=0.85, sparse=True)),
        Axis("Called", names=classes),
        Axis("True class", names=classes, inverted=True),
        legend=(scale,),
    )

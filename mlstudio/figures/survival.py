"""Kaplan–Meier curves, and a model's hazard ratios."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlstudio.analyses.survival_steps import GroupCurves
from mlstudio.core.arrays import Floats
from mlstudio.core.columns import spread_rows
from mlstudio.core.dataset import Features
from mlstudio.core.evaluation.explanation import Weights
from mlstudio.core.evaluation.horizon import AtHorizon
from mlstudio.core.evaluation.operating_point import OperatingPoint
from mlstudio.core.evaluation.proportionality import Proportionality
from mlstudio.core.evaluation.verdict import spoilt
from mlstudio.core.messages import counted, prose
from mlstudio.core.statistics.kaplan_meier import SurvivalCurve
from mlstudio.figures.evaluation.curves import THRESHOLD, calibration
from mlstudio.figures.evaluation.features import ratio_plot, ratio_table
from mlstudio.figures.evaluation.wording import interval, number
from mlstudio.figures.marks import (
    Area,
    Axis,
    Bars,
    Figure,
    Key,
    Labels,
    Lines,
    Mark,
    ReferenceLine,
)
from mlstudio.figures.palette import INK, MUTED, Style, class_style, cluster_style
from mlstudio.figures.result_table import Column, ResultTable, intervals, worded
from mlstudio.figures.ticks import round_ticks

CUT, CALIBRATION = "cut", "calibration"
_MOST_STEPS = 1000
_MOST_COUNTED = 6  # Groups that get a band and a line of numbers at risk.
_LINE = 0.075  # The height of a line of those numbers.
_MOST_RATIOS = 15

NamedCurve = tuple[str, Style, SurvivalCurve]


def _time(value: float) -> str:
    return "not reached" if np.isnan(value) else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def kaplan_meier(curves: Sequence[NamedCurve], time: str) -> Figure:
    """The numbers at risk stand below the curves, so that they are zoomed and printed with them."""
    end = max(curve.times[-1] for *_, curve in curves) or 1.0
    ticks, few = np.array([at for at, _ in round_ticks((0, end), 6)]), len(curves) <= _MOST_COUNTED
    marks: list[Mark] = [ReferenceLine("y", 0, dashed=False)]
    for at, (_, style, curve) in enumerate(curves):
        some = spread_rows(len(curve.times), _MOST_STEPS)
        x = curve.times[some].repeat(2)[1:]
        y, low, high = (
            part[some].repeat(2)[:-1] for part in (curve.surviving, curve.low, curve.high)
        )
        left = some[curve.censored[some] > 0]
        strokes = (curve.surviving[left, None] + [-0.012, 0.012]).ravel()
        marks += [
            Lines(x, y, style.colour, width=2),
            Lines(curve.times[left].repeat(2), strokes, style.colour, width=1, pairs=True),
        ]
        if few:
            band = ~np.isnan(low)
            outline = np.r_[x[band], x[band][::-1]], np.r_[low[band], high[band][::-1]]
            counts = [f"{count:,}" for count in curve.still_at_risk(ticks)]
            height = np.full(len(ticks), -_LINE * (at + 0.9))
            marks += [
                Area(*outline, style.colour, 0.13),
                Labels(ticks, height, counts, style.colour, scale=0.85),
            ]
    heights, lowest = [(0.0, "0"), (0.5, "0.5"), (1.0, "1")], -_LINE * (few * len(curves) + 0.6)
    if few:
        heights.append((-_LINE * (len(curves) + 0.8) / 2, "At risk"))
    times = tuple((at, f"{at:,.10g}") for at in ticks.tolist())
    return Figure(
        tuple(marks),
        Axis(time, (-0.07 * end, 1.05 * end), ticks=times),
        Axis("Share without the event", (lowest, 1.04), ticks=tuple(heights), zoomable=False),
        legend=tuple(Key(name, style, "line") for name, style, _ in curves),
    )


def median_table(curves: Sequence[NamedCurve], title: str = "") -> ResultTable:
    medians = (curve.median for *_, curve in curves)
    value, low, high = np.array([(each.value, each.low, each.high) for each in medians]).T
    ends = zip(low, high, strict=True)
    spans = ["" if np.isnan(a) else f"{_time(a)} to {_time(b)}" for a, b in ends]
    return ResultTable(
        (
            Column(title or "Group", [name for name, *_ in curves]),
            Column("Samples", np.array([curve.size for *_, curve in curves])),
            Column("Events", np.array([curve.events for *_, curve in curves])),
            worded("Median", value, _time, "The time by which half have had the event."),
            intervals(spans, low, high, "Of the median."),
        )
    )


def cut_histogram(values: Floats, name: str, cut: float) -> Figure:
    counts, edges = np.histogram(values, 40)
    colours = [class_style(int(middle > cut)).colour for middle in (edges[:-1] + edges[1:]) / 2]
    bars = Bars(edges[:-1], edges[1:], 0 * counts, counts, colours, opacity=0.6)
    line = ReferenceLine("x", cut, INK, name=CUT, draggable=True)
    return Figure((bars, line), Axis(name, zoomable=False), Axis(hidden=True, zoomable=False))


def risk_curves(point: OperatingPoint) -> list[NamedCurve]:
    found, called = point.found, point.called
    assert isinstance(found, AtHorizon)
    return [
        (name, class_style(at), SurvivalCurve.of(found.follow_up[called == at]))
        for at, name in enumerate(("Low risk", "High risk"))
        if (called == at).any()
    ]


def risk_groups(point: OperatingPoint) -> Figure:
    """There is no log-rank p: held-out groups are not independent, which would make it too low."""
    found = point.found
    assert isinstance(found, AtHorizon)
    figure = kaplan_meier(risk_curves(point), found.time)
    line = Lines([found.horizon] * 2, [0, 1], MUTED, width=1, dashed=True)
    caption = (
        f"Each sample was placed by a model that never saw it. High risk starts at a risk of "
        f"{point.threshold:.2f} by {found.horizon:,.6g} (dashed). {spoilt(found.notices)}"
    )
    return replace(figure, marks=(*figure.marks, line), caption=caption.strip())


def horizon_words(point: OperatingPoint) -> str:
    area = point.found.headline.estimate
    return f"For an {point.found.classes[1]}: AUC {number(area.value)} ({interval(area)})."


def calibration_at(point: OperatingPoint) -> Figure:
    """Small enough to stand beside the ROC curve, with the threshold to drag."""
    assert point.found.reliability
    figure = calibration(point.found.reliability, "")
    line = ReferenceLine("x", point.threshold, INK, name=THRESHOLD, draggable=True)
    x, y = replace(figure.x, label="Predicted risk"), replace(figure.y, label="Observed")
    return replace(figure, marks=(*figure.marks, line), x=x, y=y, caption="")


def forest(found: Weights, premise: Proportionality, features: Features) -> Figure:
    """Per prepared unit, so that the lines compare; but from 0 to 1 of a 0/1 feature."""
    lines = np.flatnonzero(found.weights)[:_MOST_RATIOS]
    names, weights = tuple(found.names[line] for line in lines), found.weights[lines]
    for place, name in enumerate(names):
        if name in features.names:
            values = np.unique(features.values[:, features.names.index(name)])
            if np.diff(values[values == values]).tolist() == [1]:
                weights[place] = found.per_unit[lines[place]]
    ends = np.array([found.low, found.high])[:, lines] * weights / found.per_unit[lines]
    told = "Lines are 95% intervals."
    if np.isnan(ends).all():
        told = "There are no intervals after a penalty or a selection, or with repeated samples."
    caption = f"To the right the event comes sooner, with the other features held level. {told}"
    if (count := np.count_nonzero(found.weights)) > len(lines):
        caption = f"The first {len(lines)} of {count:,}. {caption}"
    label = "Hazard ratio per prepared unit (SD) or level"
    return ratio_plot(names, weights, ends.T, label, prose(caption, premise.words))


def hazard_table(found: Weights) -> ResultTable:
    meaning = "What one more unit of the feature, before scaling, multiplies the hazard by."
    return ratio_table(found, "Hazard ratio", meaning, ".5g")


def curves_of(found: GroupCurves) -> list[NamedCurve]:
    style = cluster_style if found.split.is_added else class_style
    return [(name, style(at), curve) for at, (name, curve) in found.curves.items()]


def test_words(found: GroupCurves) -> str:
    """The uncorrected p of a cut-off that was moved is not given: it would be quoted."""
    p, ratio = found.p if found.corrected_p is None else found.corrected_p, found.hazard_ratio
    if np.isnan(p):
        return "" if np.isnan(found.p) else "No p: under a tenth of the samples are on one side"
    text = f"Log-rank p {'< 0.001' if p < 0.001 else f'= {p:.2g}'}"
    if found.corrected_p is not None:
        return f"{text}, corrected for the choice of the cut-off"
    if np.isfinite(ratio.high) and ratio.low > 0:
        last = list(found.curves.values())[-1][0]
        text += f"; hazard ratio {ratio.value:.2f} ({ratio.low:.2f} to {ratio.high:.2f}) for {last}"
    return text


def groups_figure(found: GroupCurves) -> Figure:
    split, curves = found.split, curves_of(found)
    caption = "Ticks mark the end of a follow-up without the event."
    if len(curves) <= _MOST_COUNTED:
        caption = f"Bands are 95% intervals. {caption}"
    if split.lacking:
        caption += f" {counted(split.lacking, 'sample lacks', 'samples lack')} “{split.column}”."
    figure = kaplan_meier(curves, split.time)
    return replace(figure, title=test_words(found), caption=caption)

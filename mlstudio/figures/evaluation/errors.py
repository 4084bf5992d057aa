"""Training and validation error, and the spread of chance."""

from math import ceil, floor, log10

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.evaluation.assessment import Assessment
from mlstudio.core.evaluation.error_curves import Errors, Tried
from mlstudio.core.evaluation.permutation import PermutationTest
from mlstudio.core.outcome import OutcomeKind
from mlstudio.figures.evaluation.wording import number
from mlstudio.figures.extent import padded
from mlstudio.figures.marks import (
    Axis,
    Bars,
    Cells,
    ColourScale,
    Figure,
    Key,
    Labels,
    Lines,
    Mark,
    Points,
    ReferenceLine,
)
from mlstudio.figures.palette import ACCENT, INK, MUTED, SEQUENTIAL, Style

_TRAINING, _VALIDATION = Style(MUTED, "square"), Style(ACCENT)
_MOST_TICKS = 6
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_WORST_SHOWN = 4  # Times the best: wild fits would flatten all the rest.


def _gaps(errors: Errors) -> str:
    return " Gaps are fits that did not converge." if np.isnan(errors.validation).any() else ""


def _ticks(tried: Tried) -> tuple[tuple[float, str], ...] | None:
    """Powers of ten on a wide logarithmic axis, and few enough to stand upright."""
    parameter, values = tried.parameter, list(tried.values)
    if not (parameter.log or parameter.whole):
        return None
    if parameter.log:
        powers = range(ceil(log10(min(values)) - 1e-9), floor(log10(max(values)) + 1e-9) + 1)
        if len(powers) > 2:
            every = ceil(len(powers) / _MOST_TICKS)
            return tuple((power, _power_of_ten(power)) for power in powers if power % every == 0)
    shown = values[:: ceil(len(values) / (_MOST_TICKS + 1))]
    return tuple((log10(value) if parameter.log else value, f"{value:g}") for value in shown)


def _power_of_ten(power: int) -> str:
    return f"{10.0**power:g}" if -3 < power < 4 else "10" + str(power).translate(_RAISED)


def error_curve(errors: Errors, current: float | None = None, caption: str = "") -> Figure:
    """`current` is the value that the parameter has now."""
    (tried,) = errors.along

    def placed(values: Floats | tuple[float, ...] | float) -> Floats:
        return np.log10(values) if tried.parameter.log else np.asarray(values, float)

    x, marks = placed(tried.values), list[Mark]()
    for style, values in ((_TRAINING, errors.training), (_VALIDATION, errors.validation)):
        known = ~np.isnan(values)
        names = [f"{tried.values[at]:g}: {values[at]:.3g}" for at in np.flatnonzero(known)]
        marks += [
            Lines(x, values, style.colour),
            Points(x[known], values[known], (style,), size=6, names=names),
        ]
    if current is not None:
        marks.append(ReferenceLine("x", float(placed(current))))
    heights = np.r_[0, errors.training, errors.validation]
    if not errors.kind.is_share and not np.isnan(errors.validation).all():
        loosest = np.fmax.reduce(np.r_[0, errors.training])  # Underfitting stays in view.
        heights = np.minimum(heights, max(_WORST_SHOWN * np.nanmin(errors.validation), 2 * loosest))
    return Figure(
        tuple(marks),
        Axis(tried.parameter.title, ticks=_ticks(tried)),
        Axis(errors.kind.loss_title, padded(heights)),
        legend=(Key("Training samples", _TRAINING), Key("Held-out samples", _VALIDATION)),
        caption=(caption + _gaps(errors)).strip(),
    )


def error_grid(errors: Errors) -> Figure:
    values = errors.validation
    low, high = padded(values.ravel(), 0)
    rows, columns = np.nonzero(~np.isnan(values))
    shown = values[rows, columns]
    colours = ["#ffffff" if value < (low + high) / 2 else "#000000" for value in shown]
    texts = [number(value, errors.kind.is_share) for value in shown]

    def axis(tried: Tried) -> Axis:
        return Axis(tried.parameter.title, names=tuple(f"{value:g}" for value in tried.values))

    scale = ColourScale(errors.kind.loss_title, SEQUENTIAL, (low, high))
    return Figure(
        (Cells(values, scale), Labels(columns, rows, texts, colours, scale=0.85)),
        axis(errors.along[1]),
        axis(errors.along[0]),
        legend=(scale,),
        caption="Held-out error. The best cell is partly luck: tune the parameters to get a score "
        f"that can be reported.{_gaps(errors)}",
    )


def chance(test: PermutationTest, kind: OutcomeKind) -> Figure:
    counts, edges = np.histogram(test.shuffled[~np.isnan(test.shuffled)], 20)
    as_good = round(test.p * (len(test.shuffled) + 1)) - 1
    return Figure(
        (
            Bars(edges[:-1], edges[1:], np.zeros(len(counts)), counts, MUTED, opacity=0.6),
            ReferenceLine("x", test.observed, ACCENT, dashed=False),
        ),
        Axis(kind.title if kind.is_share else kind.loss_title),
        Axis("Rounds"),
        title=f"p = {test.p:.2g}",
        legend=(Key("Shuffled outcome", Style(MUTED), "patch"), Key("Real", Style(ACCENT), "line")),
        caption=f"{as_good:,} of {len(test.shuffled):,} shuffled outcomes did as well. "
        "Each round repeats the whole analysis, and respects subjects and batches.",
    )


def predicted_against_observed(found: Assessment) -> Figure:
    span = padded(np.r_[found.observed, found.predicted])
    rows = found.rows if found.rows.min() >= 0 else None
    return Figure(
        (
            Lines(span, span, INK, width=1, dashed=True),
            Points(found.observed, found.predicted, (Style(ACCENT),), rows=rows),
        ),
        Axis(f"Observed {found.outcome}", span),
        Axis("Predicted while held out", span),
    )

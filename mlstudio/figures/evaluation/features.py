"""Which features a model rests on."""

from collections.abc import Sequence

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.evaluation.explanation import Importance, Weights
from mlstudio.core.evaluation.latent import LatentView
from mlstudio.core.messages import counted
from mlstudio.core.outcome import OutcomeKind
from mlstudio.figures.evaluation.wording import INTERVAL_HELP
from mlstudio.figures.explore.scatter import scatter
from mlstudio.figures.extent import padded
from mlstudio.figures.marks import Axis, Bars, Figure, Lines, Mark, Points, ReferenceLine
from mlstudio.figures.palette import ACCENT, INK, Style
from mlstudio.figures.result_table import Column, ResultTable, intervals
from mlstudio.figures.samples import by_levels

MOST_BARS = 12


def bar_chart(
    names: Sequence[str], values: Floats, label: str, caption: str, *over: Mark
) -> Figure:
    shown = values[:MOST_BARS]
    at = np.arange(len(shown))
    if len(values) > len(shown):
        caption = f"The first {len(shown)} of {len(values):,}. {caption}"
    bars = Bars(np.minimum(shown, 0), np.maximum(shown, 0), at - 0.35, at + 0.35)
    return Figure(
        (bars, ReferenceLine("x", 0, dashed=False), *over),
        Axis(label),
        Axis(names=tuple(names[:MOST_BARS]), inverted=True),
        caption=caption,
    )


def as_ratios(found: Weights) -> Floats:
    """Of odds or of hazards: for one more unit, and the two ends of its interval."""
    return np.exp(np.clip([found.per_unit, found.low, found.high], -700, 700))


def ratio_table(found: Weights, title: str, meaning: str, digits: str = ".3g") -> ResultTable:
    ratios, low, high = as_ratios(found)
    ends = zip(low, high, strict=True)
    texts = ["" if np.isnan(a) else f"{a:{digits}} to {b:{digits}}" for a, b in ends]
    own = Column(title, ratios, meaning, format=digits)
    return ResultTable(
        (Column("Feature", found.names), own, intervals(texts, low, high, INTERVAL_HELP))
    )


def ratio_plot(
    names: Sequence[str], logs: Floats, ends: Floats, label: str, caption: str
) -> Figure:
    """A forest plot of natural logarithms. `ends` has a line for each, with its interval."""
    x, ends, at = logs / np.log(10), ends.ravel() / np.log(10), np.arange(len(names), dtype=float)
    tips = [f"{name}: {np.exp(min(own, 700)):.3g}" for name, own in zip(names, logs, strict=True)]
    return Figure(
        (
            ReferenceLine("x", 0),
            Lines(ends, at.repeat(2), pairs=True),
            Points(x, at, (Style(ACCENT, "square"),), size=8, opacity=1, names=tips),
        ),
        Axis(label, padded(np.r_[x, ends, -0.05, 0.05]), log=True),
        Axis(span=(-0.7, max(1, len(names)) - 0.3), names=tuple(names), inverted=True),
        caption=caption,
    )


def weight_bars(found: Weights, scaled: bool) -> Figure:
    classes = set(found.classes)
    names, unit = (found.names, "standard deviation") if scaled else (found.terms, "unit")
    if len(classes) > 1:
        names = tuple(f"{n}: {c}" for n, c in zip(names[:MOST_BARS], found.classes, strict=False))
    towards = "the class named" if classes else "a higher outcome"
    if len(classes) == 1:
        towards = f"“{found.classes[0]}” against “{found.against}”"
    caption = (
        f"Bars to the right speak for {towards}. Features that go together share their weight."
    )
    if found.reshaped:
        caption += " Wild values are capped, and skewed features are taken as log2."
    if found.firth:
        caption += " These are Firth’s estimates, as the plain likelihood has no maximum."
    return bar_chart(
        names,
        found.weights if scaled else found.per_unit,
        f"{'Log odds' if found.log_odds else 'Weight'} per {unit}",
        caption,
    )


def weight_table(found: Weights, scaled: bool = False) -> ResultTable:
    columns = [Column("Feature", found.terms)]
    if len(set(found.classes)) > 1:
        columns.append(Column("Class", found.classes))
    weight = "Firth’s weight" if found.firth else "Weight"
    columns.append(Column(weight, found.weights, "Per unit of the feature as prepared."))
    if scaled and found.log_odds:  # A whole unit can be far more than a feature ever varies.
        meaning = "What one more standard deviation of the feature multiplies the odds by."
        columns.append(Column("OR per SD", np.exp(found.weights.clip(-700, 700)), meaning))
    values = np.array([found.per_unit, found.low, found.high])
    title, meaning = "Per unit", "The weight per unit of the feature before scaling."
    if found.log_odds:
        values, title = as_ratios(found), "Odds ratio"
        meaning = "What one more unit of the feature, before scaling, multiplies the odds by."
    columns.append(Column(title, values[0], meaning, format=".4g"))
    if not np.isnan(found.low).all():
        columns.append(Column("From", values[1], "The lower end of the 95% interval."))
        columns.append(Column("To", values[2], "The upper end of the 95% interval."))
    if found.classes:
        sides = [f"{name} against {found.against}" for name in found.classes]
        columns.append(Column("Comparison", sides, "A positive weight speaks for the first."))
    return ResultTable(tuple(columns))


def _loss(kind: OutcomeKind) -> str:
    return f"{kind.title} {'lost' if kind.is_share else 'added'}"


def importance_bars(found: Importance, kind: OutcomeKind) -> Figure:
    ends = np.column_stack([found.lowest, found.highest])[:MOST_BARS]
    caption = "Lines span the folds. A feature that others can stand in for loses little."
    if found.screened:
        caption += f" Each fold tried its {found.screened} most promising features."
    ranges = Lines(ends.ravel(), np.arange(len(ends)).repeat(2), INK, width=1, pairs=True)
    return bar_chart(found.names, found.mean, f"{_loss(kind)} by shuffling it", caption, ranges)


def importance_table(found: Importance, kind: OutcomeKind) -> ResultTable:
    meaning = "When this feature is shuffled among the held-out samples; the mean of the folds."
    return ResultTable(
        (
            Column("Feature", found.names),
            Column(_loss(kind), found.mean, meaning),
            Column("Least", found.lowest, "In the fold where it mattered least."),
            Column("Most", found.highest, "In the fold where it mattered most."),
        )
    )


def chosen_table(chosen: Sequence[tuple[str, float]]) -> ResultTable:
    meaning = "The share of the folds that selected it. Chance findings seldom come back."
    return ResultTable(
        (
            Column("Feature", [name for name, _ in chosen]),
            Column("Chosen in", np.array([share for _, share in chosen]), meaning, format=".0%"),
        )
    )


def chosen_bars(chosen: Sequence[tuple[str, float]]) -> Figure:
    names, shares = zip(*chosen, strict=True)
    always = sum(share == 1 for share in shares)
    caption = f"{len(names):,} features were chosen at least once, and {always:,} in every fold."
    return bar_chart(names, np.array(shares), "Share of the folds that chose it", caption)


def fit_words(found: LatentView) -> str:
    return f"{counted(found.components, 'component')}: R²Y {found.r2:.2f}, Q² {found.q2:.2f}."


def scores_plot(found: LatentView) -> Figure:
    colours, (x, y) = by_levels("", found.codes, found.classes), found.scores.T
    remark = f"Each sample is placed by a model that never saw it. {fit_words(found)}"
    labels = "Component 1, held out", "Component 2, held out"
    return scatter(x, y, found.rows, labels, colours, ellipses=colours, remark=remark)


def vip_table(found: LatentView) -> ResultTable:
    meaning = "Its part in the model of all samples. 1 is average, so some exceed it even in noise."
    return ResultTable(
        (Column("Feature", found.names), Column("VIP", found.vip, meaning, format=".2f"))
    )

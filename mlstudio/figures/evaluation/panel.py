"""A panel's members, and the held-out score against its size."""

import numpy as np

from mlstudio.core.evaluation.panel import ALIKE, Panel
from mlstudio.core.evaluation.verdict import spoilt
from mlstudio.core.messages import counted
from mlstudio.figures.evaluation import wording
from mlstudio.figures.marks import Area, Axis, Figure, Key, Lines, Points
from mlstudio.figures.palette import ACCENT, INK, MUTED, UNKNOWN, Style
from mlstudio.figures.result_table import Column, ResultTable

SIZES = "sizes"


def panel_table(panel: Panel) -> ResultTable:
    often = "The share of the folds whose own panel had it. Chance findings seldom come back."
    alike = f"Features outside the panel that correlate with it by {ALIKE} or more, either way."
    others = [
        ", ".join(f"{name} ({r:.2f})" for name, r in its) or "none" for its in panel.stand_ins
    ]
    return ResultTable(
        (
            Column("Feature", panel.names, "Chosen on all samples, the heaviest first."),
            Column("Chosen in", panel.chosen_in, often, format=".0%"),
            Column("Could be replaced by", others, alike),
        )
    )


def size_table(panel: Panel) -> ResultTable:
    scores = [f"{wording.headline(each)} ({wording.uncertainty(each)})" for each in panel.scores]
    return ResultTable((Column("Features", np.array(panel.sizes)), Column("Held out", scores)))


def panel_summary(panel: Panel) -> str:
    own = panel.scores[panel.sizes.index(panel.size)]
    return (
        f"{own.title} on up to {counted(panel.size, 'feature')}: {wording.headline(own)}; on all "
        f"features: {wording.headline(panel.with_all)}. Each fold chose its own panel. "
        f"{spoilt(own.notices) or 'The curve’s best point is partly luck.'}"
    )


def size_curve(panel: Panel) -> Figure:
    estimates = [each.headline.estimate for each in panel.scores]
    value, low, high = np.array([(e.value, e.low, e.high) for e in estimates]).T
    x, guess = np.log2(panel.sizes), estimates[0].baseline
    styles, own = (Style(UNKNOWN), Style(ACCENT)), np.equal(panel.sizes, panel.size).astype(int)
    whole = panel.with_all.headline.estimate.value
    names = [counted(size, "feature") for size in panel.sizes]
    return Figure(
        (
            Area(np.r_[x, x[::-1]], np.nan_to_num(np.r_[low, high[::-1]], nan=guess)),
            Lines(x[[0, -1]], [guess, guess], MUTED, dashed=True),
            Lines(x[[0, -1]], [whole, whole], INK),
            Lines(x, value, UNKNOWN),
            Points(x, value, styles, own, size=9, names=names, name=SIZES),
        ),
        Axis("Features in the panel", ticks=tuple(zip(x, map(str, panel.sizes), strict=True))),
        Axis(f"{panel.with_all.kind.title}, held out"),
        legend=(
            Key("This panel", styles[1]),
            Key("95% interval", Style(MUTED), "patch"),
            Key("All features", Style(INK), "line"),
            Key("Guessing", Style(MUTED), "dashes"),
        ),
        caption=panel_summary(panel),
        hint="Click a point for that size.",
        subject=panel,
    )

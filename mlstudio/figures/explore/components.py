"""What the principal components are: their shares and their loadings."""

from dataclasses import replace

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.messages import prose
from mlstudio.core.projection.pca import Components
from mlstudio.figures.evaluation.features import MOST_BARS, bar_chart
from mlstudio.figures.extent import padded
from mlstudio.figures.marks import Axis, Bars, Figure, Labels, Lines, Points
from mlstudio.figures.palette import ACCENT, FAINT, INK, MUTED, Style
from mlstudio.figures.result_table import Column, ResultTable

_MOST_ARROWS = 10


def scree(pca: Components, shown: tuple[int, ...]) -> Figure:
    percent, at = 100 * pca.variance_ratio[: pca.count], np.arange(1.0, pca.count + 1)
    colours = [ACCENT if component in shown else FAINT for component in range(pca.count)]
    names = [
        f"PC{n:.0f}: {share:.1f}%, and {total:.1f}% with those before it"
        for n, share, total in zip(at, percent, percent.cumsum(), strict=True)
    ]
    return Figure(
        (
            Bars(at - 0.4, at + 0.4, np.zeros(pca.count), percent, colours),
            Lines(at, percent, MUTED, width=1),
            Points(at, percent, (Style(MUTED),), size=5, names=names),
        ),
        Axis("Component", ticks=tuple((n, f"{n:.0f}") for n in at), zoomable=False),
        Axis("% of variance", (0, percent[0] * 1.08), zoomable=False),
        title="Variance explained",
    )


def loadings(pca: Components, names: tuple[str, ...], component: int) -> Figure:
    top = np.argsort(-np.abs(pca.loadings[:, component]), stable=True)[:MOST_BARS]
    label = f"Loading on PC{component + 1}"
    return bar_chart([names[at] for at in top], pca.loadings[top, component], label, "")


def component_table(title: str, names: list[str] | tuple[str, ...], values: Floats) -> ResultTable:
    columns = (Column(f"PC{number}", column) for number, column in enumerate(values.T, 1))
    return ResultTable((Column(title, names), *columns))


def with_arrows(
    figure: Figure, pca: Components, names: tuple[str, ...], pair: tuple[int, int]
) -> Figure:
    """A biplot: the features that this plane shows best, as lines from the centre."""
    weights = pca.loadings[:, pair]
    # Loadings alone would favour a minor component, whose weight lies on a few features.
    explained = weights**2 @ pca.scores[:, pair].var(axis=0)
    chosen = np.argsort(-explained, stable=True)[:_MOST_ARROWS]
    reach = np.array([min(np.abs(padded(pca.scores[:, component]))) for component in pair])
    x, y = (weights[chosen] * 0.9 / np.abs(weights[chosen] / reach).max()).T
    texts, (across, up) = [names[i] for i in chosen], (np.c_[0 * v, v].ravel() for v in (x, y))
    marks = (
        Lines(across, up, INK, width=1, pairs=True),
        Points(x, y, (Style(INK, "diamond"),), size=6, names=texts),
        Labels(x, y, texts, clear_of=tuple(pca.scores[:2000, pair].T)),
    )
    remark = "A feature rises in the direction of its line."
    return replace(figure, marks=figure.marks + marks, caption=prose(remark, figure.caption))

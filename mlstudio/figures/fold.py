"""The fold of one sequence."""

import numpy as np

from mlstudio.core.sequences.folding import FoldDrawing
from mlstudio.core.sequences.letters import BASES, Letters
from mlstudio.core.sequences.shapes import base_pairs
from mlstudio.figures.marks import Axis, Figure, Key, Labels, Lines, Points
from mlstudio.figures.palette import CLUSTER_COLOURS, INK, MUTED, UNKNOWN, Style

_STYLES = (*(Style(CLUSTER_COLOURS[at]) for at in (1, 4, 3, 2)), Style(UNKNOWN))
_MARGIN = 25  # Neighbouring letters are about 15 apart.


def fold_figure(drawing: FoldDrawing) -> Figure:
    sequence, (x, y) = drawing.sequence, drawing.places.T
    paired = np.array(base_pairs(drawing.structure), int).ravel()
    names = [f"{letter} at {position}" for position, letter in enumerate(sequence, 1)]
    size = float(np.clip(2600 / max(np.ptp(x), 1), 2.5, 9))
    marks = (
        Lines(x, y, MUTED, width=1),
        Lines(x[paired], y[paired], INK, width=1, pairs=True),
        Points(x, y, _STYLES, Letters.of([sequence]).codes[:-1], size=size, opacity=1, names=names),
        Labels(x[:1], y[:1] + _MARGIN / 2, ["5′"], anchor=(0.5, 1)),
    )
    across, up = (Axis(span=(v.min() - _MARGIN, v.max() + _MARGIN), hidden=True) for v in (x, y))
    return Figure(
        marks,
        across,
        up,
        legend=tuple(map(Key, BASES, _STYLES)),
        caption=f"{drawing.energy:.1f} kcal/mol, by ViennaRNA.".replace("-", "−"),
        equal_scales=True,
        subject=sequence,
    )

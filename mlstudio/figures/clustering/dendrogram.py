"""A tree with its cut line."""

from collections.abc import Iterator

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.clustering.tree import Tree
from mlstudio.core.messages import counted
from mlstudio.figures.clustering.scatter import Members
from mlstudio.figures.marks import Axis, Figure, Labels, Lines, Mark, ReferenceLine
from mlstudio.figures.palette import ACCENT, CLUSTER_COLOURS, FAINT, INK, MUTED

CUT = "cut"
_HINT = "Drag the line to cut"
_MOST_LEAF_MARKERS = 2_000


def dendrogram(
    tree: Tree,
    members: Members,
    leaf_names: tuple[str, ...],
    labels: Ints,
    k: int,
    height: float,
    merges: int | None = None,
) -> Figure:
    """`leaf_names` run from left to right, and `height` is that of the cut line.

    Given `merges`, only so many are drawn in full, and the line stands at the last of them.
    """
    count, top = tree.leaf_count, float(tree.heights.max()) or 1.0
    marks = list(_branches(tree, labels, k, merges))
    if count <= _MOST_LEAF_MARKERS:
        size = float(np.clip(700 // count, 3, 7))
        marks += members.marks(tree.places[:count], np.zeros(count), labels, k, size)
    if merges is not None:
        k, height = count - merges, float(tree.heights[merges - 1]) if merges else 0.0
    text = f"{counted(k, 'cluster')} at height {height:.3g}"
    marks += [
        ReferenceLine("y", height, ACCENT, name=CUT, draggable=True),
        Labels([count - 0.5], [1.16 * top], [text], ACCENT, anchor=(1, 0)),
        Labels([-0.5], [1.16 * top], [_HINT], MUTED, anchor=(0, 0), screen_only=True),
    ]
    up = Axis("Height", (-0.03 * top, 1.16 * top), zoomable=False)
    return Figure(tuple(marks), Axis(names=leaf_names), up)


def _branches(tree: Tree, labels: Ints, k: int, merges: int | None) -> Iterator[Mark]:
    places, heights = tree.brackets()
    shades = labels[tree.order][tree.first[tree.leaf_count :]] % len(CLUSTER_COLOURS)
    shades[len(shades) - (k - 1) :] = -1
    if merges is not None:
        shades[merges:] = -2
        yield Lines(segments(places[merges:]), segments(heights[merges:]), FAINT, pairs=True)
    for shade in range(-1, min(k, len(CLUSTER_COLOURS))):
        x, y = (segments(corners[shades == shade]) for corners in (places, heights))
        yield Lines(x, y, INK if shade < 0 else CLUSTER_COLOURS[shade], pairs=True, width=1.4)


def segments(corners: Floats) -> Floats:
    """The three strokes of each bracket, as pairs of ends."""
    return corners.take([0, 1, 1, 2, 2, 3], axis=1).ravel()


def branch_at(tree: Tree, place: float, height: float, reach: float) -> slice | None:
    """The places of the leaves under the crossbar that lies within `reach` of a spot."""
    left, right = tree.places[tree.children].T
    gaps = np.where((left <= place) & (place <= right), np.abs(tree.heights - height), np.inf)
    return tree.span(tree.leaf_count + int(gaps.argmin())) if gaps.min() <= reach else None

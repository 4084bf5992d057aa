"""The clustered heat map, with its dendrograms and annotation tracks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlstudio.core.arrays import Bools, Floats
from mlstudio.core.clustering.heat_map import OVERVIEW_FROM, HeatMap
from mlstudio.core.clustering.methods import LINKAGE, LINKED_DISTANCE, Values
from mlstudio.core.clustering.tree import Tree
from mlstudio.core.messages import counted
from mlstudio.core.preparation.steps import Preparation
from mlstudio.figures.clustering.dendrogram import segments
from mlstudio.figures.clustering.tracks import Track, track_strip
from mlstudio.figures.marks import (
    Axis,
    Cells,
    ColourScale,
    Figure,
    Key,
    Lines,
    Mark,
    Strip,
)
from mlstudio.figures.palette import (
    ACCENT,
    DIVERGING,
    SEQUENTIAL,
    UNKNOWN,
    Style,
)

SAMPLE_TREE, FEATURE_TREE, SPREADS = "sample tree", "feature tree", "spreads"
_FRAME = "#15181c"  # The cells under it are light in either theme.
_ROWS = {
    "z": "Cells are each row’s {} as z-scores.",
    "centred": "Cells are {} less the row’s mean.",
    "none": "Cells are {}.",
}
_PICKED = {"variable": "are the most variable", "selected": "were selected by hand"}
_SCALE_TITLES = {"z": "Row z-score", "centred": "Difference from the row’s mean", "none": "Value"}


def heat_map_figure(
    shown: HeatMap, sample_names: tuple[str, ...], annotation: Sequence[Track], scaling: str
) -> Figure:
    low, high = shown.span
    scale = ColourScale(
        _SCALE_TITLES[scaling], DIVERGING if low == -high else SEQUENTIAL, (low, high)
    )
    gaps = [Key("missing", Style(UNKNOWN), "patch")] if shown.has_gaps else []
    strips = [track_strip(annotation)] if annotation else []
    if shown.sample_tree:
        strips.append(_tree_strip(shown.sample_tree, on_top=True))
    if is_overview := len(shown.names) > OVERVIEW_FROM:
        strips.append(_spread_strip(shown.spreads))
    if shown.feature_tree:
        strips.append(_tree_strip(shown.feature_tree, on_top=False))
    caption = f"{counted(len(shown.names), 'feature')} by {counted(len(shown.rows), 'sample')}."
    hint = "To select, drag over cells or click a branch, a coloured bar or a name."
    if is_overview:
        caption += " Where rows share a pixel, the strongest value shows. SD is each row’s spread."
        hint = "Click a spike to zoom in on it."
    return Figure(
        (Cells(shown.values, scale),),
        # The wheel is for the long side: a few samples stay whole while their features zoom.
        Axis(names=sample_names, zoomable=len(sample_names) > 40),
        Axis(names=shown.names, inverted=True, opposite=True),
        legend=(scale, *gaps, *(key for track in annotation for key in track.legend)),
        caption=caption,
        hint=hint,
        strips=tuple(strips),
    )


def method_text(shown: HeatMap, values: Values, preparation: Preparation) -> str:
    """What a reader of the printed figure needs to know."""
    measured = preparation.axis_label("values")
    if preparation.normalise != "none":
        method = "TMM" if preparation.normalise == "tmm" else preparation.normalise
        measured = f"{method}-normalised {measured}"
    text = _ROWS[str(values["rows"])].format(measured)
    if shown.left_out and values["features"] in _PICKED:
        text = f"The features {_PICKED[str(values['features'])]}. {text}"
    if trees := [side for side in ("features", "samples") if values[f"cluster_{side}"]]:
        linkage = dict(LINKAGE.options)[values["linkage"]]
        distance = values["distance"] if LINKED_DISTANCE.applies(values) else "euclidean"
        how = f"{linkage} linkage, {dict(LINKED_DISTANCE.options)[distance]} distance"
        text += f" Clustering of {' and '.join(trees)}: {how}."
    return text


def _spread_strip(spreads: Floats) -> Strip:
    """A stroke for every row. Among thousands, z-scores make a rare strong one look like noise."""
    ends = np.column_stack([np.zeros(len(spreads)), spreads]).ravel()
    strokes = Lines(ends, np.arange(len(spreads)).repeat(2), ACCENT, pairs=True, width=1)
    top = float(spreads.max())
    across = Axis(span=(0, top), ticks=((top / 2, "SD"),), inverted=True, opposite=True)
    return Strip("left", 44, (strokes,), across, SPREADS)


def _tree_strip(tree: Tree, *, on_top: bool) -> Strip:
    places, heights = map(segments, tree.brackets())
    across = Axis(span=(0, 1.03 * tree.heights.max() or 1), hidden=True, inverted=not on_top)
    if on_top:
        return Strip("top", 56, (Lines(places, heights, pairs=True, width=1),), across, SAMPLE_TREE)
    return Strip("left", 76, (Lines(heights, places, pairs=True, width=1),), across, FEATURE_TREE)


def with_outlines(figure: Figure, samples: Bools, features: Bools) -> Figure:
    """Frames round the runs of marked samples and of marked features."""
    marks: list[Mark] = []
    if samples.any():
        x, y = _frames(samples, len(features))
        marks.append(Lines(x, y, _FRAME, width=2))
    if features.any():
        y, x = _frames(features, len(samples))
        marks.append(Lines(x, y, _FRAME, width=2))
    return replace(figure, marks=(*figure.marks, *marks))


def _frames(marked: Bools, length: int) -> tuple[Floats, Floats]:
    ends = np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2) - 0.5
    along = np.insert(ends[:, [0, 1, 1, 0, 0]], 5, np.nan, axis=1)
    return along.ravel(), np.tile(np.array([0, 0, length, length, 0, np.nan]) - 0.5, len(ends))

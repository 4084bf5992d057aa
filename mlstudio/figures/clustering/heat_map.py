"""The clustered heat map, with its dendrograms and annotation tracks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.clustering.heat_map import HeatMap
from mlstudio.core.clustering.tree import Tree
from mlstudio.core.table import Table
from mlstudio.figures.clustering.dendrogram import segments
from mlstudio.figures.marks import (
    Axis,
    Cells,
    ColourScale,
    Figure,
    Image,
    Key,
    Lines,
    Mark,
    Rule,
    Strip,
)
from mlstudio.figures.palette import (
    CLASS_COLOURS,
    DIVERGING,
    INK,
    PAPER,
    SEQUENTIAL,
    UNKNOWN,
    Style,
    gradient,
    rgb,
)
from mlstudio.figures.samples import by_column

SAMPLE_TREE, FEATURE_TREE, TRACKS = "sample tree", "feature tree", "tracks"
_TRACK_THICKNESS = 15
_SCALE_TITLES = {"z": "Row z-score", "centred": "Difference from the row’s mean", "none": "Value"}


@dataclass(frozen=True, eq=False)
class Track:
    column: str
    groups: Ints  # Each sample's position in `colours`.
    colours: list[str]
    legend: tuple[Key | ColourScale, ...]


def tracks(table: Table, columns: Sequence[str], rows: Ints, outcome: str | None) -> list[Track]:
    """The outcome keeps its usual colours, and each other track goes on to fresh ones."""
    colourings = {column: by_column(table, column, rows) for column in columns}
    used = len(colourings[outcome].levels) if outcome in colourings else 0
    made = []
    for column, colouring in colourings.items():
        assert colouring.groups is not None
        colours, legend = [style.colour for style in colouring.styles], colouring.legend
        if count := len(colouring.levels):
            first = 0 if column == outcome else used
            used += count * (column != outcome)
            colours[:count] = map(_patch_colour, range(first, first + count))
            patches = dict(zip(colouring.styles, map(Style, colours), strict=True))
            legend = tuple(
                Key(key.text, patches[key.style], "patch")
                if isinstance(key, Key) and key.style
                else key
                for key in legend
            )
        made.append(Track(column, colouring.groups, colours, legend))
    return made


def _patch_colour(position: int) -> str:
    """A patch has no marker to tell it apart, so the colours come round again lighter or darker."""
    turn, place = divmod(position, len(CLASS_COLOURS))
    towards = (CLASS_COLOURS[place], "#ffffff", "#000000")[turn % 3]
    return gradient((CLASS_COLOURS[place], towards), 3)[1]


def heat_map_figure(
    shown: HeatMap, sample_names: tuple[str, ...], annotation: Sequence[Track], scaling: str
) -> Figure:
    low, high = shown.span
    scale = ColourScale(
        _SCALE_TITLES[scaling], DIVERGING if low == -high else SEQUENTIAL, (low, high)
    )
    gaps = [Key("missing", Style(UNKNOWN), "patch")] * shown.has_gaps
    strips = [_track_strip(annotation)] if annotation else []
    if shown.sample_tree:
        strips.append(_tree_strip(shown.sample_tree, on_top=True))
    if shown.feature_tree:
        strips.append(_tree_strip(shown.feature_tree, on_top=False))
    return Figure(
        (Cells(shown.values, scale),),
        # The wheel is for the long side: a few samples stay whole while their features zoom.
        Axis(names=sample_names, zoomable=len(sample_names) > 40),
        Axis(names=shown.names, inverted=True, opposite=True),
        legend=(scale, *gaps, *(key for track in annotation for key in track.legend)),
        strips=tuple(strips),
    )


def _track_strip(annotation: Sequence[Track]) -> Strip:
    colours = np.array([rgb(track.colours)[track.groups] for track in annotation])
    count, width, _ = colours.shape
    image = Image(np.insert(colours, 3, 255, axis=2), (-0.5, width - 0.5), (-0.5, count - 0.5))
    between = [Rule("y", track + 0.5, PAPER, dashed=False) for track in range(count - 1)]
    across = Axis(names=tuple(track.column for track in annotation), inverted=True, opposite=True)
    return Strip("top", _TRACK_THICKNESS * count, (image, *between), across, TRACKS)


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
        marks.append(Lines(*_frames(samples, len(features)), INK))
    if features.any():
        marks.append(Lines(*_frames(features, len(samples))[::-1], INK))
    return replace(figure, marks=(*figure.marks, *marks))


def _frames(marked: Bools, length: int) -> tuple[Floats, Floats]:
    ends = np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2) - 0.5
    along = np.insert(ends[:, [0, 1, 1, 0, 0]], 5, np.nan, axis=1)
    return along.ravel(), np.tile(np.array([0, 0, length, length, 0, np.nan]) - 0.5, len(ends))

"""Colours and markers. A class looks the same in every view; clusters look different."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

# A colour is "#rrggbb", or one of these, which the theme settles.
Colour = str
INK, MUTED, FAINT, PAPER, ACCENT = "ink", "muted", "faint", "paper", "accent"
Marker = Literal["circle", "triangle", "square", "diamond", "down", "plus", "cross", "star"]
MARKERS: tuple[Marker, ...] = ("circle", "triangle", "square", "diamond", "down", "plus", "star")

# Okabe and Ito's colours for classes and Paul Tol's for clusters: both suit colour-blind readers.
CLASS_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9"),
    *("#d55e00", "#b8ad1e", "#8c6bb1", "#8c5a2b", "#6b7b8c"),
)
CLUSTER_COLOURS = (
    *("#7a5cc7", "#44aa99", "#ee6677", "#ccbb44", "#66ccee"),
    *("#aa3377", "#228833", "#ee7733", "#4477aa", "#999933"),
)
UNKNOWN = "#9aa0a6"
SEQUENTIAL = ("#440154", "#3b528b", "#21918c", "#5ec962", "#e8d41c")
# For markers, which in the darkest shade of the above would vanish on dark paper.
SEQUENTIAL_MARKERS = ("#5a56c0", *SEQUENTIAL[2:])
DIVERGING = ("#2166ac", "#67a9cf", "#f7f7f7", "#ef8a62", "#b2182b")


@dataclass(frozen=True)
class Style:
    colour: Colour = INK
    marker: Marker = "circle"
    hollow: bool = False


def class_style(position: int) -> Style:
    """Past the palette's end its colours come round again, lighter and then darker."""
    turn, place = divmod(position, len(CLASS_COLOURS))
    colour = CLASS_COLOURS[place]
    if turn % 3:
        colour = gradient((colour, "#ffffff" if turn % 3 == 1 else "#000000"), 4)[1]
    return Style(colour, MARKERS[position % len(MARKERS)])


def cluster_style(position: int) -> Style:
    turn, place = divmod(position, len(CLUSTER_COLOURS))
    return Style(CLUSTER_COLOURS[place], MARKERS[turn % len(MARKERS)])


def rgb(colours: tuple[str, ...] | list[str]) -> NDArray[np.uint8]:
    """A row of red, green and blue per "#rrggbb"."""
    return np.array([list(bytes.fromhex(colour[1:])) for colour in colours], np.uint8)


def gradient(stops: tuple[str, ...], count: int) -> list[str]:
    """`count` colours running evenly through the stops."""
    at, known = np.linspace(0, 1, count), np.linspace(0, 1, len(stops))
    channels = np.column_stack([np.interp(at, known, channel) for channel in rgb(stops).T])
    return ["#" + bytes(row).hex() for row in channels.round().astype(np.uint8)]

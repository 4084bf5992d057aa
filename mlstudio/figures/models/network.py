"""A network as a diagram: each unit's own picture of the plane, and the weights between them."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.boundary.insights import MOST_UNITS, shown_units
from mlstudio.core.boundary.plane import Plane
from mlstudio.core.boundary.regions import Lattice
from mlstudio.core.learners.model import posteriors
from mlstudio.core.learners.network import Network
from mlstudio.figures.marks import Axis, Figure, Image, Key, Labels, Lines, Mark
from mlstudio.figures.models.boundary import class_colour
from mlstudio.figures.models.wording import side_name
from mlstudio.figures.palette import MUTED, Colour, Style, rgb

_TILE, _HALF, _LAYER_GAP = 32, 0.45, 1.6
_UP, _DOWN = "#009e73", "#aa3377"  # Not the colours of the first two classes.
_WIDTHS = (0.7, 1.5, 2.5, 4.0)


def network_diagram(network: Network, kept: Network, plane: Plane) -> Figure:
    """`kept` is the finished network. It settles which units show and how wide a weight is drawn,
    so that both can be followed through the training.
    """
    layers, units = network.layers(network.weights), shown_units(kept)
    *signals, logits = network.signals(layers, plane.prepared(Lattice.over(plane, _TILE).places()))
    places = [np.arange(len(own)) - (len(own) - 1) / 2 for own in units]
    marks = list(_weights(layers, units, places, float(np.abs(kept.weights).max()) or 1))
    classes, shares = network.classes.present, posteriors(logits)
    for depth, (own, across) in enumerate(zip(units, places, strict=True)):
        level = -depth * _LAYER_GAP
        for unit, x in zip(own, across, strict=True):
            if depth < len(signals):
                values = signals[depth][:, unit] / (np.abs(signals[depth][:, unit]).max() or 1)
                tile = _tile(np.sign(values) * np.abs(values) ** 0.6, _UP)
            else:
                tile = _tile(shares[:, unit], class_colour(int(classes[unit])))
            marks.append(Image(tile, (x - _HALF, x + _HALF), (level - _HALF, level + _HALF), True))
    x = np.concatenate(places)
    y = -_LAYER_GAP * np.repeat(np.arange(len(units)), list(map(len, units)))
    corners = _HALF * np.array([[-1, 1, 1, -1, -1, np.nan], [-1, -1, 1, 1, -1, np.nan]])
    left_right, down_up = (np.array([x, y])[..., None] + corners[:, None]).reshape(2, -1)
    marks.append(Lines(left_right, down_up, MUTED, width=1))
    names = [name for one in plane.dimensions for name in one.levels or (one.short_label,)]
    inputs = [names[at][:13] for at in units[0]]
    outputs = [side_name(plane, int(classes[unit]), 12) for unit in units[-1]]
    marks += [_named(places[0], _HALF, inputs, 1), _named(places[-1], y[-1] - _HALF, outputs, 0)]
    legend = Key("Positive", Style(_UP), "line"), Key("Negative", Style(_DOWN), "line")
    some = "Units and weights"
    if network.sizes[1] > MOST_UNITS:
        some = f"The {MOST_UNITS} strongest of {network.sizes[1]} units"
    return Figure(
        tuple(marks),
        Axis(span=(x.min() - 0.6, x.max() + 0.6), hidden=True),
        Axis(span=(y.min() - 0.95, 0.95), hidden=True),
        legend=(Key(some), *legend),
        equal_scales=True,
    )


def _named(x: Floats, y: float, names: list[str], above: int) -> Labels:
    """A few long names fan out, since each is wider than its unit."""
    x = x * max(1, min(6 / len(x), max(map(len, names)) / 4.3))
    return Labels(x, [y] * len(x), names, anchor=(0.5, above), scale=0.85, sparse=True)


def _tile(values: Floats, colour: Colour) -> NDArray[np.uint8]:
    """Values from −1 to 1, as the strength of a colour."""
    rgba = np.column_stack([rgb([_DOWN, colour])[(values >= 0).astype(int)], 255 * np.abs(values)])
    return rgba.astype(np.uint8).reshape(_TILE, _TILE, 4)


def _weights(
    layers: list[Floats], units: list[Ints], places: list[Floats], largest: float
) -> Iterator[Mark]:
    """A mark for each sign and width, since one for each weight would be slow to draw."""
    strokes = []
    for depth, layer in enumerate(layers):
        start, end = np.meshgrid(places[depth], places[depth + 1], indexing="ij")
        own = layer[np.ix_(units[depth], units[depth + 1])] / largest
        strokes.append(
            np.column_stack([start.ravel(), end.ravel(), np.full(own.size, depth), own.ravel()])
        )
    table = np.concatenate(strokes)
    y = -_LAYER_GAP * (table[:, [2]] + (0, 1)) + (-_HALF, _HALF)
    grades = (np.abs(table[:, 3]) * len(_WIDTHS)).astype(int).clip(max=len(_WIDTHS) - 1)
    for (grade, width), colour in product(enumerate(_WIDTHS), (_UP, _DOWN)):
        own = (grades == grade) & ((table[:, 3] >= 0) == (colour == _UP))
        ends = table[own, :2].ravel(), y[own].ravel()
        yield Lines(*ends, colour, width=width, pairs=True, opacity=0.7)

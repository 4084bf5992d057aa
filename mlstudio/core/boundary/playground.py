"""Toy sets, and edits by hand that never reach the user's data, in any dock."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.boundary.plane import MOST_SAMPLES, Dimension, Plane
from mlstudio.core.messages import InputError
from mlstudio.core.outcome import Outcome
from mlstudio.core.settings import check_among, setting

NO_OUTCOME, DELETED = -1, -2
MOST_POINTS = 2_000
HELD_OUT_SHARE = 0.3
_BRUSH = 0.035  # Its radius, as a share of each axis.
# A point as it was left: its id, place and class. Points that were added have negative ids.
Edit = tuple[int, float, float, int]


@dataclass(frozen=True)
class Playground:
    toy: str = ""  # "" is a copy of the user's samples.
    size: int = setting(200, within=(2, MOST_POINTS))
    noise: float = setting(0.25, within=(0, 10))
    hold_out: bool = False
    # The share of points whose class is shown to a semi-supervised learner.
    known: float = setting(1.0, within=(0, 1))
    edits: tuple[Edit, ...] = ()
    edited_on: tuple[str, ...] = ()  # The `setting` of the plane that the edits belong to.
    # The dock, besides Classify, that shows a copy of its points with these edits.
    dock: str = setting("", among=("", "Cluster", "Regress"))

    def edits_on(self, plane: Plane) -> tuple[Edit, ...]:
        return self.edits if self.edited_on == plane.setting else ()

    def with_edits(self, plane: Plane, edits: Iterable[Edit]) -> "Playground":
        latest = {edit[0]: edit for edit in (*self.edits_on(plane), *edits)}
        return replace(self, edits=tuple(latest.values()), edited_on=plane.setting)

    def adding(self, plane: Plane, places: Floats, label: int) -> "Playground":
        first = min([0, *(edit[0] for edit in self.edits_on(plane))]) - 1
        places = places[: max(0, MOST_POINTS - len(plane.ids))]
        added = ((first - at, x, y, label) for at, (x, y) in enumerate(places.tolist()))
        return self.with_edits(plane, added)

    def moving(self, plane: Plane, position: int, x: float, y: float) -> "Playground":
        label = int(np.nan_to_num(plane.outcome.values[position], nan=NO_OUTCOME))
        return self.with_edits(plane, [(int(plane.ids[position]), x, y, label)])

    def relabelling(self, plane: Plane, positions: Ints, label: int) -> "Playground":
        """The label may be NO_OUTCOME or DELETED."""
        points = zip(plane.ids[positions].tolist(), plane.places[positions].tolist(), strict=True)
        return self.with_edits(plane, [(own, x, y, label) for own, (x, y) in points])

    def check(self) -> None:
        check_among("toy", self.toy, ("", *TOYS))
        if any(label < DELETED for *_, label in self.edits):
            raise InputError("an edit has no possible class.")


def brushed(plane: Plane, x: float, y: float) -> Ints:
    """The positions of the points under a brush."""
    return np.flatnonzero(np.hypot(*((plane.places - (x, y)) / _brush(plane)).T) <= 1)


def sprayed(plane: Plane, x: float, y: float) -> Floats:
    """The place of a new point somewhere under a brush."""
    spread = np.random.default_rng(len(plane.ids)).normal(size=(1, 2)) * _brush(plane) * 0.7
    return np.clip(np.add((x, y), spread), *np.transpose([one.span for one in plane.dimensions]))


def _brush(plane: Plane) -> Floats:
    return np.array([np.ptp(dimension.span) for dimension in plane.dimensions]) * _BRUSH


Shape = Callable[[Ints, Floats, Floats], tuple[Floats, Floats]]


def _polar(radius: Floats | float, turns: Floats) -> tuple[Floats, Floats]:
    return radius * np.cos(2 * np.pi * turns), radius * np.sin(2 * np.pi * turns)


def _blobs(label: Ints, u: Floats, v: Floats) -> tuple[Floats, Floats]:
    x, y = _polar(0.5 * np.sqrt(-2 * np.log1p(-u)), v)
    centres = _polar(1.2, label / (label.max() + 1) + 0.1)
    return x + centres[0], y + centres[1]


def _moons(label: Ints, u: Floats, v: Floats) -> tuple[Floats, Floats]:
    x, y = _polar(1.4, (u + label) / 2)
    return x + 1.4 * label - 0.7, y + 0.7 * label - 0.35


def _xor(label: Ints, u: Floats, v: Floats) -> tuple[Floats, Floats]:
    side = np.sign(u - 0.5)
    return side * (0.15 + 3.6 * np.abs(u - 0.5)), (0.15 + 1.8 * v) * np.where(label, -side, side)


def _spirals(label: Ints, u: Floats, v: Floats) -> tuple[Floats, Floats]:
    along = np.sqrt(0.02 + u)
    return _polar(2.3 * along, 1.25 * along + label / 2)


# Each set's title, its number of classes, and a point's place from two random numbers.
TOYS: dict[str, tuple[str, int, Shape]] = {
    "blobs": ("Two blobs", 2, _blobs),
    "three-blobs": ("Three blobs", 3, _blobs),
    "moons": ("Moons", 2, _moons),
    "circles": ("Circles", 2, lambda label, u, v: _polar(1.9 - 1.1 * label, u)),
    "xor": ("XOR", 2, _xor),
    "spirals": ("Spirals", 2, _spirals),
}


def _toy(playground: Playground, seed: int) -> Plane:
    """A larger set keeps the points of a smaller one, and more noise moves them further."""
    _, classes, shape = TOYS[playground.toy]
    ids = np.arange(playground.size)
    u, v = np.random.default_rng((seed, 0)).random((len(ids), 2)).T
    noise = np.random.default_rng((seed, 1)).normal(size=(len(ids), 2))
    places = (np.column_stack(shape(ids % classes, u, v)) + playground.noise * noise).clip(-3, 3)
    dimensions = tuple(Dimension(name, name, (-3.1, 3.1)) for name in ("x", "y"))
    outcome = Outcome("Class", (ids % classes).astype(float), tuple("ABC"[:classes]), 1)
    return Plane(dimensions, places, outcome, ids, np.zeros(len(ids), bool))


def in_playground(own: Plane | None, playground: Playground | None, seed: int) -> Plane:
    """The points to draw and to learn from. `own` is not needed for a toy set."""
    plane = _toy(playground, seed) if playground and playground.toy else own
    assert plane
    if not plane.outcome.classes:  # A numeric outcome is of no use to a classifier.
        plane = plane.with_outcomes(np.full(len(plane.ids), np.nan))
    if not playground:
        return plane
    lots = np.random.default_rng((seed, 2)).random((len(plane.ids), 2))
    held_out = (lots[:, 0] < HELD_OUT_SHARE) & playground.hold_out
    hidden = (lots[:, 1] >= playground.known) & ~held_out
    plane = plane.with_outcomes(np.where(hidden, np.nan, plane.outcome.values))
    return _edited(replace(plane, held_out=held_out), playground.edits_on(plane))


def _edited(plane: Plane, edits: tuple[Edit, ...]) -> Plane:
    """Points keep their order, so that the one being dragged keeps its position."""
    if not edits:
        return plane
    table = np.array(edits)
    table = table[(table[:, 0] < 0) | np.isin(table[:, 0], plane.ids)]
    edited, added = table[:, 0].astype(int), table[:, 0] < 0
    ids, extra = np.append(plane.ids, edited[added]), int(added.sum())
    at = np.searchsorted(plane.ids, edited)
    at[added] = len(plane.ids) + np.arange(extra)
    places, y = np.pad(plane.places, ((0, extra), (0, 0))), np.pad(plane.outcome.values, (0, extra))
    places[at], y[at] = table[:, 1:3], table[:, 3]
    kept, held_out = y != DELETED, np.pad(plane.held_out, (0, extra))
    plane = plane.with_outcomes(np.where(y == NO_OUTCOME, np.nan, y)[kept])
    return replace(plane, places=places[kept], ids=ids[kept], held_out=held_out[kept])


def cloud(places: Floats, labels: tuple[str, str]) -> Plane:
    """Points without classes, with room around them to paint in."""
    places = places[:: -(-len(places) // MOST_SAMPLES)]
    ids, rooms = np.arange(len(places)), np.ptp(places, axis=0) * 0.15
    rooms[rooms == 0] = 1
    spans = zip(
        (places.min(axis=0) - rooms).tolist(), (places.max(axis=0) + rooms).tolist(), strict=True
    )
    dimensions = tuple(map(Dimension, labels, labels, spans))
    return Plane(dimensions, places, Outcome("", np.full(len(ids), np.nan)), ids, ids < 0)


def against_outcome(line: Plane) -> Plane:
    """A regression's samples as a cloud, with the outcome as its second axis."""
    known = ~np.isnan(line.outcome.values)
    places = np.column_stack([line.places, line.outcome.values])[known]
    plane = cloud(places, (line.dimensions[0].label, line.outcome.name))
    return replace(plane, dimensions=(line.dimensions[0], plane.dimensions[1]))


def sketched(plane: Plane, playground: Playground, seed: int) -> Plane:
    return in_playground(plane, replace(playground, toy="", known=1.0), seed)


def sketched_line(line: Plane, playground: Playground, seed: int) -> Plane:
    """The samples that a curve learns from: neither deleted nor held out."""
    points = sketched(against_outcome(line), playground, seed)
    places = points.places[~points.held_out]
    outcome, ids = replace(line.outcome, values=places[:, 1]), np.arange(len(places))
    return Plane(line.dimensions, places[:, :1], outcome, ids, ids < 0)

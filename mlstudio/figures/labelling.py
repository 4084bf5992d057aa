"""Where labels go, on screen and on paper alike. Lengths run from the plot's top left corner."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.figures.marks import Labels, Span
from mlstudio.figures.raster import pixel_of

Size = tuple[float, float]
_CELLS_PER_LINE = 6
_MOST_COMPARED = 12  # Free places, for one label.
_MARKER_CELLS = 3  # How far a marker, or the ring round it, reaches from its centre.
# Above comes first, then beside, then the rest of the way round.
_DIRECTIONS = [
    (math.sin(turn), -math.cos(turn))
    for turn in np.radians([0, 90, 270, 180, *(a for a in range(30, 360, 30) if a % 90)])
]
_DISTANCES = (0.7, 1.1, 1.7, 2.5, 3.5, 5, 7, 10)  # In lines of text.


@dataclass(frozen=True)
class Placed:
    index: int  # Which of the mark's labels.
    left: float
    top: float
    width: float
    height: float
    leader: tuple[Size, Size] | None = None  # A line from its point, where it stands far off.

    def overlaps(self, other: "Placed") -> bool:
        return (
            self.left < other.left + other.width
            and other.left < self.left + self.width
            and self.top < other.top + other.height
            and other.top < self.top + self.height
        )


def place_labels(
    mark: Labels, ends: tuple[Span, Span], frame: Size, measure: Callable[[str], Size]
) -> list[Placed | None]:
    """Each label in view, or None where it has no room.

    `ends` are the values at the left and right of the plot, and at its top and bottom.
    """
    across, down = (
        (np.asarray(values, float) - start) / (end - start)
        for values, (start, end) in zip((mark.x, mark.y), ends, strict=True)
    )
    in_view = np.flatnonzero(np.maximum(abs(across - 0.5), abs(down - 0.5)) <= 0.501).tolist()
    line = measure("x")[1]
    room = _Room(mark.clear_of, ends, frame, line) if mark.clear_of else None
    found: list[Placed | None] = []
    for index in in_view:
        x, y, size = across[index] * frame[0], down[index] * frame[1], measure(mark.texts[index])
        if room:
            found.append(room.take(_around(index, (x, y), size, frame, line)))
            continue
        place = Placed(index, *_corner((x, y), mark.anchor, size, frame), *size)
        covers = mark.sparse and any(map(place.overlaps, filter(None, found)))
        found.append(None if covers else place)
    return found


def _corner(spot: Size, anchor: Size, size: Size, frame: Size) -> Size:
    """Of a label whose `anchor` stands on the spot, as far as the frame allows."""
    left, top = (
        max(0, min(at - share * length, room - length))
        for at, share, length, room in zip(spot, anchor, size, frame, strict=True)
    )
    return left, top


def _around(index: int, point: Size, size: Size, frame: Size, line: float) -> Iterator[Placed]:
    """The places that a point's label may take, nearest first."""
    (x, y), (width, height) = point, size
    for distance in _DISTANCES:
        for right, down in _DIRECTIONS:
            spot = x + right * distance * line, y + down * distance * line
            side = max(abs(right), abs(down))
            left, top = _corner(spot, ((1 - right / side) / 2, (1 - down / side) / 2), size, frame)
            end = min(max(x, left), left + width), min(max(y, top), top + height)
            is_far = math.dist(point, end) > 0.75 * line
            yield Placed(index, left, top, *size, (point, end) if is_far else None)


class _Room:
    """A grid of what is still free."""

    def __init__(
        self, points: tuple[Floats, Floats], ends: tuple[Span, Span], frame: Size, line: float
    ) -> None:
        columns, rows = (max(1, round(length * _CELLS_PER_LINE / line)) for length in frame)
        self._scale = np.array([columns, rows]) / frame
        dots = np.zeros((rows + 2, columns + 2), bool)
        dots.ravel()[pixel_of(*points, ends, (columns, rows))] = True
        self._dots: Bools = dots[1:-1, 1:-1]
        self._markers = dots[:-2] | dots[1:-1] | dots[2:]  # Each dot with the cells round it.
        self._markers = self._markers[:, :-2] | self._markers[:, 1:-1] | self._markers[:, 2:]
        self._leaders, self._texts = np.zeros((2, rows, columns), bool)

    def take(self, places: Iterator[Placed]) -> Placed | None:
        """The first free place, unless another's leader runs over fewer points."""
        best, fewest = None, math.inf
        for place in islice(filter(self._is_free, places), _MOST_COMPARED):
            if (crossed := self._crossed(place)) < fewest:
                best, fewest = place, crossed
            if not fewest:
                break
        if best:
            self._texts[self._cells(best)] = True
        if best and best.leader:
            self._leaders[self._path(best.leader)] = True
        return best

    def _is_free(self, place: Placed) -> bool:
        cells = self._cells(place)
        return not (
            self._dots[self._cells(place, _MARKER_CELLS)].any()
            or self._texts[cells].any()
            or self._leaders[cells].any()
            or (place.leader and self._texts[self._path(place.leader)].any())
        )

    def _crossed(self, place: Placed) -> int:
        """The cells with a marker that its leader runs over, once it has left its own."""
        if not place.leader:
            return 0
        path = np.array(self._path(place.leader))
        rows, columns = path[:, abs(path - path[:, :1]).max(axis=0) > 1]
        return len(np.unique((rows * self._dots.shape[1] + columns)[self._markers[rows, columns]]))

    def _cells(self, place: Placed, margin: int = 0) -> tuple[slice, slice]:
        across, down = self._scale
        rows, columns = (
            slice(max(0, int(start * scale) - margin), int((start + length) * scale) + 1 + margin)
            for start, length, scale in (
                (place.top, place.height, down),
                (place.left, place.width, across),
            )
        )
        return rows, columns

    def _path(self, leader: tuple[Size, Size]) -> tuple[Ints, ...]:
        steps = np.linspace(*leader, int(_DISTANCES[-1] * _CELLS_PER_LINE)) * self._scale
        return tuple(steps[:, ::-1].astype(int).clip(0, np.subtract(self._dots.shape, 1)).T)

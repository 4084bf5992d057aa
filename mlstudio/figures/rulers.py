"""Axes and strips around a plot, on screen and on paper alike. Lengths run from the top left."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

from mlstudio.figures.extent import axis_span, equally_scaled
from mlstudio.figures.lettering import LEADING, Lettering
from mlstudio.figures.marks import Axis, Figure, Span
from mlstudio.figures.ticks import ticks

_TICK, _GAP = 0.36, 0.21  # As shares of the text's size, like the next.
_TIGHTEST = 0.92  # The least distance between names.
CUT_SHORT = "Some names are cut short: make it larger."
_MOST_LINES = 4
_MANY_NAMES = 20  # From here on they are set smaller, to leave the plot its room.


class Rectangle(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class Pen(Protocol):
    width: float

    def text(self, x: float, y: float, text: str, size: float, align: str, **look: Any) -> None:
        """`y` is the middle of the line. With a `rotation` it runs upwards, and `x` is."""

    def rule(self, x: Sequence[float], y: Sequence[float]) -> None: ...


@dataclass(frozen=True)
class Ruler:
    axis: Axis
    vertical: bool
    span: Span
    font: Lettering
    label: tuple[str, ...] = ()  # Its lines.
    ticks: tuple[tuple[float, list[str]], ...] = ()
    tick_size: float = 0
    across: bool = False  # The ticks' texts run away from the plot, not along it.
    reach: float = 0  # Of the ticks with their texts.
    omission: str = ""

    @classmethod
    def of(
        cls, axis: Axis, vertical: bool, span: Span, length: float, most: float, font: Lettering
    ) -> "Ruler":
        """`most` is how far the ticks' texts may reach out from the plot."""
        if axis.hidden:
            return cls(axis, vertical, span, font)
        size = font.size  # Below the plot, the screen has its buttons at the left end.
        label = font.wrapped(axis.label, length * 1.1 if vertical else length - size, 3)
        ruler = cls(axis, vertical, span, font, tuple(label))
        numbers = min(9, int(length / size / (2.6 if vertical else 4)))
        marked = ticks(axis, span, numbers, length / font.smallest / _TIGHTEST)
        if not marked:
            text = f"The {round(span[1] - span[0]):,} {'row' if vertical else 'column'} names do "
            text += f"not fit: zoom in, or make it {'taller' if vertical else 'wider'}."
            blank = 0 if vertical else size * LEADING  # The screen has its buttons there.
            return replace(ruler, reach=blank, omission=text if axis.names else "")
        pitch = length / (span[1] - span[0] if axis.names else len(marked))
        if axis.names is None and axis.ticks is None and not vertical:
            widest = max(font.width(text) for _, text in marked)
            marked, pitch = marked[:: 1 + int((widest + size / 2) / pitch)], length
        if not vertical and pitch > 1.2 * size:
            along = ruler._marking(marked, size, pitch - size / 4, _MOST_LINES, across=False)
            if not along.omission:
                return along
        # Long names are wrapped if there is room between them, else shrunk, and last cut short.
        size = max(font.smallest, min(size * (0.86 if marked[_MANY_NAMES:] else 1), pitch / 1.05))
        for own in (size, (size + font.smallest) / 2, font.smallest):
            count = min(max(1, int((pitch / own - 0.3) / 1.1)), _MOST_LINES)
            if not (out := ruler._marking(marked, own, most, count, across=True)).omission:
                break
        return out

    def _marking(
        self, marked: list[tuple[float, str]], size: float, room: float, count: int, across: bool
    ) -> "Ruler":
        font = replace(self.font, size=size)
        texts = [(at, font.wrapped(text, room, count)) for at, text in marked]
        lines = [line for _, own in texts for line in own]
        reach = max(len(own) for _, own in texts) * size * LEADING
        if across:
            reach = font.step * math.ceil(max(map(font.width, lines), default=0) / font.step)
        reach += self._tick + 1.5 * _GAP * self.font.size
        is_cut = "".join(lines).count("…") > sum(text.count("…") for _, text in marked)
        cut = CUT_SHORT if is_cut else ""
        return replace(
            self, ticks=tuple(texts), tick_size=size, across=across, reach=reach, omission=cut
        )

    @property
    def thickness(self) -> float:
        lines = len(self.label)
        return self.reach + (self.font.size * (2 * _GAP + lines * LEADING) if lines else 0)

    @property
    def _tick(self) -> float:
        return _TICK * self.font.size if self.axis.names is None else 0

    def draw(self, pen: Pen, box: Rectangle, offset: float) -> None:
        """`offset` steps over the strips on this side."""
        if self.axis.hidden:
            return
        outward, size = 1 if self.vertical == self.axis.opposite else -1, self.font.size
        sides = (box.left, box.left + box.width), (box.top, box.top + box.height)
        along, edge = sides[self.vertical], sides[not self.vertical][outward > 0] + outward * offset
        order = -1 if self.vertical else 1  # Of (along, out) as (x, y).
        start, end = along[:: -1 if self.axis.inverted != self.vertical else 1]
        if self.axis.names is None:
            pen.rule(*(along, (edge, edge))[::order])
        for value, lines in self.ticks:
            at = start + (end - start) * (value - self.span[0]) / (self.span[1] - self.span[0])
            if self._tick:
                pen.rule(*((at, at), (edge, edge + outward * self._tick))[::order])
            self._write(pen, lines, at, edge + outward * (self._tick + 1.5 * _GAP * size), outward)
        first = edge + (self.reach + 2 * _GAP * size if outward > 0 else -self.thickness)
        for number, text in enumerate(self.label):
            x, y = (sum(along) / 2, first + (number + 0.5) * size * LEADING)[::order]
            pen.text(x, y, text, size, "center", rotation=90 * self.vertical)

    def _write(self, pen: Pen, lines: list[str], at: float, start: float, outward: int) -> None:
        size, colour = self.tick_size, self.font.colour
        for number, text in enumerate(lines):
            step = (number - (len(lines) - 1) / 2) * size * 1.1
            if self.vertical:
                place = start, at + step, "left" if outward > 0 else "right"
            elif self.across:
                place = at + step, start, "right" if outward > 0 else "left"
            else:
                half = size * self.font.measure(text) / 2 + 1
                middle = start + outward * len(lines) * size * 0.55 + step
                place = max(half, min(at, pen.width - half)), middle, "center"
            turn = 90 if self.across and not self.vertical else 0
            pen.text(*place[:2], text, size, place[2], color=colour, rotation=turn)


class Pane(NamedTuple):
    """The plot itself, or a strip."""

    box: Rectangle
    view: tuple[Span, Span]
    inverted: tuple[bool, bool]


class Arrangement:
    """Shares `outer` out. The rulers' thickness depends on their ticks, and those on the room."""

    def __init__(
        self,
        figure: Figure,
        view: tuple[Span, Span],
        outer: Rectangle,
        font: Lettering,
        most: tuple[float, float],
        strips: Sequence[float],
    ) -> None:
        """Names may take `most` below the plot and beside it. `strips` are their thicknesses."""
        self._figure, self._view, self._gap = figure, view, _GAP * font.size
        self._strips = list(zip(figure.strips, strips, strict=True))
        above, beside = (
            sum(size + self._gap for strip, size in self._strips if strip.edge == edge)
            for edge in ("top", "left")
        )
        # A strip's ruler may use the free corner beside the strips of the other edge.
        corner = {(True, False): beside, (False, True): above}
        box = outer._replace(
            width=max(1, outer.width - beside), height=max(1, outer.height - above)
        )
        for _ in range(2):
            self._rulers: list[tuple[Ruler, int, float]] = []
            needs = dict.fromkeys([(True, False), (True, True), (False, True), (False, False)], 0.0)
            panes = list(self._panes(box))
            for at, axis, vertical in self._axes():
                own, view, _ = panes[at]
                length, side = own.height if vertical else own.width, (vertical, axis.opposite)
                ruler = Ruler.of(axis, vertical, view[vertical], length, most[vertical], font)
                self._rulers.append((ruler, at, 0 if at else corner.get(side, 0)))
                needs[side] = max(needs[side], ruler.thickness - (corner.get(side, 0) if at else 0))
            left, right, top, bottom = needs.values()
            self.taken = top + above + bottom  # Of the height.
            width = outer.width - left - beside - max(right, font.size / 2)
            height = max(1, outer.height - self.taken)
            box = Rectangle(
                outer.left + left + beside, outer.top + top + above, max(1, width), height
            )
        self.panes = list(self._panes(box))

    @property
    def omissions(self) -> list[str]:
        return [ruler.omission for ruler, *_ in self._rulers if ruler.omission]

    def draw_rulers(self, pen: Pen) -> None:
        for ruler, at, offset in self._rulers:
            box, view, _ = self.panes[at]
            replace(ruler, span=view[ruler.vertical]).draw(pen, box, offset)

    def _axes(self) -> Iterator[tuple[int, Axis, bool]]:
        """Each with its pane, and whether it is vertical."""
        yield from ((0, self._figure.x, False), (0, self._figure.y, True))
        for at, strip in enumerate(self._figure.strips, 1):
            yield at, strip.across, strip.edge == "top"

    def _panes(self, box: Rectangle) -> Iterator[Pane]:
        figure, (left, top, *size) = self._figure, box
        x, y = equally_scaled(self._view, (size[0], size[1])) if figure.equal_scales else self._view
        yield Pane(box, (x, y), (figure.x.inverted, figure.y.inverted))
        for strip, thickness in self._strips:
            own = axis_span(strip.across, strip.marks, "y" if strip.edge == "top" else "x")
            if strip.edge == "top":
                top -= thickness + self._gap
                place = box._replace(top=top, height=thickness)
                yield Pane(place, (x, own), (figure.x.inverted, strip.across.inverted))
            else:
                left -= thickness + self._gap
                place = box._replace(left=left, width=thickness)
                yield Pane(place, (own, y), (strip.across.inverted, figure.y.inverted))

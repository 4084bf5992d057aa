"""Axes: their ticks, names and labels."""

from dataclasses import dataclass, replace

from mlstudio.export.paper import SMALLEST_TEXT
from mlstudio.export.printing.lettering import LEADING, shortened, width_of, wrapped
from mlstudio.export.printing.sheet import Rectangle, Sheet
from mlstudio.figures.marks import Axis, Span
from mlstudio.figures.ticks import ticks

_TICK, _GAP = 2.5, 1.5
_TIGHTEST = 0.92  # The least distance between names, as a share of their size.
_MOST_LINES = 4
_CUT_SHORT = "Some names are cut short: make it larger."
_MANY_NAMES = 20  # From here on they are set smaller, to leave the plot its room.


@dataclass(frozen=True)
class PrintedRuler:
    axis: Axis
    vertical: bool
    span: Span
    size: float  # Of the label.
    label: tuple[str, ...] = ()  # Its lines.
    ticks: tuple[tuple[float, list[str]], ...] = ()
    tick_size: float = 0
    across: bool = False  # The ticks' texts run away from the plot, not along it.
    omission: str = ""

    @classmethod
    def of(
        cls, axis: Axis, vertical: bool, span: Span, length: float, most: float, size: float
    ) -> "PrintedRuler":
        """`most` is how far the ticks' texts may reach out from the plot."""
        if axis.hidden:
            return cls(axis, vertical, span, size)
        ruler = cls(axis, vertical, span, size, tuple(wrapped(axis.label, size, length * 1.1)))
        least = min(size, SMALLEST_TEXT)
        numbers = min(9, int(length / size / (2.6 if vertical else 4)))
        marked = ticks(axis, span, numbers, length / least / _TIGHTEST)
        if not marked:
            text = f"The {round(span[1] - span[0]):,} {'row' if vertical else 'column'} names do "
            text += f"not fit: zoom in, or make it {'taller' if vertical else 'wider'}."
            return replace(ruler, omission=text if axis.names else "")
        pitch = length / (span[1] - span[0] if axis.names else len(marked))
        if axis.names is None and axis.ticks is None and not vertical:
            widest = max(width_of(text, size) for _, text in marked)
            marked, pitch = marked[:: 1 + int((widest + size / 2) / pitch)], length
        if not vertical and _fits_along(marked, size, pitch - size / 2):
            lines = tuple((at, wrapped(text, size, pitch - size / 2)) for at, text in marked)
            return replace(ruler, ticks=lines, tick_size=size)
        return ruler._running_out(marked, pitch, most, least)

    def _running_out(
        self, marked: list[tuple[float, str]], pitch: float, most: float, least: float
    ) -> "PrintedRuler":
        """Long names are wrapped if there is room between them, else shrunk, and last cut short."""
        size, count = self.size, min(_MOST_LINES, int(pitch / self.size / LEADING))
        few = len(marked) < _MANY_NAMES
        if few and _fits_along(marked, size, most, count):
            lines = tuple((at, wrapped(text, size, most)) for at, text in marked)
            return replace(self, ticks=lines, tick_size=size, across=True)
        widest = max(width_of(text, size) for _, text in marked)
        size = max(
            least, min(size * (1 if few else 0.86), pitch / 1.05, size * most / max(widest, 1))
        )
        lines = tuple((at, [shortened(text, size, most)]) for at, text in marked)
        cut = _CUT_SHORT if widest * size / self.size > most + 0.1 else ""
        return replace(self, ticks=lines, tick_size=size, across=True, omission=cut)

    @property
    def thickness(self) -> float:
        return self._reach + (_GAP * 2 + len(self.label) * self.size * LEADING) * bool(self.label)

    @property
    def _tick(self) -> float:
        return _TICK * self.size / 7 * (self.axis.names is None)

    @property
    def _reach(self) -> float:
        """Of the ticks with their texts."""
        size, texts = self.tick_size, [lines for _, lines in self.ticks]
        if self.across:
            rooms = [width_of(line, size) for lines in texts for line in lines]
        else:
            rooms = [len(lines) * size * LEADING for lines in texts]
        return self._tick + _GAP * 1.5 + max(rooms) if rooms else 0

    def place(self, value: float, box: Rectangle) -> float:
        share = (value - self.span[0]) / (self.span[1] - self.span[0])
        share = 1 - share if self.axis.inverted != self.vertical else share
        return box.top + share * box.height if self.vertical else box.left + share * box.width

    def draw(self, sheet: Sheet, box: Rectangle, offset: float = 0) -> None:
        """`offset` steps over the strips on this side."""
        if self.axis.hidden:
            return
        outward = 1 if self.vertical == self.axis.opposite else -1
        sides = (box.left, box.right), (box.top, box.bottom)
        along, edge = sides[self.vertical], sides[not self.vertical][outward > 0] + outward * offset
        order = -1 if self.vertical else 1  # Of (along, out) as (x, y).
        if self.axis.names is None:
            sheet.rule(*(along, (edge, edge))[::order])
        for value, lines in self.ticks:
            at = self.place(value, box)
            if self._tick:
                sheet.rule(*((at, at), (edge, edge + outward * self._tick))[::order])
            self._write_tick(sheet, lines, at, edge + outward * (self._tick + _GAP * 1.5), outward)
        line = self.size * LEADING
        first = edge + (self._reach + _GAP * 2 if outward > 0 else -self.thickness) + line / 2
        for number, text in enumerate(self.label):
            x, y = (sum(along) / 2, first + number * line)[::order]
            sheet.text(x, y, text, self.size, "center", rotation=90 * self.vertical)

    def _write_tick(
        self, sheet: Sheet, lines: list[str], at: float, start: float, outward: int
    ) -> None:
        size = self.tick_size
        for number, text in enumerate(lines):
            step = (number - (len(lines) - 1) / 2) * size * 1.1
            if self.vertical:
                sheet.text(start, at + step, text, size, "left" if outward > 0 else "right")
            elif self.across:
                side = "right" if outward > 0 else "left"
                sheet.text(at + step, start, text, size, side, rotation=90)
            else:
                half = width_of(text, size) / 2 + 1
                x = max(half, min(at, sheet.width - half))
                sheet.text(
                    x, start + outward * len(lines) * size * 0.55 + step, text, size, "center"
                )


def _fits_along(
    marked: list[tuple[float, str]], size: float, room: float, most_lines: int = _MOST_LINES
) -> bool:
    """Whether every text can be wrapped into `room` with no word cut."""
    for _, text in marked:
        lines = wrapped(text, size, room)
        if len(lines) > most_lines or "".join(lines).count("…") > text.count("…"):
            return False
    return room > 0

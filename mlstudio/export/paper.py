"""The size of a printed figure, and what of the screen's figure goes on it."""

from dataclasses import dataclass, replace

import numpy as np

from mlstudio.core.messages import counted, prose
from mlstudio.figures.marks import Axis, Figure, Labels, Mark, Points, Span

FORMATS = {".pdf": "PDF", ".svg": "SVG", ".png": "PNG"}
MILLIMETRE = 72 / 25.4  # In points.
SMALLEST_TEXT = 5.0  # Points. Journals take nothing smaller.


@dataclass(frozen=True)
class Paper:
    width: float = 89  # Millimetres.
    height: float | None = None  # None suits it to the figure.
    text_size: float = 7  # Points. Markers and lines grow with it.
    dpi: int = 600  # Of a PNG, and of the images within a PDF or an SVG.
    tallest: float = 230  # When the height is suited.


PRESETS = {
    "Single column, Nature (89 mm)": Paper(89),
    "Double column, Nature (183 mm)": Paper(183),
    "Single column, Cell (85 mm)": Paper(85),
    "1½ columns, Cell (114 mm)": Paper(114),
    "Double column, Cell (174 mm)": Paper(174),
    "Single column, Elsevier (90 mm)": Paper(90),
    "1½ columns, Elsevier (140 mm)": Paper(140),
    "Double column, Elsevier (190 mm)": Paper(190),
    "Slide (240 × 135 mm)": Paper(240, 135, text_size=14, dpi=300),
}


def for_print(figure: Figure, view: tuple[Span, Span] | None = None) -> Figure:
    """At the user's zoom, without what serves only the mouse."""
    x, y = map(_axis, (figure.x, figure.y), view or (None, None))
    marks = (m for m in figure.marks if not (isinstance(m, Points | Labels) and m.screen_only))
    bare, caption = tuple(map(_bare, marks)), prose(figure.caption, _cut_off(figure, view))
    return replace(figure, marks=bare, x=x, y=y, caption=caption, hint="", subject=None)


def _cut_off(figure: Figure, view: tuple[Span, Span] | None) -> str:
    """A reader cannot tell that a picture was zoomed."""
    if view is None:
        return ""
    (left, right), (bottom, top) = view
    named = (m for m in figure.marks if isinstance(m, Points) and (m.rows is not None or m.name))
    outside = sum(
        int(np.count_nonzero((m.x < left) | (m.x > right) | (m.y < bottom) | (m.y > top)))
        for m in named
        if not m.draggable
    )
    return f"{counted(outside, 'point lies', 'points lie')} outside these axes." if outside else ""


def _axis(axis: Axis, span: Span | None) -> Axis:
    return replace(axis, label=axis.printed_label or axis.label, span=span or axis.span)


def _bare(mark: Mark) -> Mark:
    return replace(mark, rows=None, names=None) if isinstance(mark, Points) else mark

"""What of the screen's figure goes on paper, and that as bytes for the project file."""

import json
import zlib
from dataclasses import is_dataclass, replace
from typing import Any, get_args

import numpy as np

from mlstudio.core.messages import InputError, counted, prose
from mlstudio.figures.extent import axis_span
from mlstudio.figures.marks import (
    Axis,
    Cells,
    ColourScale,
    Figure,
    Key,
    Labels,
    Mark,
    Points,
    Span,
    Strip,
)
from mlstudio.figures.palette import Style

_KINDS = {k.__name__: k for k in (*get_args(Mark), Axis, ColourScale, Figure, Key, Strip, Style)}
_MOST_NUMBERS, _MOST_BYTES = 400_000, 64_000_000


def for_print(figure: Figure, view: tuple[Span, Span] | None = None) -> Figure:
    """At the user's zoom, without what serves only the mouse."""
    x, y = map(_axis, (figure.x, figure.y), view or (None, None))
    marks = (m for m in figure.marks if not (isinstance(m, Points | Labels) and m.screen_only))
    bare, caption = tuple(map(_bare, marks)), prose(figure.caption, _cut_off(figure, view))
    return replace(figure, marks=bare, x=x, y=y, caption=caption, hint="", subject=None)


def _cut_off(figure: Figure, view: tuple[Span, Span] | None) -> str:
    """A reader cannot tell that a picture was zoomed."""
    if view is None or view == (axis_span(figure.x, (), "x"), axis_span(figure.y, (), "y")):
        return ""
    if any(isinstance(mark, Cells) for mark in figure.marks):
        return "Only a part is shown."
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
    if isinstance(mark, Points):
        return replace(mark, rows=None, names=None, draggable=False)
    return mark


def packed(figure: Figure) -> bytes:
    """Compressed JSON, which can only ever give marks. `figure` has been through `for_print`."""

    def plain(part: Any) -> Any:
        if is_dataclass(part):
            return {"kind": type(part).__name__, **vars(part)}
        if not isinstance(part, np.ndarray | np.generic):
            return list(part)
        if part.nbytes > 8 * _MOST_NUMBERS:
            raise InputError("This figure has too many values to be kept. Export it instead.")
        if part.dtype.kind in "biuf" and part.ndim:
            return {"array": part.tolist(), "of": part.dtype.name}
        return part.tolist()

    return zlib.compress(json.dumps(figure, default=plain).encode(), 1)


def unpacked(content: bytes) -> Figure:
    def tuples(part: Any) -> Any:
        return tuple(map(tuples, part)) if isinstance(part, list) else part

    def record(plain: dict[str, Any]) -> Any:
        if "array" in plain:
            return np.array(plain["array"]).astype(np.dtype(plain["of"]).char)
        return _KINDS[plain.pop("kind")](**{name: tuples(part) for name, part in plain.items()})

    try:
        text = zlib.decompressobj().decompress(content, _MOST_BYTES)
        if isinstance(figure := json.loads(text, object_hook=record), Figure):
            return figure
    except (zlib.error, ValueError, TypeError, KeyError, RecursionError):
        pass
    raise InputError("A kept figure is damaged. Remove it under File > Kept figures.")

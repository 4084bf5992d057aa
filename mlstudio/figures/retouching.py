"""The user's changes, applied to any figure on its way to the screen or to paper."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.figures.extent import padded
from mlstudio.figures.marks import (
    Axis,
    Bars,
    Cells,
    ColourScale,
    Figure,
    Image,
    Key,
    Labels,
    Lines,
    Mark,
    Numbers,
    Points,
    ReferenceLine,
    Span,
)
from mlstudio.figures.palette import Colour, class_style, rgb
from mlstudio.project.figures import Change, FigureSettings

_NUMBER = re.compile(r"(?<![\w.])−?\d+(?:[.,]\d+)*(?:e[-+]?\d+)?")
_SHARE = re.compile(r" \([\d.]+%[^)]*\)")  # Of the variance, which moves with every sample.
_COLOURED = ("colour", "colours", "outline", "style", "styles", "marks", "strips", "legend")


def retouched(figure: Figure, settings: FigureSettings, classes: Sequence[str] = ()) -> Figure:
    """`classes` are the outcome's, which have their colours even where no legend says so."""
    if not settings.changes:
        return figure
    figure = worded(recoloured(figure, settings, classes), figure, settings)
    for which in "xy":
        axis, about = getattr(figure, which), axis_name(getattr(figure, which))
        if settings.find(about, "log") and (span := log_span(figure, which)):
            figure = _logged(figure, which, span)
        label = axis.printed_label or axis.label
        own = current(settings.find(about, "label"), label)
        if unit := settings.find(about, "unit"):
            own = f"{own} ({unit.value})"
        if own != label:
            axis = replace(getattr(figure, which), label=own, printed_label="")
            figure = replace(figure, **{which: axis})
    return figure


def worded(figure: Figure, whole: Figure, settings: FigureSettings) -> Figure:
    """With the user's title and caption, which replace those of the `whole` figure on paper."""
    words: dict[str, Any] = {
        part: current(change, getattr(whole, part))
        for part in ("title", "caption")
        if (change := settings.find(figure_name(whole), part))
    }
    return replace(figure, **words) if words else figure


def axis_name(axis: Axis) -> str:
    return _SHARE.sub("", axis.printed_label or axis.label)


def figure_name(figure: Figure) -> str:
    """What it shows. Figures of one name share a title and a caption."""
    axes = " against ".join(filter(None, map(axis_name, (figure.y, figure.x))))
    keys = [e for e in figure.legend if isinstance(e, Key) and (e.shape == "line" or not e.style)]
    scales = [e.title for e in figure.legend if isinstance(e, ColourScale)]
    first = [_NUMBER.sub("#", text) for text in [*scales, *(key.text for key in keys)][:1]]
    return ", by ".join(filter(None, [axes, *first])) or _NUMBER.sub("#", figure.title)


def current(change: Change | None, usual: str) -> str:
    """The user's words, with today's numbers in place of those that they took over. Where that
    cannot be done the usual words come back, and a caption gains any sentence that is new.
    """
    if change is None:
        return usual
    old, new = _NUMBER.findall(change.was), _NUMBER.findall(usual)
    before, now = _NUMBER.sub("#", change.was), _NUMBER.sub("#", usual)
    pairs = set(zip(old, new, strict=True)) if before == now else set()
    for number in set(_NUMBER.findall(change.value)) & set(old):
        if sum(was == number for was, _ in pairs) != 1:
            return usual
    text = _NUMBER.sub(lambda number: dict(pairs).get(number[0], number[0]), change.value)
    fresh = [s for s in re.split(r"(?<=\.) ", usual) if _NUMBER.sub("#", s) not in before]
    return " ".join([text, *fresh]).strip() if change.part == "caption" else text


def named_colours(figure: Figure, classes: Sequence[str]) -> dict[str, Colour]:
    """The colours that stand for something: those of its legend, or else of the classes."""
    usual = {class_style(at).colour: name for at, name in enumerate(classes)}
    found: dict[Colour, str] = {}
    for key in figure.legend:
        if isinstance(key, Key) and key.style and (colour := key.style.colour).startswith("#"):
            name = usual.get(colour)
            is_class = name and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", key.text)
            found.setdefault(colour, name if name and is_class else key.text.partition(" (")[0])
    return {name: colour for colour, name in (found or usual).items()}


def recoloured(figure: Figure, settings: FigureSettings, classes: Sequence[str] = ()) -> Figure:
    swaps = {
        colour: change.value
        for name, colour in named_colours(figure, classes).items()
        if (change := settings.find(name, "colour"))
    }
    return _swapped(figure, swaps) if swaps else figure


def _swapped(part: Any, swaps: Mapping[Colour, Colour]) -> Any:
    if isinstance(part, str):
        return swaps.get(part, part)
    if isinstance(part, tuple | list | np.ndarray):
        return tuple(_swapped(each, swaps) for each in part)
    if isinstance(part, Image):
        rgba = part.rgba.copy()
        for old, new in swaps.items():
            rgba[(part.rgba[..., :3] == rgb([old])).all(axis=2), :3] = rgb([new])
        return replace(part, rgba=rgba)
    if is_dataclass(part) and not isinstance(part, type):
        names = [field.name for field in fields(part) if field.name in _COLOURED]
        return replace(part, **{name: _swapped(getattr(part, name), swaps) for name in names})
    return part


def log_span(figure: Figure, which: str) -> Span | None:
    """The range of the data on an axis, if a log scale can show them all."""
    axis, marks = getattr(figure, which), figure.marks
    is_painted = figure.strips or any(isinstance(mark, Image | Cells | Bars) for mark in marks)
    is_unsuited = axis.log or re.search(r"^$|\blog\d*\b", axis_name(axis), re.IGNORECASE)
    if axis.names or axis.ticks or is_unsuited or figure.equal_scales or is_painted:
        return None
    kind = Points if any(isinstance(mark, Points) for mark in marks) else Lines
    values = np.concatenate([[], *(getattr(m, which) for m in marks if isinstance(m, kind))])
    low, high = np.nanmin(values, initial=np.inf), np.nanmax(values, initial=0)
    return (float(low), float(high)) if 0 < low < high < np.inf else None


def _logged(figure: Figure, which: str, span: Span) -> Figure:
    (low, high), (bottom, top) = span, np.log10(span)
    has_groups = figure.x.names is not None and which == "y"

    def log(values: Numbers | float) -> Floats:
        values = np.asarray(values, float)
        logs = np.log10(np.maximum(values, low * 1e-3))  # Far below the axis.
        # Above the boxes of groups there are only brackets, which need their share of the room.
        above = top + (values - high) * (top - bottom) / (high - low)
        return np.where(has_groups & (values > high), above, logs)

    def moved(mark: Any) -> Mark:
        if isinstance(mark, ReferenceLine):
            return replace(mark, position=float(log(mark.position))) if mark.axis == which else mark
        if isinstance(mark, Lines) and len(mark.x) == 2:  # A straight line becomes a curve.
            x, y = (np.linspace(ends[0], ends[1], 200) for ends in (mark.x, mark.y))
            mark = replace(mark, x=x, y=y, pairs=False)
        if isinstance(mark, Labels) and mark.clear_of:
            x, y = mark.clear_of
            mark = replace(mark, clear_of=(log(x), y) if which == "x" else (x, log(y)))
        return replace(mark, **{which: log(getattr(mark, which))})

    marks = tuple(map(moved, figure.marks))
    span = None if has_groups else padded((bottom, top))  # type: ignore[assignment]
    axis = replace(getattr(figure, which), span=span, log=True)
    return replace(figure, marks=marks, **{which: axis})

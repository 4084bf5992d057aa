"""Where an axis is marked."""

import math

from mlstudio.figures.marks import Axis, Span


def ticks(
    axis: Axis, span: Span, room_for_numbers: int, room_for_names: float
) -> list[tuple[float, str]]:
    """The ticks within `span`. Names show only when all those in view fit."""
    low, high = span
    if axis.names is not None:
        first, last = max(0, math.ceil(low)), min(len(axis.names) - 1, math.floor(high))
        fit = high - low <= room_for_names
        return [(at, axis.names[at]) for at in range(first, last + 1)] if fit else []
    if axis.ticks is not None:
        return [(at, text) for at, text in axis.ticks if low - 1e-9 <= at <= high + 1e-9]
    return (_log_ticks if axis.log else round_ticks)(span, room_for_numbers)


def _log_ticks(span: Span, most: int) -> list[tuple[float, str]]:
    low, high = (min(max(end, -300), 300) for end in span)
    if high - low < 1:
        marked = round_ticks((10**low, 10**high), most) if high > low else []
        return [(math.log10(value), text) for value, text in marked if value > 0]
    factors = (1, 2, 5) if 3 * (high - low) <= max(most, 6) else (1,)
    powers = range(math.floor(low), math.ceil(high), math.ceil((high - low) / max(most, 4)))
    values = (factor * 10.0**power for power in powers for factor in factors)
    return [
        (at, _tick_text(v, 10.0 ** math.floor(at + 1e-9)))
        for v in values
        if low <= (at := math.log10(v)) <= high
    ]


def round_ticks(span: Span, most: int) -> list[tuple[float, str]]:
    low, high = span
    rough = (high - low) / max(most, 5)  # Which gives two ticks at least.
    power = 10 ** math.floor(math.log10(rough))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
    multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [(n * step, _tick_text(n * step, step)) for n in multiples]


def _tick_text(value: float, step: float) -> str:
    if value == 0:
        return "0"
    decimals = -math.floor(math.log10(step) + 1e-9)
    if 1e-4 <= step < 1e6:
        text = f"{value:,.{max(decimals, 0)}f}"
    else:
        text = f"{value:.{max(0, math.floor(math.log10(abs(value))) + decimals)}e}"
    return text.replace("-", "−")

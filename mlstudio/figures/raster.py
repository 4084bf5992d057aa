"""Marks with more parts than there are pixels, reduced to an image of what is in view."""

import numpy as np
from numpy.typing import NDArray

from mlstudio.core.arrays import Floats, Ints
from mlstudio.figures.marks import Cells, Image, Points, Span
from mlstudio.figures.palette import UNKNOWN, gradient, rgb

# Beyond this many, markers take too long to paint and hide each other anyway.
MOST_MARKERS = 20_000
_BLOCK = 65_536  # Keeps the working arrays in the processor's cache.


def marker_size(points: Points) -> float:
    return points.size or float(np.clip(round(13 - 2.3 * np.log10(len(points.x) + 1)), 4, 10))


def style_positions(points: Points) -> Ints:
    if points.groups is None:
        return np.zeros(len(points.x), int)
    return np.asarray(points.groups) % len(points.styles)


def points_image(
    points: Points, colours: list[str], view: tuple[Span, Span], size: tuple[int, int]
) -> Image:
    """`colours` has a "#rrggbb" for each of the points' styles."""
    distinct = sorted(set(colours))
    colour_of_style = np.array([distinct.index(name) for name in colours], np.int16)
    groups = colour_of_style[0 if points.groups is None else points.groups]
    pixels = pixel_of(points.x, points.y, view, size)
    return density_image(pixels, groups, rgb(distinct), view, size)


def pixel_of(x: Floats, y: Floats, view: tuple[Span, Span], size: tuple[int, int]) -> Ints:
    """Each point's pixel, row by row, in a grid with a border that catches all out of view."""
    pixels = np.empty(len(x), np.intp)
    for start in range(0, len(x), _BLOCK):
        part = slice(start, start + _BLOCK)
        column, row = (
            np.fmin(np.fmax((values[part] - low) * (count / (high - low)) + 1, 0), count + 1)
            for values, (low, high), count in zip((x, y), view, size, strict=True)
        )
        pixels[part] = row.astype(np.int32) * (size[0] + 2) + column.astype(np.int32)
    return pixels


def density_image(
    pixels: Ints,
    groups: Ints,
    colours: NDArray[np.uint8],
    view: tuple[Span, Span],
    size: tuple[int, int],
) -> Image:
    """Colours mixed by count, more opaque where denser. A lone point still shows.

    `pixels` are overwritten.
    """
    shape = (size[1] + 2, size[0] + 2, len(colours))
    pixels *= len(colours)  # In place: fresh memory costs more than the arithmetic.
    pixels += groups
    counts = np.bincount(pixels, minlength=int(np.prod(shape)))
    in_view = counts.reshape(shape)[1:-1, 1:-1].astype(np.float32)
    mixed = in_view @ np.column_stack([colours, np.ones(len(colours))]).astype(np.float32)
    total = mixed[..., 3].copy()
    mixed /= np.maximum(total, 1)[..., None]
    mixed[..., 3] *= 110 + 145 * np.log1p(total) / np.log1p(max(total.max(), 1))
    return Image(mixed.astype(np.uint8), *view)


def cells_image(cells: Cells, view: tuple[Span, Span], size: tuple[int, int]) -> Image | None:
    """The cells in view, at no more than `size` pixels. None when none is in view."""
    low, high = cells.scale.span
    middle = (low + high) / 2
    (left, right), (bottom, top) = (
        (max(0, int(np.floor(start + 0.5))), min(count, int(np.ceil(end + 0.5))))
        for (start, end), count in zip(view, cells.values.shape[::-1], strict=True)
    )
    if left >= right or bottom >= top:
        return None
    values = cells.values[bottom:top, left:right]
    values = _extremes(_extremes(values, size[1], middle).T, size[0], middle).T
    shades = np.clip((values - low) * (254 / (high - low or 1)), 0, 254)
    table = np.full((256, 4), 255, np.uint8)
    table[:, :3] = rgb([*gradient(cells.scale.stops, 255), UNKNOWN])
    rgba = table[np.nan_to_num(shades, nan=255).round().astype(np.uint8)]
    return Image(rgba, (left - 0.5, right - 0.5), (bottom - 0.5, top - 0.5))


def _extremes(values: Floats, most_rows: int, middle: float) -> Floats:
    """Neighbouring rows merged by their most extreme value: a mean would hide a rare row."""
    if len(values) <= most_rows:
        return values
    blocks = np.split(values, np.linspace(0, len(values), most_rows + 1).astype(int)[1:-1])
    highest = np.array([np.fmax.reduce(block) for block in blocks])
    lowest = np.array([np.fmin.reduce(block) for block in blocks])
    return np.where(highest - middle >= middle - lowest, highest, lowest)

"""Which points a hand-drawn outline holds."""

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.figures.raster import pixel_of

_GRID = 1024  # Finer than the hand, and a million points then cost one look-up each.


def inside(outline: Floats, x: Floats, y: Floats) -> Ints:
    """The positions of the points within the closed `outline`, by the even-odd rule."""
    low, high = outline.min(axis=0), outline.max(axis=0)
    if (low == high).any():
        return np.empty(0, int)
    corners = (outline - low) * (_GRID / (high - low))
    crossings = np.zeros((_GRID + 2, _GRID + 2), np.uint8)
    for (x0, y0), (x1, y1) in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        rows = np.arange(int(min(y0, y1) + 0.5), int(max(y0, y1) + 0.5))
        if len(rows):
            columns = x0 + (rows + 0.5 - y0) * (x1 - x0) / (y1 - y0)
            crossings[rows + 1, (columns + 1.5).astype(int)] ^= 1
    filled = np.bitwise_xor.accumulate(crossings, axis=1).ravel()
    view = (low[0], high[0]), (low[1], high[1])
    return np.flatnonzero(filled[pixel_of(x, y, view, (_GRID, _GRID))])

"""Outlines that several figures draw."""

import numpy as np

from mlstudio.core.arrays import Floats

_CORNERS = 64


def ellipse(centre: Floats, covariance: Floats, share: float = 0.95) -> tuple[Floats, Floats]:
    """The x and y of the outline that holds `share` of a two-dimensional Gaussian."""
    variances, directions = np.linalg.eigh(covariance)
    radii = np.sqrt(-2 * np.log1p(-share) * variances.clip(0))
    angles = np.linspace(0, 2 * np.pi, _CORNERS + 1)
    x, y = (directions * radii) @ np.array([np.cos(angles), np.sin(angles)])
    return x + centre[0], y + centre[1]

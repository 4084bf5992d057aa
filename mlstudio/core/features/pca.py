"""Principal component analysis, exact on wide and on tall data."""

from dataclasses import dataclass

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.features.columns import is_centre
from mlstudio.core.features.row_space import principal_axes, row_space
from mlstudio.core.messages import InputError
from mlstudio.core.work import result_array

COMPONENTS = 10
_BLOCK = 4_000


@dataclass(frozen=True, eq=False)
class Components:
    scores: Floats  # Samples by components.
    loadings: Floats  # Features by components; unit columns.
    centre: Floats
    variances: Floats  # Of every component, also those beyond `scores`.

    @property
    def count(self) -> int:
        return self.scores.shape[1]

    @property
    def variance_ratio(self) -> Floats:
        return self.variances / self.variances.sum()

    def project(self, x: Floats) -> Floats:
        return (x - self.centre) @ self.loadings

    def label(self, component: int) -> str:
        return f"PC{component + 1} ({self.variance_ratio[component]:.1%} of variance)"


def principal_components(x: Floats, count: int = COMPONENTS) -> Components:
    """The first `count` components, or as many as the data have."""
    samples, features = x.shape
    if samples < 2 or features == 0:
        raise InputError("Principal components need at least two samples and one feature.")
    centre = x.mean(axis=0)
    if features > samples:
        space = row_space(x if is_centre(centre, x) else x - centre)
        squares, loadings = (
            space.squared_lengths[: samples - 1],
            space.axes(min(count, samples - 1)),
        )
    else:
        # In blocks, so that a tall table is never copied whole.
        blocks = (x[start : start + _BLOCK] - centre for start in range(0, samples, _BLOCK))
        squares, axes = principal_axes(np.asarray(sum(block.T @ block for block in blocks)))
        loadings = axes[:, :count]
    if not len(squares):
        raise InputError("All samples are the same, so there are no principal components.")
    # A component's sign is arbitrary. Fixing it keeps pictures from flipping between runs.
    largest = np.abs(loadings).argmax(axis=0)
    loadings = loadings * np.sign(loadings[largest, np.arange(loadings.shape[1])])
    scores = result_array((samples, loadings.shape[1]), "F")  # By column, as plots read them.
    np.matmul(loadings.T, x.T, out=scores.T)
    scores -= centre @ loadings
    return Components(scores, loadings, centre, squares / (samples - 1))

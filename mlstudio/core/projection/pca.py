"""Principal component analysis, exact on wide and on tall data."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from operator import iadd

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.columns import strips
from mlstudio.core.limits import require_memory
from mlstudio.core.messages import InputError
from mlstudio.core.projection.row_space import largest_first, principal_axes
from mlstudio.core.work import result_array, threads_for

COMPONENTS = 10
_BLOCK = 4_000
_MOST_SOLVED = 3_000  # With more samples and more features, only the first components are found.


@dataclass(frozen=True, eq=False)
class Components:
    scores: Floats  # Samples by components.
    loadings: Floats  # Features by components; unit columns.
    centre: Floats
    variances: Floats  # Also of the components beyond `scores`, unless the table is very large.
    total_variance: float
    row_space: Floats | None  # Wide samples at the same distances, in as few columns as rows.

    @property
    def count(self) -> int:
        return self.scores.shape[1]

    @property
    def variance_ratio(self) -> Floats:
        return self.variances / self.total_variance

    def project(self, x: Floats) -> Floats:
        return (x - self.centre) @ self.loadings

    def label(self, component: int) -> str:
        return f"PC{component + 1} ({self.variance_ratio[component]:.1%} of variance)"


def principal_components(x: Floats, count: int = COMPONENTS) -> Components:
    """The first `count` components, or as many as the data have."""
    samples, features = x.shape
    if samples < 2 or features == 0:
        raise InputError("Principal components need at least two samples and one feature.")
    size = min(samples, features)
    job, instead = f"PCA of {samples:,} samples and {features:,} features", "Use fewer of either."
    require_memory(job, 16 * size**2, instead)
    with threads_for(x.size * size):
        return _solved(x, count)


def _solved(x: Floats, count: int) -> Components:
    samples, features = x.shape
    wide, centre = features > samples, x.mean(axis=0, dtype=float)
    # A few columns or rows at a time, so that the table is never copied whole.
    if wide:
        parts = strips(samples, features, least=_BLOCK)
        squares, vectors, total = _axes((x[:, part] - centre[part] for part in parts), count)
        squares, vectors = squares[: samples - 1], vectors[:, : samples - 1]
        weights = vectors[:, :count] / np.sqrt(squares[:count])
        loadings = x.T @ weights - np.outer(centre, weights.sum(axis=0))
    else:
        parts = strips(features, samples, least=_BLOCK)
        squares, vectors, total = _axes(((x[part] - centre).T for part in parts), count)
        loadings = vectors[:, :count]
    if not len(squares):
        raise InputError("All samples are the same, so there are no principal components.")
    # A component's sign is arbitrary. Fixing it keeps pictures from flipping between runs.
    largest = np.abs(loadings).argmax(axis=0)
    loadings = loadings * np.sign(loadings[largest, np.arange(loadings.shape[1])])
    scores = result_array((samples, loadings.shape[1]), "F")  # By column, as plots read them.
    np.matmul(loadings.T, x.T, out=scores.T)
    scores -= centre @ loadings
    is_whole = wide and samples <= _MOST_SOLVED
    rotated = np.ascontiguousarray(vectors * np.sqrt(squares)) if is_whole else None
    freedom = samples - 1
    return Components(scores, loadings, centre, squares / freedom, total / freedom, rotated)


def _axes(parts: Iterable[Floats], count: int) -> tuple[Floats, Floats, float]:
    """Eigenvalues, eigenvectors and trace of the parts' summed products with themselves."""
    products = reduce(iadd, (part @ part.T for part in parts))
    size, total = len(products), float(products.trace())
    if size <= _MOST_SOLVED or count > size // 10 or not total:
        return *principal_axes(products), total
    from scipy.sparse.linalg import eigsh

    start = np.random.default_rng(0).normal(size=size)
    values, vectors = eigsh(products, count, which="LA", v0=start, tol=1e-10)
    return *largest_first(values, vectors), total


def left_over(components: Floats, scores: Floats) -> Floats:
    """The first component of what a line in the scores does not explain.

    Far samples are first drawn in to twice the median distance, or one of them would set the
    direction and flatten the rest (radial winsorising: Raymaekers and Rousseeuw, 2019).
    """
    centred = components - np.median(components, axis=0)
    distances = np.linalg.norm(centred, axis=1, keepdims=True)
    reach = 2 * np.median(distances) or np.inf
    near = centred / np.maximum(distances / reach, 1)
    design = np.column_stack([np.ones(len(scores)), scores])
    rest = near - design @ np.linalg.lstsq(design, near)[0]
    axis = np.linalg.eigh(rest.T @ rest)[1][:, -1]
    return rest @ axis * np.sign(axis[np.abs(axis).argmax()])

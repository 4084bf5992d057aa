"""t-SNE: a map on which similar samples lie close together (van der Maaten and Hinton, 2008)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.messages import InputError
from mlstudio.core.preparation.overview import Prepared
from mlstudio.core.projection.pca import principal_components
from mlstudio.core.work import report, run_tasks

MOST_SAMPLES = 5_000  # Every pair of them is worked out at each step.
_COMPONENTS = 50
_STEPS, _EARLY = 750, 250
_STRIP = 64  # Samples whose pairs fit the cache.


@dataclass(frozen=True, eq=False)
class Embedding:
    points: Floats
    positions: Ints  # Which samples were mapped.
    perplexity: float


def tsne(prepared: Prepared, perplexity: float, seed: int) -> Embedding:
    count = len(prepared.x)
    if count < 5:
        raise InputError("t-SNE needs at least five samples. Use PCA instead.")
    positions = np.sort(np.random.default_rng(seed).permutation(count)[:MOST_SAMPLES])
    scores = principal_components(prepared.x[positions], _COMPONENTS).scores
    if scores.shape[1] < 2:
        raise InputError("t-SNE needs at least two features that vary independently.")
    # Each sample looks at three times this many neighbours.
    perplexity = min(perplexity, (len(positions) - 1) / 3)
    links, points = _affinities(scores, perplexity), scores[:, :2] * 1e-4 / scores[:, 0].std()
    gains, step = np.ones_like(points), np.zeros_like(points)
    for turn in range(_STEPS):  # The schedule of Belkina and others (2019).
        report("Placing the samples with t-SNE" if turn % 25 == 0 else "", turn / _STEPS)
        pull, push = _forces(points, links)
        force = pull - push / (12 if turn < _EARLY else 1)
        gains = np.where(force * step < 0, gains + 0.2, gains * 0.8).clip(0.01)
        step = 0.8 * step - len(points) * gains * force
        points = points + step
    return Embedding(points, positions, perplexity)


def _affinities(x: Floats, perplexity: float) -> Any:
    """As a sparse matrix. Each sample's bandwidth is found by bisection."""
    from sklearn.neighbors import kneighbors_graph

    links = kneighbors_graph(x / x.std(), int(3 * perplexity), mode="distance")
    squares, logs = links.data.reshape(len(x), -1) ** 2, np.zeros((len(x), 1))
    squares -= squares[:, :1]
    for reach in 0.5 ** np.arange(-4, 16):
        exponents = squares * np.exp(logs)
        shares = np.exp(-exponents)
        shares /= (total := shares.sum(axis=1, keepdims=True))
        entropy = np.log(total) + (shares * exponents).sum(axis=1, keepdims=True)
        logs += reach * np.sign(entropy - np.log(perplexity))
    links.data = shares.ravel() / (2 * len(x))
    return (links + links.T).astype(np.float32)


def _forces(points: Floats, links: Any) -> tuple[Floats, Floats]:
    """Attraction, and exact repulsion, which matrix products give sooner than a tree would."""
    count, y = len(points), (points - points.mean(axis=0)).astype(np.float32)
    squares, ones = (y * y).sum(axis=1), np.ones(count, np.float32)
    left, right = np.c_[y, ones, squares], np.array([*-2 * y.T, 1 + squares, ones])

    def repelled(part: int) -> Floats:
        sums = np.zeros_like(left)
        for start in range(part * _STRIP, count, parts * _STRIP):
            own = slice(start, start + _STRIP)
            kernel = left[own] @ right[:, start:]  # 1 + d², with these samples and later ones.
            np.divide(1, np.square(kernel, out=kernel), out=kernel)
            np.fill_diagonal(kernel, 0)
            sums[own] += kernel @ left[start:]
            sums[own.stop :] += kernel[:, _STRIP:].T @ left[own]
        return sums

    parts = 4 if count > 1_500 else 1
    far = np.sum(run_tasks(repelled, range(parts), ""), axis=0)
    # On a new thread, arrays as long as the links would be fresh memory at every step.
    push, places = y * far[:, 2:3] - far[:, :2], y[:, 0] + 1j * y[:, 1]
    gaps = places.repeat(np.diff(links.indptr)) - places.take(links.indices)
    pull = np.add.reduceat(gaps * (links.data / (1 + abs(gaps) ** 2)), links.indptr[:-1])
    # With q = 1 / (1 + d²), the sum of q is that of q² + q² d².
    return np.c_[pull.real, pull.imag], push / (far[:, 2].sum() + 2 * np.vdot(y, push))

"""Where the centroids begin."""

import numpy as np

from mlstudio.core.arrays import Floats


def random_start(x: Floats, k: int, rng: np.random.Generator) -> Floats:
    return x[rng.choice(len(x), k, replace=False)]


def spread_start(x: Floats, k: int, rng: np.random.Generator) -> Floats:
    """Greedy k-means++: far points are likelier, and the best of a few draws is kept.

    scikit-learn's own takes several times as long on a small table, which many restarts feel.
    """
    norms = np.einsum("ij,ij->i", x, x)
    chosen = []
    nearest = np.full(len(x), np.inf)
    drawn = rng.integers(len(x), size=1)
    for _ in range(k):
        squares = (-2 * x[drawn]) @ x.T
        squares += norms
        squares += norms[drawn, None]
        np.minimum(squares, nearest, out=squares)
        best = squares.sum(axis=1).argmin()
        chosen.append(drawn[best])
        nearest = np.maximum(squares[best], 0)
        reach = nearest.cumsum()
        drawn = reach.searchsorted(rng.random(2 + int(np.log(k))) * reach[-1])
    return x[chosen]


STARTS = {"kmeans++": spread_start, "random": random_start}

"""Spectral clustering (Ng, Jordan and Weiss) on a graph of nearest neighbours."""

from typing import Any

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.clustering.kmeans import KMeans
from mlstudio.core.clustering.restarts import SAMPLE, sample_positions, try_starts
from mlstudio.core.messages import Notice
from mlstudio.core.work import report

_DENSE = 500


def spectral(x: Floats, k: int, neighbours: int | None, seed: int) -> tuple[Ints, list[Notice]]:
    from scipy.sparse.csgraph import connected_components
    from sklearn.neighbors import NearestNeighbors

    # Repeats would fill each other's lists of neighbours, and cut themselves off.
    points, copy_of = np.unique(x, axis=0, return_inverse=True)
    nodes = points[sample_positions(len(points), SAMPLE, seed)]
    report("Finding neighbours")
    reach = min(neighbours or np.clip(len(nodes) // k // 2, 2, 10), len(nodes) - 1)
    search = NearestNeighbors(n_neighbors=int(reach)).fit(nodes)
    graph = search.kneighbors_graph()
    graph = (graph + graph.T) / 2
    piece_count, pieces = connected_components(graph, directed=False)
    notices = []
    if piece_count > k:
        means = np.array([nodes[pieces == piece].mean(axis=0) for piece in range(piece_count)])
        labels = _kmeans(means[pieces], k, seed)
        text = (
            f"The graph of neighbours falls into {piece_count:,} unconnected pieces, so the "
            "nearest pieces were joined. Ask for more neighbours, or more clusters."
        )
        notices.append(Notice("disconnected", text))
    else:
        labels = (
            pieces if piece_count == k else _kmeans(_embedding(graph, pieces, k, seed), k, seed)
        )
    if len(nodes) < len(points):
        report("Placing the other points")
        labels = labels[search.kneighbors(points, 1, return_distance=False)[:, 0]]
        text = f"The graph holds {SAMPLE:,} random points. The others follow their nearest one."
        notices.append(Notice("sampled", text))
    return labels[copy_of.ravel()], notices


def _embedding(graph: Any, pieces: Ints, k: int, seed: int) -> Floats:
    """The top k eigenvectors of the normalised graph, with each row scaled to unit length."""
    from scipy.sparse.linalg import LinearOperator, eigsh

    report("Unfolding the graph")
    roots = np.sqrt(np.asarray(graph.sum(axis=1)))
    graph = graph.multiply(1 / roots).multiply(1 / roots.T).tocsr()
    # Each piece has an eigenvalue of 1. Iteration would miss the repeats, so they are set aside.
    known = roots * (pieces[:, None] == np.arange(pieces.max() + 1))
    known /= np.linalg.norm(known, axis=0)
    wanted = k - known.shape[1]

    def deflated(vectors: Floats) -> Floats:
        return graph @ vectors - 3 * known @ (known.T @ vectors)

    if len(pieces) <= _DENSE:
        vectors = np.linalg.eigh(deflated(np.eye(len(pieces))))[1][:, -wanted:]
    else:
        start = np.random.default_rng(seed).normal(size=len(pieces))
        operator = LinearOperator(graph.shape, deflated, dtype=float)
        basis = max(2 * wanted + 1, 60)  # A long curve has tiny gaps between its eigenvalues.
        vectors = eigsh(operator, wanted, which="LA", v0=start, ncv=basis, tol=1e-8)[1]
    embedding = np.column_stack([known, vectors])
    return embedding / np.linalg.norm(embedding, axis=1, keepdims=True)


def _kmeans(x: Floats, k: int, seed: int) -> Ints:
    x, kmeans = x - x.mean(axis=0), KMeans(k)
    restarts = try_starts(x, kmeans, 10, seed)
    return kmeans.run(x, restarts.starts[restarts.best]).labels

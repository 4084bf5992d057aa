"""Spectral clustering (Ng, Jordan and Weiss) on a graph of nearest neighbours."""

from typing import Any

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.clustering.kmeans import KMeans
from mlstudio.core.clustering.restarts import SAMPLE, sample_positions, try_starts
from mlstudio.core.columns import block
from mlstudio.core.messages import Notice
from mlstudio.core.notices import NoticeKind
from mlstudio.core.work import report, run_tasks

_DENSE = 500
_TREE_WIDTH = 6  # With more features, a search tree is slower than comparing every pair.
_AT_ONCE = 10_000


def spectral(x: Floats, k: int, neighbours: int | None, seed: int) -> tuple[Ints, list[Notice]]:
    from scipy.sparse.csgraph import connected_components
    from sklearn.neighbors import NearestNeighbors

    # Repeats would fill each other's lists of neighbours, and cut themselves off.
    distinct, copy_of = _distinct(x)
    nodes = np.ascontiguousarray(block(x, distinct[sample_positions(len(distinct), SAMPLE, seed)]))
    report("Finding neighbours")
    reach = min(neighbours or np.clip(len(nodes) // k // 2, 2, 10), len(nodes) - 1)
    way = "kd_tree" if x.shape[1] <= _TREE_WIDTH else "brute"
    search = NearestNeighbors(n_neighbors=int(reach), algorithm=way).fit(nodes)
    graph = search.kneighbors_graph()
    graph = (graph + graph.T) / 2
    piece_count, pieces = connected_components(graph, directed=False)
    labels, notices = pieces, []
    if piece_count > k:
        means = np.array([nodes[pieces == piece].mean(axis=0) for piece in range(piece_count)])
        labels = _kmeans(means[pieces], k, seed)
        text = (
            f"The graph of neighbours falls into {piece_count:,} unconnected pieces, so the "
            "nearest pieces were joined. Ask for more neighbours, or more clusters."
        )
        notices.append(Notice(NoticeKind.DISCONNECTED, text))
    elif piece_count < k:
        labels = _kmeans(_embedding(graph, pieces, k, seed), k, seed)
    if len(nodes) == len(distinct):
        return labels[copy_of], notices
    text = f"The graph holds {SAMPLE:,} random points. The others follow their nearest one."
    return labels[_nearest(x, nodes, search)], [*notices, Notice(NoticeKind.SAMPLED, text)]


def _distinct(x: Floats) -> tuple[Ints, Ints]:
    """The first of each kind of row, and each row's kind. Hashes sort far faster than rows."""
    hashes = np.zeros(len(x), np.uint64)
    for column in x.T:
        hashes ^= (column + 0.0).view(np.uint64)  # Adding zero makes −0 and 0 alike.
        for _ in range(2):
            hashes ^= hashes >> 32
            hashes *= 0x9E3779B97F4A7C15
    return np.unique(hashes, return_index=True, return_inverse=True)[1:]


def _nearest(x: Floats, nodes: Floats, search: Any) -> Ints:
    """Where a tree cannot prune, single precision halves the work, and errs only in near ties."""
    unit = np.abs(nodes).max()
    targets = np.vstack([-2 * nodes.T / unit, ((nodes / unit) ** 2).sum(axis=1)]).astype(np.float32)

    def of_part(first: int) -> Ints:
        part = x[first : first + _AT_ONCE]
        if x.shape[1] <= _TREE_WIDTH:
            return search.kneighbors(part, 1, return_distance=False)[:, 0]
        rows = np.column_stack([part / unit, np.ones(len(part))]).astype(np.float32, "C")
        few = (rows[at : at + 64] for at in range(0, len(rows), 64))
        return np.concatenate([(some @ targets).argmin(axis=1) for some in few])

    return np.concatenate(
        run_tasks(of_part, range(0, len(x), _AT_ONCE), "Placing the other points")
    )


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

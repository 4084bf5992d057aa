"""How tight and how well separated clusters are."""

from collections.abc import Sequence

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.clustering.distances import Distances
from mlstudio.core.work import CORES, run_tasks

SILHOUETTE_SAMPLE = 10_000


def within_squares(x: Floats, labels: Ints) -> float:
    """The sum of squared distances from each point to the mean of its cluster."""
    clusters = (x[labels == cluster] for cluster in np.unique(labels))
    return sum(float(members.var(axis=0).sum()) * len(members) for members in clusters)


def silhouettes(x: Floats, labelings: Sequence[Ints], distance: str) -> list[Floats]:
    """Each point's silhouette under each labelling, from one pass over the distances.

    It is 0 for a point that is alone in its cluster, and NaN when there is only one cluster.
    """
    codes = [np.unique(labels, return_inverse=True)[1] for labels in labelings]
    members = [np.eye(code.max() + 1)[code] for code in codes]
    sums = _summed_distances(Distances(x, distance), np.hstack(members))
    parts = np.split(sums, np.cumsum([member.shape[1] for member in members])[:-1], axis=1)
    return [_silhouette(part, code) for part, code in zip(parts, codes, strict=True)]


def _summed_distances(distances: Distances, members: Floats) -> Floats:
    """Points by clusters. Each pair is measured once and counted for both of its points."""

    def share(blocks: list[slice]) -> Floats:
        sums = np.zeros(members.shape)
        for rows in blocks:
            block = distances.onward(rows)
            sums[rows] += block @ members[rows.start :]
            sums[rows.stop :] += block[:, len(block) :].T @ members[rows]
        return sums

    blocks = distances.blocks()
    shares = [blocks[first::CORES] for first in range(min(CORES, len(blocks)))]
    return np.sum(run_tasks(share, shares, "Measuring silhouettes"), axis=0)


def _silhouette(sums: Floats, codes: Ints) -> Floats:
    sizes, everyone = np.bincount(codes), np.arange(len(codes))
    if len(sizes) < 2:
        return np.full(len(codes), np.nan)
    own = sums[everyone, codes] / np.maximum(sizes[codes] - 1, 1)
    means = sums / sizes
    means[everyone, codes] = np.inf
    other = means.min(axis=1)
    larger = np.maximum(own, other)
    defined = (sizes[codes] > 1) & (larger > 0)
    return np.divide(other - own, larger, out=np.zeros(len(codes)), where=defined)

"""Hierarchies, built from the leaves up or from the whole down, as SciPy's linkage matrices."""

import numpy as np

from mlstudio.core.arrays import Bools, Floats
from mlstudio.core.clustering.distances import ANGLES, Distances, require_memory, unit_rows
from mlstudio.core.clustering.mutual_neighbours import mutual_linkage
from mlstudio.core.clustering.tree import by_height
from mlstudio.core.messages import InputError
from mlstudio.core.work import report

MOST_MERGED = 100_000
MOST_DIVIDED = 5_000
_FEW = 2_000  # Up to here a distance matrix is the quickest way for every linkage.
_MANY = 12_000  # From here it is avoided wherever the linkage allows, even at a cost in time.


def agglomerate(x: Floats, linkage: str, distance: str) -> Floats:
    import fastcluster

    count = len(x)
    _require_at_most(count, MOST_MERGED, "A dendrogram")
    if count > max(_FEW, x.shape[1]):
        if linkage == "ward":
            return mutual_linkage(x, ward=True)
        if linkage == "average" and distance in ANGLES:
            return mutual_linkage(unit_rows(x, distance), ward=False)
    if count > _MANY and linkage in ("single", "centroid"):
        report("Joining branches")
        metric = {"manhattan": "cityblock", "correlation": "cosine"}.get(distance, distance)
        points = unit_rows(x, distance) if distance in ANGLES else x
        return fastcluster.linkage_vector(points, linkage, metric).clip(0)  # Cosines round.
    require_memory(4 * count**2, f"{linkage.capitalize()} linkage", count)
    distances = Distances(x, distance).condensed()
    report("Joining branches")
    merges = np.empty((count - 1, 4))
    # `fastcluster.linkage` copies the distances even when told not to, which doubles the memory.
    fastcluster.linkage_wrap(count, distances, merges, fastcluster.mthidx[linkage])
    return merges


def divide(x: Floats, distance: str) -> Floats:
    """Kaufman and Rousseeuw's DIANA. A split's height is the diameter of what was split."""
    from scipy.spatial.distance import squareform

    count = len(x)
    _require_at_most(count, MOST_DIVIDED, "Divisive clustering")
    require_memory(20 * count**2, "Divisive clustering", count)
    # Each split is found before those of its parts, so read backwards they are merges.
    splits = np.zeros((count - 1, 4))
    waiting = [(0, np.arange(count), squareform(Distances(x, distance).condensed()))]
    found = 1
    while waiting:
        split, members, distances = waiting.pop()
        report("Splitting", (found - len(waiting)) / count)
        splits[split, 2:] = distances.max(), len(members)
        splinter = _splinter(distances)
        for side, part in enumerate((splinter, ~splinter)):
            if part.sum() == 1:
                splits[split, side] = members[part][0]
            else:
                splits[split, side] = 2 * count - 2 - found
                waiting.append((found, members[part], distances[part].compress(part, axis=1)))
                found += 1
    return by_height(splits[::-1])


def _splinter(distances: Floats) -> Bools:
    """The most remote point, then each point that is nearer to its group than to the rest."""
    count = len(distances)
    to_all = distances.sum(axis=1)
    if not to_all.any():
        return np.arange(count) < count // 2
    splinter, to_splinter = np.zeros(count, bool), np.zeros(count)
    point = to_all.argmax()
    for size in range(1, count):
        splinter[point] = True
        if size == count - 1:
            break
        to_splinter += distances[point]
        pull = (to_all - to_splinter) / (count - size - 1) - to_splinter / size
        pull[splinter] = -np.inf
        if pull[point := pull.argmax()] <= 0:
            break
    return splinter


def _require_at_most(count: int, most: int, job: str) -> None:
    if count > most:
        raise InputError(
            f"{job} compares every pair of points, and is limited to {most:,}; there are "
            f"{count:,}. Choose {'Ward linkage or ' * (count <= MOST_MERGED)}k-means instead."
        )

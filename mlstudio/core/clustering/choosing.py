"""Evidence on the clusters, and on how many there are: the elbow, silhouettes and stability."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.clustering import clusters
from mlstudio.core.clustering.clusters import Clusters
from mlstudio.core.clustering.distances import Distances
from mlstudio.core.clustering.methods import (
    WITHIN_SQUARES,
    Direct,
    Hierarchical,
    Iterative,
    Method,
    Values,
)
from mlstudio.core.clustering.problem import Problem
from mlstudio.core.clustering.restarts import run_each, sample_positions
from mlstudio.core.clustering.tendency import MOST_POINTS, SIGNIFICANT, one_cloud_p
from mlstudio.core.clustering.tree import Tree
from mlstudio.core.columns import block, ratio
from mlstudio.core.messages import InputError, counted
from mlstudio.core.splits import shuffled
from mlstudio.core.work import CORES, run_tasks

_HALVES, _MOST_RESAMPLED = 20, 1_000
SILHOUETTE_SAMPLE = 10_000


@dataclass(frozen=True, eq=False)
class Sweep:
    """The method at k = 1, 2, 3…"""

    criterion: str
    values: Floats
    silhouettes: Floats  # The means; NaN at k = 1.
    point_count: int  # How many points it was measured on.
    p: float  # That a single cloud would look as clustered.
    by_gap: bool = False  # They are parted, but no tighter than a cloud.

    @property
    def best(self) -> int:
        """1 where there are no clusters."""
        return 1 if self.p > SIGNIFICANT else int(np.nanargmax(self.silhouettes)) + 1


@dataclass(frozen=True, eq=False)
class Silhouettes:
    positions: Ints  # The points that were measured: all, or a sample.
    labels: Ints
    values: Floats

    @property
    def mean(self) -> float:
        return float(self.values.mean())

    def by_cluster(self, k: int) -> Floats:
        sizes = np.bincount(self.labels, minlength=k)
        return np.bincount(self.labels, self.values, k) / np.where(sizes, sizes, np.nan)


def measure(problem: Problem, labels: Ints, distance: str, seed: int) -> Silhouettes:
    positions = sample_positions(len(labels), SILHOUETTE_SAMPLE, seed)
    (values,) = silhouettes(problem.part(positions).points(distance), [labels[positions]], distance)
    return Silhouettes(positions, labels[positions], values)


def sweep(
    problem: Problem, method: Method, values: Values, tree: Tree | None, most: int, seed: int
) -> Sweep:
    """`tree` is the method's own, if it builds one."""
    positions = sample_positions(len(problem.x), SILHOUETTE_SAMPLE, seed)
    part = problem.part(positions)
    most = min(most, part.survey.distinct, len(positions) - 1)
    if most < 2:
        there = counted(part.survey.count, part.survey.noun)
        raise InputError(f"With only {there}, there is no number of clusters to choose.")

    distance = method.distance(values)

    def attempt(k: int) -> tuple[Ints, float]:
        if isinstance(method, Iterative):
            return _best_run(part, method, {**values, "k": k}, seed)
        labels = tree.cut(k)[positions] if tree else _labels(part, method, {**values, "k": k}, seed)
        return labels, within_squares(part.euclidean, labels)

    # The slowest go first, so that the cores finish together.
    x = method.points(part) if isinstance(method, Iterative) else part.euclidean
    attempts = run_each(attempt, range(most, 0, -1), x, "Trying each number of clusters")
    labelings, criteria = zip(*reversed(attempts), strict=True)
    means = [each.mean() for each in silhouettes(part.points(distance), labelings, distance)]
    name = WITHIN_SQUARES
    if isinstance(method, Iterative):
        name = method.criterion[0] if method.criterion else method.objective
    some = block(problem.x, sample_positions(len(problem.x), MOST_POINTS, seed))
    tendency = one_cloud_p(some, seed)
    return Sweep(name, np.array(criteria), np.array(means), len(positions), *tendency)


def stability(
    problem: Problem, method: Method, values: Values, found: Clusters, seed: int
) -> Floats:
    """For each cluster, how well it is found again in random halves of the points.

    That is its mean Jaccard index with the most similar cluster (Hennig 2007).
    """

    def overlaps(number: int) -> Floats:
        size = min(max(len(problem.x) // 2, found.k + 1), _MOST_RESAMPLED)
        positions = np.sort(shuffled(len(problem.x), seed, 6, number)[:size])
        part = problem.part(positions)
        again = _labels(part, method, {**values, "k": min(found.k, part.survey.distinct)}, seed)
        shared = np.zeros((found.k, found.k))
        np.add.at(shared, (found.labels[positions], again), 1)
        sizes = shared.sum(axis=1)
        either = sizes[:, None] + shared.sum(axis=0) - shared
        return np.where(sizes > 0, (shared / either.clip(1)).max(axis=1), np.nan)

    rounds = np.array(run_tasks(overlaps, range(_HALVES), "Clustering random halves"))
    return ratio(np.nansum(rounds, axis=0), np.isfinite(rounds).sum(axis=0))


def _labels(problem: Problem, method: Method, values: Values, seed: int) -> Ints:
    if isinstance(method, Hierarchical):
        return clusters.grow(problem, method, values, str).cut(values["k"])
    if isinstance(method, Iterative):
        return _best_run(problem, method, {**values, "restarts": values["restarts"] or 5}, seed)[0]
    assert isinstance(method, Direct)
    return clusters.partition(problem, method, values, seed).labels


def _best_run(problem: Problem, method: Iterative, values: Values, seed: int) -> tuple[Ints, float]:
    tried = clusters.restarts(problem, method, values, seed)
    x, descent = method.points(problem), method.descent(problem, values)
    run = descent.run(x, tried.starts[tried.best])
    value = method.criterion[1](descent, x, run.objective) if method.criterion else run.objective
    return run.labels, value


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

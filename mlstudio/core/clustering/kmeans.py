"""k-means and k-medians, written out so that every half step can be shown."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from itertools import chain
from operator import iadd, isub
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.clustering.history import Move, Recorder
from mlstudio.core.clustering.restarts import FEW, SAMPLE, Run
from mlstudio.core.columns import copy_block, strips
from mlstudio.core.work import CORES, report, run_tasks

Result = TypeVar("Result")
MOST_ROUNDS = 500
POLISHED = 2_000  # Beyond this many points, moving one of them hardly shifts a centroid.
_BLOCK = 16_384
_NARROW = 100  # Features.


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


class _Means:
    """Clusters as running sums, so that a round costs one product and the points that moved."""

    def __init__(self, x: Floats, k: int) -> None:
        self.x = x
        self.labels = np.full(len(x), -1)
        self.sizes = np.zeros(k)
        self.sums = np.zeros((k, x.shape[1]))
        self.total = float(np.einsum("ij,ij->", x, x))

    def assign(self, centres: Floats) -> int:
        """Give each point to its nearest centre, and count the changes. In a tie it stays."""

        def look(block: slice) -> tuple[Ints, Ints]:
            costs, labels = _squares(self.x[block], centres), self.labels[block]
            points = _movers(costs, costs.min(axis=0), labels)
            return block.start + points, costs[:, points].argmin(axis=0)

        moves = over_blocks(look, len(self.x))
        for points, joined in moves:
            self._transfer(points, joined)
        return sum(len(points) for points, _ in moves)

    def _transfer(self, points: Ints, joined: Ints) -> None:
        clusters = np.arange(len(self.sizes))[:, None]
        change = (joined == clusters).astype(float) - (self.labels[points] == clusters)
        self.sums += change @ (self.x if len(points) == len(self.x) else self.x[points])
        self.sizes += change.sum(axis=1)
        self.labels[points] = joined

    def centre(self, previous: Floats) -> Floats:
        sizes = self.sizes[:, None]
        return np.divide(self.sums, sizes, out=previous.copy(), where=sizes > 0)

    def objective(self, centres: Floats) -> float:
        return max(
            0, self.total + (centres * (self.sizes[:, None] * centres - 2 * self.sums)).sum()
        )


class _Medians:
    """Each half step adds up its distances, so the objective needs no pass of its own."""

    def __init__(self, x: Floats, k: int) -> None:
        self.x = x
        self.labels = np.full(len(x), -1)
        self.sizes = np.zeros(k, int)
        self._distances = np.zeros(k)  # From each centre to its members.
        self._changed = np.zeros(k, bool)

    def assign(self, centres: Floats) -> int:
        from scipy.spatial.distance import cdist

        def look(block: slice) -> tuple[int, ArrayLike]:
            x, labels = self.x[block], self.labels[block]
            parts = strips(len(x), x.shape[1], least=100)
            costs = reduce(np.add, (cdist(centres[:, s], x[:, s], "cityblock") for s in parts))
            points = _movers(costs, lowest := costs.min(axis=0), labels)
            left, labels[points] = labels[points], costs[:, points].argmin(axis=0)
            self._changed[np.r_[left[left >= 0], labels[points]]] = True
            return len(points), np.bincount(labels, lowest, len(centres))

        moved, distances = zip(*over_blocks(look, len(self.x)), strict=True)
        self._distances = np.sum(distances, axis=0)
        self.sizes = np.bincount(self.labels, minlength=len(centres))
        return sum(moved)

    def centre(self, previous: Floats) -> Floats:
        centres = previous.copy()

        def move(cluster: int) -> None:
            members = np.flatnonzero(self.labels == cluster)
            half, self._distances[cluster] = len(members) // 2, 0
            for strip in strips(len(members), self.x.shape[1]):
                lines = np.empty((strip.stop - strip.start, len(members)))
                copy_block(lines.T, self.x[:, strip], members, None)
                lines.partition(half)  # With one place, unlike in `np.median`, this is vectorised.
                below, above = lines[:, : len(members) - half], lines[:, half:]
                centres[cluster, strip] = (below.max(axis=1) + above[:, 0]) / 2
                self._distances[cluster] += above.sum() - below.sum()

        changed = np.flatnonzero(self._changed & (self.sizes > 0)).tolist()
        self._changed[:] = False
        if len(self.x) > SAMPLE:
            run_tasks(move, changed, "")
        else:
            for cluster in changed:
                move(cluster)
        return centres

    def objective(self, centres: Floats) -> float:
        return max(0, float(self._distances.sum()))


def over_blocks(task: Callable[[slice], Result], count: int, size: int = _BLOCK) -> list[Result]:
    blocks = [slice(first, first + size) for first in range(0, count, size)]
    share = -(-len(blocks) // CORES)  # A task for each block would cost as much as the block.
    parts = [blocks[first : first + share] for first in range(0, len(blocks), share)]
    return list(chain(*run_tasks(lambda part: list(map(task, part)), parts, "")))


def _squares(block: Floats, centres: Floats) -> Floats:
    """Squared distances, centres by points, less each point's own squared length."""
    costs = (-2 * centres) @ block.T
    costs += np.einsum("ij,ij->i", centres, centres)[:, None]
    return costs


def _movers(costs: Floats, lowest: Floats, labels: Ints) -> Ints:
    own = costs.take(labels * len(labels) + np.arange(len(labels)))
    own[labels < 0] = np.inf
    points = np.flatnonzero(lowest < own)
    # Rounding alone would send repeats to and fro between two centres that coincide.
    return points[own[points] - lowest[points] > 1e-13 * abs(lowest[points])]


@dataclass(frozen=True)
class KMeans:
    k: int
    starting: str = "kmeans++"
    polish: bool = True
    medians: bool = False

    @property
    def heeds_outliers(self) -> bool:
        return not self.medians

    def start(self, x: Floats, rng: np.random.Generator) -> Floats:
        return STARTS[self.starting](x, self.k, rng)

    def placed(self, x: Floats, centres: Floats) -> Floats:
        return centres

    def run(self, x: Floats, start: Floats, recorder: Recorder | None = None) -> Run[Floats]:
        clusters = _Medians(x, self.k) if self.medians else _Means(x, self.k)
        centres, converged = start, False
        # Among many points, the last few can change sides for hundreds of rounds.
        if recorder:
            stragglers = len(x) // (200 if self.medians else 1000) if len(x) > SAMPLE else 0
        else:
            stragglers = len(x) // 200 if len(x) > FEW else 0

        def record(action: Move) -> None:
            if recorder:
                objective = np.nan if action is Move.START else clusters.objective(centres)
                labels = None if action is Move.MOVE else clusters.labels
                recorder.add(action, objective, centres, labels)

        record(Move.START)
        for round_number in range(MOST_ROUNDS):
            moved = clusters.assign(centres)
            record(Move.ASSIGN)
            if len(x) > SAMPLE:
                report(f"Round {round_number + 1}: {moved:,} changed cluster")
            if moved:
                centres = _refilled(clusters, clusters.centre(centres))
                record(Move.MOVE)
            if converged := moved <= stragglers and bool(clusters.sizes.all()):
                break
        may_polish = self.polish and len(x) <= POLISHED
        if may_polish and isinstance(clusters, _Means) and _polish(clusters):
            centres = clusters.centre(centres)
            record(Move.POLISH)
        return Run(centres, clusters.labels, clusters.objective(centres), converged)


def _refilled(clusters: _Means | _Medians, centres: Floats) -> Floats:
    """A centre that has no points jumps to the point that is farthest from all the others."""
    x = clusters.x
    filled = clusters.sizes > 0
    for empty in np.flatnonzero(~filled):
        gaps = _squares(x, centres[filled]).min(axis=0) + np.einsum("ij,ij->i", x, x)
        centres[empty], filled[empty] = x[gaps.argmax()], True
    return centres


def _polish(clusters: _Means) -> bool:
    """Hartigan's rule: move single points while that lowers the sum of squares.

    A point pulls its own centroid towards itself, so with few points or many features the
    two half steps alone stop far from the optimum. Says whether anything moved.
    """
    x, sizes, sums, labels = clusters.x, clusters.sizes, clusters.sums, clusters.labels
    if len(sizes) < 2 or not sizes.all():
        return False
    own, norms = labels * len(x) + np.arange(len(x)), np.einsum("ij,ij->i", x, x)
    # A move changes two sums by one point, and so their products with all points by one row.
    products, gram = sums @ x.T, x @ x.T if x.shape[1] > _NARROW else None
    joining, leaving = np.empty_like(products), np.empty_like(products)

    def weigh(cluster: int) -> None:
        """What each point would add to this cluster's sum of squares, or take from it."""
        size = float(sizes[cluster])
        squares = products[cluster] * (-2 / size)
        squares += norms
        squares += sums[cluster] @ sums[cluster] / size**2
        np.multiply(squares, size / (size + 1), out=joining[cluster])
        np.multiply(squares, size / (size - 1) if size > 1 else 0, out=leaving[cluster])

    changed, moved = list(range(len(sizes))), False
    while True:
        for cluster in changed:
            weigh(cluster)
        joining.put(own, np.inf)
        gains = leaving.take(own) - joining.min(axis=0)
        if gains[point := int(gains.argmax())] <= 1e-12 * clusters.total:
            return moved
        changed, moved = [int(labels[point]), int(joining[:, point].argmin())], True
        row = x @ x[point] if gram is None else gram[point]
        for cluster, change in zip(changed, (isub, iadd), strict=True):
            change(products[cluster], row)
            change(sums[cluster], x[point])
            sizes[cluster] = change(sizes[cluster], 1)
        labels[point], own[point] = changed[1], changed[1] * len(x) + point

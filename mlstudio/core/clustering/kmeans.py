"""k-means and k-medians, written out so that every half step can be shown."""

from dataclasses import dataclass

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.clustering.history import Action, Recorder
from mlstudio.core.clustering.restarts import FEW, SAMPLE, Run
from mlstudio.core.clustering.starts import STARTS
from mlstudio.core.work import report

MOST_ROUNDS = 500
POLISHED = 2_000  # Beyond this many points, moving one of them hardly shifts a centroid.
_BLOCK = 16_384


class _Means:
    """Clusters as running sums, so that a round costs one product and the points that moved."""

    def __init__(self, x: Floats, k: int) -> None:
        self.x = x
        self.labels = np.full(len(x), -1)
        self.sizes = np.zeros(k)
        self.sums = np.zeros((k, x.shape[1]))
        self.total = float(np.einsum("ij,ij->", x, x))

    @staticmethod
    def costs(block: Floats, centres: Floats) -> Floats:
        """Squared distances, centres by points, less each point's own squared length."""
        costs = (-2 * centres) @ block.T
        costs += np.einsum("ij,ij->i", centres, centres)[:, None]
        return costs

    def transfer(self, points: Ints, joined: Ints) -> None:
        clusters = np.arange(len(self.sizes))[:, None]
        change = (joined == clusters).astype(float) - (self.labels[points] == clusters)
        self.sums += change @ self.x[points]
        self.sizes += change.sum(axis=1)
        self.labels[points] = joined

    def centre(self, previous: Floats) -> Floats:
        sizes = self.sizes[:, None]
        return np.divide(self.sums, sizes, out=previous.copy(), where=sizes > 0)

    def objective(self, centres: Floats) -> float:
        return max(
            0, self.total + (centres * (self.sizes[:, None] * centres - 2 * self.sums)).sum()
        )


class _Medians(_Means):
    @staticmethod
    def costs(block: Floats, centres: Floats) -> Floats:
        from scipy.spatial.distance import cdist

        return cdist(centres, block, "cityblock")

    def centre(self, previous: Floats) -> Floats:
        centres = previous.copy()
        for cluster in np.flatnonzero(self.sizes):
            # A full sort is vectorised, and beats the partial one inside `np.median`.
            members = np.sort(self.x[self.labels == cluster], axis=0)
            centres[cluster] = (members[(len(members) - 1) // 2] + members[len(members) // 2]) / 2
        return centres

    def objective(self, centres: Floats) -> float:
        return sum(
            float(self.costs(self.x[self.labels == cluster], centres[[cluster]]).sum())
            for cluster in range(len(centres))
        )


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
        clusters = (_Medians if self.medians else _Means)(x, self.k)
        centres, converged = start, False
        # Among many points, the last few can change sides for hundreds of rounds.
        if recorder:
            stragglers = len(x) // 1000 if len(x) > SAMPLE else 0
        else:
            stragglers = len(x) // 200 if len(x) > FEW else 0

        def record(action: Action) -> None:
            if recorder:
                objective = np.nan if action is Action.START else clusters.objective(centres)
                recorder.add(action, objective, centres, clusters.labels)

        record(Action.START)
        for round_number in range(MOST_ROUNDS):
            moved = _assign(clusters, centres)
            record(Action.ASSIGN)
            if len(x) > SAMPLE:
                report(f"Round {round_number + 1}: {moved:,} changed cluster")
            if moved:
                centres = _refilled(clusters, clusters.centre(centres))
                record(Action.MOVE)
            if converged := moved <= stragglers and bool(clusters.sizes.all()):
                break
        if self.polish and not self.medians and len(x) <= POLISHED and _polish(clusters):
            centres = clusters.centre(centres)
            record(Action.POLISH)
        return Run(centres, clusters.labels, clusters.objective(centres), converged)


def _assign(clusters: _Means, centres: Floats) -> int:
    """Give each point to its nearest centre, and count the changes. In a tie it stays."""
    moved = 0
    for first in range(0, len(clusters.x), _BLOCK):
        costs = clusters.costs(clusters.x[first : first + _BLOCK], centres)
        labels = clusters.labels[first : first + _BLOCK]
        own = costs.take(labels * len(labels) + np.arange(len(labels)))
        points = np.flatnonzero((costs.min(axis=0) < own) | (labels < 0))
        clusters.transfer(first + points, costs[:, points].argmin(axis=0))
        moved += len(points)
    return moved


def _refilled(clusters: _Means, centres: Floats) -> Floats:
    """A centre that has no points jumps to the point that is farthest from all the others."""
    x = clusters.x
    filled = clusters.sizes > 0
    for empty in np.flatnonzero(~filled):
        gaps = _Means.costs(x, centres[filled]).min(axis=0) + np.einsum("ij,ij->i", x, x)
        centres[empty], filled[empty] = x[gaps.argmax()], True
    return centres


def _polish(clusters: _Means) -> bool:
    """Hartigan's rule: move single points while that lowers the sum of squares.

    A point pulls its own centroid towards itself, so with few points or many features the
    two half steps alone stop far from the optimum. Says whether anything moved.
    """
    x, sizes, labels = clusters.x, clusters.sizes, clusters.labels
    if not sizes.all():
        return False
    everyone, norms = np.arange(len(x)), np.einsum("ij,ij->i", x, x)
    moves = 0
    while True:
        squares = clusters.costs(x, clusters.sums / sizes[:, None]) + norms
        leaving = np.where(sizes > 1, sizes / np.maximum(sizes - 1, 1), 0)
        saved = squares[labels, everyone] * leaving[labels]
        squares *= (sizes / (sizes + 1))[:, None]
        squares[labels, everyone] = np.inf
        gains = saved - squares.min(axis=0)
        point = gains.argmax(keepdims=True)
        if gains[point] <= 1e-12 * clusters.total:
            return moves > 0
        clusters.transfer(point, squares[:, point].argmin(axis=0))
        moves += 1

"""Gaussian mixtures by expectation and maximisation, written out so that each step can be shown."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.clustering.history import Move, Recorder
from mlstudio.core.clustering.kmeans import KMeans, over_blocks
from mlstudio.core.clustering.restarts import FEW, SAMPLE, Run
from mlstudio.core.columns import by_strips, strips
from mlstudio.core.messages import InputError, counted
from mlstudio.core.work import report

MOST_ROUNDS = 300
RIDGE = 1e-4  # The share of each feature's variance below which no cluster can shrink.
_BLOCK_CELLS = 60_000


@dataclass(frozen=True, eq=False)
class Gaussians:
    weights: Floats
    means: Floats
    covariances: Floats  # A matrix for each cluster, or only its diagonal.


@dataclass(frozen=True)
class Mixture:
    k: int
    shape: str = "full"  # Or "diagonal" or "spherical".
    starting: str = "kmeans++"
    settle: bool = True  # Let k-means move the starting centres first.
    heeds_outliers = False

    def start(self, x: Floats, rng: np.random.Generator) -> Gaussians:
        kmeans = KMeans(self.k, self.starting, polish=False)
        centres = kmeans.start(x, rng)
        return self.placed(x, kmeans.run(x, centres).end if self.settle else centres)

    def placed(self, x: Floats, centres: Floats) -> Gaussians:
        """Equal round clusters, as wide as the points lie from their nearest centre."""
        squares = (centres**2).sum(axis=1)[:, None] - 2 * centres @ x.T
        variance = (squares.min(axis=0).sum() + np.einsum("ij,ij->", x, x)) / x.size
        variances = np.full(centres.shape, max(variance, _floor(x).mean()))
        return Gaussians(np.full(self.k, 1 / self.k), centres, variances)

    def run(self, x: Floats, start: Gaussians, recorder: Recorder | None = None) -> Run[Gaussians]:
        floor = _floor(x)
        # Of the log-likelihood per point.
        tolerance = 1e-5 if len(x) <= FEW else 1e-4 if recorder else 1e-3
        model, converged = start, False
        shares, labels, objective = _weigh(x, model)
        if recorder:
            spreads = _projected(model, recorder.projection.axes)
            recorder.add(Move.START, np.nan, model.means, spreads=spreads)
            recorder.add(Move.WEIGH, objective, model.means, labels, spreads)
        for round_number in range(MOST_ROUNDS):
            if len(x) > FEW:
                report(f"Fitting the mixture, round {round_number + 1}")
            model, previous = _fit(x, shares, self.shape, floor), objective
            if recorder:
                # Seen from another angle, a diagonal covariance says little: show the members.
                plane = recorder.plane
                seen = _fit(plane.coordinates, shares, self.shape if plane.exact else "full", 0)
                spreads = _projected(seen, np.eye(2))
            shares, labels, objective = _weigh(x, model)
            if recorder:
                recorder.add(Move.REFIT, objective, model.means, spreads=spreads)
                recorder.add(Move.WEIGH, objective, model.means, labels, spreads)
            if converged := abs(previous - objective) < tolerance * len(x):
                break
        fewest = x.shape[1] + 2 if self.shape == "full" else 2
        collapsed = bool(model.weights.min() * len(x) < fewest - 0.5)
        return Run(model, labels, objective, converged, collapsed)

    def bic(self, x: Floats, objective: float) -> float:
        """The Bayesian information criterion, which charges for every fitted number."""
        width = x.shape[1]
        spread = {"full": width * (width + 1) // 2, "diagonal": width, "spherical": 1}[self.shape]
        return 2 * objective + (self.k * (width + spread + 1) - 1) * np.log(len(x))


def mixture_shape(asked: str, point_count: int, width: int, k: int) -> str:
    """A full covariance needs many more members than there are features."""
    if asked == "auto":
        return "full" if point_count >= 3 * k * (width + 1) and width <= 100 else "diagonal"
    if asked == "full" and point_count < k * (width + 1):
        raise InputError(
            f"Tilted ellipses in {counted(width, 'dimension')} need at least "
            f"{k * (width + 1):,} points for {k} clusters, and there are {point_count:,}. "
            "Choose the diagonal or spherical shape, or fewer features."
        )
    return asked


def _floor(x: Floats) -> Floats:
    variances = by_strips(lambda strip: strip.var(axis=0), x[:: max(1, len(x) // SAMPLE)])
    return RIDGE * np.where(variances > 0, variances, variances.mean() or 1)


def _summed(task: Callable[[slice], Floats], x: Floats) -> Floats:
    """Over blocks of points that stay in the cache; on all cores if there are many."""
    return reduce(np.add, over_blocks(task, len(x), max(256, _BLOCK_CELLS // x.shape[1])))


def _weigh(x: Floats, model: Gaussians) -> tuple[Floats, Ints, float]:
    """Each cluster's share in each point, the largest of them, and minus the log-likelihood."""
    squares, log_scales = (_tilted if model.covariances.ndim == 3 else _upright)(model)
    levels = np.log(model.weights) + log_scales - x.shape[1] * np.log(2 * np.pi) / 2
    shares, labels = np.empty((len(levels), len(x))), np.empty(len(x), np.intp)

    def of_block(block: slice) -> Floats:
        logs = levels[:, None] - squares(x[block].T) / 2
        peaks, labels[block] = logs.max(axis=0), logs.argmax(axis=0)
        # Shares too small to matter would be subnormal numbers, which are very slow.
        own = np.exp(np.maximum(logs - peaks, -100, out=logs), out=logs)
        totals = own.sum(axis=0)
        np.divide(own, totals, out=shares[:, block])
        return (peaks + np.log(totals)).sum()

    return shares, labels, -float(_summed(of_block, x))


def _tilted(model: Gaussians) -> tuple[Callable[[Floats], Floats], Floats]:
    """Squared Mahalanobis distances as a function of features by points, and log scales."""
    whitening = np.linalg.inv(np.linalg.cholesky(model.covariances))
    offsets = whitening @ model.means[:, :, None]

    def squares(lines: Floats) -> Floats:
        found = np.empty((len(whitening), lines.shape[1]))
        for own, turn, offset in zip(found, whitening, offsets, strict=True):
            gaps = turn @ lines
            gaps -= offset
            np.einsum("ij,ij->j", gaps, gaps, out=own)
        return found

    return squares, np.log(np.diagonal(whitening, axis1=1, axis2=2)).sum(axis=1)


def _upright(model: Gaussians) -> tuple[Callable[[Floats], Floats], Floats]:
    precisions = 1 / model.covariances
    pulls = precisions * model.means
    offsets = (pulls * model.means).sum(axis=1, keepdims=True)

    def squares(lines: Floats) -> Floats:
        parts = strips(lines.shape[1], len(lines))
        return sum((precisions[:, s] @ lines[s] ** 2 for s in parts), offsets - 2 * (pulls @ lines))

    return squares, np.log(precisions).sum(axis=1) / 2


def _fit(x: Floats, shares: Floats, shape: str, floor: Floats | float) -> Gaussians:
    sizes = shares.sum(axis=1)
    means = shares @ x / sizes[:, None]

    def scatters(block: slice) -> Floats:
        found = np.empty((len(means), x.shape[1], x.shape[1]))
        for own, mean, roots in zip(found, means, np.sqrt(shares[:, block]), strict=True):
            gaps = x[block].T - mean[:, None]
            gaps *= roots
            np.matmul(gaps, gaps.T, out=own)
        return found

    def squares(block: slice) -> Floats:
        return by_strips(lambda strip: shares[:, block] @ strip**2, x[block])

    if shape == "full":
        covariances = _summed(scatters, x) / sizes[:, None, None]
        return Gaussians(sizes / len(x), means, covariances + np.eye(x.shape[1]) * floor)
    variances = np.maximum(_summed(squares, x) / sizes[:, None] - means**2, 0) + floor
    if shape == "spherical":
        variances[:] = variances.mean(axis=1, keepdims=True)
    return Gaussians(sizes / len(x), means, variances)


def _projected(model: Gaussians, axes: Floats) -> Floats:
    if model.covariances.ndim == 3:
        return axes.T @ model.covariances @ axes
    return (axes.T * model.covariances[:, None, :]) @ axes

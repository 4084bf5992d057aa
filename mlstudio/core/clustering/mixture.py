"""Gaussian mixtures by expectation and maximisation, written out so that each step can be shown."""

from dataclasses import dataclass

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.clustering.history import Action, Recorder
from mlstudio.core.clustering.kmeans import KMeans
from mlstudio.core.clustering.restarts import FEW, SAMPLE, Run
from mlstudio.core.messages import InputError, counted
from mlstudio.core.work import report

MOST_ROUNDS = 300
RIDGE = 1e-4  # The share of each feature's variance below which no cluster can shrink.
_BLOCK_CELLS = 200_000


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
        shares, objective = _weigh(x, model)
        if recorder:
            spreads = _projected(model, recorder.projection.axes)
            recorder.add(Action.START, np.nan, model.means, spreads=spreads)
            recorder.add(Action.WEIGH, objective, model.means, shares.argmax(axis=0), spreads)
        for round_number in range(MOST_ROUNDS):
            if len(x) > FEW:
                report(f"Fitting the mixture, round {round_number + 1}")
            model, previous = _fit(x, shares, self.shape, floor), objective
            if recorder:
                # Seen from another angle, a diagonal covariance says little: show the members.
                plane = recorder.plane
                seen = _fit(plane.coordinates, shares, self.shape if plane.exact else "full", 0)
                spreads = _projected(seen, np.eye(2))
            shares, objective = _weigh(x, model)
            if recorder:
                recorder.add(Action.REFIT, objective, model.means, spreads=spreads)
                recorder.add(Action.WEIGH, objective, model.means, shares.argmax(axis=0), spreads)
            if converged := abs(previous - objective) < tolerance * len(x):
                break
        fewest = x.shape[1] + 2 if self.shape == "full" else 2
        collapsed = bool(model.weights.min() * len(x) < fewest - 0.5)
        return Run(model, shares.argmax(axis=0), objective, converged, collapsed)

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
    variances = x[:: max(1, len(x) // SAMPLE)].var(axis=0)
    return RIDGE * np.where(variances > 0, variances, variances.mean() or 1)


def _blocks(x: Floats) -> list[slice]:
    step = max(1, _BLOCK_CELLS // x.shape[1])
    return [slice(first, first + step) for first in range(0, len(x), step)]


def _weigh(x: Floats, model: Gaussians) -> tuple[Floats, float]:
    """Each cluster's share in each point, and minus the log-likelihood."""
    full = model.covariances.ndim == 3
    if full:
        whitening = np.linalg.inv(np.linalg.cholesky(model.covariances)).transpose(0, 2, 1)
        log_scales = np.log(np.diagonal(whitening, axis1=1, axis2=2)).sum(axis=1)
    else:
        whitening = model.covariances**-0.5
        log_scales = np.log(whitening).sum(axis=1)
    logs = np.empty((len(model.means), len(x)))
    for block in _blocks(x):
        for cluster, mean in enumerate(model.means):
            gaps = x[block] - mean
            gaps = gaps @ whitening[cluster] if full else gaps * whitening[cluster]
            logs[cluster, block] = -0.5 * np.einsum("ij,ij->i", gaps, gaps)
    logs += (np.log(model.weights) + log_scales - x.shape[1] * np.log(2 * np.pi) / 2)[:, None]
    peaks = logs.max(axis=0)
    # Shares too small to matter would be subnormal numbers, which are very slow.
    shares = np.exp(np.maximum(logs - peaks, -100, out=logs), out=logs)
    totals = shares.sum(axis=0)
    shares /= totals
    return shares, -float((peaks + np.log(totals)).sum())


def _fit(x: Floats, shares: Floats, shape: str, floor: Floats | float) -> Gaussians:
    sizes = shares.sum(axis=1)
    means = shares @ x / sizes[:, None]
    if shape == "full":
        covariances = np.zeros((len(means), x.shape[1], x.shape[1]))
        for block in _blocks(x):
            for cluster, mean in enumerate(means):
                gaps = x[block] - mean
                gaps *= np.sqrt(shares[cluster, block, None])
                covariances[cluster] += gaps.T @ gaps / sizes[cluster]
        return Gaussians(sizes / len(x), means, covariances + np.eye(x.shape[1]) * floor)
    squares = sum(shares[:, block] @ x[block] ** 2 for block in _blocks(x))
    variances = np.maximum(squares / sizes[:, None] - means**2, 0) + floor
    if shape == "spherical":
        variances[:] = variances.mean(axis=1, keepdims=True)
    return Gaussians(sizes / len(x), means, variances)


def _projected(model: Gaussians, axes: Floats) -> Floats:
    if model.covariances.ndim == 3:
        return axes.T @ model.covariances @ axes
    return (axes.T * model.covariances[:, None, :]) @ axes

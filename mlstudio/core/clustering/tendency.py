"""Whether there are clusters at all: every method finds some, even in noise.

The points are set against single clouds of the same spread, as in the gap statistic (Tibshirani,
Walther and Hastie 2001) and SigClust (Liu, Hayes, Nobel and Marron 2008). Real clouds are often
skewed or flat, so they have to be tighter than both kinds. Rings and chains are not tight, and
are told by the gaps between them, as in the runt test (Hartigan and Mohanty 1992).
"""

from collections.abc import Callable

import numpy as np

from mlstudio.core.arrays import Floats

SIGNIFICANT = 0.05
MOST_POINTS = 400
_REFERENCES, _DIRECTIONS, _MOST_CLUSTERS = 99, 10, 8
_MARGIN = 1.2  # Noise or a gap counts only when it is clearly beyond the usual.
_NINTH_DECILE = 1.2815515655446004  # Of the normal distribution.


def one_cloud_p(x: Floats, seed: int) -> tuple[float, bool]:
    """How often a single cloud looks as clustered as `x`, and whether only a gap tells."""
    from scipy.special import ndtr

    if x.shape[1] > _DIRECTIONS:
        x = _equally_noisy(_tamed(_softened(x)))
        left, sizes, _ = np.linalg.svd(x - x.mean(axis=0), full_matrices=False)
        x = (left * sizes)[:, : min(_DIRECTIONS, max(1, len(x) // 4))]
    x = x - x.mean(axis=0)
    x = x[:, _tamed(x).std(axis=0) > 1e-9 * x.std(axis=0).max()]
    if not x.size:  # All but a few points are the same.
        return 1.0, False
    low, middle, high = np.quantile(x, [0.1, 0.5, 0.9], axis=0)
    # Tukey's g: 0 for a symmetric feature, and the SD of its logarithm for a log-normal one.
    floor = 0.05 * x.std(axis=0)
    skew = np.log(np.maximum(high - middle, floor) / np.maximum(middle - low, floor))
    skew = (skew / _NINTH_DECILE).clip(-1.5, 1.5) + 1e-9
    random = np.random.default_rng(seed)

    x, p, is_parted = _tamed(x), 0.0, True
    gap = _widest_gap(x)
    for shape in (lambda z: np.expm1(skew * z) / skew, ndtr):
        clouds = [_cloud(x, shape, random) for _ in range(_REFERENCES)]
        found = np.array(list(map(_tightness, [x, *clouds])))
        tight = ((found - found.mean(axis=0)) / found.std(axis=0).clip(1e-12)).max(axis=1)
        p = max(p, float(np.mean(tight >= tight[0])))
        is_parted = is_parted and all(_MARGIN * _widest_gap(cloud) < gap for cloud in clouds)
        if p > SIGNIFICANT and not is_parted:
            return p, False
    return (p, False) if p <= SIGNIFICANT else (1 / (1 + _REFERENCES), True)


def _cloud(x: Floats, shape: Callable[[Floats], Floats], random: np.random.Generator) -> Floats:
    """With the covariance of `x`."""
    spread = x.std(axis=0)
    root = _power(np.atleast_2d(np.corrcoef(x.T)), 0.5)
    drawn = _tamed(shape(random.normal(size=x.shape) @ root))
    drawn = (drawn - drawn.mean(axis=0)) / drawn.std(axis=0)
    return drawn @ _power(drawn.T @ drawn / len(x), -0.5) @ root * spread


def _softened(x: Floats) -> Floats:
    """Long tails are drawn in, the longer the more, and each feature keeps its spread."""
    x = x[:, np.ptp(x, axis=0) > 0]
    low, middle, high = np.quantile(x, [0.1, 0.5, 0.9], axis=0)
    reach = np.where(x > middle, high - middle, middle - low)
    soft = np.arcsinh((x - middle) / 2 / np.maximum(reach, 0.2 * x.std(axis=0)))
    return soft * (x.std(axis=0) / soft.std(axis=0))


def _equally_noisy(x: Floats) -> Floats:
    """Among many features, each noisy sample would make a direction of its own.

    The squared distance to a near neighbour is about the sum of the two samples' noise.
    """
    from scipy.spatial.distance import pdist, squareform

    near = np.sort(squareform(pdist(x, "sqeuclidean")), axis=1)[:, min(2, len(x) - 1)]
    noise = np.sqrt(near - near.min() / 2)
    usual = _MARGIN * np.quantile(noise, 0.25) or 1
    return (x - np.median(x, axis=0)) * (usual / np.maximum(noise, usual))[:, None]


def _widest_gap(x: Floats) -> float:
    """Between large parts of the shortest tree through the points, beside its other long steps."""
    from scipy.cluster.hierarchy import single

    merges = single(x)
    smaller = np.r_[np.ones(len(x)), merges[:, 3]][merges[:, :2].astype(int)].min(axis=1)
    widest = merges[smaller >= max(5, len(x) // 10), 2].max(initial=0)
    return float(widest / max(np.quantile(merges[:, 2], 0.9), 1e-12))


def _power(symmetric: Floats, exponent: float) -> Floats:
    sizes, axes = np.linalg.eigh(symmetric)
    return axes * np.where(sizes > 1e-9, sizes.clip(1e-9) ** exponent, 0) @ axes.T


def _tamed(x: Floats) -> Floats:
    """A few wild values would each make a direction, or a cluster, of their own."""
    ordered, few = np.sort(x, axis=0), len(x) // 20
    return x.clip(ordered[few], ordered[-1 - few])


def _tightness(x: Floats) -> Floats:
    """For k from 2: by what factor Ward's clusters shrink the sum of squares, as a logarithm."""
    from scipy.cluster.hierarchy import ward

    within = np.cumsum(ward(x)[:, 2] ** 2)[::-1][: max(2, min(_MOST_CLUSTERS, len(x) // 3))]
    return -np.log(within[1:] / within[0] + 1e-12)

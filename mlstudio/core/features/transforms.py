"""Putting samples on a common scale: logarithms and normalisation.

Each `fit_` function learns from training samples and returns what to do to any samples.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.features.columns import extremes, medians, ranks
from mlstudio.core.messages import InputError

Change = Callable[[Floats], Floats]  # May overwrite its argument.


def per_million(counts: Floats) -> Floats:
    totals = np.nansum(counts, axis=1, keepdims=True)
    counts *= 1e6 / np.where(totals > 0, totals, 1)
    return counts


def fit_log(transform: str, training: Floats) -> Change | None:
    if transform == "glog2":
        return _generalised_log
    if transform not in ("log2", "log2-cpm"):
        return None
    lowest = extremes(training)[0]
    if transform == "log2-cpm" or (lowest == 0).any():
        return partial(_log, offset=1.0, zero=0.0)
    return partial(_log, offset=0.0, zero=lowest / 2)


def _log(x: Floats, offset: float, zero: Floats | float) -> Floats:
    # A new sample may hold a zero although no training sample did.
    np.copyto(x, zero, where=x <= 0)
    x += offset
    return np.log2(x, out=x)


def _generalised_log(x: Floats) -> Floats:
    return np.arcsinh(x / 2) / np.log(2)


def fit_normalisation(method: str, training: Floats, logged: bool) -> Change | None:
    if method == "none" or np.isnan(training).all():
        return None
    if method == "quantile":
        return partial(_to_quantiles, reference=_mean_quantiles(training))
    target = float(np.nanmedian(medians(training.T)))
    if logged or (training < 0).any():
        return lambda x: x + (target - medians(x.T))[:, None]
    return partial(_to_median, target=target)


def _to_median(x: Floats, target: float) -> Floats:
    middle = medians(x.T)
    if (middle <= 0).any():
        raise InputError(
            "Median normalisation cannot scale a sample in which most values are zero. "
            "Drop low-count features first, or use counts per million."
        )
    return x * (target / middle)[:, None]


def _mean_quantiles(training: Floats) -> Floats:
    """The average sorted sample. One with missing cells is stretched to full length."""
    ordered = np.sort(training, axis=1)
    width = ordered.shape[1]
    known = width - np.isnan(ordered).sum(axis=1)
    for row in np.flatnonzero((known > 0) & (known < width)):
        places = np.linspace(0, known[row] - 1, width)
        ordered[row] = np.interp(places, np.arange(known[row]), ordered[row, : known[row]])
    return ordered[known > 0].mean(axis=0)


def _to_quantiles(x: Floats, reference: Floats) -> Floats:
    known = (~np.isnan(x)).sum(axis=1, keepdims=True)
    shares = (ranks(x.T).T - 1) / np.maximum(known - 1, 1)
    return np.interp(shares, np.linspace(0, 1, len(reference)), reference)

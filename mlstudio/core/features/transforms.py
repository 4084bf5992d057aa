"""Putting samples on a common scale: logarithms and normalisation.

Each `fit_` function learns from training samples and returns what to do to any samples.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.features.columns import each_strip, extremes, medians, ranks, strips
from mlstudio.core.messages import InputError

Change = Callable[[Floats], None]  # Works in place.


def per_million(counts: Floats) -> None:
    totals = counts.sum(axis=1, keepdims=True, where=~np.isnan(counts))
    counts *= 1e6 / np.where(totals > 0, totals, 1)


def fit_log(transform: str, training: Floats) -> Change | None:
    if transform == "glog2":
        return _generalised_log
    if transform not in ("log2", "log2-cpm"):
        return None
    lowest = extremes(training)[0]
    if transform == "log2-cpm" or (lowest == 0).any():
        return partial(_log, offset=1.0, zero=0.0)
    return partial(_log, offset=0.0, zero=lowest / 2)


def _log(x: Floats, offset: float, zero: Floats | float) -> None:
    # A new sample may hold a zero although no training sample did.
    np.copyto(x, zero, where=x <= 0)
    x += offset
    np.log2(x, out=x)


def _generalised_log(x: Floats) -> None:
    x /= 2
    np.arcsinh(x, out=x)
    x /= np.log(2)


def fit_normalisation(method: str, training: Floats, logged: bool) -> Change | None:
    if method == "none" or np.isnan(training).all():
        return None
    if method == "quantile":
        return partial(_to_quantiles, reference=_mean_quantiles(training))
    target = float(np.nanmedian(medians(training.T)))
    return partial(_shift if logged or (training < 0).any() else _stretch, target=target)


def _shift(x: Floats, target: float) -> None:
    x += (target - medians(x.T))[:, None]


def _stretch(x: Floats, target: float) -> None:
    middle = medians(x.T)
    if (middle <= 0).any():
        raise InputError(
            "Median normalisation cannot scale a sample in which most values are zero. "
            "Drop low-count features first, or use counts per million."
        )
    x *= (target / middle)[:, None]


def _mean_quantiles(training: Floats) -> Floats:
    """The average sorted sample. One with missing cells is stretched to full length."""
    width = training.shape[1]
    total, samples = np.zeros(width), 0
    for rows in strips(width, len(training), least=8):
        ordered = np.array(training[rows], order="C")
        ordered.sort()
        known = width - np.isnan(ordered).sum(axis=1)
        for count in np.unique(known[known > 0]):
            own = ordered[known == count, :count].sum(axis=0)
            total += _between(own, np.linspace(0, count - 1, width))
        samples += int(np.count_nonzero(known))
    return total / samples


def _to_quantiles(x: Floats, reference: Floats) -> None:
    def change(rows: slice) -> None:
        places = ranks(x[rows].T).T - 1
        missing = np.isnan(places)
        # Divided first, so that the top rank gets the very same value whatever the gaps.
        places /= np.maximum((~missing).sum(axis=1, keepdims=True) - 1, 1)
        places *= len(reference) - 1
        places[missing] = 0
        x[rows] = np.where(missing, np.nan, _between(reference, places))

    each_strip(change, x.T)


def _between(values: Floats, places: Floats) -> Floats:
    """At fractional positions. `np.interp` would search for each."""
    below = places.astype(np.intp)
    return values.take(below) + (places - below) * np.diff(values, append=values[-1]).take(below)

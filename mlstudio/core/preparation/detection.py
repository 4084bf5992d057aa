"""One limit of detection for all samples, where the classes were loaded unequally."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mlstudio.core.arrays import Bools, Floats
from mlstudio.core.columns import block, extremes, medians
from mlstudio.core.measurement import UNDETECTED, Measurement, is_undetected
from mlstudio.core.messages import counted
from mlstudio.core.preparation.step import FittedStep, Given
from mlstudio.core.preparation.transforms import Normalised

Loss = Callable[[Floats], Bools]  # From log2 amounts to those that count as not detected.
_UNEQUAL = np.log2(1.1)
_FAILED = 2  # Doublings under the median loading. Such a sample sets no limit for the others.
_WEAK = 0.1  # The share of the samples that are loaded less than a weakly loaded one.
_FEWEST_FAINT = 5  # Features with gaps, to tell how blurred the limit is.
_LOTS = 1000 * np.pi  # Irrational, since Ct values have few digits.
_SHARP = 0.9  # The correlation of a value with what decides if it is seen.


@dataclass(frozen=True, eq=False, kw_only=True)
class CommonLimit(FittedStep):
    loadings: Floats  # Of the training samples.
    gapped: Bools


def common_limit(given: Given, _: str) -> CommonLimit | None:
    """For intensities and Ct values that were divided by their samples' loadings.

    That divided each sample's limit too, so a class that was loaded more shows faint values where
    the other has gaps. What a weakly loaded sample would have missed becomes a gap in all.
    """
    x, normalised = given.x, given.earlier(Normalised)
    if not normalised or (loadings := normalised.loadings) is None:
        return None
    are_intensities = given.features.measured == Measurement.INTENSITIES and not (x < 0).any()
    if not (are_intensities or given.are_cycles) or not (classes := _unequal(given, loadings)):
        return None
    are_cycles = given.are_cycles

    def logs_of(x: Floats) -> Floats:
        return -x if are_cycles else np.log2(np.where(x > 0, x, np.nan))

    weakest, strongest = classes
    seen = ~np.isnan(logs := logs_of(x))
    gapped = np.asarray(~seen.all(axis=0) & seen.any(axis=0))
    gapped &= _come_late(given) if are_cycles else _reach_the_limits(logs + loadings[:, None])
    telling = gapped & seen[weakest].any(axis=0) & (seen.sum(axis=0) > 1)
    if not telling.any() or seen[weakest].mean() >= seen[strongest].mean():
        return None
    # A single feature's test allows for a blurred limit, but a model would add up many of them.
    thinning = _at_random(logs, gapped, loadings) if given.for_models else None
    is_lost = thinning or _below_limits(logs, gapped, telling, loadings)
    gap = np.select([(x == 0).any(axis=0), is_undetected(x).any(axis=0)], [0, UNDETECTED], np.nan)

    # Where all features have gaps, a weak sample shows only its high values and seems less weak.
    usual = medians(logs) if thinning and are_intensities else None

    def change(x: Floats) -> None:
        x[:, gapped] = np.where(is_lost(logs_of(x[:, gapped])), gap[gapped], x[:, gapped])
        if usual is not None:
            x /= np.exp2(np.nan_to_num(medians((logs_of(x) - usual).T)))[:, None]

    count = counted(int(is_lost(logs[:, gapped]).sum()), "value")
    words = (
        f"As the classes were loaded unequally, {count} that a weakly loaded sample would have "
        "missed counted as not detected"
    )
    words += "; the limit was blurred, so they were drawn by lot." if thinning else "."
    return CommonLimit(words, change, mixes_features=True, loadings=loadings, gapped=gapped)


def _come_late(given: Given) -> Bools:
    """An empty cell of a gene that is always before cycle 30 is a failed well."""
    its, cycles = given.features, block(given.features.values, given.rows, given.sources)
    are_genes = np.array([name not in its.exempt for name in its.named(given.sources)])
    return np.asarray((is_undetected(cycles) | (cycles >= 30)).any(axis=0) & are_genes)


def _reach_the_limits(logs: Floats) -> Bools:
    """A rare gap is an accident, if the feature stays far above where the often lost ones end."""
    least, is_often = extremes(logs)[0], np.isnan(logs).mean(axis=0) >= 0.25
    if len(ends := least[is_often & ~np.isnan(least)]) < _FEWEST_FAINT:
        return np.ones(len(least), bool)
    return np.asarray(is_often | (least <= np.quantile(ends, 0.75) + max(3, 4 * ends.std())))


def _unequal(given: Given, loadings: Floats) -> tuple[Bools, Bools] | None:
    """The classes that were loaded least and most. A quantity's are its two halves."""
    if (classes := given.own(given.features.classes)) is None:
        if (quantity := given.own(given.features.quantity)) is None or np.isnan(quantity).all():
            return None
        classes = np.heaviside(quantity - np.nanmedian(quantity), 0)
    members = [classes == each for each in np.unique(classes[~np.isnan(classes)])]
    members.sort(key=lambda own: loadings[own].mean())
    if len(members) < 2 or loadings[members[-1]].mean() - loadings[members[0]].mean() < _UNEQUAL:
        return None
    return members[0], members[-1]


def _below_limits(logs: Floats, gapped: Bools, telling: Bools, loadings: Floats) -> Loss:
    raw, telling = np.nan_to_num(logs[:, gapped] + loadings[:, None], nan=np.inf), telling[gapped]
    least, second = np.partition(raw, 1, axis=0)[:2]
    # The end of a range lies a step beyond its last value (Robson and Whitlock 1964). A feature
    # that the weakest class lacks may be far above its limit, so the others speak for it.
    own = np.where(telling, 2 * least - second, np.minimum(least, np.median(least[telling])))
    weak = np.quantile(loadings[loadings > np.median(loadings) - _FAILED], _WEAK, method="lower")
    return lambda logs: logs < own - weak - 1e-9


def _at_random(logs: Floats, gapped: Bools, loadings: Floats) -> Loss | None:
    """A value stays with the chance that a weakly loaded sample would have seen it.

    That chance rises with the value and with the sample's depth of detection, as in the probit
    model of selection (Heckman 1979). None if the limit is as good as sharp.
    """
    from scipy.special import ndtr, ndtri

    if gapped.sum() < _FEWEST_FAINT:
        return None
    rates = 1 - np.isnan(logs).mean(axis=0)
    edges, grid = ndtri(rates[gapped]), np.linspace(-4, 4, 81)
    expected = ndtr(edges + grid[:, None]).sum(axis=1)

    def depths_of(faint: Floats) -> Floats:
        return np.interp((~np.isnan(faint)).sum(axis=1), expected, grid)

    bright = rates >= np.quantile(rates[rates > 0], 0.75)
    spread, depths = np.median(np.nanstd(logs[:, bright], axis=0)), depths_of(logs[:, gapped])
    sharpness = max(0, spread * np.polyfit(loadings, depths, 1)[0])
    if sharpness > _SHARP or not spread:
        return None
    # The values that were seen lie above their feature's mean by the inverse Mills ratio.
    excess = sharpness * np.exp(-(edges**2) / 2) / np.sqrt(2 * np.pi) / rates[gapped]
    centres = np.nanmean(logs[:, gapped], axis=0) - spread * excess
    weak, blur = np.quantile(depths, _WEAK), np.sqrt(1 - sharpness**2)

    def is_lost(faint: Floats) -> Bools:
        places = edges + sharpness * (faint - centres) / spread
        if_weak, as_it_is = (ndtr((places + it) / blur) for it in (weak, depths_of(faint)[:, None]))
        # A value's last digits are its lot, so that a sample is always treated alike.
        return np.asarray(faint * _LOTS % 1 * as_it_is > if_weak)

    return is_lost

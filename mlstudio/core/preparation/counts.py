"""Sequencing counts: which features have enough of them, and each sample's effective depth."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.columns import by_strips, each_strip
from mlstudio.core.messages import InputError
from mlstudio.core.preparation.step import FittedStep, Given
from mlstudio.core.preparation.transforms import TRANSFORMS, log_in_place

_LEAST_COUNT, _LEAST_TOTAL = 10, 15
_USUAL_LEAST_TOTAL = 10
_LARGE_GROUP, _SHARE_OF_LARGE = 10, 0.7
_TRIM_OF_RATIOS, _TRIM_OF_LEVELS = 0.3, 0.05


def totals(counts: Floats) -> Floats:
    sums = counts.sum(axis=1)
    return counts.sum(axis=1, where=~np.isnan(counts)) if np.isnan(sums).any() else sums


def drop_low(given: Given, least: int | None) -> FittedStep | None:
    if least is None and TRANSFORMS[given.transform].per_million:
        if _follows_edger(given):
            return _expressed(given.x, given.group)
        least = _USUAL_LEAST_TOTAL
    if not least:
        return None
    words = f"Features that had a total below {least:,} were dropped."
    return FittedStep(words, keeps=totals(given.x.T) >= least)


def _follows_edger(given: Given) -> bool:
    return given.is_usual or given.normalise == "tmm"


def _expressed(counts: Floats, group: float) -> FittedStep:
    """Ten counts, at the median depth, in as many samples as the smallest `group` has.

    Chen, Lun and Smyth (2016), F1000Research 5:1438, as in edgeR's filterByExpr.
    """
    if group > _LARGE_GROUP:
        group = _LARGE_GROUP + (group - _LARGE_GROUP) * _SHARE_OF_LARGE
    depths = totals(counts)
    depths[depths == 0] = np.nan
    enough = totals(counts.T) >= _LEAST_TOTAL
    if not enough.any():
        return FittedStep()
    cutoff = _LEAST_COUNT / np.nanmedian(depths) * 1e6
    reach = by_strips(lambda x: (x / depths[:, None] * 1e6 >= cutoff).sum(axis=0), counts)
    keeps = enough & (reach >= group - 1e-9)
    if keeps.sum() < enough.sum() / 4:  # In single cells, hardly a gene ever has ten counts.
        return FittedStep(f"Features with a total below {_LEAST_TOTAL} were dropped.", keeps=enough)
    words = (
        f"Features were kept if they had {cutoff:.3g} counts per million ({_LEAST_COUNT} counts at "
        f"the median depth) in at least {np.ceil(group - 1e-9):.0f} samples, and a total of "
        f"{_LEAST_TOTAL} (Chen, Lun and Smyth 2016)."
    )
    return FittedStep(words, keeps=keeps)


class Depths:
    """Library sizes, corrected by the trimmed mean of M values against one training sample.

    Robinson and Oshlack (2010), Genome Biology 11:R25, as in edgeR's calcNormFactors.
    """

    def __init__(self, training: Floats) -> None:
        self.reference = np.nan_to_num(training[_most_typical(training)])
        factors = self._factors(training)
        self.centre = float(np.exp(np.log(factors).mean()))
        self.of_training = totals(training) * factors / self.centre

    def __call__(self, counts: Floats) -> Floats:
        return totals(counts) * self._factors(counts) / self.centre

    def _factors(self, counts: Floats) -> Floats:
        # Only what the reference has can count, which in single cells is little.
        shared, whole = np.flatnonzero(self.reference > 0), self.reference.sum()
        reference, depths = self.reference[shared], totals(counts)

        def of_some(rows: slice) -> list[float]:
            lines = zip(np.array(counts[rows][:, shared], order="C"), depths[rows], strict=True)
            return [_factor(own, depth, reference, whole) for own, depth in lines]

        return np.concatenate(each_strip(of_some, counts.T, least=8))


def _most_typical(counts: Floats) -> int:
    """The sample whose upper quartile is nearest to the mean one."""

    def of_some(samples: Floats) -> Floats:
        ordered = np.fmax(samples.T, 0, order="C")
        ordered.sort()  # Several times as fast as `np.quantile` among so many ties.
        low, share = divmod(0.75 * (len(samples) - 1), 1)
        ends = ordered[:, int(low) : int(low) + 2]
        return ends[:, 0] + share * (ends[:, -1] - ends[:, 0])

    quartiles, depths = by_strips(of_some, counts.T, least=8), totals(counts)
    quartiles /= np.where(depths > 0, depths, 1)
    if np.median(quartiles) < 1e-20:
        return int(by_strips(lambda x: np.nansum(np.sqrt(x), axis=0), counts.T, least=8).argmax())
    return int(np.where(depths > 0, abs(quartiles - quartiles.mean()), np.inf).argmin())


def _factor(own: Floats, depth: float, reference: Floats, other_depth: float) -> float:
    if not len(shared := np.flatnonzero(own > 0)):
        return 1.0
    own, reference = own[shared], reference[shared]
    share, other_share = own / depth, reference / other_depth
    ratios, levels = np.log2(share / other_share), np.log2(share) + np.log2(other_share)
    kept = _middle(ratios, _TRIM_OF_RATIOS) & _middle(levels, _TRIM_OF_LEVELS)
    variances = ((1 - share) / own + (1 - other_share) / reference)[kept]
    if not (kept.any() and variances.all()):
        return 1.0
    return float(2 ** np.average(ratios[kept], weights=1 / variances))


def _middle(values: Floats, trim: float) -> Bools:
    """Those whose rank is not in either tail. Ties share their mean rank, without any ranking."""
    cut, count = int(len(values) * trim), len(values)
    low, high = np.sort(values)[[cut, count - 1 - cut]]
    kept = (values >= low) & (values <= high)
    for edge in (low, high):
        tied = values == edge
        rank = np.count_nonzero(values < edge) + (np.count_nonzero(tied) + 1) / 2
        if not cut + 1 <= rank <= count - cut:
            kept &= ~tied
    return kept


@dataclass(frozen=True, eq=False, kw_only=True)
class PerMillion(FittedStep):
    mixes_features: bool = True
    depths: Floats  # What each training sample was divided by.


@dataclass(frozen=True, eq=False)
class Counts:
    """The features that passed the filters, as they were counted: what voom needs."""

    x: Floats
    depths: Floats  # Effective library sizes.
    sources: Ints


def per_million(given: Given, transform: str) -> PerMillion | None:
    counts, trimmed = given.x, given.normalise == "tmm"
    if not TRANSFORMS[transform].per_million:
        if trimmed:
            raise InputError(
                "TMM corrects counts per million. Choose the transform “log2 CPM” (log2-cpm), or "
                "another normalisation."
            )
        return None
    fitted = Depths(counts) if trimmed else None
    words = "Counts were converted to counts per million"
    if trimmed:
        words += ", with library sizes corrected by TMM (Robinson and Oshlack 2010)"

    def divide(x: Floats, depths: Floats) -> None:
        x *= (1e6 / np.where(depths > 0, depths, 1))[:, None]

    divide(counts, own := fitted.of_training if fitted else totals(counts))
    measure = fitted or totals
    return PerMillion(f"{words}.", lambda x: divide(x, measure(x)), is_applied=True, depths=own)


def logarithm(given: Given, transform: str) -> FittedStep | None:
    """At least two reads are added, as in edgeR.

    One per million is so little in a shallow library that a gene's first read would be a leap.
    """
    divided = given.earlier(PerMillion)
    if transform != "log2-cpm" or not divided or given.has_background:
        return None
    offset = 1.0
    if _follows_edger(given) and divided.depths.any():
        offset = max(1.0, float(f"{2e6 / divided.depths.mean():.2g}"))
    words = f"Values were transformed to log2(counts per million + {offset:g})."
    return FittedStep(words, partial(log_in_place, offset=offset, zero=0.0))

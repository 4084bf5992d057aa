"""Evening out the samples' loading.

A zero means that nothing was detected, so it stays one value in all samples: amounts are
normalised before their logarithm is taken.
"""

from functools import partial

import numpy as np

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.columns import by_strips, each_strip, extremes, medians, ranks, ratio, strips
from mlstudio.core.measurement import LAST_CYCLES, UNDETECTED
from mlstudio.core.messages import Notice, counted, listed
from mlstudio.core.notices import NoticeKind
from mlstudio.core.preparation.step import FittedStep, Given
from mlstudio.core.preparation.transforms import TRANSFORMS, Normalised, are_multiples, floors_of

FEWEST_GENES = 5  # For the steadiest to stand in for reference genes.
_MOST_COMPARED = 500  # Features, each with every other.
_UNSTEADY = 1.5  # Times the median of the reference genes.
_LEAST_ANCHORS = 0.1  # Of the features.


def before_logarithm(given: Given, method: str) -> Normalised | None:
    if method == "reference":
        return _by_references(given)
    if method == "quotient":
        return _by_quotients(given.x, given.transform, given.are_logs)
    if method in ("none", "tmm") or (given.are_logs and given.is_usual):
        return None
    return _of_amounts(given.x, given.transform, method)


def _of_amounts(x: Floats, transform: str, method: str) -> Normalised | None:
    """None where that has to wait until after the logarithm."""
    if np.isnan(x).all():
        return None
    # Negative values are logarithms or differences, unless they are noise around a background.
    if (extremes(x)[0] < 0).any() and (transform != "glog2" or (medians(x.T) <= 0).any()):
        return None
    were_counts = transform == "log2" and are_multiples(x)
    if method == "quantile":
        if not (x == 0).any():
            return None
        reference = _geometric_quantiles(x) if TRANSFORMS[transform].logged else _mean_quantiles(x)
        change = partial(_to_quantiles, reference=reference, keep_zeros=True)
        words = "Samples were quantile-normalised, with zeros left at zero."
        return Normalised(words, change, were_counts=were_counts, by_ranks=True)
    scaling = _Scaling(x, geometric=transform == "log2")
    words, notice = "Samples were scaled to the same median.", None
    if np.isnan(scaling.target):
        count = counted(len(scaling.anchors), "feature")
        over = f"over the positive values of the {count} most often detected"
        words = f"Samples were scaled to the same median, taken {over}."
        text = f"Most values of a sample are zero, so medians are taken {over}."
        notice = Notice(NoticeKind.SPARSE_MEDIANS, text)
    return Normalised(words, scaling, notice=notice, were_counts=were_counts)


def after_logarithm(given: Given, method: str) -> FittedStep | None:
    x, is_done = given.x, given.earlier(Normalised)
    if is_done or method not in ("median", "quantile") or np.isnan(x).all():
        return None
    if method == "quantile":
        change = partial(_to_quantiles, reference=_mean_quantiles(x), keep_zeros=False)
        return FittedStep("Samples were quantile-normalised.", change, mixes_features=True)
    shift = partial(_shift, target=float(np.nanmedian(medians(x.T))))
    return FittedStep("Samples were shifted to the same median.", shift, mixes_features=True)


def _by_quotients(x: Floats, transform: str, are_logs: bool) -> Normalised:
    """Each sample is divided by the median of its quotients to the typical training sample.

    Only what was detected counts. Dieterle and others (2006), Analytical Chemistry 78:4281.
    """
    are_logs |= transform == "none" and bool((x < 0).any())

    def logs(part: Floats) -> Floats:
        return part if are_logs else np.log2(np.where(part > 0, part, np.nan))

    detected = by_strips(lambda strip: (~np.isnan(strip) & (are_logs | (strip > 0))).sum(0), x)
    # A feature that is often lost is seen only when it happens to be high.
    anchors = np.flatnonzero(detected >= min(0.9 * len(x), np.quantile(detected, 0.75)))
    reference = by_strips(lambda strip: medians(logs(strip)), x)[anchors]

    def levels(x: Floats) -> Floats:
        return by_strips(lambda some: medians(logs(some[anchors]) - reference[:, None]), x.T, 8)

    def even_out(x: Floats, found: Floats) -> None:
        if are_logs:
            x -= np.nan_to_num(found)[:, None]
        else:
            x /= np.exp2(np.nan_to_num(found))[:, None]

    were_counts = transform == "log2" and are_multiples(x)
    even_out(x, loadings := levels(x))
    return Normalised(
        "Loading was evened out by probabilistic quotient normalisation (Dieterle and others "
        "2006).",
        lambda x: even_out(x, levels(x)),
        is_applied=True,
        were_counts=were_counts,
        loadings=None if are_logs else np.nan_to_num(loadings),
    )


def _by_references(given: Given) -> Normalised | None:
    """Against the mean of the reference genes, as ΔCt (Livak and Schmittgen 2001).

    For lack of one, the steadier half of the genes stand in (Mestdagh and others 2009).
    """
    features, are_cycles = given.features, given.are_cycles
    are_logs = given.are_logs or bool((given.x < 0).any())
    names = features.named(given.sources)
    raw = np.array([name not in features.exempt for name in names])

    def logs(part: Floats) -> Floats:
        if are_cycles:
            return np.where(np.isin(part, LAST_CYCLES), np.nan, -part)
        return part if are_logs else np.log2(np.where(part > 0, part, np.nan))

    gaps = np.isnan(logs(given.x)).mean(axis=0)
    usable, called = raw & (gaps <= 0.1), np.isin(given.sources, features.references)
    # In a small study, one failed well is more than a tenth.
    named = called & (usable if (called & usable).any() else gaps < 0.5)
    anchors = np.flatnonzero(named if named.any() else usable)
    fewest = FEWEST_GENES if called.any() and not named.any() else 1
    if named.sum() == raw.sum() or len(anchors) < fewest:
        return None
    anchors = anchors[:: 1 + len(anchors) // _MOST_COMPARED]
    anchors = anchors[_steadiest(logs(given.x[:, anchors]), are_references=bool(named.any()))]
    usual = medians(logs(given.x[:, anchors]))

    def loadings_of(x: Floats) -> Floats:
        away = logs(x[:, anchors]) - usual
        return ratio(np.nansum(away, axis=1), (~np.isnan(away)).sum(axis=1))

    def change(x: Floats) -> None:
        by = loadings_of(x)[:, None]
        np.copyto(x, np.nan, where=raw & np.isnan(by))
        if are_cycles:
            np.copyto(x, UNDETECTED, where=raw & np.isin(x, LAST_CYCLES))
            by = -by - usual.mean()
        np.copyto(x, x - by if are_logs else x / np.exp2(by), where=raw & ~np.isnan(x))

    which, keeps = f"the {len(anchors):,} steadiest features, for lack of a reference gene", None
    if named.any():
        which = listed([names[at] for at in anchors], 8)
        keeps = np.isin(np.arange(len(names)), anchors, invert=True)
    words = f"Each sample was set against {'the mean of ' if anchors[1:].size else ''}{which}."
    if lacking := int(np.isnan(loadings := loadings_of(given.x)).sum()):
        words += f" Values of {counted(lacking, 'sample')} with no reference counted as missing."
    counts, loadings, own = are_multiples(given.x), np.nan_to_num(loadings), given.sources[anchors]
    return Normalised(words, change, keeps, references=own, were_counts=counts, loadings=loadings)


def _steadiest(logs: Floats, are_references: bool) -> Bools:
    """By geNorm (Vandesompele and others 2002): the gene whose ratios to the rest vary most goes,
    until half are left. A reference gene goes only if it stands out.
    """
    away = logs - medians(logs)
    away = np.nan_to_num(away - medians(away.T)[:, None])
    products = (away := away - away.mean(axis=0)).T @ away
    apart = np.sqrt((products.diagonal()[:, None] + products.diagonal() - 2 * products).clip(0))
    kept = np.ones(len(apart), bool)
    while kept.sum() > max(2, len(kept) / 2):
        unsteadiness = apart @ kept * kept
        if are_references and unsteadiness.max() < _UNSTEADY * np.median(unsteadiness[kept]):
            break
        kept[unsteadiness.argmax()] = False
    return kept


def _shift(x: Floats, target: float) -> None:
    x += (target - medians(x.T))[:, None]


class _Scaling:
    """To the typical training sample's median.

    A median of zero says nothing of a sample's level. The anchors, which are the features that are
    most often detected, then stand in: for all samples, if it is so in a training sample.
    """

    def __init__(self, training: Floats, geometric: bool) -> None:
        self.geometric = geometric  # So that the logarithms get the very same median.
        detected = np.count_nonzero(training > 0, axis=0)
        self.anchors: Ints = np.flatnonzero(detected >= np.quantile(detected, 1 - _LEAST_ANCHORS))
        levels = self._medians(training)
        self.target = np.nan if (levels <= 0).any() else self._typical(levels)
        are_all = len(self.anchors) == len(detected) and not np.isnan(self.target)
        self.anchored = self.target if are_all else self._typical(self._of_anchors(training))

    def __call__(self, x: Floats) -> None:
        levels = self._medians(x)
        factors = self.target / np.where(levels > 0, levels, np.nan)
        if (lacking := np.isnan(factors)).any():
            factors[lacking] = self.anchored / self._of_anchors(x)[lacking]
        x *= np.where(np.isnan(factors), 1, factors)[:, None]

    def _of_anchors(self, x: Floats) -> Floats:
        own = x[:, self.anchors]
        own[own <= 0] = np.nan
        return self._medians(own)

    def _typical(self, levels: Floats) -> float:
        return float(self._medians(levels[None])[0])

    def _medians(self, x: Floats) -> Floats:
        if not self.geometric:
            return medians(x.T)

        def of_logs(samples: Floats) -> Floats:
            with np.errstate(divide="ignore"):
                return medians(np.log2(samples))

        return np.exp2(by_strips(of_logs, x.T))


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


def _geometric_quantiles(training: Floats) -> Floats:
    """As on a log scale, where the largest samples do not dominate."""
    logs = np.maximum(training, 2 * floors_of(training, shared=True))
    return np.exp2(_mean_quantiles(np.log2(logs, out=logs)))


def _to_quantiles(x: Floats, reference: Floats, keep_zeros: bool) -> None:
    def change(rows: slice) -> None:
        places = ranks(x[rows].T).T - 1
        missing = np.isnan(places)
        # Divided first, so that the top rank gets the very same value whatever the gaps.
        places /= np.maximum((~missing).sum(axis=1, keepdims=True) - 1, 1)
        places *= len(reference) - 1
        places[missing] = 0
        kept = missing | (x[rows] == 0) if keep_zeros else missing
        x[rows] = np.where(kept, x[rows], _between(reference, places))

    each_strip(change, x.T)


def _between(values: Floats, places: Floats) -> Floats:
    """At fractional positions. `np.interp` would search for each."""
    below = places.astype(np.intp)
    return values.take(below) + (places - below) * np.diff(values, append=values[-1]).take(below)

"""What to look at before any test: failed and outlying samples, and labels that seem swapped."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.columns import (
    block,
    each_strip,
    group_means,
    medians,
    spread_rows,
    summed_squares,
)
from mlstudio.core.dataset import Dataset, Features
from mlstudio.core.measurement import AMOUNTS, FEWEST_OF_A_MATRIX, Measurement
from mlstudio.core.messages import counted
from mlstudio.core.preparation.counts import totals

MOST_COMPARED = 2_000  # Samples. Each is compared with every other.
_MOST_FEATURES = 2_000
_MOST_SHOWN = 300
_FEWEST_OF_A_CLASS = 3
_LEAST_GAP = 0.5  # Between two classes, against the squared spread within one.
_QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)


class Fault(StrEnum):
    FAILED = "failed"
    OUTLYING = "outlying"
    SWAPPED = "swapped"


@dataclass(frozen=True)
class OddSample:
    position: int
    fault: Fault
    reason: str  # Follows the sample's name, with {} for that of the `other` one.
    other: int | None = None


@dataclass(frozen=True, eq=False)
class SampleCheck:
    rows: Ints
    measured: str
    suspects: tuple[OddSample, ...]
    levels: Floats | None  # Depth, or loading against the typical sample.
    gaps: Floats  # The share of features that are missing or were not detected.
    shown: Ints  # Positions, by class: all of them unless they are very many.
    correlations: Floats  # Of those that are shown, as are the quantiles.
    before: Floats | None  # Five quantiles by samples, where all features share a scale.
    after: Floats | None  # None too if the preparation leaves them as they are.


def check_samples(dataset: Dataset, x: Floats, sources: Ints, is_logged: bool) -> SampleCheck:
    """`x` holds the features at `sources`, filtered, transformed and normalised."""
    features, classes = dataset.features, _classes(dataset)
    is_plain = features.measured in (Measurement.PLAIN, Measurement.CALLS)
    suspects = list(failed_samples(dataset))
    z = _comparable(x, in_own_units=is_plain or (features.measured in AMOUNTS and not is_logged))
    sound = np.delete(np.arange(len(x)), [each.position for each in suspects])
    if 4 <= len(sound) <= MOST_COMPARED and z.shape[1] > 3:
        suspects += _unlike_their_own(dataset, sound, z[sound], classes[sound])
    flagged = [each.position for each in suspects[:_MOST_SHOWN]]
    shown = np.union1d(spread_rows(len(x), _MOST_SHOWN), flagged).astype(np.intp)
    shown = shown[np.argsort(classes[shown], kind="stable")]
    levels = before = after = None
    if not is_plain:
        some = spread_rows(len(sources), 5_000)
        raw, prepared = block(features.values, shown, sources[some]), block(x, shown, some)
        seen = _detected(raw, features.measured)
        is_changed = not np.array_equal(raw[seen], prepared[seen])
        raw, prepared = (np.where(seen, each, np.nan) for each in (raw, prepared))
        before = _quantiles(np.log2(raw) if features.measured in AMOUNTS or is_logged else raw)
        after = _quantiles(prepared) if is_changed else None
    if features.measured in AMOUNTS:
        levels = np.exp2(levels_of(features))
    gaps = 1 - _detected_counts(features) / max(len(features.numeric), 1)
    found = tuple(suspects)
    # A failed sample's would be of the values that stand in for its gaps.
    correlations = _correlations(np.where(np.isin(shown, sound)[:, None], z[shown], np.nan))
    return SampleCheck(
        dataset.rows, features.measured, found, levels, gaps, shown, correlations, before, after
    )


def levels_of(features: Features) -> Floats:
    """log2 of each sample's depth, or of its loading against the typical sample's."""
    values, numeric = features.values, features.numeric
    if features.measured == Measurement.COUNTS:
        depths = sum(
            each_strip(lambda part: totals(values[:, numeric[part]]), values[:, : len(numeric)])
        )
        return np.log2(np.where(np.greater(depths, 0), depths, np.nan))
    x = block(values, None, numeric[spread_rows(len(numeric), _MOST_FEATURES)])
    x = np.log2(np.where(x > 0, x, np.nan))
    return medians((x - medians(x)).T)


def failed_samples(dataset: Dataset) -> Iterator[OddSample]:
    """Each is judged within its class, as a pull-down's controls rightly hold little."""
    features, classes = dataset.features, _classes(dataset)
    if len(classes) < 4 or len(features.numeric) < 4:
        return
    detected = _detected_counts(features).astype(float)
    usual = _usual(detected, classes)
    is_empty = (detected < usual / 3) & _stand_out(-np.log2((detected + 1) / (usual + 1)), 3)
    for at in np.flatnonzero(is_empty).tolist():
        reason = f"has {counted(int(detected[at]), 'value')}, where {usual[at]:,.0f} are usual"
        yield OddSample(at, Fault.FAILED, reason)
    if features.measured in AMOUNTS and len(features.numeric) >= FEWEST_OF_A_MATRIX:
        levels = np.nan_to_num(levels_of(features))
        lack = _usual(levels, classes) - levels
        what = "depth" if features.measured == Measurement.COUNTS else "loading"
        for at in np.flatnonzero((lack > 3) & _stand_out(lack, 4) & ~is_empty).tolist():
            yield OddSample(at, Fault.FAILED, f"has 1/{2 ** lack[at]:,.0f} of the usual {what}")


def _classes(dataset: Dataset) -> Ints:
    """Samples with no class have one after the last."""
    if not (outcome := dataset.outcome) or not outcome.classes:
        return np.zeros(len(dataset.rows), np.intp)
    return np.nan_to_num(outcome.values, nan=len(outcome.classes)).astype(np.intp)


def _detected(x: Floats, measured: str) -> Bools:
    return x > 0 if measured in AMOUNTS else ~np.isnan(x)


def _detected_counts(features: Features) -> Ints:
    values, numeric = features.values, features.numeric

    def count(part: slice) -> Ints:
        return _detected(values[:, numeric[part]], features.measured).sum(axis=1)

    return np.sum(each_strip(count, values[:, : len(numeric)]), axis=0)


def _usual(values: Floats, classes: Ints) -> Floats:
    """For each sample the median of its class, or of all if that is too small."""
    usual = np.full(len(values), np.median(values))
    for code in np.flatnonzero(np.bincount(classes) >= _FEWEST_OF_A_CLASS):
        usual[classes == code] = np.median(values[classes == code])
    return usual


def _deviation(centred: Floats) -> float:
    """As a standard deviation. The samples that are their class's median say nothing of it."""
    sizes = np.sort(abs(centred[centred != 0]))
    return 1.4826 * float(sizes[(len(sizes) - 1) // 2]) if len(sizes) else 0.0


def _stand_out(centred: Floats, deviations: float) -> Bools:
    is_mostly_equal = np.count_nonzero(centred) < len(centred) / 2
    return centred > (0 if is_mostly_equal else deviations * _deviation(centred))


def _comparable(x: Floats, in_own_units: bool) -> Floats:
    """The features that vary most, with no gaps."""
    spread = np.nan_to_num(summed_squares(x))
    columns = np.sort(np.argsort(-spread)[: min(_MOST_FEATURES, np.count_nonzero(spread > 0))])
    z = block(x, None, columns)
    z = np.where(np.isnan(z), medians(z), z)
    return (z - z.mean(axis=0)) / z.std(axis=0) if in_own_units else z


def _correlations(z: Floats) -> Floats:
    if z.shape[1] < 3:
        return np.empty((0, 0))
    z = z - z.mean(axis=1, keepdims=True)
    z /= np.linalg.norm(z, axis=1, keepdims=True).clip(1e-300)
    return z @ z.T


def _quantiles(x: Floats) -> Floats:
    found, has_any = np.full((len(_QUANTILES), len(x)), np.nan), ~np.isnan(x).all(axis=1)
    if has_any.any():
        found[:, has_any] = np.nanquantile(x[has_any], _QUANTILES, axis=1)
    return found


def _squared_distances(z: Floats) -> Floats:
    """NaN from a sample to itself."""
    z = z - z.mean(axis=0)
    products = z @ z.T
    squares = (products.diagonal()[:, None] + products.diagonal() - 2 * products).clip(1e-300)
    np.fill_diagonal(squares, np.nan)
    return squares


def _lower_medians(squares: Floats) -> Floats:
    """Of each row. Of two other samples it is the nearer, so one odd sample makes no other odd."""
    known = (~np.isnan(squares)).sum(axis=1)
    return np.sort(squares, axis=1)[np.arange(len(squares)), np.maximum(known - 1, 0) // 2]


def _unlike_their_own(dataset: Dataset, sound: Ints, z: Floats, classes: Ints) -> list[OddSample]:
    squares, subjects = _squared_distances(z), dataset.subjects and dataset.subjects.of(sound)
    found = list(_outlying(squares, classes))
    if subjects and subjects.count > 1:
        # A subject's own samples would vouch for each other.
        squares[subjects.codes[:, None] == subjects.codes] = np.nan
    # In a few features, a sample among the other class is merely a hard case.
    names = dataset.outcome.classes if dataset.outcome else ()
    if len(names) > 1 and z.shape[1] >= FEWEST_OF_A_MATRIX:
        found += _in_another_class(squares, classes, names)
    if subjects and subjects.count > 1:
        alike = z - group_means(z, classes)[classes] if dataset.paired else z
        found += _of_another_subject(_squared_distances(alike), subjects.codes)
    first, places = {each.position: each for each in reversed(found)}, sound.tolist()
    return [
        replace(each, position=places[at], other=None if each.other is None else places[each.other])
        for at, each in sorted(first.items())
    ]


def _outlying(squares: Floats, classes: Ints) -> Iterator[OddSample]:
    """Far from every class, by the measure of its own."""
    sizes = np.bincount(classes)
    groups = [classes == code for code in np.flatnonzero(sizes >= _FEWEST_OF_A_CLASS)]
    to_each = [_lower_medians(squares[:, own]) for own in groups] or [_lower_medians(squares)]
    logs = np.log2(np.fmin.reduce(to_each)) / 2
    usual = _usual(logs, classes)
    excess = logs - (usual + usual.max()) / 2  # In a tight class, it takes more.
    limit = max(np.log2(1.5), 5 * _deviation(logs - usual))
    # The only sample of a tissue is bound to be unlike the rest.
    is_judged = sizes[classes] >= (_FEWEST_OF_A_CLASS if groups else 1)
    is_judged &= np.median(logs) > -100  # Or most samples are copies of each other.
    for at in np.flatnonzero(is_judged & (excess > limit)).tolist():
        reason = f"is {2 ** excess[at]:.1f} times as far from the others as is usual"
        yield OddSample(at, Fault.OUTLYING, reason)


def _in_another_class(
    squares: Floats, classes: Ints, names: tuple[str, ...]
) -> Iterator[OddSample]:
    """Only where two classes are otherwise well apart: dropping hard cases would flatter a test."""
    codes = np.flatnonzero(np.bincount(classes)[: len(names)] >= _FEWEST_OF_A_CLASS)
    near = {code: _lower_medians(squares[:, classes == code]) for code in codes.tolist()}
    # Less half of a class's own spread, this is the distance to its centre.
    for code, to_class in near.items():
        to_class -= np.median(to_class[classes == code]) / 2
    if len(near) < 2:
        return
    nearest = codes[np.nan_to_num(list(near.values()), nan=np.inf).argmin(axis=0)]
    for own, other in {(a, b) for a, b in zip(classes.tolist(), nearest.tolist(), strict=True)}:
        if own == other or own not in near:
            continue
        both = np.flatnonzero((classes == own) | (classes == other))
        leaning, sides = (near[own] - near[other])[both], classes[both]
        usual = _usual(leaning, sides)
        gap = usual[sides == other][0] - usual[sides == own][0]
        is_wide = gap > _LEAST_GAP * np.median(near[own][classes == own])
        if not (is_wide and gap > (8 if len(both) < 12 else 6) * _deviation(leaning - usual)):
            continue
        has_crossed = (sides == own) & (leaning - usual > 0.7 * gap) & (nearest[both] == other)
        for at in both[has_crossed].tolist():
            reason = f"is labelled “{names[own]}” but resembles “{names[other]}”"
            yield OddSample(at, Fault.SWAPPED, reason.replace("{", "{{").replace("}", "}}"))


def _of_another_subject(squares: Floats, subjects: Ints) -> Iterator[OddSample]:
    """Only where nearly all other samples are plainly nearest to their own subject's."""
    is_own = subjects[:, None] == subjects
    squares = np.nan_to_num(squares, nan=np.inf)
    to_others = np.where(is_own, np.inf, squares)
    own, other = np.where(is_own, squares, np.inf).min(axis=1), to_others.min(axis=1)
    if (is_judged := np.isfinite(own)).sum() < 6:
        return
    close, distant = np.quantile(own[is_judged], 0.4), np.quantile(other[is_judged], 0.6)
    strays = is_judged & (own > 1.5 * other) & (own > (close + distant) / 2)
    strays &= other < (close + distant) / 2
    rest = is_judged & ~strays
    if (
        distant > 1.5 * close
        and 2 * rest.sum() >= is_judged.sum()
        and (own < other)[rest].mean() >= 0.9
    ):
        for at in np.flatnonzero(strays).tolist():
            reason = "resembles {}, of another subject, more than its own subject’s samples"
            yield OddSample(at, Fault.SWAPPED, reason, int(to_others[at].argmin()))

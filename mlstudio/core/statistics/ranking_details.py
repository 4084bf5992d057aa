"""What a ranking gives beside each feature's p: its effect, its groups' means and its absences."""

from dataclasses import replace
from typing import Any

import numpy as np

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.columns import by_strips, group_means, group_sums
from mlstudio.core.dataset import Features
from mlstudio.core.measurement import Measurement
from mlstudio.core.statistics import effects as units
from mlstudio.core.statistics.design import StudyDesign
from mlstudio.core.statistics.filters import MODEL, Filter
from mlstudio.core.statistics.linear_model import LinearModel
from mlstudio.core.statistics.mean_tests import false_discovery_rates
from mlstudio.core.statistics.question import MOST_LEVELS, Question
from mlstudio.core.statistics.ranked import Group, Pair, Ranking
from mlstudio.core.statistics.scoring import FeatureScores


def effect_unit(x: Floats, question: Question, logged: bool, measured: str, test: Filter) -> str:
    if question.second:
        return units.INTERACTION if logged else units.DIFFERENCE
    if not question.outcome.classes:
        return units.SLOPE if logged and test is MODEL else units.CORRELATION
    if logged or not x.size:
        return units.FOLD_CHANGE
    if measured in (Measurement.CALLS, Measurement.PROPORTIONS):
        return units.DIFFERENCE
    return units.RATIO if np.fmin.reduce(x, axis=None) >= 0 else units.STANDARDISED


def with_effects(
    ranking: Ranking, scored: FeatureScores, unit: str, model: LinearModel, question: Question
) -> Ranking:
    """A test of all classes has no one direction, so each feature names the ends of its range."""
    pairs = () if scored.pairs_p is None else question.pairs
    found = units.effects(unit, scored.estimates, scored.x, model, pairs, not question.sides)
    levels = question.levels
    ranking = replace(
        ranking,
        effect_title=found.title,
        effects=_padded(found.sizes[0], ranking),
        intervals=_padded(np.array([found.low[0], found.high[0]]), ranking),
    )
    if question.sides:
        return ranking
    sides = _padded(np.where(found.sizes[0] > 0, scored.estimates.fit.sides, -1), ranking, -1)
    whole = f"{question.second.name}" if question.second else f"all {len(levels):,} classes"
    comparisons = tuple(
        whole if high < 0 else f"{levels[high]} highest, {levels[low]} lowest of {whole}"
        for high, low in sides.T.tolist()
    )
    later = tuple(
        Pair(
            f"{levels[own]} against {levels[other]}",
            (own, other),
            _padded(sizes, ranking),
            _padded(p, ranking),
            np.maximum(_padded(false_discovery_rates(p), ranking), np.asarray(ranking.fdr)),
        )
        for (own, other), sizes, p in zip(
            pairs, found.sizes[1:], () if scored.pairs_p is None else scored.pairs_p, strict=False
        )
    )
    return replace(ranking, comparisons=comparisons, classes=levels, highest=sides[0], pairs=later)


def without_effects(ranking: Ranking, features: Ints) -> Ranking:
    """Of features on another scale than the rest, whose unit would be wrong for them."""
    assert ranking.effects is not None
    assert ranking.intervals is not None
    kept = np.ones(len(ranking.names))
    kept[features] = np.nan
    pairs = tuple(replace(pair, effects=pair.effects * kept) for pair in ranking.pairs)
    effects, intervals = ranking.effects * kept, ranking.intervals * kept
    return replace(ranking, effects=effects, intervals=intervals, pairs=pairs)


def _padded(values: Any, ranking: Ranking, filler: float = np.nan) -> Any:
    """Categories have no effect or mean."""
    more = np.full((*values.shape[:-1], len(ranking.names) - values.shape[-1]), filler)
    return np.concatenate([values, more], axis=-1)


def with_groups(
    ranking: Ranking, x: Floats, missing: Bools | None, design: StudyDesign, question: Question
) -> Ranking:
    def averaged(codes: Ints) -> Floats:
        return _padded(by_strips(lambda some: group_means(some, codes), x), ranking)

    if not x.size:
        return ranking
    names, codes = question.outcome.classes, design.y.astype(np.intp)
    if question.second and design.model.levels is not None:
        codes = design.model.levels * len(names) + codes
        names = tuple(f"{name}, {level}" for level in question.second.levels for name in names)
    ranking = replace(ranking, averages=averaged(np.zeros(len(x), np.intp))[0])
    shown = np.unique(codes).tolist() if question.second or not question.sides else question.sides
    if not names or len(shown) > MOST_LEVELS:
        return ranking
    means, gaps = averaged(codes), np.isnan(x) if missing is None else missing
    lacking = (
        by_strips(lambda some: group_sums(some, codes), gaps)
        if gaps.any()
        else np.zeros(x.shape[1])
    )
    counts = _padded(np.bincount(codes)[:, None] - lacking, ranking, 0)
    groups = (Group(names[at], means[at], counts[at].astype(int)) for at in shown)
    return replace(ranking, groups=tuple(groups))


def with_absences(
    ranking: Ranking, features: Features, sources: Ints, design: StudyDesign, question: Question
) -> Ranking:
    """Names the features that a whole class lacks, be it by gaps or by zeros."""
    y, classes = question.outcome.values, question.outcome.classes
    compared = np.array(question.sides or np.unique(design.y), np.intp)
    members = (y == compared[:, None]) * 1.0
    seen = by_strips(lambda x: members @ (abs(x) > 0), features.values)[:, sources]
    lacked = (seen == 0) & (members.sum(axis=1) > 1)[:, None]
    only = np.where(lacked[0] & bool(question.sides), -1, 1) * lacked.any(axis=0)
    only *= (seen.max(axis=0) > 1) & ranking.tested[: len(sources)]
    comparisons = list(ranking.comparisons)
    for at in np.flatnonzero(only).tolist():
        present, absent = (
            [classes[c] for c in compared[own]] for own in (seen[:, at] > 0, lacked[:, at])
        )
        comparisons[at] = (
            f"only in {present[0]}" if len(present) == 1 else f"not in {', '.join(absent)}"
        )
    highest = ranking.highest
    if highest is not None:
        highest = np.where(
            highest < 0,
            _padded(np.where(only, compared[seen.argmax(axis=0)], -1), ranking, -1),
            highest,
        )
    return replace(
        ranking, comparisons=tuple(comparisons), only=_padded(only, ranking, 0), highest=highest
    )

"""Every feature scored against the outcome, with its effect, p and FDR."""

from dataclasses import replace

import numpy as np

from mlstudio.core.columns import block, by_strips
from mlstudio.core.dataset import Dataset, Features, Grouping, Term
from mlstudio.core.measurement import Measurement
from mlstudio.core.messages import InputError, Notice, counted, listed
from mlstudio.core.notices import NoticeKind
from mlstudio.core.outcome import Outcome
from mlstudio.core.preparation.detection import CommonLimit
from mlstudio.core.preparation.fitting import fit_measuring, kept_counts
from mlstudio.core.preparation.steps import Preparation
from mlstudio.core.statistics import effects as units
from mlstudio.core.statistics.batches import batch_effect
from mlstudio.core.statistics.design import StudyDesign, study_design
from mlstudio.core.statistics.filters import (
    COX,
    FILTERS,
    MODEL,
    Filter,
    unmoderated_filter,
    values_for,
)
from mlstudio.core.statistics.hazard_ranking import by_hazard
from mlstudio.core.statistics.mean_tests import best_first, false_discovery_rates
from mlstudio.core.statistics.model_test import (
    Assay,
    are_logs,
    beyond_loading,
    by_model,
)
from mlstudio.core.statistics.observations import Observations
from mlstudio.core.statistics.question import Question, asked
from mlstudio.core.statistics.ranked import Ranking, cautions, in_order
from mlstudio.core.statistics.ranking_details import (
    effect_unit,
    with_absences,
    with_effects,
    with_groups,
    without_effects,
)
from mlstudio.core.statistics.scoring import of_model, of_named

OWN_RANKINGS = {COX.key: by_hazard}  # By a kind of outcome's own test.


def rank_features(
    dataset: Dataset,
    preparation: Preparation,
    key: str | None,
    against: str | None = None,
    first: str | None = None,
    trend: bool = False,
    second: Term | None = None,
    moderated: bool = True,
) -> Ranking:
    """Scores are of the transformed values, with missing cells left out and nothing scaled.

    All classes are compared at once, unless the `first`, or else the positive one, is set
    `against` another or `REST`. With a `second` factor, the test is of how it changes that effect.
    """
    features = dataset.features
    if not (FILTERS[key].uses_outcome if key else dataset.outcome):
        return _without_outcome(FILTERS[key or "variance"], preparation, features)
    if outcome := dataset.outcome:
        own = outcome.kind.own_test
        if own and key in (None, MODEL.key, own) and not second:
            return OWN_RANKINGS[own](dataset, outcome, preparation)
        values = values_for(key or MODEL.key, outcome.kind, outcome.values)
        if own:
            dataset = replace(dataset, outcome=Outcome(f"excess {outcome.name}", values))
    question = asked(dataset.outcome, against, first, trend, second)
    if not (key or moderated or second):
        key = unmoderated_filter(question.alone().outcome)
    test = FILTERS[key or MODEL.key]
    if test is not MODEL:
        if second:
            raise InputError(f"Only the linear model tests a second factor. Rank by {MODEL.key}.")
        question = question.alone()
    return answered(dataset, preparation, question, test)


def answered(
    dataset: Dataset, preparation: Preparation, question: Question, test: Filter = MODEL
) -> Ranking:
    features = dataset.features
    design, told = _design(dataset, question, test)
    if design.dropped:  # It may be only another class that a batch cannot be told from.
        design, told = _design(dataset, question := question.alone(), test)
    group = max(2, design.model.smallest_group * len(design.samples) / len(design.y))
    measuring, x = fit_measuring(preparation, features, group=group)
    sources, suited = measuring.sources, preparation.suited(features)
    logged = are_logs(suited, features)
    are_cycles = features.measured == Measurement.CT and suited.transform == "none"
    if are_cycles:  # Each cycle more is half as much.
        are_others = np.isin(features.named(sources), list(features.not_cycles))
        x = x * (signs := np.where(are_others, 1, -1))
    categorical = np.array([] if question.second else sorted(features.levels), np.intp)
    if not (x.size or len(categorical)):
        raise InputError("The filters drop every feature. Loosen them under Preparation.")
    codes = block(features.values, design.first, categorical)
    if test is MODEL:
        given = Assay.of(features, suited, x, sources, counts=kept_counts(measuring, features))
        x = given.x  # Counts are tested as they are, and need no second copy beside them.
        tested = by_model(given, design, question.sides, question.pairs)
        for step in measuring.steps:
            if isinstance(step, CommonLimit) and design.of_classes:
                tested = beyond_loading(tested, step, given, design, question.sides, question.pairs)
        scored = of_model(tested, design, question, codes)
    else:
        scored = of_named(test, design.gathered(x), design, question, codes)
    names, filtered = features.named(np.r_[sources, categorical]), []
    if group > 2 and suited.normalise == "tmm" and preparation.least_count is None:
        least = np.ceil(round(group, 9))
        filtered.append(
            f"For this test the filter of counts went by a smallest group of {least:.0f} samples, "
            f"and kept {counted(len(sources), 'feature')}."
        )
    ranking = Ranking(
        test.key,
        scored.test + scored.of_categories,
        names,
        scored.scores,
        scored.p,
        None if scored.p is None else false_discovery_rates(scored.p),
        contrast=question.contrast,
        statistic=scored.statistic,
        comparisons=(question.contrast,) * len(names),
        of_categories=scored.of_categories,
        methods=(*filtered, *scored.methods),
    )
    ranking = replace(ranking, notices=(*told, *_untested(ranking, question)))
    unit = effect_unit(scored.x, question, logged, features.measured, test)
    ranking = with_effects(ranking, scored, unit, design.model, question)
    if are_cycles and unit != units.CORRELATION:
        ranking = without_effects(ranking, np.flatnonzero(are_others))
    values = scored.x * signs if are_cycles else scored.x
    ranking = with_groups(ranking, values, scored.missing, design, question)
    if design.of_classes and x.size and (logged or features.measured == Measurement.COUNTS):
        ranking = with_absences(ranking, features, sources, design, question)
    return in_order(ranking, best_first(scored.scores, scored.p))


def _without_outcome(test: Filter, preparation: Preparation, features: Features) -> Ranking:
    measuring, x = fit_measuring(preparation, features)
    if not (names := features.named(measuring.sources)):
        raise InputError(
            f"{test.title} needs a numeric feature, and there is none. Use another score."
        )
    values = by_strips(lambda some: test.run(Observations(some, False), np.empty(0)).values, x)
    ranking = Ranking(test.key, test.title, names, values)
    return in_order(ranking, best_first(values, None))


def _design(dataset: Dataset, question: Question, test: Filter) -> tuple[StudyDesign, list[Notice]]:
    """The linear model takes every term. The other tests compare within one batch at most."""
    outcome, batches = question.outcome, dataset.batches
    effect = batch_effect(replace(dataset, outcome=outcome), ~np.isnan(outcome.values))
    whole = batches if effect.kept_whole else dataset.subjects
    within = batches and effect.within and not (effect.inseparable or dataset.paired)
    terms = dataset.adjusted if test is MODEL else ()
    if batches and within and not terms:
        terms = (Term(batches.name, batches.codes * 1.0, batches.levels or ("",)),)
    count, codes = len(outcome.classes), whole.codes if whole else None
    design = study_design(outcome.values, count, codes, terms, question.second)
    notices = cautions(dataset)
    if effect.inseparable:
        notices += effect.notices
    elif batches and within and batches.name in design.adjusted:
        text = f"The outcome goes with “{batches.name}”, so the test compares within batches."
        notices.append(Notice(NoticeKind.BATCH, text, (batches.name,)))
    if whole and (design.paired or len(design.y) < len(design.samples)):
        notices.append(_on_units(design, whole, effect.kept_whole))
    said = {name for notice in notices for name in notice.columns}
    ignored = design.dropped if test is MODEL else [term.name for term in dataset.adjusted]
    if ignored := [name for name in ignored if name not in said]:
        why = "that would leave nothing to compare" if test is MODEL else "the linear model does"
        text = f"This test does not adjust for {listed(ignored)}: {why}."
        notices.append(Notice(NoticeKind.UNTESTED, text))
    return design, notices


def _on_units(design: StudyDesign, whole: Grouping, are_batches: bool) -> Notice:
    count = len(np.unique(whole.codes[design.samples]))
    named = f"{count:,} {'batches' if are_batches else 'subjects'} (“{whole.name}”)"
    text = f"Repeated measures are averaged first, so the test counts {named}."
    if design.paired:
        text = f"The test is paired: it compares samples within each of {named}."
    return Notice(NoticeKind.BATCH if are_batches else NoticeKind.SUBJECTS, text, (whole.name,))


def _untested(ranking: Ranking, question: Question) -> list[Notice]:
    count = int(np.count_nonzero(~ranking.tested))
    if count == len(ranking.names):
        where = f", under two levels of “{question.second.name}”" if question.second else ""
        raise InputError(
            f"No feature can be tested against “{question.outcome.name}”: that takes features that "
            f"vary, and at least two independent samples in each of two classes{where}."
        )
    text = f"{counted(count, 'feature is', 'features are')} constant or too sparse to be tested."
    return [Notice(NoticeKind.UNTESTED, text)] if count else []

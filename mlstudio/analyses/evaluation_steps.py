"""The steps of an evaluation. The window and the command line both run these."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from hashlib import sha256
from typing import Any

import numpy as np

from mlstudio.analyses import data
from mlstudio.analyses.source import loaded_like
from mlstudio.analyses.step import Ask, Step
from mlstudio.core.arrays import Floats
from mlstudio.core.dataset import Dataset
from mlstudio.core.evaluation import calibration, error_curves, explanation, markers, permutation
from mlstudio.core.evaluation.assessment import Assessment, ClassAssessment, assess
from mlstudio.core.evaluation.balance import balanced, leans_to_large_classes
from mlstudio.core.evaluation.cross_validation import hold_out, predict_inner
from mlstudio.core.evaluation.folds import Folds, make_folds, outcome_of
from mlstudio.core.evaluation.headline import difference_p
from mlstudio.core.evaluation.held_out import HeldOut, InnerPredictions
from mlstudio.core.evaluation.horizon import (
    AtHorizon,
    at_horizon,
    decisions_at_horizon,
    horizon_for,
)
from mlstudio.core.evaluation.latent import LatentView, latent_view
from mlstudio.core.evaluation.operating_point import OperatingPoint, preset_decisions
from mlstudio.core.evaluation.panel import Panel, find_panel
from mlstudio.core.evaluation.proportionality import Proportionality, check_proportionality
from mlstudio.core.evaluation.recipe import Recipe
from mlstudio.core.evaluation.schemes import Resampling, Rule, Scheme
from mlstudio.core.evaluation.selection import PANEL, Selection
from mlstudio.core.learners.catalogue import SEVERAL
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.core.learners.pls import PLS
from mlstudio.core.messages import InputError, Notice
from mlstudio.core.notices import NoticeKind
from mlstudio.core.outcome import OUTCOME_KINDS, SURVIVAL, OutcomeKind
from mlstudio.core.preparation.imputation import with_undetected
from mlstudio.project.evaluation import Entry
from mlstudio.project.files import with_sources
from mlstudio.project.model import ModelSettings
from mlstudio.project.project import Project
from mlstudio.readers.loaded import Loaded
from mlstudio.readers.source import Source
from mlstudio.study.editing.lineage import refuse_tied_marker
from mlstudio.study.second_file import with_test_samples


def with_settings(project: Project, **changes: Any) -> Project:
    return replace(project, evaluation=replace(project.evaluation, **changes))


def with_entry(project: Project, entry: Entry | None, kind: OutcomeKind) -> Project:
    """A learner goes to its dock, where it can be adjusted; `auto` and markers have none."""
    if not isinstance(entry, LearnerChoice) or entry.key in SEVERAL:
        return with_settings(project, entry=entry)
    return with_settings(
        replace(project, model=project.model.with_learner(kind, entry)), entry=None
    )


def with_test_opened(project: Project) -> Project:
    """Opening a test set again never forgets the first time."""
    settings = project.evaluation
    opened = {settings.test_set: fingerprint(project)} | dict(settings.opened)
    return with_settings(project, opened=tuple(opened.items()))


def with_marks_renamed(project: Project, old: str, new: str) -> Project:
    """With another fingerprint in place of one, among the test sets that were opened."""
    marks = ((name, new if its == old else its) for name, its in project.evaluation.opened)
    return with_settings(project, opened=tuple(marks))


def assessment(project: Project, *, select_once: bool = False) -> Step[Assessment]:
    """Of the current learner or marker. `select_once` gives the naive score of a selection."""
    held_out, settings = _held_out(project, select_once), project.evaluation
    samples, calibrated = (judged_dataset(project), folds(project)), None
    if _calibrates(project):
        inner = _inner_predictions(project)
        calibrated = Step(calibration.calibrated_inner, held_out, inner)
        held_out = Step(calibration.calibrated, folds(project), held_out, inner)
    if settings.threshold.start is Rule.BALANCED and not settings.marker:
        held_out = Step(balanced, *samples, recipe(project), held_out, calibrated)
    return Step(assess, *samples, held_out, marks(project))


def operating_point(project: Project, ask: Ask) -> OperatingPoint:
    """A threshold set by hand needs no step: it is looked up in the assessment."""
    settings, step = project.evaluation, assessment(project)
    found, decide = ask(step), partial(Step, preset_decisions)
    if found.kind is SURVIVAL:
        found = ask(Step(at_horizon, *step.arguments[:3], step, horizon(project)))
        decide = partial(Step, decisions_at_horizon, horizon(project))
    if not isinstance(found, ClassAssessment):
        raise InputError(f"A threshold needs an outcome with classes, not “{found.outcome}”.")
    if not settings.threshold.is_preset:
        point = OperatingPoint.of(found, settings.threshold)
        if point.rule is Rule.BALANCED and not _calibrates(project):
            # Priors that the user set, for one, are left to decide.
            is_moved = leans_to_large_classes(Recipe(_learners(project)[found.kind]))
            return point if is_moved else replace(point, rule=Rule.OWN)
        return point
    inner_predictions = _inner_predictions(project)
    if _calibrates(project) and not isinstance(found, AtHorizon):
        inner_predictions = Step(
            calibration.calibrated_inner, _held_out(project), inner_predictions
        )
    beta = settings.beta if settings.threshold.rule is Rule.BEST_F else 1.0
    decisions = decide(*step.arguments[:3], inner_predictions, settings.threshold, beta)
    return OperatingPoint.of(found, settings.threshold, ask(decisions))


def any_point(project: Project, ask: Ask) -> OperatingPoint | None:
    """None for a number, and for follow-ups that allow no horizon if none was asked for."""
    found = ask(assessment(project))
    if found.kind is SURVIVAL and not (found.converged and project.evaluation.horizon):
        with suppress(InputError):
            return operating_point(project, ask) if found.converged else None
        return None
    return operating_point(project, ask) if found.kind.has_threshold else None


def horizon(project: Project) -> Step[float]:
    return Step(horizon_for, data.dataset(project.data), project.evaluation.horizon)


def proportionality(project: Project) -> Step[Proportionality]:
    return _exploring(check_proportionality, project)


def paired_p_values(project: Project, assessments: Sequence[Step[Assessment]]) -> Step[Floats]:
    """For each assessment, the p that its headline differs from the first's by chance."""
    return Step(_paired_p_values, judged_dataset(project), folds(project), tuple(assessments))


def permutation_test(project: Project) -> Step[permutation.PermutationTest]:
    samples, rounds = (judged_dataset(project), folds(project)), project.evaluation.permutations
    if name := project.evaluation.marker:
        test = permutation.marker_permutation_test
        return Step(test, *samples, marker(project, name), _held_out(project), rounds, project.seed)
    return Step(permutation.permutation_test, *samples, recipe(project), rounds)


def complexity_curve(
    project: Project, name: str, values: tuple[float, ...] = ()
) -> Step[error_curves.Errors]:
    """Training and validation error at these values of a parameter, or over its whole range."""
    return _exploring(error_curves.parameter_errors, _freed(project, name), (name,), values)


def parameter_grid(project: Project, names: tuple[str, str]) -> Step[error_curves.Errors]:
    return _exploring(error_curves.parameter_errors, _freed(project, *names), names)


def learning_curve(project: Project) -> Step[error_curves.Errors]:
    return _exploring(error_curves.size_errors, _in_few_folds(project))


def weights(project: Project) -> Step[explanation.Weights | None]:
    return _exploring(explanation.weights, project, project.data.references)


def panel(project: Project, size: int) -> Step[Panel]:
    """With the learner of the dock: a blend at every size would take too long."""
    ranking = replace(project.ranking, selection=Selection(PANEL, size))
    own = with_settings(replace(project, ranking=ranking), entry=None, tune=False)
    return _exploring(find_panel, _in_few_folds(own))


def panel_in_use(project: Project) -> Step[Panel] | None:
    rule, learns = project.ranking.selection, not project.evaluation.marker
    return panel(project, rule.count) if learns and rule and rule.method == PANEL else None


def judges_pls(project: Project, kind: OutcomeKind) -> bool:
    entry = project.entry_for(kind)
    return isinstance(entry, LearnerChoice) and entry.key == PLS.key


def latent(project: Project) -> Step[LatentView]:
    return _exploring(latent_view, _in_few_folds(project))


def importance(project: Project) -> Step[explanation.Importance]:
    return _exploring(explanation.importance, _in_few_folds(project))


def _exploring(function: Callable[..., Any], project: Project, *arguments: Hashable) -> Step[Any]:
    """Views that help to choose a model never see a test set, even one that is open."""
    locked = with_settings(project, opened=())
    return Step(function, judged_dataset(locked), folds(locked), recipe(locked), *arguments)


def _in_few_folds(project: Project) -> Project:
    if project.evaluation.resampling.scheme is Scheme.LEAVE_ONE_OUT:
        return with_settings(project, resampling=Resampling())
    return project


def _freed(project: Project, *names: str) -> Project:
    """Without the values of the parameters to be varied, so that moving them redoes nothing."""
    model = project.model
    for kind, choice in _learners(project).items():
        model = model.with_learner(kind, choice.without(*names))
    return with_settings(replace(project, model=model), entry=None, tune=False)


def test_table(project: Project) -> Step[Loaded] | None:
    settings = project.evaluation
    if (
        settings.resampling.scheme is Scheme.TEST_FILE
        and settings.test_file
        and settings.test_is_open
    ):
        return data.alike(loaded_like(settings.test_file, project.data.source), project.data)
    return None


def judged_dataset(project: Project) -> Step[Dataset]:
    own = project.data
    if second := test_table(project):
        return Step(
            with_test_samples,
            data.dataset(own),
            data.table(own),
            data.roles(own),
            second,
            own.roles,
        )
    return data.dataset(own)


def folds(project: Project) -> Step[Folds]:
    settings = project.evaluation
    return Step(
        make_folds,
        judged_dataset(project),
        settings.resampling,
        settings.test_is_open,
        project.seed,
    )


def _learners(project: Project) -> dict[OutcomeKind, LearnerChoice]:
    """For each kind of outcome: only the data tell which is needed."""
    entry, model = project.evaluation.entry, project.model
    return {
        kind: entry if isinstance(entry, LearnerChoice) else model.learner_for(kind)
        for kind in OUTCOME_KINDS.values()
    }


def recipe(project: Project, select_once: bool = False) -> Step[Recipe]:
    rest = (
        project.data.preparation,
        project.ranking.selection,
        project.evaluation.tune,
        project.seed,
    )
    recipes = (Recipe(choice, *rest, select_once) for choice in _learners(project).values())
    return Step(_for_the_outcome, data.dataset(project.data), *recipes)


def _for_the_outcome(dataset: Dataset, *recipes: Recipe) -> Recipe:
    kind = outcome_of(dataset).kind
    return recipes[list(OUTCOME_KINDS).index(kind.key)].suited(kind)


def marker(project: Project, name: str) -> Step[Floats]:
    files = (data.table(project.data), test_table(project))
    undetected = project.data.preparation.undetected
    return Step(_marker_values, judged_dataset(project), name, *files, undetected)


def _marker_values(
    dataset: Dataset, name: str, own: Loaded, second: Loaded | None, undetected: str
) -> Floats:
    refuse_tied_marker(own, outcome_of(dataset), name)
    values = markers.marker_values(own.table, name, dataset.rows[dataset.rows >= 0])
    values = np.r_[values, markers.marker_values(second.table, name)] if second else values
    return with_undetected(values, dataset.features.measured, undetected)


def _held_out(project: Project, select_once: bool = False) -> Step[HeldOut]:
    samples = judged_dataset(project), folds(project)
    if name := project.evaluation.marker:
        return Step(markers.judge_marker, *samples, marker(project, name), name)
    return Step(hold_out, *samples, recipe(project, select_once))


def _inner_predictions(project: Project) -> Step[list[InnerPredictions]]:
    samples = judged_dataset(project), folds(project)
    if name := project.evaluation.marker:
        return Step(markers.marker_inner_predictions, *samples, marker(project, name))
    return Step(predict_inner, *samples, recipe(project), _held_out(project))


def _calibrates(project: Project) -> bool:
    return project.evaluation.calibrate and not project.evaluation.marker


def _paired_p_values(dataset: Dataset, folds: Folds, found: Sequence[Assessment]) -> Floats:
    outcome = outcome_of(dataset)
    return np.array(
        [difference_p(outcome, folds, found[0].headline, one.headline) for one in found]
    )


def fingerprint(project: Project) -> str:
    """Of every setting that bears on the model that is judged."""
    if project.evaluation.entry:
        project = replace(project, model=ModelSettings())
    return _digest(project.fitted_part)


@lru_cache(8)
def _digest(settings: Hashable) -> str:
    anywhere = with_sources(settings, lambda source: source.moved_to(Source(source.label)))
    return sha256(repr(anywhere).encode()).hexdigest()[:16]


def marks(project: Project) -> tuple[Notice, ...]:
    settings = project.evaluation
    if not settings.test_set:
        return ()
    if not settings.test_is_open:
        text = "The test set is locked. Settle on a model first, then open it once."
        return (Notice(NoticeKind.TEST_LOCKED, text),)
    if dict(settings.opened)[settings.test_set] == fingerprint(project):
        return ()
    text = "This model or its data were changed after the test set was opened."
    return (Notice(NoticeKind.TEST_SEEN, text),)

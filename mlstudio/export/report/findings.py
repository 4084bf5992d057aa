"""Every result that a report tells of, from the same steps that the docks ask for."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

from mlstudio.analyses import (
    clustering_steps,
    data,
    group_steps,
    model_steps,
    prediction_steps,
    ranking_steps,
    survival_steps,
    tried,
    use_steps,
)
from mlstudio.analyses import evaluation_steps as steps
from mlstudio.analyses.naive import naive_assessments
from mlstudio.analyses.questions import Supposed, under_each_answer
from mlstudio.analyses.step import Ask
from mlstudio.analyses.tried import Scoreboard
from mlstudio.core.clustering.clusters import Clusters
from mlstudio.core.clustering.comparison import ColumnGroups
from mlstudio.core.clustering.methods import Iterative
from mlstudio.core.clustering.problem import Survey
from mlstudio.core.dataset import Dataset
from mlstudio.core.evaluation.added_value import AddedValue
from mlstudio.core.evaluation.assessment import Assessment, ClassAssessment
from mlstudio.core.evaluation.equation import Equation
from mlstudio.core.evaluation.folds import Folds
from mlstudio.core.evaluation.operating_point import OperatingPoint
from mlstudio.core.evaluation.panel import Panel
from mlstudio.core.evaluation.permutation import PermutationTest
from mlstudio.core.evaluation.proportionality import Proportionality
from mlstudio.core.evaluation.recipe import Recipe
from mlstudio.core.evaluation.schemes import Scheme
from mlstudio.core.learners.verdicts import Outliers
from mlstudio.core.messages import InputError, Notice
from mlstudio.core.outcome import SURVIVAL
from mlstudio.core.preparation.overview import Prepared
from mlstudio.core.statistics.groups import Characteristics
from mlstudio.core.statistics.ranked import Ranking
from mlstudio.core.table import Role
from mlstudio.figures.marks import Figure
from mlstudio.figures.views import exploring, judging
from mlstudio.figures.views.catalogue import OF_MODEL, VIEWS, kept_figures
from mlstudio.figures.views.judging import Parts
from mlstudio.project.evaluation import EvaluationSettings
from mlstudio.project.project import Project
from mlstudio.readers.loaded import Loaded
from mlstudio.study.description import Description
from mlstudio.study.predictions import Predictions, Verification
from mlstudio.study.roles import Roles

Part = TypeVar("Part")
Views = dict[str, Parts]  # By their names in the catalogue.


@dataclass(frozen=True, eq=False)
class Judged:
    recipe: Recipe | None  # None for a marker.
    dataset: Dataset  # With the samples of a test file, once that is open.
    folds: Folds
    found: Assessment
    point: OperatingPoint | None  # None for a number.
    rivals: tuple[Assessment, ...]
    naive: tuple[tuple[str, Assessment], ...]
    views: Views
    supposed: tuple[Supposed, ...]  # Under each answer to an open question.
    chance: PermutationTest | None = None
    added: AddedValue | None = None
    equation: Equation | None = None
    tried: Scoreboard | None = None
    at_horizon: OperatingPoint | None = None  # Of survival, like the next.
    premise: Proportionality | None = None


@dataclass(frozen=True, eq=False)
class Predicted:
    found: Predictions
    verified: Verification


@dataclass(frozen=True, eq=False)
class Clustered:
    survey: Survey
    clusters: Clusters
    groups: ColumnGroups | None
    views: Views
    starts: int  # How many were tried; 0 for a method that has none.


@dataclass(frozen=True, eq=False)
class Findings:
    project: Project
    loaded: Loaded
    roles: Roles
    dataset: Dataset
    prepared: Prepared
    overruled: tuple[Notice, ...]  # Of the guards that the user switched off.
    study: Description
    kept: tuple[Figure, ...]
    judged: Judged | None = None
    predicted: Predicted | None = None
    outliers: Outliers | None = None
    components: Views | None = None
    ranking: Ranking | None = None
    clustered: Clustered | None = None
    mapped: Figure | None = None
    panel: Panel | None = None
    curves: survival_steps.GroupCurves | None = None
    characteristics: Characteristics | None = None
    left_out: tuple[tuple[str, str], ...] = ()  # Each part that is missing, and why.


def gather(project: Project, ask: Ask) -> Findings:
    """A part that these data do not allow is left out with its reason; the rest goes on."""
    own, left_out = project.data, []
    loaded, roles = ask(data.table(own)), ask(data.roles(own))
    dataset, prepared = ask(data.dataset(own)), ask(data.prepared(own))
    overruled, study = _overruled(project, ask), ask(data.described(own))
    kept = kept_figures(project, ask)
    findings = Findings(project, loaded, roles, dataset, prepared, overruled, study, kept)

    def part(title: str, work: Callable[[], Part], key: str = "") -> Part | None:
        try:
            return work() if not key or project.shows(key) else None
        except InputError as error:
            left_out.append((title, str(error)))
            return None

    settings = project.evaluation
    if project.prediction.file:
        predicted = part("New samples", lambda: _predicted(project, ask))
        findings = replace(findings, predicted=predicted)
    if dataset.outcome:
        judged = part("Evaluation", lambda: _judged(project, ask), "model")
        # It is slow, so it runs only if it was asked for.
        is_set = settings.permutations not in (0, EvaluationSettings.permutations)
        if judged and (is_set or "permutations" in project.shown):
            judged = replace(
                judged, chance=part("Permutation test", lambda: judging.tested(project, ask))
            )
        if judged and settings.beyond:
            added = part("Added value", lambda: ask(use_steps.added(project)))
            judged = replace(judged, added=added)
        if judged and judged.found.kind is SURVIVAL and judged.found.converged:
            judged = replace(
                judged,
                at_horizon=part("Risk groups", lambda: steps.operating_point(project, ask)),
                premise=part("Proportional hazards", lambda: ask(steps.proportionality(project))),
            )
        findings = replace(findings, judged=judged and _for_the_bench(project, ask, judged))
        panel = steps.panel_in_use(project) if judged else None
        if panel or "panel" in project.shown:
            step = panel or steps.panel(project, project.ranking.search.count)
            findings = replace(findings, panel=part("Panel", lambda: ask(step)))
        if settings.resampling.scheme is Scheme.SPLIT and not settings.test_is_open:
            why = "They would show the samples of the test set, which is locked."
            left_out.append(("Principal components, ranking, clusters and heat map", why))
            return replace(findings, left_out=tuple(left_out))
        ranked = part("Ranking", lambda: ask(ranking_steps.ranking(project)), "ranking")
        findings = replace(findings, ranking=ranked)
        with suppress(InputError):  # A bare matrix has nothing that describes its samples.
            described = ask(group_steps.characteristics(project))
            findings = replace(findings, characteristics=described)
        if roles.kind is SURVIVAL:
            curves = part(
                "Survival curves", lambda: survival_steps.compared(project, ask), "curves"
            )
            findings = replace(findings, curves=curves)
    elif project.model.screens:
        odd = part("Unusual samples", lambda: ask(model_steps.outliers(project)))
        findings = replace(findings, outliers=odd)
    return replace(
        findings,
        components=part("Principal components", lambda: _components(project, ask), "components"),
        clustered=part("Clusters", lambda: _clustered(project, ask, loaded, roles), "clusters"),
        mapped=part("Heat map", lambda: exploring.heat_map(project, ask), "heat-map"),
        left_out=tuple(left_out),
    )


def _overruled(project: Project, ask: Ask) -> tuple[Notice, ...]:
    chosen = project.data.roles
    guarded = project.data.with_roles(
        subject=chosen.subject or None,
        batch=chosen.batch or None,
        roles=tuple(pair for pair in chosen.roles if pair[1] is not Role.FEATURE),
    )
    with suppress(InputError):
        acted = ask(data.roles(project.data)).notices
        told = {(notice.kind, column) for notice in acted for column in notice.columns or ("",)}
        return tuple(
            replace(notice, columns=tuple(filter(None, columns)))
            for notice in ask(data.roles(guarded)).notices
            if notice.about.overruled
            and (columns := [c for c in notice.columns or ("",) if (notice.kind, c) not in told])
        )
    return ()


def _views(project: Project, ask: Ask, *names: str) -> Views:
    """Those that apply."""
    found = {}
    for name in names:
        with suppress(InputError):
            is_whole = name not in OF_MODEL
            found[name] = (VIEWS[name](project, ask),) if is_whole else OF_MODEL[name](project, ask)
    return found


def _judged(project: Project, ask: Ask) -> Judged:
    settings, own = project.evaluation, steps.assessment(project)
    found, learns, rivals, naive = ask(own), not settings.marker, {}, []
    for entry in settings.compared:
        with suppress(InputError):  # It may have suited an earlier outcome.
            if (step := steps.assessment(steps.with_settings(project, entry=entry))) != own:
                rivals[entry] = ask(step)
    # Every further model would be another look at the test set.
    for each in naive_assessments(project, found) if learns and not found.is_test else ():
        with suppress(InputError):
            naive.append((each.title, ask(each.step)))
    wanted = {
        "predictions": not found.kind.has_threshold,
        "each class": learns and len(ask(data.roles(project.data)).classes) > 2,
        **dict.fromkeys(("risk groups", "calibration", "scores", "tree", "added value"), True),
        "comparison": bool(rivals),
        "coefficients": learns,
        "pls": True,
        "chosen": not steps.panel_in_use(project),
    }
    views = _views(
        steps.with_settings(project, compared=tuple(rivals)), ask, *filter(wanted.get, wanted)
    )
    return Judged(
        ask(steps.recipe(project)) if learns else None,
        ask(steps.judged_dataset(project)),
        ask(steps.folds(project)),
        found,
        steps.operating_point(project, ask) if isinstance(found, ClassAssessment) else None,
        tuple(rivals.values()),
        tuple(naive),
        views | (_views(project, ask, "odds ratios") if "coefficients" in views else {}),
        tuple(under_each_answer(project, found, ask)),
    )


def _for_the_bench(project: Project, ask: Ask, judged: Judged) -> Judged:
    if tried.attempts(project):
        with suppress(InputError):
            judged = replace(judged, tried=tried.compare(tried.projects_of(project), ask))
    if "coefficients" in judged.views:
        with suppress(InputError):
            judged = replace(judged, equation=ask(use_steps.equation(project)))
    return judged


def _predicted(project: Project, ask: Ask) -> Predicted:
    found = ask(prediction_steps.predictions(project, ask))
    if found.other_scale and not project.prediction.any_scale:
        raise InputError(found.other_scale)
    return Predicted(found, ask(prediction_steps.verification(project, ask)))


def _clustered(project: Project, ask: Ask, loaded: Loaded, roles: Roles) -> Clustered:
    settings, clusters = project.clustering, ask(clustering_steps.result(project))
    column, groups = clustering_steps.compared_column(project, loaded, roles), None
    if column and not settings.of_features:
        with suppress(InputError):
            groups = ask(clustering_steps.groups(project, column))

    restarted = isinstance(settings.method, Iterative) and len(settings.placed) != settings.k
    return Clustered(
        ask(clustering_steps.survey(project)),
        clusters,
        groups,
        _views(project, ask, "dendrogram", "clusters", "silhouettes"),
        len(ask(clustering_steps.restarts(project)).objectives) if restarted else 0,
    )


def _components(project: Project, ask: Ask) -> Views:
    flat = replace(project, explore=replace(project.explore, pca_as="samples"))
    return _views(flat, ask, "pca") | {"scree": (exploring.scree(flat, ask),)}

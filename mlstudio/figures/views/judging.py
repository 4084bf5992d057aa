"""The figures of a model, each with the table and the words that stand beside it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlstudio.analyses import data, model_steps, scored_steps, use_steps
from mlstudio.analyses import evaluation_steps as steps
from mlstudio.analyses.step import Ask, Step
from mlstudio.core.arrays import Floats
from mlstudio.core.boundary.frame import Frame
from mlstudio.core.evaluation.assessment import Assessment, ClassAssessment
from mlstudio.core.evaluation.error_curves import numbers_of
from mlstudio.core.evaluation.folds import outcome_of
from mlstudio.core.evaluation.operating_point import OperatingPoint
from mlstudio.core.evaluation.permutation import PermutationTest
from mlstudio.core.messages import InputError, prose
from mlstudio.core.outcome import SURVIVAL
from mlstudio.figures import survival
from mlstudio.figures.evaluation import curves, errors, features, tables, use, wording
from mlstudio.figures.evaluation.folds import held_out_blocks
from mlstudio.figures.evaluation.panel import panel_table, size_curve
from mlstudio.figures.marks import Figure
from mlstudio.figures.models.boundary import boundary
from mlstudio.figures.models.scored import held_out_residuals, held_out_scores
from mlstudio.figures.models.tables import branch_table
from mlstudio.figures.models.tree import drawn_tree
from mlstudio.figures.models.wording import accuracy, choice_title, left_out
from mlstudio.figures.result_table import ResultTable
from mlstudio.figures.samples import by_levels
from mlstudio.project.evaluation import Entry, EvaluationSettings
from mlstudio.project.project import Project

Parts = tuple[Figure | ResultTable | str, ...]


def standing(project: Project, ask: Ask) -> Assessment:
    """The assessment, unless a picture of it would pass for a result where there is none."""
    found = ask(steps.assessment(project))
    if not (found.evidence.stands if isinstance(found, ClassAssessment) else found.converged):
        raise InputError(found.verdict)
    return found


def of_classes(project: Project, ask: Ask) -> ClassAssessment:
    if not isinstance(found := standing(project, ask), ClassAssessment):
        raise InputError("This view needs an outcome with classes.")
    return found


def _point(project: Project, ask: Ask) -> OperatingPoint:
    if not standing(project, ask).kind.has_threshold:
        raise InputError("This view needs an outcome with classes.")
    return steps.operating_point(project, ask)


def threshold_figure(kind: str, point: OperatingPoint, settings: EvaluationSettings) -> Figure:
    found = point.found
    if kind == curves.THRESHOLD:
        return curves.rates_by_threshold(found, point.threshold, settings.beta, settings.prevalence)
    if kind == survival.CALIBRATION:
        return survival.calibration_at(point)
    return curves.operating_curve(kind, found, point.counts)


def at_threshold(kind: str, project: Project, ask: Ask) -> Parts:
    point = _point(project, ask)
    return threshold_figure(kind, point, project.evaluation), wording.summary(point.found)


def scores(project: Project, ask: Ask) -> Parts:
    of_classes(project, ask)
    return (held_out_scores(_point(project, ask), ask(scored_steps.leftover(project))),)


def tree(project: Project, ask: Ask) -> Parts:
    if not scored_steps.is_tree(project, roles := ask(data.roles(project.data))):
        raise InputError("This model is no decision tree.")
    found, classes = ask(scored_steps.tree(project)), roles.classes
    note = "Grown on all training samples. Its counts flatter it: go by the held-out score."
    keys = by_levels("", np.arange(len(classes)), classes).legend
    return replace(drawn_tree(found, classes), legend=keys), note, branch_table(found, classes)


def residuals(project: Project, ask: Ask) -> Parts:
    if isinstance(found := standing(project, ask), ClassAssessment):
        raise InputError("Residuals need an outcome that is a number.")
    return (held_out_residuals(found),)


def predictions(project: Project, ask: Ask) -> Parts:
    return (errors.predicted_against_observed(standing(project, ask)),)


def each_class(project: Project, ask: Ask) -> Parts:
    return (curves.each_class(of_classes(project, ask)),)


def matrix(project: Project, ask: Ask) -> Parts:
    point = _point(project, ask)
    return (curves.confusion_map(point.found.classes, point.counts),)


def calibration(project: Project, ask: Ask) -> Parts:
    if (found := of_classes(project, ask)).reliability is None:
        raise InputError("This learner’s scores are not probabilities.")
    return (curves.calibration(found.reliability, found.classes[found.positive]),)


def tested(project: Project, ask: Ask) -> PermutationTest:
    if np.isnan((test := ask(steps.permutation_test(project))).p):
        raise InputError("There is no score to compare with chance.")
    return test


def permutations(project: Project, ask: Ask) -> Parts:
    kind = standing(project, ask).kind
    return (errors.chance(tested(project, ask), kind),)


def grid(project: Project, ask: Ask) -> Parts:
    numbers = numbers_of(project.model.learner_for(ask(data.roles(project.data)).kind))
    if len(numbers) < 2:
        raise InputError("This learner does not have two parameters to vary.")
    names = numbers[0].name, numbers[1].name
    return (errors.error_grid(ask(steps.parameter_grid(project, names))),)


def sample_size(project: Project, ask: Ask) -> Parts:
    caption = "While the held-out error still falls, more samples would help."
    return (errors.error_curve(ask(steps.learning_curve(project)), caption=caption),)


def coefficients(project: Project, ask: Ask) -> Parts:
    if (found := ask(steps.weights(project))) is None:
        raise InputError(
            "This model has no coefficients. “Importance of features” suits any learner."
        )
    if ask(data.roles(project.data)).kind is SURVIVAL:
        given = ask(steps.proportionality(project)), ask(data.dataset(project.data)).features
        return survival.forest(found, *given), survival.hazard_table(found)
    scaled = project.data.preparation.scale == "z"
    return features.weight_bars(found, scaled), features.weight_table(found, scaled)


def importance(project: Project, ask: Ask) -> Parts:
    found, kind = ask(steps.importance(project)), ask(data.roles(project.data)).kind
    return features.importance_bars(found, kind), features.importance_table(found, kind)


def chosen(project: Project, ask: Ask) -> Parts:
    if not (found := ask(steps.assessment(project)).chosen):
        raise InputError("No features were selected.")
    return features.chosen_bars(found), features.chosen_table(found)


def latent(project: Project, ask: Ask) -> Parts:
    if not steps.judges_pls(project, ask(data.roles(project.data)).kind):
        raise InputError("This model is no PLS-DA.")
    found = ask(steps.latent(project))
    return features.scores_plot(found), features.vip_table(found)


def folds(project: Project, ask: Ask) -> Parts:
    dealt, dataset = ask(steps.folds(project)), ask(steps.judged_dataset(project))
    return (held_out_blocks(dealt, outcome_of(dataset)),)


def odds_ratios(project: Project, ask: Ask) -> Parts:
    found = ask(use_steps.odds_ratios(project))
    return use.odds_figure(found, project.data.preparation.scale == "z"), use.odds_table(found)


def added_value(project: Project, ask: Ask) -> Parts:
    if not project.evaluation.beyond:
        raise InputError(
            "Choose what is known already, such as age, sex or an existing score, to see "
            "whether the other features add to it. To ask of one marker alone, select it and "
            "the known columns in the Data dock, right-click, and ignore the other features."
        )
    found = ask(use_steps.added(project))
    both = [each for each in (found.base, found.together) if isinstance(each, ClassAssessment)]
    drawn = [curves.compared(both, [each.title for each in both])] if both else []
    return *drawn, use.gain_text(found), use.gain_table(found)


def rivals(project: Project, entries: Sequence[Entry]) -> list[Step[Assessment]]:
    """The project's own model comes first."""
    others = (steps.with_settings(project, entry=entry) for entry in entries)
    return list(map(steps.assessment, (project, *others)))


def compared(project: Project, ask: Ask) -> Parts:
    wanted = rivals(project, project.evaluation.compared)
    models, p = list(map(ask, wanted)), ask(steps.paired_p_values(project, wanted))
    titles = [found.title for found in models]
    return *side_by_side(models, titles, p), "The best of several is partly luck."


def side_by_side(
    models: Sequence[Assessment], titles: Sequence[str], p: Floats | None = None
) -> Parts:
    result = tables.comparison(models, titles, p)
    classifiers = [found for found in models if isinstance(found, ClassAssessment)]
    return (curves.compared(classifiers, titles), result) if classifiers else (result,)


def risk_groups(project: Project, ask: Ask) -> Parts:
    if standing(project, ask).kind is not SURVIVAL:
        raise InputError("This view needs an outcome with a time to an event.")
    return (survival.risk_groups(steps.operating_point(project, ask)),)


def on_two_axes(frame: Frame, *, playing: bool) -> str:
    """The caption of a printed boundary."""
    score = accuracy(frame, scores=playing)
    edited = "From the playground: the points may be simulated or edited." if playing else ""
    scope = "A model fitted on these axes alone."
    return prose(scope, score and f"{score}.", *left_out(frame.plane), edited)


def regions(project: Project, ask: Ask) -> Figure:
    """The learner refitted on two axes."""
    own, choice = model_steps.own_plane(project, ask), project.model.classifier
    frame = ask(model_steps.frame(project, own, choice, coarse=False))
    caption = on_two_axes(frame, playing=project.model.playing)
    figure = boundary(frame, frame.plane, linked=False)
    return replace(figure, title=choice_title(choice), caption=caption)


def panel_in_use(project: Project, ask: Ask) -> Parts:
    if not (step := steps.panel_in_use(project)):
        raise InputError("This model uses no panel.")
    return replace(size_curve(ask(step)), hint=""), panel_table(ask(step))

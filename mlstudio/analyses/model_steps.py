"""The steps behind the Classify and Regress docks."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from mlstudio.analyses import data, explore
from mlstudio.analyses.step import Ask, Step
from mlstudio.core.arrays import Ints
from mlstudio.core.boundary.curve import FittedCurve, as_dataset, curve_of
from mlstudio.core.boundary.frame import Frame, frame_of
from mlstudio.core.boundary.plane import AxisChoice, Drawn, Plane, draw_samples, plane_of
from mlstudio.core.boundary.playground import Playground, in_playground
from mlstudio.core.boundary.regions import COARSE, FINE
from mlstudio.core.dataset import Dataset
from mlstudio.core.evaluation.assessment import Assessment, assess
from mlstudio.core.evaluation.cross_validation import hold_out
from mlstudio.core.evaluation.error_curves import Errors, parameter_errors
from mlstudio.core.evaluation.folds import make_folds
from mlstudio.core.evaluation.prepared_fold import prepare_fold
from mlstudio.core.evaluation.recipe import Recipe
from mlstudio.core.evaluation.schemes import Resampling, Scheme
from mlstudio.core.evaluation.selection import PCA
from mlstudio.core.learners.catalogue import BEST, LEARNERS
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.core.learners.verdicts import GivenOutcomes, Outliers, give_outcomes, rank_outliers
from mlstudio.core.messages import InputError
from mlstudio.core.preparation.overview import Prepared
from mlstudio.core.preparation.steps import Preparation
from mlstudio.core.projection.pca import Components, principal_components
from mlstudio.project.project import Project


def pictured(project: Project) -> Hashable:
    """All that the pictures depend on."""
    return project.fitted_part, project.model, project.evaluation.resampling


def shows_own_samples(project: Project) -> bool:
    return not (project.model.playing and project.model.playground.toy)


def drawn(project: Project) -> Step[Drawn]:
    dataset, preparation = data.dataset(project.data), project.data.preparation
    return Step(draw_samples, dataset, preparation, usable(project), project.seed, _used(project))


def _used(project: Project) -> Step[tuple[str, ...]] | tuple[()]:
    """The learner is no argument, so its sliders stay live."""
    if (rule := project.ranking.selection) is None or rule.method == PCA:
        return ()
    recipe = Recipe(LearnerChoice(BEST), project.data.preparation, rule, seed=project.seed)
    return Step(_selected, data.dataset(project.data), project.evaluation.resampling, recipe)


def _selected(dataset: Dataset, resampling: Resampling, recipe: Recipe) -> tuple[str, ...]:
    """The features of the model that learns from all training samples, and their columns."""
    with suppress(InputError):  # The evaluation says why there is no such model.
        folds = make_folds(dataset, resampling, False, recipe.seed)
        prepared = prepare_fold(dataset, folds, recipe, folds.everything)
        fitted, kept = prepared.fitted, prepared.select(prepared.training.y)
        if kept and kept.columns is not None:
            features = fitted.features.named(fitted.sources[kept.columns])
            return *features, *(fitted.names[column] for column in kept.columns)
    return ()


def components_of(prepared: Prepared, used: tuple[str, ...]) -> Components:
    kept = np.isin(prepared.names, used)
    return principal_components(prepared.x[:, kept] if kept.any() else prepared.x)


def plane(project: Project, axes: tuple[AxisChoice, ...]) -> Step[Plane]:
    components = explore.components(project.data)
    if (used := _used(project)) or project.data.without_batches:
        components = Step(components_of, data.prepared(project.data), used)
    needed = components if any(isinstance(axis, int) for axis in axes) else None
    return Step(plane_of, drawn(project), axes, project.data.preparation, needed)


def playground(project: Project) -> Playground | None:
    """Outcomes are hidden only while a learner can use the samples that lack one."""
    model = project.model
    if not model.playing:
        return None
    semi_supervised = LEARNERS[model.classifier.key].uses_unlabelled
    return model.playground if semi_supervised else replace(model.playground, known=1.0)


def frame(
    project: Project,
    own: Step[Plane] | None,
    choice: LearnerChoice,
    *,
    coarse: bool,
    squared: bool = False,
) -> Step[Frame]:
    """`own` is None for a toy set, which is made within the step so that its sliders are live."""
    problem = project.model.problem if choice.key == project.model.classifier.key else None
    size = COARSE if coarse else FINE
    return Step(_frame, own, playground(project), choice, problem, size, squared, project.seed)


def own_plane(project: Project, ask: Ask) -> Step[Plane] | None:
    """The user's samples on the chosen axes; None while a toy set stands in for them."""
    if not shows_own_samples(project):
        return None
    return plane(project, ask(drawn(project)).axes(project.model.axes))


def outliers(project: Project) -> Step[Outliers]:
    """The share to flag is no argument, so its slider refits nothing here."""
    return Step(
        rank_outliers, *_on_all_features(project, project.model.classifier.without("share"))
    )


def given_outcomes(project: Project) -> Step[GivenOutcomes]:
    return Step(give_outcomes, *_on_all_features(project, project.model.classifier))


def closest_feature(project: Project) -> Step[str]:
    return Step(Drawn.closest_to_outcome, drawn(project))


def curve(project: Project, line: Step[Plane]) -> Step[FittedCurve]:
    return Step(curve_of, line, project.model.regressor, project.seed, project.model.refits)


def curve_errors(project: Project, line: Step[Plane]) -> Step[Errors]:
    """Of the one-feature model, over the whole range of its complexity."""
    name = LEARNERS[project.model.regressor.key].complexity
    samples = _validation(project, line, project.model.regressor.without(name))
    return Step(parameter_errors, *samples, (name,))


def curve_assessment(project: Project, line: Step[Plane]) -> Step[Assessment]:
    dataset, folds, recipe = _validation(project, line, project.model.regressor)
    return Step(assess, dataset, folds, Step(hold_out, dataset, folds, recipe), ())


def _validation(project: Project, line: Step[Plane], choice: LearnerChoice) -> tuple[Hashable, ...]:
    dataset = Step(as_dataset, line)
    recipe = Recipe(choice, Preparation(scale=project.data.preparation.scale), seed=project.seed)
    return dataset, Step(make_folds, dataset, Resampling(), False, project.seed), recipe


def _on_all_features(project: Project, choice: LearnerChoice) -> tuple[Hashable, ...]:
    dataset, preparation = data.dataset(project.data), project.data.preparation
    return dataset, preparation, choice, usable(project), project.seed


def usable(project: Project) -> Step[Ints | None] | None:
    """Pictures help to choose a model, so they never show a test set."""
    resampling = project.evaluation.resampling
    if resampling.scheme is not Scheme.SPLIT:
        return None
    return Step(_outside_test_set, data.dataset(project.data), resampling, project.seed)


def _outside_test_set(dataset: Dataset, resampling: Resampling, seed: int) -> Ints | None:
    return (
        make_folds(dataset, resampling, False, seed).everything.train if dataset.outcome else None
    )


def _frame(
    own: Plane | None,
    edits: Playground | None,
    choice: LearnerChoice,
    problem: int | None,
    size: int,
    squared: bool,
    seed: int,
) -> Frame:
    points = in_playground(own, edits, seed)
    return frame_of(points.squared() if squared else points, choice, problem, size, seed)

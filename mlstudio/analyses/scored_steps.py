"""The steps behind the pictures of the model that is scored."""

import numpy as np

from mlstudio.analyses import data, model_steps
from mlstudio.analyses import evaluation_steps as steps
from mlstudio.analyses.ranking_steps import samples_in_view
from mlstudio.analyses.step import Step
from mlstudio.core.arrays import Floats
from mlstudio.core.boundary.insights import Branches
from mlstudio.core.boundary.plane import Dimension
from mlstudio.core.dataset import Dataset
from mlstudio.core.evaluation.assessment import ClassAssessment
from mlstudio.core.evaluation.explanation import final_model
from mlstudio.core.evaluation.folds import Folds
from mlstudio.core.evaluation.prepared_fold import prepare_fold
from mlstudio.core.evaluation.recipe import Recipe
from mlstudio.core.learners.hidden_markov import states_of
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.core.learners.trees import ID3, TREE, DecisionTree
from mlstudio.core.preparation.formulas import formulas_of
from mlstudio.core.preparation.overview import prepare_all
from mlstudio.core.projection.pca import Components, left_over
from mlstudio.core.sequences.states import States
from mlstudio.project.project import Project
from mlstudio.study.roles import Roles


def leftover(project: Project) -> Step[Floats]:
    """Of all features: those that the outcome selected would part the classes even in noise."""
    dataset, own = steps.judged_dataset(project), project.data
    prepared, settings = data.prepared(own), project.evaluation
    if is_locked := settings.test_set == "split" and not settings.test_is_open:
        dataset = samples_in_view(project)
    if is_locked or steps.test_table(project):
        prepared = Step(prepare_all, own.preparation, dataset)
    components = Step(model_steps.components_of, prepared, ())
    return Step(_leftover, dataset, components, steps.assessment(project))


def _leftover(dataset: Dataset, components: Components, found: ClassAssessment) -> Floats:
    order = np.argsort(dataset.rows)
    positions = order[np.searchsorted(dataset.rows, found.rows, sorter=order)]
    scores = found.sweep.scores
    if found.reliability:
        scores = np.log((scores + 1e-6) / (1 + 1e-6 - scores))
    return left_over(components.scores[positions], scores)


def is_tree(project: Project, roles: Roles) -> bool:
    entry = project.entry_for(roles.kind)
    return isinstance(entry, LearnerChoice) and entry.key in (TREE.key, ID3.key)


def tree(project: Project) -> Step[Branches]:
    return Step(_tree, *steps.weights(project).arguments[:3])


def _tree(dataset: Dataset, folds: Folds, recipe: Recipe) -> Branches:
    """Of the model that learns from all samples but those of a test set."""
    prepared = prepare_fold(dataset, folds, recipe, folds.everything)
    final, fitted, span = final_model(prepared), prepared.fitted, (0.0, 1.0)
    assert isinstance(final.model, DecisionTree)
    centres, spread = formulas_of(fitted, prepared.train[:1]).centres, fitted.spread
    columns = [
        (Dimension(name, fitted.preparation.axis_label(name), span, centres[at], spread[at]), 0)
        for at, name in enumerate(fitted.names[: fitted.numeric_count])
    ]
    for each in fitted.indicators:
        name, levels = fitted.features.names[each.feature], each.levels(fitted.features)
        columns += [(Dimension(name, name, span, levels=(level,)), 0) for level in levels]
    columns = [columns[at] for at in final.columns]
    if final.components:
        columns = [(Dimension(at, "", span), 0) for at in range(final.training.width)]
    return Branches.of(final.model, columns, final.training.x)


def states(project: Project) -> Step[list[States | None]]:
    dataset, usable = data.dataset(project.data), model_steps.usable(project)
    return Step(states_of, dataset, project.model.classifier, usable, project.seed)

"""The steps that take a model to the bench: what it adds, its equation, and one sample's call."""

from dataclasses import replace

import numpy as np

from mlstudio.analyses import data, prediction_steps
from mlstudio.analyses import evaluation_steps as steps
from mlstudio.analyses.step import Step
from mlstudio.core.arrays import Floats
from mlstudio.core.columns import block
from mlstudio.core.dataset import Dataset, Features
from mlstudio.core.evaluation import equation as equations
from mlstudio.core.evaluation import explanation, prediction, pushes
from mlstudio.core.evaluation.added_value import AddedValue, added_value
from mlstudio.core.evaluation.folds import Folds, outcome_of
from mlstudio.core.evaluation.prediction import NewSamples, Scored
from mlstudio.core.evaluation.recipe import Recipe
from mlstudio.core.evaluation.schemes import Rule
from mlstudio.core.messages import InputError
from mlstudio.core.preparation.references import References
from mlstudio.core.preparation.steps import AS_THEY_ARE
from mlstudio.core.table import Kind, Texts
from mlstudio.project.model import ModelSettings
from mlstudio.project.project import Project
from mlstudio.readers.loaded import Loaded
from mlstudio.study.predictions import Predictions, decided
from mlstudio.study.second_file import stacked_features


def added(project: Project) -> Step[AddedValue]:
    dataset, own, entry = steps.judged_dataset(project), project.data, project.evaluation.entry
    tables = data.table(own), steps.test_table(project)
    known = Step(_known, data.dataset(own), *tables, project.evaluation.beyond)
    judged = steps.marker(project, entry) if isinstance(entry, str) else steps.recipe(project)
    plain, alone = Step(_plain, dataset, project.seed), steps.assessment(project)
    return Step(added_value, dataset, steps.folds(project), known, plain, judged, alone)


def _plain(dataset: Dataset, seed: int) -> Recipe:
    return Recipe(ModelSettings().learner_for(outcome_of(dataset).kind), AS_THEY_ARE, seed=seed)


def _known(
    dataset: Dataset, own: Loaded, second: Loaded | None, asked: tuple[str, ...]
) -> Features:
    table, outcome = own.table, outcome_of(dataset)
    places = list(dict.fromkeys(map(table.position, asked)))
    names = tuple(table.names[at] for at in places)
    values = block(table.values, dataset.rows, np.array(places))
    for name, at, column in zip(names, places, values.T, strict=True):
        if name in (outcome.name, outcome.time):
            raise InputError(f"“{name}” is the outcome. Compare with columns such as age or sex.")
        if table.kinds[at] in (Kind.TEXT, Kind.DATE):
            raise InputError(f"“{name}” holds names or dates. Compare with numbers or categories.")
        if len(np.unique(column[~np.isnan(column)])) < 2:
            raise InputError(f"“{name}” is the same in all samples. Compare with another column.")
        if second and name not in second.table:
            raise InputError(f"The test file lacks “{name}”. Add it, or compare without it.")
    if second:
        stacked = stacked_features(dataset, own, second, names)
        return Features(names, stacked.values, stacked.levels)
    levels = {n: tuple(table.levels[at]) for n, at in enumerate(places) if at in table.levels}
    return Features(names, values, levels)


def odds_ratios(project: Project) -> Step[explanation.Weights]:
    return Step(explanation.odds_ratios, *steps.weights(project).arguments)


def _final_fit(project: Project) -> tuple[Step[Dataset], Step[Folds], Step[Recipe]]:
    if name := project.evaluation.marker:
        raise InputError(f"The marker “{name}” is its own score, and needs no model.")
    return data.dataset(project.data), prediction_steps.folds(project), steps.recipe(project)


def equation(project: Project, new: Step[NewSamples] | None = None) -> Step[equations.Equation]:
    """Its threshold comes from predicting some training samples as if they were new."""
    fit, own, settings = _final_fit(project), project.data, project.evaluation
    scored = prediction_steps.scores(project, Step(equations.examples, *fit[:2]))
    unnamed = data.table(own), None
    called = Step(
        decided, fit[0], *unnamed, scored, settings.threshold, settings.beta, settings.horizon
    )
    return Step(_equation, *fit, own.references, new, scored, called, settings.calibrate)


def calculator(project: Project) -> tuple[Step[equations.Equation], Step[Texts] | None]:
    """The equation, with the values and names of any new samples."""
    if project.prediction.file is None:
        return equation(project), None
    new = prediction_steps.new_samples(project)
    return equation(project, new), prediction_steps.new_names(project)


def _equation(
    dataset: Dataset,
    folds: Folds,
    recipe: Recipe,
    references: References,
    new: NewSamples | None,
    scored: Scored,
    called: Predictions,
    calibrated: bool,
) -> equations.Equation:
    by_threshold = called.rule not in (Rule.OWN, Rule.BALANCED)
    calls = called.answers, by_threshold, scored.even, calibrated
    found = equations.equation(dataset, folds, recipe, references, new, *calls)
    return replace(found, outlook=called.outlook)


def new_pushes(project: Project, lines: tuple[int, ...]) -> Step[list[pushes.Pushes]]:
    new = prediction_steps.new_samples(project)
    return Step(pushes.new_pushes, *_final_fit(project), new, lines)


def held_out_pushes(project: Project, row: int) -> Step[pushes.Pushes]:
    samples = steps.judged_dataset(project), steps.folds(project)
    return Step(pushes.held_out_pushes, *samples, _final_fit(project)[2], row)


def needed(project: Project) -> Step[Features]:
    """What a new sample has to bring, with each one's lowest, middle and highest value."""
    if name := project.evaluation.marker:
        own = data.dataset(project.data), data.table(project.data)
        return Step(_ranges, Step(_known, *own, None, (name,)))
    return Step(_ranges, Step(prediction.needed_features, *_final_fit(project)))


def _ranges(features: Features) -> Features:
    values: Floats = features.values
    return replace(features, values=np.nanquantile(values, (0, 0.5, 1), axis=0, method="lower"))

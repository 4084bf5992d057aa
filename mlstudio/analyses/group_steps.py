"""The steps behind the plot by group and the table of characteristics."""

from dataclasses import replace

import numpy as np

from mlstudio.analyses import data
from mlstudio.analyses.factors import factor
from mlstudio.analyses.ranking_steps import samples_in_view
from mlstudio.analyses.step import Step
from mlstudio.core.dataset import Dataset, Term
from mlstudio.core.measurement import FEWEST_OF_A_MATRIX, Measurement
from mlstudio.core.statistics import groups
from mlstudio.core.statistics.filters import COX, FILTERS
from mlstudio.core.statistics.groups import Characteristics, GroupTests
from mlstudio.core.statistics.question import MOST_LEVELS
from mlstudio.core.table import Kind, Role
from mlstudio.project.project import Project
from mlstudio.readers.loaded import Loaded
from mlstudio.study.roles import Roles

_MOST_LINES = 100
_DESCRIBING = (Role.COVARIATE, Role.ANNOTATION, Role.BATCH, Role.TIME, Role.OUTCOME)


def grouped(project: Project) -> Step[Dataset]:
    return Step(
        _grouped, data.table(project.data), data.dataset(project.data), project.explore.group
    )


def tests(project: Project, split: str) -> Step[GroupTests]:
    """By the ranking's test, where that compares groups: a feature has one p in every view."""
    table, samples = data.table(project.data), samples_in_view(project, doubted=True)
    own = Step(_grouped, table, samples, project.explore.group)
    second, key = Step(factor, table, samples, split) if split else None, project.ranking.score
    key = key if key and key != COX.key and FILTERS[key].uses_outcome else None
    given = own, project.data.preparation.before_filling(), second, key, project.ranking.moderated
    return Step(groups.tests_of_groups, *given)


def characteristics(project: Project) -> Step[Characteristics]:
    own, tested = project.data, tests(project, "")
    return Step(_characteristics, data.table(own), data.roles(own), next(tested.inputs()), tested)


def _grouped(loaded: Loaded, dataset: Dataset, name: str | None) -> Dataset:
    """By the outcome, unless another column is named."""
    if name == "":
        return replace(dataset, outcome=None)
    if (
        name is None
        or name not in loaded.table
        or (dataset.outcome and dataset.outcome.classes and name == dataset.outcome.name)
    ):
        return dataset
    return groups.grouped_by(dataset, factor(loaded, dataset, name))


def _characteristics(
    loaded: Loaded, roles: Roles, dataset: Dataset, tested: GroupTests
) -> Characteristics:
    """What describes the samples; and the features too, unless they are a matrix of one kind."""
    table, outcome, terms = loaded.table, dataset.outcome, []
    features = roles.columns(Role.FEATURE)
    is_matrix = (
        dataset.features.measured != Measurement.PLAIN and len(features) >= FEWEST_OF_A_MATRIX
    )
    if is_matrix or len(features) > _MOST_LINES:
        features = [column for column in features if column in table.levels]
    columns = [column for role in _DESCRIBING for column in roles.columns(role)]
    for column in sorted((columns + features)[:_MOST_LINES]):
        name, values = table.names[column], table.values[dataset.rows, column]
        distinct = len(np.unique(values[~np.isnan(values)]))
        if outcome and outcome.classes and name == outcome.name:
            continue
        if table.kinds[column] is Kind.NUMBER and distinct > 2:
            terms.append(Term(name, values))
        elif 0 < distinct <= MOST_LEVELS:
            terms.append(factor(loaded, dataset, name))
    return groups.characteristics(dataset, terms, tested.within.get(""))

"""The steps behind the Features dock. They help to choose a model, so they see no test set."""

from dataclasses import replace

import numpy as np

from mlstudio.analyses import data
from mlstudio.analyses.factors import second_factor
from mlstudio.analyses.model_steps import usable
from mlstudio.analyses.step import Ask, Step
from mlstudio.core.arrays import Ints
from mlstudio.core.dataset import Dataset, Term
from mlstudio.core.evaluation.search import Search, search_features
from mlstudio.core.evaluation.selection import Selection
from mlstudio.core.messages import Notice, counted
from mlstudio.core.notices import NoticeKind
from mlstudio.core.statistics.filters import MODEL
from mlstudio.core.statistics.question import against_called
from mlstudio.core.statistics.ranked import Ranking
from mlstudio.core.statistics.ranking import rank_features
from mlstudio.project.project import Project
from mlstudio.readers.loaded import Loaded
from mlstudio.study.roles import Roles
from mlstudio.study.samples import RowSet, build_dataset, measured_like


def ranking(project: Project, score: str | None = None) -> Step[Ranking]:
    """By the project's score, unless another is given."""
    preparation, own = project.data.preparation, project.ranking
    samples = samples_in_view(project, doubted=True)
    asked = own.against, own.first, own.trend, second(project, score), own.moderated
    return Step(rank_features, samples, preparation.before_filling(), score or own.score, *asked)


def second(project: Project, score: str | None = None) -> Step[Term | None] | None:
    """The factor whose interaction with the outcome is tested. Other scores need it named."""
    name, own = project.ranking.interaction, project.data
    if name == "" or (name is None and (score or project.ranking.score) not in (None, MODEL.key)):
        return None
    samples = samples_in_view(project, doubted=True)
    return Step(second_factor, data.table(own), data.roles(own), samples, name)


def with_against(project: Project, typed: str | None, ask: Ask) -> Project:
    """With the class, as typed, that the ranking sets the positive one against."""
    if typed is None:
        return project
    against = against_called(typed, ask(data.dataset(project.data)).outcome)
    own = replace(project.ranking, against=against, first=None, trend=False)
    return replace(project, ranking=own)


def search(project: Project, rule: Selection | None = None) -> Step[Search]:
    """With the project's wrapper, unless another is given."""
    rule, preparation = rule or project.ranking.search, project.data.preparation
    return Step(search_features, samples_in_view(project), preparation, rule, project.seed)


def samples_in_view(project: Project, doubted: bool = False) -> Step[Dataset]:
    """With `doubted`, the columns that give the outcome away are among the features."""
    whole, kept = data.dataset(project.data), usable(project)
    built = next(whole.inputs())
    return Step(_to_rank, *built.arguments, whole, kept, doubted) if kept or doubted else whole


def _to_rank(
    loaded: Loaded, roles: Roles, excluded: RowSet, whole: Dataset, kept: Ints | None, doubted: bool
) -> Dataset:
    if kept is None and not (doubted and roles.doubted):
        return whole
    roles = roles.with_features(roles.doubted) if doubted else roles
    locked = whole.rows[:0] if kept is None else np.delete(whole.rows, kept)
    dataset = build_dataset(loaded, roles, excluded.plus(locked))
    dataset = measured_like(dataset, whole.features)
    if kept is None:
        return dataset
    text = f"The {counted(len(locked), 'sample')} of the test set are left out here."
    return replace(dataset, notices=(*dataset.notices, Notice(NoticeKind.TEST_LOCKED, text)))

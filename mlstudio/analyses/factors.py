"""Columns that put samples in a few groups, as the second factor of a comparison."""

import numpy as np

from mlstudio.analyses import data
from mlstudio.analyses.step import Step
from mlstudio.core.dataset import Dataset, Term
from mlstudio.core.messages import InputError
from mlstudio.core.statistics.question import MOST_LEVELS
from mlstudio.core.table import Role
from mlstudio.project.data import DataSettings
from mlstudio.readers.loaded import Loaded
from mlstudio.study.roles import Roles

_MOST_LOOKED_AT, _MOST_OFFERED, _MOST_OFFERED_LEVELS = 50, 8, 6
_DESCRIBING = (Role.ANNOTATION, Role.COVARIATE, Role.BATCH, Role.BLOCK, Role.OUTCOME)


def factor(loaded: Loaded, dataset: Dataset, name: str) -> Term:
    column = loaded.table.position(name)
    codes, levels = loaded.table.categories(column)
    whole = Term(loaded.table.names[column], np.where(codes < 0, np.nan, codes), levels)
    return _present(whole.of(dataset.rows))


def _present(term: Term) -> Term:
    """With the levels that its samples have."""
    present = np.unique(term.values[~np.isnan(term.values)])
    values = np.where(np.isnan(term.values), np.nan, np.searchsorted(present, term.values))
    return Term(term.name, values, tuple(term.levels[int(at)] for at in present))


def second_factor(loaded: Loaded, roles: Roles, dataset: Dataset, name: str | None) -> Term | None:
    """Unless one is named, the visits of a trial with two arms: they differ in their change."""
    visits, outcome = roles.study.visits, dataset.outcome
    if visits and (name is None or loaded.table.names[loaded.table.position(name)] == visits.name):
        found = _present(visits.of(dataset.rows))
        if name or (found.levels[1:] and outcome and len(outcome.classes) == 2):
            return found
    if name is None:
        return None
    found = factor(loaded, dataset, name)
    if not 2 <= len(found.levels) <= MOST_LEVELS or (outcome and outcome.name == found.name):
        raise InputError(
            f"“{found.name}” cannot be a second factor: that takes a column besides the outcome "
            f"with 2 to {MOST_LEVELS} different values."
        )
    return found


def second_factors(
    own: DataSettings, grouped: Step[Dataset] | None = None
) -> Step[tuple[str, ...]]:
    return Step(_crossed, data.table(own), data.roles(own), grouped or data.dataset(own))


def _crossed(loaded: Loaded, roles: Roles, dataset: Dataset) -> tuple[str, ...]:
    """The columns under each of whose levels two classes or more have several samples."""
    table, outcome, found = loaded.table, dataset.outcome, []
    if not (outcome and outcome.classes):
        return ()
    columns = [column for role in _DESCRIBING for column in roles.columns(role)]
    columns += [column for column in table.levels if roles.of_column[column] is Role.FEATURE]
    for column in columns[:_MOST_LOOKED_AT]:
        term = factor(loaded, dataset, table.names[column])
        if 2 <= len(term.levels) <= _MOST_OFFERED_LEVELS:
            known = ~np.isnan(term.values + outcome.values)
            cells = np.zeros((len(term.levels), len(outcome.classes)))
            np.add.at(cells, (term.values[known].astype(int), outcome.values[known].astype(int)), 1)
            if ((cells > 1).sum(axis=1) > 1).all():
                found.append(term.name)
    return tuple(found[:_MOST_OFFERED])

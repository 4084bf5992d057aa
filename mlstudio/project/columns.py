"""Keeping a project's settings when columns are renamed or go, or rows move."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any

import numpy as np

from mlstudio.core.settings import declared
from mlstudio.project.data import DataSettings
from mlstudio.project.project import Project
from mlstudio.readers.loaded import Loaded
from mlstudio.readers.source import Source
from mlstudio.study.added import AddedColumn
from mlstudio.study.editing.rules import ClassNames
from mlstudio.study.moved_rows import new_places
from mlstudio.study.samples import RowSet

Renewed = dict[DataSettings, DataSettings]
# These hold files, classes, keys, or columns by their first names.
_NOT_COLUMNS = {"path", "source", "rules", "positive", "against", "fixed", "key", "opened"}


def following(project: Project, before: Loaded, after: Loaded, outcome: str | None) -> Project:
    """With the columns' new names, and without the roles of those that have gone. The `outcome`
    so far stays it, whatever would now be guessed, for as long as its samples differ.
    """
    now = {after.work.first_name(name): name for name in after.table.names}
    fates = {name: now.get(before.work.first_name(name)) for name in before.table.names}
    own, roles = project.data, project.data.roles
    if outcome and (name := fates[outcome]):
        values = after.table.values[:, column := after.table.position(name)]
        if not np.fmax.reduce(values) > np.fmin.reduce(values):
            own = own.with_roles(outcome=None, positive=None, numeric_outcome=None)
        else:
            is_there = roles.positive and roles.positive in after.table.categories(column)[1]
            own = own.with_roles(outcome=outcome, positive=roles.positive if is_there else None)
        roles = own.roles
    changes: dict[str, Any] = {"roles": tuple(p for p in roles.roles if fates.get(p[0], True))}
    for part in ("outcome", "subject", "batch", "time"):
        if not fates.get(getattr(roles, part), True):
            changes[part] = None
    if "outcome" in changes:
        changes |= {"positive": None, "numeric_outcome": None}
    for part in ("only_features", "covariates"):
        if names := getattr(roles, part):
            changes[part] = tuple(name for name in names if fates.get(name, True)) or None
    project = replace(project, data=replace(own.with_roles(**changes), added=()))
    project = _renamed(project, {old: new for old, new in fates.items() if new and new != old})
    return replace(project, data=replace(project.data, added=own.added))


def with_classes_renamed(project: Project, rule: ClassNames, positive: str | None) -> Project:
    """Conditions follow the classes. If they are the outcome's, `positive` is the one so far."""
    own, names = project.data, dict(rule.names)

    def renamed(values: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(names.get(value) or value for value in values))

    keep = (
        replace(each, values=renamed(each.values)) if each.column == rule.column else each
        for each in own.rules.keep
    )
    own = replace(own, rules=replace(own.rules, keep=tuple(keep)))
    if positive is None:
        return replace(project, data=own)
    own = replace(own, rules=replace(own.rules, compare=renamed(own.rules.compare)))
    against = project.ranking.against
    ranking = replace(project.ranking, against=names.get(against or "") or against)
    return replace(project, data=own.with_roles(positive=names.get(positive)), ranking=ranking)


def _renamed(held: Any, names: Mapping[str, str]) -> Any:
    if type(held) is str:
        return names.get(held, held)
    if type(held) is tuple:
        return tuple(_renamed(part, names) for part in held)
    if not is_dataclass(held) or isinstance(held, type):
        return held
    free = (f for f in fields(held) if not (declared(f).among or declared(f).parameter))
    parts = (f.name for f in free if f.name not in _NOT_COLUMNS)
    return replace(held, **{name: _renamed(getattr(held, name), names) for name in parts})


def reloaded(
    every: tuple[DataSettings, ...], source: Source, names: Source | None, *tables: Loaded
) -> Renewed:
    """What becomes of each, with these newer files. The tables are the old one and the new."""

    def one(old: DataSettings) -> DataSettings:
        rules = replace(old.rules, feature_file=old.rules.feature_file and names)
        return with_rows_followed(replace(old, source=source, rules=rules), *tables)

    return {each: one(each) for each in every}


def with_rows_followed(own: DataSettings, before: Loaded, after: Loaded) -> DataSettings:
    """Exclusions, named selections and edited cells stay with their samples in a changed file."""
    rules, count = own.rules, before.table.row_count
    gone = {name for name in before.table.names if name not in after.table}
    missing = (
        replace(m, columns=tuple(n for n in m.columns if n not in gone)) for m in rules.missing
    )
    rules = replace(
        rules,
        missing=tuple(each for each in missing if each.columns),
        classes=tuple(each for each in rules.classes if each.column not in gone),
        renamed=tuple(pair for pair in rules.renamed if pair[0] not in gone),
    )
    if not (own.excluded or own.added or rules.edits):
        return replace(own, rules=rules)
    places = new_places(before, after)
    found = places >= 0
    edits = (
        replace(edit, row=int(places[edit.row]))
        for edit in rules.edits
        if edit.row < count and found[edit.row] and edit.column not in gone
    )
    added = (
        AddedColumn.of(
            c.name, places[found], np.nan_to_num(c.values(count)[found], nan=-1), c.levels
        )
        for c in own.added
    )

    def moved(rows: RowSet) -> RowSet:
        return RowSet.of(places[found & np.isin(np.arange(count), rows.rows)])

    return replace(
        own,
        excluded=moved(own.excluded),
        added=tuple(added),
        rules=replace(rules, edits=tuple(edits)),
        reasons=tuple((int(places[row]), why) for row, why in own.reasons if found[row]),
        row_reasons=tuple((moved(rows), why) for rows, why in own.row_reasons),
    )

"""Keeping samples by a condition. The others leave the table, so that no guess sees them."""

from dataclasses import replace

import numpy as np

from mlstudio.core.arrays import Bools, Ints
from mlstudio.core.columns import block
from mlstudio.core.messages import InputError, Notice, counted, listed
from mlstudio.core.notices import NoticeKind
from mlstudio.core.sequences.families import find_families
from mlstudio.core.table import Role, Table, number_text
from mlstudio.readers.loaded import Applied, Loaded
from mlstudio.study.assignment import assign_roles
from mlstudio.study.editing.applying import number_in, without_unused
from mlstudio.study.editing.formula import COMPARISONS
from mlstudio.study.editing.rules import RELATIONS, Keep, TableRules
from mlstudio.study.guesses.controls import find_controls
from mlstudio.study.guesses.profile import Profile
from mlstudio.study.roles import RoleChoices
from mlstudio.study.samples import RowSet


def kept(loaded: Loaded, rules: TableRules, outcome: str | None) -> Loaded:
    """`outcome` is the user's choice, which says whose classes are compared."""
    table, declared = loaded.table, dict(loaded.declared)
    conditions = {("keep", at): each for at, each in enumerate(rules.keep)}
    if rules.compare:
        outcome = outcome or _column_with(loaded, rules.compare)
        conditions["compare", 0] = Keep(outcome, rules.compare)
        declared = {name: role for name, role in declared.items() if role is not Role.OUTCOME}
        declared[_column(loaded, outcome)] = Role.OUTCOME
    left, applied, settled = np.ones(table.row_count, bool), list(loaded.work.applied), []
    qc = np.isin(np.arange(table.row_count), find_controls(Profile(loaded))[0])
    for (part, at), condition in conditions.items():
        condition = _as_written(table, replace(condition, column=_column(loaded, condition.column)))
        meets = _meets(table, condition)
        if not (left & meets).any():
            raise InputError(f"No sample is left where {words(condition)}. Loosen the conditions.")
        applied.append(Applied(part, at, _told(table, condition, left, meets)))
        settled.append((condition.column, condition.relation, condition.values))
        left &= meets
        if (qc & meets).any():  # They belong to a batch, but to no class or sex.
            qc &= meets
    for name, _, _ in settled:
        if not np.ptp(table.values[left, table.position(name)]):
            declared[name] = Role.ANNOTATION  # It is the same for all that are left.
    work = replace(loaded.work, applied=tuple(applied), conditions=tuple(settled))
    work = replace(work, qc=table.values[qc] if qc.any() else None)
    return _only(replace(loaded, declared=declared, work=work), np.flatnonzero(left))


def kept_like(second: Loaded, own: Loaded, only_marks: bool) -> Loaded:
    """A test file loses the samples outside the training table's subgroup; new ones are marked."""
    table, notices = second.table, []
    outside = np.zeros(table.row_count, bool)
    for name, relation, values in own.work.conditions:
        condition = Keep(name, values, relation)
        if name not in table:
            if own.declared.get(name) is not Role.OUTCOME:
                text = f"It has no “{name}”, so it is assumed that {words(condition)} throughout."
                notices.append(Notice(NoticeKind.RULE_LAPSED, text))
            continue
        fails = ~_meets(table, condition)
        if only_marks:
            fails &= ~np.isnan(table.values[:, table.position(name)])
        if count := int(fails.sum()):
            text = f"{counted(count, 'sample is', 'samples are')} outside the subgroup that was "
            text += f"studied, where {words(condition)}, and not scored."
            notices.append(Notice(NoticeKind.OUTSIDE_SUBGROUP, text))
        outside |= fails
    second = replace(second, notices=(*notices, *second.notices))
    if only_marks:
        return replace(second, work=replace(second.work, outside=outside))
    if outside.all():
        raise InputError(f"Nothing in the test file can be scored. {notices[-1].text}")
    return _only(second, np.flatnonzero(~outside))


def among_kept(loaded: Loaded, in_file: RowSet) -> RowSet:
    """Rows of the file as rows of the table."""
    rows = loaded.work.file_rows
    return in_file if rows is None else RowSet.of(np.flatnonzero(np.isin(rows, in_file.rows)))


def words(condition: Keep) -> str:
    values = listed(condition.values, 8).replace("” and ", "” or ")
    if condition.relation not in ("=", "!="):
        values = condition.values[0]
    return f"“{condition.column}” {RELATIONS[condition.relation]} {values}"


def _column(loaded: Loaded, typed: str) -> str:
    shown = {old: new for new, old in loaded.work.first_names.items()}
    return loaded.table.names[loaded.table.position(shown.get(typed, typed))]


def _column_with(loaded: Loaded, classes: tuple[str, ...]) -> str:
    """The likely outcome, unless another column is the only one that has these classes."""
    table, wanted = loaded.table, {name.casefold() for name in classes}
    guessed = assign_roles(loaded, RoleChoices()).outcome
    columns = {*table.levels, *([] if guessed is None else [guessed])}
    having = [c for c in columns if wanted <= set(map(str.casefold, table.categories(c)[1]))]
    if len(having) == 1:
        return table.names[having[0]]
    if guessed is None or (having and guessed not in having):
        raise InputError(
            f"It is not clear which column holds {listed(classes)}. Choose it as the outcome.",
            hint="--target",
        )
    return table.names[guessed]


def _as_written(table: Table, condition: Keep) -> Keep:
    """With the values as the table spells them. One that it lacks is most likely mistyped."""
    name, column = condition.column, table.position(condition.column)
    if condition.relation not in ("=", "!="):
        if column in table.levels or number_in(condition.values[0]) is None:
            raise InputError(f"{words(condition)} needs numbers on both sides. List the classes.")
        return condition
    levels, values = table.categories(column)[1], []
    spelt = {level.casefold(): level for level in levels} | {level: level for level in levels}
    whole = [text for comma in (",", ", ") if (text := comma.join(condition.values)) in spelt]
    for value in whole[:1] or condition.values:
        if column not in table.levels and (number := number_in(value)) is not None:
            value = number_text(number)
        if not (level := spelt.get(value) or spelt.get(value.casefold())):
            raise InputError(f"“{name}” has no value “{value}”, only {listed(levels, 8)}.")
        values.append(level)
    return replace(condition, values=tuple(values))


def _meets(table: Table, condition: Keep) -> Bools:
    """A sample without a value meets no condition."""
    column = table.position(condition.column)
    if condition.relation in ("=", "!="):
        codes, levels = table.categories(column)
        wanted = [(level in condition.values) == (condition.relation == "=") for level in levels]
        return np.array([*wanted, False])[codes]
    return COMPARISONS[condition.relation](table.values[:, column], number_in(condition.values[0]))


def _told(table: Table, condition: Keep, before: Bools, meets: Bools) -> str:
    column, gone = table.position(condition.column), before & ~meets
    text = f"Only samples where {words(condition)} were kept: {(before & meets).sum():,} of "
    text, parts = text + f"{before.sum():,}", []
    if condition.relation in ("=", "!="):
        codes, levels = table.categories(column)
        sizes = np.bincount(codes[gone & (codes >= 0)])
        if np.count_nonzero(sizes) <= 8:
            parts = [f"{sizes[at]:,} “{levels[at]}”" for at in np.flatnonzero(sizes)]
    if unknown := int(np.isnan(table.values[gone, column]).sum()):
        parts.append(f"{unknown:,} with no value")
    return text + (f", leaving out {', '.join(parts)}." if parts else ".")


def _only(loaded: Loaded, rows: Ints) -> Loaded:
    table = loaded.table
    if len(rows) == table.row_count:
        return loaded
    values = block(table.values, rows)
    levels = {at: without_unused(values[:, at], its) for at, its in table.levels.items()}
    if sequences := loaded.sequences:
        letters = sequences.of(rows)
        sequences = replace(sequences, letters=letters, families=find_families(list(letters)))
    work = replace(loaded.work, file_rows=rows, rows_read=table.row_count)
    table = replace(table, values=values, levels=levels)
    return replace(loaded, table=table, sequences=sequences, work=work)

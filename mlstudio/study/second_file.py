"""A test file's samples, put below the training samples so that both are read alike."""

from dataclasses import replace

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.columns import copy_block
from mlstudio.core.dataset import Dataset, Features, Grouping
from mlstudio.core.evaluation.folds import outcome_of
from mlstudio.core.messages import InputError, Notice, counted, listed
from mlstudio.core.notices import NoticeKind
from mlstudio.core.outcome import QUANTITY
from mlstudio.core.table import Kind, Role, Table, Texts
from mlstudio.core.work import result_array
from mlstudio.readers.loaded import Loaded
from mlstudio.study.assignment import assign_roles
from mlstudio.study.guesses.controls import find_controls, told_of
from mlstudio.study.guesses.copies import row_sums
from mlstudio.study.guesses.profile import Profile
from mlstudio.study.roles import RoleChoices, Roles
from mlstudio.study.samples import build_dataset, measured_like


def with_test_samples(
    dataset: Dataset,
    loaded: Loaded,
    roles: Roles,
    second: Loaded,
    choices: RoleChoices,
    retrains: bool = True,
    called: str = "test file",
) -> Dataset:
    """Columns are matched by name. Row r of the test file gets the row id -1 - r.

    One who `retrains` without the subjects that both files share needs some samples left.
    """
    outcome, own, other = outcome_of(dataset), loaded.table, second.table
    times = [own.names[column] for column in roles.columns(Role.TIME)]
    if absent := [name for name in (outcome.name, *times) if name not in other]:
        raise InputError(
            f"The {called} has no column “{absent[0]}”, so its samples cannot be scored. Add "
            f"that column, or give a sample sheet for the {called}."
        )
    if lacking := [name for name in dataset.features.names if name not in other]:
        raise InputError(
            f"The {called} lacks {listed(lacking)}. Add what is missing, or leave it out of the "
            "features."
        )
    second = _without_unscored(second, outcome.name, choices)
    other = second.table
    if times:
        _check_events(outcome.name, own, other, called)
    subject, batch = (
        group.name if group and group.name in own and group.name in other else ""
        for group in (roles.subjects, roles.study.batches)
    )
    subject = "" if subject == batch else subject
    terms = tuple((term.name, term.role) for term in dataset.adjusted if term.name in other)
    terms += tuple((name, Role.TIME) for name in times)
    described = filter(None, [subject, batch, *dict(terms)])
    names = list(dict.fromkeys([*dataset.features.names, outcome.name, *described]))
    in_names = subject and roles.of_column[own.position(subject)] is not Role.SUBJECT
    old, new = loaded.sequences, second.sequences
    sequences = old.above(dataset.rows, new) if old and new else None
    both = Loaded(_stacked(own, dataset.rows, other, names), sequences=sequences)
    settled = RoleChoices(
        outcome.name,
        roles.positive,
        "" if choices.subject == "" else subject if subject and not in_names else None,
        batch,
        dataset.features.names,
        (*terms, (subject, Role.ID)) if in_names else terms,
        keep_controls=True,
        numeric_outcome=outcome.kind is QUANTITY,
        time="",
    )
    joined = build_dataset(both, assign_roles(both, settled))
    joined = measured_like(joined, dataset.features)
    if joined.subjects and joined.subjects.name == batch:  # A test file may share the batches.
        joined = replace(joined, subjects=None)
    rows = np.r_[dataset.rows, -1 - np.arange(other.row_count)]
    read = (Notice(NoticeKind.TEST_FILE, f"Test file: {notice.text}") for notice in second.notices)
    return _checked(replace(joined, rows=rows, notices=(*dataset.notices, *read)), retrains, called)


def _check_events(name: str, own: Table, other: Table, called: str) -> None:
    """An event that is spelt in another way would pass for a censored follow-up."""
    (_, known), (codes, levels) = (each.categories(each.position(name)) for each in (own, other))
    if new := [levels[at] for at in np.unique(codes[codes >= 0]) if levels[at] not in known]:
        raise InputError(
            f"“{name}” has {listed(new)} in the {called}, but {listed(known)} in the training "
            "file. Write it the same way in both."
        )


def _without_unscored(second: Loaded, outcome: str, choices: RoleChoices) -> Loaded:
    """QC injections, blanks and samples outside the subgroup lose their outcome."""
    table, notices = second.table, second.notices
    rows = [] if second.work.outside is None else np.flatnonzero(second.work.outside).tolist()
    if not choices.keep_controls:
        qc, blanks = find_controls(Profile(second))
        rows += [*qc, *blanks]
        notices += told_of(qc, blanks)
    if not rows:
        return second
    values = table.values.copy()
    values[rows, table.position(outcome)] = np.nan
    return replace(second, table=replace(table, values=values), notices=notices)


def stacked_features(
    dataset: Dataset, loaded: Loaded, second: Loaded, names: tuple[str, ...]
) -> Features:
    """These columns of the dataset's samples and, below them, of the second file's."""
    both = _stacked(loaded.table, dataset.rows, second.table, list(names))
    levels = {at: tuple(texts) for at, texts in both.levels.items()}
    old, new = dataset.features.sequences, second.sequences
    sequences = Texts.of([*old, *new.letters]) if old and new else None
    own = dataset.features
    qc = own.qc if names == own.names else None
    return replace(own, names=names, values=both.values, levels=levels, sequences=sequences, qc=qc)


def _stacked(own: Table, rows: Ints, other: Table, names: list[str]) -> Table:
    here, there = ([table.position(name) for name in names] for table in (own, other))
    values = result_array((len(rows) + other.row_count, len(names)), "F")
    copy_block(values[: len(rows)], own.values, rows, np.array(here, np.intp))
    copy_block(values[len(rows) :], other.values, None, np.array(there, np.intp))
    levels = {}
    for at, (a, b) in enumerate(zip(here, there, strict=True)):
        if a in own.levels:
            values[:, at], levels[at] = _shared_levels(own.categories(a), rows, other.categories(b))
        elif b in other.levels and not np.isnan(other.values[:, b]).all():
            raise InputError(
                f"“{names[at]}” holds numbers in the training file but words in the other. "
                "Write it the same way in both."
            )
    kinds = tuple(own.kinds[a] if a in own.levels else Kind.NUMBER for a in here)
    return Table(tuple(names), kinds, values, levels)


def _shared_levels(
    own: tuple[Ints, tuple[str, ...]], rows: Ints, other: tuple[Ints, tuple[str, ...]]
) -> tuple[Floats, Texts]:
    levels = list(dict.fromkeys([*own[1], *other[1]]))
    if list(own[1]) == sorted(own[1]):  # Or else the user has ordered them.
        levels.sort()
    position = {level: at for at, level in enumerate(levels)}
    parts = [
        np.array([*map(position.__getitem__, names), np.nan])[codes]
        for codes, names in ((own[0][rows], own[1]), other)
    ]
    return np.concatenate(parts), Texts.of(levels)


def _with_repeats(dataset: Dataset) -> Grouping | None:
    """Equal rows are one subject if they are far commoner across the files than within training.

    With few or coarse features, no single pair would show that.
    """
    values, external, subjects = dataset.features.values, dataset.rows < 0, dataset.subjects
    sums = row_sums(values, range(values.shape[1]))
    trained = np.unique(sums[~external])
    by_chance = 1 - len(trained) / (~external).sum()
    if np.isin(sums[external], trained).mean() <= 0.2 + 4 * by_chance:
        return subjects
    repeats = Grouping.by("copies", sums)
    return subjects.joined(repeats) if subjects else repeats


def _checked(dataset: Dataset, retrains: bool, called: str) -> Dataset:
    outcome, external = outcome_of(dataset), dataset.rows < 0
    taught, asked = (np.unique(outcome.values[part]) for part in (~external, external))
    asked, notices = asked[~np.isnan(asked)], []
    if not len(asked):
        raise InputError(f"“{outcome.name}” is empty in the {called}, so nothing can be scored.")
    if outcome.classes and (new := [outcome.classes[int(c)] for c in np.setdiff1d(asked, taught)]):
        if len(new) == len(asked):
            raise InputError(
                f"The {called}'s classes, {listed(new)}, are none of the training file's. Spell "
                "them the same way in both."
            )
        text = f"The {called} has {listed(new)}, which training lacks and no model can predict."
        notices.append(Notice(NoticeKind.ABSENT_CLASS, text))
    subjects, values = _with_repeats(dataset), dataset.features.values
    tested = np.bincount(subjects.codes, external)[subjects.codes] > 0 if subjects else external
    left = outcome.values[~tested]
    same = np.array_equal(values[external], values[~external], equal_nan=True)
    if same or (retrains and len(np.unique(left[~np.isnan(left)])) < min(2, len(taught))):
        text = f"The {called} repeats the training samples or their subjects."
        notices.append(Notice(NoticeKind.TEST_REPEATS, text))
        subjects = None
    elif shared := int((tested & ~external).sum()):
        text = (
            f"Training leaves out {counted(shared, 'sample')} whose subject, or whose copy, is in "
            f"the {called}."
        )
        notices.append(Notice(NoticeKind.SUBJECTS, text))
    return replace(dataset, subjects=subjects, notices=(*dataset.notices, *notices))

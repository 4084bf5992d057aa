"""Recognising samples that come from one subject."""

import re
from collections.abc import Sequence

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.dataset import Grouping
from mlstudio.core.table import Kind, Role
from mlstudio.readers.lexicon import Hint, is_run_order
from mlstudio.study.guesses import resemblance
from mlstudio.study.guesses.draft import Draft
from mlstudio.study.guesses.leaks import MOST_VALUES
from mlstudio.study.guesses.likeness import Likeness
from mlstudio.study.guesses.profile import Profile
from mlstudio.study.guesses.stems import FEWEST_SUBJECTS, by_name, count_classes, in_stems

_POSSIBLE = (Hint.NONE, Hint.ID, Hint.GROUP)  # Names that do not rule subjects out.


def choose(
    draft: Draft, y: Floats | None, outcome: int | None, likeness: Likeness
) -> Grouping | None:
    profile = draft.profile
    columns = _columns_among(profile, draft.free(profile.discrete), y, outcome)
    chosen = draft.having(Role.SUBJECT)
    if draft.choices.subject == "":
        draft.give(columns, Role.ID)
        return None
    draft.give_by_name(columns, Role.ID)
    found: Grouping | None
    if chosen:
        found = _in_chosen_column(profile, chosen[0])
    elif columns:
        # Of mice and the samples taken from them, the mice are the wider unit.
        column = min(columns, key=profile.level_count)
        found, is_plain_id = profile.groups(column), profile.hint(column) is Hint.ID
        if is_plain_id and y is not None and resemblance.only_counts(found, likeness, y):
            return None
        draft.give([column], Role.SUBJECT)
    elif draft.loaded.is_fasta:  # Its names follow no custom. The sequences show what is alike.
        found = None
    else:
        found = _in_ids_or_values(draft, y, outcome, likeness)
    if found is None or found.count == draft.table.row_count:
        return None
    if y is None or chosen:
        return found
    return resemblance.renumbered_by_class(profile, found, likeness, y) or found


def _in_ids_or_values(
    draft: Draft, y: Floats | None, outcome: int | None, likeness: Likeness
) -> Grouping | None:
    profile = draft.profile
    ids = sorted(draft.having(Role.ID), key=lambda c: profile.hint(c) != Hint.SUBJECT)
    found = next(filter(None, (_in_identifiers(profile, c, y) for c in ids)), None)
    if outcome is None:
        return found
    columns = draft.hinted(*_POSSIBLE)
    found = resemblance.by_resemblance(profile, found, ids, columns, likeness, y, outcome)
    if found and (column := draft.table.position(found.name)) in columns:
        draft.give([column], Role.SUBJECT)
    elif found and y is not None and resemblance.is_factorial(profile, found, likeness, y):
        return None
    return found


def _in_chosen_column(profile: Profile, column: int) -> Grouping:
    """Where the user points at IDs that all differ, the subject is some part of them."""
    table = profile.table
    found = profile.groups(column)
    if found.count < table.row_count or column not in table.levels:
        return found
    if stems := in_stems(table, column, None):
        return stems
    numbers = [re.sub(r"\D", "", name) or name for name in table.levels[column]]  # N7 and T7.
    return by_name(table, column, numbers)


def _columns_among(
    profile: Profile, free: Sequence[int], classes: Floats | None, outcome: int | None
) -> list[int]:
    """The columns that are named like subjects, or else those that read like them."""
    # "Patient: yes or no" is a category.
    named = [c for c in free if profile.hint(c) is Hint.SUBJECT and profile.level_count(c) > 2]
    return named or [
        column
        for column in free
        if profile.hint(column) in _POSSIBLE
        and profile.kind(column) in (Kind.CATEGORY, Kind.TEXT)
        and _reads_as_subjects(profile, column, classes, outcome)
    ]


def _reads_as_subjects(
    profile: Profile, column: int, classes: Floats | None, outcome: int | None
) -> bool:
    """For a column of categories whose name does not say that they are subjects."""
    count = profile.level_count(column)
    if _is_called_id(profile, column):
        return count >= FEWEST_SUBJECTS
    if outcome is None or count < 3:
        return False
    class_count = 1 if classes is None else count_classes(classes)
    is_square = count > class_count and count * class_count == profile.table.row_count
    if classes is not None and profile.describes(column) and is_square:
        # One sample of each class for every value, as with the donors of a paired design.
        cells = profile.table.values[:, column] * (np.nanmax(classes) + 1) + classes
        return len(np.unique(cells)) == len(classes)
    if profile.hint(column) is Hint.ID:
        enough = count >= max(FEWEST_SUBJECTS, 2 * class_count)
    else:  # Many codes such as M01 and M02, or yet more names.
        levels = profile.table.levels[column]
        coded = all(re.search(r"\d", levels[at]) for at in range(min(count, 50)))
        coded |= MOST_VALUES < count <= profile.table.row_count / 2
        enough = coded and count >= max(8, 3 * class_count)
    outcomes = profile.table.values[:, outcome]
    return enough and resemblance.keeps_to_one_outcome(profile.groups(column), outcomes)


def _in_identifiers(profile: Profile, column: int, classes: Floats | None) -> Grouping | None:
    """Subjects from IDs that come more than once, or that share a stem."""
    table = profile.table
    if column not in table.levels:
        return _repeated(profile, column, classes)
    if len(table.levels[column]) == table.row_count:
        return in_stems(table, column, classes)
    repeated = _repeated(profile, column, classes)
    if repeated and profile.hint(column) is Hint.SUBJECT:
        return repeated
    return in_stems(table, column, classes) or repeated


def _is_called_id(profile: Profile, column: int) -> bool:
    name = profile.words(column)
    return profile.hint(column) is Hint.SUBJECT or name in (["id"], ["identifier"])


def _repeated(profile: Profile, column: int, classes: Floats | None) -> Grouping | None:
    found, name = profile.groups(column), profile.words(column)
    if not FEWEST_SUBJECTS <= found.count < profile.table.row_count or is_run_order(name):
        return None
    if _is_called_id(profile, column):
        return found
    if classes is None:
        return found if name[-1:] == ["id"] else None
    # Numbers that start again in each class or batch only count its members.
    restarts = profile.numeric[column] and (np.diff(found.codes) < 0).any()
    by_chance = found.varying(np.random.default_rng(0).permutation(classes)).sum()
    counting = restarts and found.varying(classes).sum() >= by_chance / 2
    return None if counting else found

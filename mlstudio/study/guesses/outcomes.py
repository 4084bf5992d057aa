"""Guessing the outcome, its classes and the positive one."""

import re
from collections.abc import Sequence
from itertools import compress

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.messages import InputError, listed
from mlstudio.core.table import Kind, Role
from mlstudio.readers import lexicon
from mlstudio.readers.lexicon import Hint, words
from mlstudio.readers.spelling import DATE
from mlstudio.study.guesses import follow_up
from mlstudio.study.guesses.draft import Draft
from mlstudio.study.guesses.profile import Profile
from mlstudio.study.roles import RoleChoices

MOST_CLASSES = 200
MOST_CODES = 10  # A numeric outcome with more different values is a quantity.

# How likely a column is to be the outcome, by its name. A first or last place adds up to 1.
_OF_WORDS = {
    Hint.OUTCOME: 8, Hint.GROUP: 5, Hint.RESPONSE: 3, Hint.NONE: 2, Hint.SERIES: 0.5,
    Hint.COVARIATE: 0.2, Hint.PLACE: 0.1,
}  # fmt: skip


def choose(draft: Draft) -> int | None:
    found, profile, choices = draft.having(Role.OUTCOME), draft.profile, draft.choices
    times = draft.having(Role.TIME) + follow_up.named_times(profile, draft.free(draft.describing))
    if not found and not choices.outcome:
        found = _likeliest(profile, draft.free(draft.columns))
        event = follow_up.event_of(profile, times, draft.free(profile.discrete))
        if event is not None and (choices.time or not found or _outranks(profile, event, found[0])):
            found = [event]
    if choices.outcome == "":
        # Classes that are not to be predicted still must not steer clusters and components.
        draft.give([c for c in found if _holds_codes(profile, c)], Role.ANNOTATION)
        return None
    if not found:
        return None
    draft.give(found[1:], Role.ANNOTATION)
    draft.give(found[:1], Role.OUTCOME)
    follow_up.choose(draft, draft.free(times), found[0])
    return found[0]


def _outranks(profile: Profile, event: int, other: int) -> bool:
    """A table with a follow-up is mostly about that, unless a column is called just “diagnosis”
    or the like, or many samples were not followed.
    """
    name = profile.words(other)
    is_called_so = profile.hint(other) is Hint.OUTCOME and len(name) == 1
    return bool(not is_called_so and profile.known[event] >= 0.7 * profile.known[other])


def _likeliest(profile: Profile, free: Sequence[int]) -> list[int]:
    """The one of the `free` columns that is likeliest by name and place, or none."""
    candidates = [c for c in free if not (profile.measured[c] or profile.markers[c])]
    if not candidates:
        return []
    edges = {free[0]: 0.5, free[-1]: 1.0}
    # A sample sheet usually starts with what the study is about.
    if described := [c for c in candidates if profile.describes(c) and profile.distinct[c] > 1]:
        edges = {free[-1]: 0.3, described[0]: 0.5}
    if profile.omics:  # Of thousands of measurements, only those at an edge or in front can be it.
        kept = {*edges, *described, *profile.discrete}
        candidates = [c for c in candidates if c in kept or c < 10]
    scores = {
        column: score + edges.get(column, 0) * min(score, 1)
        for column in candidates
        if (score := _score(profile, column, column in edges))
    }
    best = sorted(scores, key=scores.__getitem__, reverse=True)[:1]
    if best and profile.hint(best[0]) is Hint.NONE and _follows(profile, free, best[0]):
        return [free[-1]]
    return best


def _follows(profile: Profile, free: Sequence[int], classes: int) -> bool:
    """Whether the last column is what came of those classes: a yes or no, or a dose's response."""
    last = free[-1]
    if profile.omics or last == classes or not profile.numeric[last]:
        return False
    if not profile.whole[last]:
        return len(free) == 3 and ["dose"] in map(profile.words, free[:-1])
    pairs = profile.table.values[profile.rows][:, [classes, last]]
    return profile.distinct[last] == 2 < len(np.unique(pairs, axis=0)) == profile.distinct[classes]


def _score(profile: Profile, column: int, at_edge: bool) -> float:
    count = profile.level_count(column)
    is_dated = sum(bool(re.fullmatch(DATE, x)) for x in profile.first_levels(column)) > count / 2
    if (
        count < 2
        or is_dated
        or profile.kind(column) is Kind.DATE
        or _is_of_the_assay(profile, column)
    ):
        return 0
    if profile.numeric[column]:
        return _numeric_score(profile, column, at_edge)
    hint = profile.hint(column)
    named = hint in (Hint.OUTCOME, Hint.GROUP)
    if count > (MOST_CLASSES if named else 30) or profile.mostly_unique(column):
        return 0
    if not named and (column in profile.calls or not _has_two_groups(profile, column)):
        return 0
    known = profile.known[column] / len(profile.rows)
    # Classes are called something. Codes such as C1 and C2 number cages and plates.
    is_coded = not named and profile.is_coded(column)
    is_unit = not named and profile.is_named_as_unit(column)
    if is_unit or (is_coded and profile.known[column] < 3 * count):
        return 0.1
    known *= not is_coded
    is_plain = profile.words(column) in (["group"], ["condition"])
    return (_OF_WORDS.get(hint, 0) + is_plain) * (0.5 + known / 2) * (1 - min(count, 30) / 60)


def _has_two_groups(profile: Profile, column: int) -> bool:
    """As against one word with a few stray cells."""
    values = profile.values(column)
    sizes = np.unique(values[~np.isnan(values)], return_counts=True)[1]
    return bool((sizes > 1).sum() > 1 or sizes.sum() < 10)


def _is_of_the_assay(profile: Profile, column: int) -> bool:
    """Wells, an instrument's warnings, and the analytes of a long table that was left as it is."""
    names = profile.table.names
    kinds = [bool(lexicon.WELL_KIND.fullmatch(level)) for level in profile.first_levels(column)]
    if lexicon.CHECK_NAME.search(names[column]) or sum(kinds) > 0.75 * len(kinds):
        return True
    is_analyte = lexicon.ANALYTE_NAME.fullmatch(names[column]) and not profile.numeric[column]
    runs = (
        c for c, name in enumerate(names[:100]) if is_analyte and lexicon.RUN_NAME.fullmatch(name)
    )
    return any(profile.distinct[c] <= profile.known[c] / 2 for c in runs)


def _numeric_score(profile: Profile, column: int, at_edge: bool) -> float:
    coded = _holds_codes(profile, column)
    if profile.omics and not (at_edge or coded or column < 10 or profile.describes(column)):
        return 0
    hint, parts = profile.hint(column), profile.words(column)
    if hint is Hint.OUTCOME and not coded:
        coordinates = parts == ["y"] and ("x" in profile.table or "X" in profile.table)
        quantity = _is_quantity_word(profile, column) and not coordinates
        return quantity * (6 if len(parts) == 1 else 0.9)
    if hint is Hint.RESPONSE and len(parts) == 1:
        return 0.6  # Gives way to a column of classes.
    if not coded:
        return 0
    if hint in (Hint.OUTCOME, Hint.GROUP):
        return _OF_WORDS[hint] - 0.5
    if hint is Hint.SERIES and profile.describes(column):  # A sheet's doses or days.
        return 0.3
    return _unnamed_codes_score(profile, column) if hint is Hint.NONE else 0


def _is_quantity_word(profile: Profile, column: int) -> bool:
    return profile.words(column)[-1] in ("outcome", "target", "response", "y")


def _unnamed_codes_score(profile: Profile, column: int) -> float:
    """Among genotypes or answers on a scale, one more column of the same kind is no outcome."""
    two, last = profile.distinct[column] == 2, column == len(profile.table.names) - 1
    if len(profile.rows) < 10 or not (two or last or column == 0 or profile.describes(column)):
        return 0
    if np.nanmax(profile.values(column)) > 100:  # Colours and serial numbers.
        return 0
    if profile.omics and profile.is_whole_matrix and np.count_nonzero(profile.values(column)) < 3:
        return 0  # A rare taxon.
    alike = profile.numeric & profile.whole & (profile.distinct > 1)
    alike &= profile.distinct <= profile.distinct[column] + (not two)
    layout = profile.loaded.layout
    # A file with no header keeps to the custom of putting the class last.
    unnamed = layout is not None and not layout.header_rows
    if last and (two or unnamed) and alike.mean() < 0.7:
        return 1.2
    return 0.45 if np.count_nonzero(alike) == 1 or profile.describes(column) else 0


def _holds_codes(profile: Profile, column: int) -> bool:
    """Whether a column reads as classes: words, or a few whole numbers each used several times."""
    count = profile.distinct[column]
    most = MOST_CODES
    if profile.hint(column) is Hint.OUTCOME and lexicon.LABEL_NAME.fullmatch(
        profile.table.names[column]
    ):
        most = max(most, 0 if _is_quantity_word(profile, column) else profile.known[column] / 5)
    few = profile.whole[column] and count <= min(most, MOST_CLASSES, profile.known[column] / 2)
    return bool(few or not profile.numeric[column])


def read_classes(
    profile: Profile, outcome: int | None, choices: RoleChoices
) -> tuple[tuple[str, ...], Floats | None]:
    """The classes, and each row's position among them. A number or no outcome has neither."""
    if outcome is None:
        return (), None
    table = profile.table
    if np.isnan(table.values[:, outcome]).all():
        raise InputError(f"“{table.names[outcome]}” is empty. Choose another outcome.")
    quantity = choices.numeric_outcome
    if quantity is None:
        two = profile.distinct[outcome] <= 2
        quantity = not (two or _holds_codes(profile, outcome) or choices.positive)
    if quantity and profile.numeric[outcome]:
        return (), None
    if profile.level_count(outcome) > MOST_CLASSES:
        raise InputError(
            f"“{table.names[outcome]}” has over {MOST_CLASSES} different values, too many for "
            "classes. Choose a column of groups as the outcome, or one of numbers to predict."
        )
    if outcome in table.levels:
        return tuple(table.levels[outcome]), np.asarray(table.values[:, outcome], float)
    codes, classes = table.categories(outcome)
    return classes, np.where(codes < 0, np.nan, codes)


def choose_positive(classes: Sequence[str], y: Floats | None, typed: str | None) -> str | None:
    """A class as typed may differ in case or outer spaces."""
    if not typed:
        return None if y is None else _guess_positive(classes, y)
    if y is None:
        raise InputError(
            f"“{typed}” cannot be the positive class, as there is no outcome with classes. "
            "Choose the column that holds the classes as the outcome."
        )
    alike = [name for name in classes if name.casefold() == typed.strip().casefold()]
    if typed not in classes and len(alike) != 1:
        raise InputError(f"The outcome has no class called “{typed}”, only {listed(classes, 8)}.")
    return typed if typed in classes else alike[0]


def _guess_positive(classes: Sequence[str], y: Floats) -> str:
    """The class that sounds like the finding; else the largest of several.

    Of two it is the one whose name adds to the other's, has the higher number, or comes later.
    """
    sizes = np.bincount(y[~np.isnan(y)].astype(np.intp), minlength=len(classes))
    if all(name.removeprefix("-").isdecimal() for name in classes):
        return max(compress(classes, sizes), key=int)
    merits = [
        (size > 0, _finding(name, classes), size if classes[2:] else _beyond(name, classes), name)
        for name, size in zip(classes, sizes, strict=True)
    ]
    return max(merits)[-1]


def _finding(name: str, classes: Sequence[str]) -> int:
    parts, denied = set(words(name)), re.sub(r"(?i)^(un|non|in|w/o|without)[ _-]?", "", name)
    is_denial = denied != name and denied.casefold() in map(str.casefold, classes)
    if is_denial or name.endswith("-") or parts.intersection(lexicon.NEGATIVE_WORDS.split()):
        return -1
    return name.endswith("+") or bool(parts.intersection(lexicon.POSITIVE_WORDS.split()))


def _beyond(name: str, classes: Sequence[str]) -> tuple[bool, int]:
    """As “WT+LPS” goes beyond “WT”, and “day 14” beyond “day 7”."""
    adds = any(set(words(other)) < set(words(name)) for other in classes if words(other))
    are_alike = len({re.sub(r"\d+", "0", each) for each in classes}) == 1
    return adds, int(re.sub(r"\D", "", name)[:15] or 0) if are_alike and "." not in name else 0

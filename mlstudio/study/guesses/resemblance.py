"""Subjects that no name announces: samples that share a code, an outcome and their looks."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.dataset import Grouping
from mlstudio.core.splits import renumbered
from mlstudio.readers.lexicon import Hint
from mlstudio.study.guesses.likeness import LIKELY, SURE, Likeness
from mlstudio.study.guesses.profile import LOOKED_AT, Profile
from mlstudio.study.guesses.stems import SEPARATOR, are_conditions, are_groups, by_name

_FEWEST = 6  # Subjects, and three for each class.
_ALIKE = 0.25  # The least intraclass correlation of a subject's samples.
_MOST_CONDITIONS = 12
_ENOUGH = 50  # Features, for a lack of likeness to count.


def by_resemblance(
    profile: Profile,
    named: Grouping | None,
    ids: Sequence[int],
    columns: Sequence[int],
    likeness: Likeness,
    classes: Floats | None,
    outcome: int,
) -> Grouping | None:
    """The part of an ID or, if `named` is None, the one of `columns` whose samples are most alike.

    The subjects that were `named` stand unless their samples are far less so.
    """
    table, rows = profile.table, np.arange(min(profile.table.row_count, LOOKED_AT))
    outcomes, alike = table.values[rows, outcome], partial(_alike, likeness)
    fewest = max(_FEWEST, 0 if classes is None else 3 * profile.level_count(outcome))

    def merit(labels: Floats | Ints, column: int) -> float:
        groups = Grouping.by("", labels)
        fits = fewest <= groups.count <= 0.75 * len(rows)
        if not (fits and keeps_to_one_outcome(groups, outcomes)):
            return 0.0
        found = alike(groups.codes, column)
        # Samples of like age or dose are alike too, but so are those of the next one.
        is_graded = profile.numeric[column] and alike(groups.codes // 2, column) > 0.7 * found
        return 0.0 if is_graded else found

    best = _ALIKE
    # A number that a subject's samples share may be a measurement. Codes stand at either end.
    columns = [c for c in columns if not (profile.numeric[c] and 2 < c < len(table.names) - 2)]
    for column in () if named else (*ids, *columns):
        if (found := merit(table.values[rows, column], column)) > best:
            best, named = found, profile.groups(column)
    for column in filter(table.levels.__contains__, ids):
        names = [table.text(row, column) for row in rows.tolist()]
        for part in _parts(names[0]):
            stems, labels = np.unique(list(map(part, names)), return_inverse=True)
            if not (found := merit(labels, column)) or are_conditions([*stems]):
                continue
            if named:  # Wider groups are safer, so they need not be quite as alike.
                own = named.of(rows)
                best = max(_ALIKE, alike(own.codes) * (0.8 if len(stems) < own.count else 1.5))
            if found > best:
                whole = by_name(table, column, list(map(part, table.levels[column])))
                named = named if are_groups(whole, classes, [*stems]) else whole
    return named


def renumbered_by_class(
    profile: Profile, named: Grouping, likeness: Likeness, classes: Floats
) -> Grouping | None:
    """Mouse 1 of each group as a subject of its own, if only its own samples are alike.

    With one sample per mouse nothing can tell, and a paired test is valid either way.
    """
    if not named.pairs(classes):
        return None
    split = Grouping.by(named.name, named.codes * (np.nanmax(classes) + 1) + classes)
    is_own = likeness.of(split.codes).z > SURE
    # The numbers pair the mice if they explain more than the mice of one number differ by.
    return split if is_own and likeness.of(named.codes, units=split.codes).z < LIKELY else None


def only_counts(found: Grouping, likeness: Likeness, classes: Floats) -> bool:
    """Whether the classes only number their members alike, or ran them in that order."""
    if not found.pairs(classes) or len(likeness.columns) < _ENOUGH:
        return False
    first_rows = np.unique(found.codes, return_index=True)[1]
    places = np.argsort(np.argsort(first_rows))[found.codes]
    return likeness.of(found.codes, [1.0 * places]).z < LIKELY


def is_factorial(profile: Profile, found: Grouping, likeness: Likeness, classes: Floats) -> bool:
    """Whether subjects from names, as in WT_3mo_1, are only the cells of a factorial design."""
    table, column = profile.table, profile.table.position(found.name)
    if profile.hint(column) is not Hint.SUBJECT and only_counts(found, likeness, classes):
        return True
    if column not in table.levels or table.row_count > LOOKED_AT:
        return False
    names = [SEPARATOR.split(table.text(row, column)) for row in range(table.row_count)]
    cells = renumbered(found.codes, np.nan_to_num(classes).astype(np.intp))
    parts = [np.unique(part, return_inverse=True) for part in zip(*names, strict=False)]
    shared = [
        (labels, codes)
        for labels, codes in parts
        if 1 < len(labels) <= _MOST_CONDITIONS
        and Grouping("", codes, ()).pairs(classes)
        and not found.varying(codes.astype(float)).any()
    ]
    if not shared or cells.max() >= 0.75 * len(cells):
        return False
    if likeness.of(cells, [codes for _, codes in shared]).z > LIKELY:
        return False
    # Subjects are numbered from 1. Ages and regions are not.
    numbers = [{int("0" + re.sub(r"\D", "", each)[:9]) for each in labels} for labels, _ in shared]
    is_counted = any(each == set(range(1, len(each) + 1)) and len(each) > 1 for each in numbers)
    return not is_counted or (not found.pairs(classes) and len(likeness.columns) >= 10)


def _parts(example: str) -> Iterator[Callable[[str], str]]:
    """Ways to cut a name: without its last digits, or to its first or last few parts."""

    def cut(kept: slice) -> Callable[[str], str]:
        return lambda name: "_".join(SEPARATOR.split(name)[kept])

    yield lambda name: name.rstrip("0123456789")
    for count in range(1, min(6, len(SEPARATOR.split(example)))):
        yield from (cut(slice(count)), cut(slice(count, None)))


def _alike(likeness: Likeness, groups: Ints, apart_from: int = -1) -> float:
    """The features' intraclass correlation, or 0 if chance would explain it."""
    shift = likeness.of(groups, apart_from=apart_from)
    return shift.share if shift.z > SURE else 0.0


def keeps_to_one_outcome(groups: Grouping, outcomes: Floats) -> bool:
    """Far more than it would by chance, as with a rare class or groups of one."""
    by_chance = groups.varying(np.random.default_rng(0).permutation(outcomes)).sum()
    return bool(by_chance >= 2 and groups.varying(outcomes).sum() <= 0.1 * by_chance)

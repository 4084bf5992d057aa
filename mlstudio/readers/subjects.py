"""Samples that are not independent: those of one subject, and accidental copies."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.dataset import Grouping
from mlstudio.core.features.columns import block
from mlstudio.core.table import Table
from mlstudio.readers.column_names import Hint, hint_of
from mlstudio.readers.profile import LOOKED_AT, Profile

FEWEST_SUBJECTS = 4
# Parts of an ID end at a separator, or where a letter follows a digit: P01_pre, P01T.
_BREAK = re.compile(r"[-_.:/ ]+|(?<=\d)(?=[A-Za-z])")
_CONDITION = re.compile(
    r"(?i)(?:^|[^a-z])(?:(?:day|week|wk|time|tp|dose|hour|conc|passage)\W?\d+|[dtw]\d\d?"
    r"|\d+(?:h|hrs?|d|min|wk?|[munµ]m|mg|ug|gy))$"
)
_SUBJECT = re.compile(
    r"(?i)(?:^|[^a-z])((?:patient|subject|subj|sub|donor|participant|pat|pt|p)[-_ ]?\d+)"
)


def grouping_by(table: Table, column: int) -> Grouping:
    """A subject per value of the column. A sample with no value is a subject of its own."""
    return _grouping(table.names[column], table.values[:, column])


def _grouping(name: str, labels: Floats | Ints) -> Grouping:
    return Grouping(name, np.unique(labels, return_inverse=True, equal_nan=False)[1], ())


def pairs_samples(profile: Profile, column: int, classes: Floats) -> bool:
    """Whether each value of a column has exactly one sample of each class, as donors do."""
    count, kinds = profile.level_count(column), len(np.unique(classes))
    if count < 3 or kinds < 2 or count * kinds != len(classes) or count <= kinds:
        return False
    cells = profile.table.values[:, column] * kinds + classes
    return not np.isnan(cells).any() and len(np.unique(cells)) == len(classes)


def are_codes(profile: Profile, column: int, classes: Floats | None) -> bool:
    """Whether a column of any name holds many repeated codes (M01, M02), each within one class."""
    count, levels = profile.level_count(column), profile.table.levels[column]
    if classes is None or count < max(8, 3 * len(np.unique(classes))):
        return False
    if profile.hint(column) is not Hint.ID and not all(
        re.search(r"\d", levels[i]) for i in range(min(count, 50))
    ):
        return False
    return bool(grouping_by(profile.table, column).varying(classes).mean() <= 0.05)


def in_identifiers(profile: Profile, column: int, classes: Floats | None) -> Grouping | None:
    """Subjects from IDs that come more than once, or that share a stem."""
    table = profile.table
    if column in table.levels:
        if found := _in_names(table, column, classes):
            return found
        if len(table.levels[column]) == table.row_count:
            return None
    found = grouping_by(table, column)
    if not FEWEST_SUBJECTS <= found.count < table.row_count:
        return None
    # Numbers that start again in each class count its members.
    repeated = np.bincount(found.codes) > 1
    if classes is not None and profile.hint(column) is not Hint.SUBJECT:
        return found if found.varying(classes)[repeated].mean() < 0.5 else None
    return found if profile.hint(column) is Hint.SUBJECT or profile.mostly_unique(column) else None


def _in_names(table: Table, column: int, classes: Floats | None) -> Grouping | None:
    """Subjects from the part that IDs share, as in `S01_1`, `S01_2`, `S02_1`."""
    levels = table.levels[column]
    # Names are sorted, so a subject's samples are neighbours and the first few tell.
    first = [levels[i] for i in range(min(len(levels), LOOKED_AT))]
    if not any(_BREAK.search(name) for name in first):
        return None
    if len(levels) > len(first) and not _may_share_stems(first):
        return None
    names = list(levels)
    codes = table.values[:, column]
    known = ~np.isnan(codes)
    for stems in _candidate_stems(names):
        labels = np.full(len(codes), np.nan)
        labels[known] = np.unique(stems, return_inverse=True)[1][codes[known].astype(np.intp)]
        subjects = _grouping(table.names[column], labels)
        if not _are_classes(subjects, classes, stems):
            return subjects
    return None


def _may_share_stems(names: Sequence[str]) -> bool:
    return bool(_SUBJECT.search(names[0])) or next(_candidate_stems(names), None) is not None


def _candidate_stems(names: Sequence[str]) -> Iterator[list[str]]:
    matches = [_SUBJECT.search(name) for name in names]
    if all(matches):
        # What stands before may matter: ctrl_P1 and case_P1 can be two people or one.
        stems = [match[1].lower() for match in matches if match]
        if FEWEST_SUBJECTS <= len(set(stems)) < len(names):
            yield stems
    breaks = [[match.start() for match in _BREAK.finditer(name)] for name in names]
    chosen: list[str] | None = None
    for kept in range(min(max(map(len, breaks)), 12), 0, -1):
        ends = [at[kept - 1] if len(at) >= kept else None for at in breaks]
        stems = [name[:end] for name, end in zip(names, ends, strict=True)]
        if not _could_be_subjects(names, stems):
            continue
        # P01_pre_1 and P01_post_1 are one subject, but H1_07_a and H1_08_a are two.
        if chosen is None or not any(_ends_in_own_number(stem) for stem in chosen):
            chosen = stems
    if chosen:
        yield chosen


def _ends_in_own_number(stem: str) -> bool:
    return stem[-1:].isdigit() and not _CONDITION.search(stem)


def _could_be_subjects(names: Sequence[str], stems: Sequence[str]) -> bool:
    distinct = set(stems)
    if not FEWEST_SUBJECTS <= len(distinct) <= 0.9 * len(names):
        return False
    # Replicates are numbered afresh for each subject. A running number never comes again.
    endings = {name[len(stem) :] for name, stem in zip(names, stems, strict=True)}
    if len(endings) > len(names) / 2:
        return False
    some = list(islice(sorted(distinct), 200))
    if any(hint_of(re.sub(r"[\W_]*\d+$", "", stem)) in (Hint.BATCH, Hint.PLACE) for stem in some):
        return False
    conditions = sum(bool(_CONDITION.search(stem)) for stem in some) > len(some) / 2
    return not conditions or len({re.sub(r"\D", "", stem) for stem in some}) >= 10


def _are_classes(subjects: Grouping, classes: Floats | None, stems: Sequence[str]) -> bool:
    """`ctrl_1` and `drug_1` count the members of a group, and so do `wt_ctrl_1` and `ko_drug_1`."""
    numbered = len({re.sub(r"\D", "", stem) for stem in set(stems)}) >= max(2, subjects.count // 4)
    if classes is None:
        return not numbered
    class_count = len(np.unique(classes[~np.isnan(classes)]))
    if subjects.pairs(classes):
        return not numbered and subjects.count < 8
    return subjects.count < (2 * class_count if numbered else max(10, 3 * class_count))


def find_copies(profile: Profile, features: Sequence[int]) -> Grouping | None:
    """Rows that agree in too many continuous features for it to be chance."""
    columns = np.array(features, np.intp)
    columns = columns[
        profile.numeric[columns] & (profile.distinct[columns] >= min(15, len(profile.rows) / 2))
    ]
    columns = np.sort(columns[np.argsort(-profile.distinct[columns], kind="stable")[:24]])
    if len(columns) < 3:
        return None
    values = profile.table.values
    # Sums are equal for equal rows, and rule out nearly all others without sorting whole rows.
    sums = np.zeros(len(values))
    for weight, column in enumerate(columns, start=2):
        sums += np.fmax(values[:, column], -1e9) * np.log(weight)
    ordered = np.sort(sums)
    suspects = np.flatnonzero(np.isin(sums, ordered[1:][ordered[1:] == ordered[:-1]]))
    rows = np.nan_to_num(block(values, suspects, columns))
    # Zeros and gaps agree easily, and count for nothing. Values bunch and features correlate,
    # so a column is taken to tell apart half as many rows as it has values.
    evidence = (rows != 0) @ np.log(np.maximum(profile.distinct[columns] / 2, 1))
    telling = evidence > np.log(1_000 * len(values) ** 2)
    suspects, rows = suspects[telling], rows[telling]
    _, first, same = np.unique(rows, axis=0, return_index=True, return_inverse=True)
    if len(first) == len(rows):
        return None
    labels = np.arange(len(values))
    labels[suspects] = suspects[first][same]
    return _grouping("copies", labels)


def joined(subjects: Grouping, copies: Grouping) -> Grouping:
    """Subjects that share a copied sample become one."""
    labels = subjects.codes
    while True:
        before = labels
        for codes in (copies.codes, subjects.codes):
            lowest = np.full(len(codes), len(codes))
            np.minimum.at(lowest, codes, labels)
            labels = lowest[codes]
        if (labels == before).all():
            return _grouping(subjects.name, labels)

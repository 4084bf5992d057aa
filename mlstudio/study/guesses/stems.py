"""Subjects from the part that names share. With few features or no outcome, nothing else tells."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.dataset import Grouping
from mlstudio.core.table import Table
from mlstudio.readers.lexicon import Hint, hint_of
from mlstudio.study.guesses.profile import LOOKED_AT

FEWEST_SUBJECTS = 4
SEPARATOR = re.compile(r"[\W_]+")
# Parts of an ID end at a separator, or where a letter follows a digit: P01_pre, P01T.
_BREAK = re.compile(r"[-_.:/#| ]+|(?<=\d)(?=[A-Za-z])")
_CONDITION = re.compile(
    r"(?i)(?:^|[^a-z])(?:(?:day|week|wk|time|tp|dose|hour|conc|passage|visit)[-_ ]?\d+|[dtwv]\d\d?"
    r"|\d+(?:h|hrs?|d|min|wk?|[munµ]m|mg|ug|gy))$"
)
_CELL_BARCODE = re.compile(r"[-_.:][ACGT]{8}")
_SUBJECT = re.compile(
    r"(?i)(?:^|[^a-z])((?:patient|subject|subj|sub|donor|participant|pat|pt|p)[-_ ]?\d+)"
)


def in_stems(table: Table, column: int, classes: Floats | None) -> Grouping | None:
    """Subjects from the part that IDs share, as in S01_1, S01_2, S02_1."""
    levels = table.levels[column]
    # Names are sorted, so a subject's samples are neighbours and the first few tell.
    first = [levels[at] for at in range(min(len(levels), LOOKED_AT))]
    for pattern in _stem_patterns(first, more=len(levels) > len(first)):
        stems = _stems(pattern, levels)
        subjects = by_name(table, column, stems)
        if subjects.count < table.row_count and not are_groups(subjects, classes, stems):
            return subjects
    return None


def by_name(table: Table, column: int, subject_of_level: Sequence[str]) -> Grouping:
    numbers = {name: number for number, name in enumerate(dict.fromkeys(subject_of_level))}
    labels = np.array([*map(numbers.__getitem__, subject_of_level), np.nan])
    codes = np.nan_to_num(table.values[:, column], nan=-1).astype(np.intp)
    return Grouping.by(table.names[column], labels[codes])


def _stems(pattern: re.Pattern[str], names: Iterable[str]) -> list[str]:
    return [match[1] if (match := pattern.search(name)) else name for name in names]


def _stem_patterns(names: Sequence[str], more: bool) -> Iterator[re.Pattern[str]]:
    parts = max((len(_BREAK.findall(name)) for name in names), default=0)
    if parts and all(map(_SUBJECT.search, names)):
        count = len(set(_stems(_SUBJECT, names)))
        if count < len(names) and (more or count >= FEWEST_SUBJECTS):
            yield _SUBJECT
    chosen: tuple[re.Pattern[str], list[str]] | None = None
    for earlier in reversed(range(min(parts, 12))):
        end = _BREAK.pattern
        pattern = re.compile(rf"^((?>.+?(?:{end})){{{earlier}}}.+?)(?:{end})")
        stems = _stems(pattern, names)
        # M01_pre_1 and M01_post_1 are one subject, but H1_07_a and H1_08_a are two.
        if chosen and any(map(_ends_in_own_number, chosen[1])):
            break
        if _could_be_subjects(names, stems):
            chosen = pattern, stems
    if chosen:
        yield chosen[0]


def _ends_in_own_number(stem: str) -> bool:
    return stem[-1:].isdigit() and not _CONDITION.search(stem)


def _could_be_subjects(names: Sequence[str], stems: Sequence[str]) -> bool:
    distinct = list(dict.fromkeys(stems))
    if not FEWEST_SUBJECTS <= len(distinct) <= 0.9 * len(names):
        return False
    # Replicates are numbered afresh for each subject. A running number never comes again.
    endings = [name[len(stem) :] for name, stem in zip(names, stems, strict=True) if name != stem]
    if len(set(endings)) > len(endings) / 2 and not all(map(_CELL_BARCODE.match, endings)):
        return False
    some = distinct[:200]
    others = Hint.BATCH, Hint.PLACE, Hint.REPLICATE
    if any(hint_of(re.sub(r"[\W_]*\d+$", "", stem)) in others for stem in some):
        return False
    return not are_conditions(some)


def are_conditions(stems: Sequence[str]) -> bool:
    """As in wt_day3, but not in thirty codes D1 to D30."""
    worded = sum(bool(_CONDITION.search(stem)) for stem in stems) > len(stems) / 2
    return worded and _number_count(stems) < 10


def are_groups(subjects: Grouping, classes: Floats | None, stems: Sequence[str]) -> bool:
    """ctrl_1 and drug_1 count the members of a group, and so do wt_ctrl_1 and ko_drug_1."""
    stems = list(islice(dict.fromkeys(stems), LOOKED_AT))
    numbered = _number_count(stems) >= max(2, len(stems) // 4)
    if classes is None:
        return not numbered and len(stems) < 20
    if subjects.pairs(classes):
        return not numbered and len(stems) < 8
    class_count = count_classes(classes)
    return len(stems) < (2 * class_count if numbered else max(10, 3 * class_count))


def _number_count(stems: Sequence[str]) -> int:
    return len({re.sub(r"\D", "", stem) for stem in stems})


def count_classes(classes: Floats) -> int:
    return len(np.unique(classes[~np.isnan(classes)]))

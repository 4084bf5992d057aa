"""Columns that name or number samples. A model would learn the file's order from them."""

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.notices import NoticeKind
from mlstudio.core.table import Kind, Role
from mlstudio.readers.lexicon import Hint, is_called_id, may_be_numbering, words
from mlstudio.study.guesses.draft import Draft
from mlstudio.study.guesses.profile import LOOKED_AT, Profile

_QUANTITIES = (Hint.SERIES, Hint.COVARIATE, Hint.RESPONSE, Hint.OUTCOME)


def set_aside(draft: Draft) -> None:
    free = draft.free(draft.profile.discrete)
    _make_ids(draft, [c for c in free if _is_identifier(draft.profile, c)])


def set_aside_numbers_by_class(draft: Draft, y: Floats) -> None:
    free = draft.hinted(Hint.NONE)
    _make_ids(draft, [c for c in free if _is_numbered_by_class(draft.profile, c, y)])


def _make_ids(draft: Draft, found: list[int]) -> None:
    draft.give(found, Role.ID)
    # That names are no measurements goes without saying; with numbers it does not.
    draft.tell(
        NoticeKind.IDENTIFIER,
        [column for column in found if draft.profile.numeric[column]],
        "only numbers the samples, so it is not a feature",
        "only number the samples, so they are not features",
    )


def likeliest(draft: Draft) -> int | None:
    """The ID column that best tells samples apart, preferring names to numbers."""
    profile = draft.profile
    return max(
        draft.having(Role.ID) or draft.having(Role.SUBJECT),
        key=lambda c: (profile.mostly_unique(c), not profile.numeric[c], profile.distinct[c]),
        default=None,
    )


def _is_identifier(profile: Profile, column: int) -> bool:
    hint, unique = profile.hint(column), profile.mostly_unique(column)
    if profile.kind(column) is Kind.DATE or hint is Hint.REMARK:
        return False
    if not profile.numeric[column]:
        named = hint in (Hint.ID, Hint.SUBJECT)
        complete = profile.known[column] > 0.9 * len(profile.rows)
        return (unique and (named or complete)) or (named and profile.kind(column) is Kind.TEXT)
    if profile.omics and 30 <= column < len(profile.numeric) - 10 and not profile.describes(column):
        return False  # Amid a matrix, as the protein myosin-Id is.
    name, distinct = profile.table.names[column], profile.distinct[column]
    if hint is Hint.ID and is_called_id(name) and distinct > 2:
        return True
    if unique and (hint in (Hint.ID, Hint.SUBJECT) or may_be_numbering(name)):
        return True
    if column == 0 and words(name)[-1:] == ["number"] and profile.is_numbered(column):
        return bool((np.diff(profile.values(column)) >= 0).all())
    if hint in _QUANTITIES or distinct < min(10, len(profile.rows)):
        return False
    if np.count_nonzero(profile.numeric) == len(profile.numeric) == 2:
        return False  # The x of a curve.
    values = profile.table.values[:LOOKED_AT, column]
    values = values[~np.isnan(values)]
    if len(values) < 3:
        return False
    return _runs(values, column == 0) or (column == 0 and unique and _is_long_code(profile, values))


def _is_numbered_by_class(profile: Profile, column: int, classes: Floats) -> bool:
    """Long codes of one length, all different, of which each class has a range to itself."""
    if not profile.numeric[column] or not 20 <= len(profile.rows) == profile.distinct[column]:
        return False
    values = profile.values(column)
    if values.min() < 1_000 or len(str(int(values.min()))) != len(str(int(values.max()))):
        return False
    ordered = classes[profile.rows][np.argsort(values)]
    ordered = ordered[~np.isnan(ordered)]
    sizes = np.unique(ordered, return_counts=True)[1]
    return bool(np.count_nonzero(np.diff(ordered)) == len(sizes) - 1 > 0 and sizes.min() > 2)


def _runs(values: Floats, first_column: bool) -> bool:
    """A running number, which may have gaps, start again in each class, or have been shuffled."""
    steps = np.diff(values)
    if len(values) < 10:
        return first_column and values[0] in (0, 1) and bool((steps == 1).all())
    if np.count_nonzero(steps == 1) >= 0.8 * len(steps):
        return True
    # Measurements that a file is sorted by have ties, or are not whole.
    turns = min(np.count_nonzero(steps < 0), np.count_nonzero(steps > 0))
    if len(values) >= 20 and turns <= len(steps) // 25 and steps.all():
        return True
    # Subjects are numbered 1, 1, 1, 2, 2, 2; a sorted measurement has runs of all lengths.
    lengths = np.diff(np.flatnonzero(steps))
    if len(lengths) >= 8 and np.isin(steps, (0, 1)).all():
        return bool(np.bincount(lengths).max() >= 0.7 * len(lengths))
    gaps = np.diff(np.sort(values))
    return bool(gaps.all() and np.count_nonzero(gaps == 1) >= 0.8 * len(gaps))


def _is_long_code(profile: Profile, values: Floats) -> bool:
    """A first column of long whole numbers, far larger than anything measured beside it."""
    others = profile.table.values[:100, 1:][:, profile.numeric[1:]]
    largest = np.fmax.reduce(np.abs(others), axis=None, initial=0)
    unexplained = profile.hint(0) is Hint.NONE
    return bool(
        unexplained and values.min() >= 1_000 and np.median(values) >= max(1e5, 20 * largest)
    )

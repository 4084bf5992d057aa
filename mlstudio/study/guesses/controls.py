"""Pooled QC injections and blanks. They are run among the samples, and are none."""

import re
from collections.abc import Callable

import numpy as np

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.columns import block, group_means, ranks, spread_rows
from mlstudio.core.messages import Notice
from mlstudio.core.notices import NoticeKind
from mlstudio.readers import lexicon
from mlstudio.study.guesses.draft import Draft
from mlstudio.study.guesses.profile import Profile
from mlstudio.study.roles import controls_in_words

Rows = tuple[int, ...]
_FEWEST_FEATURES, _COMPARED, _MOST_COLUMNS = 5, 300, 30


def leave_out(draft: Draft) -> tuple[Rows, Rows]:
    if draft.choices.keep_controls:
        return (), ()
    qc, blanks = find_controls(draft.profile)
    draft.notices += told_of(qc, blanks)
    return qc, blanks


def told_of(qc: Rows, blanks: Rows) -> tuple[Notice, ...]:
    text = f"Left out as no samples: {controls_in_words(len(qc), len(blanks))}."
    return (Notice(NoticeKind.CONTROLS, text),) if qc or blanks else ()


def find_controls(profile: Profile) -> tuple[Rows, Rows]:
    """The rows of each kind. A label is not enough: QC is a province, and “blank” a control arm."""
    table = profile.table
    if profile.is_tall or profile.numeric.sum() < _FEWEST_FEATURES:
        return (), ()

    def find(name: re.Pattern[str], behaves: Callable[[Floats, Bools], bool]) -> Ints:
        found = np.zeros(table.row_count, bool)
        for column in list(table.levels)[:_MOST_COLUMNS]:
            codes = [at for at, level in enumerate(table.levels[column]) if name.search(level)]
            marked = np.isin(table.values[:, column], codes)
            fewest = 2 if profile.mostly_unique(column) else 1  # One name may be a gene's.
            if fewest <= marked.sum() <= len(marked) / 2 and (
                _is_plainly_qc(profile, column, codes) or behaves(_places(profile), marked)
            ):
                found |= marked
        return np.flatnonzero(found)

    blanks = find(lexicon.BLANK, _are_empty)
    qc = np.setdiff1d(find(lexicon.POOL, _are_alike), blanks)
    return tuple(qc.tolist()), tuple(blanks.tolist())


def _is_plainly_qc(profile: Profile, column: int, codes: list[int]) -> bool:
    """“QC” beside a matrix of measurements, and not among other abbreviations of places."""
    levels = profile.table.levels[column]
    is_qc = [levels[at] for at in codes] == ["QC"] and profile.is_matrix
    codes_of_two = [each for each in profile.first_levels(column) if re.fullmatch("[A-Z]{2}", each)]
    return is_qc and len(codes_of_two) < 3


def _places(profile: Profile) -> Floats:
    """Ranks from 0 to 1."""
    columns = np.flatnonzero(profile.numeric)
    x = ranks(block(profile.table.values, columns=columns[spread_rows(len(columns), _COMPARED)]))
    return x / np.isfinite(x).sum(axis=0).clip(1)


def _are_empty(places: Floats, marked: Bools) -> bool:
    return bool(np.nan_to_num(places[marked]).mean() < 0.25)


def _are_alike(places: Floats, marked: Bools) -> bool:
    """One pool, measured again and again, varies less than the samples that it is made of."""
    groups = marked.astype(np.intp)
    spreads = group_means((places - group_means(places, groups)[groups]) ** 2, groups)
    count = marked.sum()
    return bool(np.mean(spreads[1] * count < 0.6 * spreads[0] * max(1, count - 1)) > 0.5)

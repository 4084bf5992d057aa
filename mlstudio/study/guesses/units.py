"""Which samples belong together: units nested in the outcome, and blocks crossed with it."""

import re
from collections.abc import Sequence

import numpy as np

from mlstudio.core.dataset import Grouping
from mlstudio.core.notices import NoticeKind
from mlstudio.core.splits import renumbered, units_per_class
from mlstudio.core.table import Role
from mlstudio.readers import lexicon
from mlstudio.readers.lexicon import Hint
from mlstudio.study.guesses.design import Design
from mlstudio.study.guesses.likeness import LIKELY, SURE, Factor
from mlstudio.study.guesses.profile import LOOKED_AT, Profile
from mlstudio.study.guesses.resemblance import only_counts
from mlstudio.study.guesses.stems import SEPARATOR

_DISH_SHARE = 0.04  # Of the variance, for a block's samples of one class to be no independent ones.


def read(design: Design, grouped: Sequence[int]) -> None:
    """Widens the subjects. `grouped` has narrow groups before the wider ones."""
    for column in grouped:
        _read_as_unit(design, column)
    if design.has_classes and not design.is_paired():
        _read_names(design)


def _read_as_unit(design: Design, column: int) -> None:
    groups, subjects = design.profile.groups(column), design.subjects
    if subjects and (design.is_paired() or subjects.joined(groups).count >= subjects.count):
        is_inner = subjects.joined(groups).count == subjects.count < groups.count
        if is_inner and design.roles.get(column) is Role.ID:
            design.units.append(groups)
        return
    if subjects and subjects.varying(design.table.values[:, column]).any():
        return  # It is something that happens within a subject.
    own = groups.of(design.known)
    varying = own.varying(design.outcome[design.known])
    if varying.any():
        is_unit = _is_block(design, column, groups, float(varying[own.codes].mean()))
    else:
        is_unit = _is_nested_unit(design, column, groups)
    if is_unit:
        _widen(design, column, groups)


def _read_names(design: Design) -> None:
    """A part of the units' names may be a wider unit, as in case07_field2."""
    table, subjects, y = design.table, design.subjects, design.outcome
    named = [c for c, role in design.roles.items() if role in (Role.SUBJECT, Role.ID)]
    for column in named if table.row_count <= LOOKED_AT else ():
        if column not in table.levels or design.profile.loaded.sequences:
            continue
        parts = [SEPARATOR.split(table.text(row, column)) for row in range(len(y))]
        for labels in list(zip(*parts, strict=False))[:6] if len(parts[0]) > 1 else ():
            groups = Grouping.by(table.names[column], np.array(labels))
            is_wider = groups.count <= (subjects.count if subjects else len(y)) / 2
            is_coded = all(re.search(r"\d$", label) for label in labels)
            if not (is_wider and is_coded) or groups.varying(y).any():
                continue
            is_nested = _fewest_per_class(design, groups) > 1
            if is_nested and design.shift(column, groups.codes).z > SURE - 1:
                design.widen(groups)
                return


def _is_nested_unit(design: Design, column: int, groups: Grouping) -> bool:
    """The outcome was assigned to it. What subdivides only some classes is a subtype."""
    profile, codes = design.profile, groups.codes[design.known]
    if np.isnan(design.table.values[design.known, column]).mean() > 0.2:
        return False
    count = _fewest_per_class(design, groups) if design.has_classes else len(np.unique(codes))
    if count < (2 if design.has_classes else 4) or design.is_finding(column):
        return False
    is_even = profile.is_numbered(column) and not np.ptp(np.bincount(renumbered(codes)))
    if design.is_named(column) or (design.has_classes and (is_even or profile.is_coded(column))):
        return True
    if not _may_be_codes(profile, column) or design.shift(column, groups.codes).z < SURE - 1:
        return False
    if profile.is_worded(column) and count < 3:
        text = (
            "subdivides each class, and its samples are alike. Was the outcome given to these "
            "groups as wholes, as to cages, or are they biology, such as subtypes?"
        )
        answers = ("They are the units", Role.SUBJECT), design.biology(column)
        design.draft.ask(NoticeKind.DESIGN, [column], text, *answers)
    return True


def _is_block(design: Design, column: int, groups: Grouping, mixed: float) -> bool:
    """Whether its groups are the subjects of a paired design. Other blocks get their role.

    `mixed` is the share of the samples whose group holds several outcomes.
    """
    is_named, count = design.is_unit_word(column), groups.count
    may_be = _may_be_codes(design.profile, column) and not design.is_finding(column)
    if not (is_named or may_be) or count < 3 - is_named:
        return False
    cells = groups.codes
    if design.has_classes:
        cells = renumbered(cells, np.nan_to_num(design.outcome).astype(np.intp))
    members = design.subjects.count if design.subjects else len(design.known)
    size = members / len(np.unique(cells[design.known]))
    if size < (1.5 if design.has_classes else 4.5):
        return _is_pairing(design, column, groups, mixed)
    if design.has_classes and mixed > 0.5 and _has_dishes(design, column, groups, cells, size):
        return True
    if is_named and mixed > 0.5 and design.roles.get(column, Role.ID) is Role.ID:
        design.roles[column] = Role.BLOCK
    return False


def _is_pairing(design: Design, column: int, groups: Grouping, mixed: float) -> bool:
    if design.roles.get(column) is Role.BATCH or groups.count < 3:
        return False
    is_id = design.roles.get(column) is Role.ID and not design.is_unit_word(column)
    if is_id and design.has_classes and only_counts(groups, design.likeness, design.outcome):
        return False
    # Replicates, plots and dishes may only be numbered afresh in each class.
    if lexicon.head_word(groups.name) not in lexicon.MATCHED:
        # Neighbours in a run or a series are alike too, but only by degrees.
        series = [groups.codes.astype(float)] if design.profile.numeric[column] else []
        shift, is_named = design.shift(column, groups.codes, *series), design.is_unit_word(column)
        is_clear = shift.share > 0.1 and (design.profile.is_matrix or mixed > 0.9)
        if not (shift.z > LIKELY if is_named else shift.z > SURE and is_clear):
            return False
    if mixed >= 0.5 and not groups.pairs(design.outcome):  # Many lack their partners.
        design.roles[column] = Role.BLOCK
    return True


def _has_dishes(design: Design, column: int, groups: Grouping, cells: Factor, size: float) -> bool:
    """The samples of one class in one block are alike, as the cells of a dish are."""
    profile, is_named = design.profile, design.is_unit_word(column)
    if is_named and size >= 10 and groups.count >= 3:
        return True
    if not is_named:
        of_people = any(profile.hint(c) is Hint.COVARIATE for c in profile.discrete[:50])
        is_bland = profile.hint(column) in (Hint.NONE, Hint.ID, Hint.BATCH)
        if design.subjects or of_people or not (is_bland and profile.is_matrix):
            return False
    shift = design.shift(column, cells, groups.codes)
    if shift.share < _DISH_SHARE or shift.z < (LIKELY if is_named else SURE - 1):
        return False
    return is_named or not profile.is_worded(column)


def _widen(design: Design, column: int, groups: Grouping) -> None:
    if design.subjects:
        design.draft.give(design.draft.having(Role.SUBJECT), Role.ID)
    design.widen(groups)
    is_batch = design.roles.get(column) is Role.BATCH and not design.is_paired()
    if not (is_batch or design.roles.get(column) is Role.BLOCK):
        design.roles[column] = Role.SUBJECT


def _may_be_codes(profile: Profile, column: int) -> bool:
    """Words, a numbering, or numbers too long to repeat by chance."""
    at_edge = profile.describes(column) or profile.is_at_edge(column)
    is_long = at_edge and profile.span(column)[0] > 100
    return bool(not profile.numeric[column] or profile.is_numbered(column) or is_long)


def _fewest_per_class(design: Design, groups: Grouping) -> int:
    classes = renumbered(design.likeness.outcome[design.known].astype(np.intp))
    return int(units_per_class(groups.codes[design.known], classes, 1).min())

"""Cutting the samples and features to be analysed out of a table, with what they measure."""

import re
from dataclasses import dataclass, replace
from functools import reduce
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.columns import block
from mlstudio.core.dataset import Dataset, Features
from mlstudio.core.measurement import TITLES, Measurement, is_reference_gene, measurement_of
from mlstudio.core.messages import InputError, Notice
from mlstudio.core.notices import NoticeKind
from mlstudio.core.outcome import SURVIVAL, Outcome
from mlstudio.core.table import Role, Table
from mlstudio.readers.layout.parts import GROUPS
from mlstudio.readers.lexicon import Hint, hint_of
from mlstudio.readers.loaded import Loaded
from mlstudio.study.guesses.leaks import FEWEST_DROPPED, hand_picking
from mlstudio.study.guesses.outcomes import choose_positive
from mlstudio.study.roles import RoleChoices, Roles, sample_name
from mlstudio.study.survival import survival_outcome


@dataclass(frozen=True)
class RowSet:
    """Row ids, one bit each, so that a million of them hash and compare at once."""

    bits: bytes = b""

    @classmethod
    def of(cls, rows: ArrayLike) -> "RowSet":
        return cls(np.packbits(np.bincount(np.asarray(rows, np.intp)) > 0).tobytes())

    @property
    def rows(self) -> Ints:
        return np.flatnonzero(np.unpackbits(np.frombuffer(self.bits, np.uint8)))

    def __len__(self) -> int:
        return int.from_bytes(self.bits).bit_count()

    def plus(self, rows: ArrayLike) -> "RowSet":
        return RowSet.of(np.concatenate([self.rows, np.asarray(rows, np.intp)]))

    def minus(self, *others: "RowSet") -> "RowSet":
        return RowSet.of(reduce(np.setdiff1d, (each.rows for each in others), self.rows))


NO_ROWS = RowSet()
_IS_DELTA = re.compile(r"(?i)(?<![a-z])(d+|Δ+|delta.?)c[tq](?![a-z])")
_MOST_NOTES = 50  # Among thousands of dropped genes, one may part a few samples by chance.


def without_empty_classes(loaded: Loaded, roles: Roles, excluded: RowSet = NO_ROWS) -> Roles:
    """The positive class stays so for as long as it has a sample."""
    if not roles.classes:
        return roles
    y = classes_of(loaded.table, roles, kept_rows(loaded.table, roles, excluded))
    sizes = np.bincount(y[~np.isnan(y)].astype(np.intp), minlength=len(roles.classes))
    if sizes.all() or not sizes.any():  # With no sample at all, each analysis says what it lacks.
        return roles
    classes, codes = tuple(compress(roles.classes, sizes)), compress(roles.class_codes, sizes)
    left = replace(roles, classes=classes, class_codes=tuple(codes))
    if roles.positive in classes:
        return left
    positive = choose_positive(roles.classes, y, None)
    text = f"No sample of “{roles.positive}” is left, so “{positive}” is the positive class."
    return replace(
        left, positive=positive, notices=(*roles.notices, Notice(NoticeKind.POSITIVE, text))
    )


def kept_rows(table: Table, roles: Roles, excluded: RowSet) -> Ints:
    left_out = excluded.plus(roles.left_out).rows
    return np.flatnonzero(np.isin(np.arange(table.row_count), left_out, invert=True))


def build_dataset(loaded: Loaded, roles: Roles, excluded: RowSet = NO_ROWS) -> Dataset:
    table, rows = loaded.table, kept_rows(loaded.table, roles, excluded)
    is_part = len(rows) < table.row_count
    if is_part:
        roles = without_empty_classes(loaded, roles, excluded)
    if len(roles.contradictory) == table.row_count:
        raise InputError("Every sequence is in more than one class. Give each class its own.")
    if not len(rows):
        raise InputError("Every sample is excluded. Bring some back under Preparation.")
    columns = roles.columns(Role.FEATURE)
    if not columns:
        reasons = (notice.text for notice in roles.notices if notice.columns)
        raise InputError(" ".join(["No column is a feature.", *reasons, "Give one that role."]))
    features = _features(loaded, columns, rows if is_part else None)
    outcome, notices = _outcome(table, roles, rows), roles.notices
    notices += tuple(n for n in of_the_file(loaded, roles, excluded) if _is_open(n, outcome))
    if roles.kind is SURVIVAL:
        outcome, lacking = survival_outcome(table, roles, rows)
        notices += tuple(lacking)
    if outcome and outcome.name in loaded.work.ordered:
        outcome = replace(outcome, ordered=True)
    if outcome and outcome.name in loaded.added and not _is_from_a_note(loaded, roles):
        text = (
            f"“{outcome.name}” was made from these same features, so finding it in them again is "
            "circular: scores and p values are no evidence that the groups are real."
        )
        notices += (Notice(NoticeKind.CIRCULAR, text, (outcome.name,)),)
    if outcome and len(roles.dropped_by_hand) >= FEWEST_DROPPED and not roles.chosen_in_advance:
        dropped = block(table.values, rows, np.array(roles.dropped_by_hand))
        notices += hand_picking(block(features.values, columns=features.numeric), dropped, outcome)
    study = roles.study.of(rows) if is_part else roles.study
    qc = table.values[list(study.qc)] if study.qc else loaded.work.qc
    features = replace(features, qc=None if qc is None else block(qc, columns=np.array(columns)))
    dataset = Dataset(features, rows, outcome, study.subjects, study.batches, notices)
    return replace(dataset, adjusted=study.adjusted, rivals=study.rivals)


def _is_from_a_note(loaded: Loaded, roles: Roles) -> bool:
    """Whether the classes are some values, or ranges, of a column that is no feature."""
    table, aside = loaded.table, (Role.ANNOTATION, Role.IGNORED, Role.COVARIATE, Role.BATCH)
    assert roles.outcome is not None
    notes = [column for column, role in enumerate(roles.of_column) if role in aside]
    for column in notes[:_MOST_NOTES]:
        if table.names[column] not in loaded.added:
            pairs = table.values[:, [column, roles.outcome]]
            pairs = pairs[~np.isnan(pairs).any(axis=1)]
            values, classes = np.unique(pairs, axis=0).T
            is_range = np.count_nonzero(np.diff(classes)) < len(roles.classes)
            is_few = len(values) <= len(pairs) / 4
            if len(pairs) >= 10 and np.diff(values).all() and (is_range or is_few):
                return True
    return False


def _features(loaded: Loaded, columns: list[int], rows: Ints | None) -> Features:
    table = loaded.table
    if rows is None and columns[-1] - columns[0] + 1 == len(columns):
        values = table.values[:, columns[0] : columns[-1] + 1]  # Spares a copy of a large table.
    else:
        values = block(table.values, rows, np.array(columns))
    features = Features(
        tuple(table.names[column] for column in columns),
        values,
        {at: tuple(table.levels[c]) for at, c in enumerate(columns) if c in table.levels},
        loaded.measured,
        loaded.sequences.of(rows) if loaded.sequences else None,
    )
    return _without_empty_levels(features, may_change=rows is not None)


def _without_empty_levels(features: Features, may_change: bool) -> Features:
    values, levels = features.values, dict(features.levels)
    for at, names in features.levels.items():
        known = ~np.isnan(values[:, at])
        codes = values[known, at].astype(np.intp)
        used = np.bincount(codes, minlength=len(names)) > 0
        if used.any() and not used.all():
            if not may_change:
                values, may_change = block(values), True
            values[known, at], levels[at] = used.cumsum()[codes] - 1, tuple(compress(names, used))
    return replace(features, values=values, levels=levels)


def _outcome(table: Table, roles: Roles, rows: Ints) -> Outcome | None:
    if roles.outcome is None or roles.kind is SURVIVAL:
        return None
    name = table.names[roles.outcome]
    if roles.positive is None:
        return Outcome(name, table.values[rows, roles.outcome])
    values = classes_of(table, roles, rows)
    return Outcome(name, values, roles.classes, roles.classes.index(roles.positive))


def classes_of(table: Table, roles: Roles, rows: Ints) -> Floats:
    assert roles.outcome is not None
    positions = roles.classes_at(table.categories(roles.outcome)[0][rows])
    return np.where(positions < 0, np.nan, positions)


def of_the_file(loaded: Loaded, roles: Roles, excluded: RowSet) -> tuple[Notice, ...]:
    """Its notices. Nothing more is asked about a sample that is left out."""
    far = [notice for notice in loaded.notices if notice.kind is NoticeKind.FAR_SAMPLE]
    rows = kept_rows(loaded.table, roles, excluded).tolist() if far else []
    kept = {sample_name(loaded, roles, row) for row in rows}
    return tuple(n for n in loaded.notices if n not in far or kept.intersection(n.columns))


def _is_open(notice: Notice, outcome: Outcome | None) -> bool:
    """An open question holds the verdict back. Columns with an outcome among them are no groups."""
    asks_of_groups = any(reply.value == GROUPS for reply in notice.answers)
    return bool(notice.answers) and not (outcome and asks_of_groups)


def measurement_in(loaded: Loaded, roles: Roles, said: str) -> Measurement:
    """The user's word, then the format's, then the values'.

    The whole table is looked at, so that choosing samples or features changes nothing.
    """
    if said in TITLES:
        return Measurement(said)
    table = loaded.table
    # A column that a formula added was not measured, and says nothing of the others.
    made = [table.position(name) for name, its in loaded.work.made_from.items() if name not in its]
    if loaded.sequences:
        return Measurement.PLAIN
    if scales := loaded.work.scales:
        used = np.setdiff1d(roles.columns(Role.FEATURE), list(table.levels))
        kinds = {scales.get(table.names[column]) for column in used}
        if kinds - {None} == {Measurement.CT}:
            return Measurement.CT
        if None not in kinds:
            return Measurement(str(kinds.pop())) if len(kinds) == 1 else Measurement.PLAIN
    columns = np.union1d(roles.columns(Role.FEATURE), roles.dropped_by_hand).astype(np.intp)
    columns = np.setdiff1d(columns, [*table.levels, *made])
    found = measurement_of(table.values, columns, table.names)
    # A format's intensities may have been logged since.
    if loaded.measured and found is not Measurement.LOGS:
        return Measurement(loaded.measured)
    return Measurement.CT if loaded.measured == Measurement.CT else found


def measured_as(dataset: Dataset, measured: str, loaded: Loaded, roles: Roles) -> Dataset:
    its = replace(dataset.features, measured=measured, unchosen=len(roles.dropped_by_hand))
    if measured == Measurement.CT:
        exempt = [name for name in its.named(its.numeric) if not _is_raw_gene(loaded, name)]
        has_raw = len(exempt) < len(its.numeric)  # Or else they may all be differences.
        others = (name for name in exempt if has_raw and not _is_calculated(loaded, name))
        its = replace(its, exempt=frozenset(exempt), not_cycles=frozenset(others))
    return measured_like(dataset, its)


def _is_raw_gene(loaded: Loaded, name: str) -> bool:
    values = loaded.table.values[:, loaded.table.position(name)]
    is_late = 8 * (values <= 5).sum() <= (~np.isnan(values)).sum()  # A failed well may read 0.
    in_range = is_reference_gene(name) or bool(is_late and 15 < np.fmax.reduce(values) <= 50)
    is_described = hint_of(name) in (Hint.COVARIATE, Hint.SERIES)
    return in_range and not (is_described or _is_calculated(loaded, name))


def _is_calculated(loaded: Loaded, name: str) -> bool:
    return name in loaded.work.made_from or bool(_IS_DELTA.search(name))


def with_references(loaded: Loaded, roles: Roles, choices: RoleChoices, said: str) -> Roles:
    """Ct values that were picked by name still need their reference genes."""
    named = (c for c in roles.dropped_by_hand if is_reference_gene(loaded.table.names[c]))
    found = [column for column in named if not choices.mentions(loaded.table.names[column])]
    are_needed = found and measurement_in(loaded, roles, said) == Measurement.CT
    return roles.with_features(found) if are_needed else roles


def measured_like(dataset: Dataset, whole: Features) -> Dataset:
    """For other samples of the same features, which have to be prepared in the same way."""
    alike = replace(dataset.features, measured=whole.measured, unchosen=whole.unchosen, qc=whole.qc)
    alike = replace(alike, exempt=whole.exempt, not_cycles=whole.not_cycles)
    alike = replace(alike, classes=None, quantity=None)
    if (outcome := dataset.outcome) and outcome.classes:
        alike = replace(alike, classes=outcome.values)
    elif outcome and not outcome.time:
        alike = replace(alike, quantity=outcome.values)
    return replace(dataset, features=alike)

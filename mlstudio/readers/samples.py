"""Cutting the samples and features to be analysed out of a table."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mlstudio.core.arrays import Ints
from mlstudio.core.dataset import Dataset, Features, Outcome
from mlstudio.core.features.columns import block
from mlstudio.core.features.hand_picking import FEWEST_DROPPED, hand_picking
from mlstudio.core.messages import InputError, Notice
from mlstudio.core.table import Table
from mlstudio.readers.loaded import Loaded
from mlstudio.readers.roles import Role, Roles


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


NO_ROWS = RowSet()


def build_dataset(loaded: Loaded, roles: Roles, excluded: RowSet = NO_ROWS) -> Dataset:
    table = loaded.table
    excluded = excluded.plus(roles.contradictory) if roles.contradictory else excluded
    rows = np.flatnonzero(np.isin(np.arange(table.row_count), excluded.rows, invert=True))
    if len(roles.contradictory) == table.row_count:
        raise InputError("Every sequence is in more than one class. Give each class its own.")
    if not len(rows):
        raise InputError("Every sample is excluded. Bring some back under Preparation.")
    columns = roles.columns(Role.FEATURE)
    if not columns:
        reasons = (notice.text for notice in roles.notices if notice.columns)
        raise InputError(" ".join(["No column is a feature.", *reasons, "Give one that role."]))
    features = _features(loaded, columns, rows if excluded else None)
    outcome, notices = _outcome(table, roles, rows), roles.notices
    if outcome and outcome.name in loaded.added:
        text = (
            f"“{outcome.name}” was made from these same features, so finding it in them again is "
            "circular: scores and p values are no evidence that the groups are real."
        )
        notices += (Notice("circular", text, (outcome.name,)),)
    if outcome and len(roles.dropped_by_hand) >= FEWEST_DROPPED:
        dropped = block(table.values, rows, np.array(roles.dropped_by_hand))
        notices += hand_picking(block(features.values, columns=features.numeric), dropped, outcome)
    subjects, batches = (
        group.of(rows) if group and excluded else group for group in (roles.subjects, roles.batches)
    )
    return Dataset(features, rows, outcome, subjects, batches, notices)


def _features(loaded: Loaded, columns: list[int], rows: Ints | None) -> Features:
    table = loaded.table
    if rows is None and columns[-1] - columns[0] + 1 == len(columns):
        values = table.values[:, columns[0] : columns[-1] + 1]  # Spares a copy of a large table.
    else:
        values = block(table.values, rows, np.array(columns))
    return Features(
        tuple(table.names[column] for column in columns),
        values,
        {at: tuple(table.levels[c]) for at, c in enumerate(columns) if c in table.levels},
        loaded.measured,
        loaded.sequences.of(rows) if loaded.sequences else None,
    )


def _outcome(table: Table, roles: Roles, rows: Ints) -> Outcome | None:
    if roles.outcome is None:
        return None
    name = table.names[roles.outcome]
    if roles.positive is None:
        return Outcome(name, table.values[rows, roles.outcome])
    codes = table.categories(roles.outcome)[0][rows]
    values = np.where(codes < 0, np.nan, codes)
    return Outcome(name, values, roles.classes, roles.classes.index(roles.positive))

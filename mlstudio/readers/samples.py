"""Cutting the samples and features to be analysed out of a table."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mlstudio.core.arrays import Ints
from mlstudio.core.dataset import Dataset, Features, Outcome
from mlstudio.core.features.columns import block
from mlstudio.core.messages import InputError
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
    rows = np.flatnonzero(np.isin(np.arange(table.row_count), excluded.rows, invert=True))
    if not len(rows):
        raise InputError("Every sample is excluded. Bring some back under Preparation.")
    columns = np.array(roles.columns(Role.FEATURE), np.intp)
    if not len(columns):
        raise InputError("No column is a feature. Give at least one column that role.")
    return Dataset(
        features_of(table, columns, rows if excluded else None),
        rows,
        _outcome(table, roles, rows),
        roles.subjects and roles.subjects.of(rows),
        roles.batches and roles.batches.of(rows),
        roles.notices,
    )


def features_of(table: Table, columns: Ints, rows: Ints | None = None) -> Features:
    values = block(table.values, rows, columns)
    np.copyto(values, np.nan, where=np.isinf(values))
    positions = columns.tolist()
    return Features(
        tuple(table.names[column] for column in positions),
        values,
        {at: tuple(table.levels[c]) for at, c in enumerate(positions) if c in table.levels},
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

"""A file as it was read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.messages import Notice
from mlstudio.core.sequences.families import Sequences
from mlstudio.core.table import Kind, Role, Table, Texts
from mlstudio.readers.layout.parts import Layout

Column = tuple[Kind, Floats, Texts | None]  # As in a table: its kind, values and levels.


@dataclass(frozen=True)
class JoinReport:
    """How the samples were matched to the rows of a sample sheet."""

    sheet: str  # The file's name.
    columns: tuple[str, str] | None  # The IDs in the table and in the sheet; None if by order.
    matched: int
    examples: tuple[str, ...] = ()  # The first that matched.
    near: tuple[tuple[str, str], ...] = ()  # Joined, though spelt differently.
    unmatched: tuple[tuple[str, str], ...] = ()  # Each with the most similar unused ID, if any.
    unused: tuple[str, ...] = ()  # In the sheet only.


@dataclass(frozen=True)
class Applied:
    """One of the user's rules: where it is stored, and what it did in words."""

    part: str
    at: int
    text: str


@dataclass(frozen=True, eq=False)
class Work:
    """What the user's rules made of a table. Columns go by the names that they have now."""

    applied: tuple[Applied, ...] = ()
    first_names: Mapping[str, str] = field(default_factory=dict)  # Of renamed columns.
    made_from: Mapping[str, frozenset[str]] = field(default_factory=dict)  # At any remove.
    ordered: frozenset[str] = frozenset()  # Their levels rise, and are not sorted by name.
    # Annotations of features: by title, then by a feature's first name.
    notes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    conditions: tuple[tuple[str, str, tuple[str, ...]], ...] = ()  # Column, relation and values.
    file_rows: Ints | None = None  # Where only some samples were kept.
    rows_read: int = 0  # Of how many.
    qc: Floats | None = None  # The rows of the QC injections, which the preparation still needs.
    outside: Bools | None = None  # New samples that would not have been kept.
    scales: Mapping[str, str] = field(default_factory=dict)  # What calculated columns measure.

    def in_file(self, rows: Any) -> Any:
        return rows if self.file_rows is None else self.file_rows[rows]

    def first_name(self, name: str) -> str:
        return self.first_names.get(name, name)

    def about(self, name: str) -> list[str]:
        """What a feature was called at first, and its annotations."""
        first = self.first_name(name)
        notes = [f"{title}: {its[first]}" for title, its in self.notes.items() if first in its]
        return notes if first == name else [first, *notes]


@dataclass(frozen=True, eq=False)
class Loaded:
    table: Table
    notices: tuple[Notice, ...] = ()
    # Roles that the format or the layout settles, by column name. The rest are guessed.
    declared: Mapping[str, Role] = field(default_factory=dict)
    # Columns that describe samples (from a sample sheet or annotation rows) and measure nothing.
    descriptive: frozenset[str] = frozenset()
    turned: bool = False  # The file held a feature per row, as omics matrices do.
    # What the format says was measured: "counts", "intensities", "logs" or "ct".
    measured: str = ""
    layout: Layout | None = None  # None for a file that is no grid of cells.
    missing_codes: Mapping[str, float] = field(default_factory=dict)  # Such as -999, by column.
    join: JoinReport | None = None
    added: frozenset[str] = frozenset()  # Kept clusters and named selections.
    sheet: str = ""  # Of a workbook.
    encoding: str = ""
    is_fasta: bool = False
    sequences: Sequences | None = None  # Where features were made of a column of them.
    offers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # By part of the layout.
    guessed_groups: str = ""  # The column that was made of the samples' names.
    work: Work = Work()

    @property
    def is_one_class(self) -> bool:
        """A single FASTA file, with no sheet or groups to give it classes."""
        return self.is_fasta and not self.join and Role.OUTCOME not in self.declared.values()

    def with_descriptions(
        self, columns: Mapping[str, Column], declared: Mapping[str, Role]
    ) -> "Loaded":
        """More columns that describe the samples. They go right after those that already do."""
        table = self.table
        at = next(
            (
                i
                for i, name in enumerate(table.names)
                if i not in table.levels and name not in self.descriptive
            ),
            len(table.names),
        )
        # The newest outcome is the one that the user asked for.
        yields = Role.OUTCOME in declared.values()
        earlier = {k: v for k, v in self.declared.items() if not (yields and v is Role.OUTCOME)}
        return replace(
            self,
            table=widened(table, columns, at),
            declared={**earlier, **declared},
            descriptive=self.descriptive | set(columns),
        )


def text_column(cells: Sequence[str], kind: Kind = Kind.TEXT) -> Column:
    levels = sorted(set(cells) - {""})
    places = {level: place for place, level in enumerate(levels)}
    return kind, np.array([places.get(cell, np.nan) for cell in cells], float), Texts.of(levels)


def widened(table: Table, columns: Mapping[str, Column], at: int) -> Table:
    """The table with more columns, from position `at` on."""
    kinds = tuple(kind for kind, _, _ in columns.values())
    more = (x.astype(table.values.dtype) for _, x, _ in columns.values())
    values = [table.values[:, :at], *more, table.values[:, at:]]
    levels = {i + len(columns) * (i >= at): texts for i, texts in table.levels.items()}
    levels |= {at + i: x for i, (_, _, x) in enumerate(columns.values()) if x is not None}
    return Table(
        (*table.names[:at], *columns, *table.names[at:]),
        (*table.kinds[:at], *kinds, *table.kinds[at:]),
        np.column_stack(values),
        dict(sorted(levels.items())),
    )

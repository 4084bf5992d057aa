"""What a format says about a file."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from mlstudio.core.messages import Notice
from mlstudio.core.table import Kind, Role
from mlstudio.readers.layout.parts import Corrections


@dataclass(frozen=True)
class Format:
    name: str = ""
    settles: Corrections = field(default_factory=Corrections)
    quote: str = '"'
    names: tuple[str, ...] = ()  # Column names that stand elsewhere than in a header.
    descriptions: Mapping[str, list[str]] = field(default_factory=dict)  # A cell per sample.
    kinds: Mapping[int, Kind] = field(default_factory=dict)  # By column of the file.
    roles: Mapping[int, Role] = field(default_factory=dict)
    # The only columns that are samples, each with the sample's own name.
    samples: Mapping[str, str] = field(default_factory=dict)
    measures: tuple[str, ...] = ()  # Where each sample has several, of which one is read.
    tables: tuple[str, ...] = ()  # Where there are several, and the number of the one that is read.
    table: int | None = None
    spans: tuple[str, ...] = ()  # The measure that stands above each column.
    left_out: frozenset[int] = frozenset()  # The columns of the other measures.
    describing: frozenset[int] = frozenset()  # Columns that measure nothing.
    name_mark: str = ""  # Of several names joined by this, the first is the feature’s.
    flags: tuple[str, ...] = ()  # Columns in which a plus marks a row to leave out.
    missing_code: float | None = None
    measured: str = ""
    row_count: int | None = None  # As the file states it.
    omitted: tuple[str, ...] = ()  # Of a sparse file: what a cell that is left out holds.
    has_exact_labels: bool = False  # Declared, so that NA is a class and “a” is not “A”.
    notices: tuple[Notice, ...] = ()

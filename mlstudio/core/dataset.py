"""The part of a table that an analysis sees."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from mlstudio.core.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Features:
    """Samples by features before any preparation, with NaN for a missing cell."""

    names: tuple[str, ...]
    values: Floats
    # A categorical feature's values are positions in its levels.
    levels: Mapping[int, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Outcome:
    """What is to be predicted: a class or a number per sample, NaN where it is not known."""

    name: str
    values: Floats  # Positions in `classes`, or the numbers themselves.
    # Sorted by name, and empty for a number. A class stays listed when its samples are all
    # excluded, so that every class keeps its colour.
    classes: tuple[str, ...] = ()
    positive: int = 0


@dataclass(frozen=True, eq=False)
class Grouping:
    """Samples that belong together, such as those of one subject or one batch."""

    name: str  # The column, or a few words on how the groups were found.
    codes: Ints  # From 0, one per sample.
    levels: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Dataset:
    features: Features
    rows: Ints  # Each sample's stable row id in the table, ascending.
    outcome: Outcome | None = None
    subjects: Grouping | None = None
    batches: Grouping | None = None

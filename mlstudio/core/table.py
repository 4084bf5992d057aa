"""A table as it was understood: a row per sample, every column typed."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from enum import StrEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.messages import InputError, listed


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    TEXT = "text"  # Names and remarks: too many different values to be a category.
    DATE = "date"


@dataclass(frozen=True, eq=False)
class Texts:
    """Strings packed into two arrays, so that a million of them pass between processes at once."""

    utf8: NDArray[np.uint8]
    ends: Ints

    @classmethod
    def of(cls, strings: Iterable[str]) -> "Texts":
        encoded = [string.encode() for string in strings]
        ends = np.cumsum([len(string) for string in encoded], dtype=np.int64)
        return cls(np.frombuffer(b"".join(encoded), np.uint8), ends)

    def take(self, positions: Ints) -> "Texts":
        """These strings, and an empty one for -1, without unpacking any."""
        lengths = np.append(np.diff(self.ends, prepend=0), 0)[positions]
        ends = np.cumsum(lengths)
        shifts = np.append(self.ends, 0)[positions] - ends
        return Texts(self.utf8[np.arange(lengths.sum()) + np.repeat(shifts, lengths)], ends)

    def __len__(self) -> int:
        return len(self.ends)

    def __getitem__(self, index: int) -> str:
        start = self.ends[index - 1] if index else 0
        return self.utf8[start : self.ends[index]].tobytes().decode()

    def __iter__(self) -> Iterator[str]:
        packed, ends = self.utf8.tobytes(), self.ends.tolist()
        return (packed[start:end].decode() for start, end in zip([0, *ends], ends, strict=False))


@dataclass(frozen=True, eq=False)
class Table:
    """Every column lives in one matrix, with NaN for a missing cell.

    A column that is not a number holds positions in its `levels`, which are sorted by name
    (dates by time). A row's position is its stable id: selections and exclusions refer to it.
    """

    names: tuple[str, ...]  # Unique.
    kinds: tuple[Kind, ...]
    values: Floats
    levels: Mapping[int, Texts]  # By column position, for every column that is not a number.

    @property
    def row_count(self) -> int:
        return len(self.values)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    def __contains__(self, name: object) -> bool:
        return name in self._positions

    def position(self, name: str) -> int:
        """Where a column stands. A name as typed may differ in case or outer spaces."""
        if name in self._positions:
            return self._positions[name]
        alike = [other for other in self.names if other.casefold() == name.strip().casefold()]
        if len(alike) == 1:
            return self._positions[alike[0]]
        near = alike or get_close_matches(name, self.names)
        hint = f"Did you mean {listed(near)}?" if near else f"There are {listed(self.names, 8)}."
        raise InputError(f"There is no column called “{name}”. {hint}")

    def text(self, row: int, column: int) -> str:
        """One cell as the user would write it; empty when it is missing."""
        value = self.values[row, column]
        if np.isnan(value):
            return ""
        return self.levels[column][int(value)] if column in self.levels else number_text(value)

    def texts(self, column: int) -> Texts:
        """The same of a whole column."""
        if column in self.levels:
            places = np.nan_to_num(self.values[:, column], nan=-1).astype(np.intp)
            return self.levels[column].take(places)
        codes, levels = self.categories(column)
        return Texts.of(levels).take(codes)

    def categories(self, column: int) -> tuple[Ints, tuple[str, ...]]:
        """Any column read as categories: a code per row (-1 when missing), and their names."""
        values = self.values[:, column]
        known = ~np.isnan(values)
        codes = np.full(len(values), -1)
        if column in self.levels:
            codes[known] = values[known]
            return codes, tuple(self.levels[column])
        distinct, codes[known] = np.unique(values[known], return_inverse=True)
        return codes, tuple(number_text(value) for value in distinct)


def number_text(value: float) -> str:
    """Fifteen digits show what was typed, without the noise of binary fractions."""
    return f"{value:.15g}"


class Role(StrEnum):
    OUTCOME = "outcome"
    FEATURE = "feature"
    ID = "ID"
    SUBJECT = "subject"
    BLOCK = "block"  # A pair, litter or experiment that holds several outcomes.
    BATCH = "batch"
    ORDER = "order"  # In which the samples were run.
    COVARIATE = "covariate"
    TIME = "time"  # Of follow-up.
    ANNOTATION = "annotation"  # Describes samples: good for colouring, not learnt from.
    IGNORED = "ignored"

"""A table of results as plain data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace

import numpy as np

from mlstudio.core.arrays import Floats, Ints

_SORTED_LETTERS = 200  # Every text takes the room of the longest.


@dataclass(frozen=True, eq=False)
class Column:
    title: str
    values: Floats | Ints | Sequence[str]
    help: str = ""
    _: KW_ONLY
    format: str = ".3g"
    # Where the values are rounded into text: the numbers that an export holds in their place.
    exact: tuple["Column", ...] = ()
    reasons: Mapping[int, str] | None = None  # By line: what is shown where a number is missing.

    @property
    def numeric(self) -> bool:
        return isinstance(self.values, np.ndarray)

    def text(self, line: int) -> str:
        value = self.values[line]
        if isinstance(value, str):
            return value
        if isinstance(value, np.integer):
            return f"{value:,}"
        return (self.reasons or {}).get(line, "") if np.isnan(value) else format(value, self.format)


def worded(title: str, values: Floats, word: Callable[[float], str], help: str = "") -> Column:
    """Shown in words, and exported as numbers."""
    return Column(title, list(map(word, values)), help, exact=(Column(title, values),))


def intervals(texts: Sequence[str], low: Floats, high: Floats, help: str) -> Column:
    ends = Column("95% interval from", low), Column("95% interval to", high)
    return Column("95% interval", texts, help, exact=ends)


@dataclass(frozen=True, eq=False)
class ResultTable:
    columns: tuple[Column, ...]
    rows: Ints | None = None  # Row ids make the lines samples, linked to the selection.

    def __len__(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    @property
    def titles(self) -> list[str]:
        return [column.title for column in self.columns]

    def help(self, column: int) -> str:
        return self.columns[column].help

    def is_numeric(self, column: int) -> bool:
        return self.columns[column].numeric

    def text(self, line: int, column: int) -> str:
        return self.columns[column].text(line)

    def sort_keys(self, column: int) -> Floats:
        values = self.columns[column].values
        if isinstance(values, np.ndarray):
            return values.astype(float)
        # As bytes they sort in the same order, in half the time.
        folded = np.array([text[:_SORTED_LETTERS].casefold().encode() for text in values], bytes)
        return np.unique(folded, return_inverse=True)[1].astype(float)

    def exact(self, lines: Ints | None = None) -> dict[str, Floats | Ints | Sequence[str]]:
        """The values at full precision, by title."""
        found: dict[str, Floats | Ints | Sequence[str]] = {}
        for column in (part for each in self.columns for part in each.exact or (each,)):
            title, values = column.title, column.values
            while title in found:  # A user's column may share its name with one of ours.
                title += "_"
            if lines is not None:
                values = (
                    values[lines] if isinstance(values, np.ndarray) else [values[i] for i in lines]
                )
            found[title] = values
        return found

    def matching(self, wanted: str) -> Ints:
        """The lines with `wanted` somewhere in their text, in any case."""
        found, wanted = np.zeros(len(self), bool), wanted.strip().casefold()
        for column in self.columns:
            if not column.numeric:
                found |= np.array([wanted in str(text).casefold() for text in column.values], bool)
        return np.flatnonzero(found)

    def first(self, count: int | None) -> "ResultTable":
        return ResultTable(
            tuple(replace(each, values=each.values[:count]) for each in self.columns)
        )

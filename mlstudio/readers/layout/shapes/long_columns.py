"""The columns of a table that may be long: which rows they put together, and what they hold."""

from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from mlstudio.core.arrays import Floats, Ints
from mlstudio.readers.cells.labels import spelling_key
from mlstudio.readers.cells.vocabulary import encoded_words
from mlstudio.readers.layout.grid import Grid
from mlstudio.readers.layout.orientation import ABOUT_FEATURE
from mlstudio.readers.lexicon import ANALYTE_NAME, RUN_NAME, TECHNICAL_NAME, Hint, hint_of
from mlstudio.readers.spelling import NO_NUMBER, NUMBER, tidy

_LOOKED_AT, _MOST_SPELLINGS = 2000, 100_000
_DESIGN = (Hint.GROUP, Hint.OUTCOME, Hint.SERIES, Hint.COVARIATE, Hint.SUBJECT, Hint.RESPONSE)


class Codes(NamedTuple):
    of_row: Ints
    size: int

    def by(self, other: "Codes") -> "Codes":
        return coded(self.of_row.astype(np.int64) * other.size + other.of_row)

    def firsts(self) -> Ints:
        rows = np.empty(self.size, np.int32)
        rows[self.of_row[::-1]] = np.arange(len(self.of_row), dtype=np.int32)[::-1]
        return rows

    def holds_alike(self, values: Floats | Ints) -> bool:
        """Whether rows with the same code have the same value."""
        return np.array_equal(values[self.firsts()][self.of_row], values, equal_nan=True)

    def settles(self, other: "Codes") -> bool:
        return other.size <= self.size and self.holds_alike(other.of_row)


def coded(keys: Ints) -> Codes:
    """Whole numbers from 0 up, with no gaps between them."""
    if keys.max() > 8 * len(keys):
        ranks = pl.Series(keys).rank("dense").to_numpy().astype(np.int32) - 1
        return Codes(ranks, int(ranks.max()) + 1)
    is_used = np.zeros(keys.max() + 1, bool)
    is_used[keys] = True
    return Codes(is_used.cumsum(dtype=np.int32)[keys] - 1, int(is_used.sum()))


def _one_spelling(codes: Ints, vocabulary: pl.Series) -> Ints:
    """“akt” among “AKT” is a slip. “Cad” and “cad” are two genes if each has the rows of one."""
    if len(vocabulary) > _MOST_SPELLINGS:
        return codes
    _, first, same = np.unique([*map(spelling_key, vocabulary)], True, True)
    if len(first) == len(same):
        return codes
    sizes = np.bincount(codes)
    together, is_alone = np.bincount(same, sizes)[same], np.bincount(same)[same] == 1
    if not is_alone.any() and len(first) > 1:  # Every name is retyped, as on a second plate.
        return first[same][codes]
    usual = np.median(sizes[is_alone]) if is_alone.any() else 0
    are_apart = (together > 1.5 * usual) & (3 * sizes > together) & (3 * sizes < 2 * together)
    return np.where(are_apart, np.arange(len(same)), first[same])[codes]


class Columns:
    def __init__(self, grid: Grid, names: list[str]) -> None:
        self.grid, self.names = grid, names
        self.codes = cache(self._codes)
        rows = np.zeros(len(grid.numbers), bool)
        rows[np.linspace(0, len(rows) - 1, _LOOKED_AT).astype(int)] = True
        words = grid.words_in("row", rows).filter(~pl.col("text").str.contains(f"^({NO_NUMBER})$"))
        text = words["text"].str.contains(f"^{NUMBER}$")
        worded, written = (
            np.bincount(words["column"].filter(x), minlength=len(names)) for x in (~text, text)
        )
        some = grid.numbers[rows]
        numbers = (~np.isnan(some)).sum(axis=0) + written
        self.wordy = worded > numbers
        self.numeric = np.flatnonzero((numbers > 0) & ~self.wordy).tolist()
        is_fraction = (np.floor(some) < some).sum(axis=0) > 0
        self.fractions = [c for c in self.numeric if is_fraction[c]]
        self.has_gaps = worded + numbers < 0.9 * rows.sum()
        self.labels = [
            c
            for c in np.flatnonzero(worded + numbers).tolist()
            if not is_fraction[c] or hint_of(names[c]) is Hint.SERIES
        ]

    def _codes(self, column: int) -> Codes:
        numbers, words = self.grid.numbers[:, column], self.grid.words.filter(column=column)
        keys = np.zeros(len(numbers), np.int64)
        if not np.isnan(numbers).all():
            keys += pl.Series(numbers, nan_to_null=True).rank("dense").fill_null(0).to_numpy()
        if len(words):
            codes = _one_spelling(*encoded_words(words["text"]))
            keys[words["row"].to_numpy()] = keys.max() + 1 + codes.astype(np.int64)
        return coded(keys)

    def texts(self, column: int, rows: Ints) -> list[str]:
        return [tidy(text) for text in self.grid.picked(rows, [column]).texts(0)]

    def rank(self, column: int) -> int:
        """How surely a column's name says that it names samples. Below 0, it says the opposite."""
        name, hint = self.names[column], hint_of(self.names[column])
        if RUN_NAME.fullmatch(name) and (self.wordy[column] or "sample" in name.lower()):
            return 3
        if name.lower() == "run":
            return 2
        if TECHNICAL_NAME.fullmatch(name) or ANALYTE_NAME.fullmatch(name):
            return -1
        if hint in (Hint.ID, Hint.SUBJECT) or name.lower() == "code":
            return 2
        return 1 if hint in _DESIGN else 0

    def measurements(self, analyte: int) -> list[int]:
        """Columns of numbers that differ within an analyte, and count nothing."""
        return [
            c
            for c in self.numeric
            if c != analyte
            and (c in self.fractions or self.rank(c) == 0)
            and hint_of(self.names[c]) in (Hint.NONE, Hint.OUTCOME, Hint.RESPONSE)
            and not ABOUT_FEATURE.fullmatch(self.names[c])
            and not self.codes(analyte).settles(self.codes(c))
        ]

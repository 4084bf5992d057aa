"""The cells of a table, before its columns have types."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import polars as pl

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.columns import by_strips, copy_block
from mlstudio.core.table import number_text
from mlstudio.core.work import result_array


@dataclass(frozen=True, eq=False)
class Grid:
    """Each cell is a plain number, a word or empty. Words are few, so they are kept as a list."""

    numbers: Floats  # NaN where a cell is not a plain number.
    words: pl.DataFrame  # row, column, text
    lines: Ints  # The line, from 0, of each row of the file.
    turned: bool = False
    cell_lines: Ints | None = None  # Where each cell comes from a line of its own.

    def line(self, row: int, column: int) -> int:
        """The line of a cell, as an editor numbers it."""
        if self.cell_lines is not None:
            return int(self.cell_lines[row, column]) + 1
        return int(self.lines[column if self.turned else row]) + 1

    def transposed(self) -> "Grid":
        words = self.words.select(row="column", column="row", text="text")
        return Grid(self.numbers.T, words, self.lines, not self.turned)

    def with_rows(self, kept: Bools) -> "Grid":
        return self.transposed().with_columns(kept).transposed()

    def with_columns(self, kept: Bools) -> "Grid":
        if kept.all():
            return self
        columns = self.words["column"].to_numpy()
        renumbered = (np.cumsum(kept, dtype=np.int32) - 1)[columns]
        words = self.words.with_columns(column=renumbered).filter(kept[columns])
        lines = self.lines[kept] if self.turned else self.lines
        shape = len(self.numbers), int(kept.sum())
        numbers = result_array(shape, "C" if self.numbers.flags.c_contiguous else "F")
        copy_block(numbers, self.numbers, None, np.flatnonzero(kept))
        return replace(self, numbers=numbers, words=words, lines=lines)

    def picked(self, rows: Ints, columns: list[int]) -> "Grid":
        """These rows, each given once, of these columns."""
        down, across = (np.full(size, -1, np.int32) for size in self.numbers.shape)
        down[rows], across[columns] = np.arange(len(rows)), np.arange(len(columns))
        words = self.words_in("column", across >= 0)
        words = words.filter(down[words["row"].to_numpy()] >= 0)
        row, column = down[words["row"].to_numpy()], across[words["column"].to_numpy()]
        words = word_list(row, column, words["text"]).sort("column", "row")
        return Grid(self.numbers[np.ix_(rows, np.array(columns, int))], words, self.lines[rows])

    def rows_with_numbers(self) -> Bools:
        # A few columns settle nearly every row, and save a pass over the matrix.
        found = np.zeros(len(self.numbers), bool)
        for column in self.numbers.T[:: 1 + self.numbers.shape[1] // 5]:
            found |= ~np.isnan(column)
        unsure = np.flatnonzero(~found) if found.any() else slice(None)
        found[unsure] = ~np.isnan(self.numbers[unsure]).all(axis=1)
        return found

    def filled_rows(self) -> Bools:
        filled = self.rows_with_numbers()
        filled[self.words_in("row", ~filled)["row"].to_numpy()] = True
        return filled

    def words_in(self, part: Literal["row", "column"], chosen: Bools) -> pl.DataFrame:
        return self.words.filter(
            pl.col(part).is_in(pl.Series(np.flatnonzero(chosen), dtype=pl.Int32).implode())
        )

    def first_line_with_mark(self, *, points_too: bool) -> int | None:
        """Where, from 0, a number with a comma, or else a point, first stands among plain ones."""
        words = self.words  # A turned grid has few: the features' names are no longer in it.
        if not self.turned:
            words = self.words_in("column", np.asarray(np.isfinite(self.numbers[:300]).any(axis=0)))
        found = words.filter(pl.col("text").str.contains(r"^-?\d+,\d+$"))
        rows = found["column" if self.turned else "row"].to_numpy()
        if points_too and not len(rows):
            by_line = self.numbers if self.turned else self.numbers.T
            rows = np.flatnonzero(by_strips(lambda x: (np.floor(x) < x).sum(axis=0), by_line))
        return int(self.lines[rows.min()]) if len(rows) else None

    def texts(self, column: int) -> list[str]:
        """A column's cells as they were written."""
        texts = ["" if x != x else number_text(x) for x in self.numbers[:, column].tolist()]
        for row, text in self.words.filter(column=column).select("row", "text").iter_rows():
            texts[row] = text
        return texts


def word_list(rows: Ints, columns: Ints, texts: pl.Series) -> pl.DataFrame:
    return pl.DataFrame(
        {"row": rows.astype(np.int32), "column": columns.astype(np.int32), "text": texts.rechunk()}
    )


def first_column(texts: Sequence[str] | pl.Series) -> pl.DataFrame:
    rows = np.arange(len(texts))
    return word_list(rows, np.zeros_like(rows), pl.Series(texts))

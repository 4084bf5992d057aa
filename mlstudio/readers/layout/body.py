"""Reading the rows below the header into a grid.

The text is cut into blocks. polars reads a block whose rows are regular; it is wrong in silence
about others, so its result is checked, and any other block is split line by line.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.messages import InputError
from mlstudio.core.work import result_array, run_tasks
from mlstudio.readers import limits
from mlstudio.readers.layout.grid import Grid, word_list
from mlstudio.readers.layout.guess import Plan
from mlstudio.readers.layout.parts import SEPARATORS
from mlstudio.readers.layout.records import Record, split
from mlstudio.readers.layout.text import Text, count
from mlstudio.readers.spelling import NO_NUMBER, SURE_ID_NAME, Shape, shape

BLOCK_BYTES = 4_000_000
_COMMENT = re.compile(r"[#%!]|//|```")


@dataclass(frozen=True, eq=False)
class Body:
    grid: Grid  # A row for each line, empty ones included.
    short: dict[int, int]  # The number of cells on each line that has too few.
    codes: Bools  # Columns of digits that are names, such as 007.


class _Block(NamedTuple):
    start: int  # In bytes.
    end: int
    row: int
    row_count: int


def read_body(text: Text, plan: Plan, quote: str, above: Sequence[Sequence[str]] = ()) -> Body:
    """`above` holds rows of words to put first."""
    width = len(plan.names)
    blocks = list(_blocks(text, text.offset(plan.first_line), len(above), width, quote))
    row_count = len(above) + sum(block.row_count for block in blocks)
    limits.check_cells(row_count, width)
    verbatim, codes, missing = _survey(plan.sample, plan.names)
    numbers = result_array((row_count, width), "F")
    lines = np.arange(row_count) + plan.first_line - len(above)
    reader = _Reader(text, plan, quote, verbatim, missing, numbers, lines, {})
    numbers[: len(above)] = np.nan
    words = [reader.place_rows(above, np.arange(len(above)), np.ones(width, bool))]
    words += run_tasks(reader.read, blocks, "Reading the file")
    return Body(Grid(numbers, pl.concat(words), lines), reader.short, codes)


def _blocks(text: Text, start: int, row: int, width: int, quote: str) -> Iterator[_Block]:
    data = text.data
    size = max(BLOCK_BYTES, width * BLOCK_BYTES // 2000)  # Each column has a cost in each block.
    while start < len(data):
        end = text.line_end(min(start + size, len(data) - 1))
        if data.find(quote.encode(), start, end) >= 0:
            end = _outside_quotes(text, start, end, quote)
        rows = count(memoryview(data)[start:end], "\n") + (data[end - 1 : end] != b"\n")
        yield _Block(start, end, row, rows)
        start, row = end, row + rows


def _outside_quotes(text: Text, start: int, end: int, quote: str) -> int:
    """The next line end that is not inside a quoted cell."""
    quotes, later = count(memoryview(text.data)[start:end], quote), end
    for _ in range(100):
        if quotes % 2 == 0:
            return later
        later, previous = text.line_end(later), later
        quotes += count(text.data[previous:later], quote)
    return end


def _survey(sample: list[Record], names: list[str]) -> tuple[Bools, Bools, str]:
    """Which columns hold words, which of those are digits, and how missing is usually spelt."""
    width = len(names)
    rows = [row.cells for row in sample if len(row.cells) == width][: max(3, 60_000 // width)]
    cells = pl.Series(list(chain.from_iterable(rows)), dtype=pl.String)

    def matching(pattern: str) -> Bools:
        return cells.str.contains(f"^(?:{pattern})$").to_numpy().reshape(-1, width)

    absent, numeric = matching(f"{NO_NUMBER}|"), matching(r"[<>]?[-+]?[\d.,]+(?:[eE][-+]?\d+)?")
    lengths = cells.str.len_bytes().to_numpy().reshape(-1, width)
    is_even = ((lengths == lengths.max(axis=0, initial=0)) | absent).all(axis=0)
    codes = (matching(r"0\d+").any(axis=0) & is_even) | matching(r"\d{16,}").all(
        axis=0, where=~absent
    )
    codes &= (matching(r"\d+") | absent).all(axis=0) & numeric.any(axis=0)
    # Under the name of an ID, 7.2 is the second sample of subject 7, and 1.10 is not 1.1.
    for column in np.flatnonzero(matching(r"\d+\.\d+").any(axis=0))[:5]:
        codes[column] = (
            bool(SURE_ID_NAME.fullmatch(names[column]))
            and not matching(r"\d+\.0+|")[:, column].all()
        )
    verbatim = codes | ((~absent & ~numeric).sum(axis=0) > numeric.sum(axis=0) / 2)
    if len(rows) > 50:  # A long run of NA may be a class.
        verbatim |= (absent & (lengths > 0)).all(axis=0)
    spellings = Counter(cells.filter((absent & ~verbatim & (lengths > 0)).ravel()))
    usual = (word for word, _ in spellings.most_common() if word in ("NA", "?", "N/A", "n/a", "."))
    return verbatim, codes, next(usual, "NA")


@dataclass(frozen=True, eq=False)
class _Reader:
    """Writes each block's numbers into its rows of the matrix, and returns its words."""

    text: Text
    plan: Plan
    quote: str
    verbatim: Bools  # Columns in which even numbers are kept as words.
    missing: str
    numbers: Floats
    lines: Ints
    short: dict[int, int]

    def read(self, block: _Block) -> pl.DataFrame:
        data = self.text.data[block.start : block.end]
        rows = np.arange(block.row, block.row + block.row_count)
        for as_text in (self.verbatim, np.ones_like(self.verbatim)):
            if (frame := self._regular(data, block.row_count, as_text)) is not None:
                return self._place_frame(frame, rows, as_text)
        self.numbers[rows] = np.nan
        first_line, layout = int(self.lines[block.row]), self.plan.layout
        lines = data.decode().replace("\r\n", "\n").split("\n")[: block.row_count]
        records = split(lines, layout.separator, self.quote, first_line)
        filled = [record for record in records if any(record.cells)]
        used = np.array([record.line - first_line for record in filled], int)
        return self.place_rows([self._fitted(x) for x in filled], rows[used], self.verbatim)

    def _regular(self, data: bytes, row_count: int, as_text: Bools) -> pl.DataFrame | None:
        separator, decimal = self.plan.layout.separator, self.plan.layout.decimal
        if not separator.isascii():
            return None
        text, number = pl.String(), pl.Float64()
        schema = {str(i): text if is_text else number for i, is_text in enumerate(as_text.tolist())}
        try:
            frame = pl.read_csv(
                data,
                has_header=False,
                schema=schema,
                separator=separator,
                quote_char=self.quote,
                null_values=self.missing,
                empty_string_is_null=False,
                decimal_comma=decimal == ",",
            )
        except pl.exceptions.PolarsError:
            return None

        words = _flat(frame, as_text)

        def outside_words(mark: str, beyond: int = 0) -> bool:
            surplus = count(data, mark) - beyond
            return surplus != 0 and surplus != words.str.count_matches(mark, literal=True).sum()

        # polars pads a short row, takes 1.250 for a fraction even among decimal commas, and
        # overlooks a quote that follows a blank.
        is_wrong = (
            frame.height != row_count
            or outside_words(separator, row_count * (len(as_text) - 1))
            or (decimal == "," and outside_words("."))
            or (self.quote.encode() in data and words.str.contains(f"^ +{self.quote}").any())
        )
        return None if is_wrong else frame

    def _fitted(self, record: Record) -> list[str]:
        """A row at the table's width. A comment or a note is kept whole in its first cell."""
        cells, width = record.cells, len(self.verbatim)
        if len(cells) < width:
            self.short[record.line] = len(cells)
        is_long = any(cells[width:])
        is_note = is_long and " " in cells[0] and Shape.NUMBER not in map(shape, cells)
        if (is_note and not self.verbatim.all()) or (
            len(cells) != width and _COMMENT.match(cells[0])
        ):
            return [self.plan.layout.separator.join(cells)]
        if is_long:
            separator = SEPARATORS.get(self.plan.layout.separator, "separator")
            raise InputError(
                f"Line {record.line + 1:,} has {len(cells):,} cells, but the table has {width:,}"
                f" columns. A cell that holds the separator ({separator}) must be in quotes."
                " Mend the line, or correct the layout."
            )
        return cells

    def _place_frame(self, frame: pl.DataFrame, rows: Ints, as_text: Bools) -> pl.DataFrame:
        span = slice(rows[0], rows[-1] + 1)
        if not as_text.all():
            numbers = _flat(frame, ~as_text).to_numpy().reshape(-1, len(rows))
            self.numbers[span, ~as_text] = numbers.T
        self.numbers[span, as_text] = np.nan
        cells = _flat(frame, as_text).fill_null(self.missing)
        columns = np.flatnonzero(as_text)
        positions = np.tile(rows, len(columns)), np.repeat(columns, len(rows))
        return self._place(cells.str.strip_chars(), *positions, self.verbatim)

    def place_rows(
        self, cells: Sequence[Sequence[str]], rows: Ints, verbatim: Bools
    ) -> pl.DataFrame:
        width = len(verbatim)
        padded = ([*row[:width], *[""] * (width - len(row))] for row in cells)
        flat = pl.Series(list(chain.from_iterable(padded)), dtype=pl.String)
        return self._place(
            flat, np.repeat(rows, width), np.tile(np.arange(width), len(rows)), verbatim
        )

    def _place(self, cells: pl.Series, rows: Ints, columns: Ints, verbatim: Bools) -> pl.DataFrame:
        is_word = verbatim[columns]
        if not is_word.all():
            plain = cells
            if self.plan.layout.decimal == ",":
                plain = cells.str.replace_many([",", "."], [".", "_"])
            numbers = plain.cast(pl.Float64, strict=False)
            self.numbers[rows, columns] = np.where(is_word, np.nan, numbers.to_numpy())
            is_word |= (numbers.is_null() & (cells != self.missing)).to_numpy()
        is_word &= (cells != "").to_numpy()
        return word_list(rows[is_word], columns[is_word], cells.filter(is_word))


def _flat(frame: pl.DataFrame, chosen: Bools) -> pl.Series:
    """The chosen columns end to end."""
    columns = [frame.to_series(i) for i in np.flatnonzero(chosen).tolist()]
    return pl.concat(columns) if columns else pl.Series(dtype=pl.String)

"""Blocks of whole rows, and polars' reading of those whose rows are regular.

polars is wrong in silence about other rows, so each of its results is checked.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np
import polars as pl

from mlstudio.core.arrays import Bools
from mlstudio.core.work import run_tasks
from mlstudio.readers.layout.parts import Layout
from mlstudio.readers.layout.text import Text, count

_ROW_END = "\x1e"


class Block(NamedTuple):
    start: int  # In bytes.
    end: int
    row: int
    row_count: int


def cut(text: Text, start: int, stop: int, row: int, size: int, quote: str) -> list[Block]:
    """The bytes from `start` to `stop` in blocks of about `size`. `row` is the first one's."""
    data, spans = text.data, []
    while start < stop:
        end = text.line_end(min(start + size, stop - 1))
        if data.find(quote.encode(), start, end) >= 0:
            end = min(_outside_quotes(text, start, end, quote), stop)
        spans.append(slice(start, start := end))

    def rows_in(span: slice) -> int:
        return count(memoryview(data)[span], "\n") + (data[span.stop - 1] != ord("\n"))

    counts = run_tasks(rows_in, spans, "")
    parts = zip(spans, accumulate(counts, initial=row), counts, strict=False)
    return [Block(span.start, span.stop, first, rows) for span, first, rows in parts]


def _outside_quotes(text: Text, start: int, end: int, quote: str) -> int:
    """The next line end that is not inside a quoted cell."""
    quotes, later = count(memoryview(text.data)[start:end], quote), end
    for _ in range(100):
        if quotes % 2 == 0:
            return later
        later, previous = text.line_end(later), later
        quotes += count(text.data[previous:later], quote)
    return end


def as_columns(
    data: bytes, row_count: int, as_text: Bools, layout: Layout, quote: str, missing: str
) -> pl.DataFrame | None:
    """The fastest way for long columns, if all but those read `as_text` hold plain numbers."""
    text, number = pl.String(), pl.Float64()
    is_quoted = quote.encode() in data
    schema = {str(i): text if is_text else number for i, is_text in enumerate(as_text.tolist())}
    try:
        frame = pl.read_csv(
            data,
            has_header=False,
            schema=schema,
            separator=layout.separator,
            quote_char=quote if is_quoted else None,
            null_values=missing if all(letter in data for letter in missing.encode()) else None,
            empty_string_is_null=False,
            decimal_comma=layout.decimal == ",",
        )
    except pl.exceptions.PolarsError:
        return None
    words = pl.concat([pl.Series(dtype=text), *(x for x in frame if x.dtype == text)])

    def outside_words(mark: str, beyond: int = 0) -> bool:
        surplus = count(data, mark) - beyond
        return surplus != 0 and surplus != words.str.count_matches(mark, literal=True).sum()

    # polars pads a short row, and takes 1.250 for a fraction even among decimal commas.
    is_wrong = (
        frame.height != row_count
        or outside_words(layout.separator, row_count * (len(as_text) - 1))
        or (layout.decimal == "," and outside_words("."))
        or (is_quoted and _has_overlooked_quote(data, words, quote))
    )
    if is_wrong:
        return None
    blanks = {" ", "\t"} - {layout.separator}
    if is_quoted or not data.isascii() or any(blank.encode() in data for blank in blanks):
        return frame.with_columns(pl.col(pl.String).str.strip_chars())
    return frame


def as_cells(
    data: bytes, row_count: int, width: int, separator: str, quote: str
) -> pl.Series | None:
    """Every cell as text, row after row. They are read as one column, since each has a cost."""
    lines = data if data.endswith(b"\n") else data + b"\n"
    try:
        cells = pl.read_csv(
            lines.replace(b"\n", f"{separator}{_ROW_END}{separator}".encode()),
            has_header=False,
            schema={"cell": pl.String},
            separator="\n",
            eol_char=separator,
            quote_char=quote,
            empty_string_is_null=False,
        ).to_series()
    except pl.exceptions.PolarsError:
        return None
    is_end, ends = cells == _ROW_END, np.arange(row_count) * (width + 1) + width
    if not np.array_equal(is_end.arg_true(), ends) or _has_overlooked_quote(data, cells, quote):
        return None
    return cells.filter(~is_end).str.strip_chars()


def _has_overlooked_quote(data: bytes, cells: pl.Series, quote: str) -> bool:
    """polars takes a quote that follows a blank for text."""
    return quote.encode() in data and cells.str.contains(f"^ +{quote}").any()

"""Excel workbooks, in which numbers are numbers and all else is text.

XlsxWriter takes a few microseconds for each cell, so it makes only the empty sheet with its styles.
The rows are written into that a block at a time.
"""

import html
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from mlstudio.core.messages import InputError
from mlstudio.core.whole_file import whole_file
from mlstudio.core.work import report
from mlstudio.export.csv_file import Column

MOST_ROWS, MOST_COLUMNS = 1_048_575, 16_384  # Excel's own, less the header.
MOST_CELLS = 25_000_000
_MOST_LETTERS = 32_767  # In a cell.
_MOST_BYTES = 2_000_000_000  # A plain zip file's member.
_CELLS_AT_ONCE = 500_000
_SHEET = "xl/worksheets/sheet1.xml"
_HEADING, _TEXT = 1, 2  # The styles' numbers, in the order of their first use.
# What XML cannot hold is written as _xHHHH_, and so is the start of text that looks like that.
_TO_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")


def write_workbook(columns: Mapping[str, Column], path: str | Path) -> None:
    columns = columns or {"": ()}
    count = max(map(len, columns.values()))
    if count > MOST_ROWS or len(columns) > MOST_COLUMNS or count * len(columns) > MOST_CELLS:
        raise InputError(
            f"{count:,} rows of {len(columns):,} columns are too many for a workbook, which takes "
            f"{MOST_ROWS:,} rows, {MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells. Save as CSV."
        )
    # A table's own texts cannot be sliced.
    columns = {k: c if isinstance(c, np.ndarray) else list(c) for k, c in columns.items()}
    empty = _empty_workbook(columns, count)
    before, after = re.split(rb"(?<=<sheetData>).*(?=</sheetData>)", empty.read(_SHEET))
    with whole_file(path) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for name in empty.namelist():
            if name != _SHEET:
                book.writestr(name, empty.read(name))
        with book.open(_SHEET, "w") as sheet:
            size = sheet.write(before)
            for rows in _rows(columns, count):
                if (size := size + len(block := rows.encode())) > _MOST_BYTES:
                    raise InputError("That is too much text for a workbook. Save as CSV.")
                sheet.write(block)
            sheet.write(after)


def _empty_workbook(columns: Mapping[str, Column], count: int) -> ZipFile:
    from xlsxwriter import Workbook

    with Workbook(packed := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for place, (name, cells) in enumerate(columns.items()):
            widest = max(len(str(cell)) for cell in (name, *cells[: 2000 // len(columns) + 1]))
            sheet.set_column(place, place, min(widest + 2, 40))
        # Two blank corners give the sheet its extent and styles. With the text format, a name
        # stays text even when its cell is edited.
        for row, place, bold in ((0, 0, True), (max(count, 1), len(columns) - 1, False)):
            sheet.write_blank(row, place, None, book.add_format({"num_format": "@", "bold": bold}))
    return ZipFile(packed)


def _rows(columns: Mapping[str, Column], count: int) -> Iterator[str]:
    import polars as pl

    yield f'<row r="1">{"".join(_text_cell(name, _HEADING) for name in columns)}</row>'
    step = max(1, _CELLS_AT_ONCE // len(columns))
    for start in range(0, count, step):
        report("Writing the workbook", start / count)
        cells = _cells([column[start : start + step] for column in columns.values()])
        lines = cells.reshape((-1, len(columns))).arr.join("")
        numbers = pl.int_range(start + 2, start + 2 + len(lines), eager=True).cast(pl.String)
        yield ('<row r="' + numbers + '">' + lines + "</row>").str.join("").item()


def _cells(block: Sequence[Column]) -> Any:
    """Each cell's XML, row after row."""
    import polars as pl

    values = np.full((len(block[0]), len(block)), np.nan)
    words = {}
    for place, column in enumerate(block):
        if isinstance(column, np.ndarray) and column.dtype.kind in "fiub":
            values[:, place] = column
        else:
            words[place] = column
    numbers = values.ravel()
    digits = pl.Series(numbers, nan_to_null=True).cast(pl.String).str.strip_suffix(".0")
    cells = ("<c><v>" + digits + "</v></c>").fill_null("<c/>")
    texts = {int(at): str(numbers[at]) for at in np.flatnonzero(np.isinf(numbers))}
    for place, column in words.items():
        texts.update(zip(range(place, len(numbers), len(block)), map(str, column), strict=True))
    places = sorted(texts)
    written = pl.Series([_text_cell(texts[at], _TEXT) for at in places], dtype=pl.String)
    return cells.scatter(np.array(places, np.uint32), written)


def _text_cell(text: str, style: int) -> str:
    if not text:
        return "<c/>"
    safe = _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text[:_MOST_LETTERS])
    words = f'<t xml:space="preserve">{html.escape(safe, quote=False)}</t>'
    return f'<c s="{style}" t="inlineStr"><is>{words}</is></c>'

"""Excel workbooks, in which numbers are numbers and all else is text."""

import io
import math
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from mlstudio.core.messages import InputError
from mlstudio.core.whole_file import whole_file
from mlstudio.core.work import report
from mlstudio.export.csv_file import Column, cells_of

MOST_ROWS, MOST_COLUMNS = 1_048_575, 16_384  # Excel's own, less the header.
MOST_CELLS = 5_000_000


def write_workbook(columns: Mapping[str, Column], path: str | Path) -> None:
    from xlsxwriter import Workbook

    count = max(map(len, columns.values()), default=0)
    if count > MOST_ROWS or len(columns) > MOST_COLUMNS or count * len(columns) > MOST_CELLS:
        raise InputError(
            f"{count:,} rows of {len(columns):,} columns are too many for a workbook, which takes "
            f"{MOST_ROWS:,} rows, {MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells. Save as CSV."
        )
    with Workbook(packed := io.BytesIO(), {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        # With the text format, a name stays text even when its cell is edited.
        text, heading = (book.add_format({"num_format": "@", "bold": on}) for on in (False, True))
        sheet.freeze_panes(1, 0)
        for place, (name, cells) in enumerate(columns.items()):
            widest = max(len(str(cell)) for cell in (name, *islice(cells, 50)))
            sheet.set_column(place, place, min(widest + 2, 40))
            _write(sheet, 0, place, name, heading)
        for row, line in enumerate(zip(*map(cells_of, columns.values()), strict=True), 1):
            report("Writing the workbook", row / count)
            for place, cell in enumerate(line):
                _write(sheet, row, place, cell, text)
    with whole_file(path) as file:
        file.write(packed.getbuffer())


def _write(sheet: Any, row: int, place: int, cell: str | float, look: Any) -> None:
    if not isinstance(cell, str) and math.isfinite(cell):
        sheet.write_number(row, place, cell)
    elif (text := str(cell)).startswith("<r>"):  # XlsxWriter would take it for its own markup.
        sheet.write_rich_string(row, place, text[:1], look, text[1:], look)
    elif text:
        sheet.write_string(row, place, text, look)

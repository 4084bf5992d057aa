"""A worksheet as tab-separated text, so that it has a layout like any other table."""

import io
import zipfile
import zlib

import fastexcel
import numpy as np
import olefile
import polars as pl

from mlstudio.core.messages import InputError, listed
from mlstudio.readers import limits
from mlstudio.readers.layout.text import ZIP, Bytes, Text
from mlstudio.readers.lexicon import RAW_NAME, RESULTS_NAME

_DAMAGE = fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, OSError, ValueError


def worksheet(data: Bytes, name: str | None) -> Text:
    cells, sheets, name = sheet_cells(data, name)
    text = "" if cells.is_empty() else cells.write_csv(separator="\t", include_header=False)
    return Text(text.encode(), sheets=sheets, sheet=name)


def sheet_cells(data: Bytes, name: str | None) -> tuple[pl.DataFrame, tuple[str, ...], str]:
    """Of the sheet of that name, or else the first with a table; all sheets' names; and its own."""
    from mlstudio.readers.layout import far_cells  # Slow to import.

    try:
        if data[:4] == ZIP:
            archive = zipfile.ZipFile(io.BytesIO(data))
            size = sum(member.file_size for member in archive.infolist())
            limits.check_bytes(size, limits.MOST_WORKBOOK_BYTES)
            data = far_cells.with_far_cells_near(archive) or data
        else:
            _check_chains(data)
            data = far_cells.old_excel_with_far_cells_near(data) or data
        book = fastexcel.read_excel(data[:])
        if not (sheets := tuple(book.sheet_names)):
            raise InputError("The workbook has no sheets. Save it again.")
        if name is not None and name not in sheets:
            raise InputError(f"There is no sheet called “{name}”, only {listed(sheets, 8)}.")
        name = name or _first_table(book)
        return _as_text(book, name), sheets, name
    except BaseException as error:  # A panic in the reader's Rust has no class that can be named.
        if not isinstance(error, _DAMAGE) and type(error).__name__ != "PanicException":
            raise
        raise InputError(
            "It is not a workbook that can be read: it may be cut off, locked with a password"
            " or a zip archive. Unpack it, or save it again as .xlsx or CSV."
        ) from error


def _check_chains(data: Bytes) -> None:
    """An .xls file is chains of sectors. The reader follows one that loops until memory is full."""
    with olefile.OleFileIO(io.BytesIO(data), raise_defects=olefile.DEFECT_FATAL) as file:
        file.loadminifat()
        for table in (file.fat, file.minifat):
            following = np.minimum([*table, len(table)], len(table))
            for _ in range(len(table).bit_length()):
                following = following[following]
            if (following < len(table)).any():
                raise OSError("A chain of sectors has no end.")


def _first_table(book: fastexcel.ExcelReader) -> str:
    """Supplements often start with a page of notes, which has hardly any numbers."""
    names = book.sheet_names
    if len(names) == 1:
        return names[0]
    sizes = {}
    # An instrument's export starts with its set-up and traces.
    for name in sorted(names, key=lambda x: (not RESULTS_NAME.search(x), bool(RAW_NAME.search(x)))):
        sheet = book.load_sheet(name, header_row=None, n_rows=100, dtypes="float")
        if sheet.visible == "visible":
            top = sheet.to_polars()
            if sum(column.count() for column in top) >= max(6, top.height):
                return name
            sizes[name] = top.height * (top.width - 1)
    return max(sizes, key=sizes.__getitem__, default=names[0])


def _as_text(book: fastexcel.ExcelReader, name: str) -> pl.DataFrame:
    """The reader rounds numbers when it gives them as text, so they are asked for apart."""
    words = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
    if words.is_empty():
        return words
    numbers = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
    word, number = pl.col("word"), pl.col("number")
    is_rounded = word.str.contains(r"^-?(\d+\.\d+|0)$") & (number != word.cast(float, strict=False))
    cell = pl.when(is_rounded).then(number.cast(pl.String)).otherwise(word)
    both = pl.DataFrame({"word": pl.concat(list(words)), "number": pl.concat(list(numbers))})
    return both.select(cell.str.replace_all(r"\s+", " ")).unstack(step=words.height)

"""CSV files and clipboard text that a spreadsheet opens as they were meant."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlstudio.core.whole_file import whole_file

Column = NDArray[Any] | Sequence[str]

_FORMULA = re.compile(r"(?s)^(\s*[-+=@].|[\t\r])")
_NUMBER = re.compile(r"[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def write_csv(columns: Mapping[str, Column], path: str | Path) -> None:
    """Missing cells are left empty. An existing file is replaced only once the new one is whole."""
    import polars as pl

    frame = pl.DataFrame([_series(as_text(name), cells) for name, cells in columns.items()])
    with whole_file(path) as file:
        # Without the mark, Excel takes UTF-8 for the system's code page.
        frame.write_csv(file, include_bom=not _is_ascii(frame))


def cells_of(column: Column) -> list[str | float]:
    """Plain strings and numbers, with an empty string for a missing cell."""
    cells = column.tolist() if isinstance(column, np.ndarray) else column
    return ["" if cell != cell else cell for cell in cells]


def pasteable(columns: Mapping[str, Column], decimal_mark: str = ".") -> str:
    """Tab-separated, with every digit and the decimal mark that the spreadsheet expects."""

    def written(cell: str | float) -> str:
        if isinstance(cell, str):
            return as_text(cell)
        return repr(cell).removesuffix(".0").replace(".", decimal_mark)

    writer = csv.writer(text := io.StringIO(), "excel-tab")
    writer.writerow(map(as_text, columns))
    writer.writerows(zip(*(map(written, cells_of(c)) for c in columns.values()), strict=True))
    return text.getvalue()


def _series(name: str, cells: Column) -> Any:
    import polars as pl

    if not isinstance(cells, np.ndarray) or cells.dtype.kind in "OU":
        words = pl.Series(name, list(map(str, cells)), dtype=pl.String).replace("", None)
        is_number = words.str.contains(f"^{_NUMBER.pattern}$")
        return words.zip_with(~words.str.contains(_FORMULA.pattern) | is_number, "'" + words)
    series = pl.Series(name, cells, nan_to_null=True)
    if cells.dtype.kind != "f":
        return series
    is_whole = (np.isnan(cells) | ((cells == np.round(cells)) & (np.abs(cells) < 2**53))).all()
    return series.cast(pl.Int64) if is_whole else series


def _is_ascii(frame: Any) -> bool:
    import polars as pl

    words = (column for column in frame if column.dtype == pl.String)
    return "".join(frame.columns).isascii() and not any(
        column.str.contains(r"[^\x00-\x7f]").any() for column in words
    )

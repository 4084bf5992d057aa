"""CSV files that a spreadsheet opens as they were meant."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlstudio.core.arrays import Ints
from mlstudio.core.messages import InputError
from mlstudio.core.table import Table

Column = NDArray[Any] | Sequence[str]

_FORMULA = re.compile(r"\s*[-+=@].|[\t\r]", re.DOTALL)
_NUMBER = re.compile(r"[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def write_csv(columns: Mapping[str, Column], path: str | Path) -> None:
    """Missing cells are left empty. An existing file is replaced only once the new one is whole."""
    import polars as pl

    frame = pl.DataFrame([_series(as_text(name), cells) for name, cells in columns.items()])
    target = Path(path)
    partial = target.parent / f".{target.name}.partial"
    try:
        with partial.open("wb") as file:
            # Without the mark, Excel takes UTF-8 for the system's code page.
            frame.write_csv(file, include_bom=not _is_ascii(frame))
        partial.replace(target)
    except OSError as error:
        if partial.exists():
            partial.unlink()
        reason = error.strerror or error
        raise InputError(
            f"“{target}” cannot be written: {reason}. Choose another place."
        ) from error


def write_table(table: Table, path: str | Path, rows: Ints | None = None) -> None:
    columns: dict[str, Column] = {}
    for position, name in enumerate(table.names):
        values = table.values[slice(None) if rows is None else rows, position]
        if position in table.levels:
            levels = np.array([*table.levels[position], ""], dtype=object)
            values = levels[np.nan_to_num(values, nan=-1).astype(int)]
        columns[name] = values
    write_csv(columns, path)


def _series(name: str, cells: Column) -> Any:
    import polars as pl

    if not isinstance(cells, np.ndarray) or cells.dtype.kind in "OU":
        return pl.Series(name, [as_text(str(cell)) or None for cell in cells], dtype=pl.String)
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

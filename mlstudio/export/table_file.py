"""Tables as files: a workbook where the name ends in .xlsx, and otherwise CSV."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from mlstudio.core.arrays import Ints
from mlstudio.core.preparation.overview import Measured
from mlstudio.core.table import Table
from mlstudio.export.csv_file import Column, pasteable, write_csv
from mlstudio.export.workbook_file import write_workbook
from mlstudio.figures.result_table import ResultTable
from mlstudio.readers.loaded import Loaded
from mlstudio.study.roles import Roles, sample_name
from mlstudio.study.samples import RowSet

_WIDEST = 1_000  # Features.


def write_result_table(result: ResultTable, path: Path) -> None:
    write_columns(result.exact(), path)


def write_columns(columns: Mapping[str, Column], path: str | Path) -> None:
    write = write_workbook if Path(path).suffix.lower() == ".xlsx" else write_csv
    write(columns, path)


def table_text(result: ResultTable, decimal_mark: str) -> str:
    return pasteable(result.exact(), decimal_mark)


def write_samples(loaded: Loaded, some: RowSet | None, path: Path) -> None:
    """The table as it was understood, or `some` of its rows."""
    table = loaded.table
    rows = slice(None) if some is None else some.rows
    write_columns(table_columns(table, rows, range(len(table.names))), path)


def table_columns(table: Table, rows: Ints | slice, positions: Iterable[int]) -> dict[str, Column]:
    columns: dict[str, Column] = {}
    for position in positions:
        values = table.values[rows, position]
        if position in table.levels:
            used, codes = np.unique(np.nan_to_num(values, nan=-1).astype(int), return_inverse=True)
            levels = table.levels[position]
            values = np.array([levels[at] if at >= 0 else "" for at in used.tolist()], object)[
                codes
            ]
        columns[table.names[position]] = values
    return columns


def prepared_columns(measured: Measured, loaded: Loaded, roles: Roles) -> dict[str, Column]:
    """A row per sample, after its name and outcome. Gaps are left, and nothing is scaled."""
    described = dict.fromkeys(at for at in (roles.identifier, roles.outcome) if at is not None)
    columns = table_columns(loaded.table, measured.rows, described)
    return columns | dict(zip(measured.names, measured.x.T, strict=True))


def write_prepared(measured: Measured, loaded: Loaded, roles: Roles, path: Path) -> None:
    """A wide matrix gets a row per feature, as is the custom and as a workbook needs."""
    if len(measured.names) <= max(_WIDEST, len(measured.rows)):
        write_columns(prepared_columns(measured, loaded, roles), path)
        return
    columns: dict[str, Column] = {"feature": measured.names}
    for row, values in zip(measured.rows.tolist(), measured.x, strict=True):
        name = sample_name(loaded, roles, row)
        columns[f"{name} (row {row + 1})" if name in columns else name] = values
    write_columns(columns, path)

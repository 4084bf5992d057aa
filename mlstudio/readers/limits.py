"""The largest tables that are read."""

from mlstudio.core.messages import InputError

MOST_BYTES = 2 * 10**9  # Of text, also after decompression.
MOST_WORKBOOK_BYTES = 10**9  # Unpacked. A worksheet takes far more memory than text.
MOST_CELLS = 250_000_000
MOST_SHEET_CELLS = 40_000_000
MOST_COLUMNS = 1_000_000
_REMEDY = "Save the samples and features that you need as a smaller file."


def check_bytes(count: int, most: int) -> None:
    if count > most:
        raise InputError(f"It holds more than {most / 1e9:g} GB, which is the limit. {_REMEDY}")


def check_cells(rows: int, columns: int, most: int | None = None) -> None:
    most = most or MOST_CELLS
    if rows * columns > most or columns > MOST_COLUMNS:
        raise InputError(
            f"It has {rows:,} rows of {columns:,} columns, and the limit is {most:,} cells"
            f" or {MOST_COLUMNS:,} columns. {_REMEDY}"
        )

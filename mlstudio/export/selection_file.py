"""Some of a table's samples as a file."""

from pathlib import Path

from mlstudio.export.csv_file import write_table
from mlstudio.readers.loaded import Loaded
from mlstudio.readers.samples import RowSet


def write_selection(loaded: Loaded, selection: RowSet, path: Path) -> None:
    write_table(loaded.table, path, selection.rows)

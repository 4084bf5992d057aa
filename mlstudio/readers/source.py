"""Which file to read and how, and the reading itself."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mlstudio.core.messages import InputError
from mlstudio.core.table import Kind, Table, Texts
from mlstudio.readers.loaded import Loaded


@dataclass(frozen=True)
class Source:
    path: str
    # Size and time of the last change, so that a changed file is a new key.
    stamp: tuple[int, int] = (0, 0)
    samples: "Source | None" = None  # A sample sheet or label file to join.

    @classmethod
    def of(cls, path: str | Path, samples: str | Path | None = None) -> "Source":
        file = Path(path).absolute()
        try:
            status = file.stat()
        except OSError as error:
            raise InputError(f"“{file}” cannot be opened: {error.strerror}.") from error
        sheet = cls.of(samples) if samples else None
        return cls(str(file), (status.st_size, status.st_mtime_ns), sheet)

    @property
    def name(self) -> str:
        return Path(self.path).name


def load(source: Source) -> Loaded:
    import polars as pl

    with Path(source.path).open("rb") as file:
        separator = "\t" if b"\t" in file.readline() else ","
    cells = pl.read_csv(
        source.path, separator=separator, infer_schema=False, null_values=["", "NA", "?"]
    )
    values = np.empty(cells.shape, order="F")
    kinds, levels = [], {}
    for position, column in enumerate(cells):
        numbers = column.cast(pl.Float64, strict=False)
        if numbers.null_count() == column.null_count():
            values[:, position] = numbers.to_numpy()
            kinds.append(Kind.NUMBER)
        else:
            values[:, position] = column.rank("dense").to_numpy() - 1.0
            levels[position] = Texts.of(column.drop_nulls().unique().sort())
            few = len(levels[position]) <= len(column) / 2
            kinds.append(Kind.CATEGORY if few else Kind.TEXT)
    names = tuple(name or "ID" for name in cells.columns)
    return Loaded(Table(names, tuple(kinds), values, levels))

"""Small files written on the spot."""

import pytest

from mlstudio.core.messages import InputError
from mlstudio.readers.source import Source, load


@pytest.fixture
def read(tmp_path):
    """`read(content, sheet=None, **corrections)`; `read.refusal(...)` returns the message."""

    def source(content, sheet=None, name="table.csv", **corrections):
        for file, data in ((name, content), ("sheet.csv", sheet or "")):
            (tmp_path / file).write_bytes(data.encode() if isinstance(data, str) else data)
        return Source.of(tmp_path / name, sheet and tmp_path / "sheet.csv").corrected(**corrections)

    def run(*arguments, **corrections):
        return load(source(*arguments, **corrections))

    def refusal(*arguments, **corrections):
        with pytest.raises(InputError) as refused:
            run(*arguments, **corrections)
        return str(refused.value)

    run.source, run.refusal = source, refusal
    return run


def column(loaded, name):
    table = loaded.table
    return [table.text(row, table.position(name)) for row in range(table.row_count)]


def cells(loaded):
    return {name: column(loaded, name) for name in loaded.table.names}


def notice(loaded, kind):
    return next(each for each in loaded.notices if each.kind == kind)


def lines(*rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)

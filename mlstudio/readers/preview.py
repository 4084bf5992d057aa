"""The start and the end of a file as cells, each marked with what the layout makes of it."""

from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import TYPE_CHECKING

from mlstudio.core.messages import InputError
from mlstudio.readers.fasta import is_fasta
from mlstudio.readers.layout.parts import LONG, NO_NAMES, Corrections, Layout
from mlstudio.readers.layout.records import split
from mlstudio.readers.layout.text import Text, count
from mlstudio.readers.source import Source

if TYPE_CHECKING:
    from mlstudio.readers.layout.guess import Plan

_ROWS_ABOVE, _ROWS_BELOW, _LAST_ROWS, _COLUMNS, _LETTERS = 100, 40, 8, 40, 120
ONE_OF_SEVERAL = "the first sample’s"


class Use(Enum):
    DATA = auto()
    NAME = auto()
    ANNOTATION = auto()
    NONE = auto()


@dataclass(frozen=True)
class Row:
    line: int  # From 1.
    use: Use
    cells: tuple[str, ...]


@dataclass(frozen=True)
class Preview:
    """As much as could be found out: a file that cannot be used has a preview too."""

    rows: tuple[Row, ...] = ()
    columns: tuple[Use, ...] = ()  # In the rows of data.
    layout: Layout | None = None
    format: str = ""
    encoding: str = ""
    sheets: tuple[str, ...] = ()
    sheet: str = ""
    tables: tuple[str, ...] = ()
    names: tuple[str, ...] = ()  # Of the file's columns.


def preview(source: Source) -> Preview:
    # These import polars, which the window must not.
    from mlstudio.readers.flow_cytometry import is_fcs
    from mlstudio.readers.layout.formats.form import Format
    from mlstudio.readers.layout.guess import settle
    from mlstudio.readers.layout.sample_columns import sample_columns, with_measure
    from mlstudio.readers.layout.shapes import sample_files
    from mlstudio.readers.reading import table_in, text_of

    files, data = sample_files.files_of(source)
    given = source.corrections
    if is_fcs(data):
        return Preview(format="FCS")
    if is_fasta(data):
        return Preview(format="FASTA")
    text = text_of(data, given)
    try:
        text, form = (text, Format()) if files else table_in(text, given)
    except InputError:
        form = Format()
    try:
        plan = settle(text, form, replace(given, turned=False) if given.shape else given)
        plan = sample_files.plan_of(text, given) if files else plan
        with suppress(InputError):
            plan, form = with_measure(plan, form, given.values)
    except InputError:
        return Preview(encoding=text.encoding, sheets=text.sheets, sheet=text.sheet)
    layout = replace(plan.layout, decimal="") if plan.decimal.doubt else plan.layout
    columns = [Use.DATA] * len(plan.names)
    if layout.turned:
        columns = [Use.DATA if used else Use.NONE for used in sample_columns(plan, form)]
        if layout.name_column != NO_NAMES:
            columns[layout.name_column] = Use.NAME
    layout = replace(layout, table=form.table)
    name = ONE_OF_SEVERAL if files else form.name
    about = name, text.encoding, text.sheets, text.sheet, form.tables, tuple(plan.names[:200])
    return Preview(_rows(text, plan, form.quote), tuple(columns[:_COLUMNS]), layout, *about)


def _rows(text: Text, plan: "Plan", quote: str) -> tuple[Row, ...]:
    layout = plan.layout
    annotations = {record.line for record in plan.annotations}

    def rows(first: int, most: int) -> list[Row]:
        lines = text.head(first, max(0, plan.first_line - first) + _LAST_ROWS + 1)[:most]
        return [
            Row(line + 1, use(line), tuple(cell[:_LETTERS] for cell in cells[:_COLUMNS]))
            for line, _, cells in split(lines, layout.separator, quote, first)
        ]

    def use(line: int) -> Use:
        if line in annotations:
            return Use.ANNOTATION if layout.turned else Use.NONE
        if line < layout.skipped_rows:
            return Use.NONE
        return Use.NAME if line < plan.first_line else Use.DATA

    first = max(text.first_line, layout.skipped_rows - _ROWS_ABOVE)
    shown = rows(first, plan.first_line + _ROWS_BELOW - first)
    last = count(text.data, "\n") - _LAST_ROWS
    shown += rows(max(last, shown[-1].line), 2 * _LAST_ROWS)
    return tuple(shown)


def as_read(seen: Preview, read: Layout | None, given: Corrections) -> Preview:
    """With the parts that only all the rows show or, until those are read, as they were given."""
    if not seen.layout:
        return seen
    parts = "shape", "sample_columns", "feature_column", "values", "not_samples"
    found = {part: getattr(read or given, part) for part in parts}
    layout = replace(seen.layout, **{k: v for k, v in found.items() if v is not None})
    names = layout.feature_column, *(layout.sample_columns or ())

    def use(name: str, usual: Use) -> Use:
        if name in (layout.not_samples or ()):
            return Use.NONE
        if layout.shape != LONG or not layout.values:
            return usual
        return Use.NAME if name in names else Use.DATA if name == layout.values else Use.ANNOTATION

    if layout.shape == LONG:
        layout = replace(layout, turned=False)
    return replace(seen, layout=layout, columns=tuple(map(use, seen.names, seen.columns)))

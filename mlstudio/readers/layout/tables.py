"""Several tables on one sheet, below or beside each other. One of them is read."""

import csv
import io
import re
from dataclasses import replace
from itertools import groupby, zip_longest
from typing import NamedTuple

from mlstudio.core.messages import InputError, Notice
from mlstudio.core.notices import NoticeKind
from mlstudio.readers.layout.formats.form import Format
from mlstudio.readers.layout.measures import best_measure, kind_of
from mlstudio.readers.layout.parts import Corrections
from mlstudio.readers.layout.records import Record, guess_separator, split
from mlstudio.readers.layout.text import Text
from mlstudio.readers.lexicon import RAW_NAME, RESULTS_NAME
from mlstudio.readers.spelling import Shape, shape

_MOST_BYTES, _MOST_TABLES = 5_000_000, 50
_ALL = "All together"


class Part(NamedTuple):
    title: str
    rows: list[Record]  # From its header on.
    columns: slice

    @property
    def label(self) -> str:
        start = f"line {self.rows[0].line + 1:,}"
        if self.columns.stop:
            start += f", column {self.columns.start + 1}"
        name = self.title or ", ".join(filter(None, self.rows[0].cells[self.columns]))
        return f"{name[:30]} ({start})"


def _records(text: Text, separator: str | None) -> tuple[list[Record], str]:
    lines = text.data[:].decode().replace("\r", "").split("\n")
    separator = "\t" if text.sheets else separator or guess_separator(text.head())
    return list(split(lines, separator)), separator


def _written(text: Text, rows: list[list[str]], separator: str) -> Text:
    csv.writer(out := io.StringIO(), delimiter=separator, lineterminator="\n").writerows(rows)
    return replace(text, data=out.getvalue().encode())


def on_its_side(text: Text, separator: str | None) -> Text:
    if len(text.data) > _MOST_BYTES:
        raise InputError("It is too large for a sample sheet. Take each row for a feature instead.")
    records, separator = _records(text, separator)
    rows = [x.cells for x in records if any(x.cells[1:])]
    if len(rows) > 1 and len(rows[0]) == len(rows[1]) - 1:  # R writes no corner.
        rows[0] = ["", *rows[0]]
    return _written(text, [list(x) for x in zip_longest(*rows, fillvalue="")], separator)


def one_table(text: Text, form: Format, given: Corrections) -> tuple[Text, Format]:
    """The text of the table that was chosen, or else of the likeliest."""
    number, separator = given.table, given.separator
    has_gap = re.compile(rb'\n[\t,; ]*\r?\n[\s,;]*[^\s,;]|\n"?\w+:"?[\s,;]').search
    has_spacer = re.compile(rb"[^\t,;\n](\t\t|,,|;;)[\t,;]*[^\s,;]").search
    parts = []
    if len(text.data) < _MOST_BYTES and (
        has_gap(text.data) or has_spacer(b"\n".join(text.data[:5000].split(b"\n")[:3]))
    ):
        records, separator = _records(text, separator)
        parts = [each for part in _below(records) for each in _beside(part)]
    if not 1 < len(parts) <= _MOST_TABLES:
        if number and number > 1:
            raise InputError("It holds only one table.", hint="--table")
        return text, form
    parts += _together(parts)

    def merit(part: Part) -> tuple[bool, bool, int]:
        size = sum(
            shape(x) is Shape.NUMBER for row in part.rows[:500] for x in row.cells[part.columns]
        )
        return (
            bool(RESULTS_NAME.search(part.title)) or part.title == _ALL,
            not RAW_NAME.search(part.title),
            size,
        )

    number = number or 1 + parts.index(max(parts, key=merit))
    if number > len(parts):
        raise InputError(f"It holds only {len(parts)} tables.", hint="--table")
    part = parts[number - 1]
    rows: list[list[str]] = [[] for _ in range(part.rows[-1].line + 1)]  # Lines keep their numbers.
    for row in part.rows:
        rows[row.line] = row.cells[part.columns]
    own = replace(_written(text, rows, separator or "\t"), first_line=part.rows[0].line)
    labels = tuple(each.label for each in parts)
    told = Notice(NoticeKind.TABLES, f"Read “{part.label}”, one of {len(parts)} tables here.")
    notices = form.notices if given.table else (*form.notices, told)
    about = _alike_in_all(part, parts)
    return own, replace(form, tables=labels, table=number, notices=notices, describing=about)


def _together(parts: list[Part]) -> list[Part]:
    """A table for each gene, all of one form, makes a long table."""
    header, titles = parts[0].rows[0], [part.title for part in parts]
    is_one_form = all(part.rows[0].cells == header.cells for part in parts)
    if not (is_one_form and all(titles) and kind_of(best_measure(header.cells) or "")):
        return []
    words = [re.findall(r"[^\s:()]+", title) for title in titles]
    shared = set(words[0]).intersection(*words)
    rows = [header._replace(cells=["Assay", *header.cells])]
    for part, its in zip(parts, words, strict=True):
        name = " ".join(word for word in its if word not in shared)
        rows += [row._replace(cells=[name, *row.cells]) for row in part.rows[1:]]
    return [Part(_ALL, rows, slice(None))]


def _alike_in_all(part: Part, parts: list[Part]) -> frozenset[int]:
    """Where each table has another measure, a column that stays the same measures nothing."""
    twins = [x for x in parts if x.rows[0].cells == part.rows[0].cells and x.columns == slice(None)]
    columns = (zip_longest(*(row.cells for row in twin.rows[:200])) for twin in twins)
    each = enumerate(zip(*columns, strict=False))
    return frozenset(
        c for c, own in each if len(own) > 1 and own.count(own[0]) > len(own) / 2 + 0.5
    )


def _count(row: Record, wanted: Shape) -> int:
    return sum(shape(cell) is wanted for cell in row.cells[:200])


def _runs(records: list[Record]) -> list[list[Record]]:
    """Rows that stand together, between empty lines and headings such as “DataType:”."""
    runs = list[list[Record]]()
    for row in (row for row in records if any(row.cells)):
        is_heading = row.cells[0].endswith(":") and not any(row.cells[2:])
        if not runs or is_heading or row.line > runs[-1][-1].end:
            runs.append([])
        runs[-1].append(row)
    return runs


def _below(records: list[Record]) -> list[Part]:
    """After an empty line, a table starts with names above numbers."""
    parts, title = list[Part](), ""
    for rows in _runs(records):
        widest = max(sum(map(bool, row.cells)) for row in rows[:20])
        top = next(i for i, row in enumerate(rows) if sum(map(bool, row.cells)) > widest / 2)
        title = " ".join(filter(None, rows[top - 1].cells)) if top else title
        header, body = rows[top], rows[top + 1 : top + 21]
        numbers = [_count(row, Shape.NUMBER) for row in body]
        is_named = _count(header, Shape.WORD) > 1 and not _count(header, Shape.NUMBER)
        if is_named and len(body) > 1 and sum(map(bool, numbers)) > 0.8 * len(body):
            last = parts[-1].rows if parts else []
            # Joined files repeat their header above other samples.
            known = {row.cells[0] for row in last[1:]}
            is_same = last and last[0].cells == header.cells
            if is_same and not (title and all(row.cells[0] in known for row in body)):
                last += rows
            else:
                parts.append(Part(title, rows[top:], slice(None)))
            title = ""
        elif widest == 1 and len(rows) < 3:
            title = next(filter(None, rows[-1].cells))
        elif parts and len(rows) > 5 and widest < sum(map(bool, parts[-1].rows[0].cells)) / 3:
            parts.append(Part("", rows, slice(None)))
        elif parts:
            parts[-1].rows.extend(rows)
        elif sum(numbers) > 20:  # A table of a form that is not recognised here.
            return []
    return parts


def _beside(part: Part) -> list[Part]:
    """An empty column parts two tables if they differ in height or repeat their names."""
    columns = list(zip_longest(*(row.cells for row in part.rows), fillvalue=""))
    runs = [
        list(run)
        for is_filled, run in groupby(range(len(columns)), lambda c: any(columns[c]))
        if is_filled
    ]
    parts = []
    for run in runs:
        span = slice(run[0], run[-1] + 1)
        rows = [row for row in part.rows if any(row.cells[span])]
        if len(run) > 1 and len(rows) > 2:
            parts.append(Part("", rows, span))
    heights = [len(each.rows) for each in parts]
    corners = {each.rows[0].cells[each.columns][0] for each in parts}
    are_apart = len(parts) > 1 and (min(heights) < 0.8 * max(heights) or len(corners) < len(parts))
    return parts if are_apart else [part]

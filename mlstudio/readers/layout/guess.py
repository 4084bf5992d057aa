"""Settling a layout: the user's corrections first, then the format, then the guess."""

import re
from collections import Counter
from collections.abc import Set
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from mlstudio.core.messages import InputError
from mlstudio.readers import limits
from mlstudio.readers.layout import orientation
from mlstudio.readers.layout.decimals import DecimalMark, decimal_mark
from mlstudio.readers.layout.formats.form import Format
from mlstudio.readers.layout.header import Top, cell, is_known_name, spread
from mlstudio.readers.layout.parts import NO_NAMES, Corrections, Layout
from mlstudio.readers.layout.records import Record, guess_separator, split, usual_width
from mlstudio.readers.layout.text import Text
from mlstudio.readers.lexicon import SURE_ID_NAME
from mlstudio.readers.spelling import Shape, shape, stem, tidy

Part = TypeVar("Part")


@dataclass(frozen=True, eq=False)
class Plan:
    """A layout, with the rows that it points to."""

    layout: Layout
    names: list[str]  # One per column of the file; empty where there is none.
    groups: list[str]  # From the upper row of a two-row header.
    annotations: list[Record]
    sample: list[Record]  # The first rows of data.
    first_line: int  # Of the data.
    may_be_turned: bool
    decimal: DecimalMark
    calls: Set[str]  # The words that a matrix holds in place of numbers.

    def with_layout(self, **parts: Any) -> "Plan":
        return replace(self, layout=replace(self.layout, **parts))


def settle(
    text: Text, form: Format, corrections: Corrections, known: Set[str] = frozenset()
) -> Plan:
    """`known` holds the column names of a table that this one should resemble."""
    given = corrections.over(form.settles)
    top, separator, start = _top(text, form, given)
    if given.skipped_rows is None:
        start, header_rows = top.header()
    else:
        header_rows = top.header_rows(0)
    rows = [row for row in top.rows if row.line >= start]
    header_rows = _either(given.header_rows, header_rows)
    header, below = rows[:header_rows], rows[header_rows:]
    names, groups = _names(top, header, below, form)

    padded = names + [""] * (top.width - len(names))  # Rows may be longer than the header.
    row_count = text.line_count(4 * orientation.many_rows(len(padded)))
    points = orientation.evidence(top, padded, below, row_count)
    if known and (sides := _known_sides(known, names, below)):
        points = orientation.SURE if sides < 0 else 0
    turned = _either(given.turned, points >= orientation.SURE)
    annotation_rows = _either(
        given.annotation_rows, top.annotation_rows(below, turned) * bool(header)
    )
    annotations, sample = below[:annotation_rows], below[annotation_rows:]
    leading = _either(given.annotation_columns, orientation.leading_columns(top, padded, sample))
    leading = min(leading, len(names)) * turned
    name_column = _either(
        given.name_column,
        _name_column(sample, orientation.label_columns(top, leading), known) if turned else 0,
    )
    decimal = DecimalMark(given.decimal or ".")
    if not given.decimal:
        decimal = decimal_mark(sample, top.numeric, "" if text.sheets else separator)
    layout = Layout(
        separator,
        decimal.mark,
        start,
        header_rows,
        annotation_rows,
        turned,
        leading,
        min(name_column, len(names) - 1),
    )
    first_line = (header + annotations)[-1].end if header + annotations else start
    is_close = given.turned is None and points == orientation.LIKELY
    calls = set(top.calls if turned and top.measured != top.numeric else ())
    return Plan(layout, names, groups, annotations, sample, first_line, is_close, decimal, calls)


def _top(text: Text, form: Format, given: Corrections) -> tuple[Top, str, int]:
    """The first rows, their separator, and the line from which they were read."""
    # Pages of comments would be all that the guess sees. Their last line may be the header.
    comments = re.match(rb"(?:#.*\n){50,}(?=#)", text.data)
    start = _either(given.skipped_rows, comments[0].count(b"\n") if comments else text.first_line)
    lines = text.head(start, 12 + (given.header_rows or 0) + (given.annotation_rows or 0))
    is_in_cells = text.sheets and not form.settles.separator
    separator = "\t" if is_in_cells else given.separator or guess_separator(lines)
    limits.check_cells(1, max((line.count(separator) for line in lines), default=0))
    top = Top(list(split(lines, separator, form.quote, start)))
    if not top.rows:
        where = f"sheet “{text.sheet}”" if text.sheet else "file"
        raise InputError(f"The {where} has no cells" + (f" below line {start}." if start else "."))

    return top, separator, start


def with_later_decimals(plan: Plan, text: Text, quote: str, line: int) -> Plan:
    """The decimal mark guessed again from `line` on, where the top had only whole numbers."""
    separator = plan.layout.separator
    rows = plan.sample + list(split(text.head(line), separator, quote, line))
    decimal = decimal_mark(rows, Top(rows).numeric, "" if text.sheets else separator)
    if decimal.doubt:
        raise InputError(decimal.doubt, hint="--decimal")
    return replace(plan.with_layout(decimal=decimal.mark), decimal=decimal)


def _either(given: Part | None, guessed: Part) -> Part:
    return guessed if given is None else given


def _known_sides(known: Set[str], names: list[str], below: list[Record]) -> int:
    """Known names in the header, less those down the first columns."""
    down = {text for row in below for text in row.cells[:5]}
    return len(known & set(names)) - len(known & down)


def _names(
    top: Top, header: list[Record], below: list[Record], form: Format
) -> tuple[list[str], list[str]]:
    width = len(form.names) or usual_width([row.cells for row in below[-60:]])
    if not header:
        return list(form.names) or [""] * max(width, 1), []
    rows = [[tidy(text) for text in row.cells] for row in header]
    if rows[-1][0] == "#" and len(rows[-1]) == width + 1 and rows[-1][-1]:  # As NumPy writes it.
        del rows[-1][0]
    if _lacks_corner(top, rows[-1], below, width):
        rows = [["", *row][:width] for row in rows]
    named = max(max((i + 1 for i, text in enumerate(row) if text), default=1) for row in rows)
    # Unnamed cells beyond the header are columns only if the header leaves room for them.
    has_spare = all(not any(row.cells[named:]) for row in below)
    width = max(named, width if has_spare else min(width, len(rows[-1]) + 1))
    *upper, names = [(row + [""] * width)[:width] for row in rows]
    names[0] = names[0].removeprefix("#").strip() or names[0]
    groups: list[str] = []
    for row in reversed(upper):
        uses = Counter(filter(None, names))
        is_full = len(set(row)) > 0.7 * len(row) and all(row[1:])
        are_enough = len(uses) > 0.9 * uses.total() and not is_full
        groups = spread(row)
        names = [
            name or own
            if (are_enough and uses[name] == 1) or name in ("", group)
            else f"{group} {name}".strip()
            for name, group, own in zip(names, groups, row, strict=True)
        ]
    return names, groups


def _lacks_corner(top: Top, names: list[str], below: list[Record], width: int) -> bool:
    """R writes no name above its row names. A spreadsheet then pads that header at its end."""
    data = [row for row in below if len(row.cells) == width]
    if not any(row.cells[-1] for row in data) or len({x.cells[0] for x in data}) < len(data):
        return False
    if len(names) == width - 1:
        # "Sample" stands above names and not above fractions: it is the last name that lacks.
        is_own = 0 not in top.numeric and all(
            re.search(r"^-?\d+[.,]\d\d", x.cells[1]) for x in data
        )
        return bool(names[0]) and not (is_own and SURE_ID_NAME.fullmatch(names[0]))
    is_padded = len(names) == width > 2 and not names[-1] and width - 1 in top.numeric
    is_like_next = is_padded and stem(names[0]) == stem(names[1]) and 0 not in top.numeric
    return is_like_next and not is_known_name(names[0])


def _name_column(sample: list[Record], columns: list[int], known: Set[str]) -> int:
    """The first column that tells the features apart, words before numbers and sentences."""

    def merit(column: int) -> tuple[int, float, bool, bool]:
        names = {cell(row, column) for row in sample} - {""}
        words = sum(shape(name) == Shape.WORD for name in names) > len(names) / 2
        is_brief = sum(" " in name for name in names) <= len(names) / 2
        return len(known & names), round(len(names) / max(1, len(sample)), 1), words, is_brief

    return max(columns, key=merit, default=NO_NAMES)

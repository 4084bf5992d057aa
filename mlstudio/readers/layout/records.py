"""Lines split into cells, with patience for stray quotes."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from mlstudio.readers.layout.parts import BLANKS, SEPARATORS
from mlstudio.readers.spelling import Shape, shape

_LONGEST_CELL_IN_LINES = 100
csv.field_size_limit(2**31 - 1)


class Record(NamedTuple):
    line: int  # Its first, from 0.
    end: int  # The line after its last.
    cells: list[str]


def split(
    lines: Sequence[str], separator: str, quote: str = '"', first_line: int = 0
) -> Iterator[Record]:
    at = 0
    while at < len(lines):
        cells, used = _record(lines, at, separator, quote)
        yield Record(first_line + at, first_line + at + used, list(map(str.strip, cells)))
        at += used


def _record(lines: Sequence[str], at: int, separator: str, quote: str) -> tuple[list[str], int]:
    line = lines[at]
    if quote not in line:
        return _unquoted(line, separator), 1
    following = (lines[i] for i in range(at, min(at + _LONGEST_CELL_IN_LINES, len(lines))))
    reader = csv.reader(
        (_trimmed(each, separator) + "\n" for each in following),
        delimiter=separator,
        quotechar=quote,
        escapechar="\\" if quote == "'" else None,  # Only ARFF quotes so.
        skipinitialspace=True,
        strict=True,
    )
    try:
        cells = next(reader)
        # Two stray quotes, such as ditto marks, would swallow the whole rows between them.
        inside = lines[at : at + reader.line_num]
        if len(inside) == 1 or any(len(_unquoted(x, separator)) < len(cells) for x in inside):
            return cells, reader.line_num
    except csv.Error:
        pass
    return _with_stray_quotes(_trimmed(line, separator), separator, quote), 1


def _trimmed(line: str, separator: str) -> str:
    return line.strip() if separator == BLANKS else line


def _unquoted(line: str, separator: str) -> list[str]:
    return line.split(None if separator == BLANKS else separator)


def _with_stray_quotes(line: str, separator: str, quote: str) -> list[str]:
    """Only a pair of quotes around a whole cell counts. Any other quote is text."""
    mark = " +" if separator == BLANKS else re.escape(separator)
    cell = rf" *{quote}((?:[^{quote}]|{quote}{quote})*){quote} *?(?={mark}|$)|(.*?)(?={mark}|$)"
    found = re.findall(rf"{mark}(?:{cell})", separator + line)
    return [quoted.replace(2 * quote, quote) or bare for quoted, bare in found]


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    """The commonest number of cells, the larger on a tie."""
    widths = Counter(len(row) for row in rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def guess_separator(lines: Sequence[str]) -> str:
    if hint := re.match(r'"?sep=(.)', lines[0] if lines else ""):
        return hint[1]
    filled = [line for line in lines if line.strip()]
    sample = [line for line in filled if not line.startswith("#")] or filled
    present = [mark for mark in SEPARATORS if any(mark in line for line in sample)]
    scores = {mark: _fit(sample, mark) for mark in present}
    best = max(scores, key=scores.__getitem__, default="\t")
    return best if scores.get(best) else "\t"


def _fit(lines: Sequence[str], separator: str) -> float:
    """The right separator gives rows of one length, and cells with no other separator inside."""
    rows = [record.cells for record in islice(split(lines, separator), 200)]
    width = usual_width(rows[len(rows) // 3 :])
    if width < 2:
        return 0
    regular = [row for row in rows if len(row) == width or len(row) == width - 1 > 1]
    if separator in (",", BLANKS) and _is_one_column(rows, regular, separator):
        return 0
    cells = [cell for row in regular[-20:] for cell in row[:30]]
    mixed = sum(bool(re.search(r"[\t;,|]", x)) and shape(x) != Shape.NUMBER for x in cells)
    # Blanks and bars are also common inside cells.
    doubt = {BLANKS: 0.3, "|": 0.05}.get(separator, 0) + (separator == BLANKS and "\t" in lines[-1])
    return max(
        0,
        len(regular) / len(rows)
        - 0.3 * (mixed + sum("\t" in cell for cell in cells)) / len(cells)
        - doubt,
    )


def _is_one_column(rows: list[list[str]], regular: list[list[str]], separator: str) -> bool:
    """Labels such as `low grade`, or numbers with a decimal comma, under a single name."""
    if len(regular[0]) > 2:
        return False
    if separator == BLANKS:
        # Above its row names and one column of classes, R writes a single name.
        is_from_r = len(rows[0]) == 1 and len({row[-1] for row in regular}) < len(regular)
        has_repeats = len({row[0] for row in regular}) < len(regular)
        return has_repeats or len(regular) < len(rows) - is_from_r
    return len(rows[0]) == 1 and all(shape(",".join(row)) == Shape.NUMBER for row in rows[1:])

"""Finding the header among titles, comments, units and data."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from functools import cached_property
from itertools import accumulate, chain, pairwise
from statistics import median

from mlstudio.readers.layout.records import Record, usual_width
from mlstudio.readers.lexicon import (
    FACT_NAME,
    FEATURE_NAME,
    ID_NAME,
    LABEL_NAME,
    LIMIT_NAME,
    SAMPLE_NAME,
)
from mlstudio.readers.spelling import UNIT, Shape, shape, stem

_COMMENT = re.compile(r'#|//|%|```|"?sep=')
_UNIT = re.compile(r"(?i)[\[(]\D.*[\])]|units?|%|:?-+:?|text|string|date|")


def cell(record: Record, column: int) -> str:
    return record.cells[column] if 0 <= column < len(record.cells) else ""


def spread(cells: list[str]) -> list[str]:
    """A merged cell is saved in its first column only."""
    return list(accumulate(cells, lambda before, text: text or before, initial=""))[1:]


def is_known_name(name: str) -> bool:
    return any(p.fullmatch(name) for p in (ID_NAME, LABEL_NAME, SAMPLE_NAME, FEATURE_NAME))


def are_calls(cells: Sequence[str], calls: Container[str]) -> bool:
    filled = [text for text in cells if shape(text) not in (Shape.EMPTY, Shape.MISSING)]
    return sum(text in calls for text in filled) >= 0.8 * len(filled)


class Top:
    """The first rows of a file. Their later half shows what a row of data looks like."""

    def __init__(self, records: Sequence[Record]) -> None:
        self.rows = [record for record in records if any(record.cells)]
        plain = [row for row in self.rows if not _COMMENT.match(row.cells[0])] or self.rows
        full = [row for row in plain if any(row.cells[1:])]  # Not a name dragged down too far.
        plain = full if len(full) > max(20, len(plain) / 2) else plain
        self.data = plain[len(plain) // 2 :][-60:]
        self.width = usual_width([row.cells for row in self.data])
        # Both ends of a wide table tell enough.
        self.columns = [c for c in range(self.width) if c < 100 or c >= self.width - 20]
        self.numeric = [column for column in self.columns if self._holds_numbers(column)]

    def _holds_numbers(self, column: int) -> bool:
        shapes = Counter(shape(cell(row, column)) for row in self.data)
        return shapes[Shape.NUMBER] > 0 and shapes[Shape.NUMBER] >= shapes[Shape.WORD]

    @cached_property
    def calls(self) -> dict[str, int]:
        """The few words that fill most columns, such as genotypes, numbered from the commonest."""
        wordy = [c for c in self.columns if c not in self.numeric]
        uses = Counter(x for c in wordy for x in {cell(row, c) for row in self.data})
        shared = [x for x, count in uses.most_common() if count > max(4, len(self.columns) / 3)]
        is_stock = len(shared) <= 20 and any(shape(x) is Shape.WORD for x in shared)
        return {x: place for place, x in enumerate(shared)} if is_stock else {}

    @cached_property
    def measured(self) -> list[int]:
        """The columns of calls, or else those of numbers."""
        called = [
            column
            for column in self.columns
            if self.calls and are_calls([cell(row, column) for row in self.data], self.calls)
        ]
        return called if len(called) > len(self.numeric) else self.numeric

    def _shapes(self, row: Record) -> Counter[Shape]:
        return Counter(shape(cell(row, column)) for column in self.numeric)

    def _filled(self, row: Record) -> list[str]:
        return [text for column in self.columns if (text := cell(row, column))]

    @cached_property
    def _usually_filled(self) -> float:
        return median(len(self._filled(row)) for row in self.data)

    def _is_title(self, row: Record) -> bool:
        filled = len(self._filled(row))
        if _COMMENT.match(row.cells[0]) and filled < len(self.columns) - 1:
            return True
        if self.width > 1 and len(row.cells) == 1:
            return True
        if (
            len(row.cells) == self.width
            and all(row.cells[1:])
            and self.width > 1
            and not row.cells[0]
        ):
            return False
        if filled == 1 and row.cells[0]:
            return self._usually_filled > 1
        return filled <= self._usually_filled / 2 or len(row.cells) < self.width / 2

    def _is_data(self, row: Record) -> bool:
        shapes = self._shapes(row)
        return shapes[Shape.NUMBER] > shapes[Shape.WORD] and not self._is_title(row)

    def header(self) -> tuple[int, int]:
        """The line on which the table starts, and how many rows its header has."""
        rows = self.rows
        has_one_name = self.width == 2 and len(rows) > 2 and len(rows[0].cells) == 1
        if has_one_name and rows[0].cells[0].isidentifier() and not self.header_rows(1):
            return rows[0].line, 1  # R's header above row names and a single column.
        following = chain(map(self._is_data, rows), [True])
        first = next((i for i, pair in enumerate(pairwise(following)) if all(pair)), None)
        if first is None:  # Words only, or too few numbers to tell by.
            first = next((i for i, row in enumerate(rows) if not self._is_title(row)), 0)
        above = [i for i in range(first) if not self._is_title(rows[i])]
        if not above:
            return rows[first].line, self.header_rows(first)
        # An empty line parts a preamble from the table, and names differ more than units do.
        start = max(
            (i for i in range(1, above[-1] + 1) if rows[i].line > rows[i - 1].end), default=0
        )
        near = [i for i in above if i >= start and self._names_anything(rows[i])]
        names = max(
            (near or above)[-1 if self.width == 1 else 0 :], key=lambda i: self._variety(rows[i])
        )
        if self._shapes(rows[names])[Shape.WORD] == 0 and not self.header_rows(names):
            is_named = first + 1 < len(rows) and self.header_rows(first)
            return (rows[first].line, 1) if is_named else (rows[names].line, 0)
        if names and self._is_group_row(rows[names - 1], rows[names]):
            return rows[names - 1].line, 2
        if names + 1 < first and self._is_second_row(rows[names], rows[names + 1]):
            return rows[names].line, 2
        return rows[names].line, 1

    def _names_anything(self, row: Record) -> bool:
        shapes = self._shapes(row)
        return shapes[Shape.WORD] + shapes[Shape.NUMBER] > 0

    def _variety(self, row: Record) -> float:
        """Highest for a row of names. A header's corner is often empty, so that counts too."""
        cells = ([""] if len(row.cells) == self.width - 1 else []) + row.cells[:100]
        different = len(set(filter(None, cells[1:])))
        if different > 0.8 * len(self.columns[1:100]) and not _COMMENT.match(row.cells[0]):
            return self.width
        return different

    def _is_group_row(self, row: Record, names: Record) -> bool:
        """Names that each span several columns, as merged cells are saved."""
        cells = row.cells
        if row.end != names.line or len(cells) < self.width - 1 or _COMMENT.match(cells[0]):
            return False
        spans = [text for text in cells[1:] if text]
        is_key_and_value = cells[0] and len(spans) == 1 and cells[1] and cell(names, 0)
        return bool(spans) and not is_key_and_value

    def _is_second_row(self, names: Record, row: Record) -> bool:
        """Under names that span columns, the row that tells those columns apart."""
        above = spread([cell(names, column) for column in self.numeric])
        pairs = set(zip(above, (cell(row, column) for column in self.numeric), strict=True))
        is_wordy = self._shapes(row)[Shape.WORD] == len(above) - (
            0 in self.numeric and not row.cells[0]
        )
        return is_wordy and len(set(above)) < len(pairs) and not is_known_name(row.cells[0])

    def header_rows(self, index: int) -> int:
        """1 if a row with nothing above it holds names, 0 if it is data like those below."""
        row, below = self.rows[index], self.rows[index + 1 :]
        shapes = self._shapes(row)
        # Among numbers, a single "ca. 5" is a slip and not a name.
        is_slip = shapes[Shape.WORD] == 1 < shapes[Shape.NUMBER] and all(
            re.search(r"\d", cell(row, column)) for column in self.numeric
        )
        if not below or (shapes[Shape.WORD] > shapes[Shape.NUMBER] / 4 and not is_slip):
            return 1
        words = [c for c in self.columns if c not in self.numeric and cell(below[-1], c)]
        if any(is_known_name(cell(row, c)) and not self._recurs(row, c) for c in self.columns):
            return 1
        if len(row.cells) == self.width - 1 or self._has_empty_corner(row, below):
            return 1
        if any(self._recurs(row, column) for column in words):
            return 0
        if not self.numeric:
            return int(not any(self._is_alike(row, below, column) for column in words))
        return int(self._is_series(row, below) or self._stands_out(row, below, words))

    def _has_empty_corner(self, row: Record, below: list[Record]) -> bool:
        """Above row names, and not just a missing first value."""
        names = [other.cells[0] for other in below if other.cells[0]]
        if row.cells[0] or len(set(names)) < 0.9 * len(below):
            return False
        if 0 not in self.numeric:
            return True
        return all(map(str.isdigit, names)) and len(set(row.cells)) == len(row.cells)

    def _recurs(self, row: Record, column: int) -> bool:
        same = [other for other in self.rows if cell(other, column) == cell(row, column)]
        return any(other.cells != row.cells for other in same) or len(same) > min(2, self.width)

    @staticmethod
    def _is_alike(row: Record, below: list[Record], column: int) -> bool:
        name = cell(row, column)
        return name != stem(name) and any(stem(name) == stem(cell(x, column)) for x in below)

    def _stands_out(self, row: Record, below: list[Record], words: list[int]) -> bool:
        """A word unlike the rest of its column, in which the others repeat or are numbered."""
        for column in words:
            stems = Counter(stem(cell(other, column)) for other in below)
            if len(below) > 3 and min(stems.values()) > 1 and stem(cell(row, column)) not in stems:
                return True
        return False

    def _is_series(self, row: Record, below: list[Record]) -> bool:
        """Numbers as names: wavelengths, days or sample numbers, above other kinds of number."""
        columns = [column for column in self.numeric[:100] if cell(row, column)]
        if len(columns) < 3:
            return False

        def is_counting(other: Record) -> bool:
            texts = [cell(other, column) for column in columns]
            if not all(re.fullmatch(r"\d+(\.\d+)?", text) for text in texts):
                return False
            steps = [float(b) - float(a) for a, b in pairwise(texts)]
            is_ordered = min(steps) > 0 or max(steps) < 0
            # Years and doses go in uneven steps.
            is_usual = texts[0] == "0" or all(re.fullmatch(r"(19|20)\d\d", x) for x in texts)
            is_usual &= 0 not in self.numeric and (other is not row or row.cells[0].isalpha())
            return is_ordered and (len(steps) > 6 or len(set(steps)) == 1 or is_usual)

        if is_counting(row) and not any(map(is_counting, below[:10])):
            return True
        is_whole = len(columns) > 5 and self._fractions(row, columns) == 0
        return is_whole and all(self._fractions(other, columns) > 0.7 for other in below[:10])

    def annotation_rows(self, below: Sequence[Record], turned: bool) -> int:
        """How many rows under the header describe the columns instead of holding data."""
        start = 0
        if not turned and len(self.numeric) > 20:  # Whatever stands above a row of limits.
            limits = (any(map(LIMIT_NAME.match, row.cells[:10])) for row in below[:-1][:20])
            start = max((at + 1 for at, is_limit in enumerate(limits) if is_limit), default=0)
            start *= 2 * start < len(below)
        for position, row in enumerate(below[start:-1], start):
            is_fact = self._describes_samples(row) if turned else start and not self._is_data(row)
            if not (self.holds_units(row) or is_fact or (not turned and self._lacks_facts(row))):
                return position
        return max(0, len(below) - 1)

    def _lacks_facts(self, row: Record) -> bool:
        """Above a matrix, a row with none of the names that every sample has is about features."""
        first = self.data[: len(self.data) // 2 + 1]
        wordy = (column for column in self.columns[:10] if column not in self.numeric)
        named = [column for column in wordy if all(cell(other, column) for other in first)]
        return len(self.numeric) > 20 and len(named) > 1 and not any(cell(row, c) for c in named)

    def _describes_samples(self, row: Record) -> bool:
        shapes = self._shapes(row)
        name = self.row_name(row)
        if LABEL_NAME.fullmatch(name) or FACT_NAME.fullmatch(name):
            # Not so if "Treatment" or "Group 1" is one of a column's classes.
            column = row.cells.index(name)
            return not (self._recurs(row, column) or self._is_alike(row, self.data, column))
        is_wordy = shapes[Shape.WORD] > 0 and shapes[Shape.NUMBER] <= shapes[Shape.WORD] / 4
        return is_wordy or self._holds_codes(row)

    def _holds_codes(self, row: Record) -> bool:
        """Classes written as 0 and 1, above rows of fractions."""
        codes = Counter(cell(row, column) for column in self.numeric)
        if not set(codes) <= set("0123") or len(codes) < 2 or min(codes.values()) < 3:
            return False
        return all(self._fractions(other, self.numeric) > 0.7 for other in self.data)

    @staticmethod
    def _fractions(row: Record, columns: list[int]) -> float:
        return sum(bool(re.search(r"[.,]", cell(row, c))) for c in columns) / len(columns)

    def is_unit_name(self, row: Record) -> bool:
        name = self.row_name(row)
        return bool(_UNIT.fullmatch(name) or ID_NAME.fullmatch(name))

    def row_name(self, row: Record) -> str:
        columns = [c for c in self.columns if c not in self.numeric] or [0]
        return next(filter(None, (cell(row, column) for column in (*columns, 0))), "")

    def holds_units(self, row: Record) -> bool:
        shapes = self._shapes(row)
        others = [c for c in self.columns if c not in self.numeric and cell(row, c)]
        if shapes[Shape.NUMBER]:
            return False
        is_unnamed = all(_UNIT.fullmatch(cell(row, column)) for column in others)
        if not any(row.cells[1:]) and self.width > 2 and is_known_name(row.cells[0]):
            return not self._recurs(row, 0)  # pandas names its index on a line apart.
        if not shapes[Shape.WORD]:
            return is_unnamed and any(re.fullmatch(r":?-+:?", text) for text in row.cells)
        texts = (cell(row, column) for column in self.numeric)
        are_units = all(_UNIT.fullmatch(text) or re.fullmatch(UNIT, text) for text in texts)
        different = len({cell(row, column) for column in self.numeric})
        are_units |= different == 1 and shapes[Shape.WORD] > 5  # One measure under every name.
        are_codes = different == shapes[Shape.WORD] > 20
        is_unnamed |= are_codes and len(others) < 2  # Such as each assay's accession.
        return is_unnamed or are_units or self.is_unit_name(row) or row.cells[0][:1] == "#"

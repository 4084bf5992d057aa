"""A sheet is read as a full rectangle, so one far cell could fill the memory.

Where a sheet is nearly all empty, its long runs of empty rows and columns are shortened first.
"""

import io
import re
import struct
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from zipfile import ZipFile

import numpy as np
import olefile
from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

from mlstudio.core.messages import InputError
from mlstudio.readers import limits
from mlstudio.readers.layout.text import Bytes

Span = tuple[int, int]  # The first row or column, from 0, and the one after the last.
Move = Callable[[int], int]

_HARMLESS_CELLS, _MOST_EMPTY_PER_FILLED = 250_000, 10
_LONGEST_GAP, _SHORTENED_GAP = 100, 2

_PLACE = re.compile(rb"""(<(?:\w+:)?c\s[^>]*?\br=["'])([A-Z]+\d+)(?=[^>]*(?<!/)>)""")
_EMPTY_CELL = re.compile(rb"<(?:\w+:)?c\s[^>]*/>")
_ADDRESS = re.compile(rb""" r=["']([A-Z]{1,3}\d+)""")

_XLS_END, _XLS_RUN = 0x0A, 0xBD  # Kinds of record, from [MS-XLS].
_XLS_CELLS = {0x06, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E, _XLS_RUN}
_ODS_TABLE = re.compile(rb"<table:table[ >].*?</table:table>", re.DOTALL)
_ODS_ROW = re.compile(rb"(<table:table-row(?=[ >/])[^>]*)(/>|(?<!/)>.*?</table:table-row>)", re.S)
_ODS_CELL = re.compile(rb"(<table:(?:covered-)?table-cell\b[^>]*)(>)")
_ODS_REPEAT = re.compile(rb"""(number-(?:rows|columns)-repeated=["'])(\d+)""")
_ODS_VALUE = re.compile(rb"office:(?:\w+-)?value")


def with_far_cells_near(archive: ZipFile) -> bytes | None:
    """The workbook with its gaps shortened, or None if it can be read as it is."""
    changed = {}
    for name in archive.namelist():
        if name == "content.xml":
            xml = archive.read(name)
            near = _ODS_TABLE.sub(lambda table: _ods_sheet(table[0]), xml)
        elif re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            near = _xlsx_sheet(_with_known_errors(xml := archive.read(name)))
        else:
            continue
        if near != xml:
            changed[name] = near
    if not changed:
        return None
    with ZipFile(packed := io.BytesIO(), "w") as book:
        for name in dict.fromkeys(archive.namelist()):
            book.writestr(name, changed.get(name) or archive.read(name))
    return packed.getvalue()


def old_excel_with_far_cells_near(data: Bytes) -> bytes | None:
    """The same for an .xls file, in which each cell's record starts with its row and column."""
    with olefile.OleFileIO(packed := io.BytesIO(data), write_mode=True) as file:
        if not file.exists("Workbook"):
            return None
        book = bytearray(before := file.openstream("Workbook").read())
        for cells in _xls_sheets(before):
            rows = {(row, row + 1) for _, row, _, _ in cells}
            columns = {(column, column + count) for _, _, column, count in cells}
            if moves := _moves(rows, columns, sum(cell[3] for cell in cells)):
                for at, row, column, count in cells:
                    struct.pack_into("<HH", book, at, moves[0](row), first := moves[1](column))
                    if count > 1:  # A run of numbers ends with its last column.
                        struct.pack_into("<H", book, at + 4 + 6 * count, first + count - 1)
        if book == before:
            return None
        file.write_stream("Workbook", bytes(book))
        return packed.getvalue()


def _xls_sheets(book: bytes) -> Iterator[list[tuple[int, int, int, int]]]:
    """Of each record of cells: where it stands, its row, its first column, and how many it has."""
    at, cells = 0, list[tuple[int, int, int, int]]()
    while at + 4 <= len(book):
        kind, size = struct.unpack_from("<HH", book, at)
        if kind in _XLS_CELLS and 6 <= size <= len(book) - at - 4:
            row, column = struct.unpack_from("<HH", book, at + 4)
            cells.append((at + 4, row, column, size // 6 - 1 if kind == _XLS_RUN else 1))
        elif kind == _XLS_END:
            yield cells
            cells = []
        at += 4 + size


def _with_known_errors(xml: bytes) -> bytes:
    """The reader fails on errors that are newer than itself, such as #SPILL!."""
    if b"v>#" not in xml:
        return xml
    return re.sub(rb"(?<=v>)#(?!DIV/0!|N/A|NAME|NULL|NUM|REF|VALUE)[A-Z_]+!?(?=<)", b"#N/A", xml)


def _xlsx_sheet(xml: bytes) -> bytes:
    # The extent that a sheet states may be absent or wrong. Each row's last cell shows it.
    height = width = start = 0
    for row_end in re.finditer(rb"row>", xml):
        if last := _ADDRESS.match(xml, xml.rfind(b" r=", start, start := row_end.end())):
            row, column = xl_cell_to_rowcol(last[1].decode())
            height, width = max(height, row + 1), max(width, column + 1)
    if height and not _is_too_large(height, width, xml.count(b"</v>") + xml.count(b"</is>")):
        return xml
    places = [xl_cell_to_rowcol(place.decode()) for _, place in _PLACE.findall(xml)]
    rows, columns = ({(place[axis], place[axis] + 1) for place in places} for axis in (0, 1))
    if not (moves := _moves(rows, columns, len(places))):
        return xml
    down, across = moves

    def moved(cell: re.Match[bytes]) -> bytes:
        row, column = xl_cell_to_rowcol(cell[2].decode())
        return cell[1] + str(xl_rowcol_to_cell(down(row), across(column))).encode()

    return _PLACE.sub(moved, _EMPTY_CELL.sub(b"", xml))


def _ods_sheet(xml: bytes) -> bytes:
    """Here a cell has no address: empty rows and cells are repeated to fill the gaps."""
    if not re.search(rb"""-repeated=["']\d{3}""", xml):
        return xml
    rows, columns, filled = set(), set(), 0
    for row, span in _spans(_ODS_ROW, xml):
        cells = [its for cell, its in _spans(_ODS_CELL, row[2]) if _ODS_VALUE.search(cell[1])]
        if cells:
            rows.add(span)
            columns.update(cells)
            filled += len(cells)
    if not (moves := _moves(rows, columns, filled)):
        return xml
    down, across = moves
    xml = _ODS_ROW.sub(lambda row: row[1] + _repeated_less(_ODS_CELL, row[2], across), xml)
    return _repeated_less(_ODS_ROW, xml, down)


def _spans(element: re.Pattern[bytes], xml: bytes) -> Iterator[tuple[re.Match[bytes], Span]]:
    end = 0
    for found in element.finditer(xml):
        repeat = _ODS_REPEAT.search(found[1])
        start, end = end, end + (int(repeat[2]) if repeat else 1)
        yield found, (start, end)


def _repeated_less(element: re.Pattern[bytes], xml: bytes, move: Move) -> bytes:
    spans = _spans(element, xml)

    def shortened(found: re.Match[bytes]) -> bytes:
        start, end = next(spans)[1]
        count = b"%d" % (move(end) - move(start))
        tag = _ODS_REPEAT.sub(rb"\g<1>" + count, found[1])
        if count == b"0" and tag == found[1]:  # It stood for one, and so had no count.
            kind = b"rows" if element is _ODS_ROW else b"columns"
            tag = re.sub(rb"^<[\w:-]+", rb'\g<0> table:number-%s-repeated="0"' % kind, tag)
        return tag + found[2]

    return element.sub(shortened, xml)


def _is_too_large(height: int, width: int, filled: int) -> bool:
    allowed = max(_HARMLESS_CELLS, filled * _MOST_EMPTY_PER_FILLED)
    return height * width > min(allowed, limits.MOST_SHEET_CELLS)


def _moves(rows: set[Span], columns: set[Span], filled: int) -> tuple[Move, Move] | None:
    """Where rows and columns go, given those that hold something. None if they can stay."""
    height, width = (max((end for _, end in spans), default=0) for spans in (rows, columns))
    if not _is_too_large(height, width, filled):
        return None
    down, across = _closing(rows), _closing(columns)
    try:
        limits.check_cells(down(height), across(width), limits.MOST_SHEET_CELLS)
    except InputError as error:
        corner = xl_rowcol_to_cell(height - 1, width - 1)
        raise InputError(f"A sheet reaches as far as cell {corner}. {error}") from error
    return down, across


def _closing(filled: Iterable[Span]) -> Move:
    old, new = [0], [0]
    for start, end in sorted(filled):
        if start - old[-1] > _LONGEST_GAP:
            old += [old[-1] + _SHORTENED_GAP, start]
            new += [new[-1] + _SHORTENED_GAP] * 2
        if end > old[-1]:
            new.append(new[-1] + end - old[-1])
            old.append(end)
    before, after = np.array(old, float), np.array(new, float)
    return cache(lambda place: round(np.interp(place, before, after)))

"""One cell far from the table costs no memory."""

from pathlib import Path
from zipfile import ZipFile

import pytest
import xlsxwriter

from mlstudio.core.messages import InputError
from mlstudio.readers.layout.workbook import worksheet
from mlstudio.readers.source import Source, load

DATA = Path(__file__).parents[2] / "data"


@pytest.mark.parametrize("name", ["stray_cell.xlsx", "stray_cell.ods"])
def test_a_note_in_the_last_row_is_left_out(name):
    read = load(Source.of(DATA / name))
    assert (read.table.row_count, read.table.names) == (30, ("a", "b", "class"))
    assert read.table.values[-1, :2].tolist() == pytest.approx([0.73, 0.69])
    assert "“note”" in read.notices[0].text


@pytest.mark.parametrize("place", ["XFD1048576", "XFD4000", "XFD5", "CM3010", "A1048576"])
def test_a_far_cell_leaves_the_table_as_it_is(tmp_path, place):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["a", *(row / 4 for row in range(3000))])
        sheet.write_column(0, 1, ["b", *(row % 7 for row in range(3000))])
        sheet.write(place, "note")
    table = load(Source.of(path)).table
    assert table.values[:, :2].tolist() == [[row / 4, row % 7] for row in range(3000)]


def test_an_ods_cell_far_to_the_right_keeps_its_row(tmp_path):
    with ZipFile(DATA / "stray_cell.ods") as old, ZipFile(path := tmp_path / "a.ods", "w") as new:
        far = (
            b'<table:table-cell/><table:table-cell table:number-columns-repeated="16000"/>'
            b'<table:table-cell/><table:table-cell office:value-type="float" office:value="7"/>'
        )
        end = b"x</text:p></table:table-cell>"
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(end, end + far, 1))
    table = load(Source.of(path)).table
    assert table.values.shape == (30, 4)
    assert table.values[0, 3] == 7


def test_a_sheet_that_stays_too_large_is_refused_by_its_last_cell(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        for step in range(300):
            sheet.write(step * 50, step * 50, 1)
    with pytest.raises(InputError, match="as far as cell VCA14951"):
        load(Source.of(path))


def test_an_xls_sheet_is_made_small_before_it_is_read():
    text = worksheet((DATA / "stray_cell.xls").read_bytes(), None)  # Its note is in IV65536.
    rows = [line.split("\t") for line in text.data.decode().splitlines()]
    assert (len(rows), len(rows[0]), rows[-1][-1]) == (34, 6, "note")
    assert [row[:3] for row in rows[1:31]] == [
        [f"{row / 4:g}", str(row % 7), "xy"[row % 2]] for row in range(30)
    ]

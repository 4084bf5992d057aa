from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog

from mlstudio.gui.importing import actions
from mlstudio.gui.importing.dialog import StepDialog
from mlstudio.project import data
from tests.readers.files import column

COUNTS = "gene,wt_1,wt_2,ko_1,ko_2\nTP53,1.5,2,3,4\nMYC,50,60,70,80\nSOX2,900,800,700,650\n"


def dialog(studio):
    studio.settle()
    return [each for each in studio.window.findChildren(StepDialog) if each.isVisible()][-1]


def table(studio):
    studio.settle()
    return studio.session.result(data.table(studio.session.project.data))


def test_a_refused_paste_is_corrected_in_the_preview_and_a_bad_file_changes_nothing(
    studio, tmp_path
):
    cells = "Plate 1\nid\tod\tgroup\na\t1,250\tx\nb\t2,500\ty\nc\t3,125\tx\nblank\t1,000\t\n"
    QApplication.clipboard().setText(cells)
    studio.window.paste()
    assert "“1,250” can mean 1.250 or 1250" in studio.settle().texts()

    studio.press("Correct the layout…", studio.window.errands)
    preview = dialog(studio)
    assert not studio.button("Use this layout").isEnabled()
    assert preview.cells.item(0, 0).font().strikeOut()
    studio.choose(preview.form.choosers["decimal"], "Comma (1,5)")
    studio.type_in(preview.form.counts["footer_rows"], "1")
    assert preview.summary.text() == "Understood as 3 samples and 3 columns"
    assert preview.cells.item(5, 0).font().strikeOut()
    studio.press("Use this layout")
    assert column(table(studio), "od") == ["1.25", "2.5", "3.125"]

    project = studio.session.project
    (empty := tmp_path / "empty.csv").touch()
    studio.window.open_files([empty])
    assert "The file is empty" in studio.settle().texts()
    studio.press("Correct the layout…", studio.window.errands)
    assert "The file is empty" in studio.texts(dialog(studio))
    studio.press("Cancel", dialog(studio))
    assert studio.session.project is project


def test_a_matrix_is_turned_back_grouped_and_joined(studio, tmp_path, monkeypatch):
    (counts := tmp_path / "counts.csv").write_text(COUNTS)
    (sheet := tmp_path / "sheet.csv").write_text("id,diet\nwt_1,a\nWT-2,b\nko_1,a\nkoo_2,b\n")
    studio.window.open_files([counts])
    studio.settle().press("Turn it back")
    assert table(studio).table.row_count == 3
    studio.session.history.undo()

    studio.window.importing(actions.name_groups)
    groups = dialog(studio)
    assert groups.summary.text() == "wt (2), ko (2)"
    studio.click(
        groups.table.viewport(), groups.table.visualItemRect(groups.table.item(3, 0)).center()
    )
    studio.type_in(groups.typed, "rescue")
    groups.part.setFocus()
    studio.test.keyClick(groups.part, Qt.Key.Key_Return)
    assert column(table(studio), "Group") == ["wt", "wt", "ko", "rescue"]

    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(sheet), ""))
    studio.window.importing(actions.add_sample_sheet)
    assert (
        "2 matched, 1 joined though spelt differently, 1 not found" in dialog(studio).summary.text()
    )
    studio.press("Join the similar names")
    studio.press("Use this sheet")
    assert column(table(studio), "diet") == list("abab")

    studio.window.open_files([sheet, counts])
    assert column(table(studio), "diet") == ["a", "b", "a", ""]

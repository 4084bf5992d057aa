"""Mending and narrowing a simulated study in the window, without going back to the spreadsheet."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit

import mlstudio
from mlstudio.analyses import data
from mlstudio.analyses.step import compute
from mlstudio.api.analysis import Analysis, Workspace
from mlstudio.gui.documents.opening import open_project
from mlstudio.gui.panels.data.table_panel import TablePanel
from tests.made_up import clinic, write_csv


def table(studio):
    return studio.settle().session.result(data.table(studio.session.project.data)).table


def column(studio, name):
    read = table(studio)
    return [read.text(row, read.position(name)) for row in range(read.row_count)]


def dialog(studio):
    return next(each for each in studio.settle().window.findChildren(QDialog) if each.isVisible())


def cell(panel, line, name):
    index = panel.grid.lines.index(line, panel.grid.lines.cells.titles.index(name))
    return panel.grid.visualRect(index).center()


def column_dialog(studio, panel, name, title):
    studio.click(panel.grid.viewport(), cell(panel, 0, name))
    studio.press("This column ▾")
    action = next(each for each in panel.menu.actions() if each.text() == f"{title}…")
    studio.click(panel.menu, panel.menu.actionGeometry(action).center())
    return dialog(studio)


def confirm(studio, shown, says):
    studio.until(lambda: says in shown.told.text(), 20)
    studio.press("OK", shown)


def type_cell(studio, panel, line, name, text):
    at = cell(panel, line, name)
    studio.click(panel.grid.viewport(), at)
    studio.test.mouseDClick(panel.grid.viewport(), Qt.MouseButton.LeftButton, pos=at)
    studio.type_in(next(e for e in panel.grid.findChildren(QLineEdit) if e.isVisible()), text)
    studio.settle()


@pytest.fixture
def panel(studio, tmp_path):
    studio.open(write_csv(tmp_path / "clinic.csv", clinic()))
    assert studio.window.docks["Table"].in_front
    return studio.window.docks["Table"].panel


def test_a_small_table_is_mended_narrowed_and_reloaded(studio, panel, tmp_path):
    assert "“femal” in “sex” may be “female”" in studio.texts(panel)
    studio.press("Make it “female”", panel)
    assert set(column(studio, "sex")) == {"female", "male"}
    assert "“2290” in “chol” is far from the rest" in studio.texts(panel)
    type_cell(studio, panel, 4, "chol", "high")
    type_cell(studio, panel, 4, "chol", "229")
    assert column(studio, "chol")[4] == "229"
    assert panel.grid.lines.order.tolist() == list(range(48))  # Enter did not sort.
    studio.press("It means missing", panel)
    assert column(studio, "pressure").count("") == 2

    studio.press("Add a column…")
    shown = dialog(studio)
    shown.name.setText("ratio")
    studio.test.keyClicks(shown.formula, "chol / presure")
    studio.until(lambda: "Did you mean “pressure”" in shown.told.text(), 20)
    assert not shown.ok.isEnabled()
    shown.formula.setText("chol / pressure")
    confirm(studio, shown, "“ratio” was calculated")
    shown = column_dialog(studio, panel, "group", "Rename the column")
    studio.type_in(shown.name, "diet")
    studio.until(lambda: studio.session.project.data.roles.outcome == "diet", 20)
    shown = column_dialog(studio, panel, "age", "Cut into classes")
    studio.test.keyClicks(shown.limits, "50")
    confirm(studio, shown, "“under 50” and “50 or more”")
    shown = column_dialog(studio, panel, "diet", "Name and order the classes")
    shown.lines.setCurrentCell(2, 0)
    studio.press("Move up", shown)
    confirm(studio, shown, "control < low < high")

    studio.press("Keep samples…")
    shown = dialog(studio)
    studio.click(
        shown.classes.viewport(), shown.classes.visualItemRect(shown.classes.item(1)).center()
    )
    confirm(studio, shown, "32 of 48, leaving out 16 “low”")
    studio.click(panel.grid.viewport(), cell(panel, 3, "age"))
    left_out = column(studio, "id")[3]
    studio.press("Exclude")

    changed = {name: [*cells[::-1], cells[0]] for name, cells in clinic().items()}
    changed["id"][-1] = "P99"
    write_csv(tmp_path / "clinic.csv", changed)
    studio.press("Reload")
    dataset = compute(data.dataset(studio.settle().session.project.data))
    ids = np.array(column(studio, "id"))
    assert len(ids) == 33
    assert set(ids) - set(ids[dataset.rows]) == {left_out}
    assert (dataset.outcome.name, dataset.outcome.classes) == ("diet", ("control", "high"))
    assert "2290" not in column(studio, "chol")
    assert any("changed by hand" in panel.rules.item(at).text() for at in range(2))

    panel.rules.setCurrentRow(panel.rules.count() - 3)  # The last line is the exclusion.
    studio.press("Remove this rule")
    assert studio.session.project.data.roles.outcome == "group"
    while studio.session.history.canUndo():
        studio.session.history.undo()
    assert column(studio, "chol")[4] == "2290"


def test_features_take_the_names_beside_them(studio, tmp_path):
    rng = np.random.default_rng(0)
    matrix = {"Accession": [f"P{7280 + n:05}" for n in range(60)]}
    matrix["Remark"] = [f"a protein of family {n % 5}" for n in range(60)]
    matrix["Symbol"] = [f"KLK{n}" for n in range(60)]
    matrix |= {f"{g}_{n}": rng.normal(20, 1, 60) for g in ("WT", "KO") for n in range(4)}
    studio.open(write_csv(tmp_path / "proteins.csv", matrix))
    assert "KLK3" in table(studio)
    studio.press("Remove this rule", studio.show("Table"))
    assert "KLK3" not in table(studio)
    studio.press("Name the features…", studio.window.docks["Table"].panel)
    confirm(studio, dialog(studio), "60 features were named by “Symbol”")
    assert "KLK3" in table(studio)
    columns = studio.show("Data").columns
    columns.search.setText("P07283")
    assert [table(studio).names[at] for at in columns.model.shown] == ["KLK3"]


def test_reasons_follow_their_rules_and_samples_into_the_report(studio, panel, tmp_path):
    type_cell(studio, panel, 4, "chol", "229")
    studio.type_in(panel.reason, "Checked <b>against</b> the chart")
    studio.session.select([2, 7])
    studio.press("Exclude")
    assert panel.rules.currentItem().text() == "“P02” and “P07” were excluded."
    studio.click(panel.grid.viewport(), cell(panel, 7, "id"))
    studio.type_in(panel.reason, "Haemolysed")
    studio.settle().session.history.undo()
    assert not studio.settle().session.project.data.row_reasons
    studio.session.history.redo()

    write_csv(tmp_path / "clinic.csv", {name: cells[::-1] for name, cells in clinic().items()})
    studio.press("Reload")
    Analysis(studio.settle().session.project, Workspace()).save(tmp_path / "kept.mlstudio")
    mlstudio.open_project(tmp_path / "kept.mlstudio").report(tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text("utf-8")
    assert "to “229”. Reason: Checked &lt;b&gt;against&lt;/b&gt; the chart" in report
    assert "“P07” was excluded. Reason: Haemolysed" in report


def test_reloading_a_saved_project_renews_its_sheet_too(studio, tmp_path, monkeypatch):
    columns, files = clinic(), (tmp_path / "values.csv", tmp_path / "sheet.csv")
    write_csv(files[0], {name: columns[name] for name in ("id", "chol", "pressure")})
    write_csv(files[1], {name: columns[name] for name in ("id", "group")})
    mlstudio.load(files[0], samples=files[1]).save(tmp_path / "kept.mlstudio")
    write_csv(files[1], {name: columns[name] for name in ("id", "group", "sex")})
    open_project(studio.session, tmp_path / "kept.mlstudio")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(files[0]), ""))
    studio.press("Reload", studio.settle().show("Table"))
    assert "sex" in table(studio)


def test_the_table_says_why_rows_are_struck_out_and_asks_nothing_of_them(studio, tmp_path):
    x = np.random.default_rng(0).lognormal(8, 0.3, (60, 24)) * np.logspace(0, 2, 60)[:, None]
    x[:, 5] *= 80
    columns = {
        "id": [f"S{at}" for at in range(24)],
        "class": np.repeat(["a", "b", "QC"], [10, 10, 4]),
    }
    studio.open(
        write_csv(tmp_path / "peaks.csv", columns | {f"m{n}x": its for n, its in enumerate(x)})
    )
    assert "Left out as no samples: 4 QC injections." in studio.texts(studio.show("Table"))
    studio.session.select([9])
    studio.press("Exclude")
    studio.press("Leave it out")
    assert studio.session.project.data.excluded.rows.tolist() == [5, 9]
    assert "Is it a sample of this study?" not in studio.texts()
    assert not any(each.answers for each in Analysis(studio.session.project, Workspace()).notices)


def test_the_columns_menu_waits_for_the_first_table(studio):
    early = TablePanel(studio.session)
    early._column.click()
    assert not early.menu.isVisible()
    early.deleteLater()

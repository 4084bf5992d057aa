import csv
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from openpyxl import load_workbook
from PySide6.QtCore import QEvent, QPointF
from PySide6.QtWidgets import QFileDialog

from mlstudio.gui.canvas.export_buttons import TableButton
from mlstudio.gui.canvas.export_dialog import FigureDialog
from mlstudio.gui.panels.classify.tree import TreeView
from mlstudio.gui.widgets.theme import apply_theme
from mlstudio.jobs.worker_process import WorkerProcess
from tests.export.awkward import NAMES, awkward_data
from tests.export.reports import Report
from tests.made_up import noise, saved, two_classes


@pytest.fixture
def save_as(monkeypatch, tmp_path):
    """Answers the next file dialogs with this name."""

    def answer(name, kind=""):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / name), kind))
        return tmp_path / name

    return answer


def export_dialog(studio, canvas):
    assert canvas.export.isVisible()
    studio.click(canvas.export, canvas.export.rect().center())
    return next(d for d in studio.settle().window.findChildren(FigureDialog) if d.isVisible())


def use_table_button(studio, name, option):
    buttons = studio.window.findChildren(TableButton)
    (button,) = (b for b in buttons if b.isVisible() and b.accessibleName() == f"Export the {name}")
    studio.click(button, button.rect().center())
    (action,) = (each for each in button.options.actions() if each.text() == option)
    studio.click(button.options, button.options.actionGeometry(action).center())
    studio.settle()
    return list(csv.reader(studio.app.clipboard().text().splitlines(), "excel-tab"))


def test_a_zoomed_plot_of_a_dark_window_is_previewed_saved_and_copied(studio, tmp_path, save_as):
    studio.open(awkward_data(tmp_path).source.path)
    canvas = studio.show("Heat map").map.canvas
    canvas.plot.set_zoom((canvas.plot.main.view[0], (-0.5, 1.5)))
    apply_theme(studio.app, "dark")
    try:
        dialog = export_dialog(studio, canvas)
    finally:
        apply_theme(studio.app, "light")
    assert dialog.preview.image.pixelColor(0, 0).name() == "#ffffff"
    studio.choose(dialog.preset, "Double column, Nature (183 mm)")
    studio.choose(dialog.format, "SVG")
    save_as("map")
    studio.press("Save…", dialog)
    root = ElementTree.parse(tmp_path / "map.svg").getroot()
    texts = [each.text for each in root.iter("{http://www.w3.org/2000/svg}text")]
    assert float(root.get("width")[:-2]) == pytest.approx(183 / 25.4 * 72)
    # Each name is a class and a sample, but only two of the features are in view.
    assert [texts.count(name) for name in canvas.figure.y.names] == [3, 3, 2, 2]
    assert "4 features by 32 samples." in " ".join(texts)
    assert "Only a part is shown." in " ".join(texts)

    canvas = studio.show("Cluster").scatter.canvas
    canvas.plot.zoom_about(QPointF(canvas.plot.rect().center()), 0.5)
    assert canvas.printable().x.span == canvas.plot.main.view[0]
    dialog = export_dialog(studio, canvas)
    assert dialog.numbers["width"].value() == 183
    dialog.numbers["height"].setFocus()
    studio.type_in(dialog.numbers["height"], "20")
    assert "no room" in dialog.remark.text()
    assert not studio.button("Save…", dialog).isEnabled()
    studio.type_in(dialog.numbers["height"], "100").type_in(dialog.numbers["dpi"], "254")
    studio.press("Copy", dialog)
    assert studio.app.clipboard().image().size().toTuple() == (1830, 1000)


def test_every_table_copies_and_exports(studio, tmp_path, save_as):
    source = awkward_data(tmp_path).source
    studio.open(source.path)
    guarded = [name.replace("=", "'=") for name in NAMES]
    header, *rows = use_table_button(studio, "table", "Copy")
    assert header[2:] == [row[0] for row in rows[:4]] == guarded
    assert len(rows) == 32

    before = (data_file := save_as(source.name)).read_bytes()
    use_table_button(studio, "table", "Export…")
    assert data_file.read_bytes() == before
    assert (tmp_path / "simulated 2.csv").exists()

    labels = studio.show("Cluster").shown.clusters.labels
    assert [int(row[2]) - 1 for row in use_table_button(studio, "clusters", "Copy")[1:]] == list(
        labels
    )
    counts = [row[1:] for row in use_table_button(studio, "cross-table", "Copy")[1:]]
    assert np.array(counts, int).sum(axis=0).tolist() == np.bincount(labels).tolist()

    studio.show("Classify")
    point = studio.window.docks["Evaluation"].panel.view.point
    save_as("matrix", "Excel workbook (*.xlsx)")
    use_table_button(studio, "confusion matrix", "Export…")
    _, *rows = load_workbook(tmp_path / "matrix.xlsx").active.values
    assert tuple(row[0] for row in rows) == point.found.classes
    assert [list(row[1:]) for row in rows] == point.counts.tolist()
    scores = {row[0]: row[1] for row in use_table_button(studio, "scores", "Copy")}
    assert float(scores["Accuracy"]) == np.trace(point.counts) / 32

    model = studio.session.project.model
    studio.session.edit("Tree", model=model.switched("classifier", "tree"))
    tabs = studio.settle().press("Boundary").window.findChild(TreeView).tabBar()
    studio.click(tabs, tabs.tabRect(1).center())
    tree = use_table_button(studio, "tree", "Copy")
    assert tree[1][::3] == ["All samples", "32"]
    assert " and " in tree[3][0]


def test_one_button_writes_the_report_from_the_windows_own_results(
    studio, tmp_path, save_as, monkeypatch
):
    studio.open(saved(tmp_path, {"group": two_classes(40), **noise(40)}).source.path)
    session, out = studio.session, save_as("report.html")
    # A part that fails must not stop the rest.
    session.edit("Too many", clustering=replace(session.project.clustering, fixed=(("k", 50),)))
    studio.show("Cluster")
    studio.show("Classify")
    headline, started, start = (
        studio.window.docks["Evaluation"].panel.headline,
        [],
        WorkerProcess.start,
    )

    def noting(lane, step, order):
        started.append(step.function.__name__)
        start(lane, step, order)

    report = studio.button("Report…")
    studio.click(report, report.rect().center())
    assert studio.window.task_bar.messages == ["Working out the report…"]
    studio.app.sendPostedEvents(None, QEvent.Type.LayoutRequest)  # The bar takes its height.
    studio.press("Cancel", studio.window.task_bar)
    assert not studio.window.task_bar.messages
    assert not out.exists()

    monkeypatch.setattr(WorkerProcess, "start", noting)
    studio.press("Report…")
    summary = Report(out).sections["Summary"]
    assert f"{headline.figure.text()} ({headline.uncertainty.text()})" in summary
    assert "Clusters: 50 clusters cannot be made" in summary
    assert "write_answered" in started
    assert "hold_out" not in started

"""Figures are changed in place, kept, and exported as one; the report tells what was done."""

import re
import runpy
from dataclasses import replace

import numpy as np
from pypdf import PdfReader
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QFileDialog, QLineEdit

from mlstudio.analyses.source import loaded
from mlstudio.analyses.step import compute
from mlstudio.figures.views.catalogue import kept_figures
from mlstudio.gui.canvas.canvas import Canvas
from mlstudio.gui.canvas.editor import FigureEditor
from mlstudio.gui.canvas.export_dialog import KeptDialog, show_kept
from mlstudio.gui.importing.reloading import reload_file
from mlstudio.project.files import sources_in
from mlstudio.resource_files import RESOURCES
from tests.export.reports import Report
from tests.made_up import noise, saved, two_classes


def edit(studio, canvas, **typed):
    studio.click(canvas.edit, canvas.edit.rect().center())
    (editor,) = (each for each in studio.window.findChildren(FigureEditor) if each.isVisible())
    boxes = {box.accessibleName(): box for box in editor.findChildren(QLineEdit)}
    for name, text in typed.items():
        box = boxes[name.replace("_", ": ")]
        box.selectAll()
        studio.test.keyClicks(box, text + "\r")
    return editor


def test_changes_hold_on_screen_and_in_the_lettered_figure(studio, tmp_path, monkeypatch):
    monkeypatch.setattr(QColorDialog, "getColor", lambda *_: QColor("#aa0000"))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "f.pdf"), ""))
    explore = studio.open(RESOURCES / "examples" / "penguins.csv").show("Explore")
    editor = edit(studio, explore.pages["pca"].canvas, Title="Three species")
    studio.press("Gentoo", editor).press("Keep for the report", editor).press("By group")
    canvas = explore.pages["groups"].canvas
    assert canvas.plot.figure.legend[-1].style.colour == "#aa0000"
    editor = edit(studio, canvas, Up="Bill length", Up_unit="mm")
    studio.press("Log scale", editor)
    assert (canvas.plot.figure.y.label, canvas.plot.figure.y.log) == ("Bill length (mm)", True)
    studio.press("Keep for the report", editor)
    show_kept(studio.window, studio.session)
    dialog = studio.window.findChild(KeptDialog)
    studio.settle().press("Later", dialog).press("Save…", dialog)
    (page,) = PdfReader(tmp_path / "f.pdf").pages
    text = page.extract_text()
    assert round(float(page.mediabox.width) * 25.4 / 72) == 183
    assert text.index("A") < text.index("Bill length (mm)") < text.index("Three species")
    for _ in range(3):  # The order, the keeping and the scale.
        studio.session.history.undo()
    assert (canvas.plot.figure.y.label, canvas.plot.figure.y.log) == ("Bill length (mm)", False)
    assert [each.view for each in studio.session.project.kept] == ["pca"]


def test_the_report_tells_what_was_done_and_the_script_makes_it_again(
    studio, tmp_path, monkeypatch
):
    def written(name, write):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / name), ""))
        write()
        studio.until((tmp_path / name).exists)
        return tmp_path / name

    def both_reports(name):
        page = written(f"{name}.html", lambda: studio.press("Report…"))
        runpy.run_path(written(f"{name}.py", studio.window.keeper.export_script), None, "__main__")
        assert page.read_bytes() == (tmp_path / f"{name} data" / "report.html").read_bytes()
        return Report(page)

    columns = {"group": two_classes(40), **noise(40, 60)}
    for number in range(25):
        columns[f"m{number}"] += np.repeat([0, 6], 20)
    studio.open(saved(tmp_path, columns).source.path)
    studio.show("Cluster")
    studio.show("Classify")
    canvas = studio.show("Features").ranking.canvas
    studio.session.select_features(["m7"])
    studio.press("Keep for the report", edit(studio, canvas, Title="Tumours differ"))
    report = both_reports("differences")
    assert list(report.sections)[1:] == [*("Summary", "Methods", "Data", "Ranking", "Kept figures")]
    assert not re.search("AUC|k-means|logistic|cross-validation", report.text, re.IGNORECASE)
    assert "of 60 features at an FDR under 5%" in report.sections["Summary"]
    assert all(re.search(rf"\bm{n}\b", report.sections["Ranking"]) for n in range(25))
    assert ["Tumours differ" in figure for figure in report.figures] == [True, True]
    studio.session.change("clustering", "Cluster the features", of_features=True)
    page = written("again.html", lambda: studio.press("Report…"))
    assert "you only looked at: the model and the PCA." in "".join(studio.window.task_bar.messages)
    page.unlink()
    studio.press("Add the model").until(page.exists)
    assert "AUC" in Report(page).sections["Summary"]
    assert {"Evaluation", "Clusters"} <= both_reports("model").sections.keys()


def test_what_the_docks_show_is_kept_by_name_and_a_replay_as_it_stands(studio):
    def kept_from(dock):
        before = len(studio.session.project.kept)
        for canvas in studio.show(dock).findChildren(Canvas):
            if canvas.isVisible():
                studio.press("Keep for the report", edit(studio, canvas))
        return {each.view for each in studio.session.project.kept[before:]}

    studio.open(RESOURCES / "examples" / "iris.csv")
    assert kept_from("Explore") == {"pca", "scree", "loadings"}
    assert kept_from("Heat map") == {"heat map"}
    assert kept_from("Classify") == {"scores"}
    assert kept_from("Evaluation") == {"roc", "precision-recall"}
    cluster = studio.show("Cluster")
    for view in ("clusters", ""):
        studio.press("Keep for the report", edit(studio, cluster.scatter.canvas))
        last = studio.session.project.kept[-1]
        assert (last.view, bool(last.marks)) == (view, not view)
        studio.press("Rewind")


def test_a_kept_figure_follows_a_reloaded_file(studio, tmp_path):
    path = saved(tmp_path, {"group": two_classes(20), **noise(20)}).source.path
    canvas = studio.open(path).show("Explore").pages["pca"].canvas
    studio.press("Keep for the report", edit(studio, canvas))
    saved(tmp_path, {"group": two_classes(30), **noise(30)})
    reload_file(studio.window, studio.session)
    project = studio.settle().session.project
    (figure,) = kept_figures(project, compute)
    assert (len(figure.marks[0].x), len(sources_in(project))) == (30, 1)


def test_a_kept_figure_keeps_its_own_samples_and_preparation_through_a_reload(studio, tmp_path):
    def columns(count):
        return {
            "id": [f"s{at}" for at in range(count)],
            "group": two_classes(count),
            **noise(count),
        }

    canvas = (
        studio.open(saved(tmp_path, columns(20)).source.path).show("Explore").pages["pca"].canvas
    )
    session, whole = studio.session, studio.session.project.data
    unscaled = replace(whole.preparation, scale="none")
    session.edit("Exclude", data=replace(whole.excluding([0, 1]), preparation=unscaled))
    studio.settle().press("Keep for the report", edit(studio, canvas))
    session.edit("Bring back", data=whole)
    studio.settle()
    saved(tmp_path, {name: its[::-1] for name, its in columns(30).items()})
    reload_file(studio.window, session)
    held = studio.settle().session.project.kept[0].settings.data
    assert (held.excluded.rows.tolist(), held.preparation) == ([28, 29], unscaled)
    assert (held.source, len(session.project.data.excluded)) == (session.project.data.source, 0)


def test_a_file_opens_again_after_the_cache_has_dropped_its_table(studio, tmp_path):
    path = saved(tmp_path, {"group": two_classes(20), **noise(20)}).source.path
    first = studio.open(path).session.project.data.source
    (other := tmp_path / "other.csv").write_text("a,b\n1,2\n3,5\n4,4\n", "utf-8")
    studio.open(other).session.scheduler.forget(loaded(first))
    assert studio.open(path).session.project.data.source == first

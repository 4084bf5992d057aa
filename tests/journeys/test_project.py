import csv
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtWidgets import QFileDialog, QMessageBox

import mlstudio
from mlstudio.analyses import data
from mlstudio.analyses import evaluation_steps as steps
from mlstudio.gui.documents.predicting import predict
from mlstudio.gui.documents.recent import Recent, recents
from mlstudio.project.examples import examples
from mlstudio.readers.source import Source
from mlstudio.resource_files import RESOURCES
from tests.driver import Driver
from tests.gui.test_window import drop
from tests.storage.test_stored import PENGUINS, edited, put

DATA = Path(__file__).parents[1] / "data"
TUMOURS = RESOURCES / "examples" / "breast_cancer.csv"


@pytest.fixture
def answer(monkeypatch):
    """Sets what the next file dialog returns."""

    def choose(path):
        for name in ("getOpenFileName", "getSaveFileName"):
            monkeypatch.setattr(QFileDialog, name, lambda *_: (str(path), ""))
        return path

    return choose


def file_menu(studio, text):
    bar = studio.window.menuBar()
    studio.click(bar, bar.actionGeometry(bar.actions()[0]).center())
    menu = studio.app.activePopupWidget()
    (action,) = (each for each in menu.actions() if each.text().replace("&", "") == text)
    studio.click(menu, menu.actionGeometry(action).center())
    return studio.settle()


def question(studio):
    return next((b for b in studio.window.findChildren(QMessageBox) if b.isVisible()), None)


def test_work_is_saved_moved_reopened_and_exported_with_the_same_numbers(studio, tmp_path, answer):
    table = Path(shutil.copy(TUMOURS, tmp_path / "tumours.csv"))
    window, session = studio.open(table).window, studio.session
    studio.choose(studio.show("Classify").learner.chooser, "Support vector machine")
    dock = window.docks["Evaluation"].panel
    studio.slide(dock.view.slider, 0.35)
    assert window.windowTitle() == "tumours.csv (unsaved changes) – ML Studio"
    found = session.result(steps.assessment(session.project))
    counts, shown = dock.view.point.counts.tolist(), studio.texts(dock)
    assert counts != found.counts.tolist()

    table.write_text("The original has since been overwritten.")
    saved = answer(tmp_path / "study.mlstudio")
    file_menu(studio, "Save the project")
    assert (window.windowTitle(), window.task_bar.messages) == ("study.mlstudio – ML Studio", [])

    studio.open(DATA / "09_train.csv")
    drop(studio, saved.rename(tmp_path / "moved.mlstudio"))
    assert (window.windowTitle(), window.task_bar.messages) == ("moved.mlstudio – ML Studio", [])
    assert (dock.view.point.counts.tolist(), studio.texts(dock)) == (counts, shown)

    script = answer(tmp_path / "analysis.py")
    file_menu(studio, "Export a Python script…")
    scores, headline = runpy.run_path(script)["scores"], found.headline.estimate
    assert (scores.auc, *scores.auc_interval) == (headline.value, headline.low, headline.high)
    assert scores.confusion["counts"] == counts

    # Undo brings back the other data, which must not be saved over this project.
    session.history.undo()
    other = answer(tmp_path / "other.mlstudio")
    file_menu(studio, "Save the project")
    assert other.exists()

    drop(studio, edited(tmp_path / "newer.mlstudio", put("version", 9)))
    assert "newer ML Studio" in window.task_bar.messages[0]
    drop(studio, edited(tmp_path / "off.mlstudio", put("resolved.evaluation.headline", 0.5)))
    assert "not as they were saved" in window.task_bar.messages[-1]
    drop(studio, PENGUINS)
    assert ["effects now span all classes" in each for each in window.task_bar.messages] == [True]
    for title in ("Explore", "Cluster", "Heat map", "Features", "Classify", "Predict"):
        studio.show(title)
    assert not window.keeper.is_unsaved


def test_closing_or_replacing_asks_only_about_unsaved_work(studio, tmp_path, answer):
    window, session = studio.window, studio.session
    window.keeper.asks = True
    studio.open(TUMOURS).press("Two features")  # Looking is no change.
    studio.app.clipboard().setText((DATA / "09_train.csv").read_text())
    file_menu(studio, "Paste a table")
    assert (question(studio), window.keeper.name) == (None, "Pasted table")

    session.edit("Change the seed", seed=5)
    studio.open(TUMOURS).press("Cancel", question(studio))
    assert not window.close()
    studio.settle().press("Cancel", question(studio))
    assert (window.isVisible(), session.project.seed) == (True, 5)
    studio.open(TUMOURS).press("Don’t save", question(studio))
    assert window.keeper.name == "breast_cancer.csv"

    session.history.undo()
    answer(tmp_path / "absent" / "pasted.mlstudio")
    window.close()
    studio.settle().press("Save", question(studio))
    assert "was not saved" in window.task_bar.messages[0]
    assert window.isVisible()
    saved = answer(tmp_path / "pasted.mlstudio")
    window.close()
    studio.settle().press("Save", question(studio))
    assert not window.isVisible()
    assert not list((tmp_path / "autosave").iterdir())
    assert mlstudio.open_project(saved).predict(DATA / "09_new.csv").predicted[1] == "broad"


def test_the_question_comes_before_the_reading_and_a_bad_file_costs_nothing(studio, tmp_path):
    window, session = studio.open(DATA / "09_train.csv").window, studio.session
    window.keeper.asks = True
    session.edit("Change the seed", seed=5)
    (bad := tmp_path / "empty.csv").touch()
    window.open_files([bad])
    assert not window.task_bar.messages  # Nothing is being read.
    studio.press("Don’t save", question(studio))
    assert "empty" in window.task_bar.messages[0]
    assert (session.project.seed, window.keeper.is_unsaved) == (5, True)
    window.open_example(examples()[0])  # That answer was for that file.
    studio.press("Cancel", question(studio))

    window.open_files([TUMOURS])
    studio.button("Don’t save", question(studio)).click()
    session.edit("Change the seed", seed=6)  # While it is read.
    studio.settle().press("Cancel", question(studio))
    assert session.project.seed == 6

    window.open_files([TUMOURS])
    studio.press("Don’t save", question(studio))
    assert (question(studio), window.keeper.name) == (None, "breast_cancer.csv")


def test_recent_keeps_the_new_samples_and_does_without_them_once_they_are_gone(studio, tmp_path):
    # Neither their names nor their sizes tell their parts.
    table, new = (shutil.copy(DATA / f"09_{n}.csv", tmp_path / n[0]) for n in ("train", "new"))
    predict(studio.open(table).session, Source.of(new))
    before = studio.session.project
    studio.open(TUMOURS).window.open_recent(recent := recents()[0])
    assert studio.settle().session.project == before
    assert "for 3 new samples" in studio.texts()
    new.unlink()
    studio.open(TUMOURS).window.open_recent(recent)
    assert studio.settle().session.project.data == before.data
    assert studio.session.project.prediction.file is None


def test_work_is_recovered_after_a_kill_but_not_taken_from_a_running_window(qapp, tmp_path):
    name = "&lt;leaves.csv" if os.name == "nt" else "<b>leaves.csv"  # Markup that a name may hold.
    table = shutil.copy(DATA / "09_train.csv", tmp_path / name)
    script = f"""
import sys
from tests.driver import Driver
studio = Driver({str(tmp_path)!r}).open({str(table)!r})
studio.session.edit("Change the seed", seed=5)
studio.until(studio.window.keeper.autosave.shelf.unsaved)
studio.settle()
print(flush=True)
sys.stdin.read()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", script], env=environment, **pipes) as first:
        assert first.stdout.readline()
        beside = Driver(tmp_path)
        offered = beside.texts()
        beside.close()
        first.kill()
    assert "was not saved" not in offered
    Path(table).unlink()

    one, other = Driver(tmp_path), Driver(tmp_path)
    try:
        assert f"Your work on “{name}” was not saved" in one.texts()
        one.press("Recover")
        assert (one.session.project.seed, one.window.keeper.is_unsaved) == (5, True)
        assert "12 samples" in one.texts()
        assert "Another window" in other.press("Recover").window.task_bar.messages[0]
    finally:
        one.close()
        other.close()
    assert not list((tmp_path / "autosave").iterdir())


def test_a_recent_table_opens_with_its_sheet_and_a_project_is_read_once(studio, tmp_path, answer):
    names = ("simulated_counts.csv", "simulated_samples.csv")
    files = [Path(shutil.copy(RESOURCES / "examples" / name, tmp_path)) for name in names]
    source = studio.open(*files).session.project.data.source
    saved = answer(tmp_path / "counts.mlstudio")
    file_menu(studio, "Save the project")
    assert recents() == [Recent((saved,)), Recent((files[0],), (files[1],))]

    at_hand = []
    studio.session.opening_asked.connect(
        lambda opening: at_hand.append(studio.session.result(data.roles(opening.project.data)))
    )
    drop(studio, saved)
    assert at_hand[0]
    studio.window.open_recent(recents()[1])
    assert studio.settle().session.project.data.source == source


def test_new_samples_are_predicted_by_mouse(studio, tmp_path, answer):
    studio.open(DATA / "09_train.csv").show("Classify")
    evaluation = studio.window.docks["Evaluation"].panel
    answer(DATA / "09_new.csv")
    panel = studio.press("Predict…", evaluation).window.docks["Predict"].panel
    start = "Predicted “species” for 3 new samples"
    assert panel.summary.text() == f"{start}: 1 as “broad”, 2 as “slender”"
    out = answer(tmp_path / "predictions.csv")
    studio.press("Export…", panel)
    lines = [line[:2] for line in csv.reader(out.read_text().splitlines())]
    assert lines[1:] == [["n1", "slender"], ["n2", "broad"], ["n3", "slender"]]

    studio.type_in(evaluation.view.slider.box, "0.01")
    assert panel.summary.text() == f"{start}: 3 as “slender”"
    assert "as set by hand" in panel.provenance.text()

    answer(tmp_path / "mm.csv").write_text("id,length,width\na,910,220\nb,210,900\nc,890,190\n")
    assert "another scale" in file_menu(studio, "Predict new samples…").texts(panel)
    assert "3 samples are unlike" in studio.press("Predict anyway").texts(panel)
    answer(tmp_path / "short.csv").write_text("id,length\na,9\nb,2\n")
    assert "“width”" in studio.press("Another file…").texts(panel)
    answer(tmp_path / "known.csv").write_text(
        "id,length,width,species\na,9,2.1,slender\nb,2.1,9,broad\n"
    )
    assert "1 of 2 right" in studio.press("Another file…").texts(panel)
    studio.press("Confusion matrix")
    assert panel.table.result.titles[0] == "True class"

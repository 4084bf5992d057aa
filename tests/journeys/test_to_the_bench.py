"""From a scored model to what it adds, its equation, a typed sample, and earlier settings."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog

import mlstudio
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.gui.importing.sample_dialog import SampleDialog
from mlstudio.gui.widgets.controls import Chooser
from tests.bench_data import clinic
from tests.made_up import saved


def test_a_model_is_taken_to_the_bench(studio, tmp_path, monkeypatch):
    def answer(name):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / name), ""))
        return tmp_path / name

    def view(title):
        studio.choose(dock.chooser, title)
        return dock.view

    studio.open(saved(tmp_path, clinic()).source.path).show("Classify")
    dock, session = studio.window.docks["Evaluation"].panel, studio.session
    first = dock.headline.figure.text()

    page = view("Does it add anything?")
    studio.choose(page.findChild(Chooser), "age")
    assert page.note.text().startswith("The model ")
    assert " adds to “age”: " in page.note.text()
    studio.screenshot(tmp_path / "beyond.png")

    assert view("Use it: the equation").note.text().startswith("Log odds of case = ")
    workbook = answer("calculator.xlsx")
    studio.press("Save as a calculator…")
    assert workbook.stat().st_size
    studio.screenshot(tmp_path / "equation.png")
    assert view("Use it: odds ratios").table.result.titles[1] == "OR per unit"
    studio.screenshot(tmp_path / "odds.png")

    page = view("Why? One sample")
    session.select(np.array([3]))
    studio.screenshot(tmp_path / "sample.png")
    assert page.canvas.figure.caption.startswith(f"{session.sample_name(3)}: log odds")

    for key in ("knn", "tree"):
        session.edit("Change", model=replace(session.project.model, classifier=LearnerChoice(key)))
        studio.settle()
    session.history.undo()  # It cannot make a score unseen.
    assert "One of 3 settings tried" in studio.settle().texts(dock)
    studio.screenshot(tmp_path / "note.png")
    studio.press("What is the best worth?")
    assert "Corrected for picking" in dock.view.note.text()
    grid = dock.view.table.grid
    studio.click(grid.viewport(), grid.visualRect(grid.model().index(0, 0)).center())
    studio.screenshot(tmp_path / "tried.png")
    studio.press("Return to these settings")
    assert dock.headline.figure.text() == first

    panel = studio.show("Predict")
    studio.press("Type in a sample…")
    dialog = studio.window.findChild(SampleDialog)
    dialog.boxes["smoker"].setCurrentText("current")
    studio.type_in(dialog.boxes["age"], "old")
    assert "will not do" in dialog.remark.text()
    dialog.grab().save(str(tmp_path / "dialog.png"))
    dialog.boxes["marker"].setText("120")
    studio.type_in(dialog.boxes["age"], "75")
    assert "1 as “case”" in panel.summary.text()
    assert "age = 75" in panel.canvas.figure.y.names[:3]
    studio.screenshot(tmp_path / "typed.png")

    project = answer("a.mlstudio")
    studio.window.keeper.save()
    studio.until(project.exists)
    again = mlstudio.open_project(project)
    assert len(again.tried().models) == 3
    shown = panel.table.result.columns[-1].values
    assert again.predict().scores["case"] == pytest.approx(shown)

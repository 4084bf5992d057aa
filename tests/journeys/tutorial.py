"""The walks of the two tutorials, for their tests and their pictures.

Each yields after a step: the name of the picture that the window then shows, or None.
"""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLineEdit

from mlstudio.gui.canvas.editor import FigureEditor
from mlstudio.gui.widgets.controls import Chooser
from mlstudio.project.examples import examples
from tests.journeys.test_table_work import confirm, dialog, type_cell


def clinical(studio):
    _open(studio, "A clinical table")
    yield None
    table = studio.press("Show the table").window.docks["Table"].panel
    yield "suspect"
    type_cell(studio, table, 4, "age", "82")
    keep = dialog(studio.press("Keep samples…"))
    studio.choose(keep.column, "sex")
    (male,) = keep.classes.findItems("male", Qt.MatchFlag.MatchExactly)
    line = keep.classes.visualItemRect(male)
    studio.click(keep.classes.viewport(), QPoint(line.left() + 9, line.center().y()))  # Its box.
    confirm(studio, keep, "leaving out")
    for name in ("CRP", "cholesterol"):
        _ignore(studio, name)
    studio.show("Classify")
    yield None
    evaluation = studio.press("Next: see whether it adds anything").window.docks["Evaluation"].panel
    studio.choose(evaluation.view.findChild(Chooser), "age")
    yield "added"
    studio.press("Next: get the equation")
    yield None
    explore = studio.show("Explore")
    studio.press("By group")
    page = explore.pages["groups"]
    studio.choose(page.findChild(Chooser), "troponin")
    studio.click(page.canvas.edit, page.canvas.edit.rect().center())
    (editor,) = (each for each in studio.window.findChildren(FigureEditor) if each.isVisible())
    (unit,) = (box for box in editor.findChildren(QLineEdit) if box.placeholderText() == "Unit")
    studio.test.keyClicks(unit, "ng/L\r")
    studio.press("Log scale", editor)
    yield None
    studio.press("Keep for the report", editor)
    yield "units"


def omics(studio):
    _open(studio, "Two drugs")
    yield None
    studio.press("Check the samples", studio.window.docks["Data"])
    yield "check"
    studio.press("Exclude 1 sample").press("Next: find the features that matter")
    features = studio.window.docks["Features"].panel
    studio.choose(features.ranking.against, "drug A against control")
    yield None
    studio.press("Keep only these two")
    yield "volcano"
    studio.press("Heat map", features)
    yield "heat-map"
    studio.press("Next: find the best panel")
    yield None
    studio.press("Use this panel").show("Classify")
    yield "panel"


def _open(studio, title):
    if (card := studio.window.welcome.cards[title]).isVisible():
        studio.click(card, QPoint(20, 20))
    else:
        studio.window.open_example(next(each for each in examples() if each.title == title))
    studio.settle()


def _ignore(studio, name):
    columns = studio.window.docks["Data"].panel.columns
    model = columns.view.model()
    lines = (model.index(at, 0) for at in range(model.rowCount()))
    place = columns.view.visualRect(next(line for line in lines if line.data() == name))
    studio.click(columns.view.viewport(), place.topRight() + QPoint(-20, 10))
    (action,) = (each for each in columns.menu.actions() if each.text() == "Ignored")
    studio.click(columns.menu, columns.menu.actionGeometry(action).center())
    studio.settle()

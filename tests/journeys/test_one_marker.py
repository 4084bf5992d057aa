"""Mending a mistyped cell, and narrowing a study to the question that is asked."""

import pytest
from PySide6.QtCore import QPoint

from mlstudio.analyses import data
from mlstudio.analyses.step import compute
from mlstudio.core.table import Role
from mlstudio.gui.widgets.controls import Chooser
from mlstudio.resource_files import RESOURCES

PENGUINS = RESOURCES / "examples" / "penguins.csv"


def test_the_note_on_a_mistyped_cell_leads_to_the_table_and_goes_with_the_last_one(
    studio, tmp_path
):
    lines = [f"{'ab'[at % 2]},{40 + at * 7 % 31},{1 + at * 3 % 17 / 10}" for at in range(150)]
    lines[5], lines[8] = "b,51,1..1", "a,47,2..3"
    (path := tmp_path / "clinic.csv").write_text("\n".join(["group,age,marker", *lines]), "utf-8")
    data = studio.open(path).show("Data")
    table = studio.press("Show the table").window.docks["Table"].panel
    cells = table.grid.lines
    for row, text in ((5, "1.1"), (8, "2.3")):
        assert "count as missing" in studio.texts(data)
        cells.setData(cells.index(row, cells.cells.titles.index("marker")), text)
        studio.settle()
    assert "count as missing" not in studio.texts(data)


def test_the_other_features_are_ignored_at_once(studio):
    columns = studio.open(PENGUINS).show("Data").columns
    line = columns.view.visualRect(columns.model.index(2))
    studio.click(columns.view.viewport(), line.topRight() + QPoint(-20, 8))
    (action,) = (a for a in columns.menu.actions() if a.text() == "Ignore the other features")
    studio.click(columns.menu, columns.menu.actionGeometry(action).center())
    studio.settle()
    roles = columns.model.roles.of_column
    assert [at for at, role in enumerate(roles) if role is Role.FEATURE] == [2]
    assert roles[0] is Role.OUTCOME


def test_the_outcome_is_not_offered_as_known_already(studio):
    studio.open(PENGUINS).show("Classify")
    studio.press("Next: see whether it adds anything")
    choosers = studio.window.docks["Evaluation"].findChildren(Chooser)
    (beyond,) = (each for each in choosers if each.currentText() == "Choose…")
    assert beyond.findText("species") < 0 < beyond.findText("sex")


def test_a_panel_says_that_it_is_for_all_the_classes(studio):
    features = studio.open(PENGUINS).show("Features")
    studio.press("Best panel")
    assert "For all 3 classes" in studio.texts(features)


def test_a_heat_map_names_the_comparison_that_chose_its_features(studio):
    ranking = studio.open(PENGUINS).show("Features").ranking
    studio.choose(ranking.against, "Gentoo against Adelie")
    studio.press("Heat map", ranking)
    assert "by outcome (Gentoo against Adelie)" in studio.texts(studio.window.docks["Heat map"])


@pytest.mark.parametrize(("answer", "count"), [("Only these two", 2), ("All classes", 3)])
def test_after_two_classes_were_compared_the_panel_asks_which_it_is_for(studio, answer, count):
    features = studio.open(RESOURCES / "examples" / "iris.csv").show("Features")
    first, other, _ = compute(data.roles(studio.session.project.data)).classes
    studio.session.change("ranking", "Compare", first=first, against=other)
    studio.press("Best panel")
    assert "Which classes is the panel for?" in studio.texts(features)
    studio.press(answer)
    assert "Which classes" not in studio.texts(features)
    assert len(compute(data.roles(studio.session.project.data)).classes) == count

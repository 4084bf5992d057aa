from dataclasses import replace

from mlstudio.gui.tasks.watcher import Watcher
from mlstudio.resource_files import RESOURCES
from tests.made_up import noise, saved
from tests.stress.staleness import stale_parts
from tests.stress.walk import Walk


def test_a_short_random_walk_meets_no_problem(qapp, tmp_path):
    assert Walk(tmp_path, seed=1).run(50) == []


def test_rows_of_another_files_picture_cannot_be_selected(studio):
    session = studio.open(RESOURCES / "examples" / "iris.csv").session
    session.select([-2, 3, 150])
    session.select([149, 400], add=True)
    assert session.selection.tolist() == [3, 149]


def test_a_view_that_misses_a_change_is_found_stale(studio, monkeypatch):
    session = studio.open(RESOURCES / "examples" / "iris.csv").session
    assert stale_parts(studio.window) == []
    for watcher in studio.window.docks["Explore"].findChildren(Watcher):
        monkeypatch.setattr(watcher, "_follows", lambda _, was=watcher._followed: was)
    session.edit("Swap the axes", explore=replace(session.project.explore, components=(1, 0)))
    assert any("Canvas" in part for part in stale_parts(studio.settle().window))


def test_the_choice_of_an_outcome_stays_while_there_is_none(studio, tmp_path):
    studio.open(saved(tmp_path, noise(30)).source.path)
    panel = studio.window.docks["Data"].panel
    (sentence,) = (each for each in panel.study.sentences.values() if "No outcome" in each.text())
    studio.click(sentence, sentence.rect().center())
    assert panel.outcome.isVisible()
    assert stale_parts(studio.settle().window) == []

import os
import subprocess
import sys

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QLabel

from mlstudio.analyses.step import Step
from mlstudio.gui.shell import requirements
from mlstudio.gui.tasks.result_view import ResultView
from mlstudio.gui.tasks.watcher import Watcher
from mlstudio.jobs.states import Done
from mlstudio.project.examples import examples
from mlstudio.resource_files import RESOURCES
from mlstudio.study.description import Topic
from tests.jobs import chores

IRIS = RESOURCES / "examples" / "iris.csv"


def drop(studio, path):
    files = QMimeData()
    files.setUrls([QUrl.fromLocalFile(path)])
    rest = (
        Qt.DropAction.CopyAction,
        files,
        Qt.MouseButton.LeftButton,
        Qt.KeyboardModifier.NoModifier,
    )
    try:
        entering = QDragEnterEvent(QPointF(9, 9), *rest)
    except TypeError:  # The oldest Qt that we admit takes only whole pixels.
        entering = QDragEnterEvent(QPoint(9, 9), *rest)
    studio.app.sendEvent(studio.window, entering)
    studio.app.sendEvent(studio.window, QDropEvent(QPointF(9, 9), *rest))
    studio.settle()


def test_every_example_opens_on_a_finished_picture(studio):
    first, *others = examples()
    studio.click(studio.window.welcome.cards[first.title], QPoint(20, 20))
    for example in (first, *others):
        if example is not first:
            studio.window.open_example(example)
        dock = studio.settle().window.docks[example.dock]
        assert example.file in studio.window.windowTitle()
        assert dock.in_front
        assert not example.learner or dock.panel.learner.chooser.value == example.learner
        studio.session.select([0])  # A fold is drawn of the selected sequence.
        studio.settle()
        views = [view for view in studio.window.findChildren(ResultView) if view.isVisible()]
        assert all(isinstance(view.watcher.status, Done) for view in views), example.title


def test_a_dropped_file_opens_and_a_bad_one_leaves_it_open(studio, tmp_path):
    drop(studio, IRIS)
    assert studio.window.windowTitle() == "iris.csv – ML Studio"
    (empty := tmp_path / "nothing.csv").write_text("")
    drop(studio, empty)
    assert "empty" in studio.window.task_bar.messages[0]
    assert "150 samples" in studio.texts()
    drop(studio, RESOURCES / "examples" / "wine.csv")
    assert (studio.window.task_bar.messages, "178 samples" in studio.texts()) == ([], True)
    studio.session.history.undo()
    assert "150 samples" in studio.settle().texts()


def test_a_drag_is_one_undo_step(studio):
    studio.open(IRIS).press("Correlations")
    slider, history = studio.show("Explore").pages["correlations"].least, studio.session.history
    steps = history.count()
    studio.slide(slider, 0.2)
    assert studio.session.project.explore.redundant_from == pytest.approx(0.6, abs=0.01)
    assert (history.count(), studio.session.dragging) == (steps + 1, False)
    history.undo()
    assert slider.box.text() == "0.9"
    history.redo()
    assert float(slider.box.text()) == pytest.approx(0.6, abs=0.01)


def test_a_view_shows_progress_cancels_and_reports_failure_in_place(studio, tmp_path):
    studio.open(IRIS)
    steps = [Step(chores.never_end, str(tmp_path / "pid"))]
    content = QLabel()
    view = ResultView(studio.session, content, lambda _, ask: content.setText(str(ask(steps[0]))))
    view.setParent(studio.window)
    view.resize(400, 300)
    view.show()
    studio.until(lambda: "Spinning" in studio.texts(view))
    studio.press("Cancel", view)
    assert "Cancelled" in studio.texts(view)
    assert not studio.session.scheduler.busy

    steps[0] = Step(chores.refuse, "Give two classes.")
    view.refresh()
    assert "Give two classes." in studio.settle().texts(view)
    steps[0] = Step(chores.divide, 1, 4)
    view.refresh()
    assert studio.settle().texts(view) == "0.25"


def test_hidden_docks_ask_for_nothing_and_evaluation_follows_the_model(studio):
    docks = studio.open(IRIS).window.docks
    assert docks["Evaluation"].isHidden()
    studio.show("Classify")
    assert docks["Evaluation"].in_front
    assert docks["Evaluation"].x() > docks["Classify"].x() > docks["Data"].x()
    drawn = []
    Watcher(studio.session, docks["Explore"].panel, lambda project, _: drawn.append(project.seed))
    studio.session.edit("Change the seed", seed=7)
    assert drawn == []
    studio.show("Explore")
    assert drawn == [7]

    docks.toggle_floating("Cluster")
    docks["Data"].close()
    assert studio.settle().window.docks["Cluster"].isFloating()
    docks.reset()
    assert docks["Data"].in_front
    assert not docks["Cluster"].isFloating()


def test_resetting_the_layout_puts_every_dock_back_where_it_started(studio):
    docks = studio.open(IRIS).window.docks

    def places():
        found = []
        for title in ("Explore", "Classify"):
            studio.show(title)
            found += [(name, dock.geometry()) for name, dock in docks.items() if dock.in_front]
        return found

    at_first = places()
    for afloat in ((), ("Evaluation",), ("Explore", "Data")):
        for title in afloat:
            docks.toggle_floating(title)
        docks.reset()
        assert places() == at_first


def test_a_docks_shortcut_takes_the_keyboard_there(studio):
    window = studio.open(IRIS).window
    window.docks.bring_up("Cluster")
    reached = []
    for _ in range(3):
        studio.settle().test.keyClick(window.focusWidget(), Qt.Key.Key_Tab)
        reached.append(window.focusWidget())
    assert reached[0].accessibleName() == "Method"
    assert reached[2] is window.docks["Cluster"].panel.form.controls["k"].track
    for _ in range(60):
        studio.test.keyClick(window.focusWidget(), Qt.Key.Key_Tab)
        reached.append(window.focusWidget())
    assert window.docks["Data"].panel.study.sentences[Topic.COMPARED] in reached
    assert reached.count(reached[0]) > 1


def test_a_file_without_an_outcome_leads_on_to_one_and_not_back_to_the_last_file(studio, tmp_path):
    (path := tmp_path / "cars.csv").write_text(
        "a,b\n" + "".join(f"{n * 7 % 23}.5,{n * n % 31}.1\n" for n in range(20))
    )
    studio.open(IRIS).open(path).show("Regress")
    assert "no outcome to predict" in studio.texts()
    with pytest.raises(AssertionError, match="no button"):
        studio.button("Undo the last change")
    studio.press("Choose the outcome")
    outcome = studio.window.docks["Data"].panel.outcome
    assert outcome.view().isVisible()
    assert "Squared error" in studio.choose(outcome, "b").texts()


def test_the_window_never_imports_the_heavy_libraries(tmp_path):
    script = f"""
import sys
from tests.driver import Driver
studio = Driver({str(tmp_path)!r}).open({str(IRIS)!r})
for title in studio.window.docks:
    studio.show(title)
studio.close()
print(*sorted({{"sklearn", "scipy", "polars"}} & set(sys.modules)), end="")
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (ran.returncode, ran.stdout) == (0, ""), ran.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a screen")
def test_without_a_screen_it_says_so_and_does_not_abort():
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "XDG_RUNTIME_DIR")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    command = [sys.executable, "-m", "mlstudio"]
    ran = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert ran.returncode == 2
    assert "There is no screen" in ran.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="Qt brings its libraries elsewhere")
def test_a_missing_library_is_named_with_its_package(monkeypatch):
    monkeypatch.setattr(requirements, "PACKAGES", {"libabsent.so.1": "libabsent1", "libc.so.6": ""})
    assert "missing: libabsent.so.1. " in requirements.explain_no_window("")
    assert "apt-get install libabsent1\n" in requirements.explain_no_window("")

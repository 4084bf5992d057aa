"""Around the lessons: the user's own work, presenting, and animations."""

from PIL import Image, ImageChops
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFileDialog,
    QMenu,
    QMessageBox,
    QPushButton,
    QSlider,
    QTabBar,
    QToolButton,
    QWidget,
)

from mlstudio.project.lessons import lessons
from mlstudio.resource_files import RESOURCES
from mlstudio.storage.shelf import Shelf

KEY = Qt.Key


def from_menu(studio, text):
    menus = map(QMenu.menuInAction, studio.window.menuBar().actions())
    next(each for menu in menus for each in menu.actions() if each.text() == text).trigger()
    studio.settle()


def test_a_teachers_lesson_leaves_unsaved_work_as_it_was(studio, tmp_path, monkeypatch):
    window, session = studio.window, studio.session
    window.keeper.asks = True
    studio.open(RESOURCES / "examples" / "iris.csv")
    studio.choose(studio.show("Cluster").method, "Hierarchical")
    session.select([3, 4])
    mine, lesson = session.project, tmp_path / "mine.toml"
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(lesson), ""))

    lesson.write_text('title = "Mine"\n[[step]]\ntext = "<b>Look</b>"\nfile = "iris.csv"\ndok = 1')
    from_menu(studio, "Open a lesson &file…")
    assert "Step 1: there is no setting called 'dok'" in window.task_bar.messages[0]
    assert session.project is mine

    lesson.write_text(lesson.read_text().replace("dok = 1", ""))
    from_menu(studio, "Open a lesson &file…")
    assert "<b>Look</b>" in studio.texts(window.lesson_bar)
    assert not window.task_bar.messages
    assert not session.history.canUndo()
    studio.press("Two features")
    studio.until(Shelf(window.keeper.autosave.shelf.folder).unsaved)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "copy"), ""))
    from_menu(studio, "Sa&ve the project")
    assert (tmp_path / "copy.mlstudio").exists()

    studio.press("Close", window.lesson_bar)
    assert session.project is mine
    assert session.selection.tolist() == [3, 4]
    assert window.windowTitle() == "iris.csv (unsaved changes) – ML Studio"
    assert [title for title, dock in window.docks.items() if dock.in_front] == ["Data", "Cluster"]
    assert session.histories.undoText() == "Change the method"

    window.open_files([lesson])
    studio.open(RESOURCES / "examples" / "wine.csv")
    assert "iris.csv" in window.findChild(QMessageBox).text()
    assert session.project is mine


def test_keys_step_and_play_a_presentation_and_runs_become_gifs(studio, tmp_path, monkeypatch):
    window, bar, gif = studio.window, studio.window.lesson_bar, tmp_path / "steps.gif"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(gif), ""))

    def press(*keys):
        for key in keys:
            window.activateWindow()
            studio.until(window.isActiveWindow)
            studio.test.keyClick(window, key)
            studio.settle()

    def exported_frames():
        studio.press("GIF…")
        with Image.open(gif) as film:
            first = film.convert("RGB")
            film.seek(film.n_frames - 1)
            assert ImageChops.difference(first, film.convert("RGB")).getbbox()
            assert film.size == (800, 600)
            return film.n_frames

    bar.start(lessons()[0].path)
    scatter = studio.settle().window.docks["Cluster"].panel.scatter
    usual = scatter.canvas.plot.font().pointSizeF()
    control = scatter.player.findChild(QPushButton)
    press(KEY.Key_F5, KEY.Key_Right, KEY.Key_Right, KEY.Key_Left)
    assert window.isFullScreen()
    assert scatter.canvas.plot.font().pointSizeF() > usual
    assert control.font().pointSizeF() > usual
    assert scatter.player.frame == 1
    press(KEY.Key_Space)
    studio.until(lambda: scatter.player.frame == 3)
    press(KEY.Key_PageDown)
    assert bar.position == 1
    assert exported_frames() == scatter.player.track.maximum() + 1

    bar.start(lessons()[1].path)
    studio.settle()
    assert exported_frames() == 60

    bar.start(lessons()[2].path)
    bar.turn(6)
    panel = studio.settle().window.docks["Classify"].panel
    press(KEY.Key_F5)  # The step does not name “Epochs”.
    studio.press("More").type_in(panel.learner.form.controls["epochs"].box, "5")
    panel.learner.form.controls["epochs"].box.clearFocus()
    press(KEY.Key_F5)
    press(KEY.Key_Right, KEY.Key_Right)
    assert panel.pictures[0].moment == 1
    assert exported_frames() == 6
    press(KEY.Key_Escape)
    assert not window.isFullScreen()
    assert scatter.canvas.plot.font().pointSizeF() == usual

    studio.open(RESOURCES / "examples" / "wine.csv")
    assert bar.isHidden()
    assert window.docks["Data"].in_front
    assert not studio.session.history.canUndo()


def test_presenting_keeps_only_what_a_step_names_and_brings_the_rest_back(studio):
    window, bar = studio.window, studio.window.lesson_bar

    def controls(on):
        window.presentation.switch(on)
        found = studio.settle().window.docks["Classify"].panel.findChildren(QWidget)
        kinds = QPushButton | QToolButton | QCheckBox | QComboBox | QSlider | QTabBar
        shown = (each for each in found if isinstance(each, kinds) and each.isVisible())
        return sorted(each.accessibleName() or getattr(each, "text", str)() for each in shown)

    bar.start(lessons()[2].path)
    bar.turn(3)
    panel, usual = studio.settle().window.docks["Classify"].panel, controls(False)
    assert controls(True) == ["Depth", "Learner", "Reset Depth"]
    bar.turn(-3)
    assert controls(True) == ["Learner"]
    assert not panel.workings.canvases[0].isVisible()
    middle = panel.pictures[0].mapTo(panel, panel.pictures[0].rect().center())
    assert abs(middle.x() - panel.width() / 2) < 5
    bar.turn(3)
    studio.settle()
    assert controls(False) == usual
    assert len(usual) > 20


def test_a_file_opened_during_a_lesson_is_not_covered_by_the_welcome_page(studio):
    window = studio.window
    window.lesson_bar.start(lessons()[0].path)
    studio.settle().open(RESOURCES / "examples" / "wine.csv")
    assert not window.welcome.isVisible()
    assert not window.lesson_bar.isVisible()
    assert "178 samples" in studio.texts()

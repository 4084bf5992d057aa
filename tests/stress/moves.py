"""What the random walk can do to the window."""

import multiprocessing
from pathlib import Path

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QContextMenuEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QGraphicsView,
    QLabel,
    QLineEdit,
    QMenu,
    QSlider,
    QTabBar,
)

from mlstudio.gui.canvas.canvas import Canvas
from mlstudio.gui.panels.data.column_dialogs import FormulaDialog
from mlstudio.gui.panels.data.table import SampleGrid
from mlstudio.gui.tasks.notices import NoticeList
from mlstudio.project.examples import examples
from mlstudio.project.lessons import lessons
from tests.stress.reach import FIND

QUESTIONED = "give-away.csv"
LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
MODIFIERS = [PLAIN] * 4 + [Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier]
TYPED = ["", "0", "1", "2", "7", "-1", "0,5", "1e9", "nan", "a", "<b>x & y", "=1+1", "AUG"]
SOUGHT = ["add a column", "keep samples", "use this panel", "does it add", "beyond:", "kept fig"]
SOUGHT += ["survival", "table 1", "tried", "residuals", "odds", "method:", "by:", "rank by", "fold"]
SOUGHT += ["a", "e", ":", "no such thing"]
ERRANDS = [["does it add", "beyond:"], ["add a column formula"], ["use this panel", "misclass"]]
KEYS = ["Up", "Down", "Left", "Right", "Home", "End", "PageDown", "Tab", "Space", "Delete"]


def usable(walk, kind, suits=lambda widget: True):
    """Any one control of this kind that the user could reach."""
    top = QApplication.activeModalWidget() or walk.window
    found = [w for w in top.findChildren(kind) if w.isEnabled() and not w.visibleRegion().isEmpty()]
    found = list(filter(suits, found))
    return walk.chance.choice(found) if found else None


def named(widget):
    text = widget.text() if isinstance(widget, QAbstractButton) else ""
    return f"“{text or widget.accessibleName() or type(widget).__name__}”"


def spot(walk, widget):
    return QPoint(*(walk.chance.randrange(max(1, size)) for size in widget.size().toTuple()))


def press(walk):
    if button := usable(walk, QAbstractButton):
        walk.note(f"press {named(button)}")
        button.click()


def cancel(walk):
    top = QApplication.activeModalWidget() or walk.window
    for button in top.findChildren(QAbstractButton):
        if button.isVisible() and button.text() in ("Cancel", "Try again"):
            walk.note(f"press {named(button)}")
            button.click()
            return


def choose(walk):
    if (box := usable(walk, QComboBox)) and box.count():
        index = walk.chance.randrange(box.count())
        walk.note(f"choose “{box.itemText(index)}” in {named(box)}")
        box.setCurrentIndex(index)
        box.activated.emit(index)


def slide(walk):
    if slider := usable(walk, QSlider):
        walk.note(f"slide {named(slider)}")
        slider.setSliderDown(True)
        for _ in range(walk.chance.randint(1, 4)):
            slider.setValue(walk.chance.randint(slider.minimum(), slider.maximum()))
            walk.wait(10)
            if not walk.is_there(slider):
                return
        slider.setSliderDown(False)


def type_in(walk):
    if box := usable(walk, QLineEdit):
        walk.note(f"type “{(text := walk.chance.choice(TYPED))}” in {named(box)}")
        target = box.parent() if isinstance(box.parent(), QAbstractSpinBox | QComboBox) else box
        box.selectAll()
        QTest.keyClick(target, Qt.Key.Key_Backspace)
        QTest.keyClicks(target, text)
        QTest.keyClick(target, Qt.Key.Key_Return)


def key(walk):
    if focus := QApplication.focusWidget():
        walk.note(f"key {(name := walk.chance.choice(KEYS))} in {named(focus)}")
        QTest.keyClick(focus, getattr(Qt.Key, f"Key_{name}"))


def point(walk):
    """Click, drag, turn the wheel or ask for a menu, in a picture or a table."""
    if not (view := usable(walk, walk.chance.choice([QGraphicsView, QAbstractItemView]))):
        return
    port, keys = view.viewport(), walk.chance.choice(MODIFIERS)
    how, at = (
        walk.chance.choice(["click", "drag", "drag", "twice", "wheel", "menu"]),
        spot(walk, port),
    )
    walk.note(f"{how} at {at.toTuple()} in {named(view)} of {named(view.parent())}")
    QTest.mouseMove(port, at)
    if how == "wheel":
        turn, far = QPoint(0, walk.chance.choice([-360, 360])), QPointF(port.mapToGlobal(at))
        rest = Qt.MouseButton.NoButton, keys, Qt.ScrollPhase.NoScrollPhase, False
        QApplication.sendEvent(port, QWheelEvent(QPointF(at), far, QPoint(), turn, *rest))
    elif how == "menu":
        asked = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, port.mapToGlobal(at))
        QApplication.sendEvent(port, asked)
    elif how == "drag":
        QTest.mousePress(port, LEFT, keys, at)
        for _ in range(4):
            QTest.mouseMove(port, at := spot(walk, port))
            walk.wait(5)
            if not walk.is_there(port):
                return
        QTest.mouseRelease(port, LEFT, keys, at)
    else:
        QTest.mouseClick(port, LEFT, keys, at)
        if how == "twice" and walk.is_there(port):
            QTest.mouseDClick(port, LEFT, keys, at)
            QTest.mouseRelease(port, LEFT, keys, at)


def click_words(walk):
    """A sentence of the study, or a label with a hard word."""
    looks = walk.chance.choice([{"sentence"}, {"sentence"}, {"", "muted", "heading"}])
    if words := usable(walk, QLabel, lambda each: each.property("look") in looks):
        walk.note(f"click “{words.text()[:40]}”")
        QTest.mouseClick(words, LEFT, PLAIN, spot(walk, words))
        walk.wait(60)


def answer(walk):
    lists = walk.window.findChildren(NoticeList)
    if button := usable(walk, QAbstractButton, lambda b: any(x.isAncestorOf(b) for x in lists)):
        walk.note(f"answer {named(button)}")
        button.click()


def errand(walk):
    """Several steps that chance would seldom put in this order."""
    for text in walk.chance.choice(ERRANDS):
        if not walk.settled() or QApplication.activeModalWidget():
            return
        find(walk, text)
    if isinstance(dialog := QApplication.activeModalWidget(), FormulaDialog):
        walk.note("add a column of one value")
        for box, text in zip(dialog.findChildren(QLineEdit), ("2 + 1", "3"), strict=False):
            box.setText(text)
        QTest.keyClick(box, Qt.Key.Key_Return)


def find(walk, text=None):
    if not walk.window.session.is_open or QApplication.activePopupWidget():
        return
    walk.note(f"find “{(text := text or walk.chance.choice(SOUGHT))}”")
    next(each for each in walk.window.findChildren(QAction) if "Find any" in each.text()).trigger()
    popup = QApplication.activePopupWidget()
    QTest.keyClicks(popup.findChild(QLineEdit), text)
    if found := popup.actions()[1:]:
        walk.note(f"go to “{(action := walk.chance.choice(found)).text()}”")
        walk.reached[FIND] += 1
        action.trigger()
    popup.close()


def edit_cell(walk):
    if walk.window.session.is_open:
        walk.window.docks.bring_up("Table")
    if (grid := usable(walk, SampleGrid)) and (cell := grid.indexAt(spot(walk, grid))).isValid():
        walk.note(f"put “{(text := walk.chance.choice(TYPED))}” in {cell.row(), cell.column()}")
        grid.model().setData(cell, text)


def edit_figure(walk):
    if canvas := usable(walk, Canvas, lambda each: each.edit.isVisible()):
        walk.note(f"edit {named(canvas.plot)}")
        canvas.edit.click()


def tab(walk):
    if (bar := usable(walk, QTabBar)) and bar.count():
        index = walk.chance.randrange(bar.count())
        walk.note(f"tab “{bar.tabText(index)}”")
        QTest.mouseClick(bar, LEFT, PLAIN, bar.tabRect(index).center())


def entries(menu):
    shown = (action for action in menu.actions() if action.isEnabled() and action.isVisible())
    return [action for action in shown if not action.isSeparator() and "Quit" not in action.text()]


def menu(walk):
    within = walk.window.menuBar()
    while found := entries(within):
        if not (within := QMenu.menuInAction(action := walk.chance.choice(found))):
            walk.note(f"menu “{action.text()}”")
            action.trigger()
            return
        within.aboutToShow.emit()


def undo(walk):
    walk.note(way := walk.chance.choice(["undo", "undo", "redo"]))
    getattr(walk.window.session.histories, way)()


def save(walk):
    if walk.window.session.is_open:
        walk.note("save")
        walk.window.keeper.save()


def dock(walk):
    if walk.window.session.is_open:
        docks = walk.window.docks
        title, how = (
            walk.chance.choice(list(docks)),
            walk.chance.choice(["show"] * 8 + ["close", "float"]),
        )
        walk.note(f"{how} the dock {title}")
        {"show": docks.bring_up, "float": docks.toggle_floating}.get(
            how, lambda t: docks[t].close()
        )(title)


def resize(walk):
    size = walk.chance.choice([(1366, 740), (1366, 740), (900, 600), (1900, 1000)])
    walk.note(f"resize to {size}")
    walk.window.resize(*size)


def open_file(walk):
    walk.note(f"open {(path := Path(walk.any_file())).name}")
    QApplication.clipboard().setText(
        walk.chance.choice(["", "a\tb\tc\n1\t2\tx\n3\t5\ty\n4\t1\tx\n"])
    )
    walk.window.open_files([path])


def open_study(walk):
    """One that asks a question, or one of survival."""
    name = walk.chance.choice([QUESTIONED, "simulated_survival.csv"])
    walk.note(f"open {name}")
    walk.window.open_files([walk.folder / "files" / name])
    if walk.settled() and walk.window.session.is_open and not QApplication.activeModalWidget():
        walk.window.docks.bring_up(walk.window.docks.of_model)


def open_example(walk):
    walk.note(f"open the example {(example := walk.chance.choice(examples())).title}")
    walk.window.open_example(example)


def start_lesson(walk):
    walk.note(f"start the lesson {(lesson := walk.chance.choice(lessons())).title}")
    walk.window.open_files([lesson.path])


def kill_worker(walk):
    if workers := multiprocessing.active_children():
        walk.note("kill a worker")
        walk.chance.choice(workers).kill()


def close_dialog(walk):
    walk.note(f"close “{(dialog := QApplication.activeModalWidget()).windowTitle()}”")
    dialog.close()


ON_CONTROLS = {press: 26, choose: 16, slide: 7, type_in: 4, point: 13, key: 3, tab: 3, cancel: 3}
IN_DIALOG = ON_CONTROLS | {close_dialog: 6, type_in: 12}
IN_WINDOW = ON_CONTROLS | {menu: 6, undo: 6, dock: 9, save: 1, resize: 0.5, kill_worker: 0.2}
IN_WINDOW |= {open_file: 1.2, open_example: 1.2, start_lesson: 0.5}
IN_WINDOW |= {find: 6, click_words: 2, answer: 2, edit_cell: 0.7, edit_figure: 1.5, open_study: 1}
IN_WINDOW |= {errand: 1.5}

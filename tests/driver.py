"""Drives the real window with mouse and key events."""

import multiprocessing
import time
from itertools import pairwise
from pathlib import Path

import pytest


@pytest.fixture
def studio(qapp, tmp_path):
    """A window at 1366 x 768 with fresh settings. It must leave no worker behind."""
    driver = Driver(tmp_path)
    yield driver
    driver.close()
    assert not multiprocessing.active_children()


class Driver:
    """Also usable from a script: `Driver(folder).open(path).show("Cluster")`."""

    def __init__(self, settings_folder):
        from PySide6.QtCore import QSettings
        from PySide6.QtTest import QTest
        from PySide6.QtWidgets import QApplication

        from mlstudio.gui.shell.app import configure
        from mlstudio.gui.shell.window import Window

        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(
            QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(settings_folder)
        )
        self.app = QApplication.instance() or QApplication([])
        if self.app.applicationName() != "ML Studio":
            configure(self.app)
        self.test = QTest
        self.window = Window(warm_up=False, autosaves=Path(settings_folder) / "autosave")
        self.window.keeper.asks = False  # About unsaved work.
        self.session = self.window.session
        self.window.setGeometry(0, 0, 1366, 740)
        self.window.show()
        QTest.qWaitForWindowExposed(self.window)

    def close(self):
        from PySide6.QtCore import QEvent

        self.window.leave()
        self.window.deleteLater()
        self.app.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def open(self, path, samples=None):
        from mlstudio.gui.documents.opening import open_source
        from mlstudio.readers.source import Source

        open_source(self.session, Source.of(Path(path), samples))
        return self.settle()

    def show(self, title):
        """Click a dock's tab, wait for its picture, and return its panel."""
        from PySide6.QtWidgets import QTabBar

        for bar in self.window.findChildren(QTabBar):
            for index in range(bar.count()):
                if bar.isVisible() and bar.parent() is self.window and bar.tabText(index) == title:
                    self.click(bar, bar.tabRect(index).center())
        self.settle()
        return self.window.docks[title].panel

    def until(self, condition, seconds=120):
        """Run the event loop until the condition holds."""
        from PySide6.QtCore import QEventLoop

        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "the window did not get there in time"
            self.app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def settle(self):
        """Wait until nothing that a view wants is still running."""
        for _ in range(3):  # A result can lead to a layout, and that to a paint.
            self.app.processEvents()
            self.until(
                lambda: not (self.session.scheduler.waiting or self.window.keeper.is_writing)
            )
        return self

    def button(self, text, within=None):
        from PySide6.QtWidgets import QAbstractButton

        buttons = (within or self.window).findChildren(QAbstractButton)
        shown = [button for button in buttons if button.isVisible()]
        found = [button for button in shown if button.text() == text]
        assert found, f"no button “{text}” among {[button.text() for button in shown]}"
        return found[0]

    def press(self, text, within=None):
        from PySide6.QtCore import QPoint

        button = self.button(text, within)
        self.click(button, QPoint(8, button.height() // 2))
        return self.settle()

    def choose(self, chooser, title):
        """Open a drop-down list and click an option."""
        from PySide6.QtCore import QPoint
        from PySide6.QtTest import QSignalSpy

        index = chooser.findText(title)
        assert index >= 0, f"no option “{title}”"
        if hasattr(chooser, "menu"):
            return self._choose_in_menu(chooser, title.replace("&", "&&"))
        chosen = QSignalSpy(chooser.activated)
        view, item = chooser.view(), chooser.model().index(index, 0)
        for _ in range(3):  # On a real screen, a late move of the pointer can spoil a click.
            chooser.showPopup()
            view.scrollTo(item)
            # Qt takes a click just after opening for a slip, unless the mouse has moved far.
            spot = view.visualRect(item).center()
            for point in (view.visualRect(item).topLeft(), spot + QPoint(20, 0), spot):
                self.test.mouseMove(view.viewport(), point)
            self.click(view.viewport(), spot)
            if chosen.count():
                break
        assert chosen.count(), f"“{title}” was not chosen"
        assert not view.isVisible(), "the list stayed open"
        return self.settle()

    def _choose_in_menu(self, chooser, title):
        from PySide6.QtWidgets import QMenu

        submenu = QMenu.menuInAction  # In PySide 6.9, `action.menu()` can cut its menu off.
        chooser.showPopup()
        menu = chooser.menu
        while menu:
            action = next(
                each
                for each in menu.actions()
                if title
                in [one.text() for one in (submenu(each).actions() if submenu(each) else [each])]
            )
            menu.setActiveAction(action)
            if not submenu(action):
                self.click(menu, menu.actionGeometry(action).center())
            menu = submenu(action)
        assert not chooser.menu.isVisible(), "the menu stayed open"
        return self.settle()

    def click(self, widget, point, modifier=None):
        from PySide6.QtCore import Qt

        keys = modifier or Qt.KeyboardModifier.NoModifier
        self.test.mouseClick(widget, Qt.MouseButton.LeftButton, keys, point)

    def drag(self, widget, *points, steps=4):
        """Press at the first pixel, move through the others and let go."""
        from PySide6.QtCore import Qt

        self.test.mousePress(widget, Qt.MouseButton.LeftButton, pos=points[0])
        for start, end in pairwise(points):
            for step in range(1, steps + 1):
                self.test.mouseMove(widget, start + (end - start) * (step / steps))
                self.app.processEvents()
        self.test.mouseRelease(widget, Qt.MouseButton.LeftButton, pos=points[-1])
        return self.settle()

    def click_on(self, canvas, x, y):
        self.click(canvas.plot.viewport(), canvas.pixel(x, y))
        return self.settle()

    def drag_on(self, canvas, *places):
        """Drag through (x, y) places of a figure: a handle, a stroke or a lasso."""
        return self.drag(canvas.plot.viewport(), *(canvas.pixel(*place) for place in places))

    def slide(self, slider, fraction):
        """Drag a slider's handle to a fraction of its track."""
        return self.drag(slider.track, *self.slider_path(slider, fraction))

    def slider_path(self, slider, fraction):
        from PySide6.QtCore import QPoint
        from PySide6.QtWidgets import QStyle, QStyleOptionSlider

        track = slider.track
        track.initStyleOption(option := QStyleOptionSlider())
        handle = track.style().subControlRect(
            QStyle.ComplexControl.CC_Slider, option, QStyle.SubControl.SC_SliderHandle, track
        )
        end = handle.width() / 2 + fraction * (track.width() - handle.width())
        return handle.center(), QPoint(round(end), handle.center().y())

    def type_in(self, box, text):
        from PySide6.QtCore import Qt

        box.setFocus()
        box.selectAll()
        self.test.keyClicks(box, text)
        self.test.keyClick(box, Qt.Key.Key_Return)
        return self.settle()

    def texts(self, within=None):
        """All the labels that show, as one string."""
        from PySide6.QtWidgets import QLabel

        labels = (within or self.window).findChildren(QLabel)
        return "\n".join(label.text() for label in labels if label.isVisible())

    def screenshot(self, path):
        self.settle().window.grab().save(str(path))

"""The main window. It only lays out the parts."""

import gc
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QPaintEvent, QShortcut
from PySide6.QtWidgets import QFileDialog, QMainWindow

from mlstudio.core.messages import InputError
from mlstudio.gui.documents.autosave import offer_recovery
from mlstudio.gui.documents.keeper import Keeper
from mlstudio.gui.documents.opening import open_source
from mlstudio.gui.documents.recent import Recent
from mlstudio.gui.importing import actions
from mlstudio.gui.panels.catalogue import DOCKS
from mlstudio.gui.shell.docks import Docks
from mlstudio.gui.shell.lesson_bar import LessonBar
from mlstudio.gui.shell.menus import add_menus
from mlstudio.gui.shell.presentation import Presentation
from mlstudio.gui.shell.status_bar import SelectionBar, StatusBar
from mlstudio.gui.shell.welcome import Welcome
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.task_bar import TaskBar
from mlstudio.gui.widgets.tab_order import move_focus
from mlstudio.project import lessons
from mlstudio.project.examples import Example

_ROOMY = QSize(1600, 950)
_TITLE_BAR = 32  # The frame is not known until the window shows.


class Window(QMainWindow):
    def __init__(self, *, warm_up: bool = True, autosaves: Path | None = None) -> None:
        """Without `warm_up`, each worker starts when it is first needed."""
        super().__init__()
        self.setWindowTitle("ML Studio")
        self.setAcceptDrops(True)
        self.session = session = Session(self)
        self.task_bar = TaskBar(session)
        self.keeper = Keeper(self, session, autosaves)
        self.docks = Docks(self, session)
        self.selection_bar = SelectionBar(session)
        self.lesson_bar = LessonBar(session, self.docks, self.task_bar)
        self.presentation = Presentation(self, session)
        self.welcome = Welcome(
            self.choose_files, self.open_recent, self.open_example, self.lesson_bar.start
        )
        self.setCentralWidget(self.welcome)
        self.addToolBar(self.lesson_bar)
        self.addToolBarBreak()
        self.addToolBar(self.task_bar)
        # These are what a presenter's remote control sends.
        QShortcut(Qt.Key.Key_PageDown, self.lesson_bar, lambda: self.lesson_bar.turn(1))
        QShortcut(Qt.Key.Key_PageUp, self.lesson_bar, lambda: self.lesson_bar.turn(-1))
        self.setStatusBar(StatusBar(session))
        self.statusBar().addPermanentWidget(self.selection_bar)
        add_menus(self)
        room = self.screen().availableSize()
        self.resize(_ROOMY.boundedTo(room - QSize(0, _TITLE_BAR)))
        self.restoreGeometry(QByteArray(QSettings().value("geometry", QByteArray())))  # type: ignore[call-overload]
        self._to_warm_up, self._is_leaving = warm_up, False
        session.changed.connect(self._project_changed)
        self._own_layout = QByteArray()
        session.lesson_began.connect(self._begin_lesson)
        session.lesson_ended.connect(self._end_lesson)
        session.cautioned.connect(self.task_bar.tell)
        session.offered.connect(self.task_bar.tell)
        session.faulted.connect(self.task_bar.tell_fault)
        self._closing = QTimer(self, singleShot=True, interval=100)
        self._closing.timeout.connect(self.close)
        self.task_bar.told.connect(self._closing.stop)  # A failure has to be seen.
        self.keeper.asked.connect(self._closing.stop)
        self.keeper.changed.connect(self._show_title)
        session.dock_asked.connect(self.docks.bring_up)
        session.classes_asked.connect(self._order_classes)
        offer_recovery(session, self.keeper.autosave, self.task_bar)

    def _order_classes(self, names: list[str]) -> None:
        from mlstudio.gui.panels.data.column_dialogs import ClassesDialog
        from mlstudio.gui.panels.data.rule_dialog import open_dialog

        open_dialog(self, self.session, ClassesDialog, "Name and order the classes", names)

    def choose_files(self) -> None:
        folder = str(QSettings().value("folder", str(Path.home())))
        names, _ = QFileDialog.getOpenFileNames(self, "Open a table or a project", folder)
        if names:
            self.open_files([Path(name) for name in names])

    def open_files(self, paths: Sequence[Path]) -> None:
        if len(paths) == 1 and paths[0].suffix.lower() == lessons.SUFFIX:
            self.lesson_bar.start(paths[0])
        else:
            self.importing(actions.open_files, paths)

    def open_recent(self, recent: Recent) -> None:
        self.importing(actions.open_recent, recent)

    def paste(self) -> None:
        self.importing(actions.paste)

    def importing(self, action: Callable[..., None], *arguments: object) -> None:
        try:
            action(self, self.session, *arguments)
        except InputError as error:
            self.task_bar.tell(str(error))

    def open_example(self, example: Example) -> None:
        read = partial(open_source, self.session, example.source, example=example)
        self.session.replacing_asked.emit(read)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._to_warm_up:
            self._to_warm_up = False
            QTimer.singleShot(0, self, self._warm_up)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return move_focus(self, forwards)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        urls = event.mimeData().urls()
        self.open_files([Path(url.toLocalFile()) for url in urls if url.isLocalFile()])

    def leave(self, *, keep_unsaved: bool = False) -> None:
        """Close without asking. Unsaved work that is kept is offered at the next start."""
        self._is_leaving = True
        self.keeper.close(keep_unsaved=keep_unsaved)
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if (self.task_bar.is_exporting or self.keeper.is_saving) and not self._is_leaving:
            event.ignore()
            self.session.announced.emit("ML Studio will close when it has finished saving.")
            self._closing.start()
            return
        self.presentation.switch(False)
        self.session.bring_back()
        if self.keeper.must_ask and not self._is_leaving:
            event.ignore()
            self.keeper.when_safe(self.leave)
            return
        self.keeper.close(keep_unsaved=False)
        QSettings().setValue("geometry", self.saveGeometry())
        if self.session.is_open:
            QSettings().setValue("docks", self.saveState())
        self.session.close()

    def _warm_up(self) -> None:
        """While the user looks for a file, get ready what opening it needs."""
        if self.isVisible():
            self.session.scheduler.warm_up()
            panels = (f"panels.{kind.panel.rpartition('.')[0]}" for kind in DOCKS)
            self._import_ahead("canvas.canvas", *panels)

    def _import_ahead(self, module: str, *later: str) -> None:
        """One at a time, so that the window answers in between."""
        import_module(f"mlstudio.gui.{module}")
        if not self.session.is_open:
            gc.freeze()  # Or each full collection would pause the window to go through the modules.
        if later:
            QTimer.singleShot(10, self, lambda: self._import_ahead(*later))

    def _show_title(self) -> None:
        mark = " (unsaved changes)" if self.keeper.is_unsaved else ""
        self.setWindowTitle(f"{self.keeper.name}{mark} – ML Studio")

    def _project_changed(self) -> None:
        if self.session.in_lesson:
            self.setWindowTitle(f"{self.lesson_bar.lesson.title} – ML Studio")
        elif self.centralWidget() is self.welcome:
            self._put_welcome_away()
            self._lay_out_docks(QSettings().value("docks"))

    def _put_welcome_away(self) -> None:
        self.takeCentralWidget()
        self.welcome.setParent(self)
        self.welcome.hide()

    def _lay_out_docks(self, saved: QByteArray | None) -> None:
        self.docks.reset()
        if saved:
            self.restoreState(saved)
            self.task_bar.setVisible(bool(self.task_bar.messages))

    def _begin_lesson(self) -> None:
        self._own_layout = self.saveState()
        self._put_welcome_away()

    def _end_lesson(self) -> None:
        self.lesson_bar.hide()
        if self.session.is_open:
            self._lay_out_docks(self._own_layout)
            return
        self.presentation.switch(False)
        self.docks.show_only(())
        self.setCentralWidget(self.welcome)
        self.welcome.show()
        self.setWindowTitle("ML Studio")

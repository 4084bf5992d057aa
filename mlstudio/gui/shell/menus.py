"""The menu bar."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QPushButton

from mlstudio.gui.documents.predicting import choose_new_samples
from mlstudio.gui.documents.recent import named, recents
from mlstudio.gui.importing import actions
from mlstudio.gui.importing.reloading import reload_file
from mlstudio.gui.shell.next_step import next_step
from mlstudio.gui.tasks.faults import show_log
from mlstudio.gui.widgets.controls import abreast, button, literal
from mlstudio.gui.widgets.theme import apply_theme
from mlstudio.project.examples import examples
from mlstudio.project.lessons import lessons

if TYPE_CHECKING:
    from mlstudio.gui.shell.window import Window

_KEY = QKeySequence.StandardKey
Keys = QKeySequence.StandardKey | str


def add_menus(window: "Window") -> None:
    bar = window.menuBar()
    _fill_file(bar.addMenu("&File"), window)
    _fill_edit(bar.addMenu("&Edit"), window)
    _fill_view(bar.addMenu("&View"), window)
    _fill_help(bar.addMenu("&Help"), window)
    help = "Save the data summary, figures, scores and methods as one web page."
    report = button("Report…", partial(_report, window), help, "link")
    find = button("Find…", partial(_find, window), "Find anything by its name (Ctrl+K).", "link")
    onward = _next_button(window)
    corner = abreast(onward, find, report)
    if bar.isNativeMenuBar():  # As on macOS, where it lies outside the window and has no corner.
        window.statusBar().addPermanentWidget(corner)
    else:
        corner.setParent(bar)  # Or Python would delete it: the corner does not take it over.
        bar.setCornerWidget(corner)
    corner.hide()
    for each in (onward, find, report):
        each.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # It would catch the focus that others drop.
    _follow_opening(window, corner.setVisible)


def _next_button(window: "Window") -> QPushButton:
    def offer() -> None:
        if session.is_open and not session.dragging:
            step = next_step(session, window.docks)
            made.setText(f"Next: {step[0]}" if step else "")
            made.setVisible(bool(step))
            if corner := window.menuBar().cornerWidget():
                corner.adjustSize()
                window.menuBar().setCornerWidget(corner)  # Only this makes the bar place it again.

    session, help = window.session, "What usually follows from this result (Ctrl+G)."
    made = button("", partial(_go_on, window), help, "link")
    fronts = (dock.visibilityChanged for dock in window.docks.values())
    for signal in (session.changed, session.jobs_changed, *fronts):
        signal.connect(lambda: QTimer.singleShot(0, made, offer))
    return made


def _go_on(window: "Window") -> None:
    if step := next_step(window.session, window.docks):
        window.docks.bring_up(*step[1:])


def _find(window: "Window") -> None:
    from mlstudio.gui.shell.finder import find  # It would slow the start.

    find(window, window.session, window.docks)


def _report(window: "Window") -> None:
    from mlstudio.gui.documents.reporting import save_report  # It would slow the start.

    save_report(window, window.session)


def _export_figure(window: "Window") -> None:
    from mlstudio.gui.canvas.canvas import Canvas
    from mlstudio.gui.tasks.result_view import is_current

    if drawn := [canvas for canvas in window.findChildren(Canvas) if is_current(canvas.export)]:
        max(drawn, key=lambda canvas: canvas.width() * canvas.height()).export.click()
    else:
        window.session.announced.emit("No figure is showing.")


def _show_kept(window: "Window") -> None:
    from mlstudio.gui.canvas.export_dialog import show_kept

    if window.session.project.kept:
        show_kept(window, window.session)
    else:
        window.session.announced.emit("No figure has been kept. Press Edit below one, then Keep.")


def _add(menu: QMenu, text: str, act: Callable[[], object], keys: Keys = "") -> QAction:
    return menu.addAction(text, QKeySequence(keys), lambda: act())


def _only_with_project(window: "Window", *actions: QAction) -> None:
    for action in actions:
        action.setEnabled(False)
        _follow_opening(window, action.setEnabled)


def _follow_opening(window: "Window", tell: Callable[[bool], object]) -> None:
    session = window.session
    for signal in (session.changed, session.lesson_ended):
        signal.connect(lambda: tell(session.is_open))


def _fill_file(menu: QMenu, window: "Window") -> None:
    _add(menu, "&Open…", window.choose_files, _KEY.Open)
    _add(menu, "Open a fol&der…", partial(window.importing, actions.choose_folder))
    recent = menu.addMenu("Open &recent")

    def list_recent() -> None:
        recent.clear()
        for each in recents():
            _add(recent, literal(named(each.paths)), partial(window.open_recent, each))
        recent.setEnabled(not recent.isEmpty())

    menu.aboutToShow.connect(list_recent)
    shipped = menu.addMenu("Open an &example")
    for example in examples():
        _add(shipped, example.title, partial(window.open_example, example))
    taught = menu.addMenu("Start a &lesson")
    for lesson in lessons():
        _add(taught, lesson.title, partial(window.lesson_bar.start, lesson.path))
    _add(menu, "Open a lesson &file…", window.lesson_bar.choose)
    _add(menu, "&Paste a table", window.paste, _KEY.Paste)
    menu.addSeparator()
    keeper = window.keeper
    _only_with_project(
        window,
        _add(menu, "Sa&ve the project", keeper.save, _KEY.Save),
        _add(menu, "Save the project &as…", partial(keeper.save, ask_where=True), "Ctrl+Shift+S"),
        _add(menu, "Predict &new samples…", partial(window.importing, choose_new_samples)),
        _add(menu, "E&xport the main figure…", partial(_export_figure, window), "Ctrl+E"),
        _add(menu, "&Kept figures…", partial(_show_kept, window)),
        _add(menu, "Export a P&ython script…", keeper.export_script),
        _add(menu, "Wri&te a report…", partial(_report, window), "Ctrl+R"),
    )
    menu.addSeparator()
    _only_with_project(
        window,
        _add(menu, "Reload the &data file", partial(window.importing, reload_file), "Ctrl+Shift+R"),
        _add(menu, "&Correct the layout…", partial(window.importing, actions.show_layout)),
        _add(menu, "Add a &sample sheet…", partial(window.importing, actions.add_sample_sheet)),
        _add(menu, "Name the &groups…", partial(window.importing, actions.name_groups)),
    )
    menu.addSeparator()
    _add(menu, "&Quit", window.close, "Ctrl+Q")


def _fill_edit(menu: QMenu, window: "Window") -> None:
    session, history = window.session, window.session.histories
    undo, redo = history.createUndoAction(menu, "&Undo"), history.createRedoAction(menu, "&Redo")
    undo.setShortcuts(_KEY.Undo)
    keys = (QKeySequence("Ctrl+Shift+Z"), *QKeySequence.keyBindings(_KEY.Redo))
    redo.setShortcuts(list(dict.fromkeys(keys)))  # The menu shows the first.
    menu.addActions([undo, redo])
    menu.addSeparator()

    def escape() -> None:
        if not (len(session.selection) or session.feature_selection):
            window.presentation.switch(False)
        session.deselect()

    _only_with_project(window, _add(menu, "&Clear the selection", escape, "Esc"))


def _fill_view(menu: QMenu, window: "Window") -> None:
    afloat = QMenu("&Float", menu)
    for number, (title, dock) in enumerate(window.docks.items(), 1):
        keys = f"Ctrl+{number % 10}" if number <= 10 else ""
        show = _add(menu, title, partial(window.docks.bring_up, title), keys)
        float_it = _add(afloat, title, partial(window.docks.toggle_floating, title))
        float_it.setCheckable(True)
        dock.topLevelChanged.connect(float_it.setChecked)
        _only_with_project(window, show, float_it)
    _only_with_project(window, _add(menu, "The &next step", partial(_go_on, window), "Ctrl+G"))
    menu.addSeparator()
    menu.addMenu(afloat)
    _only_with_project(window, _add(menu, "&Reset the layout", window.docks.reset))
    presentation = window.presentation
    present = _add(menu, "&Present", lambda: presentation.switch(not presentation.is_on), "F5")
    present.setCheckable(True)
    presentation.toggled.connect(present.setChecked)
    _only_with_project(window, present)
    themes = menu.addMenu("&Theme")
    group = QActionGroup(themes)
    for choice, text in (("system", "As the system"), ("light", "Light"), ("dark", "Dark")):
        action = group.addAction(_add(themes, text, partial(_choose_theme, choice)))
        action.setCheckable(True)
        action.setChecked(choice == QSettings().value("theme", "system"))


def _fill_help(menu: QMenu, window: "Window") -> None:
    def manual(page: str = "") -> None:
        from mlstudio.gui.help.manual import show_manual  # It would slow the start.

        show_manual(window, page)

    def about() -> None:
        from mlstudio.gui.help.about import AboutDialog

        AboutDialog(window).open()

    _add(menu, "&Manual", manual, "F1").setShortcutContext(Qt.ShortcutContext.ApplicationShortcut)
    _add(menu, "&Glossary", partial(manual, "glossary"))
    _only_with_project(window, _add(menu, "&Find anything…", partial(_find, window), "Ctrl+K"))
    _add(menu, "Open the error &log", show_log)
    _add(menu, "&About ML Studio", about)


def _choose_theme(choice: str) -> None:
    QSettings().setValue("theme", choice)
    apply_theme(QApplication.instance(), choice)  # type: ignore[arg-type]

"""Finds a command, a view, an option, a feature or a word by its name."""

from collections.abc import Callable, Iterator
from functools import partial
from heapq import nsmallest

from PySide6.QtCore import QTimer
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import (
    QMainWindow,
    QMenu,
    QPushButton,
    QTabWidget,
    QWhatsThis,
    QWidget,
    QWidgetAction,
)

from mlstudio.about.glossary import glossary
from mlstudio.analyses import data
from mlstudio.gui.panel_parts.learner_controls import learner_options
from mlstudio.gui.panels.evaluation.views import VIEWS
from mlstudio.gui.shell.docks import Docks
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Watcher
from mlstudio.gui.widgets.controls import Chooser, GroupedChooser, literal, search_box

# A name, where it is, more words that find it, and how to get there.
Destination = tuple[str, str, str, Callable[[], object]]


def find(window: QMainWindow, session: Session, docks: Docks) -> None:
    def search(text: str) -> None:
        while waiting:
            gather()
        words, found = text.casefold().split(), []
        for at, (name, where, about, _) in enumerate(every):
            own, said = name.casefold(), f"{name} {where} {about}".casefold()
            if words and all(word in said for word in words):
                found.append((-sum(word in own for word in words), len(name), at))
        for action in menu.actions()[1:]:
            menu.removeAction(action)
        for name, where, _, go in (every[at] for *_, at in nsmallest(20, found)):
            menu.addAction(f"{literal(name[:70])}\t{where}", go).triggered.connect(menu.close)

    def gather() -> None:
        """A dock at a time, since each may have yet to be built."""
        if waiting:
            every.extend(waiting.pop(0))
            QTimer.singleShot(1, menu, gather)

    every = list(_commands(window))
    waiting = [*(_controls(docks, title) for title in docks), _contents(session, docks)]
    menu, box = QMenu(window), search_box("Find a command, view, feature or word")
    QTimer.singleShot(1, menu, gather)
    (holder := QWidgetAction(menu)).setDefaultWidget(box)
    menu.addAction(holder)
    box.setMinimumWidth(520)
    box.textChanged.connect(search)
    box.returnPressed.connect(lambda: menu.actions()[1].trigger() if menu.actions()[1:] else None)
    menu.aboutToHide.connect(menu.deleteLater)
    menu.popup(window.mapToGlobal(window.menuBar().geometry().center()))
    box.setFocus()


def _way_to(control: QWidget, panel: QWidget) -> list[Callable[[], object]] | None:
    """The clicks that bring it into sight, or None if it does not apply."""
    if control is panel:
        return []
    parent, opener = control.parentWidget(), control.property("opener")
    if not parent or (way := _way_to(parent, panel)) is None:
        return None
    if not control.isHidden():
        return way
    if isinstance(tabs := parent.parent(), QTabWidget):
        return [*way, partial(tabs.setCurrentWidget, control)]
    return [*way, opener.click] if opener else None


def _controls(docks: Docks, title: str) -> Iterator[Destination]:
    def go(*clicks: Callable[[], object]) -> None:
        docks.bring_up(title)
        for click in clicks:
            click()

    panel, seen = docks[title].panel, set[Watcher]()
    while fresh := [each for each in panel.findChildren(Watcher) if each not in seen]:
        seen.update(fresh)
        for watcher in fresh:  # This may build further pages.
            watcher.set_controls()
    for button in panel.findChildren(QPushButton):
        way, text = _way_to(button, panel), button.text()
        if way is not None and button.isEnabled() and button.toolTip() and text[:1].isalnum():
            yield text, title, button.toolTip(), partial(go, *way, button.click)
    for chooser in panel.findChildren(Chooser):
        # Views and learners are listed by themselves, and so are the features of a long list.
        is_listed = isinstance(chooser, GroupedChooser) or chooser.isEditable()
        if (way := _way_to(chooser, panel)) is not None and chooser.isEnabled() and not is_listed:
            for option in map(chooser.itemText, range(chooser.count())):
                take = partial(go, *way, partial(chooser.take, option))
                yield f"{chooser.accessibleName()}: {option}", title, "", take


def _commands(window: QMainWindow) -> Iterator[Destination]:
    """They are read from the menus, as controls are from the docks, so none has to be listed."""
    for menu in window.menuBar().findChildren(QMenu):
        for each in menu.actions():
            if each.isEnabled() and not QMenu.menuInAction(each):
                yield each.iconText(), menu.menuAction().iconText(), "", each.trigger


def _contents(session: Session, docks: Docks) -> Iterator[Destination]:
    def learn(field: str, key: str) -> None:
        session.edit("Change learner", model=session.project.model.switched(field, key))
        docks.bring_up(docks.of_model)

    def plot(name: str) -> None:
        docks.bring_up("Explore", "By group")
        session.select_features([name])

    project = session.project
    if (roles := session.result(data.roles(project.data))) and roles.outcome is not None:
        for view in docks["Evaluation"].panel.views:  # type: ignore[attr-defined]
            go = partial(docks.bring_up, "Evaluation", view.key)
            yield view.title, "Evaluation", VIEWS[view], go
        for key, title in learner_options(session, project.model.learner_for(roles.kind).key):
            yield title, "Learner", key, partial(learn, roles.kind.dock_learner, key)
    for word, meaning in glossary().items():
        yield word, "Glossary", "", partial(QWhatsThis.showText, QCursor.pos(), meaning)
    if dataset := session.result(data.dataset(project.data)):
        yield from ((name, "", "", partial(plot, name)) for name in dataset.features.names)

"""The docks and where they stand."""

from importlib import import_module
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import (
    QDockWidget,
    QFrame,
    QMainWindow,
    QPushButton,
    QScrollArea,
    QTabBar,
    QTabWidget,
    QWidget,
)

from mlstudio.analyses.data import roles as roles_step
from mlstudio.gui.panels.catalogue import DOCKS, DockKind
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.widgets.tab_order import move_focus

_MIDDLE = tuple(kind.title for kind in DOCKS if kind.is_tab)
_MODELS = tuple(kind.title for kind in DOCKS if kind.shows_a_model)
_SEPARATOR = 5
_DATA_SHARE, _EVALUATION_SHARE = 0.235, 0.31


class Dock(QDockWidget):
    """Builds its panel when it is first seen, which keeps start-up short."""

    built = Signal(object)

    def __init__(self, kind: DockKind, session: Session) -> None:
        super().__init__(kind.title)
        self.setObjectName(kind.title)
        self._kind = kind
        self.in_front = False
        self._session = session
        self._holder = QScrollArea(widgetResizable=True)
        self._holder.setMinimumWidth(240)
        self._holder.setFrameShape(QFrame.Shape.NoFrame)
        self._holder.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setWidget(self._holder)
        self.visibilityChanged.connect(self._follow_visibility)

    @property
    def panel(self) -> QWidget:
        if (panel := self._holder.widget()) is None:
            module, name = self._kind.panel.rsplit(".", 1)
            panel = getattr(import_module(f"mlstudio.gui.panels.{module}"), name)(self._session)
            self._holder.hide()
            self._holder.setWidget(panel)
            panel.setVisible(self.in_front)
            self._holder.show()
            self.built.emit(panel)
        return panel

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return move_focus(self.window(), forwards)  # Afloat, it is its own window.

    def _follow_visibility(self, in_front: bool) -> None:
        # Qt moves a dock behind another tab off the screen, but still calls it visible.
        self.in_front = in_front and self._session.is_open
        if self._kind.is_tab or self._holder.widget():
            self._show_panel()
        else:  # It appears with a tab, and building both at once would hold up the window.
            QTimer.singleShot(1, self, self._show_panel)  # At 0 it would go before any input.

    def _show_panel(self) -> None:
        if self.in_front or self._holder.widget():
            self.panel.setVisible(self.in_front)


class Docks(dict[str, Dock]):
    def __init__(self, window: QMainWindow, session: Session) -> None:
        super().__init__({kind.title: Dock(kind, session) for kind in DOCKS})
        self._window, self._session, self._playing = window, session, set[str]()
        self._only: set[str] | None = None
        window.setDockNestingEnabled(True)
        window.setAnimated(False)
        window.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self._place()
        for dock in self.values():
            dock.hide()
        for title in _MIDDLE:
            self[title].visibilityChanged.connect(
                lambda: QTimer.singleShot(0, window, self._name_tab_bars)
            )
            self[title].topLevelChanged.connect(self._fit_title_bars)
        for title in _MODELS:
            self[title].visibilityChanged.connect(self._keep_evaluation_beside_model)
        session.changed.connect(self._follow_playground)
        self["Predict"].built.connect(self._link_predictions)

    def reset(self) -> None:
        self._only = set()  # While they are moved, no dock follows another.
        self._place()
        self._only = None
        self["Evaluation"].hide()
        for title in ("Data", *_MIDDLE):
            self[title].show()
        self["Explore"].raise_()
        self._fit_title_bars()
        self._share_width()

    def show_only(self, titles: tuple[str, ...]) -> None:
        """Until the next reset, the Evaluation dock no longer follows the model's."""
        shown = {title for title, dock in self.items() if not dock.isHidden()}
        if shown == set(titles) == self._only:
            return
        self._only = set(titles)
        self._place()
        for title, dock in self.items():
            dock.setVisible(title in titles)
        for title in reversed(titles):
            self[title].raise_()
        self._fit_title_bars()
        if len(titles) > 1:
            self._share_width()

    @property
    def front(self) -> str:
        """The dock that shows in the middle."""
        return next((title for title in _MIDDLE if self[title].in_front), "Explore")

    @property
    def of_model(self) -> str:
        roles = self._session.result(roles_step(self._session.project.data))
        is_number = roles and roles.outcome is not None and not roles.classes
        return "Regress" if is_number else "Classify"

    def bring_up(self, title: str, page: str = "") -> None:
        """`page` is the text of a button to press, or the key of a view of Evaluation."""
        if title == "Evaluation" and page:
            self._session.change("evaluation", "Change the view", view=page)
        data_width, was_hidden = self["Data"].width(), self[title].isHidden()
        if title == "Evaluation" and was_hidden and self.front not in _MODELS:
            self.bring_up(self.of_model)
        self[title].show()
        if was_hidden:  # Qt would take its room from the Data dock.
            self._share_width(data_width)
        self[title].raise_()
        (panel := self[title].panel).setFocus()  # So that Tab goes on to its controls.
        shown = (b for b in panel.findChildren(QPushButton) if b.isVisibleTo(panel))
        if page and (found := next((b for b in shown if b.text() == page), None)):
            found.click()

    def toggle_floating(self, title: str) -> None:
        self[title].setFloating(not self[title].isFloating())
        self.bring_up(title)

    def _link_predictions(self, predict: Any) -> None:
        """New samples are no rows of the data, so the shared selection cannot hold them."""
        data: Any = self["Data"].panel
        predict.samples_chosen.connect(data.show_new_samples)

    def _place(self) -> None:
        window = self._window
        for dock in self.values():
            dock.setFloating(False)
            window.removeDockWidget(dock)  # Else what is left of a group of tabs keeps its place.
        area = Qt.DockWidgetArea.LeftDockWidgetArea
        for title in ("Data", "Explore", "Evaluation"):
            window.addDockWidget(area, self[title], Qt.Orientation.Horizontal)
        for title in _MIDDLE[1:]:
            window.addDockWidget(area, self[title])
            window.tabifyDockWidget(self["Explore"], self[title])

    def _name_tab_bars(self) -> None:
        """Qt makes them as the docks are arranged."""
        for bar in self._window.children():
            if isinstance(bar, QTabBar):
                bar.setAccessibleName("Docks")

    def _fit_title_bars(self) -> None:
        """A tab already names a dock in the middle, so its title bar shows only afloat."""
        for dock in map(self.__getitem__, _MIDDLE):
            if dock.isFloating() == ((blank := dock.titleBarWidget()) is not None):
                dock.setTitleBarWidget(None if blank else QWidget(dock))  # type: ignore[arg-type]
                if blank:
                    blank.deleteLater()

    def _follow_playground(self) -> None:
        """Its accuracy is not to stand beside that of the model that is scored."""
        model = self._session.project.model
        playing = {model.playground.dock, "Classify" if model.playing else ""}
        if playing != self._playing:
            self._playing = playing
            self._keep_evaluation_beside_model()

    def _keep_evaluation_beside_model(self) -> None:
        evaluation = self["Evaluation"]
        wanted = any(self[title].in_front and title not in self._playing for title in _MODELS)
        if self._only is None and not evaluation.isFloating() and evaluation.isHidden() == wanted:
            data_width = self["Data"].width()
            evaluation.setVisible(wanted)
            self._share_width(data_width)

    def _share_width(self, data_width: int = 0) -> None:
        total = self._window.width()
        data = 0 if self["Data"].isHidden() else data_width or round(total * _DATA_SHARE)
        evaluation = 0 if self["Evaluation"].isHidden() else round(total * _EVALUATION_SHARE)
        middle = self[self.front]
        widths = {
            self["Data"]: data,
            middle: total - data - evaluation - _SEPARATOR * (bool(data) + bool(evaluation)),
            self["Evaluation"]: evaluation,
        }
        docked = {
            dock: width
            for dock, width in widths.items()
            if width > 0
            and not (dock.isHidden() or dock.isFloating())
            and self._window.dockWidgetArea(dock) != Qt.DockWidgetArea.NoDockWidgetArea
        }
        self._window.resizeDocks(list(docked), list(docked.values()), Qt.Orientation.Horizontal)

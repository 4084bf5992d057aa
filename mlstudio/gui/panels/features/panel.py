"""Switches between the ranking, the search and the features in use."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from mlstudio.core.evaluation.selection import Selection
from mlstudio.gui.panels.features.in_use import InUsePage
from mlstudio.gui.panels.features.ranking import RankingPage
from mlstudio.gui.panels.features.search import SearchPage
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.widgets.controls import Switch, opened_by, stack


class FeaturesPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.ranking = RankingPage(session, self._use)
        self.search = SearchPage(session, self._use)
        self.in_use = InUsePage(session)
        options = (
            (self.ranking, "Ranking", "Each feature tested on its own, with a volcano plot."),
            (self.search, "Best panel", "The few features that predict best together."),
            (self.in_use, "Used by models", "What the models learn from, and how stable that is."),
        )
        self._switch, self._pages = Switch(options, self._show), QStackedWidget()
        for page, _, _ in options:
            self._pages.addWidget(page)
            opened_by(self._switch.buttons[page], page)
        stack(self, self._switch, self._pages, grow=self._pages)
        self._show(self.ranking)

    def _show(self, page: QWidget) -> None:
        self._switch.set_value(page)
        self._pages.setCurrentWidget(page)

    def _use(self, selection: Selection) -> None:
        self._session.change("ranking", f"Use {selection.title}", selection=selection)
        self._show(self.in_use)

"""The headline, what the guards did, and one view of the evaluation at a time."""

from functools import partial

from PySide6.QtWidgets import QPushButton, QWidget

from mlstudio.analyses import data
from mlstudio.core.evaluation.explanation import most_odds, odds_asked
from mlstudio.core.table import Role
from mlstudio.gui.documents.predicting import choose_new_samples
from mlstudio.gui.panel_parts.page import Pages
from mlstudio.gui.panels.evaluation.bench_views import TriedNote
from mlstudio.gui.panels.evaluation.guards import Guards
from mlstudio.gui.panels.evaluation.headline import HeadlineView
from mlstudio.gui.panels.evaluation.setup import Setup
from mlstudio.gui.panels.evaluation.views import FOLDS, NAIVE, ROC, VIEWS, View
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Ask, Watcher, fits_and
from mlstudio.gui.widgets.controls import GroupedChooser, abreast, button, named, opened_by, stack
from mlstudio.project.project import Project


class EvaluationPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.views: list[View] = []  # Those that apply.
        self.chooser = GroupedChooser(self.show_view, VIEWS.__getitem__, characters=16)
        named(self.chooser, "View", "Other ways to look at this evaluation.")
        self.setup = Setup(session)
        self.setup.hide()
        help = "What is judged, and how samples are held out."
        self._unfold = named(QPushButton("Settings"), "Settings", help)
        self._unfold.setCheckable(True)
        self._unfold.toggled.connect(self.setup.setVisible)
        opened_by(self._unfold, self.setup)
        session.lesson_turned.connect(partial(self._unfold.setChecked, False))
        self.headline = HeadlineView(session)
        self.guards = Guards(session)
        self._pages = Pages(lambda key: next(v for v in VIEWS if v.key == key).build(session))
        help = "Apply this model to a file of new samples."
        predict = button("Predict…", lambda: choose_new_samples(self, session), help)
        top = abreast(self.chooser, self._unfold, predict, grow=self.chooser)
        self.tried = TriedNote(session)
        pages = self._pages.holder
        stack(self, top, self.setup, self.headline, self.tried, self.guards, pages, grow=pages)
        Watcher(session, self, self._draw, fits_and("evaluation.view"))

    @property
    def view(self) -> QWidget | None:
        return self._pages.current

    def show_view(self, view: View) -> None:
        self._session.change("evaluation", "Change the view", view=view.key)

    def _draw(self, project: Project, ask: Ask) -> None:
        if not self._pages:
            self._offer([ROC])  # It shows why, if the table cannot be used.
        roles = ask(data.roles(project.data))
        views = [view for view in VIEWS if view.applies(project, roles)]
        asked = odds_asked(project.ranking.selection, len(roles.columns(Role.FEATURE)))
        if asked > most_odds(ask(data.table(project.data)).table.row_count):
            views = [view for view in views if view.key != "odds-ratios"]
        self._offer([ROC] if roles.outcome is None else views)

    def _offer(self, views: list[View]) -> None:
        self.views, wanted = views, self._session.project.evaluation.view
        view = next((each for each in views if each.key == wanted), views[0])
        self.chooser.offer([(each, each.title) for each in views], view)
        self.guards.setVisible(view in (views[0], NAIVE, FOLDS))  # The others need the room.
        self._pages.show(view.key)

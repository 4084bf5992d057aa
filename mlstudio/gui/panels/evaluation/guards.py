"""One sentence for each guard that acted, with buttons to see past it."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from mlstudio.analyses import evaluation_steps as steps
from mlstudio.core.evaluation.schemes import Scheme
from mlstudio.core.messages import Notice, gravest_first
from mlstudio.core.notices import Action
from mlstudio.gui.panel_parts.evaluating import the_model
from mlstudio.gui.panel_parts.remedies import remedies
from mlstudio.gui.panels.evaluation.views import NAIVE, ROC
from mlstudio.gui.tasks.notices import NoticeList, buttons_for
from mlstudio.gui.tasks.session import Remedy, Session
from mlstudio.gui.tasks.watcher import Ask, Watcher
from mlstudio.gui.widgets.controls import stack
from mlstudio.jobs.states import Done, Pending
from mlstudio.project.project import Project


class Guards(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        # Undo can lock a test set again, but cannot make it unseen.
        self._seen: dict[object, tuple[tuple[str, str], ...]] = {}
        self.notices = NoticeList(self._remedies, most=2)
        stack(self, self.notices, margin=0)
        self._watcher = Watcher(
            session, self, self._draw, lambda p: (the_model(p), p.evaluation.view)
        )
        self._watcher.status_changed.connect(self._follow_status)

    def _draw(self, project: Project, ask: Ask) -> None:
        self.notices.set_notices(gravest_first(ask(steps.assessment(project)).notices))

    def _follow_status(self) -> None:
        if not isinstance(self._watcher.status, Done | Pending):
            self.notices.set_notices(())

    def _remedies(self, notice: Notice) -> Sequence[Remedy]:
        settings, found = self._session.project.evaluation, []
        if notice.about.naive and not notice.answers and not settings.marker:
            text, view = "Score without this guard", NAIVE
            if settings.view == NAIVE.key:
                text, view = "Back to the true score", ROC
            show = partial(self._session.change, "evaluation", "Change the view", view=view.key)
            found.append(Remedy(text, show))
        handlers = {Action.OPEN_TEST: self._open_test_set}
        if settings.resampling.scheme is Scheme.FOLDS:
            handlers[Action.LEAVE_BATCH_OUT] = self._leave_one_batch_out
        return [*found, *remedies(self._session, notice), *buttons_for(notice, handlers)]

    def _leave_one_batch_out(self) -> None:
        scheme = Scheme.LEAVE_BATCH_OUT
        self._session.change("evaluation.resampling", "Leave one batch out", scheme=scheme)

    def _open_test_set(self) -> None:
        project = self._session.project
        opened = dict(steps.with_test_opened(project).evaluation.opened)
        opened |= self._seen.get(project.data.source, ())
        self._seen[project.data.source] = seen = tuple(opened.items())
        self._session.change("evaluation", "Open the test set", opened=seen)

"""Several learners and markers on the same folds."""

from mlstudio.analyses import data
from mlstudio.analyses import evaluation_steps as steps
from mlstudio.analyses.naive import naive_assessments
from mlstudio.core.evaluation.recipe import AUTO_TITLE
from mlstudio.core.learners.blend import BLEND
from mlstudio.core.learners.catalogue import AUTO, BEST, offered
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.figures.evaluation import wording
from mlstudio.figures.views import judging
from mlstudio.figures.views.judging import Parts
from mlstudio.gui.panel_parts.evaluating import marker_options
from mlstudio.gui.panel_parts.result_page import ResultPage
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Ask
from mlstudio.gui.widgets.controls import Chooser, row, titled
from mlstudio.project.evaluation import Entry
from mlstudio.project.project import Project


class ComparisonPage(ResultPage):
    def __init__(self, session: Session) -> None:
        self._session = session
        self.add, self.remove = Chooser(self._toggle, 12), Chooser(self._toggle, 8)
        controls = row(
            titled("Add", self.add, "Judge another learner, or a column, on the same folds."),
            titled("Remove", self.remove, "Take one out of the comparison."),
        )
        super().__init__(session, "comparison", self._compare, controls)

    def _toggle(self, entry: Entry) -> None:
        compared = self._session.project.evaluation.compared
        rest = tuple(other for other in compared if other != entry)
        compared = rest if rest != compared else (*rest, entry)
        self._session.change("evaluation", "Change the comparison", compared=compared)

    def _compare(self, project: Project, ask: Ask) -> Parts:
        loaded, roles = ask(data.table(project.data)), ask(data.roles(project.data))
        suited = offered(roles.kind, sequences=bool(loaded.sequences))
        options: list[tuple[Entry, str]] = [
            (LearnerChoice(each.key), each.title) for each in suited
        ]
        options.append((LearnerChoice(BEST), AUTO_TITLE))
        if LearnerChoice(AUTO) in project.evaluation.compared:
            options.append((LearnerChoice(AUTO), BLEND.title))
        titles = dict(options + marker_options(loaded.table, roles))
        # What suited an earlier outcome waits until that is chosen again.
        compared = [entry for entry in project.evaluation.compared if entry in titles]
        self.remove.offer([(entry, titles.pop(entry)) for entry in compared], None)
        self.add.offer(list(titles.items()), None)
        self.remove.setEnabled(bool(compared))
        ask.soon(*judging.rivals(project, compared))
        *parts, luck = judging.compared(steps.with_settings(project, compared=tuple(compared)), ask)
        hint = "Add another learner, or a single column as a marker, to compare on the same folds."
        return *parts, f"{luck} “{AUTO_TITLE}” allows for that." if compared else hint


def naive_parts(project: Project, ask: Ask) -> Parts:
    true = ask(steps.assessment(project))
    naive = naive_assessments(project, true)
    ask.soon(*(each.step for each in naive))
    models = [true, *(ask(each.step) for each in naive)]
    note = "Only the first line can be reported." if naive else wording.NO_GUARD
    return *judging.side_by_side(
        models, ["With every guard", *(each.title for each in naive)]
    ), note

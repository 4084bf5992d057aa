"""Several learners and markers on the same folds."""

from collections.abc import Sequence

from mlstudio.analyses import data
from mlstudio.analyses import evaluation_steps as steps
from mlstudio.analyses.naive import naive_assessments
from mlstudio.core.arrays import Floats
from mlstudio.core.evaluation.assessment import Assessment, ClassAssessment
from mlstudio.core.evaluation.recipe import AUTO_TITLE
from mlstudio.core.learners.blend import BLEND
from mlstudio.core.learners.catalogue import AUTO, BEST, offered
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.figures.evaluation import curves, tables, wording
from mlstudio.gui.panel_parts.evaluating import marker_options
from mlstudio.gui.panel_parts.result_page import Parts, ResultPage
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
        projects = [project, *(steps.with_settings(project, entry=entry) for entry in compared)]
        wanted = list(map(steps.assessment, projects))
        ask.soon(*wanted)
        models = list(map(ask, wanted))
        p = ask(steps.paired_p_values(project, wanted))
        note = f"The best of several is partly luck: “{AUTO_TITLE}” allows for that."
        if not compared:
            note = (
                "Add another learner, or a single column as a marker, to compare on the same folds."
            )
        return _side_by_side(models, [found.title for found in models], note, p)


def naive_parts(project: Project, ask: Ask) -> Parts:
    true = ask(steps.assessment(project))
    naive = naive_assessments(project, true)
    ask.soon(*(each.step for each in naive))
    models = [true, *(ask(each.step) for each in naive)]
    note = "Only the first line can be reported." if naive else wording.NO_GUARD
    return _side_by_side(models, ["With every guard", *(each.title for each in naive)], note)


def _side_by_side(
    models: Sequence[Assessment], titles: Sequence[str], note: str, p: Floats | None = None
) -> Parts:
    result = tables.comparison(models, titles, p)
    classifiers = [found for found in models if isinstance(found, ClassAssessment)]
    return (curves.compared(classifiers, titles), result, note) if classifiers else (result, note)

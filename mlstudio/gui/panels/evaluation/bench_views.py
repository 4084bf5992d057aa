"""The views for taking a model to the bench."""

from functools import partial

from PySide6.QtWidgets import QWidget

from mlstudio.analyses import data, tried, use_steps
from mlstudio.analyses import evaluation_steps as steps
from mlstudio.core.arrays import Ints
from mlstudio.core.messages import listed
from mlstudio.core.table import Role
from mlstudio.figures.evaluation import use
from mlstudio.figures.views import judging
from mlstudio.figures.views.judging import Parts
from mlstudio.gui.panel_parts.result_page import ResultPage, led_by_words
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Ask, NothingToShow, Watcher, fits_and
from mlstudio.gui.widgets.column_options import column_options
from mlstudio.gui.widgets.controls import Chooser, button, label, row, stack, titled
from mlstudio.jobs.states import Failed
from mlstudio.project.project import Project


def added_value(session: Session) -> ResultPage:
    def compare_with(*names: str) -> None:
        known = tuple(dict.fromkeys(names))
        session.change("evaluation", "Change what is known already", beyond=known)

    def add(*names: str) -> None:
        compare_with(*session.project.evaluation.beyond, *filter(None, names))
        chooser.setCurrentIndex(0)  # Also if the column was there already, and nothing changes.

    def parts(project: Project, ask: Ask) -> Parts:
        known = project.evaluation.beyond
        table, roles = ask(data.table(project.data)).table, ask(data.roles(project.data))
        options = column_options(table, roles, listed(known, 3) if known else "Choose…")
        columns = zip(table.names, roles.of_column, strict=True)
        foretold = {name for name, role in columns if role in (Role.OUTCOME, Role.TIME)}
        chooser.offer([each for each in options if each[0] not in foretold], "")
        clear.setVisible(bool(known))
        return judging.added_value(project, ask)

    chooser = Chooser(add, 16)
    help = "Compare with the features that are selected in the other docks."
    selected = button("Add the selected", lambda: add(*session.feature_selection), help, "link")
    selected.setVisible(bool(session.feature_selection))
    clear = button("Clear", compare_with, "Start again with no column.", "link")
    beyond = titled("Beyond", chooser, "Add a column that is known already.")
    page = ResultPage(session, "added value", parts, row(beyond, selected, clear))

    session.feature_selection_changed.connect(
        lambda: selected.setVisible(bool(session.feature_selection))
    )
    return led_by_words(page)


def one_sample(session: Session) -> ResultPage:
    def parts(project: Project, ask: Ask) -> Parts:
        if len(session.selection) != 1:
            raise NothingToShow(
                "Click one sample, in any picture or table, to see which features pushed its "
                "held-out prediction."
            )
        found = ask(use_steps.held_out_pushes(project, chosen := int(session.selection[0])))
        return (use.push_figure(found, session.sample_name(chosen)),)

    page = ResultPage(session, "one sample", parts)
    session.selection_changed.connect(page.result.refresh)
    return page


class TriedPage(ResultPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "settings tried", self._compare)
        self._projects: tuple[Project, ...] = ()
        self._chosen: Project | None = None
        help = "Take up the settings of the line that is selected."
        self.back = button("Return to these settings", self._return, help, "link")
        self.table.tools.insertWidget(0, self.back)
        self.table.lines_chosen.connect(self._choose)
        led_by_words(self)

    def _compare(self, project: Project, ask: Ask) -> Parts:
        *others, own = tried.projects_of(project, self._session.tried)
        ask.soon(*map(steps.assessment, others))
        state = self._session.scheduler.state
        others = [each for each in others if not isinstance(state(steps.assessment(each)), Failed)]
        found = tried.compare([*others, own], ask)
        self._projects = found.projects
        self.back.setEnabled(False)
        return use.picking_text(found), use.tried_table(found)

    def _choose(self, lines: Ints) -> None:
        self._chosen = self._projects[lines[0]] if len(lines) == 1 else None
        self.back.setEnabled(self._chosen is not None)

    def _return(self) -> None:
        if self._chosen:
            after = tried.returned_to(self._session.project, tried.attempt_of(self._chosen))
            sections = {name: getattr(after, name) for name in vars(tried.attempt_of(after))}
            self._session.edit("Return to earlier settings", **sections)


class TriedNote(QWidget):
    """Notes each setting whose score has been seen, and says so once there are several."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.text = session, label(look="muted")
        show = partial(session.change, "evaluation", "Change the view", view="tried")
        link = button("What is the best worth?", show, "List them, and allow for luck.", "link")
        self._line = row(self.text, link)
        self._line.hide()
        stack(self, self._line, margin=0)
        Watcher(session, self, self._draw, fits_and("evaluation", "tried"))

    def _draw(self, project: Project, ask: Ask) -> None:
        session = self._session
        if session.dragging:
            return
        if session.in_lesson:
            self._line.hide()
            return
        self._count(project)  # Also while the score is awaited, or if there is none.
        ask(steps.assessment(project))
        for entry in (project.evaluation.entry, *project.evaluation.compared):
            session.tried[tried.attempt_of(steps.with_settings(project, entry=entry))] = None
        self._count(project)

    def _count(self, project: Project) -> None:
        count = tried.count_worth_noting(project, self._session.tried)
        self.text.setText(f"One of {count} settings tried.")
        self._line.setVisible(bool(count) and project.evaluation.view != "tried")

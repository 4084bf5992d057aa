"""Every sample's depth, gaps, values and correlations, with those that stand out named."""

from mlstudio.analyses.sample_steps import Checked, checked
from mlstudio.core.messages import counted
from mlstudio.figures.explore import sample_check as figures
from mlstudio.figures.views import exploring
from mlstudio.gui.canvas.canvas import Canvas
from mlstudio.gui.canvas.table_view import ResultTableView
from mlstudio.gui.panels.explore.page import ExplorePage, colour_choice
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Ask
from mlstudio.gui.widgets.controls import button, label, split, stacked
from mlstudio.project.project import Project


class SampleCheckPage(ExplorePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._canvases = {name: Canvas(session, name) for name in exploring.CHECKS}
        self.plots = dict(self._canvases)
        _, self.canvas = self.plots.popitem()
        self.table = ResultTableView(session, "samples that stand out")
        self.summary = label(wrap=True)
        self.colour = colour_choice(session)
        help = "Leave them out of every analysis. The report gives the reasons."
        self.exclude = button("", self._exclude, help, "primary")
        self._found: Checked | None = None
        self._left = stacked(*self.plots.values())
        self.table.setMaximumHeight(165)
        self.table.tools.insertWidget(0, self.exclude)
        pictures = split({self._left: 41, stacked(self.table, self.canvas, grow=self.canvas): 59})
        content = stacked(self.summary, pictures, grow=pictures)
        self.lay_out(content, self.colour.control)
        session.selection_changed.connect(self._name_button)

    def draw(self, project: Project, ask: Ask) -> None:
        self._found = None
        self._found = found = ask(checked(project.data))
        self.colour.follow(project, ask)
        drawn = exploring.sample_checks(project, ask)
        for name, canvas in self._canvases.items():
            canvas.setVisible(name in drawn)
            if name in drawn:
                canvas.show_figure(drawn[name])
        self._left.setVisible(any(name in drawn for name in self.plots))
        self.summary.setText(figures.summary(found))
        self.table.show_result(figures.suspect_table(found))
        self.table.setVisible(bool(found.suspects))
        self._name_button()

    def _chosen(self) -> dict[int, str]:
        """The suspects that are selected, or else all."""
        if not (found := self._found):
            return {}
        selected = set(self.session.selection.tolist())
        ids = (int(found.found.rows[each.position]) for each in found.found.suspects)
        every = dict(zip(found.rows, found.reasons, strict=True))
        chosen = {row: every[row] for row, its in zip(every, ids, strict=True) if its in selected}
        return chosen or every

    def _name_button(self) -> None:
        self.exclude.setText(f"Exclude {counted(len(self._chosen()), 'sample')}")

    def _exclude(self) -> None:
        if reasons := self._chosen():
            without = self.session.project.data.excluding_for(reasons)
            self.session.edit("Exclude samples", data=without)
            self.session.deselect()

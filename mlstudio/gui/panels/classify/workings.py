"""What stands under the main picture: whichever workings its model has to show."""

from dataclasses import replace
from itertools import compress

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QBoxLayout, QWidget

from mlstudio.analyses import data
from mlstudio.analyses import model_steps as steps
from mlstudio.core.learners.catalogue import LEARNERS, values_of
from mlstudio.core.outcome import Task
from mlstudio.figures.marks import Figure, Key
from mlstudio.figures.models.boundary import Place, class_colour
from mlstudio.figures.models.tables import bayes_counts, given_table, outlier_summary, outlier_table
from mlstudio.figures.models.wording import left_out
from mlstudio.figures.models.workings import workings
from mlstudio.figures.palette import Style
from mlstudio.figures.result_table import ResultTable
from mlstudio.gui.canvas.canvas import Canvas
from mlstudio.gui.canvas.table_view import ResultTableView
from mlstudio.gui.panels.classify.picture import BoundaryView
from mlstudio.gui.panels.classify.replay import Replay
from mlstudio.gui.panels.classify.tree import TreeView
from mlstudio.gui.tasks.result_view import ResultView
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Ask
from mlstudio.gui.widgets.controls import SteadyLine, abreast, stack
from mlstudio.project.project import Project

_PLOT_HEIGHT, _LIST_HEIGHT, _TREE_HEIGHT, _DIAGRAM_HEIGHT = 125, 170, 215, 225


class Workings(QWidget):
    kind_changed = Signal()  # Other parts show, which need another amount of room.

    def __init__(self, session: Session, picture: BoundaryView) -> None:
        super().__init__()
        self._session, self._picture = session, picture
        self._place: Place | None = None
        self._kind: list[bool] = []
        self.canvases = (Canvas(session), Canvas(session))
        for canvas in self.canvases:
            canvas.complete = self._with_classes
        self.replay = Replay(session, picture.show_moment, picture.export_training)
        self.tree = TreeView(session, picture.light_up)
        self.tree.canvas.complete = self._with_classes
        self.table = ResultTableView(session, "samples")
        self._summary = SteadyLine("heading")
        self.table.tools.insertWidget(0, self._summary, 100)
        self._samples = ResultView(session, self.table, self._list_samples, steps.pictured)
        self.counts = ResultTableView(session, "Bayes’ rule")
        self._plots = abreast(*self.canvases, grow=dict.fromkeys(self.canvases, 1))
        self._plots.setAccessibleName("Workings")
        self.tree.setMinimumHeight(_TREE_HEIGHT)
        for part in (self.counts, self._samples):
            part.setMinimumHeight(_LIST_HEIGHT)
        self._parts = (self.replay, self._plots, self.tree, self.counts, self._samples)
        stack(self, *self._parts, margin=0)
        picture.frame_shown.connect(self._show)
        picture.pointed.connect(self._point)
        self.hide()

    @property
    def shows_anything(self) -> bool:
        return any(part.isVisibleTo(self) for part in compress(self._parts, self._kind))

    def set_direction(self, direction: QBoxLayout.Direction) -> None:
        """In which its plots follow one another."""
        self._plots.layout().setDirection(direction)  # type: ignore[union-attr]

    def _show(self) -> None:
        frame = self._picture.frame
        self.replay.set_history(frame.history if frame else None, self._picture.moment)
        self.tree.set_frame(frame)
        self._show_plots()
        counts = bayes_counts(frame) if frame else None
        self.counts.setVisible(counts is not None)
        if counts is not None:
            self.counts.show_result(counts)
        # The diagram needs more room than the curve of the loss.
        has_diagram = bool(frame and frame.networks)
        self._plots.setMinimumHeight(_DIAGRAM_HEIGHT if has_diagram else _PLOT_HEIGHT)
        self._plots.layout().setStretch(0, 1 + has_diagram)  # type: ignore[union-attr]
        model = self._session.project.model
        judges_samples = bool(frame and (frame.unusual is not None or frame.lacks_outcomes))
        self._samples.setVisible(judges_samples and not model.playing)
        kind = [not (part.isHidden() or model.beside) for part in self._parts]
        self.setVisible(any(kind))
        if kind != self._kind:
            self._kind = kind
            self.kind_changed.emit()

    def _show_plots(self) -> None:
        frame = self._picture.frame
        figures = workings(frame, self._place, self._picture.moment) if frame else []
        self._plots.setVisible(bool(figures))
        for at, canvas in enumerate(self.canvases):
            canvas.setVisible(at < len(figures))
            if at < len(figures):
                canvas.show_figure(figures[at])

    def _with_classes(self, figure: Figure) -> Figure:
        """On screen, the picture above names the colours and says which model this is."""
        if not (frame := self._picture.frame):
            return figure
        classes, scope = frame.plane.outcome.classes, "From a model fitted on two axes alone."
        caption = " ".join([scope, *left_out(frame.plane), figure.caption]).strip()
        used = {str(getattr(m, "colour", None) or getattr(m, "colours", "")) for m in figure.marks}
        used |= {style.colour for m in figure.marks for style in getattr(m, "styles", ())}
        keys = (
            Key(name, Style(class_colour(at)), "patch")
            for at, name in enumerate(classes)
            if class_colour(at) in used
        )
        return replace(figure, legend=(*keys, *figure.legend), caption=caption)

    def _point(self, place: Place | None) -> None:
        self._place = place or self._place
        if (frame := self._picture.frame) and frame.densities:
            self._show_plots()
        self.tree.outline.point_at(place)

    def _list_samples(self, project: Project, ask: Ask) -> None:
        choice, name_of = project.model.classifier, self._session.sample_name
        learner = LEARNERS[choice.key]
        ask.soon(data.table(project.data), data.roles(project.data))  # They hold the names.
        if learner.task is Task.ONE_CLASS:
            found, share = ask(steps.outliers(project)), values_of(choice)["share"]
            summary = outlier_summary(found, share)
            self._list(outlier_table(found, share, name_of), summary, len(found.rows))
        elif learner.uses_unlabelled:
            given = ask(steps.given_outcomes(project))
            summary = "Outcomes given by the model on all features"
            self._list(given_table(given, name_of), summary, len(given.rows))

    def _list(self, result: ResultTable, summary: str, count: int) -> None:
        self.table.show_result(result)
        cut = f"First {len(result):,} lines. " if len(result) < count else ""
        self._summary.setText(cut + summary)

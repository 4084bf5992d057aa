"""One learner's regions, following the hand."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from mlstudio.analyses import model_steps as steps
from mlstudio.analyses.model_steps import own_plane
from mlstudio.core.boundary.frame import Frame, replayed
from mlstudio.core.boundary.plane import Plane
from mlstudio.core.boundary.playground import in_playground
from mlstudio.core.learners.catalogue import LEARNERS
from mlstudio.core.learners.one_class import SCREENING
from mlstudio.core.outcome import Task
from mlstudio.figures.films import training_film
from mlstudio.figures.marks import Figure
from mlstudio.figures.models import wording
from mlstudio.figures.models.boundary import Place, boundary, probed, smaller, with_cause
from mlstudio.figures.views.judging import on_two_axes
from mlstudio.gui.canvas.canvas import Canvas
from mlstudio.gui.canvas.gestures import Drag, Spot
from mlstudio.gui.documents.saving import export_animation
from mlstudio.gui.panel_parts.remedies import outcome_remedy
from mlstudio.gui.panels.classify.playground import PlaygroundBar
from mlstudio.gui.tasks.result_view import ResultView
from mlstudio.gui.tasks.session import Remedy, Session
from mlstudio.gui.tasks.watcher import Ask, NothingToShow
from mlstudio.gui.widgets.controls import SteadyLine, abreast, button, stack, stacked, tip
from mlstudio.jobs.states import Cancelled, Failed
from mlstudio.project.project import Project

_WAIT_FOR_FRAME_MS = 20
_HINT = "Point at the picture for a prediction"
_ACCURACY_HELP = "Training accuracy is on the very points that were learnt from, so it flatters."
_FACTS_HELP = "Of the model in the picture; lengths are in the prepared units, usually z-scores."


def _point_set(project: Project) -> object:
    model = project.model
    return project.data, model.axes, model.playing, model.playground.toy


class BoundaryView(QWidget):
    frame_shown = Signal(object)  # A Frame, or None when there is none.
    pointed = Signal(object)  # A place, or None.

    def __init__(self, session: Session, beside: int | None, playground: PlaygroundBar) -> None:
        """`beside` is its position among the learners set beside the main one."""
        super().__init__()
        self._session, self._beside, self._playground = session, beside, playground
        self.frame: Frame | None = None  # As shown, which may be a moment of `_trained`.
        self.moment: int | None = None
        self._trained: Frame | None = None
        self._points: Plane | None = None
        self._surroundings: object = None
        self._set_shown: object = None
        self._stroke_counts = False
        self._figure: Figure | None = None
        self._place: Place | None = None
        self._branch: int | None = None
        # Points move with the next frame, which saves a painting, or alone if that is slow to come.
        self._without_frame = QTimer(self, singleShot=True, interval=_WAIT_FOR_FRAME_MS)
        self._without_frame.timeout.connect(self._redraw)
        self.canvas = Canvas(session)
        self.accuracy, self.facts = SteadyLine(help=_ACCURACY_HELP), SteadyLine(help=_FACTS_HELP)
        self.probe = SteadyLine("muted")
        self.probe.setAlignment(Qt.AlignmentFlag.AlignRight)
        self._title = SteadyLine("heading")
        self._heading = self._make_heading()
        status = abreast(self.accuracy, self.probe, grow={self.accuracy: 1, self.probe: 1})
        content = stacked(self.canvas, status, self.facts, grow=self.canvas, gap=1)
        self.view = ResultView(session, content, self._draw, steps.pictured)
        stack(self, self._heading, self.view, grow=self.view, margin=0)
        self.canvas.complete = self._in_full
        self.canvas.hovered.connect(self._hover)
        self.canvas.dragged.connect(self._stroke)
        playground.tool_changed.connect(self.view.refresh)
        self.view.watcher.status_changed.connect(self._forget_if_stopped)

    @property
    def _squared(self) -> bool:
        return self._beside is not None and self._session.project.model.squared

    def show_moment(self, moment: int | None) -> None:
        self.moment = moment
        self._redraw()

    def export_training(self) -> None:
        if self._trained and self._trained.history:
            export_animation(self, self._session, training_film, self._trained)

    def light_up(self, branch: int | None) -> None:
        self._branch = branch
        self._show_probe()

    def _make_heading(self) -> QWidget:
        remove = button("Remove", self._remove, "Take this learner away.", "link")
        # As tall as the title in any font, so that pictures with and without it line up.
        remove.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Ignored)
        heading = abreast(self._title, remove, grow=self._title)
        remove.setVisible(self._beside is not None)
        return heading

    def _draw(self, project: Project, ask: Ask) -> None:
        model = project.model
        if self._beside is not None and self._beside >= len(model.beside):
            return
        choice = model.classifier if self._beside is None else model.beside[self._beside]
        self._heading.setVisible(bool(model.beside))
        title = wording.choice_title(choice) + (", on the squares" if self._squared else "")
        self._title.setText(title)
        self._title.setToolTip(tip(title))
        own = own_plane(project, ask)
        samples = ask(own) if own else None
        points = in_playground(samples, steps.playground(project), project.seed)
        self._playground.work_on(samples, points)
        if not points.outcome.classes and LEARNERS[choice.key].task is not Task.ONE_CLASS:
            raise self._no_classes(points)
        squared, coarse = self._squared, self._session.dragging
        points = points.squared() if squared else points
        self.canvas.pointer.strokes = model.playing and not (self._playground.moves or squared)
        frame = ask.live(steps.frame(project, own, choice, coarse=coarse, squared=squared))
        self._set_shown = _point_set(project) if points.setting == frame.plane.setting else None
        # While a slider moves, the last frame stands in for many that never come.
        edits = model.playing, model.playground, self._playground.moves
        surroundings = samples, model.beside, edits
        if frame is self._trained and surroundings == self._surroundings:
            return
        self._surroundings = surroundings
        self._points = points if points.setting == frame.plane.setting else frame.plane
        if frame is not self._trained:
            self._trained, self.moment = frame, None
        elif self._session.dragging:
            if not self._without_frame.isActive():
                self._without_frame.start()
            return
        self._redraw()

    def _redraw(self) -> None:
        self._without_frame.stop()
        if not (self._trained and self._points):
            return
        model = self._session.project.model
        frame = self._trained if self.moment is None else replayed(self._trained, self.moment)
        draggable = model.playing and self._playground.moves and not self._squared
        figure = boundary(frame, self._points, linked=not model.playing, draggable=draggable)
        if self.moment is not None:
            figure = with_cause(figure, frame, self.moment)
        if model.beside:
            figure = smaller(figure, bare=len(model.beside) > 1)
        only_points_moved = frame is self.frame and self._session.dragging
        self.frame, self._figure = frame, figure
        scores = model.playing or self._session.in_lesson
        self.accuracy.setText(wording.accuracy(frame, scores=scores))
        self.facts.setText(wording.facts(frame))
        self.facts.setVisible(bool(self.facts.text()) and not model.beside)
        if not only_points_moved:
            self.frame_shown.emit(frame)
        self._show_probe()

    def _in_full(self, figure: Figure) -> Figure:
        """A small picture gets its axes and legend back, and any says what kind of model it is."""
        if not (self.frame and self._points):
            return figure
        if self._session.project.model.beside:
            figure = boundary(self.frame, self._points, linked=False)
        caption = on_two_axes(self.frame, playing=self._session.project.model.playing)
        return replace(figure, title=self._title.text(), caption=caption)

    def _show_probe(self) -> None:
        if self.frame and self._figure:
            figure = probed(self._figure, self.frame, self._place, self._branch)
            if figure is not self.canvas.figure:
                self.canvas.show_figure(figure)
            # A small picture has room for only one of the two.
            small = bool(self._session.project.model.beside)
            self.accuracy.setVisible(not (small and self._place))
            self.probe.setVisible(bool(self._place) or not small)
            said = wording.prediction(self.frame, *self._place) if self._place else _HINT
            self.probe.setText(said)

    def _stroke(self, drag: Drag) -> None:
        """One that starts on the picture of other points would edit the wrong ones."""
        if drag.first:
            self._stroke_counts = self._set_shown == _point_set(self._session.project)
        if self._stroke_counts:
            self._playground.apply(drag)

    def _hover(self, spot: Spot | None) -> None:
        self._place = (spot.x, spot.y) if spot else None
        self.pointed.emit(self._place)
        self._show_probe()

    def _forget_if_stopped(self) -> None:
        if self.frame and isinstance(self.view.watcher.status, NothingToShow | Failed | Cancelled):
            self.frame = self._trained = None
            self.frame_shown.emit(None)

    def _no_classes(self, plane: Plane) -> NothingToShow:
        session, name = self._session, plane.outcome.name
        screen = partial(session.change, "model", "Screen for outliers", classifier=SCREENING)
        remedies = [
            Remedy("Screen for outliers", screen),
            Remedy("Try a toy set", self._playground.enter),
        ]
        if not name:
            text = "There is no outcome with classes yet."
            return NothingToShow(text, outcome_remedy(self, session), *remedies)
        regress = Remedy("Regress", partial(session.dock_asked.emit, "Regress"))
        text = f"“{name}” holds {plane.outcome.kind.holds}, so there are no classes to tell apart."
        return NothingToShow(text, regress, *remedies)

    def _remove(self) -> None:
        beside = self._session.project.model.beside
        kept = tuple(choice for at, choice in enumerate(beside) if at != self._beside)
        self._session.change("model", "Remove a learner", beside=kept)

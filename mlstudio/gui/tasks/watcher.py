"""Keeps one view in step with the project."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from operator import attrgetter
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QWidget

from mlstudio.analyses import data
from mlstudio.analyses.step import Step
from mlstudio.core.messages import InputError
from mlstudio.gui.tasks.session import Remedy, Session
from mlstudio.jobs.states import Done, Failed, Pending, State
from mlstudio.project.project import Project

Result = TypeVar("Result")
_RECENT_FRAMES = 60


class NothingToShow(Exception):
    """Raised by a view's `draw` to put a message, and a way on, in place of the picture."""

    def __init__(self, message: str, *remedies: Remedy) -> None:
        super().__init__(message)
        self.message, self.remedies = message, remedies


class _NotYet(Exception):
    pass


class Ask:
    """How `draw` gets results. Asking for one that is not ready ends the call, which is made
    again when it is; so `draw` reads top to bottom, and sets its controls before its picture.
    """

    def __init__(
        self, session: Session, recent_frames: list[Step[Any]], only: Sequence[Step[Any]] = ()
    ) -> None:
        self._session, self._recent_frames, self._only = session, recent_frames, only
        self.steps: list[Step[Any]] = []
        self.live_steps: list[Step[Any]] = []
        self.missing: list[Step[Any]] = []
        self.stood_in = False

    def __call__(self, step: Step[Result]) -> Result:
        self.soon(step)
        return self._result(step)

    def soon(self, *steps: Step[Any]) -> None:
        """Start steps that will be asked for further down, so that they run side by side."""
        self.steps += steps

    def live(self, step: Step[Result]) -> Result:
        """A quick step that follows the hand. While it runs, the newest frame that was made
        from the same inputs stands in for it.
        """
        self.live_steps.append(step)
        frames = self._recent_frames
        if step not in frames[-1:]:
            frames[:] = [*frames[-_RECENT_FRAMES:], step]
        inputs = list(step.inputs())
        for frame in reversed(frames):
            alike = frame.function is step.function and list(frame.inputs()) == inputs
            if alike and self._session.scheduler.has(frame):
                if frame != step:
                    self.missing.append(step)
                    self.stood_in = True
                return self._result(frame)
        return self._result(step)

    def _result(self, step: Step[Result]) -> Result:
        state = self._session.scheduler.state(step)
        if isinstance(state, Done) and (step in self._only or not self._only):
            return state.result
        self.missing.append(step)
        raise _NotYet


class Watcher(QObject):
    """Calls `draw` while `widget` is visible, whenever what it `follows` or waits for changes.

    A hidden view asks for nothing, and during a drag only live steps start.
    """

    status_changed = Signal()

    def __init__(
        self,
        session: Session,
        widget: QWidget,
        draw: Callable[[Project, Ask], None],
        follows: Callable[[Project], Hashable] = lambda project: project,
    ) -> None:
        super().__init__(widget)
        self.status: State | NothingToShow = Pending()
        self._session, self._widget, self._draw, self._follows = session, widget, draw, follows
        self._followed: Hashable = None
        self._recent_frames: list[Step[Any]] = []
        self._ask = Ask(session, self._recent_frames)
        self._frames_ready: list[Step[Any]] = []
        self._was_dragging = False
        widget.installEventFilter(self)
        session.changed.connect(self._project_changed)
        session.jobs_changed.connect(self._jobs_changed)

    @property
    def follows_hand(self) -> bool:
        """Live frames are still coming in, so the picture is as good as current."""
        return isinstance(self.status, Pending) and self._ask.stood_in and self._session.dragging

    def refresh(self) -> None:
        """Draw again. A view calls this when something of its own changes, such as a frame."""
        if not self._active:
            return
        project = self._session.project
        self._followed, self._was_dragging = self._follows(project), self._session.dragging
        self._ask = ask = Ask(self._session, self._recent_frames)
        status: State | NothingToShow = Done(None)
        try:
            self._draw(project, ask)
        except _NotYet:
            pass
        except NothingToShow as reason:
            status = reason.with_traceback(None)
        except InputError as error:
            status = NothingToShow(str(error))
        except Exception:
            status = Failed("This view could not be drawn, through a fault in ML Studio.")
            raise
        finally:
            self._session.asked[project.data.source.path] |= {s.function for s in ask.steps}
            self._frames_ready = self._finished_frames()
            self._send_wishes()
            self._set_status(self._waiting_state() if ask.missing else status)

    def set_controls(self) -> None:
        """Of a view that is out of sight, for Find. It draws no result, and starts no work."""
        if self._session.is_open and not self._active:
            own = self._session.project.data
            known = data.table(own), data.roles(own), data.dataset(own), data.suited_options(own)
            ask = Ask(self._session, [], known)
            with suppress(_NotYet, NothingToShow, InputError):
                self._draw(self._session.project, ask)

    def cancel(self) -> None:
        self._session.scheduler.cancel(self._ask.missing)
        self._session.jobs_changed.emit()

    def retry(self) -> None:
        self._session.scheduler.retry(self._ask.missing)
        self._session.jobs_changed.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self.refresh()
        elif event.type() == QEvent.Type.Hide:
            self._session.scheduler.want(id(self), ())
        return False

    @property
    def _active(self) -> bool:
        return self._session.is_open and self._widget.isVisible()

    def _project_changed(self) -> None:
        if not self._active:
            return
        let_go = self._was_dragging and not self._session.dragging
        if let_go or self._follows(self._session.project) != self._followed:
            self.refresh()
        elif self._ask.missing:
            self._send_wishes()

    def _jobs_changed(self) -> None:
        if not (self._active and self._ask.missing):
            return
        arrived = any(map(self._session.scheduler.has, self._ask.missing))
        if arrived or self._finished_frames() != self._frames_ready:
            self.refresh()
        else:
            self._set_status(self._waiting_state())

    def _finished_frames(self) -> list[Step[Any]]:
        return list(filter(self._session.scheduler.has, self._recent_frames))

    def _send_wishes(self) -> None:
        scheduler, steps = self._session.scheduler, self._ask.steps
        if self._session.dragging:
            steps = [step for step in steps if scheduler.has(step)]
        scheduler.want(id(self), steps, self._ask.live_steps)

    def _waiting_state(self) -> State:
        states = [self._session.scheduler.state(step) for step in self._ask.missing]
        stopped = (state for state in states if not isinstance(state, Pending | Done))
        return next(stopped, states[-1])

    def _set_status(self, status: State | NothingToShow) -> None:
        self.status = status
        self.status_changed.emit()


def fits_and(*parts: str) -> Callable[[Project], Hashable]:
    """For `follows`: every setting that bears on a fit, and these, such as "evaluation.view"."""
    others = attrgetter(*parts)
    return lambda project: (project.fitted_part, others(project))

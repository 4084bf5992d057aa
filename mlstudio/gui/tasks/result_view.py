"""A picture or table together with its busy, empty, cancelled and failed states."""

from collections.abc import Callable, Hashable, Sequence

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QProgressBar, QVBoxLayout, QWidget

from mlstudio.gui.tasks.notices import RemedyButtons
from mlstudio.gui.tasks.session import Remedy, Session
from mlstudio.gui.tasks.task_bar import SHOW_LOG
from mlstudio.gui.tasks.watcher import Ask, NothingToShow, Watcher
from mlstudio.gui.widgets.controls import label
from mlstudio.gui.widgets.theme import colour
from mlstudio.jobs.states import Cancelled, Done, Failed, Pending
from mlstudio.project.project import Project

# Work that ends sooner would only make the picture flicker.
_BUSY_AFTER_MS = 200


def is_current(widget: QWidget) -> bool:
    """Whether it shows, and no view round it has failed or still waits for its result."""
    views = (view for view in widget.window().findChildren(ResultView) if view.isAncestorOf(widget))
    shows = not widget.visibleRegion().isEmpty()
    return shows and all(isinstance(view.watcher.status, Done) for view in views)


class ResultView(QWidget):
    """Shows `content`, which `draw` fills in. See `Watcher` for when it is called."""

    def __init__(
        self,
        session: Session,
        content: QWidget,
        draw: Callable[[Project, Ask], None],
        follows: Callable[[Project], Hashable] = lambda project: project,
    ) -> None:
        super().__init__()
        self._session, self._content = session, content
        self.watcher = Watcher(session, self, draw, follows)
        self.cover = Cover()
        self.cover.hide()
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(content, 0, 0)
        layout.addWidget(self.cover, 0, 0)
        self._delay = QTimer(self, singleShot=True, interval=_BUSY_AFTER_MS)
        self._delay.timeout.connect(self._cover_content)
        self.watcher.status_changed.connect(self._status_changed)
        session.histories.indexChanged.connect(self._history_moved)

    def refresh(self) -> None:
        self.watcher.refresh()

    def _status_changed(self) -> None:
        status = self.watcher.status
        if isinstance(status, Done) or self.watcher.follows_hand:
            self._delay.stop()
            self.cover.hide()
        elif isinstance(status, Pending) and self.cover.isHidden():
            if not self._delay.isActive():
                self._delay.start()
        else:
            self._cover_content()
        # For Tab to pass over it.
        self._content.setProperty("covered", not isinstance(status, Done | Pending))

    def _history_moved(self) -> None:
        """The project changes first, so what there is to undo was not yet known."""
        if isinstance(self.watcher.status, Failed):
            self._cover_content()

    def _cover_content(self) -> None:
        again = Remedy("Try again", self.watcher.retry)
        match self.watcher.status:
            case Pending() if self._session.dragging:
                self.cover.say("Updates when you let go.", (), see_through=True)
            case Pending(progress):
                text = f"{progress.text.rstrip('.…')}…" if progress else "Working…"
                text += f"\n{progress.forecast}" if progress and progress.forecast else ""
                self.cover.say(text, [Remedy("Cancel", self.watcher.cancel)], see_through=True)
                self.cover.show_fraction(progress.fraction if progress else None)
            case Cancelled():
                self.cover.say("Cancelled.", [again])
            case Failed(message, details, from_input):
                undo = Remedy("Undo the last change", self._session.history.undo)
                if from_input:
                    self.cover.say(message, [undo] if self._session.can_undo_change else [])
                else:
                    self.cover.say(message, [again, SHOW_LOG] if details else [again])
            case NothingToShow(message=message, remedies=remedies):
                self.cover.say(message, remedies)


class Cover(QWidget):
    """A message with its buttons, over a picture that is out of date."""

    def __init__(self) -> None:
        super().__init__()
        self.message = label(wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._bar = QProgressBar(textVisible=False)
        self._buttons = RemedyButtons()
        self._see_through = False
        self._card = QFrame(self)
        self._card.setProperty("look", "card")
        inside = QVBoxLayout(self._card)
        inside.setContentsMargins(14, 12, 14, 12)
        inside.addWidget(self.message)
        inside.addWidget(self._bar)
        inside.addLayout(self._buttons)
        self._buttons.setAlignment(Qt.AlignmentFlag.AlignHCenter)

    def say(self, message: str, remedies: Sequence[Remedy], *, see_through: bool = False) -> None:
        self.message.setText(message)
        self._bar.hide()
        self._buttons.offer(remedies)
        # Repainting also repaints the plots underneath, which would slow every frame of a drag.
        if see_through != self._see_through:
            self._see_through = see_through
            self.update()
        self.show()
        self._place_card()

    def show_fraction(self, fraction: float | None) -> None:
        self._bar.setRange(0, 0 if fraction is None else 1000)
        self._bar.setValue(round(1000 * (fraction or 0)))
        self._bar.show()
        # Or each frame of its animation would repaint the plots underneath. Styling resets it.
        self._bar.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._place_card()

    def resizeEvent(self, event: QEvent) -> None:
        self._place_card()

    def paintEvent(self, event: QPaintEvent) -> None:
        QPainter(self).fillRect(self.rect(), colour("paper", 0.65 if self._see_through else 1))

    def _place_card(self) -> None:
        """By hand, so that a long message never makes the dock grow."""
        width = min(self.width() - 12, 280 if self._see_through else 440)
        height = self._card.heightForWidth(width)
        self._card.setGeometry(
            (self.width() - width) // 2, max(0, (self.height() - height) // 2), width, height
        )

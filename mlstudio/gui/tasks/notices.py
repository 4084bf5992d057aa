"""Notices in place, each with its remedies as buttons."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout, QWidget

from mlstudio.core.messages import Notice, counted
from mlstudio.core.notices import Action, NoticeKind
from mlstudio.gui.tasks.session import Remedy
from mlstudio.gui.widgets.controls import button, clear, label, row, stack


class NoticeList(QWidget):
    """Shows the first `most` notices, and the rest on request. It takes no room when empty.

    A `quiet` list shows only the pressing ones until it is asked.
    """

    def __init__(
        self,
        remedies: Callable[[Notice], Sequence[Remedy]] = lambda notice: (),
        *,
        most: int = 3,
        quiet: bool = False,
    ) -> None:
        super().__init__()
        self.notices: tuple[Notice, ...] = ()
        self._remedies, self._most, self.quiet = remedies, most, quiet
        self._offered: list[list[str]] = []
        self._unfolded = False
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(4)
        self.hide()

    def set_notices(self, notices: Sequence[Notice]) -> None:
        distinct = tuple(dict.fromkeys(notices))
        offered = [list({remedy.text: 0 for remedy in self._remedies(each)}) for each in distinct]
        if (distinct, offered) != (self.notices, self._offered):
            self.notices, self._offered = distinct, offered
            self._rebuild()

    def _rebuild(self) -> None:
        clear(self._layout)
        # Cautions come first, but must not hide all that was done, such as turning the table.
        most = self._most + all(each.is_caution for each in self.notices[: self._most])
        if self.quiet:
            most = min(self._most, sum(map(is_pressing, self.notices)))
        shown = self.notices if self._unfolded else self.notices[:most]
        for notice, offered in zip(shown, self._offered, strict=False):
            self._layout.addWidget(self._card(notice, offered))
        if (extra := len(self.notices) - most) > 0:
            notes = counted(extra, "more note" if most else "note")
            text = "Show fewer" if self._unfolded else f"Show {notes}"
            self._layout.addWidget(row(button(text, self._fold, look="link")))
        self.setVisible(bool(self.notices))

    def _card(self, notice: Notice, offered: Sequence[str]) -> QWidget:
        card = QFrame()
        card.setProperty("look", "caution" if notice.is_caution else "notice")
        buttons = [
            button(text, partial(self._apply, notice, text), look="link") for text in offered
        ]
        below = [row(*buttons)] if buttons else []
        return stack(card, label(notice.text, wrap=True), *below, grow=None, margin=5)

    def _apply(self, notice: Notice, text: str) -> None:
        """Looked up at the click, so that a remedy acts on the project as it is by then."""
        for remedy in self._remedies(notice):
            if remedy.text == text:
                remedy.apply()
                return

    def _fold(self) -> None:
        self._unfolded = not self._unfolded
        self._rebuild()


class RemedyButtons(QHBoxLayout):
    def __init__(self) -> None:
        super().__init__()
        self._remedies: dict[str, Remedy] = {}

    def offer(self, remedies: Sequence[Remedy]) -> None:
        """The same buttons stay: one replaced between press and release would swallow the click."""
        before, self._remedies = list(self._remedies), {each.text: each for each in remedies}
        if list(self._remedies) != before:
            clear(self)
            for text in self._remedies:
                self.addWidget(made := button(text, partial(self._apply, text)))
                made.show()

    def _apply(self, text: str) -> None:
        self._remedies[text].apply()


def is_pressing(notice: Notice) -> bool:
    """A suspect value is no caution, since it may be true, but nobody would look for it."""
    return notice.is_caution or notice.kind is NoticeKind.SUSPECT


def buttons_for(notice: Notice, handlers: Mapping[Action, Callable[[], object]]) -> list[Remedy]:
    """Those of its actions that the place where it shows can carry out."""
    return [Remedy(each.value, handlers[each]) for each in notice.about.actions if each in handlers]

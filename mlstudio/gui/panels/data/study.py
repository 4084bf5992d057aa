"""The study in a few sentences that can be clicked, and how its groups lie across the classes."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QMenu, QWidget

from mlstudio.analyses import data
from mlstudio.core.arrays import Ints
from mlstudio.core.settings import parameters_of
from mlstudio.core.table import Role, Table
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Ask
from mlstudio.gui.widgets.controls import literal, stack, tip
from mlstudio.gui.widgets.theme import colour
from mlstudio.project.data import DataSettings
from mlstudio.project.project import Project
from mlstudio.study.description import Description, Topic
from mlstudio.study.roles import ADJUSTED, Roles

_MOST_OFFERED = 20
_AS = {Role.BATCH: "a batch", Role.BLOCK: "a block", Role.COVARIATE: "a covariate"}
_AS |= {Role.ORDER: "the run order"}


class StudyView(QWidget):
    _table: Table
    _roles: Roles

    def __init__(self, session: Session, show_outcome: Callable[[], object]) -> None:
        super().__init__()
        self._session, self._show_outcome = session, show_outcome
        self.described: Description | None = None
        self.sentences = {topic: _Sentence(topic, partial(self._change, topic)) for topic in Topic}
        self.diagram, self.menu = _Diagram(session), QMenu(self)
        stack(self, *self.sentences.values(), self.diagram, grow=None, margin=0)
        self.layout().setSpacing(2)  # type: ignore[union-attr]

    def draw(self, project: Project, ask: Ask) -> None:
        self._table, self._roles = (
            ask(data.table(project.data)).table,
            ask(data.roles(project.data)),
        )
        self.described = ask(data.described(project.data))
        for topic, sentence in self.sentences.items():
            text = self.described.sentences.get(topic, "")
            # A zero-width space lets a long name break, where it would widen the dock.
            sentence.setText(re.sub(r"(\S{18})", "\\1\u200b", text))
            sentence.setAccessibleDescription(text)
            sentence.setVisible(bool(text))
        self.diagram.show_crossings(self.described.crossings)

    def _change(self, topic: Topic) -> None:
        if topic is Topic.COMPARED:
            self._show_outcome()
            return
        self.menu.clear()
        own = self._session.project.data
        offer = {Topic.SAMPLES: self._units, Topic.MEASURED: self._kinds}
        offer.get(topic, self._adjustments)(own)
        sentence = self.sentences[topic]
        self.menu.popup(sentence.mapToGlobal(sentence.rect().bottomLeft()))

    def _units(self, own: DataSettings) -> None:
        subjects, study = self._roles.subjects, self._roles.study
        self._add(
            self.menu, "Every sample is independent", own.with_roles(subject=""), not subjects
        )
        for name in self._columns(Role.SUBJECT, Role.ID, *ADJUSTED, Role.ANNOTATION):
            is_on = bool(subjects and subjects.name == name)
            text = f"Samples with the same “{name}” belong together"
            self._add(self.menu, text, own.with_role([name], Role.SUBJECT), is_on)
        if own.roles.subject is not None:
            self._add(
                self.menu, "Find the units from the data", own.with_roles(subject=None), False
            )
        if study.qc or study.blanks or own.roles.keep_controls:
            self.menu.addSeparator()
            is_on = own.roles.keep_controls
            edited = own.with_roles(keep_controls=not is_on)
            self._add(self.menu, "QC injections and blanks are samples", edited, is_on)

    def _kinds(self, own: DataSettings) -> None:
        for value, title in parameters_of(DataSettings)[0].options:
            self._add(self.menu, title, replace(own, measured=str(value)), value == own.measured)
        self.menu.addSeparator()
        is_on = own.roles.chosen_in_advance
        edited = own.with_roles(chosen_in_advance=not is_on)
        self._add(self.menu, "The features were chosen in advance", edited, is_on)

    def _adjustments(self, own: DataSettings) -> None:
        for name in self._columns(*ADJUSTED, Role.ANNOTATION, Role.ID):
            column = self._table.position(name)
            now = self._roles.of_column[column]
            menu = self.menu.addMenu(literal(f"{name}: {_AS[now]}" if now in _AS else name))
            for role, title in _AS.items():
                self._add(
                    menu, f"Adjust for it as {title}", own.with_role([name], role), role is now
                )
            self._add(menu, "Do not adjust", own.with_role([name], Role.ANNOTATION), now not in _AS)
        if self.menu.isEmpty():
            self.menu.addAction("No column describes the samples").setEnabled(False)

    def _columns(self, *roles: Role) -> list[str]:
        """After those that describe the samples, the features of a small table."""
        found = [column for role in roles for column in self._roles.columns(role)]
        if len(features := self._roles.columns(Role.FEATURE)) <= _MOST_OFFERED:
            found += features
        return [self._table.names[column] for column in found[:_MOST_OFFERED]]

    def _add(self, menu: QMenu, text: str, edited: DataSettings, is_on: bool) -> None:
        action = menu.addAction(literal(text))
        action.setCheckable(True)
        action.setChecked(is_on)
        action.triggered.connect(partial(self._edit, edited))

    def _edit(self, edited: DataSettings) -> None:
        self._session.edit("Change the study", data=edited)


class _Sentence(QLabel):
    """A link that wraps, as a button does not."""

    def __init__(self, topic: Topic, act: Callable[[], object]) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self._act = act
        self.setProperty("look", "sentence")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setToolTip(tip(f"Click to change {topic.value}."))
        self.setAccessibleName(f"Change {topic.value}")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._act()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Space):
            self._act()
        else:
            super().keyPressEvent(event)


class _Diagram(QWidget):
    """A line for each column, with a box for each of its groups in its samples' colours."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._shade = session.class_colour
        self.crossings: dict[str, Ints] = {}
        help = "Each box is a unit, a batch or a range of values, coloured by its samples’ classes."
        self.setToolTip(tip(help))
        self.setAccessibleName("How the groups lie across the classes")

    def show_crossings(self, crossings: dict[str, Ints]) -> None:
        self.crossings = crossings
        self.setFixedHeight(len(crossings) * (self.fontMetrics().height() + 3))
        self.setVisible(bool(crossings))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        painter, font = QPainter(self), self.fontMetrics()
        widest = max(map(font.horizontalAdvance, self.crossings), default=0)
        left, height = min(widest, self.width() // 3) + 6, font.height()
        painter.setPen(colour("muted"))
        for line, (name, counts) in enumerate(self.crossings.items()):
            top, x = line * (height + 3), float(left)
            text = font.elidedText(name, Qt.TextElideMode.ElideRight, left - 4)
            painter.drawText(0, top + font.ascent(), text)
            gap = 3 if len(counts) < 20 else 1
            scale = (self.width() - left - gap * (len(counts) - 1)) / counts.sum()
            for group in counts:
                y, width = float(top), group.sum() * scale
                for at, share in enumerate(group / group.sum()):
                    box = QRectF(x, y, width, share * height)
                    painter.fillRect(box, colour(self._shade(at)))
                    y += share * height
                x += width + gap

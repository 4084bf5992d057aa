"""The study in a few sentences that can be clicked, and how its groups lie across the classes."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QLabel, QMenu, QWidget

from mlstudio.analyses import data
from mlstudio.core.arrays import Ints
from mlstudio.core.settings import parameters_of
from mlstudio.core.table import Role, Table
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Ask
from mlstudio.gui.widgets.controls import SteadyLine, literal, named, stack, tip
from mlstudio.gui.widgets.theme import colour
from mlstudio.gui.widgets.wrapping import in_lines
from mlstudio.project.data import DataSettings
from mlstudio.project.project import Project
from mlstudio.readers.loaded import Loaded
from mlstudio.study.description import Description, Topic
from mlstudio.study.roles import ADJUSTED, Roles, sample_name

_MOST_OFFERED, _MOST_NAMED = 20, 12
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
        self.names = _FirstNames()
        stack(self, *self.sentences.values(), self.diagram, self.names, margin=0, gap=2)

    def draw(self, project: Project, ask: Ask) -> None:
        loaded, self._roles = ask(data.table(project.data)), ask(data.roles(project.data))
        self._table = loaded.table
        self.described = ask(data.described(project.data))
        for topic, sentence in self.sentences.items():
            text = self.described.sentences.get(topic, "")
            # A zero-width space lets a long name break, where it would widen the dock.
            sentence.setText(re.sub(r"(\S{18})", "\\1\u200b", text))
            sentence.setAccessibleDescription(text)
            sentence.setVisible(bool(text))
        self.diagram.show_crossings(self.described.crossings)
        self.names.show_names(loaded, self._roles)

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
        self._add("Every sample is independent", own.with_roles(subject=""), not subjects)
        for name in self._columns(Role.SUBJECT, Role.ID, *ADJUSTED, Role.ANNOTATION):
            is_on = bool(subjects and subjects.name == name)
            text = f"Samples with the same “{name}” belong together"
            self._add(text, own.with_role([name], Role.SUBJECT), is_on)
        if own.roles.subject is not None:
            self._add("Find the units from the data", own.with_roles(subject=None), False)
        if study.qc or study.blanks or own.roles.keep_controls:
            self.menu.addSeparator()
            is_on = own.roles.keep_controls
            edited = own.with_roles(keep_controls=not is_on)
            self._add("QC injections and blanks are samples", edited, is_on)

    def _kinds(self, own: DataSettings) -> None:
        for value, title in parameters_of(DataSettings)[0].options:
            self._add(title, replace(own, measured=str(value)), value == own.measured)
        self.menu.addSeparator()
        is_on = own.roles.chosen_in_advance
        edited = own.with_roles(chosen_in_advance=not is_on)
        self._add("The features were chosen in advance", edited, is_on)

    def _adjustments(self, own: DataSettings) -> None:
        for name in self._columns(*ADJUSTED, Role.ANNOTATION, Role.ID):
            column = self._table.position(name)
            now = self._roles.of_column[column]
            menu = self.menu.addMenu(literal(f"{name}: {_AS[now]}" if now in _AS else name))
            for role, title in _AS.items():
                self._add(
                    f"Adjust for it as {title}", own.with_role([name], role), role is now, menu
                )
            self._add("Do not adjust", own.with_role([name], Role.ANNOTATION), now not in _AS, menu)
        if self.menu.isEmpty():
            self.menu.addAction("No column describes the samples").setEnabled(False)

    def _columns(self, *roles: Role) -> list[str]:
        """After those that describe the samples, the features of a small table."""
        found = [column for role in roles for column in self._roles.columns(role)]
        if len(features := self._roles.columns(Role.FEATURE)) <= _MOST_OFFERED:
            found += features
        return [self._table.names[column] for column in found[:_MOST_OFFERED]]

    def _add(self, text: str, edited: DataSettings, is_on: bool, menu: QMenu | None = None) -> None:
        action = (menu or self.menu).addAction(literal(text))
        action.triggered.connect(lambda: self._session.edit("Change the study", data=edited))
        action.setCheckable(True)
        action.setChecked(is_on)


class _Sentence(QLabel):
    """A link that wraps, as a button does not."""

    def __init__(self, topic: Topic, act: Callable[[], object]) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self._act = act
        self.setProperty("look", "sentence")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        named(self, f"Change {topic.value}", f"Click to change {topic.value}.")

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
        named(self, "How the groups lie across the classes", help)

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


class _FirstNames(SteadyLine):
    """The first samples and features, which show at a glance if a file was misread."""

    def __init__(self) -> None:
        super().__init__("muted", lines=2)
        self.setWordWrap(False)
        self._whole: list[str] = []

    def show_names(self, loaded: Loaded, roles: Roles) -> None:
        rows = range(min(_MOST_NAMED, loaded.table.row_count))
        samples = dict.fromkeys(sample_name(loaded, roles, row) for row in rows)
        features = [
            loaded.table.names[column] for column in roles.columns(Role.FEATURE)[:_MOST_NAMED]
        ]
        self._whole = [f"Samples: {', '.join(samples)}", f"Features: {', '.join(features)}"]
        if roles.identifier is None:  # “Row 1, Row 2” says nothing.
            del self._whole[0]

        self.setToolTip(tip("\n".join(self._whole)))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        font, room = self.fontMetrics(), self.contentsRect().width()
        most, cut = 1 if self._whole[1:] else 2, Qt.TextElideMode.ElideRight
        each = (in_lines(text, font, room, most, cut) for text in self._whole)
        self.setText("\n".join(chain(*each)))

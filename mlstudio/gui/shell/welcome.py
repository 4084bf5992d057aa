"""The first page: open a file, a recent one, an example or a lesson."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import (
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from mlstudio.gui.documents.recent import Recent, named, recents
from mlstudio.gui.widgets.controls import abreast, button, label, row, stack, stacked, tip
from mlstudio.gui.widgets.theme import CONTROL
from mlstudio.project.examples import Example, examples
from mlstudio.project.lessons import Listed, lessons
from mlstudio.resource_files import RESOURCES

_CARDS_ACROSS, _LESSONS_ACROSS = 3, 5
_CENTRE = Qt.AlignmentFlag.AlignCenter


class Welcome(QScrollArea):
    def __init__(
        self,
        choose_file: Callable[[], object],
        open_recent: Callable[[Recent], object],
        open_example: Callable[[Example], object],
        start_lesson: Callable[[Path], object],
    ) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.cards = {e.title: _ExampleCard(e, partial(open_example, e)) for e in examples()}
        self.lessons = [_LessonCard(one, partial(start_lesson, one.path)) for one in lessons()]
        page = QWidget(maximumWidth=1320)
        column = QVBoxLayout(page)
        column.setSpacing(10)
        column.addStretch()
        drop = _drop_area(choose_file)
        column.addWidget(abreast(_heading(), drop, grow=drop, gap=20))
        if recent := recents():
            links = (_link(each, partial(open_recent, each)) for each in recent)
            column.addWidget(row(label("Recent", "heading"), *links))
        column.addLayout(shelves := QHBoxLayout())
        shelves.setSpacing(28)
        shelves.addLayout(_shelf("Try an example", self.cards.values(), _CARDS_ACROSS), 1)
        shelves.addLayout(_shelf("Take or give a lesson", self.lessons, _LESSONS_ACROSS))
        column.addStretch()
        self.setWidget(page)
        self.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)


def _link(recent: Recent, open_it: Callable[[], object]) -> QPushButton:
    return button(named(recent.paths), open_it, ", ".join(map(str, recent.paths)), "link")


def _shelf(title: str, cards: Iterable[QWidget], across: int) -> QGridLayout:
    grid = QGridLayout()
    grid.setSpacing(8)
    grid.addWidget(label(title, "heading"), 0, 0, 1, across)
    for position, card in enumerate(cards, across):
        grid.addWidget(card, *divmod(position, across))
        grid.setRowStretch(position // across, 1)
    return grid


def _heading() -> QWidget:
    icon = label()
    icon.setPixmap(QIcon(str(RESOURCES / "icon.svg")).pixmap(QSize(52, 52)))
    purpose = "Explore, cluster and classify your samples, with scores you can trust."
    words = stacked(label("ML Studio", "headline"), label(purpose, "muted", wrap=True))
    words.setFixedSize(250, words.heightForWidth(250))
    return abreast(icon, words, gap=10)


def _drop_area(choose_file: Callable[[], object]) -> QFrame:
    area = QFrame()
    area.setProperty("look", "drop")
    layout = QVBoxLayout(area)
    layout.setContentsMargins(16, 8, 16, 8)
    layout.setSpacing(4)
    invitation = "Drop a table or a project here, or a matrix with its sample sheet"
    layout.addWidget(label(invitation, "heading"), 0, _CENTRE)
    layout.addWidget(button("Open a file…", choose_file, look="primary"), 0, _CENTRE)
    formats = (
        "CSV, TSV, Excel, GEO, GCT, featureCounts, MaxQuant, FCS, a FASTA file per class and more. "
        f"{CONTROL}+V pastes cells."
    )
    layout.addWidget(label(formats, "muted"), 0, _CENTRE)
    return area


class _Card(QPushButton):
    def __init__(self, title: str, act: Callable[[], object]) -> None:
        super().__init__()
        self.setAccessibleName(title)
        self.setProperty("look", "card")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QWidget().sizePolicy())
        self.clicked.connect(lambda: act())


class _ExampleCard(_Card):
    def __init__(self, example: Example, open_it: Callable[[], object]) -> None:
        super().__init__(example.title, open_it)
        self.setAccessibleDescription(example.about)
        about = label(example.about, wrap=True)
        about.setAlignment(Qt.AlignmentFlag.AlignTop)
        credit = label(example.credit, "credit", wrap=True)
        stack(self, label(example.title, "heading"), about, credit, grow=about, margin=9)

    def sizeHint(self) -> QSize:
        return QSize(232, self.heightForWidth(232))

    def minimumSizeHint(self) -> QSize:
        return QSize(150, 80)


class _LessonCard(_Card):
    def __init__(self, lesson: Listed, start: Callable[[], object]) -> None:
        super().__init__(lesson.title, start)
        self.setToolTip(tip(lesson.about))
        picture, title = label(), label(lesson.title)
        thumbnail = QPixmap(lesson.thumbnail)
        thumbnail.setDevicePixelRatio(2.4)
        picture.setPixmap(thumbnail)
        for part in (picture, title):
            part.setAlignment(_CENTRE)
        stack(self, picture, title, grow=picture, margin=6)

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def minimumSizeHint(self) -> QSize:
        return self.layout().minimumSize()  # type: ignore[union-attr]

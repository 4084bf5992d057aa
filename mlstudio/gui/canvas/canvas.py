"""A figure on screen, linked to the selection."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPalette, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QWidget

from mlstudio.core.arrays import Ints
from mlstudio.core.messages import InputError
from mlstudio.figures.marks import ColourScale, Figure, Key, Lines, Mark, Points
from mlstudio.figures.palette import INK, Style
from mlstudio.figures.printable import for_print
from mlstudio.figures.raster import MOST_MARKERS, marker_size, style_positions
from mlstudio.figures.retouching import retouched, worded
from mlstudio.gui.canvas import keys
from mlstudio.gui.canvas.editor import FigureEditor
from mlstudio.gui.canvas.export_buttons import ExportButton
from mlstudio.gui.canvas.export_dialog import FigureDialog
from mlstudio.gui.canvas.gestures import Pick, Spot
from mlstudio.gui.canvas.legend import Legend
from mlstudio.gui.canvas.plot import Plot
from mlstudio.gui.canvas.pointer import Pointer
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.widgets.controls import button, label, stack
from mlstudio.project.figures import FigureSettings

_MOST_RINGED = 2000
_UNSELECTED_OPACITY = 0.4
_ROOMY = 480  # With this many pixels beside the axis’s label, the buttons show their names.


class Canvas(QWidget):
    """Connect to `dragged` (Drag), `clicked` (Spot), `hovered` (Spot or None), `picked` (Pick)."""

    picked = Signal(object)

    def __init__(self, session: Session, name: str = "") -> None:
        """`name` is for a screen reader and an exported file; without it the axes name them."""
        super().__init__(autoFillBackground=True)
        self.name = name
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self._session = session
        # The tooltip for a place with no named point under it.
        self.describe: Callable[[Spot], str] = lambda spot: ""
        # An owner adds to the figure, for print, what stands beside it on screen.
        self.complete: Callable[[Figure], Figure] = lambda figure: figure
        self.plot = Plot()
        self.figure = self._retouched = self.plot.figure  # As its owner gave it, and as shown.
        self._settings = FigureSettings()
        self.pointer = pointer = Pointer(self.plot, self._tooltip)
        keys.Keys(self.plot, pointer, lambda: session.announced.emit(keys.HELP))
        self.plot.setAccessibleDescription(keys.HELP)
        self.dragged, self.clicked, self.hovered = pointer.dragged, pointer.clicked, pointer.hovered
        self._title, self._legend = label(look="heading", wrap=True), Legend(self._select_group)
        self._caption = label(look="muted", wrap=True)
        self._unzoom = button("Reset zoom", lambda: self.plot.set_zoom(None))
        self._unzoom.setParent(self)
        stack(self, self._title, self._legend, self.plot, self._caption, grow=self.plot, margin=4)
        for widget in (self._title, self._caption, self._unzoom):
            widget.hide()
        # The corner between the axes is the one place that holds no data.
        self._corner = QHBoxLayout(self.plot)
        self._corner.setContentsMargins(0, 0, 0, 0)
        self._corner.setSpacing(2)
        help = "Export this figure as PDF, SVG or PNG at a journal’s size, or copy it."
        self.export = self._in_corner("Export", self._export, help)
        help = "Change its title, labels, units, colours and scales, or keep it for the report."
        self.edit = self._in_corner("Edit", self._edit, help)
        self._corner.addStretch()
        pointer.words_asked.connect(self._edit)
        pointer.picked.connect(self._pick)
        self.plot.zoom_changed.connect(self._place_unzoom)
        session.selection_changed.connect(self._show_again)
        session.magnified.connect(self._show_again)
        session.changed.connect(self._follow_changes)

    def show_figure(self, figure: Figure) -> None:
        session = self._session
        settings = session.project.figures if session.is_open else self._settings
        if figure is not self.figure or settings != self._settings:
            self.figure, self._retouched, self._settings = figure, figure, settings
            if settings.changes and figure.marks:
                shown = retouched(figure, settings, session.classes)
                self._retouched = worded(shown, self.complete(figure), settings)
        figure = self._retouched
        caption = f"{figure.caption} {figure.hint}".strip()
        for widget, text in ((self._title, figure.title), (self._caption, caption)):
            widget.setText(text)
            widget.setVisible(bool(text))
        self._legend.set_entries(figure.legend if any(_samples(figure)) else _inert(figure))
        axes = " against ".join(filter(None, (figure.y.label, figure.x.label)))
        self.plot.setAccessibleName(self.name or figure.title or axes or "Figure")
        marks = [self._magnified(part) for m in figure.marks for part in self._highlighted(m)]
        self.plot.show_figure(figure, marks)
        self._fit_export()

    def printable(self) -> Figure:
        figure = retouched(self.complete(self.figure), self._settings, self._session.classes)
        return for_print(figure, self.plot.zoom and self.plot.main.view)

    def pixel(self, x: float, y: float) -> QPoint:
        """Where a place in the figure is, within `plot.viewport()`."""
        return self.plot.main.to_pixel(x, y).toPoint()

    def showEvent(self, event: QShowEvent) -> None:
        self._show_again()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_unzoom()
        self._fit_export()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._edit()  # On the title or the caption.

    def _in_corner(self, text: str, act: Callable[[], None], help: str) -> ExportButton:
        made = ExportButton(f"{text} the figure", help, text.lower())
        made.setText(text)
        made.clicked.connect(act)
        self._corner.addWidget(made, 0, Qt.AlignmentFlag.AlignBottom)
        made.hide()
        return made

    def _edit(self) -> None:
        if self.figure.marks:
            self._session.note_use()
            FigureEditor(self, self._session, self.complete(self.figure), self._keep).open()

    def _keep(self) -> None:
        from mlstudio.figures.views.catalogue import recognised  # It would slow the start.

        session, view = self._session, np.array(self.plot.main.view).tolist()
        project = replace(session.project, selected=session.feature_selection)
        zoom = (tuple(view[0]), tuple(view[1])) if self.plot.zoom else None
        try:
            project = project.keeping(recognised(self.printable(), zoom, project, session.at_hand))
        except InputError as error:
            session.cautioned.emit(str(error))
            return
        session.edit("Keep a figure", kept=project.kept)
        session.announced.emit("Kept for the report. File > Kept figures exports them as one.")

    def _follow_changes(self) -> None:
        if self._session.is_open and self._session.project.figures != self._settings:
            self._show_again()

    def _export(self) -> None:
        self._session.note_use()
        figure = self.printable()
        words = re.findall(r"\w+", figure.y.label or figure.x.label)[:3]
        FigureDialog(self, self._session, figure, self.name or " ".join([*words, "figure"])).open()

    def _fit_export(self) -> None:
        figure, looks = self._retouched, Qt.ToolButtonStyle
        spare = self.width() - self.fontMetrics().horizontalAdvance(figure.x.label)
        roomy = spare >= _ROOMY and figure.x.label and not figure.x.opposite
        look = looks.ToolButtonTextBesideIcon if roomy else looks.ToolButtonIconOnly
        for each in (self.export, self.edit):
            each.setToolButtonStyle(look)
            each.setVisible(bool(figure.marks))

    def _show_again(self) -> None:
        if self.isVisible():
            self.show_figure(self.figure)

    def _magnified(self, mark: Mark) -> Mark:
        if (factor := self._session.magnification) != 1:
            if isinstance(mark, Points):
                return replace(mark, size=factor * marker_size(mark))
            if isinstance(mark, Lines):
                return replace(mark, width=factor * mark.width)
        return mark

    def _highlighted(self, mark: Mark) -> Iterator[Mark]:
        selection = self._session.selection
        if not isinstance(mark, Points) or mark.rows is None or not len(selection):
            yield mark
            return
        chosen = np.flatnonzero(np.isin(mark.rows, selection, kind="table"))
        x, y, size = mark.x[chosen], mark.y[chosen], marker_size(mark)
        yield replace(mark, opacity=_UNSELECTED_OPACITY)
        groups = None if mark.groups is None else mark.groups[chosen]
        yield Points(x, y, mark.styles, groups, size=size, opacity=1)
        if len(chosen) <= _MOST_RINGED:
            yield Points(x, y, (Style(INK, hollow=True),), size=size + 5, opacity=0.6)

    def _pick(self, found: list[tuple[Points, Ints]], add: bool) -> None:
        if rows := [mark.rows[indices] for mark, indices in found if mark.rows is not None]:
            self._session.select(np.concatenate(rows), add=add)
        for mark, indices in found:
            if mark.name:
                self.picked.emit(Pick(mark.name, indices, add))

    def _select_group(self, key: Key, add: bool) -> None:
        found: list[tuple[Points, Ints]] = [
            (mark, np.flatnonzero(np.isin(style_positions(mark), key.groups)))
            for mark in _samples(self.figure)
        ]
        self._pick(found, add)

    def _tooltip(self, mark: Points | None, index: int, spot: Spot) -> str:
        if mark is not None and mark.names is not None:
            return mark.names[index]
        if mark is not None and mark.rows is not None and len(mark.rows) <= MOST_MARKERS:
            return self._session.sample_name(int(mark.rows[index]))
        return self.describe(spot)

    def _place_unzoom(self) -> None:
        self._unzoom.setVisible(self.plot.zoom is not None)
        self._unzoom.adjustSize()
        self._unzoom.move(self.plot.geometry().topRight() - QPoint(self._unzoom.width() + 4, -4))
        self._unzoom.raise_()


def _samples(figure: Figure) -> Iterator[Points]:
    points = (mark for mark in figure.marks if isinstance(mark, Points))
    return (mark for mark in points if mark.rows is not None and mark.groups is not None)


def _inert(figure: Figure) -> tuple[Key | ColourScale, ...]:
    """The legend of a figure that has no samples to select."""
    return tuple(replace(e, groups=()) if isinstance(e, Key) else e for e in figure.legend)

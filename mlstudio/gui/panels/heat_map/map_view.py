"""The heat map itself: scrolling, selecting and reading cells."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QGridLayout, QScrollBar, QWidget

from mlstudio.core.arrays import Ints
from mlstudio.core.clustering.heat_map import HeatMap
from mlstudio.core.table import Table
from mlstudio.figures.clustering import heat_map as figures
from mlstudio.figures.clustering.dendrogram import branch_at
from mlstudio.figures.clustering.tracks import TRACKS, Track
from mlstudio.figures.marks import Figure
from mlstudio.gui.canvas.canvas import Canvas
from mlstudio.gui.canvas.gestures import Drag, Spot
from mlstudio.gui.tasks.session import Session

_SAMPLES, _FEATURES = 0, 1  # As axes.
_REACH_PIXELS = 4
_NONE: Ints = np.empty(0, int)


@dataclass(frozen=True, eq=False)
class DrawnMap:
    shown: HeatMap
    sample_names: tuple[str, ...]
    table: Table
    tracks: Sequence[Track]
    figure: Figure
    caption: str  # On paper.
    # False while the rows are the selected features: selecting would redraw them under the hand.
    selects_features: bool


class MapView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.drawn: DrawnMap | None = None
        self.canvas = canvas = Canvas(session, "heat map")
        self.bars = QScrollBar(Qt.Orientation.Horizontal), QScrollBar(Qt.Orientation.Vertical)
        self._found = _NONE, _NONE
        self._corner = 0, 0
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(canvas, 0, 0)
        for axis, bar in enumerate(self.bars):
            layout.addWidget(bar, 1 - axis, axis)
            bar.hide()
            bar.valueChanged.connect(lambda first, axis=axis: self._look(axis, first - 0.5))
        canvas.pointer.strokes = True
        canvas.complete = lambda own: replace(own, caption=self.drawn.caption if self.drawn else "")
        canvas.describe = self._describe
        canvas.dragged.connect(self._select_box)
        canvas.clicked.connect(self._select_beside)
        canvas.plot.zoom_changed.connect(self._follow_zoom)
        session.selection_changed.connect(self._outline)
        session.feature_selection_changed.connect(self._outline)

    def show_map(self, drawn: DrawnMap) -> None:
        self.drawn, self._found = drawn, (_NONE, _NONE)
        self._outline()

    def show_found(self, samples: Ints, features: Ints) -> None:
        self._found = samples, features
        self._outline()

    def zoom_to_name(self, axis: int, place: float | None = None) -> None:
        """Zoom until the names can be read, around `place` or the middle of what is in view."""
        main = self.canvas.plot.main
        pixels = main.rect.height() if axis == _FEATURES else main.rect.width()
        # Names that appear on the other axis take some of the room.
        fitting = max(1, int(0.9 * pixels / self.fontMetrics().height()))
        middle = sum(main.view[axis]) / 2 if place is None else place
        self._look(axis, round(middle - fitting / 2) - 0.5, fitting)

    def _look(self, axis: int, start: float, length: float | None = None) -> None:
        x, y = view = self.canvas.plot.main.view
        span = start, start + (length or view[axis][1] - view[axis][0])
        self.canvas.plot.set_zoom((span, y) if axis == _SAMPLES else (x, span))

    def _follow_zoom(self) -> None:
        zoom, figure = self.canvas.plot.zoom, self.canvas.figure
        for axis, bar in enumerate(self.bars):
            count = len((figure.x, figure.y)[axis].names or ())
            low, high = zoom[axis] if zoom else (-0.5, count - 0.5)
            with QSignalBlocker(bar):
                bar.setRange(0, count - round(high - low))
                bar.setPageStep(round(high - low))
                bar.setValue(round(low + 0.5))
            bar.setVisible(bar.maximum() > 0)

    def _outline(self) -> None:
        if drawn := self.drawn:
            chosen = set(self._session.feature_selection * drawn.selects_features)
            samples = np.isin(drawn.shown.rows, self._session.selection, kind="table")
            features = np.array([name in chosen for name in drawn.shown.names])
            samples[self._found[_SAMPLES]] = features[self._found[_FEATURES]] = True
            self.canvas.show_figure(figures.with_outlines(drawn.figure, samples, features))

    def _cell(self, x: float, y: float) -> tuple[int, int]:
        assert self.drawn
        features, samples = self.drawn.shown.values.shape
        return min(max(round(x), 0), samples - 1), min(max(round(y), 0), features - 1)

    def _describe(self, spot: Spot) -> str:
        if not (drawn := self.drawn):
            return ""
        sample, feature = self._cell(spot.x, spot.y)
        value, row = drawn.shown.values[feature, sample], drawn.shown.rows[sample]
        name, table = drawn.shown.names[feature], drawn.table
        lines = [
            self._session.sample_name(row),
            f"{name}: {'missing' if np.isnan(value) else format(value, '.3g')}",
        ]
        if name in table and not np.isnan(value):
            lines[1] += f" ({table.text(row, table.position(name))} in the file)"
        lines += [f"{t.column}: {table.text(row, table.position(t.column))}" for t in drawn.tracks]
        return "\n".join(lines)

    def _select_box(self, drag: Drag) -> None:
        if self.drawn:
            cell = self._cell(drag.x, drag.y)
            self._corner = cell if drag.first else self._corner
            (left, right), (top, bottom) = map(sorted, zip(self._corner, cell, strict=True))
            self._select(slice(left, right + 1), slice(top, bottom + 1))

    def _select_beside(self, spot: Spot) -> None:
        """A click on a branch, on a track or on a name."""
        if not (drawn := self.drawn):
            return
        shown, (sample, feature) = drawn.shown, self._cell(spot.x, spot.y)
        (left, right), (top, bottom) = self.canvas.plot.main.view
        samples: slice | Ints | None = None
        features: slice | None = None
        if spot.strip == figures.SAMPLE_TREE and shown.sample_tree:
            samples = branch_at(shown.sample_tree, spot.x, spot.y, np.inf)
        elif spot.strip == figures.FEATURE_TREE and shown.feature_tree:
            features = branch_at(shown.feature_tree, spot.y, spot.x, np.inf)
        elif spot.strip == TRACKS:
            groups = drawn.tracks[min(round(spot.y), len(drawn.tracks) - 1)].groups
            samples = np.flatnonzero(groups == groups[sample])
        elif spot.strip == figures.SPREADS:
            reach = int(_REACH_PIXELS * (bottom - top) / self.canvas.plot.main.rect.height())
            first = max(feature - reach, 0)
            spike = first + int(shown.spreads[first : feature + reach + 1].argmax())
            self.zoom_to_name(_FEATURES, spike)
            features = slice(spike, spike + 1)
        elif spot.x > right and top <= spot.y <= bottom:
            features = slice(feature, feature + 1)
        elif spot.y > bottom and left <= spot.x <= right:
            samples = slice(sample, sample + 1)
        self._select(samples, features)

    def _select(self, samples: slice | Ints | None, features: slice | None) -> None:
        assert self.drawn
        self._session.select(_NONE if samples is None else self.drawn.shown.rows[samples])
        if self.drawn.selects_features:
            self._session.select_features(self.drawn.shown.names[features or slice(0)])

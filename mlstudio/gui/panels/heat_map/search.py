"""Finds features and samples by name, and offers to add features that have no row."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtWidgets import QWidget

from mlstudio.core.arrays import Ints
from mlstudio.core.messages import counted, listed
from mlstudio.gui.panels.heat_map.map_view import MapView
from mlstudio.gui.widgets.controls import abreast, button, label, literal, search_box, tip

_MOST_ADDED = 200


class FeatureFinder(QWidget):
    """Shows what was found. `box` is laid out apart, so that it never moves while one types."""

    def __init__(self, view: MapView, add: Callable[[Sequence[str]], object]) -> None:
        super().__init__()
        self._view = view
        self._places: list[tuple[int, int]] = []  # Axis and position.
        self._absent: list[str] = []
        self._turn = 0
        self.box = search_box("Search by name")
        self.box.setToolTip(tip("Part of a name, or several with commas; Enter goes to the next."))
        self.box.setFixedWidth(150)
        self._count = label(look="muted")
        self._add = button("", lambda: add(self._absent), "Give these features a row too.", "link")
        abreast(self._count, self._add, within=self)
        self.box.textChanged.connect(self.search)
        self.box.returnPressed.connect(self._next)
        self.search()

    def search(self) -> None:
        words = [word for part in self.box.text().split(",") if (word := part.strip().casefold())]
        self._places, self._absent, self._turn = [], [], -1
        if drawn := self._view.drawn:
            names = drawn.sample_names, drawn.shown.names, drawn.shown.left_out
            samples, features, absent = (_matches(each, words) for each in names)
            self._places = [(1, at) for at in features.tolist()]
            self._places += [(0, at) for at in samples.tolist()]
            self._absent = [drawn.shown.left_out[at] for at in absent.tolist()]
            self._view.show_found(samples, features)
        self._count.setText("Not in this picture" if self._absent else "No such name")
        self._count.setVisible(bool(words))
        count = len(self._absent)
        what = listed(self._absent) if count == 1 else counted(count, "feature")
        self._add.setText(literal(f"Add {what}"))
        self._add.setVisible(0 < count <= _MOST_ADDED)
        self._next()

    def _next(self) -> None:
        if self._places:
            self._turn = (self._turn + 1) % len(self._places)
            self._count.setText(f"{self._turn + 1:,} of {len(self._places):,}")
            self._view.zoom_to_name(*self._places[self._turn])


def _matches(names: Sequence[str], words: Sequence[str]) -> Ints:
    """A whole name finds only itself; anything else finds the names that contain it."""
    folded = [name.casefold() for name in names] if words else []
    whole = set(words).intersection(folded)
    parts = [word for word in words if word not in whole]
    return np.flatnonzero([name in whole or any(part in name for part in parts) for name in folded])

"""A table of results that can be sorted, searched, copied and exported."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QWidget

from mlstudio.core.arrays import Ints
from mlstudio.export.listing_file import write_listing
from mlstudio.figures.listing import Listing
from mlstudio.gui.controls import button, search_box, stack
from mlstudio.gui.export_buttons import COPY_HELP, EXPORT_HELP
from mlstudio.gui.grid import Grid
from mlstudio.gui.saving import export_table
from mlstudio.gui.session import Session


class ListingView(QWidget):
    """Connect to `lines_chosen` and call `mark` where the lines are not samples."""

    lines_chosen = Signal(object)

    def __init__(self, session: Session, name: str, *, searchable: bool = False) -> None:
        """`name` ends the name proposed for an exported file."""
        super().__init__()
        self._session, self._name = session, name
        self.listing = Listing(())
        self.grid = Grid()
        self.grid.setAccessibleName(name)
        self.search = search_box("Search by name")
        self.export = button("Export…", self._export, EXPORT_HELP, "link")
        tools = QWidget()
        self.tools = QHBoxLayout(tools)  # Owners may insert controls of their own.
        self.tools.setContentsMargins(0, 0, 0, 0)
        self.tools.addWidget(self.search, 1)
        self.tools.addStretch()
        self.tools.addWidget(button("Copy", self.grid.copy, COPY_HELP, "link"))
        self.tools.addWidget(self.export)
        self.search.setVisible(searchable)
        parts = (tools, self.grid) if searchable else (self.grid, tools)
        stack(self, *parts, grow=self.grid, margin=0)
        self.search.textChanged.connect(self._fill)
        self.grid.lines_chosen.connect(self._chosen)
        session.selection_changed.connect(self._mark_selection)

    def show_listing(self, listing: Listing) -> None:
        if listing is not self.listing:
            self.listing = listing
            self._fill()

    def mark(self, lines: Ints) -> None:
        self.grid.mark(lines)

    def _fill(self) -> None:
        wanted = self.search.text()
        self.grid.show_cells(self.listing, self.listing.matching(wanted) if wanted else None)
        self._mark_selection()

    def _mark_selection(self) -> None:
        if self.listing.rows is not None:
            self.grid.mark(np.isin(self.listing.rows, self._session.selection, kind="table"))

    def _chosen(self, lines: Ints) -> None:
        if self.listing.rows is not None:
            self._session.select(self.listing.rows[lines])
        self.lines_chosen.emit(lines)

    def _export(self) -> None:
        export_table(self, self._session, self._name, write_listing, self.listing)

"""The manual's window: contents, search and the page."""

from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence, QShortcut, QTextCursor
from PySide6.QtWidgets import (
    QSplitter,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from mlstudio.about.manual import ManualPage, ManualSection, pages
from mlstudio.core.messages import counted
from mlstudio.gui.help.page_view import PageView
from mlstudio.gui.widgets.controls import abreast, button, label, search_box, stack
from mlstudio.gui.widgets.tab_order import move_focus
from mlstudio.resource_files import SHIPPED

_KEY = QKeySequence.StandardKey


def show_manual(parent: QWidget, page: str = "") -> None:
    """There is one, which keeps its place while it is closed."""
    manual = parent.findChild(Manual) or Manual(parent)
    if page:
        manual.view.go_to(SHIPPED / "docs" / f"{page}.md")
    manual.show()
    manual.raise_()
    manual.activateWindow()


class Manual(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("ML Studio manual")
        self._pages = pages()
        self._items: dict[tuple[Path, str], QTreeWidgetItem] = {}  # By page and anchor.
        self.view = PageView(self._pages)
        self.contents = QTreeWidget()
        self.contents.setHeaderHidden(True)
        self.contents.setAccessibleName("Contents")
        self.contents.setStyleSheet("QTreeView::item { padding: 3px 0; }")
        self.contents.itemClicked.connect(self._choose)
        self.contents.itemActivated.connect(self._choose)
        self.search = search_box("Find in the manual")
        self.search.textChanged.connect(self._seek)
        self.search.returnPressed.connect(self._find_next)
        self._tally = label(look="muted")
        self._tally.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        split = QSplitter(childrenCollapsible=False)
        split.addWidget(self.contents)
        split.addWidget(self.view)
        split.setStretchFactor(1, 1)
        split.setSizes([240, 860])
        stack(self, self._bar(), split, grow=split)
        QShortcut(_KEY.Find, self, self._start_finding)
        QShortcut(_KEY.FindNext, self, self._find_next)
        QShortcut(_KEY.Back, self, self.view.backward)
        QShortcut(_KEY.Forward, self, self.view.forward)
        QShortcut(_KEY.Cancel, self, self.close)
        self.resize(QSize(1240, 860).boundedTo(self.screen().availableSize() * 0.9))
        self.view.historyChanged.connect(self._show_place)
        self._seek()
        self.view.setFocus()

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return move_focus(self, forwards)

    def _bar(self) -> QWidget:
        back, forward = button("Back", self.view.backward), button("Forward", self.view.forward)
        for each, available in (
            (back, self.view.backwardAvailable),
            (forward, self.view.forwardAvailable),
        ):
            each.setEnabled(False)
            available.connect(each.setEnabled)
        onward = button("Next", self._find_next, "Go to the next match, on any page.")
        return abreast(
            back, forward, self._tally, self.search, onward, grow={self._tally: 2, self.search: 1}
        )

    def _start_finding(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def _matches(self, page: ManualPage) -> list[ManualSection]:
        return [section for section in page.sections if self.search.text().lower() in section.text]

    def _seek(self) -> None:
        """The contents keep only the sections that hold what is sought."""
        text, count = self.search.text(), 0
        self._items.clear()
        self.contents.clear()
        for page in self._pages:
            if not (sections := self._matches(page)):
                continue
            count += len(sections)
            top = self._items[page.path, ""] = QTreeWidgetItem(self.contents, [page.title])
            for section in sections:
                if section.level > 1:
                    self._items[page.path, section.anchor] = QTreeWidgetItem(top, [section.title])
            top.setExpanded(bool(text))
        found = f"In {counted(count, 'section')}" if count else "Not in the manual"
        self._tally.setText(found if text else "")
        self.view.mark(text)
        self._show_place()

    def _find_next(self) -> None:
        if not (text := self.search.text()) or self.view.find(text):
            return
        after = self._pages.index(self.view.page) + 1
        if page := next(filter(self._matches, self._pages[after:] + self._pages[:after]), None):
            self.view.go_to(page.path)
            self.view.moveCursor(QTextCursor.MoveOperation.Start)
            self.view.find(text)

    def _choose(self, chosen: QTreeWidgetItem) -> None:
        self.view.go_to(*next(place for place, item in self._items.items() if item is chosen))

    def _show_place(self) -> None:
        path, anchor = self.view.page.path, self.view.source().fragment()
        if top := self._items.get((path, "")):
            top.setExpanded(True)
            self.contents.setCurrentItem(self._items.get((path, anchor), top))

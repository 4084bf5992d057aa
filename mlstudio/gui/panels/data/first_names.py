"""The first samples and features by name, which show at a glance if a file was misread."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent

from mlstudio.core.table import Role
from mlstudio.gui.widgets.controls import SteadyLine, tip
from mlstudio.readers.loaded import Loaded
from mlstudio.study.roles import Roles, sample_name

_MOST = 12


class FirstNames(SteadyLine):
    def __init__(self) -> None:
        super().__init__("muted", lines=2)
        self.setWordWrap(False)
        self._whole: list[str] = []

    def show_names(self, loaded: Loaded, roles: Roles) -> None:
        rows = range(min(_MOST, loaded.table.row_count))
        samples = dict.fromkeys(sample_name(loaded, roles, row) for row in rows)
        features = [loaded.table.names[column] for column in roles.columns(Role.FEATURE)[:_MOST]]
        self._whole = [f"Samples: {', '.join(samples)}", f"Features: {', '.join(features)}"]
        self.setToolTip(tip("\n".join(self._whole)))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        elided, room = self.fontMetrics().elidedText, self.contentsRect().width()
        self.setText("\n".join(elided(x, Qt.TextElideMode.ElideRight, room) for x in self._whole))

"""Opening a file as a new project, and remembering the recent ones."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSettings

from mlstudio.gui.session import Remedy, Session
from mlstudio.project.data import DataSettings
from mlstudio.project.project import starting
from mlstudio.project.source import loaded
from mlstudio.readers.loaded import Loaded
from mlstudio.readers.source import Source
from mlstudio.resource_files import RESOURCES

_MOST_RECENT = 6


def open_source(
    session: Session, source: Source, remedies: Sequence[Remedy] = (), dock: str = "Explore"
) -> None:
    """The open project stays until the file has been read. `remedies` are for a failure."""

    def show(read: Loaded) -> None:
        session.open(starting(DataSettings(source), read), f"Open {source.name}")
        session.dock_asked.emit(dock)
        path = Path(source.path)
        if not (path.is_relative_to(RESOURCES) or path.is_relative_to(session.scheduler.folder)):
            others = [str(other) for other in recent_files() if other != path]
            QSettings().setValue("recent", [str(path), *others][:_MOST_RECENT])
            QSettings().setValue("folder", str(path.parent))

    session.run(f"Opening {source.name}", loaded(source), show, remedies, slot="open")


def recent_files() -> list[Path]:
    names: list[str] = QSettings().value("recent", [], list)  # type: ignore[assignment]
    return [Path(name) for name in names]

"""Asking where an export should go, and writing it in a worker."""

from collections.abc import Callable, Hashable
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

from mlstudio.gui.session import Session
from mlstudio.project.step import Step


def export_csv(
    parent: QWidget, session: Session, name: str, write: Callable[..., None], *arguments: Hashable
) -> None:
    """A worker calls `write(*arguments, path)`, so `write` must not live in a Qt module."""
    folder = Path(str(QSettings().value("folder", str(Path.home()))))
    proposed = folder / f"{session.project.data.source.name.split('.')[0]} {name}.csv"
    chosen, _ = QFileDialog.getSaveFileName(parent, "Export", str(proposed), "CSV (*.csv)")
    if not chosen:
        return
    path = Path(chosen)
    QSettings().setValue("folder", str(path.parent))
    step = Step(write, *arguments, path)
    session.scheduler.forget(step)  # The file may have changed since the same export last ran.
    session.run(f"Saving {path.name}", step, lambda _: session.announced.emit(f"Saved {path}"))

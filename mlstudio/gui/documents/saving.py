"""Asking where an export should go, and writing it in a worker."""

from collections.abc import Callable, Hashable, Mapping
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

from mlstudio.analyses.step import Step
from mlstudio.gui.tasks.session import Session
from mlstudio.project.files import is_data_of

_TABLE_KINDS = {".csv": "CSV", ".xlsx": "Excel workbook"}


def choose_target(
    parent: QWidget, session: Session, name: str, kinds: Mapping[str, str], title: str = "Export"
) -> Path | None:
    """`name` ends the proposed name. `kinds` are titles by suffix, the usual one first."""
    source = session.project.data.source
    folder = Path(str(QSettings().value("folder", str(Path.home()))))
    filters = {f"{title} (*{suffix})": suffix for suffix, title in kinds.items()}
    usual = next(iter(kinds))
    proposed = folder / (f"{source.name.split('.')[0]} {name}".strip() + usual)
    chosen, kind = QFileDialog.getSaveFileName(parent, title, str(proposed), ";;".join(filters))
    if not chosen:
        return None
    path = Path(chosen)
    QSettings().setValue("folder", str(path.parent))
    if path.suffix.lower() not in kinds:
        # The dialog did not ask about replacing a file of this longer name.
        path = _unused(path.with_name(path.name + filters.get(kind, usual)))
    return _unused(path) if is_data_of((session.project, session.own), path) else path


def _unused(path: Path) -> Path:
    found, number = path, 1
    while found.exists():
        number += 1
        found = path.with_stem(f"{path.stem} {number}")
    return found


def save(session: Session, path: Path, write: Callable[..., object], *arguments: Hashable) -> None:
    """A worker calls `write(*arguments, path)`, so `write` must not live in a Qt module."""
    step = Step(write, *arguments, path)
    session.note_use()
    session.scheduler.forget(step)  # The file may have changed since the same export last ran.
    session.run(f"Saving {path.name}", step, lambda _: session.exported.emit(path))


def export_table(
    parent: QWidget, session: Session, name: str, write: Callable[..., None], *arguments: Hashable
) -> None:
    if path := choose_target(parent, session, name, _TABLE_KINDS):
        save(session, path, write, *arguments)


def export_animation(
    parent: QWidget, session: Session, film: Callable[..., object], *arguments: Hashable
) -> None:
    from mlstudio.export.figure_file import write_animation  # It would slow the start.

    if path := choose_target(parent, session, "steps", {".gif": "Animated GIF"}):
        save(session, path, write_animation, film, arguments)

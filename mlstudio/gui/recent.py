"""What was opened lately: a project, a table with its sample sheet, or a FASTA file per class."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSettings

from mlstudio.readers.source import Source

_MOST = 6


def files_of(source: Source) -> list[Path]:
    return [Path(each.path) for each in (source, *source.others, source.samples) if each]


def named(paths: Sequence[Path]) -> str:
    if len(paths) > 2:
        return f"{paths[0].name} and {len(paths) - 1} more files"
    return " and ".join(path.name for path in paths)


def remember(paths: Sequence[Path]) -> None:
    entries = [paths, *(other for other in recent_files() if other[0] != paths[0])]
    QSettings().setValue("recent", ["\n".join(map(str, entry)) for entry in entries[:_MOST]])
    QSettings().setValue("folder", str(paths[0].parent))


def recent_files() -> list[list[Path]]:
    entries: list[str] = QSettings().value("recent", [], list)  # type: ignore[assignment]
    return [list(map(Path, entry.split("\n"))) for entry in entries]

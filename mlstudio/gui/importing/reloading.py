"""Changing the table under a project, whose settings follow."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

from mlstudio.analyses import data
from mlstudio.analyses.source import loaded
from mlstudio.analyses.step import Step
from mlstudio.gui.tasks.session import OPENING, Session
from mlstudio.project.columns import Renewed, following, reloaded
from mlstudio.project.data import DataSettings
from mlstudio.readers.loaded import Loaded
from mlstudio.readers.source import Source


def change_data(
    session: Session, text: str, own: DataSettings, told: str = "", renewed: Renewed | None = None
) -> None:
    """If the table cannot be made so, the project stays as it is and the reason is shown."""
    old = session.project.data
    before, roles = session.result(data.table(old)), session.result(data.roles(old))
    column = roles.outcome if roles else None
    outcome = before.table.names[column] if before and column is not None else None

    def show(after: Loaded) -> None:
        if session.project.data == old:
            kept = session.project.kept
            if renewed:  # By a reload. A figure of another reading takes the project's settings.
                held = (replace(k.settings, data=renewed.get(k.settings.data, own)) for k in kept)
                kept = tuple(replace(k, settings=its) for k, its in zip(kept, held, strict=True))
            project = replace(session.project, data=own, kept=kept)
            session.open(following(project, before or after, after, outcome), text)
            session.announced.emit(told)

    session.run(text, data.table(own), show)


def reload_file(parent: QWidget, session: Session) -> None:
    """A saved project holds a copy, and does not know where the user's file is."""
    own = session.project.data
    found: dict[object, str] = {}  # The newer files. A workbook's sheets share theirs.

    def newer(old: Source) -> Source:
        """Another copy is looked for beside the first file. It stays if the user names none."""
        if not old.original and Path(old.path).exists():
            return old
        if (key := old.original or old.path) not in found:
            beside = (Path(each).with_name(old.name) for each in found.values() if each)
            path = next(map(str, filter(Path.exists, beside)), "")
            title, start = f"The newer “{old.name}”", str(QSettings().value("folder", ""))
            found[key] = path or QFileDialog.getOpenFileName(parent, title, start)[0]
        return old.moved_to(Source.of(found[key])) if found[key] else old

    source = newer(own.source)
    if not all(found.values()):
        return
    sheet, names = (
        each and newer(each).renewed() for each in (source.samples, own.rules.feature_file)
    )
    source = replace(source, samples=sheet, others=tuple(map(newer, source.others))).renewed()
    if (source, names) == (own.source, own.rules.feature_file):
        session.announced.emit(f"“{source.name}” has not changed.")
        return
    told = f"Reloaded “{source.name}”, with its settings."
    held = (each.settings.data for each in session.project.kept)
    alike = own, *(each for each in held if each.source == own.source)
    session.run(
        f"Reading {source.name}",
        Step(reloaded, alike, source, names, loaded(own.source), loaded(source)),
        lambda found: change_data(session, "Reload the file", found[own], told, found),
        slot=OPENING,
    )

"""A folder with copies of the data as they were opened, and the settings that are not yet saved.

Its layout is that of a project file, so that it opens as one after a kill.
"""

import shutil
from contextlib import suppress
from pathlib import Path

from mlstudio.core.whole_file import whole_file
from mlstudio.project.file.names import CONTENTS
from mlstudio.project.project import Project
from mlstudio.project.source import sources_in
from mlstudio.readers.source import Source


class Shelf:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.copies: dict[Source, Source] = {}
        self._members: dict[Source, str] = {}

    def keep_data(self, project: Project) -> None:
        from mlstudio.project.file.archive import copy_data, member_name  # Not before first paint.

        for file in sources_in(project):
            if file not in self.copies:
                member = self._members.setdefault(file, member_name(len(self._members) + 1, file))
                self.folder.mkdir(0o700, parents=True, exist_ok=True)
                (copy := self.folder / member).parent.mkdir(parents=True, exist_ok=True)
                with whole_file(copy) as target:
                    copy_data(file, target)
                self.copies[file] = Source.of(copy)

    def keep(self, project: Project) -> None:
        from mlstudio.project.file.archive import contents_text

        self.keep_data(project)
        with whole_file(self.folder / CONTENTS) as file:
            file.write(contents_text(project, self._members))
        with whole_file(self.folder / "name") as file:
            file.write(project.data.source.name.encode(errors="replace"))

    def drop_settings(self) -> None:
        (self.folder / CONTENTS).unlink(missing_ok=True)

    def unsaved(self) -> tuple[str, float] | None:
        """The name of the data, and the time of the last change, if there is unsaved work."""
        with suppress(OSError):
            changed, name = (self.folder / CONTENTS).stat().st_mtime, self.folder / "name"
            return name.read_text("utf-8", "replace") if name.exists() else "", changed
        return None

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

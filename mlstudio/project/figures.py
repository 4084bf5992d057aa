"""What the user changed in figures, and the figures that were kept."""

import re
from dataclasses import dataclass, replace

from mlstudio.core.messages import InputError
from mlstudio.core.settings import setting

MOST_COLUMNS, MOST_KEPT = 4, 26


@dataclass(frozen=True)
class Change:
    # A title or caption is about a figure, a colour about a class, and the rest about the label
    # of an axis. So one change holds in every figure that shows the same thing.
    about: str
    part: str = setting("title", among=("title", "caption", "label", "unit", "log", "colour"))
    value: str = ""
    was: str = ""  # The words that it replaced.

    def check(self) -> None:
        if self.part == "colour" and not re.fullmatch("#[0-9a-f]{6}", self.value):
            raise InputError("Write a colour as #rrggbb, such as #d55e00.")


@dataclass(frozen=True)
class KeptFigure:
    name: str
    marks: bytes  # See `figures.printable`.
    outdated: bool = False  # The data or the model have been changed since.


@dataclass(frozen=True)
class FigureSettings:
    changes: tuple[Change, ...] = ()
    kept: tuple[KeptFigure, ...] = ()
    columns: int = setting(2, within=(1, MOST_COLUMNS))  # Of the lettered figure.

    def check(self) -> None:
        if len(self.kept) > MOST_KEPT:
            raise InputError(f"At most {MOST_KEPT} figures can be kept, one for each letter.")

    def outdated(self) -> "FigureSettings":
        return replace(self, kept=tuple(replace(each, outdated=True) for each in self.kept))

    def find(self, about: str, part: str) -> Change | None:
        return next((c for c in self.changes if (c.about, c.part) == (about, part)), None)

    def with_change(self, change: Change) -> "FigureSettings":
        """One that changes nothing takes back the last."""
        others = [c for c in self.changes if c is not self.find(change.about, change.part)]
        return replace(self, changes=(*others, *([change] if change.value != change.was else [])))

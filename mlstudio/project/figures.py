"""What the user changed in figures."""

import re
from dataclasses import dataclass, replace

from mlstudio.core.messages import InputError
from mlstudio.core.settings import setting

MOST_COLUMNS = 4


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
class FigureSettings:
    changes: tuple[Change, ...] = ()

    columns: int = setting(2, within=(1, MOST_COLUMNS))  # Of the lettered figure.

    def find(self, about: str, part: str) -> Change | None:
        return next((c for c in self.changes if (c.about, c.part) == (about, part)), None)

    def with_change(self, change: Change) -> "FigureSettings":
        """One that changes nothing takes back the last."""
        others = [c for c in self.changes if c is not self.find(change.about, change.part)]
        return replace(self, changes=(*others, *([change] if change.value != change.was else [])))

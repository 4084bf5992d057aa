"""Where a step stands."""

from dataclasses import dataclass
from typing import Any

from mlstudio.core.work import Progress


@dataclass(frozen=True)
class Pending:
    progress: Progress | None = None


@dataclass(frozen=True, eq=False)
class Done:
    result: Any


@dataclass(frozen=True)
class Failed:
    message: str
    details: str = ""  # A traceback, when the fault is ours and not the input's.
    from_input: bool = False  # Trying again would change nothing.


@dataclass(frozen=True)
class Cancelled:
    pass


State = Pending | Done | Failed | Cancelled

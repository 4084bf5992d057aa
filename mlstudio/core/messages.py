"""What the user is told: notices beside a result, and errors in place of one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


class InputError(Exception):
    """The data or the settings cannot be used. The message names the cause and the remedy."""


@dataclass(frozen=True)
class Notice:
    """One sentence on something that was done or found."""

    kind: str  # Scripts match on it, and the window picks the remedy button by it.
    text: str
    columns: tuple[str, ...] = ()  # What a remedy would act on.
    proposed: tuple[tuple[str, Any], ...] = ()  # Settings that a remedy would change.


def counted(count: int, singular: str, plural: str = "") -> str:
    """`1 sample`, `1,200 samples`."""
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def listed(names: Sequence[str], most: int = 4) -> str:
    """`“a”, “b” and 3 more`: names for a sentence, however many there are."""
    parts = [f"“{name}”" for name in names[:most]]
    if len(names) > most:
        parts.append(f"{len(names) - most:,} more")
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))

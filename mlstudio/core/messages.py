"""What the user is told: notices beside a result, and errors in place of one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from mlstudio.core.notices import About, Action, NoticeKind, Severity


class InputError(Exception):
    """The data or the settings cannot be used. The message names the cause and the remedy.

    The window may offer the `action` as a button, and a command names the option in `hint`.
    """

    def __init__(self, message: str, action: Action | None = None, hint: str = "") -> None:
        super().__init__(message)
        self._action, self._hint = action, hint

    @property
    def action(self) -> Action | None:
        """An error that only says more about another has that one's remedy."""
        cause = self.__cause__
        return self._action or (cause.action if isinstance(cause, InputError) else None)

    @property
    def hint(self) -> str:
        cause = self.__cause__
        return self._hint or (cause.hint if isinstance(cause, InputError) else "")


@dataclass(frozen=True)
class Reply:
    """To a question: the words on its button, and the option of `load` that gives it."""

    label: str
    option: str
    value: str | tuple[tuple[str, str], ...]  # Pairs for an option typed as COL=VALUE.


@dataclass(frozen=True)
class Notice:
    """One sentence on something that was done or found. With `answers` it is an open question."""

    kind: NoticeKind
    text: str
    columns: tuple[str, ...] = ()  # What a remedy would act on.
    answers: tuple[Reply, ...] = ()  # The first is the one that is assumed meanwhile.

    @property
    def about(self) -> About:
        return self.kind.about

    @property
    def is_caution(self) -> bool:
        return self.about.severity >= Severity.DOUBT or bool(self.answers)

    @property
    def spoils(self) -> bool:
        return self.about.severity is Severity.SPOILS


def hinted(text: str, hint: str) -> str:
    """A sentence that ends in its remedy, with the option for that."""
    return f"{text.removesuffix('.')} ({hint})." if hint else text


def counted(count: int, singular: str, plural: str = "") -> str:
    """`1 sample`, `1,200 samples`."""
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def listed(names: Sequence[str], most: int = 4) -> str:
    """`“a”, “b” and 3 more`: names for a sentence, however many there are."""
    parts = [f"“{name}”" for name in names[:most]]
    if len(names) > most:
        parts.append(f"{len(names) - most:,} more")
    return joined(parts)


def joined(parts: Sequence[str]) -> str:
    """`a, b and c`."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def prose(*sentences: str) -> str:
    """One after another, but for the empty ones."""
    return " ".join(filter(None, sentences))


def gravest_first(notices: Iterable[Notice]) -> list[Notice]:
    return sorted(notices, key=lambda notice: (not notice.answers, -notice.about.severity))

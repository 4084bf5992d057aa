"""What each column is for."""

from dataclasses import dataclass
from enum import StrEnum

from mlstudio.core.messages import Notice


class Role(StrEnum):
    OUTCOME = "outcome"
    FEATURE = "feature"
    ID = "ID"
    SUBJECT = "subject"
    BATCH = "batch"
    ANNOTATION = "annotation"  # Describes samples: good for colouring, not learnt from.
    IGNORED = "ignored"


@dataclass(frozen=True)
class RoleChoices:
    """What the user said about roles. None leaves a part to the guess; "" means there is none."""

    outcome: str | None = None
    positive: str | None = None
    subject: str | None = None
    batch: str | None = None
    only_features: tuple[str, ...] | None = None
    roles: tuple[tuple[str, Role], ...] = ()  # Features, IDs, annotations and ignored columns.


@dataclass(frozen=True, eq=False)
class Roles:
    """The guesses and the user's choices together."""

    of_column: tuple[Role, ...]
    outcome: int | None  # Column positions.
    identifier: int | None  # The column that names samples.
    classes: tuple[str, ...]  # Empty when the outcome is a number, or there is none.
    positive: str | None
    notices: tuple[Notice, ...]

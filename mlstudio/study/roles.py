"""What each column is for."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from mlstudio.core.arrays import Ints
from mlstudio.core.dataset import Grouping, Term
from mlstudio.core.messages import InputError, Notice, counted
from mlstudio.core.outcome import CLASSES, QUANTITY, SURVIVAL, OutcomeKind
from mlstudio.core.parameters import Flag
from mlstudio.core.settings import Option, Typing, columns_option, names_in, of_parameter, setting
from mlstudio.core.table import Role
from mlstudio.readers.loaded import Loaded

ADJUSTED = (Role.BLOCK, Role.BATCH, Role.ORDER, Role.COVARIATE)


def _column(name: str, help: str, flag: str = "") -> str | None:
    return setting(None, option=Option(name, "COL", help, form=Typing.COLUMN, flag=flag))


def _ignoring(roles: tuple[tuple[str, Role], ...], given: Any) -> tuple[tuple[str, Role], ...]:
    return tuple((dict(roles) | dict.fromkeys(names_in("ignore", given), Role.IGNORED)).items())


def _giving(roles: tuple[tuple[str, Role], ...], given: Any) -> tuple[tuple[str, Role], ...]:
    known = {role.casefold(): role for role in Role}
    try:
        more = {str(name): known[role.strip().casefold()] for name, role in dict(given).items()}
    except (KeyError, TypeError, ValueError, AttributeError):
        raise InputError(f"Give each column one of the roles {', '.join(Role)}.") from None
    return tuple((dict(roles) | more).items())


@dataclass(frozen=True)
class RoleChoices:
    """What the user said about roles. None leaves a part to the guess; "" means there is none."""

    outcome: str | None = _column("outcome", "the outcome, or none", flag="target")
    positive: str | None = setting(None, option=Option("positive", "CLASS", "the class to detect"))
    subject: str | None = _column("subject", "the column of subjects, or none")
    batch: str | None = _column("batch", "the column of batches, or none")
    only_features: tuple[str, ...] | None = setting(
        None, option=columns_option("features", "use only these columns as features")
    )
    # The roles that several columns can have.
    roles: tuple[tuple[str, Role], ...] = setting(
        (),
        option=Option(
            "ignore",
            "A,B",
            "leave these columns out",
            write=lambda roles: [name for name, role in roles if role is Role.IGNORED] or None,
            form=Typing.COLUMNS,
            change=_ignoring,
        ),
        also=Option(
            "role",
            "COL=ROLE",
            "make a column a feature, block, batch, order or annotation (repeatable)",
            write=lambda roles: {n: str(role) for n, role in roles if role != Role.IGNORED} or None,
            form=Typing.PAIRS,
            change=_giving,
        ),
    )
    # Whether a numeric outcome is a quantity or holds class codes.
    numeric_outcome: bool | None = None
    covariates: tuple[str, ...] | None = setting(
        None,
        option=Option(
            "covariates",
            "A,B|none",
            "adjust the tests for these columns, and for no guessed ones",
            lambda given: names_in("covariates", given or ()),
            form=Typing.COLUMNS,
        ),
    )
    time: str | None = _column("time", "the column of follow-up times, or none")
    keep_controls: bool = of_parameter(
        Flag(
            "keep_controls",
            "Keep QC injections and blanks",
            default=False,
            help="Take QC injections and blanks for samples like the others.",
        )
    )
    chosen_in_advance: bool = of_parameter(
        Flag(
            "chosen_in_advance",
            "Chosen in advance",
            default=False,
            help="The features in use were chosen before the outcomes of these samples were seen.",
        )
    )

    def mentions(self, name: str) -> bool:
        named = (self.outcome, self.subject, self.batch, self.time, *(self.only_features or ()))
        return name in (*named, *(self.covariates or ())) or name in dict(self.roles)

    def with_role(self, names: Sequence[str], role: Role) -> "RoleChoices":
        """Give columns a role in place of the one they had. Only one can be the outcome."""
        single = {Role.OUTCOME: "outcome", Role.SUBJECT: "subject", Role.TIME: "time"}
        changes: dict[str, Any] = {
            part: "" for part in single.values() if getattr(self, part) in names
        }
        if self.batch in names and role is not Role.BATCH:
            changes["batch"] = ""
        taken = set(names)
        roles = tuple(pair for pair in self.roles if pair[0] not in taken)
        if self.covariates:
            changes["covariates"] = tuple(name for name in self.covariates if name not in taken)
        if role is Role.TIME and len(names) > 1:  # Such as the dates of a start and an end.
            roles, changes["time"] = (*roles, *((name, role) for name in names)), None
        elif role in single:
            changes[single[role]] = names[0]
        else:
            roles += tuple((name, role) for name in names)
        if changes.get("outcome", self.outcome) != self.outcome:
            changes |= {"positive": None, "numeric_outcome": None}
        return replace(self, roles=roles, **changes)


@dataclass(frozen=True, eq=False)
class Study:
    """Which samples belong together, and what else could explain the outcome. Over all rows."""

    # The independent units: those that the outcome was assigned to, or the blocks that pair them.
    subjects: Grouping | None = None
    units: tuple[Grouping, ...] = ()  # Those within the subjects, the narrowest first.
    batches: Grouping | None = None  # Of several, those that follow the outcome most closely.
    adjusted: tuple[Term, ...] = ()
    rivals: tuple[Term, ...] = ()  # The columns that go with the outcome, adjusted for or not.
    visits: Term | None = None  # Of a before-and-after trial, the baseline first.
    qc: tuple[int, ...] = ()  # Rows that are no samples.
    blanks: tuple[int, ...] = ()

    def of(self, rows: Ints) -> "Study":
        """Of some samples. The rows of the controls stay those of the table."""
        return replace(
            self,
            subjects=self.subjects and self.subjects.of(rows),
            units=tuple(each.of(rows) for each in self.units),
            batches=self.batches and self.batches.of(rows),
            adjusted=tuple(term.of(rows) for term in self.adjusted),
            visits=self.visits and self.visits.of(rows),
            rivals=tuple(term.of(rows) for term in self.rivals),
        )


@dataclass(frozen=True, eq=False)
class Roles:
    """The guesses and the user's choices together."""

    of_column: tuple[Role, ...]
    outcome: int | None  # Column positions.
    identifier: int | None  # The column that names samples.
    classes: tuple[str, ...]  # Empty when the outcome is a number, or there is none.
    positive: str | None  # Of survival: the value that is the event.
    notices: tuple[Notice, ...]
    study: Study = Study()
    dropped_by_hand: tuple[int, ...] = ()  # Numeric columns that the user left out.
    contradictory: tuple[int, ...] = ()  # Rows whose sequence is in another class too.
    class_codes: tuple[int, ...] = ()  # Each class's place among the categories of its column.
    doubted: tuple[int, ...] = ()  # Columns that give the outcome away, until the user answers.
    chosen_in_advance: bool = False

    @property
    def subjects(self) -> Grouping | None:
        return self.study.subjects

    @property
    def left_out(self) -> tuple[int, ...]:
        """The rows that are no samples."""
        return (*self.contradictory, *self.study.qc, *self.study.blanks)

    @property
    def kind(self) -> OutcomeKind:
        """Without an outcome, that of the learners that need none."""
        if self.outcome is not None and Role.TIME in self.of_column:
            return SURVIVAL
        return CLASSES if self.classes or self.outcome is None else QUANTITY

    def classes_at(self, codes: Ints) -> Ints:
        """Each of the outcome's categories as a position in `classes`, or -1."""
        positions = np.full(max([codes.max(initial=0), *self.class_codes]) + 2, -1)
        positions[list(self.class_codes)] = range(len(self.classes))
        return positions[codes]

    def with_features(self, columns: Container[int]) -> "Roles":
        given = (Role.FEATURE if at in columns else its for at, its in enumerate(self.of_column))
        dropped = tuple(column for column in self.dropped_by_hand if column not in columns)
        return replace(self, of_column=tuple(given), dropped_by_hand=dropped)

    def columns(self, role: Role) -> list[int]:
        return [column for column, its in enumerate(self.of_column) if its is role]


def sample_name(loaded: Loaded, roles: Roles, row: int) -> str:
    """Its ID, and its row only if it has none."""
    name = "" if roles.identifier is None else loaded.table.text(row, roles.identifier)
    return name or f"Row {loaded.work.in_file(row) + 1:,}"


def controls_in_words(qc: int, blanks: int) -> str:
    parts = counted(qc, "QC injection"), counted(blanks, "blank")
    return " and ".join(compress(parts, (qc, blanks)))

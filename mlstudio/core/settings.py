"""A setting is a field of a frozen record that declares its range, its option and its scope.

The project file, the API's keywords, the flags, the script and the mark on an opened test set
all follow from that. A record may also have a `check()` for rules that span its fields.
"""

from collections.abc import Callable, Collection
from dataclasses import MISSING, Field, dataclass, field, fields, is_dataclass, replace
from enum import Enum, auto
from functools import cache, partial
from typing import Any, TypeVar

import numpy as np

from mlstudio.core.messages import InputError
from mlstudio.core.parameters import Choice, Flag, Number, Parameter, check_fixed

Value = TypeVar("Value")
MOST = 2**31 - 1


class Scope(Enum):
    """A field without one has that of its record, so a forgotten one errs on the safe side."""

    FIT = auto()  # It changes the model, and so marks a test set that has been opened.
    DECISION = auto()  # It changes how the model is judged, read or applied.
    VIEW = auto()  # It shapes a picture or an exploration.
    PAGE = auto()  # What a dock is showing: saved, but no work that could be lost.


class Typing(Enum):
    """How an option is typed on the command line."""

    VALUE = auto()
    SWITCH = auto()
    REPEATED = auto()
    COLUMN = auto()  # Or `none`.
    COLUMNS = auto()  # A,B
    PAIRS = auto()  # COL=VALUE, repeated.


@dataclass(frozen=True)
class Option:
    """A setting as a keyword of the API, and as a flag."""

    name: str
    metavar: str
    help: str
    read: Callable[[Any], Any] = str  # From what was given to the setting's value.
    write: Callable[[Any], Any] = lambda value: value  # The reverse, for scripts.
    form: Typing = Typing.VALUE
    # In place of `read`, where what is given changes only a part of the value.
    change: Callable[[Any, Any], Any] | None = None
    flag: str = ""  # Where it is not the name.
    method: str = ""  # Of the API, where that is not the usual one for its part of the project.


@dataclass(frozen=True)
class Declared:
    scope: Scope | None = None
    within: tuple[float, float] | None = None  # Also for the numbers in a tuple.
    among: Collection[str | None] | None = None
    option: Option | None = None
    parameter: Parameter | None = None
    also: Option | None = None  # A second way to change the same setting.


def setting(
    default: Value,
    scope: Scope | None = None,
    *,
    within: tuple[float, float] | None = None,
    among: Collection[str | None] | None = None,
    option: Option | None = None,
    also: Option | None = None,
) -> Value:
    its = Declared(scope, within, among, option, also=also)
    return field(default=default, metadata={Declared: its})


def of_parameter(parameter: Parameter, scope: Scope | None = None, method: str = "") -> Any:
    """A number, choice or flag. Its default, range, option and control are the parameter's."""
    metavar = "|".join(dict(parameter.options)) if isinstance(parameter, Choice) else "N"
    form = Typing.SWITCH if isinstance(parameter, Flag) else Typing.VALUE
    name, help = parameter.name, parameter.help
    option = Option(name, metavar, help, parameter.parse, form=form, method=method)
    its = Declared(scope, option=option, parameter=parameter)
    return field(default=parameter.default, metadata={Declared: its})


def declared(its: Field[Any]) -> Declared:
    return its.metadata.get(Declared) or Declared()


def default_of(its: Field[Any]) -> Any:
    """MISSING for a field that is required."""
    return its.default if its.default_factory is MISSING else its.default_factory()


@cache
def parameters_of(kind: type) -> tuple[Parameter, ...]:
    return tuple(filter(None, (declared(its).parameter for its in fields(kind))))


def check(record: Any) -> None:
    """Refuse values that have the right type but will not do."""
    for its in fields(record):
        name, held, rule = its.name, getattr(record, its.name), declared(its)
        if rule.among is not None:
            check_among(name, held, rule.among)
        if rule.within:
            check_within(name, held, *rule.within)
        if rule.parameter:
            check_fixed([rule.parameter], ((rule.parameter.name, held),))
    if hasattr(record, "check"):
        record.check()


def check_among(name: str, held: object, known: Collection[str | None]) -> None:
    if held not in known:
        choices = ", ".join(filter(None, known))
        raise InputError(f"{name} cannot be {ascii(held)[:60]}. Choose from {choices}.")


def check_within(name: str, held: object, low: float, high: float) -> None:
    for value in held if isinstance(held, tuple) else (held,):
        if isinstance(value, int | float) and not low <= value <= high:
            raise InputError(f"{name} should be from {low:,} to {high:,}, not {value}.")


def without(record: Value, *scopes: Scope) -> Value:
    """With the settings of these scopes at their defaults."""
    return taking(record, None, *scopes)


def taking(record: Any, donor: Any, *scopes: Scope, inherited: Scope = Scope.FIT) -> Any:
    """With the donor's settings of these scopes, or without a donor their defaults."""
    changes = {}
    for its in fields(record):
        held, scope = getattr(record, its.name), declared(its).scope or inherited
        given = None if donor is None else getattr(donor, its.name)
        kind: type = type(held)
        if is_dataclass(held) and _has_scopes(kind) and (donor is None or type(given) is kind):
            changes[its.name] = taking(held, given, *scopes, inherited=scope)
        elif scope in scopes:
            changes[its.name] = default_of(its) if donor is None else given
    return replace(record, **changes)


@cache
def _has_scopes(kind: type) -> bool:
    return any(
        declared(its).scope or (is_dataclass(its.default) and _has_scopes(type(its.default)))  # type: ignore[arg-type]
        for its in fields(kind)
    )


def whole_number(name: str, given: object, low: int = 0, high: int = MOST) -> int:
    return int(
        Number(name, "", help="", default=low, low=low, high=high, whole=True).parse(given) or 0
    )


def names_in(name: str, given: Any) -> tuple[str, ...]:
    """One column's name, or several."""
    names = [given] if isinstance(given, str) else list(given)
    if any(isinstance(each, bool | np.bool_) for each in names):
        raise InputError(f"{name} takes the names of columns, not True and False.")
    return tuple(map(str, names))


def columns_option(name: str, help: str, form: Typing = Typing.COLUMNS) -> Option:
    metavar = "A,B" if form is Typing.COLUMNS else "COL"
    return Option(name, metavar, help, partial(names_in, name), form=form)

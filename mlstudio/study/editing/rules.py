"""The rules. They call a column by the name that it had first, so renaming breaks none."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass, replace
from typing import Any

from mlstudio.core.messages import InputError
from mlstudio.core.settings import MOST, Option, Typing, names_in, setting
from mlstudio.readers.source import Source

RELATIONS = {
    "=": "is", "!=": "is not", "<": "is under", "<=": "is at most",
    ">": "is over", ">=": "is at least",
}  # fmt: skip
_CONDITION = re.compile(r'(?:"(.+?)"|(.+?))\s*(!=|<=|>=|==?|<|>)(.*)', re.DOTALL)


@dataclass(frozen=True)
class CellEdit:
    row: int = setting(0, within=(0, MOST))  # In the file, from 0.
    column: str = ""
    was: str = ""  # The edit lapses once the file says something else.
    value: str = ""  # Empty for missing.


@dataclass(frozen=True)
class MissingCode:
    code: str
    columns: tuple[str, ...]


@dataclass(frozen=True)
class Derived:
    name: str
    formula: str
    # Given these, it adds no column but replaces each, which the formula calls by `name`.
    columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class ClassNames:
    column: str
    # Each class with its new name. Equal names merge, and an empty one means missing.
    names: tuple[tuple[str, str], ...]
    ordered: bool = False  # The classes rise in this order, as stages or doses do.


@dataclass(frozen=True)
class Keep:
    column: str
    values: tuple[str, ...]
    relation: str = setting("=", among=RELATIONS)

    def check(self) -> None:
        if not self.values or (self.values[1:] and self.relation not in ("=", "!=")):
            raise InputError(f"Give “{self.column}” a value to keep, as in sex=female or age>=50.")


def _values(given: Any) -> tuple[str, ...]:
    """In a list as typed, a value that holds a comma stands in quotes."""
    if isinstance(given, str):
        given = next(csv.reader([given.replace("\n", " ")], skipinitialspace=True), [])
    each = given if isinstance(given, Iterable) else [given]
    return tuple(filter(None, (str(value).strip() for value in each)))


def _as_typed(values: Iterable[str]) -> str:
    csv.writer(text := io.StringIO(), lineterminator="").writerow(values)
    return text.getvalue()


def _conditions(given: Any) -> tuple[Keep, ...]:
    if isinstance(given, Mapping):
        found = [
            Keep(str(name), _values([its] if isinstance(its, str) else its))
            for name, its in given.items()
        ]
    else:
        found = []
        for text in names_in("keep", given):
            if not (parts := _CONDITION.fullmatch(text.strip())):
                raise InputError(f"“{text}” is no condition. Write sex=female, or age>=50.")
            found.append(Keep(parts[1] or parts[2], _values(parts[4]), parts[3].replace("==", "=")))
    for each in found:
        each.check()
    return tuple(found)


def _formulas(given: Any) -> tuple[Derived, ...]:
    if isinstance(given, Mapping):
        pairs = [(str(name), str(formula)) for name, formula in given.items()]
    else:
        pairs = [text.partition("=")[::2] for text in names_in("derive", given)]
    if not all(name.strip() and formula.strip() for name, formula in pairs):
        raise InputError("A new column needs a name and a formula, as in ratio=length/width.")
    return tuple(Derived(name.strip(), formula.strip()) for name, formula in pairs)


def _two_classes(given: Any) -> tuple[str, ...]:
    if len(classes := _values(given)) != 2 or classes[0] == classes[1]:
        raise InputError("Name two different classes to compare, as in tumour,normal.")
    return classes


_DERIVE = Option(
    "derive",
    "NAME=FORMULA",
    "a new column: ratio=length/width",
    _formulas,
    lambda derived: [f"{each.name}={each.formula}" for each in derived],
    Typing.REPEATED,
)
_KEEP = Option(
    "keep",
    "COL=A,B",
    "only the samples with these values; also COL!=A or COL>=50",
    _conditions,
    lambda kept: [each.column + each.relation + _as_typed(each.values) for each in kept],
    Typing.REPEATED,
)
_COMPARE = Option(
    "compare", "A,B", "only these two classes; A is positive", _two_classes, _as_typed
)
_FILE = Option(
    "feature_file",
    "FILE",
    "a table with a row of names and annotations for each feature",
    Source.of,
    lambda file: None,  # As a setting, it goes with the script's other files.
)
_NAMES = Option("feature_names", "COL", "name the features by this column of their annotations")


@dataclass(frozen=True)
class TableRules:
    """They act in this order."""

    edits: tuple[CellEdit, ...] = ()
    missing: tuple[MissingCode, ...] = ()
    derived: tuple[Derived, ...] = setting((), option=_DERIVE)
    classes: tuple[ClassNames, ...] = ()
    feature_file: Source | None = setting(None, option=_FILE)  # Or the matrix's own columns.
    feature_names: str = setting("", option=_NAMES)
    renamed: tuple[tuple[str, str], ...] = ()
    keep: tuple[Keep, ...] = setting((), option=_KEEP)
    compare: tuple[str, ...] = setting((), option=_COMPARE)

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def check(self) -> None:
        if self.compare:
            _two_classes(self.compare)

    def mention(self, name: str) -> bool:
        columns = [each.column for each in self.edits + self.classes + self.keep]
        columns += [*dict(self.renamed), *(n for each in self.missing for n in each.columns)]
        return name in columns or any(name in each.formula for each in self.derived)

    def of_all_samples(self) -> "TableRules":
        return replace(self, keep=(), compare=())

    def with_edits(self, edits: Iterable[CellEdit]) -> "TableRules":
        """A cell that is edited again keeps what the file says as its `was`."""
        by_cell = {(edit.row, edit.column): edit for edit in self.edits}
        for edit in edits:
            cell = edit.row, edit.column
            by_cell[cell] = replace(by_cell.get(cell, edit), value=edit.value)
        return replace(self, edits=tuple(e for e in by_cell.values() if e.value != e.was))

    def key(self, part: str, at: int) -> str:
        """Tells a rule from the others, wherever it stands and whichever row its cell moves to."""
        if part in ("compare", "feature_names"):
            return part
        rule = getattr(self, part)[at]
        said = rule if part == "renamed" else astuple(rule)
        return f"{part} {said[1:] if part == 'edits' else said}"

    def without(self, part: str, at: int) -> "TableRules":
        if part == "feature_names":
            return replace(self, feature_names="", feature_file=None)
        held = () if part == "compare" else getattr(self, part)
        changes: dict[str, Any] = {part: held[:at] + held[at + 1 :]}
        return replace(self, **changes)

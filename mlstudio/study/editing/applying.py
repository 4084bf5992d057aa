"""The rules on cells and columns, carried out on the table or on a second file."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby
from math import isfinite

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.columns import block
from mlstudio.core.measurement import UNDETECTED, is_undetected
from mlstudio.core.messages import InputError, Notice, counted, listed
from mlstudio.core.notices import NoticeKind
from mlstudio.core.table import Kind, Table, Texts
from mlstudio.readers.loaded import Applied, Column, Loaded, Work
from mlstudio.study.editing import formula
from mlstudio.study.editing.feature_names import FeatureNames
from mlstudio.study.editing.rules import CellEdit, ClassNames, Derived, MissingCode, TableRules
from mlstudio.study.editing.scales import LOGGED, Scales, scale_after

_MOST_TOLD = 8


def with_rules(loaded: Loaded, rules: TableRules, named: FeatureNames | None = None) -> Loaded:
    renamed = {old: new for old, new in rules.renamed if new}
    sheet = _Sheet(loaded, loaded, {**(named.names if named else {}), **renamed})
    sheet.carry_out(rules)
    if named:
        sheet.applied.append(Applied("feature_names", 0, named.told))
    for at, (old, new) in enumerate(rules.renamed):
        sheet.applied.append(Applied("renamed", at, f"“{sheet.column(old)}” was renamed “{new}”."))
    done = sheet.finished(named.notes if named else {})
    return replace(done, notices=tuple(each for each in done.notices if not sheet.mended(each)))


def with_rules_of(second: Loaded, rules: TableRules, first: Loaded, own: Loaded) -> Loaded:
    """`first` is the training file as read, and `own` as its rules left it. Its edits of single
    cells stay with it, and a rule whose columns are not there is passed over.
    """
    shown = {old: new for new, old in own.work.first_names.items()}
    back = {new: old for old, new in shown.items() if old not in second.table}
    if not shown.keys() & back.keys():  # A table exported from here has the new names already.
        names = tuple(back.get(name, name) for name in second.table.names)
        second = replace(second, table=replace(second.table, names=names))
    sheet = _Sheet(second, first, shown)
    sheet.carry_out(replace(rules, edits=()))
    return sheet.finished({})


def in_words(loaded: Loaded) -> Iterator[str]:
    """What the rules did. Of many alike, the first few stand for the rest."""
    for _, alike in groupby(loaded.work.applied, lambda each: each.part):
        texts = [each.text for each in alike]
        yield from texts[:_MOST_TOLD]
        if more := len(texts[_MOST_TOLD:]):
            yield f"{counted(more, 'more change')} of this kind followed."


def number_in(text: str) -> float | None:
    try:
        number = float(text.replace("−", "-"))
    except ValueError:
        return None
    return number if isfinite(number) else None


class _Lacking(InputError):
    """A second file does not have the column."""


class _Sheet:
    """Changed columns are held apart, so that the table is copied once however many rules act."""

    def __init__(self, loaded: Loaded, first: Loaded, shown: Mapping[str, str]) -> None:
        self.loaded, self.first, self.shown = loaded, first.table, shown
        self.scales = Scales(first)
        self.changed: dict[str, Column] = {}
        self.made_from: dict[str, frozenset[str]] = {}
        self.ordered: set[str] = set()
        self.applied: list[Applied] = []
        self.notices: list[Notice] = []
        self._known = {new: old for old, new in shown.items()} | {n: n for n in self.first.names}
        self._loosely = {name.casefold(): old for name, old in self._known.items()}

    def carry_out(self, rules: TableRules) -> None:
        for at, edit in enumerate(rules.edits):
            self.applied.append(Applied("edits", at, self._edit(edit)))
        for at, code in enumerate(rules.missing):
            self.applied.append(Applied("missing", at, self._blank(code)))
        for at, derived in enumerate(rules.derived):
            act = self._recalculate if derived.columns else self._derive
            with self._if_there(f"“{derived.name}” could not be worked out"):
                self.applied.append(Applied("derived", at, act(derived)))
        for at, names in enumerate(rules.classes):
            with self._if_there():
                self.applied.append(Applied("classes", at, self._name_classes(names)))

    @contextmanager
    def _if_there(self, otherwise: str = "") -> Iterator[None]:
        try:
            yield
        except _Lacking as name:
            if otherwise:
                self.notices.append(
                    Notice(NoticeKind.RULE_LAPSED, f"{otherwise} without “{name}”.")
                )

    def mended(self, notice: Notice) -> bool:
        """Whether it tells of cells read as missing, in columns that now have no gap."""
        return notice.kind is NoticeKind.UNREADABLE_CELLS and all(
            name in self.changed and not np.isnan(self.changed[name][1]).any()
            for name in notice.columns
        )

    def find(self, typed: str) -> str | None:
        return self._known.get(typed) or self._loosely.get(typed.strip().casefold())

    def column(self, typed: str) -> str:
        return self.find(typed) or self.first.names[self.first.position(typed)]

    def _said(self, name: str) -> str:
        return self.shown.get(name, name)

    def _cells(self, name: str) -> Column:
        table = self.loaded.table
        if name in self.changed:
            return self.changed[name]
        if name not in table:
            raise _Lacking(name)
        at = table.position(name)
        return table.kinds[at], table.values[:, at], table.levels.get(at)

    def _alone(self, name: str) -> Table:
        kind, values, levels = self._cells(name)
        return Table((name,), (kind,), values[:, None], {} if levels is None else {0: levels})

    def _relabel(self, name: str, new: list[str], order: list[str]) -> None:
        """`new` has a label for each of the column's values."""
        alone = self._alone(name)
        places = {label: at for at, label in enumerate(order)}
        values = np.array([*(places.get(label, np.nan) for label in new), np.nan])
        kind = Kind.CATEGORY if alone.kinds[0] is Kind.NUMBER else alone.kinds[0]
        self.changed[name] = kind, values[alone.categories(0)[0]], Texts.of(order)

    def _edit(self, edit: CellEdit) -> str:
        name = self.column(edit.column)
        kind, values, levels = self._cells(name)
        where = f"“{self._said(name)}” in row {edit.row + 1:,}"
        was, now = (f"“{text}”" if text else "missing" for text in (edit.was, edit.value))
        if self.loaded.sequences and name == self.loaded.sequences.column:
            raise InputError("The features are made of these sequences. Change them in the file.")
        if edit.row >= len(values) or self._alone(name).text(edit.row, 0) != edit.was:
            return f"An edit of {where} was not needed, as the cell is no longer {was}."
        number = number_in(edit.value) if edit.value else np.nan
        if levels is not None:
            old = list(levels)
            order = list(dict.fromkeys([*old, *filter(None, [edit.value])]))
            order = order if kind is Kind.DATE else sorted(order)
            self._relabel(name, old, order)
            number = order.index(edit.value) if edit.value else np.nan
        elif number is None:
            raise InputError(
                f"“{self._said(name)}” holds numbers, and “{edit.value}” is none. Write decimals "
                "with a point, or leave the cell empty for missing."
            )
        elif name not in self.changed:
            self.changed[name] = kind, values.astype(float), None
        self.changed[name][1][edit.row] = number
        return f"{where} was changed by hand from {was} to {now}."

    def _blank(self, rule: MissingCode) -> str:
        names, count = [self.column(name) for name in rule.columns], 0
        for name in names:
            with self._if_there():
                kind, values, levels = self._cells(name)
                code = number_in(rule.code)
                if levels is not None:
                    code = next((at for at, its in enumerate(levels) if its == rule.code), None)
                if code is not None and (hits := values == code).any():
                    self.changed[name] = kind, np.where(hits, np.nan, values), levels
                    count += int(hits.sum())
        where = listed([self._said(name) for name in names])
        return f"In {where}, “{rule.code}” was taken as missing ({counted(count, 'cell')})."

    def _evaluate(self, rule: Derived, each: str = "") -> tuple[Column, dict[str, Floats]]:
        """Also returns the columns that went into it."""
        inputs: dict[str, Floats] = {}

        def find(typed: str) -> str | None:
            return each if each and typed == rule.name else self.find(typed)

        def numbers(typed: str) -> Floats:
            _, values, levels = self._cells(name := self.column(typed))
            if levels is not None and not np.isnan(values).all():
                raise InputError(f"“{typed}” holds words, and a formula needs numbers.")
            return inputs.setdefault(name, values.astype(float))

        try:
            return formula.evaluated(rule.formula, find, numbers), inputs
        except _Lacking:
            raise
        except InputError as error:
            raise InputError(f"The formula for “{rule.name}” will not do. {error}") from error

    def _store(self, name: str, column: Column, inputs: Collection[str]) -> None:
        self.changed[name] = column
        self.made_from[name] = frozenset(inputs).union(*(self.made_from.get(n, ()) for n in inputs))

    def _written(self, rule: Derived) -> str:
        text = formula.with_names(rule.formula, self.find, self._said)
        return text + (", where log is the natural logarithm" if "log(" in text else "")

    def _derive(self, rule: Derived) -> str:
        if not rule.name or self._known.get(rule.name) == rule.name:
            raise InputError(f"There is already a column called “{rule.name}”. Use another name.")
        text = self._written(rule)
        try:
            column, inputs = self._evaluate(rule)
        except _Lacking:
            if rule.name not in self.loaded.table:
                raise
            return ""  # The second file brings its own.
        finally:
            self._known[rule.name] = self._loosely[rule.name.casefold()] = rule.name
        if column[2] is None:
            target = self.scales.target(list(inputs))
            scale, follows = scale_after(rule.formula, self.find, target, self.scales.of(target))
            self.scales.of_made[rule.name] = scale
            if follows:
                is_whole = ~np.isnan(sum(its for name, its in inputs.items() if name != target))
                column[1][is_undetected(inputs[target]) & is_whole] = UNDETECTED
        self._store(rule.name, column, inputs)
        if (levels := column[2]) is not None and text.lower().startswith("cut"):
            self.ordered.add(rule.name)
            text += f", giving {listed(list(levels), 8)}"
        if lost := int((np.isnan(column[1]) & ~np.isnan(sum(inputs.values()))).sum()):
            text += f"; that has no value for {counted(lost, 'sample')}"
        return f"“{self._said(rule.name)}” was calculated as {text}."

    def _recalculate(self, rule: Derived) -> str:
        names, made = [self.column(name) for name in rule.columns], {}
        try:
            for name in filter(self._has, names):
                (kind, values, levels), inputs = self._evaluate(rule, name)
                if levels is not None or name not in inputs:
                    raise InputError(f"The formula has to give numbers, and use “{rule.name}”.")
                # A gap stays the gap that it was, which may say that nothing was detected.
                values = np.where(np.isnan(inputs[name]), inputs[name], values)
                made[name] = (kind, values, None), inputs
        except _Lacking as lacking:  # Its columns would pass for the recalculated ones.
            raise InputError(f"It lacks “{lacking}”, which {rule.formula} needs. Add it.") from None

        def find(typed: str) -> str | None:
            return typed if typed == rule.name else self.find(typed)

        if (was := self.scales.of(names[0])) in LOGGED:
            scale, _ = scale_after(rule.formula, find, rule.name, was)
            self.scales.of_made.update(dict.fromkeys(made, scale))
        for name, (column, inputs) in made.items():
            self._store(name, column, inputs)
        return (
            f"Each of {listed(list(map(self._said, names)))} was replaced by {self._written(rule)}."
        )

    def _has(self, name: str) -> bool:
        return name in self.changed or name in self.loaded.table

    def _name_classes(self, rule: ClassNames) -> str:
        name, names = self.column(rule.column), dict(rule.names)
        new = [names.get(label, label) for label in self._alone(name).categories(0)[1]]
        order = list(filter(None, dict.fromkeys([*names.values(), *new])))
        self._relabel(name, new, order if rule.ordered else sorted(order))
        (self.ordered.add if rule.ordered else self.ordered.discard)(name)
        parts = []
        for label in dict.fromkeys(names.values()):
            if (old := [each for each in names if names[each] == label]) != [label]:
                how = "were merged as" if old[1:] else "was renamed"
                parts.append(
                    f"{listed(old, 8)} " + (f"{how} “{label}”" if label else "meant missing")
                )
        if rule.ordered:
            parts.append(f"the classes were ordered {' < '.join(order)}")
        return f"In “{self._said(name)}”, {'; '.join(parts) or 'the values were read as classes'}."

    def _order(self) -> list[str]:
        """A made column follows what it is made from, but does not take over the last place,
        where the outcome is looked for.
        """
        table = self.loaded.table
        places = {name: float(at) for at, name in enumerate(table.names)}
        last = len(places) - len(self.loaded.added) - 1
        for name, inputs in self.made_from.items():
            after = max((places.get(each, 0) for each in inputs), default=0)
            places.setdefault(name, min(int(after), last - 1) + 0.5)
        return sorted(places, key=places.__getitem__)

    def _table(self, order: list[str]) -> Table:
        table, values = self.loaded.table, self.loaded.table.values
        kinds, levels = dict(zip(table.names, table.kinds, strict=True)), {}
        if self.changed:
            sources = [table.position(name) if name in table else 0 for name in order]
            values = block(values, columns=np.array(sources))
        for at, name in enumerate(order):
            its = table.levels.get(table.position(name)) if name in table else None
            if name in self.changed:
                kinds[name], values[:, at], its = self.changed[name]
                if its is not None:
                    its = without_unused(values[:, at], its)
            if its is not None:
                levels[at] = its
        names = tuple(map(self._said, order))
        if len(set(names)) < len(names):
            twice = next(name for name in self.shown.values() if names.count(name) > 1)
            raise InputError(f"There is already a column called “{twice}”. Use another name.")
        return Table(names, tuple(map(kinds.__getitem__, order)), values, levels)

    def finished(self, notes: Mapping[str, Mapping[str, str]]) -> Loaded:
        loaded, said = self.loaded, self._said
        made_from = {said(n): frozenset(map(said, its)) for n, its in self.made_from.items()}
        new = {n: its - self.made_from.keys() for n, its in self.made_from.items() if n not in its}
        of_notes = (name for name, sources in new.items() if sources <= loaded.descriptive)
        is_recalculated = any(name in its for name, its in made_from.items())
        if sequences := loaded.sequences:
            features = tuple(map(said, sequences.features))
            sequences = replace(sequences, column=said(sequences.column), features=features)
        work = Work(
            tuple(self.applied),
            {new: old for old, new in self.shown.items() if new != old},
            made_from,
            frozenset(map(said, self.ordered)),
            notes,
            scales={said(name): scale for name, scale in self.scales.of_made.items()},
        )
        return replace(
            loaded,
            table=self._table(self._order()),
            notices=(*loaded.notices, *self.notices),
            declared={said(name): role for name, role in loaded.declared.items()},
            descriptive=frozenset(map(said, [*loaded.descriptive, *of_notes])),
            measured="" if is_recalculated else loaded.measured,
            added=frozenset(map(said, loaded.added)),
            sequences=sequences,
            work=work,
        )


def without_unused(codes: Floats, levels: Texts) -> Texts:
    """The levels that occur. `codes` are renumbered in place."""
    known = ~np.isnan(codes)
    used, codes[known] = np.unique(codes[known], return_inverse=True)
    return levels.take(used.astype(np.intp))

"""Values that look mistyped. They are only marked: what is wrong is for the user to say."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product, takewhile

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.columns import spread_rows
from mlstudio.core.messages import Notice, counted, listed
from mlstudio.core.notices import NoticeKind
from mlstudio.core.table import Kind, Role, number_text
from mlstudio.readers.loaded import Loaded
from mlstudio.study.editing.rules import ClassNames, MissingCode, TableRules
from mlstudio.study.guesses.profile import OMICS_WIDTH
from mlstudio.study.roles import Roles

_FEWEST_VALUES = 12  # Fewer different ones are codes or doses.
_FAR, _GAP = 4, 2  # In interquartile ranges: from the box, and from the next value.


@dataclass(frozen=True, eq=False)
class Suspect:
    column: str
    value: str
    rows: Ints
    why: str
    better: str = ""  # The likely spelling.

    @property
    def notice(self) -> Notice:
        times = f" ({len(self.rows):,} times)" if self.rows[1:].size else ""
        text = f"“{self.value}” in “{self.column}”{times} {self.why}."
        return Notice(NoticeKind.SUSPECT, text, (self.column,))

    def mended(self, loaded: Loaded, rules: TableRules) -> TableRules:
        """With a rule that gives it the likely spelling, or else takes it as missing."""
        table, column = loaded.table, loaded.work.first_name(self.column)
        if not self.better:
            return replace(rules, missing=(*rules.missing, MissingCode(self.value, (column,))))
        others = (name for name in table.levels[table.position(self.column)] if name != self.value)
        names = (*((name, name) for name in others), (self.value, self.better))
        rule = ClassNames(column, names, self.column in loaded.work.ordered)
        return replace(rules, classes=(*rules.classes, rule))


def suspects(loaded: Loaded, roles: Roles) -> tuple[Suspect, ...]:
    table, found = loaded.table, []
    # Among genes or metabolites, far values and zeros are the biology.
    is_matrix = loaded.turned or len(table.names) - len(table.levels) >= OMICS_WIDTH
    for column, name in enumerate(table.names):
        if roles.of_column[column] in (Role.ID, Role.SUBJECT, Role.IGNORED):
            continue
        values = table.values[:, column]
        if table.kinds[column] is Kind.CATEGORY:
            codes, levels = table.categories(column)
            sizes = np.bincount(codes[codes >= 0], minlength=len(levels))
            for rare, usual in _misspelt(levels, sizes):
                rows, better = np.flatnonzero(codes == rare), levels[usual]
                found.append(Suspect(name, levels[rare], rows, f"may be “{better}”", better))
        elif column not in table.levels and (not is_matrix or name in loaded.descriptive):
            for value, why in () if name in loaded.work.made_from else _odd(values):
                rows = np.flatnonzero(values == value)
                found.append(Suspect(name, number_text(value), rows, why))
    return tuple(found)


def summary(found: tuple[Suspect, ...]) -> list[Notice]:
    if len(found) < 2:
        return [each.notice for each in found]
    columns = tuple(dict.fromkeys(each.column for each in found))
    cells = counted(sum(len(each.rows) for each in found), "value")
    text = f"{cells} in {listed(columns, 3)} look suspect: {found[0].notice.text}"
    return [Notice(NoticeKind.SUSPECT, text, columns)]


def _odd(values: Floats) -> Iterator[tuple[float, str]]:
    """Positive values are judged as logarithms, so that a long tail is not suspect."""
    some = values[spread_rows(len(values), 5000)]
    rest = some[~np.isnan(some) & (some != 0)]
    if len(np.unique(rest)) < _FEWEST_VALUES:
        return
    lower, upper = np.quantile(rest, (0.25, 0.75))
    if not (box := upper - lower):
        return
    usual = f"the middle half runs from {lower:.4g} to {upper:.4g}"
    # Zeros that the other values do not run down to, as a blood pressure of 0.
    is_apart = lower > 1.5 * box and rest.min() > box / 3 and (some == 0).sum() < len(rest)
    if is_apart and (values == 0).any():
        yield 0.0, f"may stand for missing, as {usual}"
    scale, spread = (np.log, np.log(upper / lower)) if rest.min() > 0 else (np.positive, 3 * box)

    def distances(edge: float, tail: Floats) -> Floats:
        with np.errstate(all="ignore"):  # A negative value among positive ones is far.
            return np.nan_to_num(abs(scale(tail) - scale(edge)) / spread, nan=1e9)

    for edge, is_past, sign in ((upper, np.greater, 1), (lower, np.less, -1)):
        # As a logarithm, any value near 0 would be far.
        outer = values[is_past(values, edge + sign * 2 * box)]
        if not (distances(edge, outer := outer[outer != 0]) > _FAR).any():
            continue
        steps = np.sort(np.r_[0, distances(edge, values[is_past(values, edge) & (values != 0)])])
        gaps = np.flatnonzero((np.diff(steps) > _GAP) & (steps[1:] > _FAR))
        far = outer[distances(edge, outer) > steps[gaps[0]]] if len(gaps) else outer[:0]
        # More than a few are a group of their own, such as the patients among the controls.
        if len(far) <= max(1, len(values) // 50):
            for value in np.unique(far)[:20].tolist():
                yield value, f"is far from the rest, as {usual}"


def _misspelt(levels: tuple[str, ...], sizes: Ints) -> Iterator[tuple[int, int]]:
    rare = np.flatnonzero(sizes <= max(2, sizes.sum() // 50)).tolist()[:100]
    for one, other in product(rare, np.argsort(-sizes)[:30].tolist()):
        if sizes[other] >= 3 * sizes[one] and _is_slip(levels[one], levels[other]):
            yield one, other


def _shared(one: str, other: str) -> int:
    return len(list(takewhile(bool, map(str.__eq__, one, other))))


def _is_slip(typed: str, meant: str) -> bool:
    """One small letter more, less, other or swapped, within a word. “Stage II”, “atypical”,
    “CD4+” and “groupB” differ from their neighbours on purpose.
    """
    start = _shared(typed, meant)
    end = _shared(typed[start:][::-1], meant[start:][::-1])
    ours, theirs = typed[start : len(typed) - end], meant[start : len(meant) - end]
    is_swap = len(ours) == 2 and ours == theirs[::-1]
    word = meant[:start].rpartition(" ")[2], meant[start:].partition(" ")[0]
    is_within = (
        bool(word[0]) and len("".join(word)) >= 4 and (end or is_swap or not (ours and theirs))
    )
    letters = ours + theirs
    is_small = (
        letters.isalpha() and (letters.islower() or meant.isupper()) and meant[start - 1].isalpha()
    )
    return bool(is_within and is_small and (is_swap or max(len(ours), len(theirs)) == 1))

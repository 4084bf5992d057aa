"""A quick look at every column, which all the guesses share."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.columns import parts_of, spread_rows
from mlstudio.core.dataset import Grouping
from mlstudio.core.table import Kind, Role
from mlstudio.readers import lexicon
from mlstudio.readers.lexicon import ANSWERS, Hint, hint_of, may_be_personal
from mlstudio.readers.loaded import Loaded

OMICS_WIDTH = 50  # Numeric columns.
LOOKED_AT = 2_000  # Rows.
MOST_BATCHES = 12  # Unless the column's name says that it holds batches.
_CODE = re.compile(r"(\D*)(?:\d[\d_.-]*[A-Za-z]?|(?<=[-_ ])[A-H])")
_DOUBTED = (Hint.BATCH, Hint.PLACE, Hint.REPLICATE, Hint.DATE, Hint.GROUP)


def _summary(columns: Floats) -> Floats:
    """How many values, how many different ones, whether all are whole; lowest, middle, highest."""
    ordered = np.ascontiguousarray(columns.T)
    ordered.sort()
    known = len(columns) - np.isnan(ordered).sum(axis=1)
    distinct = (ordered[:, 1:] > ordered[:, :-1]).sum(axis=1) + (known > 0)
    places = ordered[np.arange(len(ordered)), [0 * known, known // 2, known - 1]]
    return np.vstack([known, distinct, ~(np.floor(ordered) < ordered).any(axis=1), places])


class Profile:
    """Judges a large table by rows spread evenly over it."""

    def __init__(self, loaded: Loaded) -> None:
        self.loaded = loaded
        self.table = table = loaded.table
        self.rows = spread_rows(table.row_count, LOOKED_AT)
        self.is_tall = table.row_count > 10 * LOOKED_AT
        self.numeric = np.ones(len(table.names), bool)
        self.numeric[list(table.levels)] = False
        made = len(loaded.sequences.features) if loaded.sequences else 0
        numbers = int(self.numeric.sum()) - made
        is_turned = loaded.turned and numbers >= len(table.levels) - len(loaded.descriptive)
        self.omics = is_turned or numbers >= max(OMICS_WIDTH, 3 * len(table.levels))
        self._hints: dict[int, Hint] = {}
        parts = parts_of(table.values, self.rows, np.arange(len(table.names)))
        found = np.hstack(list(map(_summary, parts)))
        self.known, self.distinct = found[:2].astype(np.intp)
        self.whole = found[2] > 0  # Whole numbers, and every column that is not a number.
        self._lowest, self._middle, self._highest = found[3:]

    @cached_property
    def measured(self) -> Bools:
        """The genes of an omics matrix. Counts may look like codes, but are none."""
        names = self.table.names
        measured = self.numeric.copy()
        measured[[self.table.position(name) for name in self.loaded.descriptive]] = False
        if self.loaded.turned or Role.FEATURE in self.loaded.declared.values():
            return measured
        if not self.omics or self.whole[measured].sum() < measured.sum() / 2:
            return np.zeros(len(names), bool)
        # What describes the samples stands at either end, or has a telling name.
        measured[:5] = measured[-2:] = False
        return measured & [name[-1:].isdigit() or hint_of(name) is Hint.NONE for name in names]

    @cached_property
    def calls(self) -> set[int]:
        """The markers of a matrix of words, such as genotypes. None is likelier than the rest."""
        levels, layout = self.table.levels, self.loaded.layout
        if len(levels) < OMICS_WIDTH / 2 or not (layout and layout.header_rows):
            return set()
        ends = [] if self.loaded.turned else [*levels][:30] + [*levels][-30:]
        uses = Counter(word for column in set(ends) for word in self.first_levels(column))
        own = (c for c in ends if any(uses[word] < 3 for word in self.first_levels(c)))
        return set(levels) - {*own, *map(self.table.position, self.loaded.descriptive)}

    @cached_property
    def markers(self) -> Bools:
        """Hundreds of calls with names such as rs1234. No guess has to look at each of them."""
        found, names = np.zeros(len(self.numeric), bool), self.table.names
        found[[column for column in self.calls if names[column][-3:].isdigit()]] = True
        found &= self.distinct <= 4
        return found & (found.sum() >= 500)

    @cached_property
    def discrete(self) -> list[int]:
        """The columns that could hold names or codes."""
        return np.flatnonzero(
            self.whole & ~self.measured & ~self.markers & (self.known > 0)
        ).tolist()

    def hint(self, column: int) -> Hint:
        if column not in self._hints:
            name, count = self.table.names[column], self.distinct[column]
            is_personal = may_be_personal(name) and count > max(12, self.known[column] / 10)
            hint = Hint.SUBJECT if is_personal else hint_of(name)
            self._hints[column] = Hint.NONE if self._belies(column, hint) else hint
        return self._hints[column]

    def _belies(self, column: int, hint: Hint) -> bool:
        """Its values are a feature's, whatever its name: the gene KIT, or a month under “date”."""
        name, count = self.table.names[column], self.distinct[column]
        if hint not in _DOUBTED or name in self.loaded.descriptive or "batch" in name.casefold():
            return False
        if hint is Hint.DATE:
            return bool(self.kind(column) is not Kind.DATE and count <= 12 and not self.omics)
        if not self.numeric[column]:
            return hint is not Hint.GROUP and self.holds(column, ANSWERS)
        low, high = self.span(column)
        alike = self.numeric & self.whole & (self._lowest == low) & (self.distinct == count)
        if hint is not Hint.GROUP and low == 0 and high <= 2 and alike.sum() > 3:
            return True
        if not (self.omics and self.is_whole_matrix) or self.is_numbered(column):
            return False
        is_sparse = count > 3 or self._middle[column] == 0
        is_sparse = is_sparse and count > 2 and (low == 0 or hint is Hint.GROUP)
        if hint is Hint.GROUP and sum(each.endswith(name[-6:]) for each in self.table.names) > 3:
            return True  # A custom of the features' names, as with the genera of bacteria.
        is_varied = count > min(12, self.known[column] / 2)
        return bool(is_sparse or is_varied or not self.is_at_edge(column))

    @cached_property
    def is_whole_matrix(self) -> bool:
        """Most measurements are counts or calls, so whole numbers need be no codes."""
        return bool(self.whole[self.numeric].sum() >= self.numeric.sum() / 2)

    @cached_property
    def matrix(self) -> list[int]:
        """The columns that can only be measurements."""
        return np.flatnonzero(self.measured | ~self.whole).tolist()

    @cached_property
    def is_matrix(self) -> bool:
        """Many measurements with a few columns that describe the samples, and no clinical table."""
        others = len(self.discrete) + self.markers.sum() - 2  # An ID and the outcome.
        return bool(self.omics or len(self.matrix) >= max(6, 4 * others))

    def span(self, column: int) -> tuple[float, float]:
        return float(self._lowest[column]), float(self._highest[column])

    def is_numbered(self, column: int) -> bool:
        """1, 2, 3 and so on, or 101, 102, 103, with hardly one left out."""
        low, high = self.span(column)
        # Counts are dense too.
        starts = low == 1 if self.omics and self.is_whole_matrix else low >= 1
        is_dense = starts and high - low < 1.25 * self.distinct[column]
        return bool(self.numeric[column] and self.whole[column] and is_dense)

    def first_levels(self, column: int) -> list[str]:
        levels = self.table.levels.get(column, ())
        return [levels[at] for at in range(min(50, len(levels)))]

    def is_coded(self, column: int) -> bool:
        """As C1, C2 and C3 are, or A1, A2 and B1, or dates."""
        found = [_CODE.fullmatch(level) for level in self.first_levels(column)]
        stems = {each[1] for each in found if each}
        is_coded = bool(found) and all(found) and (len(stems) == 1 or max(map(len, stems)) == 1)
        return is_coded or self.kind(column) is Kind.DATE

    def holds(self, column: int, vocabulary: set[str]) -> bool:
        """Whether most of its values are such words."""
        levels = [level.casefold() for level in self.first_levels(column)]
        found = [re.split(r"[ _-](?=.)|(?=[+-]$)", each)[-1] in vocabulary for each in levels]
        return sum(found) > max(1, len(found) / 2)

    def words(self, column: int) -> list[str]:
        return lexicon.words(self.table.names[column])

    def values(self, column: int) -> Floats:
        """In the rows that are looked at."""
        return self.table.values[self.rows, column]

    def groups(self, column: int) -> Grouping:
        """A group for each value. A sample with no value is a group of its own."""
        return Grouping.by(self.table.names[column], self.table.values[:, column])

    def is_at_edge(self, column: int) -> bool:
        """What describes the samples stands at either end of a matrix."""
        return not 4 < column < len(self.numeric) - 2

    def is_named_as_unit(self, column: int) -> bool:
        return lexicon.head_word(self.table.names[column]) in lexicon.UNITS | lexicon.MATCHED

    def is_flag(self, column: int) -> bool:
        return bool(self.numeric[column]) and self.span(column) == (0, 1)

    def is_worded(self, column: int) -> bool:
        return any(
            len(each) > 2 and not re.search(r"\d", each) for each in self.first_levels(column)
        )

    def reads_as_batches(self, column: int) -> bool:
        """By its name, or because it holds a few dates on which many samples each were taken."""
        count, known = self.distinct[column], self.known[column]
        if self.hint(column) in (Hint.BATCH, Hint.PLACE):
            return bool(1 < count <= known / 2)
        return bool(self.kind(column) is Kind.DATE and 1 < count <= min(MOST_BATCHES, known / 5))

    def is_age_or_sex(self, column: int) -> bool:
        """By its name, but not “sex hormone binding globulin”."""
        name = [w for w in self.words(column) if w not in lexicon.DURATIONS]
        is_named = bool(name) and (name[0] == "age" or name[-1] in lexicon.AGE_AND_SEX)
        return is_named and bool(self.numeric[column] or self.level_count(column) < 9)

    def kind(self, column: int) -> Kind:
        return self.table.kinds[column]

    def level_count(self, column: int) -> int:
        levels = self.table.levels.get(column)
        return int(self.distinct[column]) if levels is None else len(levels)

    def mostly_unique(self, column: int) -> bool:
        if column in self.table.levels:
            known = self.table.row_count * self.known[column] / len(self.rows)
            return bool(self.level_count(column) > 0.75 * known)
        return bool(self.distinct[column] > 0.75 * self.known[column])

    def most_varied(self, among: Sequence[int], count: int) -> Ints:
        """The numeric columns with the most different values, in the table's order."""
        columns = np.array(among, np.intp)
        columns = columns[self.numeric[columns]]
        return np.sort(columns[np.argsort(-self.distinct[columns], kind="stable")[:count]])

    def continuous(self, among: Sequence[int], count: int) -> Ints:
        """Those of the most varied columns that have too many values to be codes or scores."""
        columns = self.most_varied(among, count)
        return columns[self.distinct[columns] >= min(15, len(self.rows) / 2)]

    def describes(self, column: int) -> bool:
        """Whether the column says something about samples, beside a matrix of measurements."""
        if self.table.names[column] in self.loaded.descriptive:
            return True
        return self.omics and not self.numeric[column]

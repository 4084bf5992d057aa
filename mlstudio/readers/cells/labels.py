"""Columns of words: categories, names and dates."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
import polars as pl

from mlstudio.core.arrays import Bools, Ints
from mlstudio.core.columns import strips
from mlstudio.core.messages import Notice, listed
from mlstudio.core.notices import NoticeKind
from mlstudio.core.table import Kind, Texts
from mlstudio.readers.cells.dates import are_dates, read_dates
from mlstudio.readers.cells.vocabulary import (
    MOST_CATEGORIES,
    Encoded,
    each_encoded,
    matching,
    packed,
)
from mlstudio.readers.layout.grid import Grid
from mlstudio.readers.lexicon import LABEL_NAME, SURE_ID_NAME
from mlstudio.readers.spelling import MISSING

_MISSING = re.compile(MISSING)
_GENOTYPE = re.compile(r"(?:([a-z])/?\1[ ;]?)+")  # AA, Aa and aa are three classes.
_ALLELES = re.compile(r"[ACGT]{2}|[AB]{2}")
_CODES = ("-99", "-999", "-9999")  # Missing among words, but perhaps a dose among doses.
_ALSO_NAMES = ("NA", "na", "N/A", "n/a", "-", "missing", "Missing", "null", "Null")


@dataclass(frozen=True)
class LabelRules:
    """By column name."""

    as_written: frozenset[str] = frozenset()
    as_missing: frozenset[str] = frozenset()  # Here NA is never a class.
    unmerged: frozenset[str] = frozenset()
    deposited: frozenset[str] = frozenset()  # From an archive, where n/a means "does not apply".
    spellings: Mapping[str, Sequence[str]] = field(default_factory=dict)  # Of another file.


_SENTENCES = {
    NoticeKind.CLASS_WORD: "Kept “{example}” as a class in {columns}, since it is used like one.",
    NoticeKind.MISSING_WORD: "Took “{example}” as missing in {columns}, and not as a class.",
    NoticeKind.MERGED_CELLS: "Filled each label of {columns} down into the empty cells below it.",
    NoticeKind.LABELS: "Merged labels that differ only in case or spaces, in {columns} "
    "({example}).",
    NoticeKind.DATES: "Dates such as “{example}” in {columns} may be day first or month first. "
    "They are kept as written and sorted as day first.",
}


class LabelReader:
    """Gives columns of words their levels, and writes each cell's level into the grid's numbers."""

    def __init__(self, grid: Grid, names: Sequence[str], rules: LabelRules) -> None:
        self._grid, self._names, self._rules = grid, names, rules
        self.kinds: dict[int, Kind] = {}
        self.levels: dict[int, Texts] = {}
        self._unpacked: dict[int, pl.Series] = {}  # A task cannot make room in shared memory.
        self._found: dict[tuple[int, NoticeKind], str] = {}  # Column and kind of notice -> example.

    def read(self, chosen: Bools) -> None:
        each_encoded(self._read_column, self._grid, chosen)
        self.levels |= {column: packed(texts) for column, texts in self._unpacked.items()}
        self.levels = dict(sorted(self.levels.items()))

    def _read_column(self, encoded: Encoded) -> None:
        column, rows, codes = encoded[:3]
        if self._is_merged(column, rows, codes):
            self._note(NoticeKind.MERGED_CELLS, column, "")
            every = np.arange(len(self._grid.numbers))
            rows, codes = every, codes[np.searchsorted(rows, every, "right") - 1]
        levels = self._shared_levels(encoded._replace(codes=codes))
        cells = self._grid.numbers[:, column]
        if len(rows) < len(cells):
            cells[:] = np.nan
        for part in strips(1, len(rows)):
            places = levels.take(codes[part])
            cells[rows[part]] = np.where(places < 0, np.nan, places)

    def _shared_levels(self, encoded: Encoded) -> Ints:
        """Thousands of columns of genotypes have the same few words, which are judged once."""
        column, _, codes, vocabulary, alike = encoded
        is_used = np.zeros(len(vocabulary), bool)
        is_used[codes] = True
        name, rules = self._names[column], self._rules
        if len(vocabulary) > MOST_CATEGORIES or name in rules.spellings or name in rules.as_written:
            return self._levels(column, codes, vocabulary, is_used)
        if shared := alike.get(key := is_used.tobytes()):
            levels, places, has_gaps = shared
            if np.count_nonzero(places.take(codes) >= 0) >= 2 * len(levels):
                self.kinds[column], self.levels[column] = Kind.CATEGORY, levels
                if has_gaps:
                    self._note(NoticeKind.MISSING_WORD, column, "NA")
                return places
        places = self._levels(column, codes, vocabulary, is_used)
        words = vocabulary.filter(is_used).to_list()
        if self.kinds[column] is Kind.CATEGORY and _leave_no_doubt(words):
            alike[key] = self.levels[column], places, "NA" in words
        return places

    def _levels(self, column: int, codes: Ints, vocabulary: pl.Series, is_used: Bools) -> Ints:
        """Each word's position among the column's levels, or -1."""
        if (count := int(is_used.sum())) > MOST_CATEGORIES:
            texts = vocabulary.filter(is_used)
            probe = texts.gather_every(count // 12).to_list()
        else:
            words = [vocabulary[at] for at in np.flatnonzero(is_used).tolist()]
            probe = words[:: max(1, count // 12)]
        probe = [text for text in probe if not _MISSING.fullmatch(text)]
        if probe and are_dates(probe) and not SURE_ID_NAME.fullmatch(self._names[column]):
            places = self._dates(column, vocabulary.filter(is_used))
        elif count > MOST_CATEGORIES:
            places = self._identifiers(column, texts)
        else:
            counts = np.bincount(codes, minlength=len(is_used))[is_used].tolist()
            places = self._categories(column, dict(zip(words, counts, strict=True)))
        if count == len(vocabulary):
            return places
        levels = np.full(len(vocabulary), -1)
        levels[is_used] = places
        return levels

    def _is_merged(self, column: int, rows: Ints, codes: Ints) -> bool:
        """Each group is named once, at the top of its rows, as merged cells are saved."""
        name, row_count = self._names[column], len(self._grid.numbers)
        if not 2 <= len(rows) <= row_count / 2 or rows[0] or name in self._rules.as_written:
            return False
        sizes = np.diff(rows, append=row_count)
        if column < 3 and np.ptp(sizes) == 0:  # Groups of one size are no accident.
            return bool(np.diff(codes.astype(float)).all())
        are_tops = (sizes > 1).all() and len(set(codes)) == len(codes)
        return bool(are_tops and (column == 0 or LABEL_NAME.fullmatch(name)))

    def fill_merged_numbers(self) -> None:
        """The same for a first column of numbers, such as doses."""
        cells = self._grid.numbers[:, 0]
        if len(cells) < 6 or not np.isnan(cells[1]) or len(self._names) < 2:
            return
        rows = np.flatnonzero(~np.isnan(cells))
        is_even = len(rows) > 1 and np.ptp(np.diff(rows, append=len(cells))) == 0
        if is_even and self._is_merged(0, rows, np.unique(cells[rows], return_inverse=True)[1]):
            self._note(NoticeKind.MERGED_CELLS, 0, "")
            cells[:] = cells[rows].repeat(rows[1])

    def _identifiers(self, column: int, texts: pl.Series) -> Ints:
        known = ~matching(texts, f"^(?:{MISSING})$").to_numpy()
        self.kinds[column], self._unpacked[column] = Kind.TEXT, texts.filter(known)
        places = np.arange(len(texts), dtype=np.int32)
        return places if known.all() else np.where(known, known.cumsum() - 1, -1)

    def _dates(self, column: int, texts: pl.Series) -> Ints:
        written, times, doubtful = read_dates(
            texts.set(texts.str.contains(f"^(?:{MISSING})$"), None)
        )
        order = pl.DataFrame({"time": times, "text": written}).sort("time", "text", nulls_last=True)
        levels = order["text"].drop_nulls().unique(maintain_order=True)
        self.kinds[column], self._unpacked[column] = Kind.DATE, levels
        if doubtful:
            self._note(NoticeKind.DATES, column, doubtful)
        return written.cast(pl.Enum(levels)).to_physical().cast(pl.Int64).fill_null(-1).to_numpy()

    def _categories(self, column: int, counts: dict[str, int]) -> Ints:
        name = self._names[column]
        known = {text: n for text, n in counts.items() if not _MISSING.fullmatch(text)}
        doubtful = [text for text in _ALSO_NAMES if text in counts]
        if (codes := [text for text in _CODES if text in known]) and not any(
            text.lstrip("-")[:1].isdigit() for text in known.keys() - codes
        ):
            known = {text: n for text, n in known.items() if text not in codes}
            doubtful += codes
        classes = [text for text in doubtful if self._is_class(name, text, counts[text], known)]
        known |= {text: counts[text] for text in classes}
        distinct, total = len({spelling_key(text) for text in known}), sum(known.values())
        is_category = (
            distinct <= total / 2 or distinct < min(total, 6) or name in self._rules.spellings
        )
        spelling = {text: text for text in known}
        if is_category:
            if name not in self._rules.unmerged:
                spelling = _one_spelling(known, self._rules.spellings.get(name, ()))
            for text in doubtful:
                self._note(
                    NoticeKind.CLASS_WORD if text in classes else NoticeKind.MISSING_WORD,
                    column,
                    text,
                )
            for text in (text for text, usual in spelling.items() if text != usual):
                self._note(NoticeKind.LABELS, column, f"“{text}” is now “{spelling[text]}”")
        levels = sorted(set(spelling.values()))
        places = {level: place for place, level in enumerate(levels)}
        self.kinds[column] = Kind.CATEGORY if is_category else Kind.TEXT
        self.levels[column] = Texts.of(levels)
        return np.array([places[spelling[text]] if text in known else -1 for text in counts], int)

    def _is_class(self, name: str, word: str, count: int, others: dict[str, int]) -> bool:
        """NA is noradrenaline or North America where it is as common as codes like it."""
        rules = self._rules
        if name in rules.spellings:
            return word in rules.spellings[name]
        if name in rules.as_written or name in rules.as_missing:
            return name in rules.as_written
        if word == "-":
            return any(other.startswith("+") for other in others)
        sizes = sorted(others.values())
        if not sizes or count < max(2, sizes[len(sizes) // 2] / 2):
            return False
        if word.lower() == "n/a":
            return name in rules.deposited
        if word.lower() == "null":  # A genotype.
            return any(re.fullmatch(r"(?i)wt|wild.?type|het\w*", other) for other in others)
        has_twin = any(re.fullmatch(r"[A-Z]{2}", other) for other in others)
        are_genotypes = all(map(_ALLELES.fullmatch, others))
        return (
            word == "NA"
            and not are_genotypes
            and (has_twin or (len(sizes) > 1 and set(sizes) == {count}))
        )

    def _note(self, kind: NoticeKind, column: int, example: str) -> None:
        self._found.setdefault((column, kind), example)

    def notices(self) -> Iterator[Notice]:
        found: dict[NoticeKind, dict[str, str]] = {}
        for column, kind in sorted(self._found, key=lambda note: note[0]):
            found.setdefault(kind, {})[self._names[column]] = self._found[column, kind]
        for kind, examples in found.items():
            example, columns = next(iter(examples.values())), tuple(examples)
            yield Notice(
                kind, _SENTENCES[kind].format(example=example, columns=listed(columns)), columns
            )


@lru_cache(maxsize=4096)  # Thousands of columns of genotypes share a few labels.
def spelling_key(label: str) -> str:
    key = "".join(unicodedata.normalize("NFKC", label).casefold().split()).removesuffix(".")
    return label if len(key) > 1 and _GENOTYPE.fullmatch(key) else key


def _leave_no_doubt(words: list[str]) -> bool:
    """Whether they mean the same however common each is, and whatever the column is called."""
    known = [word for word in words if not _MISSING.fullmatch(word)]
    doubtful = {*_ALSO_NAMES, *_CODES} - ({"NA"} if all(map(_ALLELES.fullmatch, known)) else set())
    are_distinct = len(set(map(spelling_key, known))) == len(known)
    return are_distinct and doubtful.isdisjoint(words) and not are_dates(known)


def _one_spelling(counts: dict[str, int], preferred: Sequence[str]) -> dict[str, str]:
    """For each label, the commonest of those that differ from it only in case or spaces."""
    usual = {spelling_key(text): text for text, _ in reversed(Counter(counts).most_common())}
    if len(usual) == 1 and len(next(iter(usual))) == 1 and min(counts.values()) > 1:
        return {text: text for text in counts}  # The alleles A and a.
    usual |= {spelling_key(text): text for text in preferred}
    return {text: text if text in preferred else usual[spelling_key(text)] for text in counts}

"""A table's sequences, and the families that are so alike that to see one is to see them all."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, log
from typing import Any

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.messages import counted
from mlstudio.core.sequences.letters import Letters, share
from mlstudio.core.table import Texts

WORD = 8
# Of the shorter sequence's words. A fifth is left when about 82% of the letters agree. The higher
# shares are for sequences that all have a part in common, such as an adapter.
_SHARES = (0.2, 0.5, 0.8, np.inf)
_FEWEST_TO_SPLIT = 20
_NEIGHBOURS = 4
_LETTERS_AT_ONCE = 5_000_000


@dataclass(frozen=True, eq=False)
class Families:
    codes: Ints  # From 0, one per sequence.
    share: float  # Of their words, that relatives have in common at least.

    @property
    def loosened(self) -> bool:
        return self.share > _SHARES[0]

    @property
    def description(self) -> str:
        sizes = np.bincount(self.codes)
        text = (
            f"{counted(int(sizes[sizes > 1].sum()), 'sequence')} in "
            f"{counted(int((sizes > 1).sum()), 'family', 'families')} are identical or nearly so, "
            "and each family is kept in one fold."
        )
        if not self.loosened:
            return text
        close = f"share {self.share:.0%} of their words" if self.share < 1 else "are identical"
        return (
            f"Most of the sequences resemble each other, so only those that {close} are kept in "
            "one fold. Scores hold for new sequences that are as similar."
        )


def find_families(sequences: Sequence[str]) -> Families:
    """A relative's relatives are in the family too. An empty sequence has none."""
    distinct = sorted(set(sequences))
    codes, least = _linked(distinct)
    family = dict(zip(distinct, codes.tolist(), strict=True))
    labels = [family[each] if each else -1 - row for row, each in enumerate(sequences)]
    return Families(np.unique(labels, return_inverse=True)[1], least)


def _linked(sequences: Sequence[str]) -> tuple[Ints, float]:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    letters, count = Letters.of(sequences), len(sequences)
    first, second = _candidates(letters)
    alike = _likeness(letters, first, second)
    for least in _SHARES:
        near = alike >= least
        links = coo_array((alike[near], (first[near], second[near])), (count, count))
        codes = connected_components(links, directed=False)[1]
        if count < _FEWEST_TO_SPLIT or np.bincount(codes).max() <= count / 2:
            break
    return codes, least


def _likeness(letters: Letters, first: Ints, second: Ints) -> Floats:
    """For each pair, the words in common as a share of the shorter one's."""
    if not len(first):
        return np.zeros(0)
    # Long sequences would have most short words in common by chance.
    length = max(WORD, _rare_length(4**3 * int(letters.lengths.max())))
    has = _word_sets(letters, length)
    work = np.cumsum(letters.lengths[first] + letters.lengths[second]) // _LETTERS_AT_ONCE
    parts = np.split(np.arange(len(first)), np.flatnonzero(np.diff(work)) + 1)
    common = np.concatenate([(has[first[p]] * has[second[p]]).sum(axis=1) for p in parts])
    places = letters.lengths - length + 1
    return share(common, np.minimum(places[first], places[second]).clip(0))


def _candidates(letters: Letters) -> tuple[Ints, Ints]:
    """Pairs with a rare word in common. Each holder of a word is paired only with the next few,
    so the work grows with the number of letters and not with its square.
    """
    owners, words = letters.words(min(max(WORD, _rare_length(len(letters.codes)) + 1), 15))
    words, owners = np.divmod(_distinct(words * len(letters) + owners), len(letters))
    pairs = [
        (owners[:-step] * len(letters) + owners[step:])[words[:-step] == words[step:]]
        for step in range(1, _NEIGHBOURS + 1)
    ]
    return np.divmod(_distinct(np.concatenate(pairs)), len(letters))


def _word_sets(letters: Letters, length: int) -> Any:
    from scipy.sparse import csr_array

    owners, words = letters.words(length)
    return csr_array((np.ones(len(words), bool), (owners, words)), (len(letters), 4**length))


def _rare_length(letters: int) -> int:
    """The length at which a word occurs once at most, by chance, among so many letters."""
    return ceil(log(max(letters, 1), 4))


def _distinct(numbers: Ints) -> Ints:
    numbers.sort()
    return numbers[np.diff(numbers, prepend=-1) != 0]


@dataclass(frozen=True, eq=False)
class Sequences:
    column: str
    letters: Texts  # One per row: capitals, U for T, and empty where there is none.
    features: tuple[str, ...]  # The columns that were made.
    families: Families

    def of(self, rows: Ints | None) -> Texts:
        return self.letters if rows is None else Texts.of(self.letters[r] for r in rows.tolist())

    def above(self, rows: Ints, others: "Sequences") -> "Sequences":
        """Some of these and then a test file's, only for the families that they form together."""
        letters = [*self.of(rows), *others.letters]
        return Sequences(self.column, Texts.of(letters), (), find_families(letters))

    def in_several_classes(self, classes: Floats) -> tuple[Ints, int]:
        """The rows of such sequences, and how many different ones they hold."""
        met: dict[str, set[float]] = {}
        for sequence, its in zip(self.letters, classes.tolist(), strict=True):
            if sequence and not np.isnan(its):
                met.setdefault(sequence, set()).add(its)
        shared = {sequence for sequence, its in met.items() if len(its) > 1}
        return np.flatnonzero([sequence in shared for sequence in self.letters]), len(shared)

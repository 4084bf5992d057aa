"""Many sequences as one array, so that their words are found all at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlstudio.core.arrays import Floats, Ints

BASES = "ACGU"
UNSURE = len(BASES)  # The code of every other letter.
_CODES = np.full(256, UNSURE, np.uint8)
_CODES[list(BASES.encode())] = range(len(BASES))


@dataclass(frozen=True, eq=False)
class Letters:
    """Each sequence is followed by one unsure letter, so no word runs on into the next."""

    codes: Ints
    lengths: Ints

    @classmethod
    def of(cls, sequences: Sequence[str]) -> "Letters":
        joined = np.frombuffer("".join(f"{each} " for each in sequences).encode(), np.uint8)
        return cls(_CODES[joined], np.array([len(each) for each in sequences], np.int64))

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def owners(self) -> Ints:
        """For each letter, the position of its sequence."""
        return np.repeat(np.arange(len(self)), self.lengths + 1)

    def ahead(self, steps: int) -> Ints:
        """For each letter, the one so many places on."""
        return np.pad(self.codes, (0, steps), constant_values=UNSURE)[steps:]

    def words(self, length: int) -> tuple[Ints, Ints]:
        """The sequence and the alphabetical number of each word that has no unsure letter."""
        numbers, sure = np.zeros(len(self.codes), np.int64), np.ones(len(self.codes), bool)
        for step in range(length):
            letters = self.ahead(step)
            numbers <<= 2
            numbers += letters
            sure &= letters != UNSURE
        return self.owners[sure], numbers[sure]

    def matches(self, motif: str) -> Ints:
        """How often each sequence holds a motif, written in IUPAC's letters."""
        from Bio.Data.IUPACData import ambiguous_rna_values

        found = self.codes != UNSURE
        for step, letter in enumerate(motif):
            allowed = np.array([*(base in ambiguous_rna_values[letter] for base in BASES), False])
            found &= allowed[self.ahead(step)]
        return np.bincount(self.owners[found], minlength=len(self))

    @cached_property
    def gc_share(self) -> Floats:
        return share(self.matches("S"), self.matches("N"))


def tally(owners: Ints, kinds: Ints, count: int, kind_count: int) -> Ints:
    """Sequences by kinds: how often each kind occurs in each."""
    cells = np.bincount(owners * kind_count + kinds, minlength=count * kind_count)
    return cells.reshape(count, kind_count)


def share(part: Floats | Ints, whole: Floats | Ints) -> Floats:
    """0 where there is nothing to divide by."""
    return part / np.where(whole == 0, np.inf, whole)

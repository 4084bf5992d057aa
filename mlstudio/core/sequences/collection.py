"""A table's sequences, kept beside the features that were made of them."""

from dataclasses import dataclass

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.sequences.families import Families, find_families
from mlstudio.core.table import Texts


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

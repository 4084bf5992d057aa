"""The part of a table that an analysis sees."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.columns import each_strip
from mlstudio.core.measurement import Measurement, is_reference_gene, is_undetected
from mlstudio.core.messages import Notice
from mlstudio.core.outcome import Outcome
from mlstudio.core.table import Role, Texts


@dataclass(frozen=True, eq=False)
class Features:
    """Samples by features before any preparation, with NaN for a missing cell."""

    names: tuple[str, ...]
    values: Floats
    # A categorical feature's values are positions in its levels.
    levels: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    measured: str = Measurement.PLAIN
    sequences: Texts | None = None  # Of each sample, where features were made of them.
    qc: Floats | None = None  # The same features in the pooled QC injections, which are no samples.
    unchosen: int = 0  # How many more numeric columns the user has left out.
    classes: Floats | None = None  # Of the samples. A step may look at its training samples' only.
    quantity: Floats | None = None  # Likewise of an outcome that is a number.
    # Among Ct values: the features that were calculated or are no genes, and so are not normalised.
    exempt: frozenset[str] = frozenset()
    not_cycles: frozenset[str] = frozenset()  # Those of them that measure something else.

    @cached_property
    def numeric(self) -> Ints:
        """The positions of the features that are numbers."""
        return np.delete(np.arange(len(self.names)), list(self.levels))

    @cached_property
    def references(self) -> Ints:
        """The positions of the usual reference genes."""
        names = self.names
        raw = (at for at in self.numeric.tolist() if names[at] not in self.exempt)
        return np.array([at for at in raw if is_reference_gene(names[at])], np.intp)

    @cached_property
    def has_undetected(self) -> bool:
        return any(each_strip(lambda part: is_undetected(self.values[:, part]).any(), self.values))

    def named(self, positions: Ints) -> tuple[str, ...]:
        return tuple(map(self.names.__getitem__, positions.tolist()))


@dataclass(frozen=True, eq=False)
class Grouping:
    """Samples that belong together, such as those of one subject or one batch."""

    name: str  # The column, or a few words on how the groups were found.
    codes: Ints  # From 0, one per sample.
    levels: tuple[str, ...]  # Empty for subjects, which may be a million and need no names.

    @classmethod
    def by(cls, name: str, labels: Floats | Ints) -> "Grouping":
        """A group for each label. Every missing label is a group of its own."""
        return cls(name, np.unique(labels, return_inverse=True, equal_nan=False)[1], ())

    @property
    def count(self) -> int:
        return int(self.codes.max()) + 1

    def of(self, positions: Ints) -> "Grouping":
        """The grouping of some samples, without the groups that have none of them."""
        present, codes = np.unique(self.codes[positions], return_inverse=True)
        return Grouping(self.name, codes, self.levels and tuple(self.levels[i] for i in present))

    def joined(self, other: "Grouping") -> "Grouping":
        """Groups become one where they share a group of `other`."""
        labels = self.codes
        while True:
            before = labels
            for codes in (other.codes, self.codes):
                lowest = np.full(len(codes), len(codes))
                np.minimum.at(lowest, codes, labels)
                labels = lowest[codes]
            if (labels == before).all():
                return Grouping.by(self.name, labels)

    def varying(self, values: Floats) -> Bools:
        """Per group, whether its samples differ in `values`."""
        lowest, highest = np.full(self.count, np.inf), np.full(self.count, -np.inf)
        np.fmin.at(lowest, self.codes, values)
        np.fmax.at(highest, self.codes, values)
        return highest > lowest

    def pairs(self, values: Floats) -> bool:
        """Whether this is a paired design: most groups were measured under several outcomes."""
        return bool(self.varying(values).mean() > 0.5)


@dataclass(frozen=True, eq=False)
class Term:
    """A column that tests adjust for: a block, a batch, the run order or a covariate."""

    name: str
    values: Floats  # One per sample: a number, or a position in `levels`. NaN where missing.
    levels: tuple[str, ...] = ()
    role: Role = Role.COVARIATE

    def of(self, positions: Ints) -> "Term":
        return replace(self, values=self.values[positions])


@dataclass(frozen=True, eq=False)
class Dataset:
    features: Features
    rows: Ints  # Each sample's stable row id in the table, ascending.
    outcome: Outcome | None = None
    # The independent units: those that the outcome was assigned to, or the blocks that pair them.
    subjects: Grouping | None = None
    batches: Grouping | None = None
    # What the guards did, and why a score on these data would be too good.
    notices: tuple[Notice, ...] = ()
    adjusted: tuple[Term, ...] = ()
    rivals: tuple[Term, ...] = ()  # Columns, adjusted for or not, that could explain a score.

    @property
    def paired(self) -> bool:
        return bool(self.subjects and self.outcome and self.subjects.pairs(self.outcome.values))

"""What the guesses of units and of terms share: the design so far, and how a column lies in it.

A column is read by how it lies across the outcome and by what it does to the features. Its name
and the look of its values only break ties.
"""

from collections.abc import Sequence

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.dataset import Grouping, Term
from mlstudio.core.table import Role
from mlstudio.readers import lexicon
from mlstudio.readers.lexicon import Hint
from mlstudio.study.guesses.draft import Draft
from mlstudio.study.guesses.likeness import LIKELY, Factor, Likeness, Shift
from mlstudio.study.roles import ADJUSTED

MOST_COLUMNS = 40  # Where there are more, they are findings and answers, and not bookkeeping.
_FINDINGS = (Hint.OUTCOME, Hint.GROUP, Hint.COVARIATE, Hint.RESPONSE)


class Design:
    """`outcome` has a class or a quantity for each row, or NaN."""

    def __init__(self, draft: Draft, outcome: Floats, has_classes: bool) -> None:
        self.draft, self.profile = draft, draft.profile
        self.table, self.roles = draft.table, draft.roles
        self.outcome, self.has_classes = outcome, has_classes
        self.known = np.flatnonzero(~np.isnan(outcome))
        self.likeness = Likeness(draft.profile, draft.features(), outcome, has_classes)
        self.subjects: Grouping | None = None
        self.units: list[Grouping] = []  # The narrower ones, within the subjects.
        self.broad: list[int] = []  # The columns that shift many features, whatever they are.

    def candidates(self) -> list[int]:
        """The columns that may be part of it. What the user gave a role is left alone."""
        draft, profile = self.draft, self.profile
        columns = [
            column
            for column in draft.describing
            if self.roles.get(column) in (None, Role.ID, Role.BATCH)
            and (column not in draft.settled or self.roles[column] is Role.BATCH)
            and (profile.whole[column] or profile.is_age_or_sex(column))
            and not (draft.choices.batch == "" and profile.reads_as_batches(column))
        ]
        is_survey = profile.is_tall and not profile.is_matrix
        if len(columns) > MOST_COLUMNS or is_survey or draft.loaded.sequences:
            return [c for c in columns if self._is_announced(c) or profile.is_age_or_sex(c)]
        return columns

    def grouping(self, columns: Sequence[int]) -> list[int]:
        """Those that make groups, the narrowest first."""
        grouped = sorted(filter(self._makes_groups, columns), key=self.profile.level_count)[::-1]
        if self.profile.is_tall:  # A draw of the rows rules most columns out.
            return [c for c in grouped if self._is_announced(c) or self._moves(c)]
        return grouped

    def _is_announced(self, column: int) -> bool:
        return column in self.roles or self.is_unit_word(column)

    def widen(self, groups: Grouping) -> None:
        if self.subjects:
            self.units.append(self.subjects)
        self.subjects = groups.joined(self.subjects) if self.subjects else groups

    def term(self, column: int, role: Role) -> Term:
        """Samples with no block or batch given make up one of their own."""
        name, are_groups = self.table.names[column], role in (Role.BLOCK, Role.BATCH)
        is_number = self.profile.numeric[column] and self.profile.distinct[column] > 2
        if role is Role.ORDER or (is_number and not are_groups):
            return Term(name, np.array(self.table.values[:, column], float), (), role)
        codes, levels = self.table.categories(column)
        values = np.where(codes < 0, np.nan, codes)
        if are_groups and (codes < 0).any():
            values, levels = np.nan_to_num(values, nan=len(levels)), (*levels, "not given")
        return Term(name, values, levels, role)

    def adjusted(self) -> tuple[Term, ...]:
        terms = [self.term(c, role) for c, role in sorted(self.roles.items()) if role in ADJUSTED]
        return tuple(sorted(terms, key=lambda term: ADJUSTED.index(term.role)))

    def _makes_groups(self, column: int) -> bool:
        profile = self.profile
        if profile.mostly_unique(column) or lexicon.is_run_order(profile.words(column)):
            return False
        return bool(profile.whole[column] and profile.distinct[column] > 1)

    def _moves(self, column: int) -> bool:
        codes = np.abs(np.nan_to_num(self.table.values[:, column])).astype(np.intp)
        return self.likeness.of(codes, apart_from=column).z > LIKELY

    def is_paired(self) -> bool:
        return bool(self.subjects and self.subjects.pairs(self.outcome))

    def shift(self, column: int, factor: Factor, *given: Factor) -> Shift:
        """Beyond what is adjusted for already, and counted in subjects if it keeps to them."""
        name, subjects = self.table.names[column], self.subjects
        others = [factor_of(term) for term in self.adjusted() if term.name != name]
        keeps = subjects and not subjects.varying(factor.astype(float)).any()
        if subjects and not keeps:
            others.append(subjects.codes)
        units = subjects.codes if subjects and keeps else None
        return self.likeness.of(factor, [*others, *given], units, column)

    def is_unit_word(self, column: int) -> bool:
        """And its values bear that out, as those of “twin: yes” or years of “exp” do not."""
        profile = self.profile
        if not profile.is_named_as_unit(column) or profile.is_flag(column):
            return False
        groups = profile.groups(column).of(self.known)
        sizes = np.bincount(groups.codes)
        is_nested = not groups.varying(self.outcome[self.known]).any()
        is_laid_out = profile.is_matrix or is_nested or sizes.std() < sizes.mean() / 2
        return bool(is_laid_out) and not profile.holds(column, lexicon.ANSWERS)

    def is_named(self, column: int) -> bool:
        return self.is_unit_word(column) or self.roles.get(column) is Role.BATCH

    def is_finding(self, column: int) -> bool:
        profile = self.profile
        if self.is_named(column):
            return False
        is_named = not lexicon.BIOLOGY.isdisjoint(profile.words(column))
        is_answer = profile.holds(column, lexicon.ANSWERS) or profile.holds(column, lexicon.SEXES)
        # Batches have names of their own, where gradings share a scale.
        own, others = profile.first_levels(column), (c for c in self.table.levels if c != column)
        is_graded = profile.is_worded(column) and own in map(profile.first_levels, others)
        return is_named or is_answer or is_graded or profile.hint(column) in _FINDINGS

    def biology(self, column: int) -> tuple[str, Role]:
        return "It is biology", Role.ANNOTATION if self.profile.describes(column) else Role.FEATURE


def factor_of(term: Term) -> Factor:
    if not term.levels:
        return term.values
    return np.nan_to_num(term.values, nan=len(term.levels)).astype(np.intp)

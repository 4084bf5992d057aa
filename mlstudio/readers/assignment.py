"""Giving each column its role: the user's choices, then the format's word, then the guesses."""

from collections.abc import Iterable, Sequence

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.dataset import Grouping
from mlstudio.core.messages import InputError, Notice, counted, listed
from mlstudio.core.table import Kind, Table
from mlstudio.readers import outcomes, subjects
from mlstudio.readers.column_names import Hint
from mlstudio.readers.identifiers import is_identifier
from mlstudio.readers.leaks import find_leaks
from mlstudio.readers.loaded import Loaded
from mlstudio.readers.profile import Profile
from mlstudio.readers.roles import Role, RoleChoices, Roles

MOST_CATEGORIES = 100


def assign_roles(loaded: Loaded, choices: RoleChoices) -> Roles:
    assignment = _Assignment(loaded, choices)
    assignment.set_aside_identifiers()
    outcome, classes = assignment.choose_outcome()
    y = loaded.table.values[:, outcome] if outcome is not None and classes else None
    batches = assignment.choose_batches()
    found = assignment.choose_subjects(y)
    assignment.set_aside_descriptions()
    if y is not None:
        assignment.set_aside_leaks(y)
    found = assignment.add_copies(found)
    return Roles(
        assignment.finished(),
        outcome,
        assignment.identifier(),
        classes,
        _positive(loaded.table, outcome, classes, choices.positive),
        tuple(assignment.notices),
        found,
        batches,
    )


def _positive(
    table: Table, outcome: int | None, classes: Sequence[str], chosen: str | None
) -> str | None:
    if outcome is not None and classes:
        name = table.names[outcome]
        return (
            outcomes.find_class(classes, chosen, name)
            if chosen
            else outcomes.guess_positive(classes)
        )
    if chosen:
        raise InputError(
            f"“{chosen}” cannot be the positive class, as there is no outcome with classes. "
            "Choose the column that holds the classes as the outcome."
        )
    return None


class _Assignment:
    """Roles as far as they are settled. Each guess looks only at the columns still free."""

    def __init__(self, loaded: Loaded, choices: RoleChoices) -> None:
        self.table = table = loaded.table
        self.declared = loaded.declared
        self.choices = choices
        self.profile = Profile(loaded)
        self.notices: list[Notice] = []
        named = {
            Role.BATCH: choices.batch,
            Role.SUBJECT: choices.subject,
            Role.OUTCOME: choices.outcome,
        }
        # A declared feature is still subject to the guards.
        self.roles = {
            table.position(name): Role.ANNOTATION if named.get(role) is not None else role
            for name, role in loaded.declared.items()
            if role is not Role.FEATURE
        }
        self.roles |= {table.position(name): Role.FEATURE for name in choices.only_features or ()}
        self.roles |= {table.position(name): role for name, role in choices.roles}
        self.roles |= {table.position(name): role for role, name in named.items() if name}
        if choices.outcome and any(
            name and table.position(name) == table.position(choices.outcome)
            for name in (choices.subject, choices.batch)
        ):
            raise InputError(
                f"“{choices.outcome}” cannot be the outcome and also the subject or the batch. "
                "Choose another column for one of them."
            )

    def having(self, role: Role) -> list[int]:
        return sorted(column for column, its in self.roles.items() if its is role)

    def free(self, columns: Iterable[int]) -> list[int]:
        return [column for column in columns if column not in self.roles]

    def hinted(self, *hints: Hint) -> list[int]:
        return [c for c in self.free(self.profile.discrete) if self.profile.hint(c) in hints]

    def features(self) -> list[int]:
        if self.choices.only_features is not None:
            return self.having(Role.FEATURE)
        columns = range(len(self.table.names))
        return [c for c in columns if self.roles.get(c, Role.FEATURE) is Role.FEATURE]

    def set_aside(self, columns: Sequence[int], role: Role, kind: str = "", text: str = "") -> None:
        """`text` has `{}` where the columns' names go."""
        self.roles |= dict.fromkeys(columns, role)
        if columns and kind and self.choices.only_features is None:
            names = tuple(self.table.names[column] for column in columns)
            self.notices.append(Notice(kind, text.replace("{}", listed(names)), names))

    def set_aside_identifiers(self) -> None:
        found = [c for c in self.free(self.profile.discrete) if is_identifier(self.profile, c)]
        self.set_aside(found, Role.ID)
        # That names are no measurements goes without saying; with numbers it does not.
        numbers = [column for column in found if self.profile.numeric[column]]
        verb = (
            "numbers the samples, so it is not a feature"
            if len(numbers) == 1
            else "number the samples, so they are not features"
        )
        self.set_aside(numbers, Role.ID, "identifier", f"{{}} {verb}.")

    def identifier(self) -> int | None:
        """The ID column that best tells samples apart, preferring names to numbers."""
        profile = self.profile
        return max(
            self.having(Role.ID),
            key=lambda c: (profile.mostly_unique(c), not profile.numeric[c], profile.distinct[c]),
            default=None,
        )

    def choose_outcome(self) -> tuple[int | None, tuple[str, ...]]:
        outcome = next(iter(self.having(Role.OUTCOME)), None)
        if outcome is None and self.choices.outcome is None:
            free = self.free(range(len(self.table.names)))
            outcome = outcomes.guess_outcome(self.profile, free)
        if outcome is None:
            return None, ()
        self.set_aside(self.having(Role.OUTCOME), Role.ANNOTATION)
        self.roles[outcome] = Role.OUTCOME
        return outcome, self._classes(outcome)

    def _classes(self, outcome: int) -> tuple[str, ...]:
        profile, name = self.profile, self.table.names[outcome]
        if np.isnan(self.table.values[:, outcome]).all():
            raise InputError(f"“{name}” is empty, so it cannot be the outcome. Choose another.")
        if profile.numeric[outcome]:
            quantity = self.choices.numeric_outcome
            if quantity is None:
                coded = outcomes.holds_codes(profile, outcome) or profile.distinct[outcome] <= 2
                quantity = not (coded or self.choices.positive)
            if quantity:
                return ()
        if profile.level_count(outcome) > outcomes.MOST_CLASSES:
            raise InputError(
                f"“{name}” has over {outcomes.MOST_CLASSES} different values, too many for "
                "classes. Choose a column of groups, or of numbers, as the outcome."
            )
        return self.table.categories(outcome)[1]

    def choose_batches(self) -> Grouping | None:
        profile = self.profile
        found = self.having(Role.BATCH)
        if not found and self.choices.batch is None:
            found = [
                column
                for column in self.hinted(Hint.BATCH, Hint.PLACE)
                if profile.level_count(column) > 1
                and 2 * profile.distinct[column] <= profile.known[column]
            ]
        if not found:
            return None
        self.set_aside(found, Role.ANNOTATION)
        column = max(found, key=self._confounding)
        self.roles[column] = Role.BATCH
        codes, levels = self.table.categories(column)
        if (codes < 0).any():
            codes, levels = np.where(codes < 0, len(levels), codes), (*levels, "not given")
        name = self.table.names[column]
        text = f"“{name}” puts the samples in {counted(len(levels), 'batch', 'batches')}, so it is not a feature."
        self.notices.append(Notice("batch", text, (name,)))
        return Grouping(name, codes, levels)

    def _confounding(self, column: int) -> float:
        """Of several batch columns, the one that follows the outcome most closely matters most."""
        outcome = self.having(Role.OUTCOME)
        if not outcome or self.profile.level_count(outcome[0]) > outcomes.MOST_CLASSES:
            return 0
        values = self.table.values[self.profile.rows]
        a, b = (np.unique(values[:, c], return_inverse=True)[1] for c in (column, outcome[0]))
        counts = np.zeros((a.max() + 1, b.max() + 1))
        np.add.at(counts, (a, b), 1)
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(a)
        return float(((counts - expected) ** 2 / expected).sum() - a.max() * b.max())

    def choose_subjects(self, y: Floats | None) -> Grouping | None:
        if self.choices.subject == "":
            self.set_aside(self.hinted(Hint.SUBJECT), Role.ID)
            return None
        found = self._subjects_in_a_column(y) or self._subjects_in_identifiers(y)
        if found is None or found.count == self.table.row_count:
            return None
        design = (
            ", each under several outcomes (a paired design)"
            if y is not None and found.pairs(y)
            else ""
        )
        text = (
            f"“{found.name}” shows that the {self.table.row_count:,} samples come from "
            f"{counted(found.count, 'subject')}{design}, so each subject’s samples are kept together."
        )
        self.notices.append(Notice("subjects", text, (found.name,)))
        return found

    def _subjects_in_a_column(self, y: Floats | None) -> Grouping | None:
        profile = self.profile
        found = self.having(Role.SUBJECT)
        named = self.hinted(Hint.SUBJECT)
        # "Patient: yes or no" and "animal: cat or dog" are categories.
        named = [column for column in named if profile.level_count(column) >= 3]
        self.set_aside(named, Role.ID)
        found = (
            found
            or named
            or [
                column
                for column in self.hinted(Hint.NONE, Hint.ID)
                if not profile.numeric[column] and self._reads_as_subjects(column, y)
            ]
        )
        if not found:
            return None
        column = min(found, key=profile.level_count)
        self.roles[column] = Role.SUBJECT
        return subjects.grouping_by(self.table, column)

    def _reads_as_subjects(self, column: int, y: Floats | None) -> bool:
        profile = self.profile
        if profile.kind(column) is Kind.DATE:
            return False
        if (
            y is not None
            and profile.describes(column)
            and subjects.pairs_samples(profile, column, y)
        ):
            return True
        return subjects.are_codes(profile, column, y)

    def _subjects_in_identifiers(self, y: Floats | None) -> Grouping | None:
        profile = self.profile
        by_name = sorted(self.having(Role.ID), key=lambda c: profile.hint(c) is not Hint.SUBJECT)
        for column in by_name:
            if found := subjects.in_identifiers(profile, column, y):
                return found
        return None

    def set_aside_descriptions(self) -> None:
        profile, names = self.profile, self.table.names
        texts = self.free(self.table.levels)
        texts = [
            c
            for c in texts
            if self.declared.get(names[c]) is not Role.FEATURE
            or profile.kind(c) is not Kind.CATEGORY
        ]
        self.set_aside([c for c in texts if profile.level_count(c) < 2], Role.IGNORED)
        remarks = [
            column
            for column in self.free(texts)
            if profile.kind(column) is not Kind.CATEGORY
            or profile.level_count(column) > MOST_CATEGORIES
            or profile.hint(column) in (Hint.REMARK, Hint.ID)
        ]
        self.set_aside(remarks + self.hinted(Hint.DATE, Hint.REPLICATE), Role.ANNOTATION)
        sheet = [self.table.position(name) for name in profile.loaded.descriptive]
        described = [c for c in self.free({*texts, *sheet}) if profile.describes(c)]
        if profile.omics:
            described += self.hinted(Hint.COVARIATE, Hint.SERIES, Hint.GROUP, Hint.OUTCOME)
        self.set_aside(described, Role.ANNOTATION)

    def set_aside_leaks(self, y: Floats) -> None:
        leaks = find_leaks(self.profile, self.free(self.features()), y)
        rest = (
            "alone gives the outcome away, so it is"
            if len(leaks) == 1
            else "each give the outcome away, so they are"
        )
        text = f"{{}} {rest} left out until you confirm that this is a real measurement."
        self.set_aside(leaks, Role.ANNOTATION, "outcome-leak", text)

    def add_copies(self, found: Grouping | None) -> Grouping | None:
        if self.choices.subject == "":
            return None
        columns = range(len(self.table.names))
        measured = [c for c in columns if self.roles.get(c, Role.FEATURE) is Role.FEATURE]
        if not (copies := subjects.find_copies(self.profile, measured)):
            return found
        together = subjects.joined(found, copies) if found else copies
        if not found or together.count < found.count:
            count = self.table.row_count - copies.count
            text = f"{counted(count, 'sample is a copy', 'samples are copies')} of another, so the copies are kept together."
            self.notices.append(Notice("subjects", text))
        return together

    def finished(self) -> tuple[Role, ...]:
        rest = Role.FEATURE if self.choices.only_features is None else Role.IGNORED
        return tuple(self.roles.get(column, rest) for column in range(len(self.table.names)))

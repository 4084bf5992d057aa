"""The roles while they are worked out: the user's choices, the format's word, then the guesses."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from mlstudio.core.messages import InputError, Notice, Reply, listed
from mlstudio.core.notices import NoticeKind
from mlstudio.core.table import Role
from mlstudio.readers.lexicon import Hint
from mlstudio.readers.loaded import Loaded
from mlstudio.study.guesses.profile import Profile
from mlstudio.study.roles import RoleChoices


class Draft:
    """Roles as far as they are settled. Each guess looks only at the columns still free."""

    def __init__(self, loaded: Loaded, choices: RoleChoices) -> None:
        self.loaded, self.table, self.choices = loaded, loaded.table, choices
        self.columns = range(len(self.table.names))
        self.profile = Profile(loaded)
        self.settled = _settled(loaded, choices)
        self.roles = dict(self.settled)
        self.notices: list[Notice] = []
        self.by_name: list[int] = []  # Columns that would be features under another name.

    @cached_property
    def describing(self) -> list[int]:
        """The columns that may describe samples: codes and words, and numbers at either end."""
        profile, edges = self.profile, {*self.columns[:30], *self.columns[-10:]}
        edges |= set(map(self.table.position, self.loaded.descriptive))
        codes = profile.discrete if len(profile.discrete) < 500 else []  # Else they are genotypes.
        return sorted({*codes, *(c for c in edges if not profile.measured[c])})

    def having(self, role: Role) -> list[int]:
        return sorted(column for column, its in self.roles.items() if its is role)

    def free(self, columns: Iterable[int]) -> list[int]:
        return [column for column in columns if column not in self.roles]

    def features(self) -> list[int]:
        return self.free(self.columns) + self.having(Role.FEATURE)

    def hinted(self, *hints: Hint) -> list[int]:
        return [c for c in self.free(self.profile.discrete) if self.profile.hint(c) in hints]

    def give(self, columns: Sequence[int], role: Role) -> None:
        self.roles |= dict.fromkeys(columns, role)

    def give_by_name(self, columns: Sequence[int], role: Role) -> None:
        self.by_name += [c for c in self.free(columns) if not self.profile.describes(c)]
        self.give(columns, role)

    def tell(self, kind: NoticeKind, columns: Sequence[int], of_one: str, of_many: str) -> None:
        """Say why columns are not features, unless the user listed the features anyway."""
        if columns and self.choices.only_features is None:
            names = tuple(self.table.names[column] for column in columns)
            text = f"{listed(names)} {of_one if len(names) == 1 else of_many}."
            self.notices.append(Notice(kind, text, names))

    def ask(
        self, kind: NoticeKind, columns: Sequence[int], text: str, *answers: tuple[str, Role]
    ) -> None:
        """About the role of some columns."""
        names = tuple(self.table.names[column] for column in columns)
        replies = tuple(
            Reply(label, "role", tuple((name, str(role)) for name in names))
            for label, role in answers
        )
        self.notices.append(Notice(kind, f"{listed(names)} {text}", names, replies))


def _settled(loaded: Loaded, choices: RoleChoices) -> dict[int, Role]:
    position = loaded.table.position
    single = {
        Role.TIME: choices.time,
        Role.BATCH: choices.batch,
        Role.SUBJECT: choices.subject,
        Role.OUTCOME: choices.outcome,
    }
    taken = [position(name) for name in single.values() if name]
    if choices.outcome and taken.count(taken[-1]) > 1:
        raise InputError(
            f"“{choices.outcome}” cannot be the outcome and also the subject or the batch. "
            "Choose another column for one of them."
        )
    # A declared feature stays free, and so subject to the guards.
    roles: dict[int, Role] = {
        position(name): role if single.get(role) is None else Role.ANNOTATION
        for name, role in loaded.declared.items()
        if role is not Role.FEATURE and not (role is Role.OUTCOME and _is_empty(loaded, name))
    }
    if loaded.sequences:
        made = Role.FEATURE if choices.only_features is None else Role.IGNORED
        roles |= dict.fromkeys(map(position, loaded.sequences.features), made)
    roles |= {position(name): Role.FEATURE for name in choices.only_features or ()}
    roles |= {position(name): Role.COVARIATE for name in choices.covariates or ()}
    roles |= {position(name): role for name, role in choices.roles}
    return roles | {position(name): role for role, name in single.items() if name}


def _is_empty(loaded: Loaded, name: str) -> bool:
    levels = loaded.table.levels.get(loaded.table.position(name))
    return levels is not None and not len(levels)

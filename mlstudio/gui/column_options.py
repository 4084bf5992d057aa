"""A table's columns as the options of a chooser."""

from functools import lru_cache

from mlstudio.core.table import Table
from mlstudio.readers.roles import Role, Roles

Options = tuple[tuple[str, str], ...]
_NAMING_ROLES = (Role.ID, Role.IGNORED)


@lru_cache(maxsize=4)
def column_options(table: Table, roles: Roles, none: str) -> Options:
    """The likeliest first: what describes the samples, then features, then names and the rest."""

    def rank(column: int) -> int:
        role = roles.of_column[column]
        return 2 if role in _NAMING_ROLES else role is Role.FEATURE and column not in table.levels

    names = (table.names[column] for column in sorted(range(len(table.names)), key=rank))
    return (("", none), *((name, name) for name in names))


@lru_cache(maxsize=2)
def name_options(names: tuple[str, ...]) -> Options:
    return tuple((name, name) for name in names)

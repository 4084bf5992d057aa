"""Where the rows of a file have gone after it was changed."""

from collections import Counter
from collections.abc import Hashable

import numpy as np

from mlstudio.core.arrays import Ints
from mlstudio.core.table import Table
from mlstudio.readers.loaded import Loaded
from mlstudio.study.assignment import assign_roles
from mlstudio.study.roles import RoleChoices


def new_places(before: Loaded, after: Loaded) -> Ints:
    """Each old row's new place, or -1: by its ID, or else by its cells and its neighbours."""
    old, new = before.table, after.table
    shared = [name for name in old.names if name in new]
    identifier = assign_roles(before, RoleChoices()).identifier
    by_id = identifier is not None and old.names[identifier] in new
    if identifier is not None and by_id:
        ids = old.values[:, identifier]
        # Row numbers are written afresh after sorting, and repeated IDs name subjects.
        is_count = identifier not in old.levels and (np.diff(ids) == 1).all()
        by_id = len(np.unique(ids)) == len(ids) and not is_count
        shared = [
            n for n in shared if (n == old.names[identifier]) == by_id or not (by_id or is_count)
        ]
    rows = {key: row for row, key in enumerate(_keys(new, shared))}
    places = np.array([rows.get(key, -1) for key in _keys(old, shared)])
    free = set(range(new.row_count)) - set(places.tolist())
    for row in () if by_id else np.flatnonzero(places < 0).tolist():
        # A row with a mended cell still follows the row that it followed.
        place = int(places[row - 1]) + 1 if row else 0
        if place in free and _agreement(old, row, new, place, shared) >= 0.5:
            places[row] = place
            free.remove(place)
    return places


def _agreement(old: Table, row: int, new: Table, place: int, names: list[str]) -> float:
    same = [old.text(row, old.position(n)) == new.text(place, new.position(n)) for n in names]
    return sum(same) / max(len(same), 1)


def _keys(table: Table, names: list[str]) -> list[Hashable]:
    """Equal rows are told apart by which of them they are."""
    cells = np.nan_to_num(table.values[:, list(map(table.position, names))], nan=np.inf)
    for at, column in enumerate(map(table.position, names)):
        if column in table.levels:
            codes, levels = table.categories(column)
            cells[:, at] = np.array([*map(hash, levels), 0], float)[codes]
    seen, keys = Counter[bytes](), list[Hashable]()
    for row in cells:
        seen[key := row.tobytes()] += 1
        keys.append((key, seen[key]))
    return keys

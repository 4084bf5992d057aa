"""Folds kept on disk, so that other features, a reopened project or the next command reuse them."""

import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from hashlib import blake2b
from pathlib import Path

Folded = tuple[str, float]  # The structure in dots and brackets, and its energy in kcal/mol.
_MOST_KEPT = 1_000_000
_FAILURES = (sqlite3.Error, OSError)


class FoldStore:
    """It only saves time, so a store that cannot be read or written is passed over."""

    def __init__(self, version: str) -> None:
        caches = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or "~/.cache"
        self._file = Path(caches).expanduser() / "mlstudio" / f"folds-{version}.sqlite"

    def look_up(self, sequences: Sequence[str]) -> dict[str, Folded]:
        found = {}
        with suppress(*_FAILURES), self._opened() as store:
            for sequence in sequences:
                query = "SELECT structure, energy FROM folds WHERE digest = ?"
                if row := store.execute(query, [_digest(sequence)]).fetchone():
                    found[sequence] = row
        return found

    def keep(self, folds: Mapping[str, Folded]) -> None:
        rows = [(_digest(sequence), *folded) for sequence, folded in folds.items()]
        with suppress(*_FAILURES), self._opened() as store:
            store.executemany("INSERT OR IGNORE INTO folds VALUES (?, ?, ?)", rows)
            oldest = "DELETE FROM folds WHERE rowid <= (SELECT max(rowid) FROM folds) - ?"
            store.execute(oldest, [_MOST_KEPT])

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        self._file.parent.mkdir(0o700, parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._file)) as store, store:
            store.execute("CREATE TABLE IF NOT EXISTS folds (digest UNIQUE, structure, energy)")
            store.execute("BEGIN")
            yield store


def _digest(sequence: str) -> bytes:
    return blake2b(sequence.encode(), digest_size=16).digest()

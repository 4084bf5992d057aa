"""The fold of least free energy, by ViennaRNA, and its picture."""

import ctypes
import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from pathlib import Path

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.limits import refusal
from mlstudio.core.messages import InputError
from mlstudio.core.notices import Action
from mlstudio.core.work import advising, run_tasks

LONGEST_FOLDED = 1_000
# Time grows about with the square of the length: a task is some 200 hairpins, the limit 500,000.
_SQUARES_PER_TASK, _MOST_SQUARES = 2e6, 5e9
_INSTEAD = "Use fewer, or do without folding."
CREDIT = (
    "Folded with the ViennaRNA Package, by Ronny Lorenz, Ivo Hofacker and their co-authors at the "
    "Institute for Theoretical Chemistry of the University of Vienna."
)
Folded = tuple[str, float]  # The structure in dots and brackets, and its energy in kcal/mol.
_MOST_KEPT = 1_000_000
_FAILURES = (sqlite3.Error, OSError)


def fold_all(sequences: Sequence[str]) -> list[Folded | None]:
    """None for a sequence that is empty or too long. No sequence is folded twice."""
    import RNA

    store, fold = FoldStore(RNA.__version__), _folder()
    wanted = [each for each in dict.fromkeys(sequences) if 0 < len(each) <= LONGEST_FOLDED]
    known = store.look_up(wanted)

    def fold_some(some: list[str]) -> dict[str, Folded]:
        found = {sequence: fold(sequence) for sequence in some}
        store.keep(found)  # At once, so that cancelling loses little.
        return found

    tasks = _tasks([each for each in wanted if each not in known])
    with advising(_INSTEAD, Action.SKIP_FOLDING):
        for found in run_tasks(fold_some, tasks, "Folding the sequences"):
            known |= found
    return [known.get(sequence) for sequence in sequences]


def _tasks(sequences: list[str]) -> list[list[str]]:
    tasks: dict[float, list[str]] = {}
    squares = 0
    for sequence in sequences:
        tasks.setdefault(squares // _SQUARES_PER_TASK, []).append(sequence)
        squares += len(sequence) ** 2
    if squares > _MOST_SQUARES:
        job = f"Folding {len(sequences):,} sequences"
        limit = "about 500,000 of 100 letters, or 5,000 of 1,000"
        raise InputError(str(refusal(job, limit, _INSTEAD)), Action.SKIP_FOLDING, "--no-folding")
    return list(tasks.values())


@cache
def _folder() -> Callable[[str], Folded]:
    """ViennaRNA's Python binding holds the GIL. Through ctypes the same C function does not."""
    import RNA

    library = ctypes.CDLL(RNA._RNA.__file__)
    if not hasattr(library, "vrna_fold"):  # A Windows module exports only its entry point.
        return lambda sequence: _rounded(*RNA.fold(sequence))
    library.vrna_fold.restype = ctypes.c_float

    def fold(sequence: str) -> Folded:
        structure = ctypes.create_string_buffer(len(sequence) + 1)
        energy = library.vrna_fold(sequence.encode(), structure)
        return _rounded(structure.value.decode(), energy)

    fold("GGGGAAAACCCC")  # Whatever it sets up on first use is set up on one thread.
    return fold


def _rounded(structure: str, energy: float) -> Folded:
    return structure, round(energy, 2)


class FoldStore:
    """Folds kept on disk, so that other features, a reopened project or a command reuse them.

    It only saves time, so a store that cannot be read or written is passed over.
    """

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


@dataclass(frozen=True, eq=False)
class FoldDrawing:
    sequence: str
    structure: str
    energy: float
    places: Floats  # Letters by x and y, with the longest extent along x and the 5′ end left.


def draw_fold(sequence: str) -> FoldDrawing:
    import RNA

    (folded,) = fold_all([sequence])
    assert folded is not None, "it is empty or too long"
    structure, energy = folded
    places = np.array([(p.X, p.Y) for p in RNA.simple_xy_coordinates(structure)][: len(sequence)])
    places -= places.mean(axis=0)
    places = places @ np.linalg.eigh(places.T @ places)[1][:, ::-1]
    # Up is the side on which the sequence starts.
    ends = [-(places[0, 0] + places[-1, 0]), places[: len(places) // 2, 1].sum()]
    return FoldDrawing(sequence, structure, energy, places * np.where(np.less(ends, 0), -1, 1))

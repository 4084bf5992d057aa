"""Which features are made from sequences."""

import re
from dataclasses import dataclass

from mlstudio.core.messages import InputError

LONGEST_WORD = 6
LETTERS = "ACGURYSWKMBDHVN"  # The four bases, then IUPAC's letters for a choice among them.
MEASURES = {"frequency": "Frequency", "count": "Count", "presence": "Presence"}


@dataclass(frozen=True)
class SequenceChoices:
    column: str | None = None  # Of a table. None leaves it to the guess; "" means there is none.
    words: tuple[int, ...] = (1, 2, 3)  # Their lengths.
    measure: str = "frequency"  # Of words and motifs.
    motifs: tuple[str, ...] = ()
    folding: bool = True


def parse_words(text: str) -> tuple[int, ...]:
    """`1,2,3`, `1-3` or `none`."""
    lengths: set[int] = set()
    for part in _parts(text):
        ends = re.fullmatch(rf"([1-{LONGEST_WORD}])(?:-([1-{LONGEST_WORD}]))?", part)
        if not ends:
            raise InputError(
                f"“{part}” will not do for the length of words: give 1 to {LONGEST_WORD}, as in "
                "3 or 1-3, or none. A longer word can be a motif."
            )
        first, last = sorted((int(ends[1]), int(ends[2] or ends[1])))
        lengths.update(range(first, last + 1))
    return tuple(sorted(lengths))


def parse_motifs(text: str) -> tuple[str, ...]:
    motifs = [part.upper().replace("T", "U") for part in _parts(text)]
    for motif, typed in zip(motifs, _parts(text), strict=True):
        if set(motif) - set(LETTERS):
            raise InputError(
                f"“{typed}” is no motif. Write it with A, C, G, and U or T, and with N, R, Y and "
                "the other IUPAC letters for a choice."
            )
    return tuple(dict.fromkeys(motifs))


def _parts(text: str) -> list[str]:
    return [part for part in re.split(r"[\s,;]+", text) if part.lower() not in ("", "none")]

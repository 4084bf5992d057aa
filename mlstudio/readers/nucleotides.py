"""Telling nucleotide sequences from other text, and spelling them all one way."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from mlstudio.core.columns import spread_rows
from mlstudio.core.messages import InputError, Notice, counted
from mlstudio.core.notices import NoticeKind
from mlstudio.core.sequences.choices import LETTERS
from mlstudio.core.table import Table
from mlstudio.readers.lexicon import TAG_NAME

MOST_LETTERS = 50_000_000
_SHORTEST_GUESSED = 18  # Shorter strings of bases are mostly barcodes and genotypes.
_GAPS = "-.~"
_SPELLING = str.maketrans("TXI", "UNN", "0123456789 \t\r\n\xa0" + _GAPS)
_FOREIGN = re.compile(f"[^{LETTERS}]")
_AMINO_ACIDS = re.compile("[EFILPQ]")


def sequence_column(table: Table) -> str:
    """The name of the column with the longest nucleotide sequences; empty if there is none."""
    lengths = {}
    for column, levels in table.levels.items():
        if len(levels.utf8) < _SHORTEST_GUESSED:
            continue
        some = [levels[at].upper() for at in spread_rows(len(levels), 50).tolist()]
        if some and not TAG_NAME.search(table.names[column]) and _mostly_bases("".join(some)):
            lengths[table.names[column]] = np.median([len(each) for each in some])
    long = (name for name, length in lengths.items() if length >= _SHORTEST_GUESSED)
    return max(long, key=lengths.__getitem__, default="")


def _mostly_bases(letters: str) -> bool:
    signs = len(letters) - sum(map(letters.count, _GAPS + " \n"))
    return sum(map(letters.count, "ACGTUN")) > 0.9 * signs


def spelt(typed: Sequence[str], name_of: Callable[[int], str]) -> tuple[list[str], list[Notice]]:
    """In capitals, with U for T and without gaps, spaces or numbering."""
    if (total := sum(map(len, typed))) > MOST_LETTERS:
        raise InputError(
            f"The sequences have {total:,} letters, and the limit is {MOST_LETTERS:,}. Give the "
            "candidates, not whole genomes."
        )
    sequences = [each.upper().translate(_SPELLING) for each in typed]
    for row, sequence in enumerate(sequences):
        if foreign := _FOREIGN.search(sequence):
            raise _refusal(typed[row].upper(), foreign[0], name_of(row))
    found = {
        NoticeKind.ALIGNED: (
            sum(any(gap in each for gap in _GAPS) for each in typed),
            "gaps, as in an alignment. The gaps were taken out",
        ),
        NoticeKind.AMBIGUOUS_LETTERS: (
            sum(bool(each.strip("ACGU")) for each in sequences),
            "ambiguous letters such as N. Each stays unpaired, and words with one are skipped",
        ),
    }
    return sequences, [
        Notice(kind, f"{counted(count, 'sequence has', 'sequences have')} {text}.")
        for kind, (count, text) in found.items()
        if count
    ]


def _refusal(typed: str, foreign: str, name: str) -> InputError:
    if len(_AMINO_ACIDS.findall(typed)) > 0.1 * len(typed) and not _mostly_bases(typed):
        return InputError(
            f"“{name}” looks like a protein, and only RNA and DNA can be analysed. Give "
            "nucleotide sequences, or a table of features that were worked out elsewhere."
        )
    return InputError(
        f"The sequence “{name}” has “{foreign}”, which stands for no nucleotide. Correct it, or "
        "write N."
    )

"""Features that need only the letters: length, GC, words and motifs."""

from itertools import product

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.sequences.choices import SequenceChoices
from mlstudio.core.sequences.letters import BASES, UNSURE, Letters, share, tally


def word_names(choices: SequenceChoices) -> list[str]:
    words = ("".join(word) for length in choices.words for word in product(BASES, repeat=length))
    return ["length", "GC share", *(f"motif {motif}" for motif in choices.motifs), *words]


def word_features(letters: Letters, choices: SequenceChoices) -> Floats:
    """Words overlap and are read on the given strand. One with an unsure letter is skipped."""
    parts = [letters.lengths, gc_share(letters)]
    for motif in choices.motifs:
        places = _matches(letters, "N" * len(motif))
        parts.append(_measured(_matches(letters, motif), places, choices.measure))
    for length in choices.words:
        counts = tally(*letters.words(length), len(letters), len(BASES) ** length)
        parts.append(_measured(counts, counts.sum(axis=1, keepdims=True), choices.measure))
    return np.column_stack(parts)


def gc_share(letters: Letters) -> Floats:
    return share(_matches(letters, "S"), _matches(letters, "N"))


def _matches(letters: Letters, motif: str) -> Ints:
    from Bio.Data.IUPACData import ambiguous_rna_values

    found = letters.codes != UNSURE
    for step, letter in enumerate(motif):
        allowed = np.array([*(base in ambiguous_rna_values[letter] for base in BASES), False])
        found &= allowed[letters.ahead(step)]
    return letters.count(found)


def _measured(counts: Ints, places: Ints, measure: str) -> Floats:
    if measure == "frequency":
        return share(counts, places)
    return (counts > 0 if measure == "presence" else counts).astype(float)

"""The features of words and motifs, written into one matrix with those of the folds."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.sequences.choices import SequenceChoices
from mlstudio.core.sequences.folding import Folded
from mlstudio.core.sequences.letters import BASES, Letters, share, tally
from mlstudio.core.sequences.shapes import shape_features, shape_names
from mlstudio.core.work import report

_AT_ONCE = 2_000


def feature_names(choices: SequenceChoices) -> list[str]:
    return (shape_names() if choices.folding else []) + word_names(choices)


def fill_features(
    values: Floats,
    sequences: Sequence[str],
    folds: Sequence[Folded | None],
    choices: SequenceChoices,
) -> None:
    """Those of an empty sequence are missing, as are those of a fold that was not made."""
    first_word = values.shape[1] - len(word_names(choices))
    for start in range(0, len(sequences), _AT_ONCE):
        report("Measuring the sequences", start / len(sequences))
        part = slice(start, start + _AT_ONCE)
        some, own = sequences[part], values[part]
        letters = Letters.of(some)
        own[:, :first_word], own[:, first_word:] = np.nan, word_features(letters, choices)
        own[letters.lengths == 0] = np.nan
        if folded := {at: fold for at, fold in enumerate(folds[part]) if fold}:
            shapes = shape_features([some[at] for at in folded], list(folded.values()))
            own[list(folded), :first_word] = shapes


def word_names(choices: SequenceChoices) -> list[str]:
    words = ("".join(word) for length in choices.words for word in product(BASES, repeat=length))
    return ["length", "GC share", *(f"motif {motif}" for motif in choices.motifs), *words]


def word_features(letters: Letters, choices: SequenceChoices) -> Floats:
    """Words overlap and are read on the given strand. One with an unsure letter is skipped."""
    parts = [letters.lengths, letters.gc_share]
    for motif in choices.motifs:
        places = letters.matches("N" * len(motif))
        parts.append(_measured(letters.matches(motif), places, choices.measure))
    for length in choices.words:
        counts = tally(*letters.words(length), len(letters), len(BASES) ** length)
        parts.append(_measured(counts, counts.sum(axis=1, keepdims=True), choices.measure))
    return np.column_stack(parts)


def _measured(counts: Ints, places: Ints, measure: str) -> Floats:
    if measure == "frequency":
        return share(counts, places)
    return (counts > 0 if measure == "presence" else counts).astype(float)

"""All the chosen features of many sequences, written into one matrix."""

from collections.abc import Sequence

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.sequences.choices import SequenceChoices
from mlstudio.core.sequences.fold_store import Folded
from mlstudio.core.sequences.letters import Letters
from mlstudio.core.sequences.shapes import shape_features, shape_names
from mlstudio.core.sequences.words import word_features, word_names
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

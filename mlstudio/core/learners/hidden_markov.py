"""A hidden Markov model of each class's sequences, and Bayes' rule between them."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.dataset import Dataset
from mlstudio.core.learners.bayes import PRIORS, ClassDensities, members, priors
from mlstudio.core.learners.learner import Learner, LearnerChoice, Training, Values
from mlstudio.core.messages import InputError
from mlstudio.core.outcome import Task
from mlstudio.core.parameters import Flag, Number, resolve
from mlstudio.core.sequences.letters import BASES, UNSURE, Letters
from mlstudio.core.sequences.states import States
from mlstudio.core.table import Texts

_MOST_LETTERS = 100_000  # Of a class: plenty for a model of a few dozen numbers.
_TRIED_LETTERS = 20_000  # On so many, two starts are compared.
_STRETCH, _STAYS = 12, 0.85
_LEAST_CHANCE = 1e-4  # So that what training never met is unlikely, but not impossible.


@dataclass(frozen=True, eq=False)
class _Chain:
    model: Any
    sequences: Texts

    def __call__(self, x: Floats) -> Floats:
        """The log likelihood of the sequences at these positions."""
        spelt = (_bases(self.sequences[int(position)]) for position in x[:, 0])
        return np.array([self.model.score(bases) if len(bases) else 0.0 for bases in spelt])


def _bases(sequence: str) -> Ints:
    codes = Letters.of([sequence]).codes
    return codes[codes != UNSURE, None]


def _fit(training: Training, values: Values) -> ClassDensities:
    if (sequences := training.sequences) is None:
        raise InputError(
            "A hidden Markov model reads sequences letter by letter, not features, so it has no "
            "picture. With sequences open, its scores are in Evaluation."
        )
    random, chains = np.random.default_rng(training.seed), []
    for x in members(training):
        own = [sequences[int(position)] for position in random.permutation(x[:, 0])]
        chains.append(_Chain(_learnt(own, values, training.seed), sequences))
    return ClassDensities(training.classes, tuple(chains), priors(training, values))


def states_of(
    dataset: Dataset, choice: LearnerChoice, usable: Ints | None, seed: int
) -> list[States | None]:
    """The model of each class that has sequences, learnt from the `usable` samples."""
    sequences, outcome = dataset.features.sequences, dataset.outcome
    if sequences is None or not (outcome and outcome.classes):
        raise InputError("A hidden Markov model needs sequences with classes. Open FASTA files.")
    positions = np.arange(len(dataset.rows)) if usable is None else usable
    positions = positions[~np.isnan(outcome.values[positions])]
    y, count = outcome.values[positions], len(outcome.classes)
    training = Training(
        positions[:, None].astype(float), y, count, outcome.positive, seed, 1, sequences=sequences
    )
    model = _fit(training, resolve(HIDDEN_MARKOV.parameters, choice.fixed))
    found: dict[int, States] = {}
    for own, chain in zip(model.classes.present.tolist(), model.densities, strict=True):
        assert isinstance(chain, _Chain)
        found[own] = States(
            chain.model.startprob_, chain.model.transmat_, chain.model.emissionprob_
        )
    return [found.get(own) for own in range(count)]


def _learnt(sequences: Sequence[str], values: Values, seed: int) -> Any:
    from hmmlearn.hmm import CategoricalHMM

    logging.getLogger("hmmlearn").setLevel(logging.ERROR)  # It remarks on every small class.
    spelt = [bases for bases in map(_bases, _first(sequences, _MOST_LETTERS)) if len(bases)]
    if not spelt:
        raise InputError("A class has no sequence to learn from. Add some, or leave it out.")
    unfitted = partial(
        CategoricalHMM,
        values["states"],
        n_features=len(BASES),
        n_iter=values["rounds"],
        random_state=seed,
        implementation="scaling",
    )
    model, rival = unfitted(), unfitted(init_params="s")  # The rival's states are to last.
    if not values["stretches"]:
        return _trained(model, spelt)
    tried, count = _first(spelt, _TRIED_LETTERS), values["states"]
    rival.transmat_ = _STAYS * np.eye(count) + (1 - _STAYS) / count
    rival.emissionprob_ = _mixes(np.concatenate(tried), count)
    model = max(model, rival, key=lambda each: _trained(each, tried).monitor_.history[-1])
    model.init_params = ""  # It goes on from where it is.
    return _trained(model, spelt) if len(tried) < len(spelt) else model


def _trained(model: Any, spelt: Sequence[Ints]) -> Any:
    model.fit(np.concatenate(spelt), list(map(len, spelt)))
    for name in ("startprob_", "transmat_", "emissionprob_"):
        chances = getattr(model, name) + _LEAST_CHANCE
        setattr(model, name, chances / chances.sum(axis=-1, keepdims=True))
    return model


def _first(sequences: Sequence[Any], letters: int) -> Sequence[Any]:
    return sequences[: 1 + int(np.cumsum(list(map(len, sequences))).searchsorted(letters))]


def _mixes(bases: Ints, count: int) -> Floats:
    """The letters of short stretches, in equal groups along the way in which they differ most."""
    pieces = np.array_split(bases[:, 0], max(count, len(bases) // _STRETCH))
    counts = np.array([np.bincount(piece, minlength=len(BASES)) for piece in pieces])
    widest = np.linalg.eigh(np.cov(counts.T, ddof=0))[1][:, -1]
    groups = np.array_split(counts[np.argsort(counts @ widest)], count)
    mixes = 1 + np.array([group.sum(axis=0) for group in groups])
    return mixes / mixes.sum(axis=1, keepdims=True)


HIDDEN_MARKOV = Learner(
    key="hmm",
    title="Hidden Markov model",
    summary="For sequences: models the order of letters in each class, and picks the likelier.",
    task=Task.CLASSIFICATION,
    family="Sequences",
    parameters=(
        Number(
            "states",
            "States",
            help="How many kinds of stretch, each with its own mix of letters, a sequence has.",
            default=6,
            low=1,
            high=30,
            whole=True,
            grid=(6, 3, 12),
        ),
        Number(
            "rounds",
            "Rounds",
            help="How many times the model is improved; more take longer.",
            advanced=True,
            default=30,
            low=1,
            high=500,
            log=True,
            whole=True,
        ),
        Flag(
            "stretches",
            "Look for stretches",
            help="Besides the random start, try one whose states last, and keep the likelier.",
            advanced=True,
            default=True,
        ),
        *PRIORS,
    ),
    fit=_fit,
    reads_sequences=True,
    complexity="states",
)

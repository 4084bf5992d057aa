"""A hidden Markov model of each class's sequences, and Bayes' rule between them."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.dataset import Dataset
from mlstudio.core.learners.bayes import PRIORS, ClassDensities, members, priors
from mlstudio.core.learners.learner import Learner, LearnerChoice, Training, Values
from mlstudio.core.messages import InputError
from mlstudio.core.outcome import Task
from mlstudio.core.parameters import Number, resolve
from mlstudio.core.sequences.letters import BASES, UNSURE, Letters
from mlstudio.core.sequences.states import States
from mlstudio.core.table import Texts

_MOST_LETTERS = 100_000  # Of a class: plenty for a model of a few dozen numbers.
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
    enough = 1 + np.searchsorted(np.cumsum([len(each) for each in sequences]), _MOST_LETTERS)
    spelt = [bases for bases in map(_bases, sequences[: int(enough)]) if len(bases)]
    if not spelt:
        raise InputError("A class has no sequence to learn from. Add some, or leave it out.")
    model = CategoricalHMM(
        values["states"],
        n_features=len(BASES),
        n_iter=values["rounds"],
        random_state=seed,
        implementation="scaling",
    ).fit(np.concatenate(spelt), [len(bases) for bases in spelt])
    for name in ("startprob_", "transmat_", "emissionprob_"):
        chances = getattr(model, name) + _LEAST_CHANCE
        setattr(model, name, chances / chances.sum(axis=-1, keepdims=True))
    return model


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
        *PRIORS,
    ),
    fit=_fit,
    reads_sequences=True,
    complexity="states",
)

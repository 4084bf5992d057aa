"""Bayes' rule over a density per class, and the priors that it needs."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.learners.learner import Training, Values
from mlstudio.core.learners.model import Answer, Classes, Model, posteriors
from mlstudio.core.parameters import Choice, Number

LogDensity = Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False)
class ClassDensities(Model):
    classes: Classes
    densities: tuple[LogDensity, ...]
    priors: Floats

    def log_densities(self, x: Floats) -> Floats:
        """Samples by the classes present."""
        return np.column_stack([density(x) for density in self.densities])

    def from_densities(self, log_densities: Floats) -> Answer:
        shares = posteriors(log_densities + np.log(self.priors))
        return self.classes.answer(shares, 0)

    def decide(self, x: Floats) -> Answer:
        return self.from_densities(self.log_densities(x))


def members(training: Training) -> list[Floats]:
    """The samples of each class present."""
    return [training.x[training.codes == code] for code in range(len(training.classes))]


def priors(training: Training, values: Values) -> Floats:
    counts = np.bincount(training.codes).astype(float)
    if values["priors"] == "equal":
        return np.full(len(counts), 1 / len(counts))
    positive = training.classes.present == training.positive
    if values["priors"] == "set" and positive.any():
        others = (1 - values["prior"]) * counts / counts[~positive].sum()
        return np.where(positive, values["prior"], others)
    return counts / counts.sum()


Fit = Callable[[Training, Values], ClassDensities]


def counting_categories(fit: Fit) -> Fit:
    """The same learner for the numbers, times each class's shares of the categories.

    A Gaussian on a 0/1 column that is constant in one class would outweigh all else. Wide data
    are shrunk enough to prevent that.
    """

    def fit_both(training: Training, values: Values) -> ClassDensities:
        count = training.categories[0].start if training.categories else 0
        if not count or training.wide:
            return fit(training, values)
        numbers = replace(training, x=training.x[:, :count], width=count, categories=())
        model = fit(numbers, values)

        def both(density: LogDensity, own: Floats) -> LogDensity:
            sizes = own.sum(axis=0) + 0.5
            shares = np.concatenate([sizes[c] / sizes[c].sum() for c in training.categories])
            return lambda x: density(x[:, :count]) + x[:, count:] @ np.log(shares)

        return replace(model, densities=tuple(map(both, model.densities, members(training))))

    return fit_both


PRIORS = (
    Choice(
        "priors",
        "Priors",
        help="How common each class is taken to be before a sample's features are seen.",
        advanced=True,
        default="data",
        options=(("data", "As in the data"), ("equal", "Equal"), ("set", "Set by hand")),
    ),
    Number(
        "prior",
        "Positive prior",
        help="The positive class's prior; the others share the rest as they do in the data.",
        advanced=True,
        default=0.5,
        low=0.0001,
        high=0.9999,
        only_when=("priors", ("set",)),
    ),
)

"""Partial least squares discriminant analysis: PLS regression on a column for each class."""

from dataclasses import dataclass

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.columns import centred
from mlstudio.core.learners.binary import Hyperplanes, problems_of
from mlstudio.core.learners.learner import Learner, Training, Values
from mlstudio.core.outcome import Task
from mlstudio.core.parameters import Number

_MOST_TRIED = 8
_PRICE = 1.02  # A further component has to lower the error by this much.


@dataclass(frozen=True, eq=False)
class Latent:
    """Components, of which any number from the first on make a model."""

    centre: Floats
    shares: Floats  # Of the classes.
    weights: Floats  # Features by components, each of length 1.
    rotations: Floats  # From centred samples to their scores.
    loadings: Floats  # Classes by components.
    explained: Floats  # The sum of squares of the classes that each component accounts for.

    @classmethod
    def of(cls, training: Training, count: int) -> "Latent":
        """The kernel algorithm (Dayal and MacGregor, 1997). It stops once nothing is left."""
        x, truth = centred(training.x), np.eye(len(training.classes))[training.codes]
        products = x.T @ (truth - truth.mean(axis=0))
        weights, rotations, bases = np.zeros((3, x.shape[1], count))
        loadings, explained = np.zeros((truth.shape[1], count)), np.zeros(count)
        least = 1e-9 * np.linalg.norm(products) + 1e-100
        for at in range(count):
            if np.linalg.norm(products) <= least:
                break
            weight = products @ np.linalg.eigh(products.T @ products)[1][:, -1]
            weights[:, at] = weight = weight / np.linalg.norm(weight)
            rotations[:, at] = rotation = weight - rotations @ (weight @ bases)
            scores = x @ rotation
            squares = scores @ scores
            bases[:, at], loadings[:, at] = scores @ x / squares, rotation @ products / squares
            explained[at] = squares * loadings[:, at] @ loadings[:, at]
            products = products - squares * np.outer(bases[:, at], loadings[:, at])
        return cls(
            training.x.mean(axis=0), truth.mean(axis=0), weights, rotations, loadings, explained
        )

    def scores(self, x: Floats) -> Floats:
        return x @ self.rotations - self.centre @ self.rotations

    def vip(self) -> Floats:
        """Variable importance in projection (Wold, 1993). Its squares average 1."""
        shares = self.explained / (self.explained.sum() or 1)
        return np.sqrt(len(self.weights) * self.weights**2 @ shares)


def _losses(rest: Training, own: Training) -> Floats:
    """The sums of squares that Q² is made of, with one component, with two, and so on."""
    latent = Latent.of(rest, _MOST_TRIED)
    guesses = (latent.scores(own.x)[:, None] * latent.loadings).cumsum(axis=2)
    truth = own.y[:, None] == rest.classes.present
    squares = ((guesses - (truth - latent.shares)[..., None]) ** 2).sum(axis=(0, 1))
    return squares * _PRICE ** np.arange(_MOST_TRIED)


def _fit(training: Training, values: Values) -> Hyperplanes:
    count = values["components"] or training.best_of(_losses) + 1
    latent, problems = Latent.of(training, count), problems_of(len(training.classes), "ovr")
    weights = latent.loadings @ latent.rotations.T
    intercepts, own = latent.shares - 0.5 - weights @ latent.centre, slice(-len(problems), None)
    taken = (("components", count),)
    return Hyperplanes(training.classes, problems, weights[own], intercepts[own], automatic=taken)


PLS = Learner(
    key="pls",
    title="PLS-DA",
    summary="Finds the few directions among the features that go most with the classes.",
    task=Task.CLASSIFICATION,
    family="Linear",
    parameters=(
        Number(
            "components",
            "Components",
            help="More components follow the samples more closely; auto takes the best Q².",
            automatic="chosen by Q² in 5-fold cross-validation in the training samples",
            default=None,
            low=1,
            high=20,
            whole=True,
        ),
    ),
    fit=_fit,
    probabilities=False,
    rotation_invariant=lambda values: True,
    complexity="components",
)

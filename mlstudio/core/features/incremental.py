"""LDA and naive Bayes with one more feature, for every candidate at once and without refitting."""

from typing import Protocol

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.features.columns import group_means
from mlstudio.core.learners.bayes import members, priors
from mlstudio.core.learners.learner import Training, Values


class Growing(Protocol):
    """A classifier that is given features one at a time."""

    def log_joint(self) -> Floats:
        """Classes by test samples by candidates, were each candidate added next."""

    def add(self, column: int) -> None: ...


class GrowingLda:
    """Keeps what the chosen features leave unexplained of the others, within classes.

    A candidate then adds one independent term to the Mahalanobis distance.
    """

    def __init__(self, training: Training, test: Floats, values: Values) -> None:
        self.means = group_means(training.x, training.codes)
        self.residuals = training.x - self.means[training.codes]
        self.test = test.copy()
        self.freedom = max(1, len(training.x) - len(self.means))
        self.floor = np.maximum(
            1e-9 * self._squares(),
            1e-20 * len(training.x) * np.abs(self.means).max(axis=0) ** 2 + 1e-100,
        )
        self.base = np.log(priors(training, values))[:, None]

    def _squares(self) -> Floats:
        return np.einsum("ij,ij->j", self.residuals, self.residuals)

    def _terms(self, columns: slice) -> Floats:
        squares = np.maximum(self._squares(), self.floor)[columns]
        terms = (self.test[:, columns] - self.means[:, None, columns]) ** 2
        terms *= -self.freedom / (2 * squares)
        return terms

    def log_joint(self) -> Floats:
        return self._terms(slice(None)) + self.base[..., None]

    def add(self, column: int) -> None:
        self.base = self.base + self._terms(slice(column, column + 1))[..., 0]
        own = self.residuals[:, column]
        slopes = own @ self.residuals / max(own @ own, self.floor[column])
        for part in (self.residuals, self.means, self.test):
            part -= np.outer(part[:, column], slopes)


class GrowingNaiveBayes:
    """Features add their own log densities, so each is worked out once."""

    def __init__(self, training: Training, test: Floats, values: Values) -> None:
        x = training.x
        low, high, overall = x.min(axis=0), x.max(axis=0), x.var(axis=0)
        two = ((x == low) | (x == high)).all(axis=0)
        middle, extra = (low + high)[two] / 2, max(values["smoothing"], 1e-12)

        def log_densities(own: Floats) -> Floats:
            floor = np.where(two, 1, overall * max(1e-6, 1 / len(own) ** 2))
            variances = np.maximum(own.var(axis=0, ddof=min(1, len(own) - 1)), floor)
            terms = -((test - own.mean(axis=0)) ** 2 / variances + np.log(variances)) / 2
            on = ((own[:, two] > middle).sum(axis=0) + extra) / (len(own) + 2 * extra)
            terms[:, two] = np.log(np.where(test[:, two] > middle, on, 1 - on).clip(1e-300))
            return terms * (high > low)

        self.terms = np.array([log_densities(own) for own in members(training)])
        self.base = np.log(priors(training, values))[:, None]

    def log_joint(self) -> Floats:
        return self.terms + self.base[..., None]

    def add(self, column: int) -> None:
        self.base = self.base + self.terms[..., column]

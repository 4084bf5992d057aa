"""What every fitted model offers."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.learners.reshaping import Reshaping
from mlstudio.core.parameters import Fixed
from mlstudio.core.survival.hazard import Hazard

NEVER = -1e12  # The margin of a class that had no sample to learn from.
DRAWABLE = 64  # Prepared features: two axes, either of which may be a category's indicators.
_SURE = 20.0  # Log odds beyond which a probability is 0 or 1 for every purpose but ranking.


@dataclass(frozen=True, eq=False)
class Answer:
    """What a model says about some samples."""

    scores: Floats  # Samples by classes; higher means more like that class. One column if a number.
    predicted: Floats  # The learner's own decision: class positions, or numbers.
    hazard: Hazard | None = None  # Of survival: what turns a score into a risk by some time.
    # As the model's.
    converged: bool = True
    automatic: Fixed = ()
    separated: bool = False


@dataclass(frozen=True, eq=False)
class Coefficients:
    """A linear model's weights, per unit of each prepared feature."""

    weights: Floats  # Rows by features.
    intercepts: Floats
    # The class that each row speaks for; empty for a number. Two classes share one row.
    classes: tuple[int, ...] = ()
    log_odds: bool = False  # The exponential of a weight is an odds ratio.
    # Standard errors of a single row, the intercept's last, where theory gives them.
    errors: Floats | None = None
    reshaping: Reshaping | None = None  # What is done to the features before they are weighed.


@dataclass(frozen=True, eq=False)
class Classes:
    """The classes that a model met, among all that the outcome has."""

    present: Ints
    count: int

    def __len__(self) -> int:
        return len(self.present)

    def answer(self, scores: Floats, absent: float, chosen: Ints | None = None) -> Answer:
        """Scores and decisions over the classes present, as an answer over all classes."""
        predicted = self.present[scores.argmax(axis=1) if chosen is None else chosen]
        if len(self) < self.count:
            own, scores = scores, np.full((len(scores), self.count), absent, float)
            scores[:, self.present] = own
        return Answer(scores, predicted.astype(float))

    def coefficients(self, weights: Floats, intercepts: Floats, log_odds: bool) -> Coefficients:
        """From a row per class, or one row for the second of two."""
        if len(weights) == 2:
            weights, intercepts = np.diff(weights, axis=0), np.diff(intercepts)
        classes = tuple(self.present[-len(weights) :].tolist())
        return Coefficients(weights, intercepts, classes, log_odds)


@dataclass(frozen=True, eq=False, kw_only=True)
class Model(ABC):
    converged: bool = True
    automatic: Fixed = ()  # What the parameters that may be left on auto came to.
    separated: bool = False  # The likelihood had no maximum, so this is Firth's estimate.

    @abstractmethod
    def decide(self, x: Floats) -> Answer: ...

    def answer(self, x: Floats) -> Answer:
        return self.signed(self.decide(x))

    def signed(self, answer: Answer) -> Answer:
        """One of its answers, with how its fit went."""
        return replace(
            answer, converged=self.converged, automatic=self.automatic, separated=self.separated
        )

    def scores(self, x: Floats) -> Floats:
        return self.decide(x).scores

    def predict(self, x: Floats) -> Floats:
        return self.decide(x).predicted

    def coefficients(self) -> Coefficients | None:
        return None

    def history(self) -> "History | None":
        """Kept only for models of a few features, which are the ones that can be drawn."""
        return None


@dataclass(frozen=True, eq=False)
class History:
    """A model at each moment of its training."""

    unit: str  # What one moment is: "update" or "epoch".
    models: tuple[Model, ...]  # Those of every `every`th moment, from the first.
    kept: int  # The moment that became the model.
    measure: str  # What the curves show.
    curves: tuple[tuple[str, Floats], ...]  # Each one's name, and its value at each moment.
    samples: Ints | None = None  # The training sample that caused each moment; -1 for none.
    every: int = 1


@dataclass(frozen=True, eq=False)
class Scoring(Model):
    """A model that is only a function: to the scores of the classes met, or else to numbers."""

    classes: Classes
    function: Callable[[Floats], Floats]
    absent: float = 0

    def decide(self, x: Floats) -> Answer:
        found = self.function(x)
        return (
            self.classes.answer(found, self.absent)
            if self.classes.count
            else numbers(found.ravel())
        )


def fitted(estimator: Any, *data: object) -> Any:
    """Fit without scikit-learn's convergence warning: `Model.converged` carries that news."""
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning

    # Fits run on threads, where `catch_warnings` is unsafe, so the filter stays.
    warnings.filterwarnings("ignore", category=ConvergenceWarning)
    # It takes many small classes for a mistaken number. The folds tell of such classes.
    warnings.filterwarnings("ignore", "The number of unique classes", UserWarning)
    # Rechecking what is already checked would take longer than a small fit.
    with config_context(assume_finite=True, skip_parameter_validation=True):
        return estimator.fit(*data)


def posteriors(log_joint: Floats) -> Floats:
    """Normalise log probabilities, keeping the order of samples that would round to 0 or 1."""
    behind = log_joint.max(axis=1, keepdims=True) - log_joint
    odds = np.exp(-np.minimum(behind, _SURE)) / (1 + (behind - _SURE).clip(0))
    return odds / odds.sum(axis=1, keepdims=True)


def numbers(values: Floats) -> Answer:
    return Answer(values[:, None], values)


def in_blocks(function: Callable[[Floats], Floats], x: Floats, cells_per_row: int) -> Floats:
    """`function(x)`, on few enough rows at a time that the intermediate cells stay in cache."""
    rows = max(64, 100_000 // max(1, cells_per_row))
    return np.concatenate([function(x[start : start + rows]) for start in range(0, len(x), rows)])

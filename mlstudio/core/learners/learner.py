"""What every learner declares, and what every fitted model offers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Protocol

from mlstudio.core.arrays import Floats
from mlstudio.core.parameters import Fixed, Parameter

Values = Mapping[str, Any]


class Task(StrEnum):
    CLASSIFICATION = "classification"
    REGRESSION = "regression"
    ONE_CLASS = "one-class"


@dataclass(frozen=True, eq=False)
class Training:
    """Prepared samples to learn from: numbers only, none missing."""

    x: Floats
    y: Floats  # Class positions or numbers; NaN only for a learner that `uses_unlabelled`.
    class_count: int  # 0 for a number. A class may have no sample here.
    positive: int
    seed: int
    # How many prepared features there are. `x` has fewer columns after a row-space rotation.
    width: int
    categories: tuple[range, ...] = ()  # The indicator columns of each categorical feature.


class Model(Protocol):
    @property
    def converged(self) -> bool: ...

    def scores(self, x: Floats) -> Floats:
        """Samples by classes; higher means more like that class. One column for a number."""

    def predict(self, x: Floats) -> Floats:
        """The learner's own decision: class positions, or numbers."""


@dataclass(frozen=True)
class Learner:
    key: str  # Scripts and saved settings use it.
    title: str
    summary: str
    task: Task
    parameters: tuple[Parameter, ...]
    fit: Callable[[Training, Values], Model]
    # Scores are probabilities, which turn at 0.5. Otherwise they are margins, which turn at 0.
    probabilities: bool = True
    uses_unlabelled: bool = False
    # With these values it sees only distances and dot products, so wide data may be rotated
    # into its row space once and the result is the same.
    rotation_invariant: Callable[[Values], bool] = lambda values: False


@dataclass(frozen=True)
class LearnerChoice:
    """A learner as the user set it up."""

    key: str
    fixed: Fixed = ()

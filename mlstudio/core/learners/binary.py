"""Several classes from two-class problems."""

from abc import abstractmethod
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.learners.model import NEVER, Answer, Classes, Coefficients, Model
from mlstudio.core.parameters import Choice

REST = -1
# The class on the positive side, and the other class or REST, among the classes present.
Problem = tuple[int, int]


def problems_of(count: int, multiclass: str) -> tuple[Problem, ...]:
    if count == 2 or multiclass == "ovo":
        return tuple((second, first) for first, second in combinations(range(count), 2))
    return tuple((one, REST) for one in range(count))


def sides(codes: Ints, problem: Problem) -> Ints:
    """Each sample's side in a problem: 1, -1, or 0 if it takes no part."""
    one, other = problem
    return np.where(codes == one, 1, np.where((codes == other) | (other == REST), -1, 0))


@dataclass(frozen=True, eq=False)
class Duels(Model):
    classes: Classes
    problems: tuple[Problem, ...]

    @abstractmethod
    def margins(self, x: Floats) -> Floats:
        """Samples by problems; 0 on the boundary."""

    @property
    def one_each(self) -> bool:
        """Whether each problem speaks for one class."""
        return len(self.problems) == 1 or self.problems[0][1] == REST

    def decide(self, x: Floats) -> Answer:
        return self.from_margins(self.margins(x))

    def from_margins(self, margins: Floats) -> Answer:
        if self.one_each:
            scores = np.hstack([-margins, margins]) if len(self.problems) == 1 else margins
            return self.classes.answer(scores, NEVER)
        # Most duels won decides. A class scores its worst duel, which is positive if it wins all.
        wins = np.zeros((len(margins), len(self.classes)))
        worst = np.full_like(wins, np.inf)
        for (one, other), margin in zip(self.problems, margins.T, strict=True):
            for side, lead in ((one, margin), (other, -margin)):
                wins[:, side] += lead > 0
                worst[:, side] = np.minimum(worst[:, side], lead)
        return self.classes.answer(worst, NEVER, wins.argmax(axis=1))


@dataclass(frozen=True, eq=False)
class Hyperplanes(Duels):
    weights: Floats  # Problems by features.
    intercepts: Floats

    def margins(self, x: Floats) -> Floats:
        return x @ self.weights.T + self.intercepts

    def coefficients(self) -> Coefficients | None:
        if not self.one_each:
            return None
        return self.classes.coefficients(self.weights, self.intercepts, log_odds=False)


def multiclass_choice(default: str) -> Choice:
    return Choice(
        "multiclass",
        "Several classes",
        help="Which two-class problems stand in for three or more classes.",
        advanced=True,
        default=default,
        options=(("ovr", "One against the rest"), ("ovo", "One against one")),
    )

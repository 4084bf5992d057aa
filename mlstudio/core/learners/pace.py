"""How long a learner takes, roughly: seconds on one core of an ordinary computer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import log2
from typing import Any


@dataclass(frozen=True)
class Size:
    """Of the samples to learn from."""

    samples: int
    features: int
    classes: int  # 0 for a number.

    @property
    def cells(self) -> int:
        return self.samples * self.features

    @property
    def problems(self) -> int:
        """Two classes or a number make one; more classes make one each."""
        return self.classes if self.classes > 2 else 1

    @property
    def wide(self) -> bool:
        return self.features > self.samples

    @property
    def halvings(self) -> float:
        return log2(max(2, self.samples))

    @property
    def decomposing(self) -> float:
        """Seconds to multiply the table by itself and find the axes of the product."""
        side = min(self.samples, self.features)
        return 4e-11 * self.cells * side + 1.5e-10 * side**3


Seconds = Callable[[Size, Mapping[str, Any]], float]


@dataclass(frozen=True)
class Pace:
    """The defaults suit a learner that passes over the table a few times."""

    fit: Seconds = lambda size, values: 3e-8 * size.cells
    score: Seconds = lambda size, values: 5e-9 * size.features * size.problems  # Per sample.
    scores_once: bool = False  # Its `trial` scores once, for all settings and labellings.


def comparing(size: Size, values: Mapping[str, Any]) -> float:
    """Seconds to compare one sample with all that were learnt from."""
    return size.samples * (2.5e-9 + 3e-11 * size.features)

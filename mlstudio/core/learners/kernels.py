"""Similarities between samples."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlstudio.core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Pairs:
    """Every row of `a` with every row of `b`. All kernels follow from one matrix product."""

    a: Floats
    b: Floats

    @cached_property
    def products(self) -> Floats:
        return self.a @ self.b.T

    @cached_property
    def squared_distances(self) -> Floats:
        # Far from the origin, the squares would swamp the distances between the samples.
        centre = self.b.mean(axis=0)
        a, b = self.a - centre, self.b - centre
        squares = a @ (-2 * b.T)
        squares += np.einsum("ij,ij->i", a, a)[:, None]
        squares += np.einsum("ij,ij->i", b, b)
        return np.maximum(squares, 0, out=squares)


@dataclass(frozen=True)
class Kernel:
    kind: str
    gamma: float = 1.0
    degree: int = 3
    offset: float = 0.0

    def of(self, pairs: Pairs) -> Floats:
        if self.kind == "linear":
            return pairs.products
        if self.kind == "rbf":
            exponents = -self.gamma * pairs.squared_distances
            return np.exp(exponents, out=exponents)
        shifted = self.gamma * pairs.products + self.offset
        return np.tanh(shifted) if self.kind == "sigmoid" else shifted**self.degree

    def libsvm_arguments(self) -> dict[str, object]:
        kind = "poly" if self.kind == "polynomial" else self.kind
        return {"kernel": kind, "gamma": self.gamma, "degree": self.degree, "coef0": self.offset}


def radial_sums_on_grid(
    gamma: float, centres: Floats, weights: Floats, xs: Floats, ys: Floats
) -> Floats:
    """Weighted sums of radial kernels at every grid point, row by row; a column per weighting.

    exp(-γ(dx² + dy²)) = exp(-γ dx²) exp(-γ dy²), so two thin matrices replace one huge one.
    """

    def along(axis: int, ticks: Floats) -> Floats:
        # The floor keeps products clear of denormal numbers, which are a hundred times slower.
        return np.exp(np.maximum(-gamma * (ticks[:, None] - centres[:, axis]) ** 2, -300))

    across, up = along(0, xs), along(1, ys)
    return np.column_stack([((up * column) @ across.T).ravel() for column in weights.T])

"""Similarities between samples, and libsvm's fits on them."""

from dataclasses import dataclass
from functools import cached_property, reduce
from operator import iadd
from typing import Any

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.columns import strips
from mlstudio.core.learners.model import fitted, in_blocks
from mlstudio.core.messages import InputError

MOST_FOR_MATRIX = 3_500  # Samples: about 100 MB a matrix.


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
        rows = len(self.a) + len(self.b)
        parts = strips(rows, self.a.shape[1], least=max(rows, 500))  # Several only for wide data.
        squares = reduce(iadd, map(self._squared_over, parts))
        return np.maximum(squares, 0, out=squares)

    def _squared_over(self, columns: slice) -> Floats:
        # Far from the origin, the squares would swamp the distances between the samples.
        centre = self.b[:, columns].mean(axis=0)
        a, b = self.a[:, columns] - centre, self.b[:, columns] - centre
        squares = a @ (-2 * b.T)
        squares += np.einsum("ij,ij->i", a, a)[:, None]
        squares += np.einsum("ij,ij->i", b, b)
        return squares


@dataclass(frozen=True)
class Kernel:
    kind: str
    gamma: float = 1.0
    degree: int = 3
    offset: float = 0.0

    def of(self, pairs: Pairs, *, spend: bool = False) -> Floats:
        """To `spend` the pairs is to overwrite their distances, which saves fresh memory."""
        if self.kind == "linear":
            return pairs.products
        if self.kind == "rbf":
            squares = pairs.squared_distances
            exponents = np.multiply(squares, -self.gamma, out=squares if spend else None)
            return np.exp(exponents, out=exponents)
        shifted = self.gamma * pairs.products + self.offset
        return np.tanh(shifted) if self.kind == "sigmoid" else shifted**self.degree

    def whole_matrix(self, x: Floats) -> Floats | None:
        """BLAS makes it all sooner than libsvm makes the part it needs, unless features are few."""
        worth_it = len(x) <= MOST_FOR_MATRIX and x.shape[1] > 8
        return self.of(Pairs(x, x), spend=True) if worth_it else None

    def solved(self, name: str, x: Floats, matrix: Floats | None, y: Any, **settings: Any) -> Any:
        """scikit-learn's machine of that name, fitted to the kernel's matrix if there is one."""
        from sklearn import svm

        kind = self.kind.replace("polynomial", "poly") if matrix is None else "precomputed"
        settings |= {
            "kernel": kind,
            "gamma": self.gamma,
            "degree": self.degree,
            "coef0": self.offset,
        }
        # Without a stop, it can run for hours on unscaled features. Each fold caches 100 MB.
        solver = getattr(svm, name)(max_iter=max(10**5, 200 * len(x)), cache_size=100, **settings)
        try:
            return fitted(solver, x if matrix is None else matrix, y)
        except ValueError as error:  # Its weights are not finite.
            text = "The kernel's values are too large to compute with. Lower gamma or the degree."
            raise InputError(text) from error


@dataclass(frozen=True, eq=False)
class Expansion:
    """Weighted sums of a kernel around some samples, a column for each weighting."""

    kernel: Kernel
    vectors: Floats
    weights: Floats  # Vectors by weightings.
    intercepts: Floats

    @property
    def slopes(self) -> Floats | None:
        """Weightings by features, where the kernel is linear."""
        return self.weights.T @ self.vectors if self.kernel.kind == "linear" else None

    def __call__(self, x: Floats) -> Floats:
        if (slopes := self.slopes) is not None:
            return x @ slopes.T + self.intercepts

        def sums(block: Floats) -> Floats:
            return self.kernel.of(Pairs(block, self.vectors)) @ self.weights

        return in_blocks(sums, x, len(self.vectors)) + self.intercepts

    def on_grid(self, xs: Floats, ys: Floats) -> Floats:
        """At every point of a grid over two features, row by row.

        exp(-γ(dx² + dy²)) = exp(-γ dx²) exp(-γ dy²), so two thin matrices replace one huge one.
        """
        if self.kernel.kind != "rbf":
            return self(np.dstack(np.meshgrid(xs, ys)).reshape(-1, 2))

        def along(axis: int, ticks: Floats) -> Floats:
            exponents = -self.kernel.gamma * (ticks[:, None] - self.vectors[:, axis]) ** 2
            # The floor keeps products clear of denormal numbers, which are far slower.
            return np.exp(np.maximum(exponents, -300))

        across, up = along(0, xs), along(1, ys)
        sums = [((up * column) @ across.T).ravel() for column in self.weights.T]
        return np.column_stack(sums) + self.intercepts


@dataclass(frozen=True, eq=False)
class KernelDensity:
    """The log density of Gaussian bumps, one on each centre."""

    centres: Floats
    shares: Floats  # They sum to 1.
    variance: float

    def __call__(self, x: Floats) -> Floats:
        def log_sums(block: Floats) -> Floats:
            squares = Pairs(block, self.centres).squared_distances
            least = squares.min(axis=1)
            squares -= least[:, None]
            bumps = np.exp(np.maximum(squares / (-2 * self.variance), -300))
            return np.log(bumps @ self.shares) - least / (2 * self.variance)

        constant = x.shape[1] / 2 * np.log(2 * np.pi * self.variance)
        return in_blocks(log_sums, x, len(self.centres)) - constant

"""Gaussian classes, with a shared covariance (LDA) or one each (QDA)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.learners.bayes import (
    PRIORS,
    ClassDensities,
    counting_categories,
    members,
    priors,
)
from mlstudio.core.learners.learner import Learner, Training, Values
from mlstudio.core.learners.model import Answer, Coefficients, in_blocks
from mlstudio.core.learners.newton_logistic import LogOdds
from mlstudio.core.outcome import Task
from mlstudio.core.parameters import Number

# With fewer samples than this per feature, a covariance is mostly noise and is shrunk.
_SAMPLES_PER_FEATURE = 2
LEAST_SHRINKAGE = 0.05  # For a covariance that has no inverse.
_FLAT = 1e-9  # A variance this small, beside the features' own, counts as none.


@dataclass(frozen=True, eq=False)
class Gaussian:
    mean: Floats
    whitening: Floats  # W, with W W' the inverse of the covariance.
    log_determinant: float

    @classmethod
    def of(cls, mean: Floats, covariance: Floats) -> "Gaussian":
        units, variances, axes = _standardised_axes(covariance)
        variances = variances.clip(_FLAT)
        log_determinant = np.log(variances).sum() + 2 * np.log(units).sum()
        return cls(mean, axes / np.sqrt(variances) / units[:, None], float(log_determinant))

    def squared_distances(self, x: Floats) -> Floats:
        """Mahalanobis distances from the mean, squared."""

        def squares(block: Floats) -> Floats:
            white = (block - self.mean) @ self.whitening
            return np.einsum("ij,ij->i", white, white)

        return in_blocks(squares, x, len(self.mean))

    def __call__(self, x: Floats) -> Floats:
        constant = self.log_determinant + len(self.mean) * np.log(2 * np.pi)
        return -(self.squared_distances(x) + constant) / 2

    def solve(self, rows: Floats) -> Floats:
        """Each row times the inverse of the covariance."""
        return rows @ self.whitening @ self.whitening.T


def _standardised_axes(covariance: Floats) -> tuple[Floats, Floats, Floats]:
    """The units, and the correlations' eigenvalues and axes: these do not depend on the units."""
    variances = np.diag(covariance)
    usual = variances.max() or 1.0
    units = np.sqrt(np.where(variances > usual * 1e-24, variances, usual))
    return units, *np.linalg.eigh(covariance / np.outer(units, units))


@dataclass(frozen=True, eq=False)
class Scatter:
    """Sums of squares and products about the mean."""

    sums: Floats
    freedom: int

    @classmethod
    def of(cls, x: Floats) -> "Scatter":
        centred = x - x.mean(axis=0)
        return cls(centred.T @ centred, len(x) - 1)

    @classmethod
    def pooled(cls, scatters: Sequence["Scatter"]) -> "Scatter":
        sums = np.asarray(sum(scatter.sums for scatter in scatters))
        return cls(sums, sum(scatter.freedom for scatter in scatters))

    @property
    def covariance(self) -> Floats:
        return self.sums / max(1, self.freedom)

    @property
    def rank(self) -> int:
        return int((_standardised_axes(self.covariance)[1] > _FLAT).sum())

    def plenty(self, width: int) -> bool:
        return self.freedom >= _SAMPLES_PER_FEATURE * width

    def shrinkage(self, width: int) -> float:
        """The oracle approximating shrinkage (Chen and others, 2010), from two traces alone."""
        trace, squares = np.trace(self.sums), (self.sums**2).sum()
        excess = (self.freedom + 1) * (squares - trace**2 / width)
        return min(1.0, float((squares + trace**2) / excess)) if excess > 0 else 1.0

    def sphere(self, width: int) -> float:
        """The variance of the sphere that has the same total."""
        return float(np.trace(self.covariance)) / width or 1.0

    def gaussian(self, mean: Floats, shrinkage: float, sphere: float) -> Gaussian:
        identity = np.eye(len(mean))
        return Gaussian.of(mean, (1 - shrinkage) * self.covariance + shrinkage * sphere * identity)


def shrunk(scatter: Scatter, mean: Floats, width: int, shrinkage: float | None) -> Gaussian:
    """The scatter's Gaussian; unless a shrinkage is given, shrunk only if samples are few."""
    if shrinkage is None:
        shrinkage = 0.0 if scatter.plenty(width) else scatter.shrinkage(width)
    return scatter.gaussian(mean, shrinkage, scatter.sphere(width))


@dataclass(frozen=True, eq=False, kw_only=True)
class SharedCovariance(ClassDensities):
    """The squares cancel between the classes, which leaves linear log odds."""

    linear: LogOdds

    def decide(self, x: Floats) -> Answer:
        return self.linear.answer(x)

    def coefficients(self) -> Coefficients:
        return self.linear.coefficients()


def _fit_lda(training: Training, values: Values) -> SharedCovariance:
    groups, shares = members(training), priors(training, values)
    means = np.array([group.mean(axis=0) for group in groups])
    centre, pooled = means.mean(axis=0), Scatter.pooled([Scatter.of(group) for group in groups])
    shared = shrunk(pooled, centre, training.width, values["shrinkage"])
    weights = shared.solve(means - centre)
    intercepts = np.log(shares) - (weights * (means + centre)).sum(axis=1) / 2
    densities = tuple(replace(shared, mean=mean) for mean in means)
    linear = LogOdds(training.classes, weights, intercepts)
    return SharedCovariance(training.classes, densities, shares, linear=linear)


def _fit_qda(training: Training, values: Values) -> ClassDensities:
    groups, width = members(training), training.width
    scatters = [Scatter.of(group) for group in groups]
    pooled = Scatter.pooled(scatters)
    rank = pooled.rank
    posed = [scatter.plenty(width) and scatter.rank == rank for scatter in scatters]
    amounts = [
        0.0 if well else max(scatter.shrinkage(width), LEAST_SHRINKAGE)
        for scatter, well in zip(scatters, posed, strict=True)
    ]
    # Directions in which no class varies must weigh alike in all, or they alone would decide.
    if values["shrinkage"] is not None:
        amounts = [values["shrinkage"]] * len(groups)
    elif (rank < width or training.wide) and not all(posed):
        usual = np.average(amounts, weights=list(map(len, groups)))
        amounts = [max(LEAST_SHRINKAGE, usual)] * len(groups)
    densities = tuple(
        (scatter if scatter.freedom else pooled).gaussian(
            group.mean(axis=0), amount, pooled.sphere(width)
        )
        for group, scatter, amount in zip(groups, scatters, amounts, strict=True)
    )
    return ClassDensities(training.classes, densities, priors(training, values))


SHRINKAGE = Number(
    "shrinkage",
    "Shrinkage",
    help="Pulls the covariance towards a sphere; auto does so only where samples are too few.",
    automatic="oracle approximating where samples were too few, otherwise none",
    default=None,
    low=0.0,
    high=1.0,
)

LDA = Learner(
    key="lda",
    title="Linear discriminant analysis",
    summary="Gives each class a Gaussian of the same shape, so boundaries are straight.",
    task=Task.CLASSIFICATION,
    family="Bayes",
    parameters=(SHRINKAGE, *PRIORS),
    fit=_fit_lda,
    rotation_invariant=lambda values: True,
)

QDA = Learner(
    key="qda",
    title="Quadratic discriminant analysis",
    summary="Gives each class a Gaussian of its own shape, so boundaries curve.",
    task=Task.CLASSIFICATION,
    family="Bayes",
    parameters=(SHRINKAGE, *PRIORS),
    fit=counting_categories(_fit_qda),
    rotation_invariant=lambda values: True,
)

"""Bayes classifiers whose classes need not be one Gaussian: naive, mixtures, kernels, bins."""

from dataclasses import dataclass

import numpy as np

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.learners.bayes import (
    PRIORS,
    ClassDensities,
    LogDensity,
    counting_categories,
    members,
    priors,
)
from mlstudio.core.learners.kernels import KernelDensity
from mlstudio.core.learners.learner import Learner, Limit, Training, Values
from mlstudio.core.learners.model import fitted, in_blocks
from mlstudio.core.outcome import Task
from mlstudio.core.parameters import Number


@dataclass(frozen=True, eq=False)
class _Switches:
    """The columns with two values: binary features, and the indicators of categories."""

    columns: Ints
    middles: Floats
    features: Ints  # The indicators of one category share a number.

    def on(self, x: Floats) -> Bools:
        return x[:, self.columns] > self.middles

    def unset(self, x: Floats) -> Floats:
        """For each feature, how many samples have none of its columns on."""
        return float(len(x)) - np.bincount(self.features, self.on(x).sum(axis=0))


@dataclass(frozen=True, eq=False)
class _Independent:
    """The log density of features that are taken to be independent."""

    continuous: Ints
    means: Floats
    precisions: Floats
    switches: _Switches
    gains: Floats  # What each column that is on adds.
    constant: float

    def __call__(self, x: Floats) -> Floats:
        def of(block: Floats) -> Floats:
            squares = (block[:, self.continuous] - self.means) ** 2
            return self.switches.on(block) @ self.gains - squares @ self.precisions / 2

        return in_blocks(of, x, x.shape[1]) + self.constant


def _column_kinds(training: Training) -> tuple[Ints, _Switches]:
    """The continuous columns and the two-valued ones. Constant columns are neither."""
    x = training.x
    low, high = x.min(axis=0), x.max(axis=0)
    two = ((x == low) | (x == high)).all(axis=0)
    feature = np.arange(x.shape[1])
    for category in training.categories:
        feature[category] = category.start
    columns = np.flatnonzero(two & (low < high))
    features = np.unique(feature[columns], return_inverse=True)[1]
    return np.flatnonzero(~two), _Switches(columns, (low + high)[columns] / 2, features)


def _fit_naive(training: Training, values: Values) -> ClassDensities:
    continuous, switches = _column_kinds(training)
    overall = training.x.var(axis=0)[continuous]
    # "None of its columns" is a value of a feature if it was ever seen, and otherwise says nothing.
    seen = switches.unset(training.x) > 0
    value_counts, extra = np.bincount(switches.features) + seen, max(values["smoothing"], 1e-12)

    def density(x: Floats) -> _Independent:
        # A class that happens not to vary must not rule out everything else.
        floor = overall * max(1e-6, 1 / len(x) ** 2)
        variances = np.maximum(x.var(axis=0, ddof=min(1, len(x) - 1))[continuous], floor)
        total = len(x) + extra * value_counts
        unset = np.where(seen, np.log((switches.unset(x).clip(0) + extra) / total), 0)
        on = np.log((switches.on(x).sum(axis=0) + extra) / total[switches.features])
        constant = float(unset.sum() - np.log(2 * np.pi * variances).sum() / 2)
        means, gains = x.mean(axis=0)[continuous], on - unset[switches.features]
        return _Independent(continuous, means, 1 / variances, switches, gains, constant)

    densities = tuple(map(density, members(training)))
    return ClassDensities(training.classes, densities, priors(training, values))


def _fit_mixtures(training: Training, values: Values) -> ClassDensities:
    from sklearn.mixture import GaussianMixture

    groups, units = members(training), training.x.std(axis=0)
    units[units <= 1e-12 * np.abs(training.x[0])] = 1
    # One kind of covariance for all classes, or the best fitted class would win everywhere.
    full = min(map(len, groups)) >= 2 * training.width
    floor = 1e-3 if full else max(0.05, 1 / min(map(len, groups)))

    def mixture(x: Floats) -> GaussianMixture:
        most = max(1, len(x) // (2 * training.width if full else 10))
        solver = GaussianMixture(
            min(values["components"], most),
            covariance_type="full" if full else "diag",
            reg_covar=floor,
            max_iter=200,
            init_params="k-means++",
            random_state=training.seed,
        )
        return fitted(solver, np.repeat(x, 2 if len(x) == 1 else 1, axis=0) / units)

    mixtures, shift = [mixture(group) for group in groups], np.log(units).sum()
    densities = tuple((lambda x, own=own: own.score_samples(x / units) - shift) for own in mixtures)
    converged = all(own.converged_ for own in mixtures)
    return ClassDensities(
        training.classes, densities, priors(training, values), converged=converged
    )


def bump_variance(groups: list[Floats], width: int, bandwidth: float) -> float:
    """Scott's rule, from the variance within the groups."""
    count = sum(map(len, groups))
    within = sum(group.var(axis=0).sum() * len(group) for group in groups) / count / width
    return float(within or 1) * (bandwidth * (count / len(groups)) ** (-1 / (width + 4))) ** 2


def bumps_on(x: Floats, variance: float) -> KernelDensity:
    return KernelDensity(x, np.full(len(x), 1 / len(x)), variance)


def _fit_kernel_densities(training: Training, values: Values) -> ClassDensities:
    groups = members(training)
    variance = bump_variance(groups, training.width, values["bandwidth"])
    densities = tuple(bumps_on(group, variance) for group in groups)
    return ClassDensities(training.classes, densities, priors(training, values))


def _fit_histograms(training: Training, values: Values) -> ClassDensities:
    bins, width = values["bins"], training.x.shape[1]
    low, reach = training.x.min(axis=0), np.ptp(training.x, axis=0)
    varies = reach > 0

    def cells(x: Floats) -> Ints:
        """A value beyond the training samples counts in the outermost bin."""
        shares = (x - low) / np.where(varies, reach, 1)
        return (shares * bins).clip(0, bins - 1).astype(int) + bins * np.arange(width)

    def logs(x: Floats) -> Floats:
        extra = max(values["smoothing"], 1e-12)
        counts = np.bincount(cells(x).ravel(), minlength=bins * width) + extra
        return np.log(counts / (len(x) + bins * extra)) * np.repeat(varies, bins)

    def density(table: Floats) -> LogDensity:
        return lambda x: in_blocks(lambda block: table[cells(block)].sum(axis=1), x, width)

    densities = tuple(density(logs(x)) for x in members(training))
    return ClassDensities(training.classes, densities, priors(training, values))


_SMOOTHING = Number(
    "smoothing",
    "Smoothing",
    help="Made-up samples given to each bin or value of a category, so none is ruled out.",
    default=0.5,
    low=0.0,
    high=10.0,
)
BANDWIDTH = Number(
    "bandwidth",
    "Bandwidth",
    help="The width of the bump on each sample, as a multiple of Scott’s rule of thumb.",
    default=1.0,
    low=0.05,
    high=10.0,
    log=True,
    grid=(1.0, 0.5, 2.0),
)

NAIVE_BAYES = Learner(
    key="naive-bayes",
    title="Naive Bayes",
    summary="Multiplies the evidence of the features as if they were independent.",
    task=Task.CLASSIFICATION,
    family="Bayes",
    parameters=(_SMOOTHING, *PRIORS),
    fit=_fit_naive,
)

MIXTURE = Learner(
    key="mixture",
    title="Gaussian mixtures",
    summary="Describes each class by several Gaussians, found by expectation maximisation.",
    task=Task.CLASSIFICATION,
    family="Bayes",
    parameters=(
        Number(
            "components",
            "Gaussians",
            help="How many Gaussians each class gets, if it has the samples for them.",
            default=2,
            low=1,
            high=12,
            whole=True,
            grid=(2, 1, 3, 5),
        ),
        *PRIORS,
    ),
    fit=counting_categories(_fit_mixtures),
    limit=Limit("quadratic discriminant analysis", samples=200_000),
    complexity="components",
)

KERNEL_DENSITY = Learner(
    key="kernel-density",
    title="Kernel densities",
    summary="Describes each class by a smooth bump on each of its samples.",
    task=Task.CLASSIFICATION,
    family="Bayes",
    parameters=(BANDWIDTH, *PRIORS),
    fit=_fit_kernel_densities,
    rotation_invariant=lambda values: True,
    limit=Limit("Gaussian mixtures or naive Bayes", samples=50_000),
    complexity="bandwidth",
)

HISTOGRAM = Learner(
    key="histogram",
    title="Histograms",
    summary="Describes each class by a histogram of each feature, as if they were independent.",
    task=Task.CLASSIFICATION,
    family="Bayes",
    parameters=(
        Number(
            "bins",
            "Bins",
            help="How many equal bins each feature’s range is cut into.",
            default=8,
            low=2,
            high=100,
            log=True,
            whole=True,
            grid=(8, 4, 16),
        ),
        _SMOOTHING,
        *PRIORS,
    ),
    fit=counting_categories(_fit_histograms),
    complexity="bins",
)

"""Learning what is normal, from one class or from all samples, in order to find the unusual."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from mlstudio.core.arrays import Bools, Floats
from mlstudio.core.learners.bayes import members
from mlstudio.core.learners.densities import BANDWIDTH, bump_variance, bumps_on
from mlstudio.core.learners.ensembles import TREES
from mlstudio.core.learners.gaussians import LEAST_SHRINKAGE, SHRINKAGE, Scatter, shrunk
from mlstudio.core.learners.kernels import Kernel, KernelDensity, Pairs
from mlstudio.core.learners.learner import Learner, LearnerChoice, Limit, Training, Values
from mlstudio.core.learners.model import NEVER, Answer, Classes, Model, fitted
from mlstudio.core.learners.svm import MOST_SAMPLES
from mlstudio.core.messages import InputError
from mlstudio.core.outcome import Task
from mlstudio.core.parameters import Choice, Number, Parameter

Oddness = Callable[[Floats], Floats]
# Learns from the normal samples given first; the training set gives only its size and seed.
Detector = Callable[[Floats, Training, Values], Oddness]
_FOLDS = 5
_MOST_LEFT_OUT = 5_000  # Samples. Among more, one hardly flatters itself.


@dataclass(frozen=True, eq=False)
class Screen(Model):
    """Without classes, it scores a sample's oddness and predicts 1 for an unusual one."""

    oddness: Oddness
    own: Floats  # The oddness of each sample learnt from.
    threshold: float
    learnt_from: Bools
    classes: Classes
    normal: Bools  # For each class present.
    means: Floats

    def excess(self, x: Floats) -> Floats:
        """Positive for an unusual sample."""
        return self.oddness(x) - self.threshold

    def decide(self, x: Floats) -> Answer:
        excess = self.excess(x)[:, None]
        if not self.classes.count:
            return Answer(excess, (excess[:, 0] > 0).astype(float))
        # Where several classes share a side, the one with the nearest mean takes the sample.
        behind = np.sqrt(Pairs(x, self.means).squared_distances)
        for side in (self.normal, ~self.normal):
            behind[:, side] -= behind[:, side].min(axis=1, keepdims=True, initial=np.inf)
        return self.classes.answer(np.where(self.normal, -excess, excess) - behind, NEVER)


def threshold_for(own: Floats, share: float) -> float:
    """The oddness that this share of the samples learnt from exceeds."""
    return float(np.quantile(own, 1 - share))


def _left_out(detect: Callable[[Floats], Oddness], x: Floats, seed: int) -> Floats:
    """Each sample's oddness to a detector that never saw it, which is how new ones are judged."""
    folds, oddness = np.random.default_rng(seed).permutation(len(x)) % _FOLDS, np.empty(len(x))
    for fold in np.unique(folds):
        oddness[folds == fold] = detect(x[folds != fold])(x[folds == fold])
    return oddness


def _fit(detector: Detector, memorises: bool, training: Training, values: Values) -> Screen:
    classes, means = training.classes, np.zeros((0, training.x.shape[1]))
    normal = (classes.present == training.positive) == (values["normal"] == "positive")
    chosen = np.full(len(training.x), True)
    if classes.count:
        means = np.array([group.mean(axis=0) for group in members(training)])
        if values["normal"] != "all":
            chosen = np.isin(training.y, classes.present[normal])
    x, detect = training.x[chosen], lambda x: detector(x, training, values)
    if len(x) < 3:
        raise InputError(
            "Learning what is normal takes at least three samples. Choose a larger class."
        )
    oddness = detect(x)
    own = (
        _left_out(detect, x, training.seed)
        if memorises and len(x) <= _MOST_LEFT_OUT
        else oddness(x)
    )
    return Screen(oddness, own, threshold_for(own, values["share"]), chosen, classes, normal, means)


def _gaussian(x: Floats, training: Training, values: Values) -> Oddness:
    scatter, shrinkage = Scatter.of(x), values["shrinkage"]
    if shrinkage is None and scatter.plenty(training.width) and scatter.rank < training.width:
        shrinkage = LEAST_SHRINKAGE  # Or any step in a direction without spread would be endless.
    gaussian = shrunk(scatter, x.mean(axis=0), training.width, shrinkage)
    return lambda others: np.sqrt(gaussian.squared_distances(others))


def _as_distance(density: KernelDensity) -> Oddness:
    """How far from a lone bump the density is as low. Unlike the density, this has units."""
    peak = -density.centres.shape[1] / 2 * np.log(2 * np.pi * density.variance)
    return lambda x: np.sqrt(2 * density.variance * (peak - density(x)).clip(0))


def _kernel_density(x: Floats, training: Training, values: Values) -> Oddness:
    return _as_distance(bumps_on(x, bump_variance([x], training.width, values["bandwidth"])))


def _one_class_svm(x: Floats, training: Training, values: Values) -> Oddness:
    gamma = values["gamma"] or 0.5 / (x.var(axis=0, ddof=1).sum() or 1)
    kernel = Kernel("rbf", gamma)
    found = kernel.solved("OneClassSVM", x, kernel.whole_matrix(x), None, nu=values["nu"])
    shares = found.dual_coef_[0] / found.dual_coef_.sum()
    return _as_distance(KernelDensity(x[found.support_], shares, 0.5 / gamma))


def _isolation_forest(x: Floats, training: Training, values: Values) -> Oddness:
    from sklearn.ensemble import IsolationForest

    forest = fitted(IsolationForest(n_estimators=values["trees"], random_state=training.seed), x)
    return lambda others: -forest.score_samples(others)


SHARE = Number(
    "share",
    "Share flagged",
    help="The threshold: the share of the samples learnt from that counts as unusual.",
    default=0.05,
    low=0.001,
    high=0.5,
    log=True,
)
_NORMAL = Choice(
    "normal",
    "Normal is",
    help="The samples to learn from. Without an outcome it is always all of them.",
    default="others",
    options=(
        ("others", "All but the positive class"),
        ("positive", "The positive class"),
        ("all", "All samples"),
    ),
)


def _declare(
    key: str,
    title: str,
    summary: str,
    detector: Detector,
    *parameters: Parameter,
    most: int | None = None,
    by_distance: bool = True,
) -> Learner:
    return Learner(
        key=key,
        title=title,
        summary=summary,
        task=Task.ONE_CLASS,
        family="One class",
        parameters=(_NORMAL, SHARE, *parameters),
        # A sample is at no distance from itself, so those methods flatter what they have seen.
        fit=partial(_fit, detector, by_distance),
        probabilities=False,
        rotation_invariant=lambda values: by_distance,
        limit=Limit("an isolation forest", samples=most) if most else None,
    )


SCREENS = (
    _declare(
        "one-class-gaussian",
        "One-class Gaussian",
        "Flags samples far from the centre of the normal ones, allowing for their shape.",
        _gaussian,
        SHRINKAGE,
    ),
    _declare(
        "one-class-density",
        "One-class density",
        "Flags samples that lie where normal ones are sparse.",
        _kernel_density,
        BANDWIDTH,
        most=50_000,
    ),
    _declare(
        "one-class-svm",
        "One-class SVM",
        "Draws a tight outline around the normal samples.",
        _one_class_svm,
        Number(
            "gamma",
            "Gamma",
            help="How closely the outline may hug the samples; auto follows from their variance.",
            automatic="0.5 / the total variance",
            default=None,
            low=1e-7,
            high=1e3,
            log=True,
        ),
        Number(
            "nu",
            "Nu",
            help="The least share of the samples that shape the outline.",
            advanced=True,
            default=0.5,
            low=0.01,
            high=0.99,
        ),
        most=MOST_SAMPLES,
    ),
    _declare(
        "isolation-forest",
        "Isolation forest",
        "Flags samples that a few random cuts are enough to set apart.",
        _isolation_forest,
        TREES,
        by_distance=False,
    ),
)
# Outlier screening, as it is offered where there are no classes.
SCREENING = LearnerChoice(SCREENS[0].key, (("normal", "all"),))

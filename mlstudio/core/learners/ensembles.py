"""Many trees together: random forests and gradient boosting."""

from dataclasses import replace
from math import isqrt

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.learners.binning import Binning
from mlstudio.core.learners.growing import Entries, Sorting, Trees
from mlstudio.core.learners.learner import Learner, Limit, Training, Values
from mlstudio.core.learners.model import Model, Scoring, fitted, in_blocks, posteriors
from mlstudio.core.learners.newton_logistic import loss_and_shares, per_class, truth_of, weight_rows
from mlstudio.core.learners.trees import depth_number, leaf_number
from mlstudio.core.outcome import Task
from mlstudio.core.parameters import Choice, Number
from mlstudio.core.work import run_tasks

_FEW_FEATURES = 100  # With more, each question chooses among a random square root of them.
_ENTRIES = 40_000  # Samples times trees, grown at once.
_MOST_BINNED = 2_500_000  # Cells. The bins take four times their memory.


def _fit_forest(training: Training, values: Values) -> Model:
    (count, width), y, total = training.x.shape, training.y, values["trees"]
    few = width <= _FEW_FEATURES and not training.class_count
    tried, batch = max(1, width // 3 if few else isqrt(width)), 1 + _ENTRIES // count
    if values["grower"] == "scikit-learn":
        settings = {"max_depth": values["depth"], "min_samples_leaf": values["leaf"]}
        return _by_library(
            "RandomForest", training, n_estimators=total, max_features=tried, **settings
        )
    grower = Sorting(training.x, tried, values["depth"], values["leaf"])
    if training.class_count:  # The squared error of indicators is Gini's impurity.
        targets = truth_of(training.codes, weight_rows(training))
    else:
        targets = (y[None] - y.mean()) / y.std()

    def grown(first: int) -> Trees:
        random = np.random.default_rng((training.seed, first))
        draws = random.multinomial(count, np.full(count, 1 / count), min(batch, total - first))
        trees, rows = draws.nonzero()
        sums = np.vstack([np.ones(count), targets])[:, rows] * draws[trees, rows].astype(float)
        return grower.grow(Entries(rows, trees, sums), random)

    def scores(x: Floats) -> Floats:
        means = np.sum([part.leaves(x).sum(axis=0) for part in parts], axis=0) / total
        if not training.class_count:
            return means * y.std() + y.mean()
        return np.hstack([1 - means, means]) if len(targets) == 1 else means

    parts = run_tasks(grown, range(0, total, batch), "")
    return Scoring(training.classes, lambda x: in_blocks(scores, x.copy("C"), min(batch, total)))


def _fit_boosting(training: Training, values: Values) -> Model:
    """Newton steps on the log loss, with a ridge of 1 (Chen and Guestrin, 2016)."""
    x, depth, rate = training.x, values["depth"], values["rate"]
    many = len(x) > 1_000 and not training.wide
    tried = x.shape[1] if many or x.shape[1] <= _FEW_FEATURES else isqrt(x.shape[1])
    if values["grower"] == "scikit-learn" and not many:
        settings = {
            "learning_rate": rate,
            "max_depth": depth,
            "max_features": tried,
            "min_samples_leaf": 2,
        }
        return _by_library("GradientBoosting", training, n_estimators=values["trees"], **settings)
    if many and (values["grower"] == "scikit-learn" or depth > 5 or x.size > _MOST_BINNED):
        return leaf_by_leaf(training, values["trees"], learning_rate=rate, max_depth=depth)
    truth = truth_of(training.codes, weight_rows(training))
    start = np.log(truth.mean(axis=1) / (1 - truth.mean() if len(truth) == 1 else 1))
    logits, parts, (trees, rows) = start[:, None] + 0 * truth, [], np.indices(truth.shape)
    binned = tried == x.shape[1] and depth <= 5
    grower = Binning(x, depth) if binned else Sorting(x, tried, depth, leaf=2, ridge=1)
    x, random = x.copy("C"), np.random.default_rng(training.seed)
    for turn in range(values["trees"]):
        shares = loss_and_shares(logits, training.codes)[1]
        sums = np.array([shares * (1 - shares) + 1e-9, truth - shares])
        if isinstance(grower, Binning):
            part, steps = grower.grow(sums.astype("f4"), turn)
        else:
            part = grower.grow(Entries(rows.ravel(), trees.ravel(), sums.reshape(2, -1)), random)
            steps = part.leaves(x)[..., 0]
        parts.append(part)
        logits += rate * steps

    def scores(x: Floats) -> Floats:
        steps = np.sum([part.leaves(x)[..., 0] for part in parts], axis=0)
        return posteriors(per_class(start + rate * steps.T))

    return Scoring(training.classes, lambda x: in_blocks(scores, x.copy("C"), 4 * len(start)))


def leaf_by_leaf(training: Training, count: int, **settings: float) -> Model:
    """scikit-learn's boosting, which is the quicker for deep trees and large tables."""
    settings |= {"max_iter": count, "early_stopping": False, "l2_regularization": 1}
    return _by_library("HistGradientBoosting", training, **settings)


def _by_library(name: str, training: Training, **settings: float) -> Model:
    from sklearn import ensemble

    kind = getattr(ensemble, name + ("Classifier" if training.class_count else "Regressor"))
    trees = fitted(kind(random_state=training.seed, **settings), training.x, training.y)
    return Scoring(training.classes, trees.predict_proba if training.class_count else trees.predict)


_GROWER = Choice(
    "grower",
    "Grown by",
    help="ML Studio is the faster; scikit-learn gives the very trees that a script would.",
    advanced=True,
    default="ml-studio",
    options=(("ml-studio", "ML Studio"), ("scikit-learn", "scikit-learn")),
)
TREES = Number(
    "trees",
    "Trees",
    help="How many trees are grown; more take longer.",
    default=100,
    low=1,
    high=1000,
    log=True,
    whole=True,
)

FOREST = Learner(
    key="forest",
    title="Random forest",
    summary="Lets many trees vote, each grown on a random share of the samples and features.",
    task=Task.CLASSIFICATION,
    family="Trees",
    parameters=(TREES, depth_number(None), replace(leaf_number(1), grid=(1, 3, 10)), _GROWER),
    fit=_fit_forest,
    limit=Limit("gradient boosting", samples=100_000),
    complexity="depth",
)

FOREST_REGRESSION = replace(
    FOREST,
    key="forest-regression",
    summary="Averages many trees, each grown on a random share of the samples and features.",
    task=Task.REGRESSION,
    parameters=(TREES, depth_number(None), replace(leaf_number(3), grid=(3, 1, 10)), _GROWER),
    limit=Limit("ridge or polynomial regression", samples=100_000),
)

BOOSTING = Learner(
    key="boosting",
    title="Gradient boosting",
    summary="Adds small trees one by one, each correcting the errors of those before.",
    task=Task.CLASSIFICATION,
    family="Trees",
    parameters=(
        TREES,
        depth_number(3, (3, 1, 5)),
        Number(
            "rate",
            "Learning rate",
            help="How much of each tree’s correction is applied.",
            advanced=True,
            default=0.1,
            low=0.001,
            high=1.0,
            log=True,
        ),
        _GROWER,
    ),
    fit=_fit_boosting,
    complexity="trees",
)

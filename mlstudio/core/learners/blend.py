"""The average of a few unlike learners.

Picking the best of them by a score on few samples is mostly luck, while their errors partly cancel.
Who has how much say is fixed beforehand, so there is nothing more to overfit.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.learners.elastic_net import path
from mlstudio.core.learners.ensembles import TREES, leaf_by_leaf
from mlstudio.core.learners.kernels import Pairs
from mlstudio.core.learners.learner import Learner, Training, Values
from mlstudio.core.learners.model import Model, Scoring, fitted, in_blocks
from mlstudio.core.learners.regression import RIDGE
from mlstudio.core.learners.reshaping import Tamed
from mlstudio.core.learners.robust import Groundwork, prevalidated
from mlstudio.core.learners.sparse import targets_of
from mlstudio.core.learners.svm import SVR
from mlstudio.core.outcome import Task
from mlstudio.core.parameters import resolve
from mlstudio.core.projection.row_space import principal_axes

_FEW = 500  # Samples. With more, boosted trees can find what a weighted sum cannot.
_MOST_FOR_KERNEL = 1_500  # Samples.
_MOST_FOR_TREES = 200  # Features. Among thousands, a tree's questions are nearly all about noise.

Member = Callable[[Floats], Floats]  # From samples to their scores.


def _plain(learner: Learner, training: Training) -> Member:
    return learner.fit(training, resolve(learner.parameters, ())).scores


def _linear(training: Training, tamed: Tamed) -> Member:
    ground = Groundwork(tamed, training.class_count)
    model = ground.fit(training, None)
    return lambda x: model.scores(ground.columns(x))


def _sparse(training: Training) -> Member:
    return deque(path(training, 0.5, 0.05 if training.wide else 0.02, 1e-2), maxlen=1)[0].scores


def _radial(training: Training) -> Member:
    """Kernel ridge regression, which is the linear model on the kernel's principal components."""

    def kernel(x: Floats) -> Floats:
        return np.exp(-Pairs(x, training.x).squared_distances / (2 * training.spread))

    own = kernel(training.x)
    means = own.mean(axis=0)
    squares, vectors = principal_axes(own - means - means[:, None] + means.mean())
    kept = squares > 1e-8
    squares, vectors = squares[kept], vectors[:, kept]
    model = prevalidated(replace(training, x=vectors * np.sqrt(squares)), np.geomspace(1, 1e3, 5))

    def scores(x: Floats) -> Floats:
        gaps = kernel(x) - means
        return model.scores((gaps - gaps.mean(axis=1, keepdims=True)) @ vectors / np.sqrt(squares))

    return lambda x: in_blocks(scores, x, len(means))


def _trees(training: Training, count: int) -> Member:
    pulls = ((targets_of(training).T @ training.x) ** 2).sum(axis=0)
    best = np.sort(np.argsort(-pulls, kind="stable")[:_MOST_FOR_TREES])
    own = replace(training, x=training.x[:, best])
    if len(own.x) > _FEW:
        member: Member = leaf_by_leaf(own, count, max_depth=3, max_features=0.5).scores
    else:
        member = _extra_trees(own, count)
    return lambda x: member(x[:, best])


def _extra_trees(training: Training, count: int) -> Member:
    """Grown one by one: scikit-learn's forest resets the warning filters, unsafely on threads."""
    from sklearn.tree import ExtraTreeRegressor

    x, y = np.asfortranarray(training.x, np.float32), training.y[:, None]
    if training.class_count:  # The squared error of indicators is Gini's impurity.
        y = np.eye(training.class_count)[training.y.astype(np.intp)]
    random = np.random.RandomState(training.seed % 2**32)
    settings = {"min_samples_leaf": 2, "max_features": 0.3 if x.shape[1] <= 50 else "sqrt"}
    trees = [
        fitted(ExtraTreeRegressor(random_state=random, **settings), x, y, None, False).tree_
        for _ in range(count)
    ]

    def scores(others: Floats) -> Floats:
        rows = np.ascontiguousarray(others.clip(-1e30, 1e30), np.float32)
        return np.mean([tree.predict(rows).reshape(len(rows), -1) for tree in trees], axis=0)

    return lambda others: in_blocks(scores, others, count * y.shape[1])


def _fit(training: Training, values: Values) -> Model:
    tamed, count = Tamed.of(training.x, training.categories), len(training.x)
    own = replace(training, x=tamed.x)
    trees_say = 1 if count <= _FEW else 2 if count <= _MOST_FOR_KERNEL else 4
    members = [(trees_say, _trees(own, values["trees"]))]
    members.append((2 if count <= _MOST_FOR_KERNEL else 1, _sparse(own)))
    members.append((1, _linear(own, tamed) if own.class_count else _plain(RIDGE, own)))
    if count <= _MOST_FOR_KERNEL:
        members.append((1, _radial(own) if own.class_count else _plain(SVR, own)))

    def scores(x: Floats) -> Floats:
        x, total = tamed.apply(x), sum(say for say, _ in members)
        mean = np.sum([say / total * member(x) for say, member in members], axis=0)
        return mean[:, training.classes.present] if training.class_count else mean

    return Scoring(training.classes, scores)


BLEND = Learner(
    key="blend",
    title="Blend of learners",
    summary="Averages a robust logistic model, an elastic net, a radial kernel model and trees.",
    task=Task.CLASSIFICATION,
    family="Blend",
    method="It is a fixed weighted mean of a ridge model, an elastic net, a radial kernel model "
    f"(up to {_MOST_FOR_KERNEL:,} samples) and extra trees (boosted trees above {_FEW} samples).",
    parameters=(TREES,),
    fit=_fit,
    keeps_shares=True,
    complexity="trees",
)
BLEND_REGRESSION = replace(
    BLEND,
    key="blend-regression",
    summary="Averages ridge regression, an elastic net, a support vector machine and trees.",
    task=Task.REGRESSION,
)

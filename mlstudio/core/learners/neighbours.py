"""Nearest neighbours, for classes and for numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.learners.kernels import Pairs
from mlstudio.core.learners.learner import Learner, Limit, Training, Trial, Values
from mlstudio.core.learners.model import Answer, Model, fitted, numbers
from mlstudio.core.outcome import Task
from mlstudio.core.parameters import Choice, Number

_FEW_PAIRS = 100_000  # Sorting this many distances is five times quicker than setting up a search.


def nearest(known: Floats, x: Floats, k: int, distance: str) -> tuple[Floats, Ints]:
    """The distances and positions of each sample's `k` nearest among `known`, nearest first."""
    k, angular = min(k, len(known)), distance in ("cosine", "correlation")
    if angular:
        known, x = _directions(known, distance), _directions(x, distance)
    if len(known) * len(x) <= _FEW_PAIRS and distance != "manhattan":
        squares = Pairs(x, known).squared_distances
        order = squares.argsort(axis=1, kind="stable")[:, :k]
        lengths = np.sqrt(np.take_along_axis(squares, order, axis=1))
    elif len(known) * x.size <= _FEW_PAIRS:
        sums = np.abs(x[:, None] - known).sum(axis=2)
        order = sums.argsort(axis=1, kind="stable")[:, :k]
        lengths = np.take_along_axis(sums, order, axis=1)
    else:
        from sklearn.neighbors import NearestNeighbors

        search = NearestNeighbors(p=1 if distance == "manhattan" else 2)
        # Its fast search takes only arrays that are stored by rows.
        known, x = np.ascontiguousarray(known), np.ascontiguousarray(x)
        lengths, order = fitted(search, known).kneighbors(x, k)
    return lengths**2 / 2 if angular else lengths, order


def _directions(x: Floats, distance: str) -> Floats:
    """Unit vectors, between which half the squared distance is 1 - the cosine."""
    if distance == "correlation":
        x = x - x.mean(axis=1, keepdims=True)
    return x / np.linalg.norm(x, axis=1, keepdims=True).clip(1e-300)


def _vote(training: Training, lengths: Floats, order: Ints, values: Values) -> Answer:
    lengths, order = lengths[:, : values["k"]], order[:, : values["k"]]
    weights = np.ones_like(lengths)
    if values["weights"] == "distance":
        weights = 1 / lengths.clip(1e-100)
    weights /= weights.sum(axis=1, keepdims=True)
    if not training.class_count:
        return numbers((weights * training.y[order]).sum(axis=1))
    codes, count, rows = training.codes[order], len(training.classes), np.arange(len(order))
    cells = (rows[:, None] * count + codes).ravel()
    shares: Any = np.bincount(cells, weights.ravel(), len(order) * count)
    shares = shares.reshape(-1, count).round(12)
    # Among classes that tie, the one with the nearest sample wins.
    chosen = codes[rows, shares[rows[:, None], codes].argmax(axis=1)]
    if values["k"] >= len(training.x) and values["weights"] == "uniform":
        chosen = shares.argmax(axis=1)  # When all samples vote, where one lies has no say.
    return training.classes.answer(shares, 0, chosen=chosen)


@dataclass(frozen=True, eq=False)
class Neighbours(Model):
    training: Training
    values: Values

    def decide(self, x: Floats) -> Answer:
        found = nearest(self.training.x, x, self.values["k"], self.values["distance"])
        return _vote(self.training, *found, self.values)


def _trial(training: Training, test: Floats, candidates: Sequence[Values]) -> Trial:
    """One search serves every k and every labelling."""
    most = max(values["k"] for values in candidates)
    distances = {values["distance"] for values in candidates}
    found = {distance: nearest(training.x, test, most, distance) for distance in distances}
    return lambda labelled: [
        _vote(labelled, *found[values["distance"]], values) for values in candidates
    ]


KNN = Learner(
    key="knn",
    title="Nearest neighbours",
    summary="Lets the most similar samples vote.",
    task=Task.CLASSIFICATION,
    family="Neighbours",
    parameters=(
        Number(
            "k",
            "Neighbours (k)",
            help="How many of the nearest samples have a say; more gives a smoother result.",
            default=5,
            low=1,
            high=200,
            log=True,
            whole=True,
            grid=(5, 9, 15, 25, 3, 1),
        ),
        Choice(
            "distance",
            "Distance",
            help="How far apart two samples are taken to be.",
            default="euclidean",
            options=(
                ("euclidean", "Euclidean"),
                ("manhattan", "Manhattan"),
                ("cosine", "Cosine"),
                ("correlation", "Correlation"),
            ),
        ),
        Choice(
            "weights",
            "Weights",
            help="Whether nearer neighbours count for more.",
            advanced=True,
            default="uniform",
            options=(("uniform", "Equal"), ("distance", "By 1 / distance")),
        ),
    ),
    fit=Neighbours,
    rotation_invariant=lambda values: values["distance"] in ("euclidean", "cosine"),
    scores_once=True,
    keeps_shares=True,
    limit=Limit("logistic regression or gradient boosting", samples=200_000),
    trial=_trial,
    complexity="k",
)
KNN_REGRESSION = replace(
    KNN,
    key="knn-regression",
    summary="Averages the outcomes of the most similar samples.",
    task=Task.REGRESSION,
    limit=Limit("ridge regression", samples=200_000),
)

"""Learners that also draw on samples with no outcome."""

from dataclasses import dataclass, replace

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.learners.learner import Learner, Limit, Training, Values
from mlstudio.core.learners.logistic import COST, fit_logistic
from mlstudio.core.learners.model import Answer, Coefficients, Model, Scoring, fitted
from mlstudio.core.learners.neighbours import nearest
from mlstudio.core.outcome import Task
from mlstudio.core.parameters import Number


@dataclass(frozen=True, eq=False)
class Completed(Model):
    """A model, and the outcomes that it gave the training samples on the way."""

    inner: Model
    given: Floats  # Class positions; NaN for a sample that it left without.
    sureness: Floats  # The probability of each sample's likeliest class.

    def decide(self, x: Floats) -> Answer:
        return self.inner.answer(x)

    def coefficients(self) -> Coefficients | None:
        return self.inner.coefficients()


def _fit_spreading(training: Training, values: Values) -> Completed:
    from scipy.sparse import csr_matrix
    from sklearn.semi_supervised import LabelSpreading

    x, codes, known = training.x, training.codes, training.codes >= 0
    shares, converged = np.eye(len(training.classes))[codes], True
    if not known.all():
        _, order = nearest(x, x, values["k"] + 1, "euclidean")
        starts = np.arange(0, order.size + 1, order.shape[1])
        links = csr_matrix((np.ones(order.size), order.ravel(), starts), (len(x), len(x)))
        # Links go both ways, or a sample that is nobody's neighbour would never pass its label on.
        solver = LabelSpreading(
            kernel=lambda *_: links.maximum(links.T), alpha=values["reach"], max_iter=2000, tol=1e-6
        )
        shares[~known] = fitted(solver, x, codes).label_distributions_[~known]
        converged = solver.n_iter_ < solver.max_iter
    reached = shares.any(axis=1)
    given = np.where(reached, training.classes.present[shares.argmax(axis=1)], np.nan)
    x, own = x[reached], shares[reached]
    inner = Scoring(
        training.classes, lambda new: own[nearest(x, new, values["k"], "euclidean")[1]].mean(1)
    )
    return Completed(inner, given, shares.max(axis=1), converged=converged)


def _fit_self_training(training: Training, values: Values) -> Completed:
    given, model = training.y.copy(), None
    while True:
        known = ~np.isnan(given)
        labelled = replace(training, x=training.x[known], y=given[known])
        model = fit_logistic(labelled, {"penalty": "l2", "cost": values["cost"]}, model)
        answer = model.answer(training.x)
        sure = ~known & (answer.scores.max(axis=1) >= values["confidence"])
        if not sure.any():
            return Completed(model, given, answer.scores.max(axis=1), converged=model.converged)
        given[sure] = answer.predicted[sure]


LABEL_SPREADING = Learner(
    key="label-spreading",
    title="Label spreading",
    summary="Lets known outcomes flow from neighbour to neighbour into samples that have none.",
    task=Task.CLASSIFICATION,
    family="Semi-supervised",
    parameters=(
        Number(
            "k",
            "Neighbours (k)",
            help="How many of its nearest samples each sample is linked to.",
            default=7,
            low=1,
            high=50,
            log=True,
            whole=True,
            grid=(7, 3, 15),
        ),
        Number(
            "reach",
            "Reach",
            help="The share of a label that is passed on at each link; more carries it further.",
            default=0.8,
            low=0.01,
            high=0.99,
        ),
    ),
    fit=_fit_spreading,
    uses_unlabelled=True,
    rotation_invariant=lambda values: True,
    limit=Limit("self-training", samples=100_000),
    complexity="k",
)

SELF_TRAINING = Learner(
    key="self-training",
    title="Self-training",
    summary="Logistic regression that adopts its own surest predictions as outcomes, and refits.",
    task=Task.CLASSIFICATION,
    family="Semi-supervised",
    parameters=(
        Number(
            "confidence",
            "Confidence",
            help="The probability at which a prediction is adopted as a sample’s outcome.",
            default=0.9,
            low=0.5,
            high=0.999,
        ),
        replace(
            COST,
            only_when=None,
            default=1.0,
            help="A higher cost follows the samples more closely.",
        ),
    ),
    fit=_fit_self_training,
    uses_unlabelled=True,
    rotation_invariant=lambda values: True,
    complexity="cost",
)

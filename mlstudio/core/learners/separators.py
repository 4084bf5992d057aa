"""Fisher's discriminant and the perceptron: hyperplanes that claim no probabilities."""

from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.learners.binary import Hyperplanes, multiclass_choice, problems_of, sides
from mlstudio.core.learners.gaussians import SHRINKAGE, Scatter, shrunk
from mlstudio.core.learners.learner import Learner, Limit, Training, Values
from mlstudio.core.learners.model import DRAWABLE, History, fitted
from mlstudio.core.outcome import Task
from mlstudio.core.parameters import Number

_UPDATES_KEPT = 300
_MOST_REPLAYED = 2_000  # Samples. No picture has more, so their updates need not be kept.


def best_threshold(above: Floats, below: Floats) -> float:
    """The cut with the fewest errors; of equals, the one nearest the middle of the two means."""
    levels = np.unique(np.concatenate([above, below]))
    cuts = np.concatenate([[levels[0] - 1], (levels[1:] + levels[:-1]) / 2, [levels[-1] + 1]])
    errors = np.searchsorted(np.sort(above), cuts) - np.searchsorted(np.sort(below), cuts)
    best = cuts[errors == errors.min()]
    return float(best[np.abs(best - (above.mean() + below.mean()) / 2).argmin()])


def _fit_fisher(training: Training, values: Values) -> Hyperplanes:
    problems = problems_of(len(training.classes), values["multiclass"])
    weights, intercepts = [], []
    for problem in problems:
        side = sides(training.codes, problem)
        one, other = training.x[side > 0], training.x[side < 0]
        first, second = Scatter.of(one), Scatter.of(other)
        # Σ₁ + Σ₂: each class counts alike, whatever its size.
        freedom = first.freedom + second.freedom
        both = Scatter((first.covariance + second.covariance) * max(1, freedom) / 2, freedom)
        apart = one.mean(axis=0) - other.mean(axis=0)
        direction = shrunk(both, apart, training.width, values["shrinkage"]).solve(apart)
        direction /= np.sqrt(direction @ apart) or 1  # Into within-class standard deviations.
        weights.append(direction)
        intercepts.append(-best_threshold(one @ direction, other @ direction))
    return Hyperplanes(training.classes, problems, np.array(weights), np.array(intercepts))


Update = tuple[int, Floats]  # The sample that was wrong, and the weights once it was added.


@dataclass(frozen=True, eq=False, kw_only=True)
class Perceptrons(Hyperplanes):
    training: Training
    updates: tuple[list[Update], ...]  # The first ones of each problem.

    def history(self) -> History | None:
        """The problems take turns. The last moment is the model as it was kept."""
        if self.training.x.shape[1] > DRAWABLE:
            return None
        final = Hyperplanes(self.classes, self.problems, self.weights, self.intercepts)
        state = np.zeros((len(self.problems), self.weights.shape[1] + 1))
        models, samples = list[Hyperplanes](), []
        for turn in zip_longest(*self.updates):
            for problem, update in enumerate(turn):
                if update and len(models) < _UPDATES_KEPT:
                    state = state.copy()
                    state[problem] = update[1]
                    models.append(replace(final, weights=state[:, :-1], intercepts=state[:, -1]))
                    samples.append(update[0])
        models.append(final)
        wrong = [(model.predict(self.training.x) != self.training.y).sum() for model in models]
        curves = (("Training", np.array(wrong, float)),)
        causes = np.array([*samples, -1])
        return History("update", tuple(models), len(samples), "Errors", curves, causes)


def _perceptron(signed: Floats, order: Ints, epochs: int) -> tuple[Floats, list[Update]]:
    """Rosenblatt's rule, on samples multiplied by their side: add each one that is wrong.

    Where no hyperplane separates the classes the weights never settle, and their average over
    all steps is kept: the averaged perceptron, which is a finished fit.
    """
    signed, updates = signed[order], list[Update]()
    weights, late = np.zeros(signed.shape[1]), np.zeros(signed.shape[1])
    for epoch in range(epochs):
        at, settled = 0, True
        while at < len(signed):
            wrong = signed[at : at + 64] @ weights <= 0
            if not wrong[first := int(wrong.argmax())]:
                at += 64
                continue
            at, settled = at + first, False
            weights = weights + signed[at]
            late += signed[at] * (epoch * len(signed) + at)
            if len(updates) < _UPDATES_KEPT:
                updates.append((int(order[at]), weights))
            at += 1
        if settled:
            return weights, updates
    return weights - late / (epochs * len(signed)), updates


def _compiled(signed: Floats, order: Ints, epochs: int) -> tuple[Floats, list[Update]]:
    """As `_perceptron`, by scikit-learn, which is ten times faster but keeps no updates."""
    from sklearn.linear_model import SGDClassifier

    # It wants two classes, and turning a sample round together with its label changes nothing.
    x, labels = signed[order], np.arange(len(order)) > 0
    x[0] *= -1
    rule = {"loss": "perceptron", "penalty": None, "learning_rate": "constant", "eta0": 1.0}
    passes = {"max_iter": epochs, "tol": None, "shuffle": False, "fit_intercept": False}
    weights = fitted(SGDClassifier(**rule, **passes), x, labels).coef_[0]
    if ((x @ weights > 0) != labels).any():
        weights = fitted(SGDClassifier(average=True, **rule, **passes), x, labels).coef_[0]
    return weights, []


def _fit_perceptron(training: Training, values: Values) -> Perceptrons:
    problems, x = problems_of(len(training.classes), values["multiclass"]), training.x
    # Centred, and with a constant input as long as a typical sample, so the threshold keeps pace.
    centre, constant = x.mean(axis=0), np.sqrt(training.spread)
    inputs = np.column_stack([x - centre, np.full(len(x), constant)])
    shuffled = np.random.default_rng(training.seed).permutation(len(x))

    def plain(weights: Floats) -> Floats:
        unit = np.linalg.norm(weights[:-1]) or 1  # So that margins are distances.
        return np.append(weights[:-1], weights[-1] * constant - weights[:-1] @ centre) / unit

    run = _perceptron if len(x) <= _MOST_REPLAYED else _compiled
    runs = [
        run(inputs * side[:, None], shuffled[side[shuffled] != 0], values["epochs"])
        for side in (sides(training.codes, problem) for problem in problems)
    ]
    planes, drawable = np.array([plain(last) for last, _ in runs]), x.shape[1] <= DRAWABLE
    return Perceptrons(
        training.classes,
        problems,
        planes[:, :-1],
        planes[:, -1],
        training=training,
        updates=tuple([(at, plain(then)) for at, then in past if drawable] for _, past in runs),
    )


FISHER = Learner(
    key="fisher",
    title="Fisher’s discriminant",
    summary="Projects onto the line that best parts two classes, and cuts it with fewest errors.",
    task=Task.CLASSIFICATION,
    family="Linear",
    parameters=(SHRINKAGE, multiclass_choice("ovo")),
    fit=_fit_fisher,
    probabilities=False,
    rotation_invariant=lambda values: True,
)

PERCEPTRON = Learner(
    key="perceptron",
    title="Perceptron",
    summary="Nudges a straight boundary towards each sample that it gets wrong.",
    task=Task.CLASSIFICATION,
    family="Linear",
    parameters=(
        Number(
            "epochs",
            "Most passes",
            help="How often it may go through the samples before settling for its average.",
            default=30,
            low=1,
            high=500,
            log=True,
            whole=True,
        ),
        multiclass_choice("ovr"),
    ),
    fit=_fit_perceptron,
    probabilities=False,
    rotation_invariant=lambda values: True,
    limit=Limit("logistic regression", samples=100_000),
)

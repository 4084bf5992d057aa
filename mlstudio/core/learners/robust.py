"""The default classifier: penalised log odds of tamed features, scaled to left-out samples.

Each of a few penalties gives weights, and a score for every training sample as if its unit had been
left out. Those scores say how steep the log odds may be, and how much say that penalty gets.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.learners.krylov import ridge_path
from mlstudio.core.learners.learner import Learner, Training, Trial, Values
from mlstudio.core.learners.logistic import COST, fit_logistic
from mlstudio.core.learners.model import Answer, Coefficients, posteriors
from mlstudio.core.learners.newton_logistic import (
    LogOdds,
    at_cost,
    left_out_logits,
    newton,
    per_class,
)
from mlstudio.core.learners.reshaping import Reshaping, Tamed
from mlstudio.core.outcome import Task
from mlstudio.core.projection.row_space import principal_axes, row_space

_AMPLE = 5_000  # Samples. With more, and ten to a feature, the penalty hardly matters.
_MOST_FOR_NEWTON = 300  # Weights.
_COSTS = np.geomspace(0.1, 300, 7)  # Times the number of features.
_FOLDS = 10
# With more samples and more features than this, and 20 for each class, iterating is quicker.
_MOST_DECOMPOSED = 2_000

# A cost, its weights (classes by columns), and the left-out scores (samples by classes).
Tried = tuple[float, Floats, Floats]


@dataclass(frozen=True, eq=False)
class Reshaped(LogOdds):
    reshaping: Reshaping = field(kw_only=True)

    def logits(self, x: Floats) -> Floats:
        return super().logits(self.reshaping.apply(x))

    def coefficients(self) -> Coefficients:
        return replace(super().coefficients(), reshaping=self.reshaping)


def _by_newton(training: Training, costs: Floats) -> Iterator[Tried]:
    """Logistic regression. Single samples are left out by approximation, and units by refitting."""
    x, count, model = training.x, len(training.classes), None
    truth = np.eye(count)[training.codes]
    folds = training.inner_folds(_FOLDS) if training.has_repeats else []
    for cost in costs:
        model, hessian = newton(training, cost, model)
        if folds:
            scores: Floats = np.zeros(truth.shape)
            for rest, own in folds:
                if len((part := training.part(rest)).classes) == count:
                    without = newton(part, cost, model)[0]
                    scores[own] = without.logits(x[own]) - without.logits(part.x).mean(axis=0)
        else:
            scores = per_class(left_out_logits(training, model, hessian).T)
            # Leaving a sample out also makes its class rarer, which says nothing of the weights.
            scores += truth / truth.sum(axis=0) - model.logits(x).mean(axis=0)
        yield cost, per_class(model.weights.T).T, scores


def _by_least_squares(training: Training, costs: Floats) -> Iterator[Tried]:
    """Prevalidated ridge regression (Dempster, Webb and Schmidt, 2024), on orthogonal columns.

    It ranks samples as logistic regression does, and every left-out score is exact.
    """
    x, targets = training.x, np.eye(len(training.classes))[training.codes]
    targets -= targets.mean(axis=0)
    squares, products, count = np.einsum("ij,ij->j", x, x), x.T @ targets, len(x)
    folds = training.inner_folds(_FOLDS) if training.has_repeats else []
    for cost in costs:
        inverse = 1 / (squares + 4 / cost)  # The logistic loss has a curvature of about a quarter.
        weights = inverse[:, None] * products
        misses = targets - x @ weights
        scores = targets * count / (count - 1)
        if not folds:
            scores -= misses / (1 - 1 / count - (x * x) @ inverse).clip(1e-12)[:, None]
        for rest, own in folds:
            free = np.eye(len(own)) - 1 / count - (x[own] * inverse) @ x[own].T
            scores[own] = targets[own] - np.linalg.solve(free, misses[own])
            scores[own] -= targets[rest].mean(axis=0)
        yield cost, weights.T, scores


def steepness(scores: Floats, codes: Ints, worth: float = 1) -> tuple[Floats, Floats, Floats]:
    """For each set of left-out scores: the slope and intercepts that make them log odds, and how
    likely the classes are then. A sample counts as `worth` of an independent one.

    This is Platt's scaling with a prior that keeps the slope above 0, so noise never turns the
    ranking round. `scores` are sets by samples by classes.
    """
    from scipy.special import softmax

    sets, count, size = scores.shape
    scores = scores.transpose(0, 2, 1) - scores.mean(axis=2)[:, None]
    spread = scores.std(axis=(1, 2)) + 1e-100
    scores = scores / spread[:, None, None]
    truth = np.eye(size)[:, codes]
    shares = truth.mean(axis=1, keepdims=True)
    truth += (shares - truth) / (count * worth + 1)  # Even a perfect ranking leaves some doubt.
    both = np.tile(np.r_[0.3, np.log(shares[:, 0])], (sets, 1))
    hessian = np.empty((sets, size + 1, size + 1))
    for _ in range(50):
        slope = both[:, 0]
        p = softmax(slope[:, None, None] * scores + both[:, 1:, None], axis=1)
        gaps = scores - (p * scores).sum(axis=1, keepdims=True)
        pull = ((p - truth) * scores).sum(axis=(1, 2)) - 1 / (worth * slope)
        gradient = np.column_stack([pull, (p - truth).sum(axis=2)])
        hessian[:, 0, 0] = (p * gaps**2).sum(axis=(1, 2)) + 1 / (worth * slope**2) + 1e-2
        hessian[:, 0, 1:] = hessian[:, 1:, 0] = (p * gaps).sum(axis=2)
        hessian[:, 1:, 1:] = np.eye(size) * (p.sum(axis=2)[:, None] + 1e-6) - p @ p.swapaxes(1, 2)
        gradient[:, 0] += 1e-2 * slope
        step = np.linalg.solve(hessian, gradient[..., None])[..., 0]
        reach = np.maximum(abs(step).max(axis=1) / (1 + slope), 1.5 * step[:, 0] / slope)
        both -= step / reach.clip(1)[:, None]
        if abs(step).max() < 1e-4:
            break
    likelihood = worth * (truth * np.log(p + 1e-300)).sum(axis=(1, 2))
    return both[:, 0] / spread, both[:, 1:], likelihood


def _averaged(training: Training, tried: Iterable[Tried]) -> LogOdds:
    costs, weights, scores = map(np.array, zip(*tried, strict=True))
    slopes, intercepts, likelihood = steepness(scores, training.codes, training.worth)
    sizes = np.bincount(training.codes)
    # That the features say nothing is, beforehand, as likely as all the penalties together.
    guess = np.log(sizes / sizes.sum())
    likelihood = np.append(likelihood, training.worth * sizes @ guess + 2 * np.log(len(costs)))
    # Halved, since each pair of samples scores the other, and so counts twice.
    say = np.exp((likelihood - likelihood.max()) / 2) + 1e-6
    say, doubt = say[:-1] / say.sum(), say[-1] / say.sum()
    cost, slopes = at_cost(np.exp(say @ np.log(costs) / say.sum())), say * slopes * training.trust
    logits, level = np.tensordot(slopes, scores, 1), say @ intercepts + doubt * guess
    for _ in range(20):  # The probabilities have to add up to the classes' sizes.
        level += (step := np.log(sizes / posteriors(logits + level).sum(axis=0)))
        if abs(step).max() < 1e-3:
            break
    return LogOdds(training.classes, np.tensordot(slopes, weights, 1), level, automatic=cost)


def _by_iteration(training: Training, costs: Floats) -> LogOdds:
    """The same ridge regression. Among so many samples, one fold of left-out ones tells enough."""
    x, targets = training.x, np.eye(len(training.classes))[training.codes]
    scores, scored = np.zeros((len(costs), *targets.shape)), np.zeros(len(x), bool)
    for rest, own in training.inner_folds(5):
        used = np.isin(np.arange(len(x)), rest)
        scores[:, own], scored[own] = ridge_path(x, targets, used, 4 / costs)[1][:, own], True
        if not training.has_repeats and targets[scored].any(axis=0).all():
            break
    weights = ridge_path(x, targets, np.ones(len(x), bool), 4 / costs)[0].swapaxes(1, 2)
    left_out = replace(training, x=x[:, :0]).part(np.flatnonzero(scored))
    return _averaged(left_out, zip(costs, weights, scores[:, scored], strict=True))


def prevalidated(training: Training, costs: Floats) -> LogOdds:
    """For samples whose columns are centred and orthogonal."""
    return _averaged(training, _by_least_squares(training, costs))


class Groundwork:
    """All that needs no outcome."""

    def __init__(self, tamed: Tamed, count: int) -> None:
        self.tamed, self.x, (samples, width) = tamed, tamed.x, tamed.x.shape
        few_weights = width < samples and width * (count if count > 2 else 1) <= _MOST_FOR_NEWTON
        # Least squares would hide a class that lies between others, among so few features.
        crowded = not few_weights and width < 2 * count
        self.plain = crowded or samples > max(_AMPLE, 10 * width)
        self.route = _by_newton if few_weights else _by_least_squares
        self.space = self.axes = None
        self.iterates = min(samples, width) > _MOST_DECOMPOSED + 20 * count
        if self.plain or few_weights or self.iterates:
            return
        if width >= samples:
            self.space = row_space(self.x)
            self.x = self.space.coordinates
        else:
            self.axes = principal_axes(self.x.T @ self.x)[1]
            self.x = self.x @ self.axes

    def fit(self, training: Training, cost: float | None) -> LogOdds:
        """On the columns of `self.x`."""
        own = replace(training, x=self.x)
        if self.plain:
            return fit_logistic(own, {"penalty": "l2", "cost": cost})
        costs = np.array([cost]) if cost else _COSTS / own.width
        if self.iterates:
            return _by_iteration(own, costs)
        return _averaged(own, self.route(own, costs))

    def columns(self, x: Floats) -> Floats:
        """Of other samples, once they are tamed."""
        if self.space:
            return self.space.with_others(x)[1][:, :-1]
        return x if self.axes is None else x @ self.axes

    def for_features(self, model: LogOdds) -> Reshaped:
        weights = model.weights if self.axes is None else model.weights @ self.axes.T
        if self.space:
            weights = weights / self.space.squared_lengths @ self.x.T @ self.space.x
        weights = weights / self.tamed.spread
        intercepts = model.intercepts - weights @ self.tamed.centre
        plain = replace(model, weights=weights, intercepts=intercepts)
        return Reshaped(**vars(plain), reshaping=self.tamed.reshaping)


def _fit(training: Training, values: Values) -> Reshaped:
    ground = Groundwork(Tamed.of(training.x, training.categories), training.class_count)
    return ground.for_features(ground.fit(training, values["cost"]))


def _trial(training: Training, test: Floats, candidates: Sequence[Values]) -> Trial:
    tamed = Tamed.of(training.x, training.categories, in_place=training.is_spare)
    ground = Groundwork(tamed, training.class_count)
    columns = ground.columns(tamed.apply(test, in_place=training.is_spare))

    def answers(labelled: Training) -> list[Answer]:
        return [ground.fit(labelled, values["cost"]).answer(columns) for values in candidates]

    return answers


ROBUST = Learner(
    key="robust",
    title="Robust logistic model",
    summary="Weighs the features after taming skew and wild values, and is only as sure as "
    "left-out samples allow.",
    task=Task.CLASSIFICATION,
    family="Linear",
    method="In it, right-skewed features are logged, outlying values winsorised, and the log odds "
    "of a ridge-penalised linear model calibrated on samples left out of the training set.",
    parameters=(
        replace(
            COST,
            help="A higher cost follows the samples more closely; auto goes by left-out samples.",
            automatic="averaged by the likelihood of samples left out of the training set",
            low=1e-6,
            only_when=None,
            grid=(),
        ),
    ),
    fit=_fit,
    keeps_shares=True,
    trial=_trial,
    complexity="cost",
)

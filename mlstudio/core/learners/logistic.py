"""Logistic regression."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.learners.estimators import fitted
from mlstudio.core.learners.learner import Learner, Task, Training, Trial, Values
from mlstudio.core.learners.model import Answer, Classes, Coefficients, Model, posteriors
from mlstudio.core.learners.pace import Pace, Size
from mlstudio.core.learners.wide_logistic import FreeLogits
from mlstudio.core.parameters import Choice, Fixed, Number

_MOST_FOR_NEWTON = 1_000  # Weights. Beyond this, solving for them all at each step is too slow.
_MOST_FOR_OWN_COST = 5_000  # Samples. With more, the penalty hardly matters.
_TALL = 30_000  # Samples.
_BLOCK = 2_000  # Samples handled at a time, so that nothing as long as a tall table is made.


@dataclass(frozen=True, eq=False)
class LogOdds(Model):
    classes: Classes
    weights: Floats  # A row per class, or one row for the second of two.
    intercepts: Floats
    converged: bool = True
    errors: Floats | None = None
    automatic: Fixed = ()

    def answer(self, x: Floats) -> Answer:
        logits = _per_class(x @ self.weights.T + self.intercepts)
        return self.classes.answer(posteriors(logits), 0, self.converged)

    def log_odds(self, x: Floats, one: int, other: int) -> Floats:
        logits = _per_class(x @ self.weights.T + self.intercepts)
        return logits[:, one] - logits[:, other]

    def coefficients(self) -> Coefficients:
        plain = self.classes.coefficients(self.weights, self.intercepts, log_odds=True)
        return replace(plain, errors=self.errors)


def _at(cost: float) -> Fixed:
    return (("cost", float(cost)),)


def _per_class(logits: Floats) -> Floats:
    return np.hstack([np.zeros_like(logits), logits]) if logits.shape[1] == 1 else logits


def _loss_and_shares(logits: Floats, codes: Ints) -> tuple[float, Floats]:
    """Minus the log likelihood, and the probabilities. Both have a row per row of weights."""
    if len(logits) == 1:
        log_total = np.maximum(logits[0], 0) + np.log1p(np.exp(-np.abs(logits[0])))
        own = logits[0] @ codes
    else:
        top = logits.max(axis=0)
        log_total = top + np.log(np.exp(logits - top).sum(axis=0))
        own = logits[codes, np.arange(len(codes))].sum()
    return float(log_total.sum() - own), np.exp(logits - log_total)


def _blocks(count: int, size: int = _BLOCK) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]


def _logits(x: Floats, centre: Floats, both: Floats) -> Floats:
    """`both` holds weights on the centred features, then the intercept."""
    return both[:, :-1] @ x.T + (both[:, -1] - both[:, :-1] @ centre)[:, None]


def _loss_and_slope(x: Floats, codes: Ints, centre: Floats, both: Floats) -> tuple[float, Floats]:
    total, slope = 0.0, np.zeros_like(both)
    for part in _blocks(len(x), 4 * _BLOCK):
        loss, misses = _loss_and_shares(_logits(x[part], centre, both), codes[part])
        misses -= _truth(codes[part], len(both))
        total += loss
        slope[:, :-1] += misses @ x[part]
        slope[:, -1] += misses.sum(axis=1)
    slope[:, :-1] -= slope[:, -1:] * centre
    return total, slope


def _curvature(x: Floats, codes: Ints, centre: Floats, both: Floats, penalty: Floats) -> Floats:
    rows, size = both.shape
    curvature = np.zeros((rows, size, rows, size))
    for part in _blocks(len(x)):
        block = np.ones((len(x[part]), size))
        np.subtract(x[part], centre, out=block[:, :-1])
        shares = _loss_and_shares(both @ block.T, codes[part])[1]
        if rows == 1:
            block *= np.sqrt(shares * (1 - shares)).T
            curvature[0, :, 0] += block.T @ block
            continue
        weighted = (shares.T[:, :, None] * block[:, None]).reshape(len(block), -1)
        curvature -= (weighted.T @ weighted).reshape(curvature.shape)
        curvature[range(rows), :, range(rows)] += (weighted.T @ block).reshape(rows, size, size)
    square = curvature.reshape(rows * size, -1)
    # A trace of damping leaves the optimum where it is, and copes with redundant features.
    diagonal = np.einsum("ii->i", square)
    diagonal += np.tile(penalty, rows) + 1e-11 * diagonal + (diagonal == 0)
    return square


def _rows(training: Training) -> int:
    """Of weights: two classes share one."""
    return 1 if len(training.classes) == 2 else len(training.classes)


def _truth(codes: Ints, rows: int) -> Floats:
    """For each row of weights, which samples are of its class."""
    return (codes == np.arange(rows)[:, None] + (rows == 1)).astype(float)


def _every(training: Training) -> int:
    """Of a tall table, one sample in this many gives a rough fit: 60 for each weight."""
    count, weights = len(training.x), training.x.shape[1] * _rows(training)
    return int(np.clip(count // (60 * weights), 1, 25)) if count > _TALL else 1


def _newton(training: Training, cost: float, start: LogOdds | None) -> tuple[LogOdds, Floats]:
    """The model and its curvature. Written out because tuning fits thousands of small models."""
    x, codes = training.x, training.codes
    centre, penalty = x.mean(axis=0), np.append(np.full(x.shape[1], 1 / cost), 0)
    both = np.zeros((_rows(training), len(penalty)))
    if start:
        both = np.column_stack([start.weights, start.intercepts + start.weights @ centre])
    (loss, slope), moves = _loss_and_slope(x, codes, centre, both), [np.inf]
    # On a tall table the curvature is the costly part. Some of the samples give the first one,
    # unless there is no penalty to steady it, and each is kept while the steps shrink fast.
    tall, every = len(x) > _TALL, _every(training) if cost < np.inf else 1
    # Where classes separate perfectly and nothing is penalised, the steps never shorten.
    for _ in range(100 if cost < np.inf else 22):
        if not (tall and len(moves) > 1 and moves[-1] < moves[-2] / 2):
            by = every if len(moves) == 1 else 1
            curvature = by * _curvature(x[::by], codes[::by], centre, both, penalty / by)
        step = np.linalg.solve(curvature, (slope + penalty * both).ravel()).reshape(both.shape)
        before = loss + (penalty * both**2).sum() / 2
        for halvings in range(30):
            tried = both - 0.5**halvings * step
            loss, slope = _loss_and_slope(x, codes, centre, tried)
            if loss + (penalty * tried**2).sum() / 2 <= before * (1 + 1e-9):
                break
        both, parts = tried, _blocks(len(x), 4 * _BLOCK)
        moves.append(max(float(abs(_logits(x[part], centre, step)).max()) for part in parts))
        if converged := moves[-1] < 1e-3:
            break
    exact = converged and cost == np.inf and len(both) == 1
    if exact and tall:  # The one that was kept is good enough for steps, but not for errors.
        curvature = _curvature(x, codes, centre, both, penalty)
    weights, errors = both[:, :-1], _standard_errors(curvature, centre) if exact else None
    intercepts = both[:, -1] - weights @ centre
    return LogOdds(training.classes, weights, intercepts, converged, errors, _at(cost)), curvature


def _left_out_loss(training: Training, model: LogOdds, curvature: Floats) -> float:
    """Leave-one-out loss, from one Newton step back per sample (Rad and Maleki, 2020)."""
    x, rows = training.x, len(model.weights)
    logits = model.weights @ x.T + model.intercepts[:, None]
    shares = _loss_and_shares(logits, training.codes)[1].T
    inputs = np.column_stack([x - x.mean(axis=0), np.ones(len(x))])
    inverse = np.linalg.inv(curvature + 1e-6 * np.diag(np.diag(curvature)))
    spread = np.tensordot(inputs, inverse.reshape(rows, -1, rows, inputs.shape[1]), (1, 1))
    leverage = np.einsum("iabf,if->iab", spread, inputs)
    variance = shares[:, :, None] * (np.eye(rows) - shares[:, None, :])
    pull = leverage @ (shares - _truth(training.codes, rows).T)[:, :, None]
    shift = np.linalg.solve(np.eye(rows) - leverage @ variance, pull)[:, :, 0]
    return _loss_and_shares(logits + shift.T, training.codes)[0]


def _with_own_cost(training: Training) -> LogOdds:
    """Raises the cost towards the usual one for as long as left-out samples gain by it."""
    usual, model = _usual_cost(training), None
    steps = int(np.log(usual * training.spread) / np.log(4))
    fits: list[tuple[float, LogOdds]] = []
    for cost in usual / 4.0 ** np.arange(steps, -1, -1):
        model, curvature = _newton(training, cost, model)
        fits.append((_left_out_loss(training, model, curvature), model))
        if len(fits) > 2 and fits[-1][0] > fits[-2][0] > fits[-3][0]:
            break
    return min(fits, key=lambda fit: fit[0])[1]


def _usual_cost(training: Training) -> float:
    """1, or its equivalent for features that vary less than z-scores do."""
    return max(1, training.width / training.spread)


def _standard_errors(curvature: Floats, centre: Floats) -> Floats:
    covariance, uncentre = np.linalg.inv(curvature), np.append(-centre, 1)
    inflation = np.diag(covariance) * np.diag(curvature)
    variances = np.append(np.diag(covariance)[:-1], uncentre @ covariance @ uncentre)
    # A feature that others determine has no weight of its own to be uncertain about.
    return np.sqrt(np.where(inflation < 1e8, variances, np.nan))


def _many_weights(training: Training, cost: float) -> LogOdds:
    from sklearn.linear_model import LogisticRegression

    solver = LogisticRegression(C=cost, solver="newton-cg", tol=1e-7, max_iter=100)
    fitted(solver, training.x, training.codes)
    separated = cost == np.inf and solver.score(training.x, training.codes) == 1
    converged = bool(solver.n_iter_.max() < solver.max_iter and not separated)
    return LogOdds(training.classes, solver.coef_, solver.intercept_, converged, None, _at(cost))


def _sparse(training: Training, cost: float) -> LogOdds:
    """Each class against the rest, by coordinate descent."""
    from sklearn.linear_model import LogisticRegression

    count, centre = len(training.classes), training.x.mean(axis=0)
    x = training.x - centre
    # liblinear penalises the intercept like any weight; scaling it up makes that negligible.
    settings = {"l1_ratio": 1, "solver": "liblinear", "intercept_scaling": 100, "tol": 1e-6}
    solvers = [
        fitted(
            LogisticRegression(C=cost, max_iter=500, random_state=training.seed, **settings),
            x,
            training.codes == one,
        )
        for one in range(count == 2, count)
    ]
    weights = np.vstack([solver.coef_ for solver in solvers])
    intercepts = np.hstack([solver.intercept_ for solver in solvers]) - weights @ centre
    converged = all(solver.n_iter_.max() < solver.max_iter for solver in solvers)
    return LogOdds(training.classes, weights, intercepts, converged, None, _at(cost))


def _chooses_cost(training: Training, values: Values) -> bool:
    # Far more features than samples act as a penalty by themselves, and more of it does harm.
    at_stake = not training.very_wide and len(training.x) <= _MOST_FOR_OWN_COST
    return values["penalty"] == "l2" and not values["cost"] and at_stake and _few_weights(training)


def _few_weights(training: Training) -> bool:
    return training.x.shape[1] * _rows(training) <= _MOST_FOR_NEWTON


def fit_logistic(training: Training, values: Values, start: LogOdds | None = None) -> LogOdds:
    cost = np.inf if values["penalty"] == "none" else values["cost"] or _usual_cost(training)
    if values["penalty"] == "l1":
        return _sparse(training, cost)
    if not _few_weights(training):
        return _many_weights(training, cost)
    if _chooses_cost(training, values):
        return _with_own_cost(training)
    return _newton(training, cost, start or _head_start(training, cost))[0]


def _head_start(training: Training, cost: float) -> LogOdds | None:
    """On a tall table, a fit to some of the samples saves most of the steps over all of them."""
    if (every := _every(training)) < 3:
        return None
    some = replace(training, x=training.x[::every], y=training.y[::every])
    whole = len(some.classes) == len(training.classes)
    return _newton(some, min(cost, _usual_cost(some)), None)[0] if whole else None


def _trial(training: Training, test: Floats, candidates: Sequence[Values]) -> Trial:
    """From the lowest cost up, each fit starts where the last one ended."""
    penalised = any(values["penalty"] == "l2" for values in candidates)
    free = FreeLogits.of(training.x) if training.wide and penalised else None
    usual = _usual_cost(training) if free else 1.0

    def fitted_to(labelled: Training, values: Values, start: LogOdds | None) -> LogOdds:
        if free and values["penalty"] == "l2" and not _chooses_cost(labelled, values):
            truth = _truth(labelled.codes, _rows(labelled))
            loss = partial(_loss_and_shares, codes=labelled.codes)
            if found := free.fit(truth, loss, cost := values["cost"] or usual):
                return LogOdds(labelled.classes, *found, automatic=_at(cost))
        return fit_logistic(labelled, values, start)

    def answers(labelled: Training) -> list[Answer]:
        found, model = {}, None
        for at in sorted(range(len(candidates)), key=lambda at: candidates[at]["cost"] or np.inf):
            model = fitted_to(labelled, candidates[at], model)
            found[at] = model.signed(model.answer(test))
        return [found[at] for at in range(len(candidates))]

    return answers


def _seconds(size: Size, values: Values) -> float:
    weights = size.features * size.problems
    if values.get("penalty") == "l1":
        return 5e-7 * size.cells * size.problems
    if size.features >= size.samples:
        return 1e-8 * size.samples * weights
    if weights > _MOST_FOR_NEWTON:
        return 2e-7 * size.samples * weights
    fits = 4 if not values["cost"] and size.samples <= _MOST_FOR_OWN_COST else 1
    curved = min(size.samples, _TALL + size.samples // 10) * weights**2 + weights**3
    return fits * (1e-3 + 3e-10 * curved + 1e-8 * size.samples * weights)


PACE = Pace(_seconds)
COST = Number(
    "cost",
    "Cost (C)",
    help="A higher cost follows the samples more closely; auto lowers it from 1 if that helps.",
    automatic="1, or on a small table adjusted by approximate leave-one-out error",
    default=None,
    low=1e-4,
    high=1e4,
    log=True,
    only_when=("penalty", ("l2", "l1")),
    grid=(1.0, 0.1, 0.01, 10.0),
)

LOGISTIC = Learner(
    key="logistic",
    title="Logistic regression",
    summary="Weighs the features to give each class's probability.",
    task=Task.CLASSIFICATION,
    family="Linear",
    parameters=(
        Choice(
            "penalty",
            "Penalty",
            help="L2 keeps all weights small, L1 sets many to zero, and none is the textbook fit.",
            default="l2",
            options=(("l2", "L2 (ridge)"), ("l1", "L1 (lasso)"), ("none", "None")),
        ),
        COST,
    ),
    fit=fit_logistic,
    rotation_invariant=lambda values: values["penalty"] != "l1",
    pace=PACE,
    trial=_trial,
    complexity="cost",
)

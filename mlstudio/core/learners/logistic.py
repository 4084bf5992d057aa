"""Logistic regression."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.learners.estimators import fitted
from mlstudio.core.learners.learner import Learner, Task, Training, Trial, Values
from mlstudio.core.learners.model import Answer, Classes, Coefficients, Model, posteriors
from mlstudio.core.parameters import Choice, Number

_MOST_FOR_NEWTON = 1_000  # Weights. Beyond this, solving for them all at each step is too slow.
_MOST_FOR_OWN_COST = 5_000  # Samples. With more, the penalty hardly matters.
_FOR_HEAD_START = 30_000  # Samples.
_BLOCK = 2_000  # Samples handled at a time, so that a tall table is never copied whole.


@dataclass(frozen=True, eq=False)
class LogOdds(Model):
    classes: Classes
    weights: Floats  # A row per class, or one row for the second of two.
    intercepts: Floats
    converged: bool = True
    errors: Floats | None = None

    def answer(self, x: Floats) -> Answer:
        logits = _per_class(x @ self.weights.T + self.intercepts)
        return self.classes.answer(posteriors(logits), 0, self.converged)

    def log_odds(self, x: Floats, one: int, other: int) -> Floats:
        logits = _per_class(x @ self.weights.T + self.intercepts)
        return logits[:, one] - logits[:, other]

    def coefficients(self) -> Coefficients:
        plain = self.classes.coefficients(self.weights, self.intercepts, log_odds=True)
        return replace(plain, errors=self.errors)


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


def _curvature(x: Floats, centre: Floats, shares: Floats, penalty: Floats) -> Floats:
    rows, size = len(shares), x.shape[1] + 1
    curvature = np.zeros((rows, size, rows, size))
    for start in range(0, len(x), _BLOCK):
        part = slice(start, start + _BLOCK)
        block = np.ones((len(x[part]), size))
        np.subtract(x[part], centre, out=block[:, :-1])
        if rows == 1:
            block *= np.sqrt(shares[0, part] * (1 - shares[0, part]))[:, None]
            curvature[0, :, 0] += block.T @ block
            continue
        weighted = (shares[:, part].T[:, :, None] * block[:, None]).reshape(len(block), -1)
        curvature -= (weighted.T @ weighted).reshape(curvature.shape)
        curvature[range(rows), :, range(rows)] += (weighted.T @ block).reshape(rows, size, size)
    square = curvature.reshape(rows * size, -1)
    # A trace of damping leaves the optimum where it is, and copes with redundant features.
    diagonal = np.einsum("ii->i", square)
    diagonal += np.tile(penalty, rows) + 1e-11 * diagonal + (diagonal == 0)
    return square


def _truth(training: Training) -> Floats:
    """For each row of weights, which samples are of its class."""
    count = len(training.classes)
    return (training.codes == np.arange(count == 2, count)[:, None]).astype(float)


def _newton(training: Training, cost: float, start: LogOdds | None) -> tuple[LogOdds, Floats]:
    """The model and its curvature. Written out because tuning fits thousands of small models."""
    x, codes, truth = training.x, training.codes, _truth(training)
    centre, penalty = x.mean(axis=0), np.append(np.full(x.shape[1], 1 / cost), 0)
    both = np.zeros((len(truth), len(penalty)))  # Weights on centred features, then the intercept.
    if start:
        both = np.column_stack([start.weights, start.intercepts + start.weights @ centre])

    def logits_of(both: Floats) -> Floats:
        return both[:, :-1] @ x.T + (both[:, -1] - both[:, :-1] @ centre)[:, None]

    logits, moves = logits_of(both), [np.inf]
    loss, shares = _loss_and_shares(logits, codes)
    # Where classes separate perfectly and nothing is penalised, the steps never shorten.
    for _ in range(100 if cost < np.inf else 22):
        # On a tall table the curvature is the costly part, and is kept while steps shrink fast.
        if not (len(x) > _FOR_HEAD_START and len(moves) > 1 and moves[-1] < moves[-2] / 3):
            curvature = _curvature(x, centre, shares, penalty)
        totals = (misses := shares - truth).sum(axis=1)
        slope = np.column_stack([misses @ x - np.outer(totals, centre), totals])
        step = np.linalg.solve(curvature, (slope + penalty * both).ravel()).reshape(both.shape)
        change, before = logits_of(step), loss + (penalty * both**2).sum() / 2
        for length in 0.5 ** np.arange(30):
            loss, shares = _loss_and_shares(logits - length * change, codes)
            if loss + (penalty * (both - length * step) ** 2).sum() / 2 <= before * (1 + 1e-9):
                break
        both, logits = both - length * step, logits - length * change
        moves.append(float(np.abs(change).max()))
        if converged := moves[-1] < 1e-3:
            break
    exact = converged and cost == np.inf and len(truth) == 1
    weights, errors = both[:, :-1], _standard_errors(curvature, centre) if exact else None
    intercepts = both[:, -1] - weights @ centre
    return LogOdds(training.classes, weights, intercepts, converged, errors), curvature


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
    pull = leverage @ (shares - _truth(training).T)[:, :, None]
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
    return LogOdds(training.classes, solver.coef_, solver.intercept_, converged)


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
    return LogOdds(training.classes, weights, intercepts, converged)


def fit_logistic(training: Training, values: Values, start: LogOdds | None = None) -> LogOdds:
    cost = np.inf if values["penalty"] == "none" else values["cost"] or _usual_cost(training)
    count = len(training.classes)
    if values["penalty"] == "l1":
        return _sparse(training, cost)
    if training.x.shape[1] * (1 if count == 2 else count) > _MOST_FOR_NEWTON:
        return _many_weights(training, cost)
    # Far more features than samples act as a penalty by themselves, and more of it does harm.
    at_stake = not training.very_wide and len(training.x) <= _MOST_FOR_OWN_COST
    if values["penalty"] == "l2" and not values["cost"] and at_stake:
        return _with_own_cost(training)
    return _newton(training, cost, start or _head_start(training, cost))[0]


def _head_start(training: Training, cost: float) -> LogOdds | None:
    """On a tall table, a fit to some of the samples saves most of the steps over all of them."""
    if (every := len(training.x) // _FOR_HEAD_START) < 3:
        return None
    some = replace(training, x=training.x[::every], y=training.y[::every])
    whole = len(some.classes) == len(training.classes)
    return _newton(some, min(cost, _usual_cost(some)), None)[0] if whole else None


def _trial(training: Training, test: Floats, candidates: Sequence[Values]) -> Trial:
    """From the lowest cost up, each fit starts where the last one ended."""

    def answers(labelled: Training) -> list[Answer]:
        found, model = {}, None
        for at in sorted(range(len(candidates)), key=lambda at: candidates[at]["cost"] or np.inf):
            model = fit_logistic(labelled, candidates[at], model)
            found[at] = model.answer(test)
        return [found[at] for at in range(len(candidates))]

    return answers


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
    trial=_trial,
    complexity="cost",
)

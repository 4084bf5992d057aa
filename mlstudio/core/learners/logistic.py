"""Logistic regression: its parameters, and which solver suits a table."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.columns import summed_squares
from mlstudio.core.learners.firth import firth
from mlstudio.core.learners.learner import Learner, Training, Trial, Values
from mlstudio.core.learners.model import Answer, fitted
from mlstudio.core.learners.newton_logistic import (
    LogOdds,
    at_cost,
    left_out_logits,
    loss_and_gradient,
    loss_and_shares,
    newton,
    thinning,
    truth_of,
    weight_rows,
)
from mlstudio.core.learners.wide_logistic import FreeLogits
from mlstudio.core.outcome import Task
from mlstudio.core.parameters import Choice, Number

_MOST_FOR_NEWTON = 1_000  # Weights. Beyond this, solving for them all at each step is too slow.
_MOST_FOR_OWN_COST = 5_000  # Samples. With more, the penalty hardly matters.


def _with_own_cost(training: Training) -> LogOdds:
    """Raises the cost towards the usual one for as long as left-out samples gain by it."""
    usual, model = _usual_cost(training), None
    steps = int(np.log(usual * training.spread) / np.log(4))
    fits: list[tuple[float, LogOdds]] = []
    for cost in usual / 4.0 ** np.arange(steps, -1, -1):
        model, hessian = newton(training, cost, model)
        logits = left_out_logits(training, model, hessian)
        fits.append((loss_and_shares(logits, training.codes)[0], model))
        if len(fits) > 2 and fits[-1][0] > fits[-2][0] > fits[-3][0]:
            break
    return min(fits, key=lambda fit: fit[0])[1]


def _usual_cost(training: Training) -> float:
    """1, or its equivalent for features that vary less than z-scores do."""
    return max(1, training.width / training.spread)


def _many_weights(training: Training, cost: float) -> LogOdds:
    """By quasi-Newton steps, in units that make the loss about as steep for every weight."""
    from scipy.optimize import minimize

    x, codes, centre = training.x, training.codes, training.x.mean(axis=0)
    penalty = np.append(np.full(len(centre), 1 / cost), 0)
    units = (np.append(summed_squares(x), len(x)) / 10 + penalty + 1e-12) ** -0.5

    def loss_at(flat: Floats) -> tuple[float, Floats]:
        both = flat.reshape(-1, len(units)) * units
        loss, gradient = loss_and_gradient(x, codes, centre, both)
        return loss + (penalty * both**2).sum() / 2, ((gradient + penalty * both) * units).ravel()

    start, options = np.zeros(weight_rows(training) * len(units)), {"maxiter": 3000, "ftol": 1e-12}
    found = minimize(loss_at, start, method="L-BFGS-B", jac=True, options=options)
    both = found.x.reshape(-1, len(units)) * units
    model = LogOdds(training.classes, both[:, :-1], both[:, -1] - both[:, :-1] @ centre)
    separated = cost == np.inf and (model.predict(x) == training.y).all()
    return replace(model, converged=found.status != 1 and not separated, automatic=at_cost(cost))


def _sparse(training: Training, cost: float) -> LogOdds:
    """Each class against the rest. A Newton step is a weighted lasso (Friedman, 2010)."""
    from sklearn.linear_model import Lasso

    centre, truths = training.x.mean(axis=0), truth_of(training.codes, weight_rows(training))
    # As in liblinear, the intercept is the weight of a large constant, and so barely penalised.
    x = np.asfortranarray(np.c_[training.x - centre, np.full(len(training.x), 100)])
    rows, converged = np.zeros((len(truths), x.shape[1])), True
    for truth, weights in zip(truths, rows, strict=True):
        solver = Lasso(fit_intercept=False, warm_start=True)
        logits, moved, loss = np.zeros(len(x)), 1.0, np.inf
        for _ in range(100):
            shares = 0.5 + np.tanh(logits / 2) / 2
            bends = np.maximum(shares * (1 - shares), 1e-3 * abs(truth - shares) + 1e-15)
            solver.alpha, solver.tol = 1 / (cost * bends.sum()), np.clip(moved, 1e-7, 1e-3)
            fitted(solver, x, logits + (truth - shares) / bends, bends)
            step, before, start = solver.coef_ - weights, loss, logits
            for tried in (weights + step / 2**halvings for halvings in range(30)):
                logits = x @ tried
                loss = cost * loss_and_shares(logits[None], truth)[0] + abs(tried).sum()
                if loss <= before:
                    break
            weights[:], moved = tried, bends @ (logits - start) ** 2 / bends.sum()
            if settled := moved < 1e-6 and solver.tol == 1e-7:
                break
        converged &= bool(settled)
    model = LogOdds(training.classes, rows[:, :-1], 100 * rows[:, -1] - rows[:, :-1] @ centre)
    return replace(model, converged=converged, automatic=at_cost(cost))


def _chooses_cost(training: Training, values: Values) -> bool:
    # Far more features than samples act as a penalty by themselves, and more of it does harm.
    at_stake = not training.very_wide and len(training.x) <= _MOST_FOR_OWN_COST
    return values["penalty"] == "l2" and not values["cost"] and at_stake and _few_weights(training)


def _few_weights(training: Training) -> bool:
    return training.x.shape[1] * weight_rows(training) <= _MOST_FOR_NEWTON


def fit_logistic(training: Training, values: Values, start: LogOdds | None = None) -> LogOdds:
    cost = np.inf if values["penalty"] == "none" else values["cost"] or _usual_cost(training)
    if values["penalty"] == "l1":
        return _sparse(training, cost)
    if not _few_weights(training):
        return _many_weights(training, cost)
    if _chooses_cost(training, values):
        return _with_own_cost(training)
    model = newton(training, cost, start or _head_start(training, cost))[0]
    return firth(training) if cost == np.inf and not model.converged else model


def _head_start(training: Training, cost: float) -> LogOdds | None:
    """On a tall table, a fit to some of the samples saves most of the steps over all of them."""
    if (every := thinning(training)) < 3:
        return None
    some = replace(training, x=training.x[::every], y=training.y[::every])
    whole = len(some.classes) == len(training.classes)
    return newton(some, min(cost, _usual_cost(some)), None)[0] if whole else None


def _trial(training: Training, test: Floats, candidates: Sequence[Values]) -> Trial:
    """From the lowest cost up, each fit starts where the last one ended."""
    penalised = any(values["penalty"] == "l2" for values in candidates)
    free = FreeLogits.of(training.x) if training.wide and penalised else None
    usual = _usual_cost(training) if free else 1.0

    def fitted_to(labelled: Training, values: Values, start: LogOdds | None) -> LogOdds:
        if free and values["penalty"] == "l2" and not _chooses_cost(labelled, values):
            truth = truth_of(labelled.codes, weight_rows(labelled))
            loss = partial(loss_and_shares, codes=labelled.codes)
            if found := free.fit(truth, loss, cost := values["cost"] or usual):
                return LogOdds(labelled.classes, *found, automatic=at_cost(cost))
        return fit_logistic(labelled, values, start)

    def answers(labelled: Training) -> list[Answer]:
        found, model = {}, None
        for at in sorted(range(len(candidates)), key=lambda at: candidates[at]["cost"] or np.inf):
            model = fitted_to(labelled, candidates[at], model)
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

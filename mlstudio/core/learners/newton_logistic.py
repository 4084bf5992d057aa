"""The logistic model, and its fit by Newton's method."""

from dataclasses import dataclass, replace

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.learners.learner import Training
from mlstudio.core.learners.model import Answer, Classes, Coefficients, Model, posteriors
from mlstudio.core.parameters import Fixed

TALL = 30_000  # Samples.
_BLOCK = 2_000  # Samples handled at a time, so that nothing as long as a tall table is made.


@dataclass(frozen=True, eq=False)
class LogOdds(Model):
    classes: Classes
    weights: Floats  # A row per class, or one row for the second of two.
    intercepts: Floats
    errors: Floats | None = None

    def decide(self, x: Floats) -> Answer:
        return self.classes.answer(posteriors(self.logits(x)), 0)

    def logits(self, x: Floats) -> Floats:
        return per_class(x @ self.weights.T + self.intercepts)

    def log_odds(self, x: Floats, one: int, other: int) -> Floats:
        logits = self.logits(x)
        return logits[:, one] - logits[:, other]

    def coefficients(self) -> Coefficients:
        plain = self.classes.coefficients(self.weights, self.intercepts, log_odds=True)
        return replace(plain, errors=self.errors)


def at_cost(cost: float) -> Fixed:
    return (("cost", float(cost)),)


def per_class(logits: Floats) -> Floats:
    return np.hstack([np.zeros_like(logits), logits]) if logits.shape[1] == 1 else logits


def loss_and_shares(logits: Floats, codes: Ints) -> tuple[float, Floats]:
    """Minus the log likelihood, and the probabilities. Both have a row per row of weights."""
    if len(logits) == 1:
        log_total = np.maximum(logits[0], 0) + np.log1p(np.exp(-np.abs(logits[0])))
        own = logits[0] @ codes
    else:
        top = logits.max(axis=0)
        log_total = top + np.log(np.exp(logits - top).sum(axis=0))
        own = logits[codes, np.arange(len(codes))].sum()
    return float(log_total.sum() - own), np.exp(logits - log_total)


def blocks(count: int, size: int = _BLOCK) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]


def _logits(x: Floats, centre: Floats, both: Floats) -> Floats:
    """`both` holds weights on the centred features, then the intercept."""
    return both[:, :-1] @ x.T + (both[:, -1] - both[:, :-1] @ centre)[:, None]


def loss_and_gradient(x: Floats, codes: Ints, centre: Floats, both: Floats) -> tuple[float, Floats]:
    total, gradient = 0.0, np.zeros_like(both)
    for part in blocks(len(x), 4 * _BLOCK):
        loss, misses = loss_and_shares(_logits(x[part], centre, both), codes[part])
        misses -= truth_of(codes[part], len(both))
        total += loss
        gradient[:, :-1] += misses @ x[part]
        gradient[:, -1] += misses.sum(axis=1)
    gradient[:, :-1] -= gradient[:, -1:] * centre
    return total, gradient


def information_of(inputs: Floats, shares: Floats) -> Floats:
    """Fisher's, about all rows of weights end to end. `shares` has a row for each of them."""
    rows, size = len(shares), inputs.shape[1]
    if rows == 1:
        weighted = inputs * np.sqrt(shares * (1 - shares)).T
        return weighted.T @ weighted
    weighted = (shares.T[:, :, None] * inputs[:, None]).reshape(len(inputs), -1)
    information, own = -(weighted.T @ weighted), (weighted.T @ inputs).reshape(rows, size, size)
    information.reshape(rows, size, rows, size)[range(rows), :, range(rows)] += own
    return information


def _hessian(x: Floats, codes: Ints, centre: Floats, both: Floats, penalty: Floats) -> Floats:
    hessian = np.zeros((both.size, both.size))
    for part in blocks(len(x)):
        block = np.ones((len(x[part]), both.shape[1]))
        np.subtract(x[part], centre, out=block[:, :-1])
        hessian += information_of(block, loss_and_shares(both @ block.T, codes[part])[1])
    # A trace of damping leaves the optimum where it is, and copes with redundant features.
    diagonal = np.einsum("ii->i", hessian)
    diagonal += np.tile(penalty, len(both)) + 1e-11 * diagonal + (diagonal == 0)
    return hessian


def weight_rows(training: Training) -> int:
    """Of weights: two classes share one."""
    return 1 if len(training.classes) == 2 else len(training.classes)


def truth_of(codes: Ints, rows: int) -> Floats:
    """For each row of weights, which samples are of its class."""
    return (codes == np.arange(rows)[:, None] + (rows == 1)).astype(float)


def thinning(training: Training) -> int:
    """Of a tall table, one sample in this many gives a rough fit: 60 for each weight."""
    count, weights = len(training.x), training.x.shape[1] * weight_rows(training)
    return int(np.clip(count // (60 * weights), 1, 25)) if count > TALL else 1


def newton(training: Training, cost: float, start: LogOdds | None) -> tuple[LogOdds, Floats]:
    """The model and its Hessian. Written out because tuning fits thousands of small models."""
    x, codes = training.x, training.codes
    centre, penalty = x.mean(axis=0), np.append(np.full(x.shape[1], 1 / cost), 0)
    both = np.zeros((weight_rows(training), len(penalty)))
    if start:
        both = np.column_stack([start.weights, start.intercepts + start.weights @ centre])
    (loss, gradient), moves = loss_and_gradient(x, codes, centre, both), [np.inf]
    # On a tall table the Hessian is the costly part. Some of the samples give the first one,
    # unless there is no penalty to steady it, and each is kept while the steps shrink fast.
    tall, every = len(x) > TALL, thinning(training) if cost < np.inf else 1
    # Where classes separate perfectly and nothing is penalised, the steps never shorten.
    for _ in range(100 if cost < np.inf else 22):
        if not (tall and len(moves) > 1 and moves[-1] < moves[-2] / 2):
            by = every if len(moves) == 1 else 1
            hessian = by * _hessian(x[::by], codes[::by], centre, both, penalty / by)
        step = np.linalg.solve(hessian, (gradient + penalty * both).ravel()).reshape(both.shape)
        before = loss + (penalty * both**2).sum() / 2
        for halvings in range(30):
            tried = both - 0.5**halvings * step
            loss, gradient = loss_and_gradient(x, codes, centre, tried)
            if loss + (penalty * tried**2).sum() / 2 <= before * (1 + 1e-9):
                break
        both, parts = tried, blocks(len(x), 4 * _BLOCK)
        moves.append(max(float(abs(_logits(x[part], centre, step)).max()) for part in parts))
        # Near a maximum the steps collapse. Without one, only the damping wears them down.
        collapsed = cost < np.inf or moves[-1] < max(moves[-2] / 2, 1e-6)
        if converged := moves[-1] < 1e-3 and collapsed:
            break
    exact = converged and cost == np.inf and len(both) == 1
    if exact and tall:  # The one that was kept is good enough for steps, but not for errors.
        hessian = _hessian(x, codes, centre, both, penalty)
    weights, errors = both[:, :-1], _standard_errors(hessian, centre) if exact else None
    intercepts = both[:, -1] - weights @ centre
    model = LogOdds(training.classes, weights, intercepts, errors)
    return replace(model, converged=converged, automatic=at_cost(cost)), hessian


def left_out_logits(training: Training, model: LogOdds, hessian: Floats) -> Floats:
    """Leave-one-out, from one Newton step back per sample (Rad and Maleki, 2020)."""
    x, rows = training.x, len(model.weights)
    logits = model.weights @ x.T + model.intercepts[:, None]
    shares = loss_and_shares(logits, training.codes)[1].T
    inputs = np.column_stack([x - x.mean(axis=0), np.ones(len(x))])
    inverse = np.linalg.inv(hessian + 1e-6 * np.diag(np.diag(hessian)))
    spread = np.tensordot(inputs, inverse.reshape(rows, -1, rows, inputs.shape[1]), (1, 1))
    leverage = np.einsum("iabf,if->iab", spread, inputs)
    variance = shares[:, :, None] * (np.eye(rows) - shares[:, None, :])
    pull = leverage @ (shares - truth_of(training.codes, rows).T)[:, :, None]
    shift = np.linalg.solve(np.eye(rows) - leverage @ variance, pull)[:, :, 0]
    return logits + shift.T


def wald_errors(training: Training, weights: Floats, intercepts: Floats) -> Floats:
    centre = training.x.mean(axis=0)
    both = np.column_stack([weights, intercepts + weights @ centre])
    hessian = _hessian(training.x, training.codes, centre, both, np.zeros(both.shape[1]))
    return _standard_errors(hessian, centre)


def _standard_errors(hessian: Floats, centre: Floats) -> Floats:
    covariance, uncentre = np.linalg.inv(hessian), np.append(-centre, 1)
    inflation = np.diag(covariance) * np.diag(hessian)
    variances = np.append(np.diag(covariance)[:-1], uncentre @ covariance @ uncentre)
    # A feature that others determine has no weight of its own to be uncertain about.
    return np.sqrt(np.where(inflation < 1e8, variances, np.nan))

"""Firth's logistic regression, which has a finite fit even where features separate the classes.

It maximises the likelihood times Jeffreys' prior (Firth, 1993; for several classes, Bull, 2002).
"""

from dataclasses import replace

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.learners.learner import Training
from mlstudio.core.learners.newton_logistic import (
    LogOdds,
    at_cost,
    blocks,
    information_of,
    loss_and_shares,
    truth_of,
    wald_errors,
)


def firth(training: Training) -> LogOdds:
    """Of the weights that redundant features leave equally good, it gives the smallest."""
    centre, count = training.x.mean(axis=0), len(training.x)
    # The prior needs independent columns, and is the same for any that span the same space.
    basis, lengths, axes = np.linalg.svd(training.x - centre, full_matrices=False)
    real = lengths > 1e-12 * np.linalg.norm(training.x)
    inputs = np.column_stack([basis[:, real], np.full(count, count**-0.5)])
    both, converged = _maximum(inputs, training.codes, len(training.classes) - 1)
    if len(both) > 1:  # From odds against the first class to a row for each class.
        both = np.vstack([np.zeros(both.shape[1]), both])
        both -= both.mean(axis=0)
    weights = both[:, :-1] / lengths[real] @ axes[real]
    intercepts = both[:, -1] * count**-0.5 - weights @ centre
    errors = wald_errors(training, weights, intercepts) if len(both) == 1 else None
    model = LogOdds(training.classes, weights, intercepts, errors)
    return replace(model, converged=converged, automatic=at_cost(np.inf), separated=True)


def _maximum(inputs: Floats, codes: Ints, rows: int) -> tuple[Floats, bool]:
    """Quasi-Newton steps, begun afresh in units of the standard errors as those change."""
    from scipy.optimize import minimize

    both = np.zeros(rows * inputs.shape[1])
    tolerance = 1e-7 * max(100, len(inputs))  # In standard errors. Rounding grows with the samples.

    def loss_after(step: Floats, start: Floats, units: Floats) -> tuple[float, Floats]:
        try:
            loss, gradient, _ = _penalised(inputs, codes, (start + step @ units).reshape(rows, -1))
        except np.linalg.LinAlgError:  # So far out that the prior has vanished.
            return 1e12, np.zeros_like(step)
        return loss, units @ gradient

    for _ in range(30):
        _, gradient, units = _penalised(inputs, codes, both.reshape(rows, -1))
        if converged := bool(abs(units @ gradient).max() < tolerance):
            break
        options = {"maxiter": 20, "gtol": 1e-6, "ftol": 0}
        found = minimize(loss_after, 0 * both, (both, units), "L-BFGS-B", True, options=options)
        both = both + found.x @ units
    return both.reshape(rows, -1), converged


def _penalised(inputs: Floats, codes: Ints, both: Floats) -> tuple[float, Floats, Floats]:
    """The loss, its gradient, and U such that U'U is the inverse of the information."""
    (rows, size), logits = both.shape, both @ inputs.T
    loss, shares = loss_and_shares(np.vstack([np.zeros(len(inputs)), logits]), codes)
    shares = shares[1:]
    information = sum(information_of(inputs[part], shares[:, part]) for part in blocks(len(inputs)))
    root = np.linalg.cholesky(information)
    units = np.linalg.inv(root)
    covariance = (units.T @ units).reshape(rows, size, rows, size)
    misses = shares - truth_of(codes, rows + 1)[1:]
    for part in blocks(len(inputs)):
        spread = np.tensordot(inputs[part], covariance, (1, 1))
        leverage, p = np.einsum("iabf,if->abi", spread, inputs[part]), shares[:, part]
        pull = np.einsum("aai->ai", leverage) / 2 - (leverage * p).sum(axis=1)
        misses[:, part] -= p * (pull - (p * pull).sum(axis=0))
    return loss - float(np.log(root.diagonal()).sum()), (misses @ inputs).ravel(), units

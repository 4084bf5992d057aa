"""Least squares: polynomials, ridge and the lasso."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.learners.learner import Learner, Training, Values
from mlstudio.core.learners.model import Answer, Coefficients, Model, fitted, in_blocks, numbers
from mlstudio.core.limits import refusal
from mlstudio.core.outcome import Task
from mlstudio.core.parameters import Number

_MOST_CELLS = 50_000_000  # Samples times terms: 400 MB.


@dataclass(frozen=True, eq=False)
class Line(Model):
    weights: Floats
    intercept: float

    def decide(self, x: Floats) -> Answer:
        return numbers(x @ self.weights + self.intercept)

    def coefficients(self) -> Coefficients:
        return Coefficients(self.weights[None], np.array([self.intercept]))


@dataclass(frozen=True, eq=False)
class Polynomial(Model):
    """In Legendre polynomials over each feature's range, which stay distinct at high degrees."""

    middle: Floats
    half_range: Floats
    terms: Callable[[Floats], Floats]
    line: Line

    def decide(self, x: Floats) -> Answer:
        size = len(self.line.weights)
        return numbers(in_blocks(lambda block: self.line.predict(self.terms(block)), x, size))

    def coefficients(self) -> Coefficients | None:
        if len(self.line.weights) > len(self.middle):
            return None
        weights = self.line.weights / self.half_range
        return Coefficients(weights[None], self.line.intercept - weights[None] @ self.middle)


def _ridge_errors(penalties: Floats, rest: Training, own: Training) -> Floats:
    centre, mean = rest.x.mean(axis=0), rest.y.mean()
    basis, lengths, axes = np.linalg.svd(rest.x - centre, full_matrices=False)
    weights = (lengths * ((rest.y - mean) @ basis)) / (lengths**2 + penalties[:, None])
    return ((weights @ (axes @ (own.x - centre).T) + mean - own.y) ** 2).sum(axis=1)


def _ridge(training: Training, penalty: float | None) -> Line:
    from sklearn.linear_model import Ridge, RidgeCV

    x = training.x
    if penalty is None:
        usual = x.var(axis=0).sum() * len(x) / min(x.shape) or 1  # The mean squared singular value.
        tried = usual * np.logspace(-6, 3, 19)
        if training.has_repeats:  # A sample that is left out alone would be known from its twins.
            penalty = tried[-1 - training.best_of(partial(_ridge_errors, tried[::-1]))]
    solver = RidgeCV(tried) if penalty is None else Ridge(penalty, solver="svd")
    fitted(solver, x, training.y)
    chosen = (("penalty", float(penalty or solver.alpha_)),)
    return Line(solver.coef_, float(solver.intercept_), automatic=chosen)


def _fit_polynomial(training: Training, values: Values) -> Polynomial:
    x, y, degree = training.x, training.y, values["degree"]
    low, high = x.min(axis=0), x.max(axis=0)
    curved = ~((x == low) | (x == high)).all(axis=0)  # Powers of two values only repeat them.
    count = x.shape[1] + curved.sum() * (degree - 1)
    if len(x) * count > _MOST_CELLS:
        raise refusal(
            f"A polynomial with {count:,} terms for each of {len(x):,} samples",
            f"{_MOST_CELLS:,} terms in all",
            "Lower the degree, or use ridge regression.",
            memory=3 * 8 * len(x) * count,  # The solver makes two copies.
        )
    middle, half_range = (low + high) / 2, np.where(low < high, (high - low) / 2, 1)

    def powers(x: Floats) -> Floats:
        scaled = (x - middle) / half_range
        higher = np.polynomial.legendre.legvander(scaled[:, curved], degree)[:, :, 2:]
        return np.hstack([scaled, higher.reshape(len(x), -1)])

    terms = in_blocks(powers, x, count)
    # One feature is left to overfit, since showing that is what the degree is for.
    if x.shape[1] > 1 and 2 * count > len(x):
        return Polynomial(middle, half_range, powers, _ridge(replace(training, x=terms), None))
    centre = terms.mean(axis=0)
    terms -= centre
    weights = np.linalg.lstsq(terms, y - y.mean())[0]
    return Polynomial(middle, half_range, powers, Line(weights, float(y.mean() - centre @ weights)))


def _fit_lasso(training: Training, values: Values) -> Line:
    from sklearn.linear_model import Lasso, LassoCV
    from sklearn.model_selection import KFold

    x, y, share = np.asfortranarray(training.x), training.y, values["penalty"]
    # The least penalty that leaves no feature in.
    most = np.abs((y - y.mean()) @ x).max() / len(y) or 1
    if share is None:
        folds = KFold(min(5, len(y)), shuffle=True, random_state=training.seed)
        if training.has_repeats:
            folds = training.inner_folds(5)
        shares = np.geomspace(1, 0.03 if training.wide else 1e-3, 16)
        share = fitted(LassoCV(alphas=most * shares, cv=folds, tol=1e-3), x, y).alpha_ / most
    solver = fitted(Lasso(most * share, max_iter=20_000, precompute=not training.wide), x, y)
    converged, chosen = solver.n_iter_ < solver.max_iter, (("penalty", float(share)),)
    return Line(solver.coef_, float(solver.intercept_), converged=converged, automatic=chosen)


POLYNOMIAL = Learner(
    key="polynomial",
    title="Polynomial",
    summary="Adds up powers of each feature, by least squares.",
    task=Task.REGRESSION,
    family="Linear",
    parameters=(
        Number(
            "degree",
            "Degree",
            help="The highest power of each feature; 1 is a straight line.",
            default=2,
            low=1,
            high=20,
            whole=True,
            grid=(2, 1, 3, 4, 5),
        ),
    ),
    fit=_fit_polynomial,
    complexity="degree",
)

RIDGE = Learner(
    key="ridge",
    title="Ridge regression",
    summary="A straight-line fit that keeps every weight small.",
    task=Task.REGRESSION,
    family="Linear",
    parameters=(
        Number(
            "penalty",
            "Penalty",
            help="The price of large weights; auto picks it by leaving out samples or subjects.",
            automatic="chosen by the error of samples or subjects left out of the training set",
            default=None,
            low=1e-4,
            high=1e6,
            log=True,
        ),
    ),
    fit=lambda training, values: _ridge(training, values["penalty"]),
    rotation_invariant=lambda values: True,
    complexity="penalty",
)

LASSO = Learner(
    key="lasso",
    title="Lasso",
    summary="A straight-line fit that drops the features it can do without.",
    task=Task.REGRESSION,
    family="Linear",
    parameters=(
        Number(
            "penalty",
            "Penalty",
            help="As a share of the penalty that drops every feature; auto cross-validates it.",
            automatic="chosen by 5-fold cross-validation in the training samples",
            default=None,
            low=1e-3,
            high=1.0,
            log=True,
        ),
    ),
    fit=_fit_lasso,
    complexity="penalty",
)

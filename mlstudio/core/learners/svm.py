"""Support vector machines, for classes and for numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.learners.binary import Duels, multiclass_choice, problems_of, sides
from mlstudio.core.learners.kernels import MOST_FOR_MATRIX, Expansion, Kernel, Pairs
from mlstudio.core.learners.learner import Learner, Limit, Training, Trial, Values
from mlstudio.core.learners.model import Answer, Coefficients, Model, numbers
from mlstudio.core.outcome import Task
from mlstudio.core.parameters import Choice, Fixed, Number

MOST_SAMPLES = 30_000


@dataclass(frozen=True, eq=False)
class Machines(Duels):
    """One machine per binary problem. A weight is α y, and 0 where a machine has no use for it."""

    expansion: Expansion
    support: Ints  # Positions among the training samples.

    def margins(self, x: Floats) -> Floats:
        return self.expansion(x)

    def margin_width(self, machine: int) -> float:
        """2 / ‖w‖, in the space that the kernel implies."""
        sums = self.expansion(self.expansion.vectors) - self.expansion.intercepts
        squared = self.expansion.weights[:, machine] @ sums[:, machine]
        return float(2 / np.sqrt(squared)) if squared > 0 else np.nan

    def coefficients(self) -> Coefficients | None:
        if (slopes := self.expansion.slopes) is None or not self.one_each:
            return None
        return self.classes.coefficients(slopes, self.expansion.intercepts, log_odds=False)


@dataclass(frozen=True, eq=False)
class Tube(Model):
    expansion: Expansion

    def decide(self, x: Floats) -> Answer:
        return numbers(self.expansion(x)[:, 0])

    def coefficients(self) -> Coefficients | None:
        slopes = self.expansion.slopes
        return None if slopes is None else Coefficients(slopes, self.expansion.intercepts)


def _kernel(training: Training, values: Values) -> Kernel:
    kind = values["kernel"]
    if kind == "auto":
        # Very wide data is separable as it stands, and a radial kernel finds it all far apart.
        kind = "linear" if training.very_wide and values["gamma"] is None else "rbf"
    if kind == "linear":
        return Kernel(kind)
    gamma = values["gamma"] or 1 / training.spread
    return Kernel(kind, gamma, values["degree"], offset=float(kind == "polynomial"))


def _settled(kernel: Kernel) -> Fixed:
    if kernel.kind == "linear":
        return (("kernel", kernel.kind),)
    return ("gamma", kernel.gamma), ("kernel", kernel.kind)


def _solve(training: Training, values: Values, kernel: Kernel, matrix: Floats | None) -> Machines:
    problems = problems_of(len(training.classes), values["multiclass"])
    weights, intercepts = np.zeros((len(training.x), len(problems))), np.zeros(len(problems))
    converged = True
    for machine, problem in enumerate(problems):
        side = sides(training.codes, problem)
        rows = np.flatnonzero(side)
        own = matrix if matrix is None or side.all() else matrix[np.ix_(rows, rows)]
        found = kernel.solved("SVC", training.x[rows], own, side[rows], C=values["cost"])
        weights[rows[found.support_], machine] = found.dual_coef_[0]
        intercepts[machine] = found.intercept_[0]
        converged &= not found.fit_status_
    support = np.flatnonzero(weights.any(axis=1))
    expansion = Expansion(kernel, training.x[support], weights[support], intercepts)
    return Machines(
        training.classes,
        problems,
        expansion,
        support,
        converged=converged,
        automatic=_settled(kernel),
    )


def _fit(training: Training, values: Values) -> Machines:
    kernel = _kernel(training, values)
    return _solve(training, values, kernel, kernel.whole_matrix(training.x))


def _fit_tube(training: Training, values: Values) -> Tube:
    """On the standardised outcome, so that cost and tolerance mean the same in any units."""
    kernel, x, y = _kernel(training, values), training.x, training.y
    matrix, centre, unit = kernel.whole_matrix(x), y.mean(), y.std(ddof=1)
    settings = {"C": values["cost"], "epsilon": values["epsilon"]}
    found = kernel.solved("SVR", x, matrix, (y - centre) / unit, **settings)
    # With every sample inside the tube there is no support vector, and one of no weight stands in.
    vectors, weights = x[[*found.support_, 0]], np.append(found.dual_coef_, 0)[:, None]
    expansion = Expansion(kernel, vectors, weights * unit, found.intercept_ * unit + centre)
    return Tube(expansion, converged=not found.fit_status_, automatic=_settled(kernel))


def _trial(training: Training, test: Floats, candidates: Sequence[Values]) -> Trial | None:
    """One matrix product serves every kernel, and one kernel every cost."""
    if len(training.x) > MOST_FOR_MATRIX:
        return None
    own, others = Pairs(training.x, training.x), Pairs(test, training.x)
    kernels = [_kernel(training, values) for values in candidates]

    # Kept between labellings, which then share the one kernel too.
    matrices = lru_cache(1)(lambda kernel: (kernel.of(own), kernel.of(others)))

    def answers(labelled: Training) -> list[Answer]:
        found = {}
        for at in sorted(range(len(kernels)), key=lambda at: kernels.index(kernels[at])):
            matrix, across = matrices(kernels[at])
            model = _solve(labelled, candidates[at], kernels[at], matrix)
            margins = (
                across[:, model.support] @ model.expansion.weights + model.expansion.intercepts
            )
            found[at] = model.signed(model.from_margins(margins))
        return [found[at] for at in range(len(kernels))]

    return answers


def _grid_units(training: Training) -> dict[str, float]:
    return {"gamma": 1 / training.spread}


KERNEL = Choice(
    "kernel",
    "Kernel",
    help="How likeness is measured; auto is radial, or linear above 5 features per sample.",
    automatic="radial, or linear above five features per sample unless gamma was set",
    default="auto",
    options=(
        ("auto", "Auto"),
        ("linear", "Linear"),
        ("rbf", "Radial"),
        ("polynomial", "Polynomial"),
        ("sigmoid", "Sigmoid"),
    ),
)
COST = Number(
    "cost",
    "Cost (C)",
    help="The price of each error: a higher cost follows the training samples more closely.",
    default=1.0,
    low=1e-3,
    high=1e3,
    log=True,
    grid=(1.0, 0.1, 10.0),
)
GAMMA = Number(
    "gamma",
    "Gamma",
    help="How short each sample's reach is, 1 / (2 sigma²); auto is 1 / the total variance.",
    automatic="1 / the total variance",
    relative_grid=True,
    default=None,
    low=1e-7,
    high=1e3,
    log=True,
    only_when=("kernel", ("auto", "rbf", "polynomial", "sigmoid")),
    grid=(1.0, 0.2, 5.0),
)
DEGREE = Number(
    "degree",
    "Degree",
    help="The power of the polynomial kernel, (gamma x·y + 1)^degree.",
    default=3,
    low=1,
    high=6,
    whole=True,
    only_when=("kernel", ("polynomial",)),
)

SVM = Learner(
    key="svm",
    title="Support vector machine",
    summary="Separates the classes with the widest possible margin.",
    task=Task.CLASSIFICATION,
    family="Support vectors",
    parameters=(KERNEL, COST, GAMMA, DEGREE, multiclass_choice("ovr")),
    fit=_fit,
    probabilities=False,
    rotation_invariant=lambda values: True,
    limit=Limit("logistic regression or gradient boosting", samples=MOST_SAMPLES),
    trial=_trial,
    grid_units=_grid_units,
    complexity="cost",
)

SVR = Learner(
    key="svr",
    title="Support vector regression",
    summary="Fits the flattest tube that holds most samples.",
    task=Task.REGRESSION,
    family="Support vectors",
    parameters=(
        KERNEL,
        COST,
        GAMMA,
        DEGREE,
        Number(
            "epsilon",
            "Tolerance",
            help="Errors smaller than this, in standard deviations of the outcome, cost nothing.",
            advanced=True,
            default=0.1,
            low=0.0,
            high=2.0,
        ),
    ),
    fit=_fit_tube,
    rotation_invariant=lambda values: True,
    limit=Limit("ridge regression", samples=MOST_SAMPLES),
    grid_units=_grid_units,
    complexity="cost",
)

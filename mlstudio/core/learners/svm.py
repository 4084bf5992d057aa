"""Support vector machines."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.learners.estimators import fitted
from mlstudio.core.learners.kernels import Kernel, Pairs, radial_sums_on_grid
from mlstudio.core.learners.learner import Learner, Limit, Task, Training, Trial, Values
from mlstudio.core.learners.model import (
    NEVER,
    Answer,
    Classes,
    Coefficients,
    Model,
    in_blocks,
    two_sided,
)
from mlstudio.core.parameters import Choice, Number

REST = -1
_MOST_FOR_KERNEL_MATRIX = 3_500  # Samples: about 100 MB a matrix.


@dataclass(frozen=True, eq=False)
class Machines(Model):
    """One machine per binary problem, all drawing on the same support vectors."""

    classes: Classes
    kernel: Kernel
    # For each machine, the class on the positive side, and the other class or REST.
    problems: tuple[tuple[int, int], ...]
    support: Ints  # Positions among the training samples.
    vectors: Floats
    weights: Floats  # Support vectors by machines: α y, and 0 where a machine does not use one.
    intercepts: Floats
    converged: bool

    def answer(self, x: Floats) -> Answer:
        return self.from_margins(self.margins(x))

    def margins(self, x: Floats) -> Floats:
        """Samples by machines: 0 on the boundary and ±1 on the margins."""
        if self.kernel.kind == "linear":
            return x @ (self.vectors.T @ self.weights) + self.intercepts

        def sums(block: Floats) -> Floats:
            return self.kernel.of(Pairs(block, self.vectors)) @ self.weights

        return in_blocks(sums, x, len(self.vectors)) + self.intercepts

    def margins_on_grid(self, xs: Floats, ys: Floats) -> Floats:
        if self.kernel.kind != "rbf":
            return self.margins(np.dstack(np.meshgrid(xs, ys)).reshape(-1, 2))
        sums = radial_sums_on_grid(self.kernel.gamma, self.vectors, self.weights, xs, ys)
        return sums + self.intercepts

    def from_margins(self, margins: Floats) -> Answer:
        if len(self.problems) == 1 or self.problems[0][1] == REST:
            return self.classes.answer(two_sided(margins), NEVER, self.converged)
        # Most duels won decides. A class scores its worst duel, which is positive if it wins all.
        wins = np.zeros((len(margins), len(self.classes)))
        worst = np.full_like(wins, np.inf)
        for (one, other), margin in zip(self.problems, margins.T, strict=True):
            for side, lead in ((one, margin), (other, -margin)):
                wins[:, side] += lead > 0
                worst[:, side] = np.minimum(worst[:, side], lead)
        return self.classes.answer(worst, NEVER, self.converged, wins.argmax(axis=1))

    def margin_width(self, machine: int) -> float:
        """2 / ‖w‖, in the space that the kernel implies."""
        weights = self.weights[:, machine]
        squared = weights @ (self.margins(self.vectors)[:, machine] - self.intercepts[machine])
        return float(2 / np.sqrt(squared)) if squared > 0 else np.nan

    def coefficients(self) -> Coefficients | None:
        if self.kernel.kind != "linear" or (len(self.problems) > 1 and self.problems[0][1] != REST):
            return None
        return self.classes.coefficients(self.weights.T @ self.vectors, self.intercepts, False)


def sides(codes: Ints, problem: tuple[int, int]) -> Ints:
    """Each sample's side in a binary problem: 1, -1, or 0 if it takes no part."""
    one, other = problem
    return np.where(codes == one, 1, np.where((codes == other) | (other == REST), -1, 0))


def kernel_of(training: Training, values: Values) -> Kernel:
    if values["kernel"] == "linear":
        return Kernel("linear")
    gamma = values["gamma"] or 1 / training.spread
    offset = 1.0 if values["kernel"] == "polynomial" else 0.0
    return Kernel(values["kernel"], gamma, values["degree"], offset)


def most_iterations(training: Training) -> int:
    """Where libsvm is stopped. On unscaled features it could otherwise run for hours."""
    return max(100_000, 200 * len(training.x))


def _problems(count: int, multiclass: str) -> tuple[tuple[int, int], ...]:
    if count == 2 or multiclass == "ovo":
        return tuple((second, first) for first, second in combinations(range(count), 2))
    return tuple((one, REST) for one in range(count))


def _solve(training: Training, values: Values, kernel: Kernel, matrix: Floats | None) -> Machines:
    from sklearn.svm import SVC

    problems = _problems(len(training.classes), values["multiclass"])
    weights, intercepts = np.zeros((len(training.x), len(problems))), np.zeros(len(problems))
    arguments = kernel.libsvm_arguments() if matrix is None else {"kernel": "precomputed"}
    converged = True
    for machine, problem in enumerate(problems):
        side = sides(training.codes, problem)
        rows = np.flatnonzero(side)
        if matrix is None:
            data = training.x[rows]
        else:
            data = matrix if len(rows) == len(side) else matrix[np.ix_(rows, rows)]
        solver = SVC(C=values["cost"], max_iter=most_iterations(training), random_state=0)
        fitted(solver.set_params(**arguments), data, side[rows])
        weights[rows[solver.support_], machine] = solver.dual_coef_[0]
        intercepts[machine] = solver.intercept_[0]
        converged &= solver.fit_status_ == 0
    support = np.flatnonzero(weights.any(axis=1))
    vectors, weights = training.x[support], weights[support]
    return Machines(
        training.classes, kernel, problems, support, vectors, weights, intercepts, converged
    )


def _fit(training: Training, values: Values) -> Machines:
    kernel, x = kernel_of(training, values), training.x
    # BLAS makes the whole matrix faster than libsvm makes the part it needs, but for few features.
    whole = len(x) <= _MOST_FOR_KERNEL_MATRIX and x.shape[1] > 8
    return _solve(training, values, kernel, kernel.of(Pairs(x, x)) if whole else None)


def _trial(training: Training, test: Floats, candidates: Sequence[Values]) -> Trial:
    """One matrix product serves every kernel, and one kernel every cost."""
    if len(training.x) > _MOST_FOR_KERNEL_MATRIX:
        return lambda labelled: [_fit(labelled, values).answer(test) for values in candidates]
    own, others = Pairs(training.x, training.x), Pairs(test, training.x)
    kernels = [kernel_of(training, values) for values in candidates]

    def answers(labelled: Training) -> list[Answer]:
        matrices = lru_cache(1)(lambda kernel: (kernel.of(own), kernel.of(others)))
        found = {}
        for at in sorted(range(len(kernels)), key=lambda at: kernels.index(kernels[at])):
            matrix, across = matrices(kernels[at])
            model = _solve(labelled, candidates[at], kernels[at], matrix)
            margins = across[:, model.support] @ model.weights + model.intercepts
            found[at] = model.from_margins(margins)
        return [found[at] for at in range(len(kernels))]

    return answers


KERNEL = Choice(
    "kernel",
    "Kernel",
    help="How the likeness of two samples is measured; all but the linear kernel can curve.",
    default="rbf",
    options=(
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
    default=None,
    low=1e-7,
    high=1e3,
    log=True,
    only_when=("kernel", ("rbf", "polynomial", "sigmoid")),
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
    parameters=(
        KERNEL,
        COST,
        GAMMA,
        DEGREE,
        Choice(
            "multiclass",
            "Several classes",
            help="Which two-class problems stand in for three or more classes.",
            advanced=True,
            default="ovr",
            options=(("ovr", "One against the rest"), ("ovo", "One against one")),
        ),
    ),
    fit=_fit,
    probabilities=False,
    rotation_invariant=lambda values: True,
    limit=Limit("logistic regression or gradient boosting", samples=30_000),
    trial=_trial,
    grid_units=lambda training: {"gamma": 1 / training.spread},
    complexity="cost",
)

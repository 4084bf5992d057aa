"""Cox's proportional hazards model, with no penalty, ridge or the lasso."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.learners.learner import Learner, Training, Values
from mlstudio.core.learners.model import Answer, Coefficients, Model
from mlstudio.core.messages import InputError, counted
from mlstudio.core.outcome import Task
from mlstudio.core.parameters import Choice, Fixed, Number
from mlstudio.core.survival.hazard import Hazard
from mlstudio.core.survival.likelihood import RiskSets, maximise

_EVENTS_PER_WEIGHT = 10  # With fewer, plain estimates are unsteady (Peduzzi and others 1995).
_LASSO_SHARES = np.geomspace(0.9, 0.005, 24)


@dataclass(frozen=True, eq=False)
class Cox(Model):
    """Its score is the log hazard, against that of the median training sample."""

    weights: Floats
    intercept: float
    hazard: Hazard
    errors: Floats | None = None

    def decide(self, x: Floats) -> Answer:
        scores = x @ self.weights + self.intercept
        return Answer(scores[:, None], scores, self.hazard)

    def coefficients(self) -> Coefficients:
        return Coefficients(self.weights[None], np.array([self.intercept]), errors=self.errors)


def _fit(training: Training, values: Values) -> Cox:
    x, y, penalty, strength = training.x, training.y, values["penalty"], values["strength"]
    events, errors, converged = round((y > 0).sum() * training.worth), None, True
    free = training.width - len(training.categories)
    if penalty == "auto":
        penalty, strength = "none" if events >= _EVENTS_PER_WEIGHT * free else "l2", None
    if penalty == "none":
        if free >= events:
            raise InputError(
                f"Cox’s model cannot fit {counted(free, 'weight')} to {counted(events, 'event')} "
                "without a penalty. Choose ridge or the lasso, or fewer features."
            )
        weights, errors, converged = _plain(x, y)
        if not converged and values["penalty"] == "auto":
            penalty, errors = "l2", None
    if penalty == "l2":
        weights, strength, converged = _ridge(x, y, strength, training.worth)
    elif penalty == "l1":
        share = values["share"] or _lasso_share(training)
        *_, weights = _lasso_path(x, y, np.r_[_LASSO_SHARES[share < _LASSO_SHARES], share])
        strength = share
    scores = x @ weights
    middle = float(np.median(scores))
    chosen: Fixed = (("penalty", penalty),)
    if penalty != "none":
        chosen += (("share" if penalty == "l1" else "strength", float(strength)),)
    hazard = Hazard.of(y, scores - middle)
    return Cox(weights, -middle, hazard, errors, converged=converged, automatic=chosen)


def _design(x: Floats, sets: RiskSets) -> Floats:
    return np.ascontiguousarray((x - x.mean(0))[sets.order].T)[None]


def _plain(x: Floats, y: Floats) -> tuple[Floats, Floats, bool]:
    sets, spread = RiskSets(y), np.where(np.ptp(x, axis=0) > 0, x.std(0), 1)
    fit = maximise(sets, _design(x / spread, sets))
    covariance = np.linalg.pinv(fit.information[0], 1e-12, hermitian=True)
    errors = np.sqrt(covariance.diagonal().clip(0)) / spread
    return fit.weights[0] / spread, np.r_[errors, np.nan], bool(fit.converged[0])


def _ridge(
    x: Floats, y: Floats, strength: float | None, worth: float
) -> tuple[Floats, float, bool]:
    """Left to itself, it takes the strength under which the outcomes are likeliest, by Laplace's
    approximation (MacKay 1992): first around no effect, and then around the fit that this gives.
    """
    sets = RiskSets(y)
    design, weights = _design(x, sets), np.zeros(x.shape[1])
    _, gradient, information = sets.derivatives(design, np.zeros((1, len(y))))
    for _ in range(1 if strength else 2):
        pull = gradient[0] + information[0] @ weights
        chosen = strength or _likeliest(worth * information[0], worth * pull) / worth
        fit = maximise(sets, design, chosen, weights)
        weights, gradient, information = fit.weights[0], fit.gradient, fit.information
    return weights, chosen, bool(fit.converged[0])


def _likeliest(information: Floats, pull: Floats) -> float:
    sizes, axes = np.linalg.eigh(information)
    sizes = sizes.clip(0)
    strengths = (sizes[-1] or 1) * np.geomspace(1e-5, 1e2, 57)[:, None]
    evidence = (pull @ axes) ** 2 / (sizes + strengths) - np.log1p(sizes / strengths)
    return float(strengths[evidence.sum(1).argmax(), 0])


def _lasso_path(x: Floats, y: Floats, shares: Floats) -> Iterator[Floats]:
    """The weights at falling shares of the penalty that drops every feature (Tibshirani 1997).

    Each Newton step is a least-squares lasso of the features that are in, or pull hardest.
    """
    from scipy.linalg import solve_triangular
    from sklearn.linear_model import lasso_path

    sets = RiskSets(y)
    design, weights, scores = _design(x, sets)[0], np.zeros(x.shape[1]), np.zeros((1, len(y)))
    pulls = abs(design @ sets.residuals(scores)[0])
    for penalty in shares * pulls.max():
        for _ in range(50 if penalty else 0):
            pulls[weights != 0] = np.inf
            some = np.flatnonzero(pulls > penalty)
            some = some[np.argsort(-pulls[some])[: 2 * np.count_nonzero(weights) + 20]]
            if not len(some):
                break
            own, before = design[some], weights[some]
            height, gradient, information = (a[0] for a in sets.derivatives(own[None], scores))
            root = np.linalg.cholesky(information + np.diag(1e-6 * information.diagonal() + 1e-9))
            target = root.T @ before + solve_triangular(root, gradient, lower=True)
            options = {"precompute": False, "check_input": False, "max_iter": 5000, "tol": 1e-7}
            alphas = np.array([penalty / len(some)])
            found = lasso_path(root.T, target, alphas=alphas, coef_init=before.copy(), **options)
            step, height = found[1][:, 0] - before, height - penalty * abs(before).sum()
            for _ in range(20):
                weights[some] = before + step
                scores = weights[None, some] @ own
                gain = sets.likelihood(scores)[0] - penalty * abs(weights[some]).sum() - height
                if gain > -1e-9:
                    break
                step /= 2
            pulls = abs(design @ sets.residuals(scores)[0])
            if gain < 1e-3 and not (pulls[weights == 0] > 1.001 * penalty).any():
                break
        yield weights.copy()


def _lasso_share(training: Training) -> float:
    """By the cross-validated partial likelihood (Verweij and van Houwelingen 1993)."""
    x, y = training.x, training.y
    parts = [part for part, _ in training.inner_folds(5)]
    whole, sets, merits = RiskSets(y), [RiskSets(y[part]) for part in parts], []
    for fits in zip(*(_lasso_path(x[part], y[part], _LASSO_SHARES) for part in parts), strict=True):
        scores = np.array(fits) @ x.T
        trained = zip(sets, parts, scores, strict=True)
        seen = sum(own.likelihood(its[None, part[own.order]])[0] for own, part, its in trained)
        merits.append(whole.likelihood(scores[:, whole.order]).sum() - seen)
        if np.argmax(merits) < len(merits) - 3:
            break
    return float(_LASSO_SHARES[np.argmax(merits)])


COX = Learner(
    key="cox",
    title="Cox’s model",
    summary="Each feature multiplies the hazard of the event, by the same factor at all times.",
    task=Task.SURVIVAL,
    family="Linear",
    parameters=(
        Choice(
            "penalty",
            "Penalty",
            help="Ridge keeps all weights small, and the lasso drops features. Auto is none with "
            f"{_EVENTS_PER_WEIGHT} events or more per weight, and otherwise ridge.",
            automatic=f"none with {_EVENTS_PER_WEIGHT} events or more per weight, or else ridge",
            default="auto",
            options=(("auto", "Auto"), ("none", "None"), ("l2", "Ridge"), ("l1", "Lasso")),
        ),
        Number(
            "strength",
            "Strength",
            help="The price of large weights; auto takes the one that makes the data likeliest.",
            automatic="chosen by marginal likelihood in the training samples",
            only_when=("penalty", ("l2",)),
            default=None,
            low=1e-2,
            high=1e6,
            log=True,
        ),
        Number(
            "share",
            "Strength",
            help="As a share of the penalty that drops every feature; auto cross-validates it.",
            automatic="chosen by 5-fold cross-validation in the training samples",
            only_when=("penalty", ("l1",)),
            default=None,
            low=float(_LASSO_SHARES[-1]),
            high=1.0,
            log=True,
        ),
    ),
    fit=_fit,
    rotation_invariant=lambda values: values["penalty"] in ("auto", "l2"),
)

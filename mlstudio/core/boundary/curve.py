"""A regression on one feature."""

from dataclasses import dataclass, replace

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.boundary.plane import Plane
from mlstudio.core.dataset import Dataset, Features
from mlstudio.core.learners.catalogue import fit
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.core.learners.regression import Polynomial
from mlstudio.core.messages import InputError

_CURVE_POINTS = 500
MOST_REFITS = 50


@dataclass(frozen=True, eq=False)
class FittedCurve:
    plane: Plane
    x: Floats
    y: Floats
    fitted: Floats  # For each of the plane's samples.
    converged: bool
    powers: Floats | None  # The coefficients of 1, x, x²… in the feature's units, if it has them.
    refits: Floats  # A row like `y` for each part of the samples; none if they were not parted.

    @property
    def error(self) -> float:
        """The mean squared error on the samples that it was fitted to."""
        return float(np.nanmean((self.plane.outcome.values - self.fitted) ** 2))

    @property
    def variance(self) -> float:
        """The variance between the refits' predictions, averaged over the samples."""
        variances = self.refits.var(axis=0, ddof=1)
        return float(np.interp(self.plane.places[:, 0], self.x, variances).mean())


def curve_of(plane: Plane, choice: LearnerChoice, seed: int, parts: int = 1) -> FittedCurve:
    (dimension,), known = plane.dimensions, np.flatnonzero(~np.isnan(plane.outcome.values))
    if len(known) < 2:
        raise InputError("Fewer than two samples have both this feature and the outcome.")
    model = fit(choice, plane.training(known, seed))
    x = np.linspace(*dimension.span, _CURVE_POINTS)
    y, fitted = (model.predict(plane.prepared(places)) for places in (x[:, None], plane.places))
    powers: Floats | None = None
    if not dimension.levels and (isinstance(model, Polynomial) or model.coefficients()):
        degree = len(model.line.weights) if isinstance(model, Polynomial) else 1
        series = np.polynomial.Legendre.fit(x, y, degree)
        powers = series.convert(kind=np.polynomial.Polynomial).coef.astype(float)
    refits = [
        fit(choice, plane.training(part, seed)).predict(plane.prepared(x[:, None]))
        for part in _parted(known, parts, seed)
    ]
    return FittedCurve(
        plane, x, y, fitted, model.converged, powers, np.reshape(refits, (-1, len(x)))
    )


def _parted(known: Ints, parts: int, seed: int) -> list[Ints]:
    """No sample is in two parts, so each stands for a study of its own."""
    if len(known) < 2 * parts:
        raise InputError(f"{len(known)} samples are too few for {parts} refits. Choose fewer.")
    return (
        np.array_split(np.random.default_rng(seed).permutation(known), parts) if parts > 1 else []
    )


def as_dataset(plane: Plane) -> Dataset:
    """So that the one-feature model can be cross-validated like any other."""
    (dimension,) = plane.dimensions
    features = Features((dimension.label,), plane.places)
    if dimension.levels:
        features = replace(features, values=plane.places.round(), levels={0: dimension.levels})
    return Dataset(features, plane.ids, plane.outcome, plane.subjects)

"""scikit-learn's estimators as models."""

import warnings
from dataclasses import dataclass
from typing import Any

from mlstudio.core.arrays import Floats
from mlstudio.core.learners.model import Answer, Classes, Model, numbers


def fitted(estimator: Any, *data: object) -> Any:
    """Fit without scikit-learn's convergence warning: `Model.converged` carries that news."""
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning

    # Fits run on threads, where `catch_warnings` is unsafe, so the filter stays.
    warnings.filterwarnings("ignore", category=ConvergenceWarning)
    # It takes many small classes for a mistaken number. The folds tell of such classes.
    warnings.filterwarnings("ignore", "The number of unique classes", UserWarning)
    # Python 3.11 cannot install 1.10, so logistic regression keeps its earlier parameters.
    earlier = ".*'(C|intercept_scaling|liblinear)' was deprecated"
    warnings.filterwarnings("ignore", earlier, FutureWarning)
    # Rechecking what is already checked would take longer than a small fit.
    with config_context(assume_finite=True, skip_parameter_validation=True):
        return estimator.fit(*data)


@dataclass(frozen=True, eq=False)
class EstimatedClasses(Model):
    classes: Classes
    estimator: Any

    def decide(self, x: Floats) -> Answer:
        return self.classes.answer(self.estimator.predict_proba(x), 0)


@dataclass(frozen=True, eq=False)
class EstimatedNumbers(Model):
    estimator: Any

    def decide(self, x: Floats) -> Answer:
        return numbers(self.estimator.predict(x))

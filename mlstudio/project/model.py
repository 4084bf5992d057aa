"""The learners that the user chose."""

from dataclasses import dataclass

from mlstudio.core.learners.learner import LearnerChoice

_LOGISTIC, _RIDGE = LearnerChoice("logistic"), LearnerChoice("ridge")


@dataclass(frozen=True)
class ModelSettings:
    classifier: LearnerChoice = _LOGISTIC  # When the outcome is a class.
    regressor: LearnerChoice = _RIDGE  # When it is a number.

"""What is to be predicted, and the kinds that it comes in."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.survival.concordance import pairs
from mlstudio.core.survival.follow_up import check_events, residuals

FEWEST_EVENTS = 10


class Task(StrEnum):
    CLASSIFICATION = "classification"
    REGRESSION = "regression"
    SURVIVAL = "survival"
    ONE_CLASS = "one-class"


Rival = tuple[str, tuple[tuple[str, str], ...]]  # A learner's key, and the values that it is given.


def _rivals(*keys: str) -> tuple[Rival, ...]:
    return tuple((key, ()) for key in keys)


@dataclass(frozen=True)
class OutcomeKind:
    """`core.evaluation.assessment.JUDGES` has the function that scores each."""

    key: str
    holds: str  # As in: it holds classes.
    task: Task  # Of the learners that suit it.
    dock_learner: str  # The field of the model settings that has its learner.
    # The headline.
    measure: str  # Its JSON key.
    title: str
    help: str
    is_share: bool  # It lies between 0 and 1.
    baseline: str  # The JSON name of the guess that it is set against.
    strata: Callable[[Floats], Ints]  # What folds are balanced by, from the outcome's values.
    # Of predictions against the values, within blocks: the total loss, and over how many cases.
    loss: Callable[[Floats, Floats, Ints], tuple[float, float]]
    loss_title: str
    prediction: str  # What a model gives for each sample, with {} for the outcome.
    # What `best` chooses from, simplest first since ties go to the earlier.
    rivals: tuple[Rival, ...]
    rivals_if_large: tuple[Rival, ...] = ()  # Where some would take too long.
    has_threshold: bool = True  # Without one, its predictions are set against the observed values.
    score_unit: str = "Prediction"  # Where there are no classes.
    in_each_fold: str = "a {} of the smaller class"  # What limits the number of folds.
    own_test: str = ""  # The key of a test of features that takes its values as they are.
    # Refuses the values of the independent units, given the outcome's name, if they are too few.
    check: Callable[[str, Floats], None] | None = None
    # For a paper's methods, where there are no classes to say more about.
    measure_words: str = ""
    interval_words: str = ""
    baseline_words: str = ""  # With {} for "of the batch".
    # What stands in for the values where a method can only follow a number.
    as_numbers: Callable[[Floats], Floats] = lambda values: values


def _out_of_order(y: Floats, scores: Floats, blocks: Ints) -> tuple[float, float]:
    found = pairs(scores, y, blocks)
    return found.count - found.in_order.sum() / 2, found.count


CLASSES = OutcomeKind(
    "classes",
    "classes",
    Task.CLASSIFICATION,
    "classifier",
    "auc",
    "AUC",
    "The chance that a positive sample scores above a negative one: 0.5 is guessing, 1 is perfect. "
    "With several classes it is the mean of each against the rest.",
    is_share=True,
    baseline="majority",
    strata=lambda values: np.nan_to_num(values).astype(np.int64),
    loss=lambda y, called, blocks: ((called != y).sum(), len(y)),
    loss_title="Share misclassified",
    prediction="Predicted {}",
    rivals=_rivals("logistic", "lda", "svm", "knn", "forest"),
    rivals_if_large=_rivals("logistic", "lda", "boosting"),
)
QUANTITY = OutcomeKind(
    "quantity",
    "numbers",
    Task.REGRESSION,
    "regressor",
    "mse",
    "Squared error",
    "The mean squared difference between predicted and observed values of held-out samples.",
    is_share=False,
    baseline="mean",
    strata=lambda values: np.zeros(len(values), np.int64),
    loss=lambda y, predicted, blocks: (((predicted - y) ** 2).sum(), len(y)),
    loss_title="Mean squared error",
    prediction="Predicted {}",
    rivals=_rivals("ridge", "svr", "knn-regression", "forest-regression"),
    rivals_if_large=_rivals("ridge"),
    has_threshold=False,
    measure_words="the mean squared error of the held-out predictions",
    interval_words="is a t interval on the log scale",
    baseline_words="always predicting the training mean{}",
)
SURVIVAL = OutcomeKind(
    "survival",
    "times to an event",
    Task.SURVIVAL,
    "survival",
    "concordance",
    "Concordance",
    "Of two samples, the chance that the first to have the event was given the higher risk: 0.5 is "
    "guessing, 1 is perfect.",
    is_share=True,
    baseline="chance",
    # A few who were censored must not hold the number of folds down.
    strata=lambda y: (y < 0) * int((y < 0).sum() >= min(20, (y > 0).sum())),
    loss=_out_of_order,
    loss_title="Share of pairs out of order",
    prediction="Log hazard ratio for {}",
    rivals=(("cox", (("penalty", "l2"),)), ("cox", (("penalty", "l1"),))),
    score_unit="Log hazard ratio",
    in_each_fold="an event",
    own_test="cox",
    check=lambda name, y: check_events(name, y, FEWEST_EVENTS, "evaluation"),
    measure_words="Harrell’s concordance of the held-out scores, among samples of the same fold",
    interval_words="rests on the infinitesimal jackknife",
    baseline_words="chance (a concordance of 0.5)",
    as_numbers=residuals,
)
OUTCOME_KINDS = {kind.key: kind for kind in (CLASSES, QUANTITY, SURVIVAL)}


@dataclass(frozen=True, eq=False)
class Outcome:
    """A class, a number or a follow-up per sample, NaN where it is not known."""

    name: str
    values: Floats  # Positions in `classes`, the numbers themselves, or times made by `signed`.
    classes: tuple[str, ...] = ()  # Those that have samples, by name. Empty for a number.
    positive: int = 0
    ordered: bool = False  # The classes rise as the user ordered them, and not by name.
    time: str = ""  # Of survival: what the times are, for an axis. `name` is the event's column.

    @property
    def kind(self) -> OutcomeKind:
        return SURVIVAL if self.time else CLASSES if self.classes else QUANTITY

    @property
    def strata(self) -> Ints:
        return self.kind.strata(self.values)


def kind_for(task: Task) -> OutcomeKind:
    """One-class learners stand among the classifiers."""
    return next((kind for kind in OUTCOME_KINDS.values() if kind.task is task), CLASSES)

"""How the user wants models judged."""

from dataclasses import dataclass, replace

from mlstudio.core.evaluation.permutation import MOST_ROUNDS
from mlstudio.core.evaluation.schemes import (
    BETA,
    FOLDS_OPTION,
    PREVALENCE,
    THRESHOLD_OPTION,
    Resampling,
    Scheme,
    Threshold,
)
from mlstudio.core.learners.catalogue import check_choice
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.core.parameters import Flag, Number
from mlstudio.core.settings import Option, Scope, columns_option, of_parameter, setting
from mlstudio.readers.source import Source

# What is judged: a learner, or the name of a column that is taken as a marker.
Entry = LearnerChoice | str
VIEW_KEYS = (
    *("predictions", "horizon", "roc", "trade-off", "threshold", "each-class", "matrix"),
    *("misclassified", "largest-errors", "calibration", "compare", "naive"),
    *("permutations", "coefficients", "importance", "chosen", "pls"),
    *("beyond", "tried", "equation", "odds-ratios", "one-sample"),
    *("parameter", "grid", "sample-size", "folds"),
)
_BEYOND = replace(
    columns_option("beyond", "also give what the model adds to these columns, such as age,sex"),
    method="evaluate",
)
_HORIZON = Number(
    "horizon",
    "Horizon",
    help="For survival: the time by which the event is predicted, in the unit of the follow-up.",
    default=None,
    low=1e-9,
    high=1e12,
)


@dataclass(frozen=True)
class EvaluationSettings:
    resampling: Resampling = setting(Resampling(), Scope.DECISION, option=FOLDS_OPTION)
    test_file: Source | None = setting(None, Scope.DECISION)
    # The test sets that were opened, each with a fingerprint of the model at that moment.
    opened: tuple[tuple[str, str], ...] = setting((), Scope.DECISION)
    entry: Entry | None = None  # None is the learner of the Classify or Regress dock.
    compared: tuple[Entry, ...] = setting((), Scope.DECISION)
    beyond: tuple[str, ...] = setting((), Scope.DECISION, option=_BEYOND)
    tune: bool = of_parameter(
        Flag(
            "tune",
            "Tune the parameters",
            default=False,
            help="In each fold, try values of the parameters that you have not set, on inner "
            "folds.",
        )
    )
    calibrate: bool = of_parameter(
        Flag(
            "calibrate",
            "Calibrate",
            default=False,
            help="Turn the scores into probabilities, with a curve that is fitted on inner folds.",
        )
    )
    permutations: int = of_parameter(
        Number(
            "permutations",
            "Rounds",
            default=200,
            low=0,
            high=MOST_ROUNDS,
            whole=True,
            options=tuple((count, f"{count:,}") for count in (50, 200, 1000, 5000)),
            help="How many times the outcome is shuffled for a p value, which cannot fall below "
            "one over this.",
        ),
        Scope.DECISION,
        method="evaluate",
    )
    threshold: Threshold = setting(Threshold(), Scope.DECISION, option=THRESHOLD_OPTION)
    beta: float = of_parameter(BETA, Scope.DECISION)
    prevalence: float | None = of_parameter(PREVALENCE, Scope.DECISION)
    horizon: float | None = setting(
        None,
        Scope.DECISION,
        within=(_HORIZON.low, _HORIZON.high),
        option=Option("horizon", "TIME", _HORIZON.help, _HORIZON.parse),
    )
    view: str = setting("", Scope.PAGE, among=("", *VIEW_KEYS))  # "" is the first that applies.

    @property
    def marker(self) -> str | None:
        """The column that is judged as it is, in place of a learner."""
        return self.entry if isinstance(self.entry, str) else None

    @property
    def test_set(self) -> str:
        """Names the scheme's test set; empty if it has none."""
        if self.resampling.scheme is Scheme.TEST_FILE and self.test_file:
            return self.test_file.label
        return "split" if self.resampling.scheme is Scheme.SPLIT else ""

    @property
    def test_is_open(self) -> bool:
        return self.test_set in dict(self.opened)

    def check(self) -> None:
        for entry in (self.entry, *self.compared):
            if isinstance(entry, LearnerChoice):
                check_choice(entry, may_be_auto=True)

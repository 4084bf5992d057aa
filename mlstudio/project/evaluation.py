"""How the user wants models judged."""

from dataclasses import dataclass

from mlstudio.core.evaluation.schemes import Resampling, Scheme, Threshold
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.readers.source import Source

# What is judged: a learner, or the name of a column that is taken as a marker.
Entry = LearnerChoice | str
VIEW_KEYS = (
    *("predictions", "roc", "trade-off", "threshold", "each-class", "matrix"),
    *("misclassified", "largest-errors", "calibration", "compare", "naive"),
    *("permutations", "coefficients", "importance", "chosen"),
    *("parameter", "grid", "sample-size", "folds"),
)


@dataclass(frozen=True)
class EvaluationSettings:
    resampling: Resampling = Resampling()
    test_file: Source | None = None
    # The test sets that were opened, each with a fingerprint of the model at that moment.
    opened: tuple[tuple[str, str], ...] = ()
    entry: Entry | None = None  # None is the learner of the Classify or Regress dock.
    compared: tuple[Entry, ...] = ()
    tune: bool = False
    calibrate: bool = False
    permutations: int = 200
    # These three are no arguments of any fit.
    threshold: Threshold = Threshold()
    beta: float = 1.0
    prevalence: float | None = None  # None is that of the samples.
    view: str = ""  # What the dock shows. "" is the first view that applies.

    @property
    def test_set(self) -> str:
        """Names the scheme's test set; empty if it has none."""
        if self.resampling.scheme is Scheme.TEST_FILE and self.test_file:
            return self.test_file.label
        return "split" if self.resampling.scheme is Scheme.SPLIT else ""

    @property
    def test_is_open(self) -> bool:
        return self.test_set in dict(self.opened)

"""How the user wants samples held out and decisions made."""

from dataclasses import dataclass
from enum import StrEnum

from mlstudio.core.parameters import Number


class Scheme(StrEnum):
    FOLDS = "folds"
    LEAVE_ONE_OUT = "loo"  # One subject at a time, where there are subjects.
    LEAVE_BATCH_OUT = "batch"
    SPLIT = "split"  # 60% to train on, 20% to validate on, and 20% locked away.
    TEST_FILE = "test-file"


@dataclass(frozen=True)
class Resampling:
    scheme: Scheme = Scheme.FOLDS
    folds: int = 5
    repeats: int = 1


class Rule(StrEnum):
    """Where the threshold comes from. The last four are chosen inside the folds."""

    OWN = "own"
    BY_HAND = "by-hand"
    YOUDEN = "youden"
    BEST_F = "best-f"
    SENSITIVITY = "sensitivity"
    SPECIFICITY = "specificity"


@dataclass(frozen=True)
class Threshold:
    rule: Rule = Rule.OWN
    value: float = 0.0  # The score itself, or the sensitivity or specificity that is required.
    scale: str = ""  # Which scores a value was set on by hand. It means nothing on others.
    on_test: bool = False  # It was set while a test set was open.

    @property
    def is_preset(self) -> bool:
        return self.rule not in (Rule.OWN, Rule.BY_HAND)


BETA = Number(
    "beta",
    "Beta of F",
    help="How many times recall outweighs precision in the F score.",
    default=1.0,
    low=0.1,
    high=10,
    log=True,
)
PREVALENCE = Number(
    "prevalence",
    "Prevalence",
    help="The positive share where the test will be used, for precision, NPV and F; auto is the "
    "share in these samples.",
    default=None,
    low=1e-6,
    high=0.999,
    log=True,
)

"""How the user wants samples held out and decisions made."""

from dataclasses import dataclass
from enum import StrEnum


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

    @property
    def is_preset(self) -> bool:
        return self.rule not in (Rule.OWN, Rule.BY_HAND)

"""Everything that is learnt from data, and so has to be learnt again in every fold."""

from dataclasses import dataclass, replace

import numpy as np

from mlstudio.core.dataset import Dataset
from mlstudio.core.evaluation.folds import Folds, outcome_of
from mlstudio.core.evaluation.selection import Selection
from mlstudio.core.evaluation.wrappers import WRAPPERS
from mlstudio.core.learners.blend import BLEND, BLEND_REGRESSION
from mlstudio.core.learners.catalogue import AUTO, LEARNERS, SEVERAL, check_size
from mlstudio.core.learners.learner import Learner, LearnerChoice
from mlstudio.core.messages import InputError
from mlstudio.core.outcome import Outcome, OutcomeKind, kind_for
from mlstudio.core.preparation.steps import Preparation

AUTO_TITLE = "Best of several learners"
_LARGE = 5000  # Samples.
MOST_TUNED_ON = 20_000  # Samples. More would hardly change the choice.


@dataclass(frozen=True)
class Recipe:
    learner: LearnerChoice
    preparation: Preparation = Preparation()
    selection: Selection | None = None
    tune: bool = False
    seed: int = 0
    # The classic mistake, made only to show its size: selecting once, on all samples.
    select_once: bool = False
    ranks_only: bool = False  # Nothing is spent on making the probabilities believable.
    asked_as: str = ""  # The key that stood for the learner.

    def suited(self, kind: OutcomeKind) -> "Recipe":
        """`auto` is the blend. Without one, or given values for its rivals, it picks the best."""
        blends = [each for each in (BLEND, BLEND_REGRESSION) if each.task is kind.task]
        if self.learner == LearnerChoice(AUTO) and blends:
            return replace(self, learner=LearnerChoice(blends[0].key), asked_as=AUTO)
        return self

    @property
    def key(self) -> str:
        return self.asked_as or self.learner.key

    @property
    def is_auto(self) -> bool:
        """Whether inner folds choose the learner."""
        return self.learner.key in SEVERAL

    @property
    def learners(self) -> list[Learner]:
        """The declared learner; none for `best`."""
        return [] if self.is_auto else [LEARNERS[self.learner.key]]

    @property
    def title(self) -> str:
        return AUTO_TITLE if self.is_auto else self.learners[0].title

    @property
    def probabilities(self) -> bool:
        return any(learner.probabilities for learner in self.learners)

    @property
    def turn(self) -> float:
        """The score at which the decision between two classes turns."""
        return 0.5 if self.probabilities or self.is_auto else 0.0

    @property
    def uses_unlabelled(self) -> bool:
        return any(learner.uses_unlabelled for learner in self.learners)

    @property
    def reads_sequences(self) -> bool:
        return any(learner.reads_sequences for learner in self.learners)

    @property
    def remedy(self) -> str:
        """For a fit that did not converge. It names nothing that is already in force."""
        if dict(self.learner.fixed).get("penalty") == "none":
            return "Choose a penalty, or fewer features."
        if self.preparation.scale == "none" and not self.reads_sequences:
            return "Scale the features, or try another setting or learner."
        return "Try another setting or learner."

    def contenders(self, outcome: Outcome) -> list[LearnerChoice]:
        if not self.is_auto:
            return [self.learner]
        kind, is_large = outcome.kind, len(outcome.values) > _LARGE
        # For `best`, a fixed value is named with its learner, as in "svm.cost".
        fixed = [(name.split("."), value) for name, value in self.learner.fixed]
        return [
            LearnerChoice(key, own or tuple((n, value) for (its, n), value in fixed if its == key))
            for key, own in (is_large and kind.rivals_if_large) or kind.rivals
        ]

    @property
    def advice(self) -> str:
        """What would be quicker."""
        ways = []
        if self.is_auto:
            ways.append("choose one learner")
        elif self.tune:
            ways.append("switch tuning off")
        if self.selection and self.selection.method in WRAPPERS:
            ways.append("select features by a test")
        limit = next((learner.limit for learner in self.learners), None)
        ways.append(f"use {limit.instead if limit else 'fewer folds, samples or features'}")
        return f"To shorten it, {', or '.join(ways)}."

    def check_size(self, dataset: Dataset, folds: Folds) -> None:
        """Refuse a table past the learner's limit before any time is spent on preparing it."""
        y = outcome_of(dataset).values[folds.fold(0).train]
        if not self.is_auto:
            check_size(self.learner, len(y) if self.uses_unlabelled else int((~np.isnan(y)).sum()))

    def check(self, outcome: Outcome) -> None:
        for learner in self.learners:
            if kind_for(learner.task) is not outcome.kind:
                holds = outcome.kind.holds
                raise InputError(
                    f"{learner.title} cannot predict “{outcome.name}”, which holds {holds}. "
                    "Choose another learner or another outcome."
                )

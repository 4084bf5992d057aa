"""The learners that the user chose, and how they are pictured."""

from dataclasses import dataclass, replace

from mlstudio.core.boundary.curve import MOST_REFITS
from mlstudio.core.boundary.plane import AxisChoice
from mlstudio.core.boundary.playground import Playground
from mlstudio.core.learners.catalogue import LEARNERS, check_choice
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.core.outcome import OUTCOME_KINDS, OutcomeKind, Task
from mlstudio.core.settings import MOST, Scope, setting


@dataclass(frozen=True)
class ModelSettings:
    classifier: LearnerChoice = LearnerChoice("robust")  # When the outcome is a class.
    regressor: LearnerChoice = LearnerChoice("ridge")  # When it is a number.
    earlier: tuple[LearnerChoice, ...] = setting((), Scope.VIEW)  # Others, as they were left.
    # None leaves an axis to the data.
    axes: tuple[AxisChoice | None, AxisChoice | None] = setting(
        (None, None), Scope.VIEW, within=(0, MOST)
    )
    # One of a multi-class model's two-class problems.
    problem: int | None = setting(None, Scope.VIEW, within=(0, MOST))
    beside: tuple[LearnerChoice, ...] = setting((), Scope.VIEW)
    playing: bool = setting(False, Scope.VIEW)
    playground: Playground = setting(Playground(), Scope.VIEW)
    curve_feature: str | None = setting(None, Scope.VIEW)
    squared: bool = setting(False, Scope.VIEW)  # The learners beside see the features' squares.
    # The samples are dealt into this many parts, each with a curve of its own.
    refits: int = setting(1, Scope.VIEW, within=(1, MOST_REFITS))

    survival: LearnerChoice = LearnerChoice("cox")  # When the outcome is a time to an event.
    # The Classify dock's page. "" is the boundary if two axes can stand for the model.
    picture: str = setting(
        "", Scope.PAGE, among=("", "scores", "boundary", "tree", "equation", "panel", "states")
    )

    def learner_for(self, kind: OutcomeKind) -> LearnerChoice:
        return getattr(self, kind.dock_learner)

    @property
    def screens(self) -> bool:
        """Whether the classifier is a one-class learner, which needs no outcome."""
        return LEARNERS[self.classifier.key].task is Task.ONE_CLASS

    def with_learner(self, kind: OutcomeKind, choice: LearnerChoice) -> "ModelSettings":
        return replace(self, **{kind.dock_learner: choice})  # type: ignore[arg-type]

    def check(self) -> None:
        for choice in (*map(self.learner_for, OUTCOME_KINDS.values()), *self.beside, *self.earlier):
            check_choice(choice)

    def switched(self, which: str, key: str) -> "ModelSettings":
        """With another "classifier" or "regressor", which has the values it had before."""
        known = {choice.key: choice for choice in (*self.earlier, getattr(self, which))}
        chosen = known.pop(key, LearnerChoice(key))
        earlier = tuple(choice for choice in known.values() if choice.fixed)
        return replace(self, earlier=earlier, problem=None, **{which: chosen})  # type: ignore[arg-type]

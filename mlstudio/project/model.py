"""The learners that the user chose, and how they are pictured."""

from dataclasses import dataclass, replace

from mlstudio.core.boundary.plane import AxisChoice
from mlstudio.core.boundary.playground import Playground
from mlstudio.core.learners.learner import LearnerChoice


@dataclass(frozen=True)
class ModelSettings:
    classifier: LearnerChoice = LearnerChoice("logistic")  # When the outcome is a class.
    regressor: LearnerChoice = LearnerChoice("ridge")  # When it is a number.
    earlier: tuple[LearnerChoice, ...] = ()  # Other learners, as they were left.
    # The rest shapes only the pictures. None leaves an axis to the data.
    axes: tuple[AxisChoice | None, AxisChoice | None] = (None, None)
    problem: int | None = None  # One of a multi-class model's two-class problems.
    beside: tuple[LearnerChoice, ...] = ()
    playing: bool = False
    playground: Playground = Playground()
    curve_feature: str | None = None
    squared: bool = False  # The learners beside see the squares of the two features.
    refits: int = 1  # The samples are dealt into this many parts, each with a curve of its own.

    def switched(self, which: str, key: str) -> "ModelSettings":
        """With another "classifier" or "regressor", which has the values it had before."""
        known = {choice.key: choice for choice in (*self.earlier, getattr(self, which))}
        chosen = known.pop(key, LearnerChoice(key))
        earlier = tuple(choice for choice in known.values() if choice.fixed)
        return replace(self, earlier=earlier, problem=None, **{which: chosen})  # type: ignore[arg-type]

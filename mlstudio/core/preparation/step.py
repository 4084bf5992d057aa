"""What every step of the preparation declares, and what it leaves once it is fitted."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.dataset import Features
from mlstudio.core.measurement import Measurement
from mlstudio.core.messages import Notice

AUTO = "auto"


@dataclass(frozen=True, eq=False)
class FittedStep:
    """What a step has learnt from the training samples. The same is then done to any others."""

    words: str = ""  # What it did, as a sentence for a paper's methods.
    change: Callable[[Floats], None] | None = None  # Works in place.
    keeps: Bools | None = None  # Of a filter: which columns stay.
    notice: Notice | None = None  # What the user would not expect from the setting alone.
    mixes_features: bool = False  # A value comes to depend on the sample's other values.
    references: Ints | None = None  # If only these features are mixed into the others.
    needs_amounts: bool = False  # It cannot take negative values.
    is_applied: bool = False  # Fitting has changed the training samples already, to save a pass.


Fitted = TypeVar("Fitted", bound=FittedStep)


@dataclass(eq=False)
class Given:
    """The training samples' numeric features, as the steps before have left them."""

    features: Features
    x: Floats  # NaN is a missing cell.
    sources: Ints  # For each column of `x`, its position among the features.
    transform: str  # What these two settings come to. Many steps depend on them.
    normalise: str
    is_usual: bool  # The user has left the transform to the kind of measurement.
    rows: Ints | None = None  # Their positions among the features' samples; None for all.
    # How many samples the smallest group of a test has. Models are told of no groups.
    group: float = 2
    for_models: bool = False  # Or for tests and heat maps, which show single values.
    done: list[FittedStep] = field(default_factory=list)

    @property
    def are_logs(self) -> bool:
        """As they were measured."""
        is_logged = self.features.measured in (Measurement.LOGS, Measurement.CT)
        return is_logged and self.transform == "none"

    @property
    def has_background(self) -> bool:
        """Whether these are intensities less a background, which leaves the faintest negative."""
        are_intensities = self.features.measured == Measurement.INTENSITIES
        return are_intensities and self.is_usual and bool((self.x < 0).any())

    @property
    def are_cycles(self) -> bool:
        return self.are_logs and self.features.measured == Measurement.CT

    def own(self, of_all: Floats | None) -> Floats | None:
        """The training samples' part of something that all samples have."""
        return of_all if of_all is None or self.rows is None else of_all[self.rows]

    def earlier(self, kind: type[Fitted]) -> Fitted | None:
        return next((each for each in self.done if isinstance(each, kind)), None)


@dataclass(frozen=True)
class PreparationStep:
    setting: str  # The field that controls it; "" if it always runs.
    # Also takes that field's value. None: there is nothing to do.
    fit: Callable[[Given, Any], FittedStep | None]
    # Whether its setting bears on these features, or which of its options do. Of the steps that
    # share a setting, one says so.
    offered: Callable[[Features], bool | tuple[str, ...]] | None = None
    # It also sees the columns that filters before it drop, as a sample's total has to.
    sees_dropped: bool | Callable[[Given], bool] = False

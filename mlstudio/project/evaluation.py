"""The evaluation settings, and the steps that follow from them."""

from dataclasses import dataclass, field

from mlstudio.core.evaluation.schemes import Resampling, Threshold


@dataclass(frozen=True)
class EvaluationSettings:
    resampling: Resampling = field(default_factory=Resampling)
    threshold: Threshold = field(default_factory=Threshold)

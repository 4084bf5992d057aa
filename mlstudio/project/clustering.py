"""What the user chose in the Cluster dock."""

from dataclasses import dataclass, replace
from typing import Any

from mlstudio.core.clustering.methods import METHODS, Method
from mlstudio.core.parameters import Fixed, settled

EVIDENCE_KEYS = ("compare", "members", "silhouettes", "choose-k", "starts")


@dataclass(frozen=True)
class ClusteringSettings:
    method_key: str = "kmeans"
    # Shared by the methods, so that k and the distance survive a change of method.
    fixed: Fixed = ()
    of_features: bool = False  # Cluster the features, not the samples.
    restart: int | None = None  # The start to follow, in place of the best.
    placed: tuple[tuple[float, float], ...] = ()  # Hand-placed starts, in the picture's plane.
    compared: str | None = None  # The cross-table's column: None follows the outcome, "" is none.
    evidence: str = ""  # The page beside the picture. "" is the one that suits the data.

    @property
    def method(self) -> Method:
        return METHODS[self.method_key]

    @property
    def values(self) -> dict[str, Any]:
        return dict(settled(self.method.parameters, self.fixed))

    @property
    def k(self) -> int:
        return self.values["k"]

    def afresh(self, **changes: Any) -> "ClusteringSettings":
        """With these changes, and without a start that was chosen for other settings."""
        return replace(self, **{"restart": None, "placed": (), **changes})

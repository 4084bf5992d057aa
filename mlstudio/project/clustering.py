"""What the user chose in the Cluster dock, and the steps that follow."""

from dataclasses import dataclass

from mlstudio.core.parameters import Fixed


@dataclass(frozen=True)
class ClusteringSettings:
    method: str = "kmeans"
    # Shared by the methods, so that k and the distance survive a change of method.
    fixed: Fixed = ()
    restart: int | None = None  # The start to follow, in place of the best.
    placed: tuple[tuple[float, float], ...] = ()  # Hand-placed starts, in the picture's plane.
    compared: str | None = None  # The column of the cross-table; None for the outcome.

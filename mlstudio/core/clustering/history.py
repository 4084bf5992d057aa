"""A run of an iterative method, half step by half step, as it looks in the plane."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.clustering.problem import ClusterPlane, PlaneMapping


class Move(StrEnum):
    """What a half step does. The value names it on the step button."""

    START = "Start"
    ASSIGN = "Assign to nearest"
    MOVE = "Move centroids"
    POLISH = "Try single moves"
    WEIGH = "Weigh members"
    REFIT = "Refit ellipses"


@dataclass(frozen=True, eq=False)
class Moment:
    action: Move
    objective: float  # NaN before anything is assigned.
    centres: Floats  # Clusters by two.
    spreads: Floats | None  # A two-by-two covariance for each cluster of a mixture.
    # Only the points that changed cluster are kept, so a long run on a tall table stays small.
    changed: Ints
    joined: Ints


@dataclass(frozen=True, eq=False)
class RunHistory:
    point_count: int
    frames: tuple[Moment, ...]

    def labels(self, frame: int) -> Ints:
        """Each point's cluster after that frame; -1 before the first assignment."""
        labels = np.full(self.point_count, -1, np.int16)
        for past in self.frames[: frame + 1]:
            labels[past.changed] = past.joined
        return labels

    def renumbered(self, order: Ints) -> "RunHistory":
        """The same run, in which cluster `order[0]` comes first, and so on."""
        number = np.argsort(order).astype(np.int16)
        frames = (
            replace(
                frame,
                centres=frame.centres[order],
                spreads=None if frame.spreads is None else frame.spreads[order],
                joined=number[frame.joined],
            )
            for frame in self.frames
        )
        return RunHistory(self.point_count, tuple(frames))


class Recorder:
    def __init__(self, x: Floats, plane: ClusterPlane) -> None:
        self.plane = plane
        self.projection = PlaneMapping.of(x, plane)
        self._labels = np.full(len(x), -1, np.int16)
        self._frames: list[Moment] = []

    def add(
        self,
        action: Move,
        objective: float,
        centres: Floats,
        labels: Ints | None = None,
        spreads: Floats | None = None,
    ) -> None:
        """Note a half step. `labels` may be left out when none changed."""
        labels = self._labels if labels is None else labels
        changed = np.flatnonzero(labels != self._labels).astype(np.int32)
        self._labels[changed] = labels[changed]
        drawn = self.projection.drawn(centres)
        joined = self._labels[changed]
        self._frames.append(Moment(action, objective, drawn, spreads, changed, joined))

    def history(self) -> RunHistory:
        return RunHistory(len(self._labels), tuple(self._frames))

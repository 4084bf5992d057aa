"""Ranking features, and the rule that picks some for the models."""

from dataclasses import dataclass

from mlstudio.core.features.selection import Selection


@dataclass(frozen=True)
class RankingSettings:
    score: str = "welch"
    selection: Selection | None = None  # None: the models use every feature.

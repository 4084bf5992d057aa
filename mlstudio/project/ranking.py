"""Ranking features, and the rule that picks some for the models."""

from dataclasses import dataclass

from mlstudio.core.features.ranking import Ranking, rank_features
from mlstudio.core.features.search import Search, search_features
from mlstudio.core.features.selection import Selection
from mlstudio.project.data import DataSettings, dataset
from mlstudio.project.step import Step


@dataclass(frozen=True)
class RankingSettings:
    score: str | None = None  # The key of a filter; None for the usual one.
    top: int = 20
    search: Selection = Selection("forward", 10)  # The wrapper being looked at.
    selection: Selection | None = None  # What the models use; None for every feature.


def ranking(data: DataSettings, settings: RankingSettings) -> Step[Ranking]:
    return Step(rank_features, dataset(data), data.preparation.before_filling(), settings.score)


def search(data: DataSettings, settings: RankingSettings, seed: int) -> Step[Search]:
    return Step(search_features, dataset(data), data.preparation, settings.search, seed)

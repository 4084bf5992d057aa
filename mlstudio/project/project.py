"""Everything that the user chose."""

from dataclasses import dataclass

from mlstudio.project.clustering import ClusteringSettings
from mlstudio.project.data import DataSettings
from mlstudio.project.evaluation import EvaluationSettings
from mlstudio.project.explore import ExploreSettings
from mlstudio.project.heat_map import HeatMapSettings
from mlstudio.project.model import ModelSettings
from mlstudio.project.prediction import PredictionSettings
from mlstudio.project.ranking import RankingSettings

DEFAULT_SEED = 1


@dataclass(frozen=True)
class Project:
    data: DataSettings
    explore: ExploreSettings = ExploreSettings()
    clustering: ClusteringSettings = ClusteringSettings()
    heat_map: HeatMapSettings = HeatMapSettings()
    ranking: RankingSettings = RankingSettings()
    model: ModelSettings = ModelSettings()
    evaluation: EvaluationSettings = EvaluationSettings()
    seed: int = DEFAULT_SEED
    prediction: PredictionSettings = PredictionSettings()

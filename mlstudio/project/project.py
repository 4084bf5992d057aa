"""Everything that the user chose."""

from dataclasses import dataclass, replace

from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.core.learners.one_class import SCREENING
from mlstudio.project.clustering import ClusteringSettings
from mlstudio.project.data import DataSettings
from mlstudio.project.evaluation import EvaluationSettings
from mlstudio.project.explore import ExploreSettings
from mlstudio.project.heat_map import HeatMapSettings
from mlstudio.project.model import ModelSettings
from mlstudio.project.prediction import PredictionSettings
from mlstudio.project.ranking import RankingSettings
from mlstudio.readers.loaded import Loaded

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

    def without_views(self) -> "Project":
        """Which page of a dock is showing is saved, but is no work that could be lost."""
        return replace(
            self,
            explore=replace(self.explore, view="", pca_as="", angles=(0, 0)),
            clustering=replace(self.clustering, evidence=""),
            evaluation=replace(self.evaluation, view=""),
        )


def starting(data: DataSettings, loaded: Loaded) -> Project:
    """A new project. Sequences start with boosting, as their features act together and not in
    proportion; a FASTA file with nothing to give it classes starts with one-class learning.
    """
    if not loaded.sequences:
        return Project(data)
    learner = SCREENING if loaded.is_one_class else LearnerChoice("boosting")
    return Project(data, model=ModelSettings(learner))

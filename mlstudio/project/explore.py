"""What the Explore dock shows, and the steps behind it."""

from dataclasses import dataclass

from mlstudio.core.features.correlation import Correlations, correlations
from mlstudio.core.features.embedding import Embedding, tsne
from mlstudio.core.features.overview import Measured, Prepared
from mlstudio.core.features.pca import Components, principal_components
from mlstudio.core.summaries import ColumnSummaries, summarise
from mlstudio.project import data as data_steps
from mlstudio.project.data import DataSettings
from mlstudio.project.step import Step
from mlstudio.readers.loaded import Loaded


@dataclass(frozen=True)
class ExploreSettings:
    view: str = "pca"
    # Columns by name. None follows the outcome, and "" is none.
    colour: str | None = None
    shape: str = ""
    group: str | None = None
    ellipses: bool = False
    pca_as: str = "samples"  # Or "biplot" or "3d".
    components: tuple[int, int] = (0, 1)
    loadings_of: int = 0
    features: tuple[str, str] = ("", "")  # "" leaves it to the first ones.
    perplexity: float = 30
    redundant_from: float = 0.9
    third_feature: str = ""
    angles: tuple[float, float] = (35, 20)  # The turn and tilt of a 3D view, in degrees.


def components(data: DataSettings) -> Step[Components]:
    return Step(_components, data_steps.prepared(data))


def embedding(data: DataSettings, perplexity: float, seed: int) -> Step[Embedding]:
    return Step(tsne, data_steps.prepared(data), perplexity, seed)


def feature_correlations(data: DataSettings) -> Step[Correlations]:
    return Step(_correlations, data_steps.measured(data))


def column_summaries(data: DataSettings) -> Step[ColumnSummaries]:
    return Step(_summaries, data_steps.table(data))


def _components(prepared: Prepared) -> Components:
    return principal_components(prepared.x)


def _correlations(measured: Measured) -> Correlations:
    return correlations(measured.x, measured.names)


def _summaries(loaded: Loaded) -> ColumnSummaries:
    return summarise(loaded.table)

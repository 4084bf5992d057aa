"""Everything that the user chose."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.core.learners.one_class import SCREENING
from mlstudio.core.messages import InputError
from mlstudio.core.outcome import OutcomeKind
from mlstudio.core.parameters import Number
from mlstudio.core.settings import MOST, Scope, of_parameter, setting, without
from mlstudio.project.clustering import ClusteringSettings
from mlstudio.project.data import DataSettings
from mlstudio.project.evaluation import Entry, EvaluationSettings
from mlstudio.project.explore import ExploreSettings
from mlstudio.project.figures import FigureSettings
from mlstudio.project.heat_map import HeatMapSettings
from mlstudio.project.model import ModelSettings
from mlstudio.project.prediction import PredictionSettings
from mlstudio.project.ranking import RankingSettings
from mlstudio.readers.loaded import Loaded

DEFAULT_SEED = 1
_MOST_KEPT = 26


@dataclass(frozen=True)
class Attempt:
    """The parts of a project that bear on a score, as they were when one was seen."""

    data: DataSettings
    ranking: RankingSettings
    model: ModelSettings
    evaluation: EvaluationSettings
    seed: int = setting(DEFAULT_SEED, within=(0, MOST))


@dataclass(frozen=True, kw_only=True)
class Snapshot(Attempt):
    """The parts of a project that bear on a figure, as they were when it was kept."""

    explore: ExploreSettings
    clustering: ClusteringSettings
    heat_map: HeatMapSettings
    selected: tuple[str, ...]
    figures: FigureSettings

    @classmethod
    def of(cls, project: "Project") -> "Snapshot":
        explore = replace(project.explore, view=ExploreSettings.view)  # Its angles do count.
        own = replace(project.without_pages(), explore=explore, selected=project.selected)
        return cls(**{each.name: getattr(own, each.name) for each in fields(cls)})

    def within(self, project: "Project") -> "Project":
        return replace(project, **vars(self))


@dataclass(frozen=True)
class KeptFigure:
    settings: Snapshot
    view: str = ""  # Its name in `figures.views.catalogue`.
    zoom: tuple[tuple[float, float], tuple[float, float]] | None = None
    marks: bytes = b""  # Of one that has no name; see `figures.printable`.

    def check(self) -> None:
        if not all(low < high for low, high in self.zoom or ()):
            raise InputError("Give each axis of a zoom from its low end to its high end.")


@dataclass(frozen=True)
class Project:
    data: DataSettings
    explore: ExploreSettings = setting(ExploreSettings(), Scope.VIEW)
    clustering: ClusteringSettings = setting(ClusteringSettings(), Scope.VIEW)
    heat_map: HeatMapSettings = setting(HeatMapSettings(), Scope.VIEW)
    ranking: RankingSettings = setting(RankingSettings(), Scope.VIEW)
    model: ModelSettings = ModelSettings()
    evaluation: EvaluationSettings = EvaluationSettings()
    seed: int = of_parameter(
        Number(
            "seed",
            "Seed",
            help="For every random choice.",
            default=DEFAULT_SEED,
            low=0,
            high=MOST,
            whole=True,
        )
    )
    prediction: PredictionSettings = setting(PredictionSettings(), Scope.DECISION)
    tried: tuple[Attempt, ...] = setting((), Scope.PAGE)
    # The analyses that were worked with, which a report tells of. With no record, it tells of all.
    shown: tuple[str, ...] = setting((), Scope.PAGE)
    selected: tuple[str, ...] = setting((), Scope.PAGE)  # Features, for a report's heat map.
    figures: FigureSettings = setting(FigureSettings(), Scope.VIEW)
    kept: tuple[KeptFigure, ...] = setting((), Scope.VIEW)

    def check(self) -> None:
        if len(self.kept) > _MOST_KEPT:
            raise InputError(f"At most {_MOST_KEPT} figures can be kept, one for each letter.")

    def keeping(self, figure: KeptFigure) -> "Project":
        (more := replace(self, kept=tuple(dict.fromkeys([*self.kept, figure])))).check()
        return more

    def shows(self, part: str) -> bool:
        return part in self.shown or not self.shown

    def entry_for(self, kind: OutcomeKind) -> Entry:
        """What is judged: the learner in its dock, unless another or a marker was chosen."""
        return self.evaluation.entry or self.model.learner_for(kind)

    def without_pages(self) -> "Project":
        """Which page of a dock is showing is saved, but is no work that could be lost."""
        return without(self, Scope.PAGE)

    @cached_property
    def fitted_part(self) -> "Project":
        """Only what bears on a fit."""
        return without(self, Scope.DECISION, Scope.VIEW, Scope.PAGE)


def starting(data: DataSettings, loaded: Loaded) -> Project:
    """A new project. Sequences start with boosting, as their features act together and not in
    proportion; a FASTA file with nothing to give it classes starts with one-class learning.
    """
    if not loaded.sequences:
        return Project(data)
    learner = SCREENING if loaded.is_one_class else LearnerChoice("boosting")
    return Project(data, model=ModelSettings(learner))

"""The jobs that show one dock: its settings, and the command line that does the same."""

from dataclasses import dataclass, field, replace

from mlstudio.core.clustering.methods import METHODS
from mlstudio.core.evaluation.schemes import Rule, Threshold
from mlstudio.core.evaluation.selection import Selection
from mlstudio.core.learners.catalogue import LEARNERS
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.core.outcome import Task
from mlstudio.core.preparation.steps import Preparation
from mlstudio.core.statistics.filters import FILTERS
from mlstudio.project.clustering import ClusteringSettings
from mlstudio.project.evaluation import EvaluationSettings
from mlstudio.project.explore import ExploreSettings
from mlstudio.project.model import ModelSettings
from mlstudio.project.ranking import RankingSettings
from mlstudio.study.roles import RoleChoices

QUANTITY = "feature_1"  # The outcome of a regression.


@dataclass(frozen=True)
class Analysis:
    dock: str
    command: str = ""
    settings: dict = field(default_factory=dict)  # Parts of the project.
    press: str = ""  # A button that turns to the page.
    data: dict = field(default_factory=dict)  # Parts of the data's settings.


def _clustering(method, more="", press="", **fixed):
    options = " ".join(f"{'-' * min(len(name), 2)}{name} {value}" for name, value in fixed.items())
    settings = {"clustering": ClusteringSettings(method, tuple(sorted(fixed.items())))}
    return Analysis("Cluster", f"cluster --method {method} {options} {more}", settings, press)


def _learning(key, more="", evaluation=EvaluationSettings(), selection=None, **fixed):  # noqa: B008
    options = " ".join(f"--set {key}.{name}={value}" for name, value in fixed.items())
    choice, command = LearnerChoice(key, tuple(fixed.items())), f"evaluate --learner {key}"
    settings = {"evaluation": evaluation, "ranking": RankingSettings(selection=selection)}
    if LEARNERS[key].task is not Task.REGRESSION:
        settings["model"] = ModelSettings(choice)
        return Analysis("Classify", f"{command} {options} {more}", settings)
    settings["model"] = ModelSettings(regressor=choice)
    roles = RoleChoices(outcome=QUANTITY)
    return Analysis("Regress", f"{command} --target {QUANTITY}", settings, data={"roles": roles})


def _permuting(key, more="", **options):
    permutations = EvaluationSettings(view="permutations")
    return _learning(key, f"--permutations 200 {more}", permutations, **options)


def _ranking(score):
    return Analysis("Features", f"rank --score {score}", {"ranking": RankingSettings(score)})


def _searching(key):
    settings = {"ranking": RankingSettings(search=Selection("forward", 10, LearnerChoice(key)))}
    return Analysis(
        "Features", f"rank --score forward --learner {key} --top 10", settings, "Best panel"
    )


def _preparing(step, option):
    data = {"preparation": Preparation(**{step: option})}
    return Analysis("Explore", f"pca --{step} {option}", data=data)


ANALYSES = {
    "pca": Analysis("Explore", "pca"),
    "tsne": Analysis("Explore", settings={"explore": ExploreSettings(view="tsne")}),
    "correlations": Analysis("Explore", settings={"explore": ExploreSettings(view="correlations")}),
    "heat-map": Analysis("Heat map"),
    "prepare-log2": _preparing("transform", "glog2"),
    "prepare-quantiles": _preparing("normalise", "quantile"),
    "prepare-neighbours": _preparing("impute", "neighbours"),
    "kmeans": _clustering("kmeans", k=8, restarts=10),
    "kmeans-sweep": _clustering("kmeans", "--choose-k 8", "Choose k", restarts=10),
    "hclust": _clustering("hierarchical", linkage="ward"),
    "hclust-average": _clustering("hierarchical", linkage="average"),
    **{
        f"cluster-{key}": _clustering(key)
        for key in METHODS
        if key not in ("kmeans", "hierarchical")
    },
    "rank": _ranking("anova"),
    "rank-infogain": _ranking("information-gain"),
    **{
        f"rank-{key}": _ranking(key)
        for key in FILTERS
        if key not in ("anova", "cox", "information-gain")
    },
    "forward-lda": _searching("lda"),
    "forward-naive-bayes": _searching("naive-bayes"),
    "panel": Analysis("Features", "evaluate --select panel:10", press="Best panel"),
    "cv-svm-rbf": _learning("svm", kernel="rbf"),
    **{
        f"{'fit' if learner.task is Task.REGRESSION else 'cv'}-{key}": _learning(key)
        for key, learner in LEARNERS.items()
        if key not in ("svm", "hmm", "cox")
    },
    "auto": Analysis(
        "Classify",
        "evaluate --learner auto",
        {"evaluation": EvaluationSettings(entry=LearnerChoice("auto"))},
    ),
    "tune": _learning("svm", "--tune", EvaluationSettings(tune=True), kernel="rbf"),
    "permute-svm": _permuting("svm", kernel="rbf"),
    "permute-logistic": _permuting("logistic"),
    "permute-selected": _permuting(
        "svm", "--select anova:20", selection=Selection("anova", 20), kernel="rbf"
    ),
}


def _plain(analysis):
    """As a script has it: only z-scores, whatever was measured, and the learner's own decision."""
    evaluation = analysis.settings.get("evaluation", EvaluationSettings())
    return replace(
        analysis,
        data=analysis.data | {"preparation": Preparation(transform="none", normalise="none")},
        settings=analysis.settings
        | {"evaluation": replace(evaluation, threshold=Threshold(Rule.OWN))},
    )


ANALYSES |= {f"plain {job}": _plain(analysis) for job, analysis in ANALYSES.items()}

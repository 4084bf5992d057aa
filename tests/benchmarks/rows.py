"""Which job is timed on which table, beside whom, and how many times faster it is meant to be."""

from dataclasses import dataclass

from tests.benchmarks.analyses import ANALYSES
from tests.benchmarks.plain_jobs import JOBS as SCRIPTED
from tests.benchmarks.tables import REAL, RESAVED


@dataclass(frozen=True)
class Row:
    job: str
    table: str
    target: float | None = None  # Over Orange, which is run only where there is one.
    script_target: float | None = None
    most_mb: int | None = None
    alone: bool = False  # The script would take too long.

    @property
    def script(self):
        return self.job in SCRIPTED and not self.alone


def _named(*starts):
    return [job for job in ANALYSES if job.startswith(starts)]


TARGETS = (
    Row("startup", "small", 3),
    Row("load", "wide", 4),
    Row("load", "tall", 3),
    Row("pca", "wide", 30),
    Row("pca", "tall", 4, most_mb=1229),
    Row("kmeans", "wide", 20),
    Row("kmeans", "medium", 3),
    Row("kmeans", "tall", 3, most_mb=1229, alone=True),
    Row("kmeans-sweep", "wide", 20),
    Row("kmeans-sweep", "medium", 2),
    Row("hclust", "medium", 6),
    Row("hclust", "50,000", most_mb=1024, alone=True),
    Row("rank", "wide", 20),
    Row("rank-infogain", "wide", 30),
    *(Row(job, "wide", 30, 1.5) for job in ("cv-svm-rbf", "cv-logistic", "cv-knn")),
    Row("scatter", "tall", 30),
    Row("threshold", "tall", 50),
    Row("live-svm", "200 points", script_target=15),
    Row("live-svm", "1,000 points", script_target=15),
    Row("tune", "wide", script_target=50),
    Row("tune", "2,000", script_target=3),
    Row("permute-selected", "wide", script_target=10),
    Row("permute-svm", "wide", script_target=100),
    Row("permute-logistic", "wide", script_target=100),
    Row("forward-lda", "wide", script_target=100),
    Row("forward-naive-bayes", "wide", script_target=100),
    # Orange's other jobs, on the tables where they may take it over half a second.
    *(Row(job, "medium", 2) for job in ("load", "pca", "hclust-average", "scatter")),
    *(Row(job, "wide", 2) for job in ("hclust", "hclust-average", "scatter")),
    *(Row(job, "tall", 2) for job in ("rank", "rank-infogain")),
    *(Row(job, "medium", 2, 1.5) for job in ("cv-svm-rbf", "cv-logistic", "cv-knn", "cv-forest")),
    Row("cv-forest", "wide", 2, 1.5),
    Row("cv-logistic", "tall", 2, 1.5),
)

_ON_SAMPLES = ("kmeans", "hclust", "cluster-", "tsne", "correlations", "heat-map", "outliers")
FEATURES = (
    *(Row(job, "messy", script_target=1.5) for job in _named("cv-", "fit-")),
    *(Row(job, "messy") for job in _named(*_ON_SAMPLES)),
    *(Row(job, "messy wide") for job in _named("pca", "rank", "prepare-", "heat-map")),
    *(Row(job, "messy wide", script_target=1.5) for job in ("cv-logistic", "cv-svm-rbf")),
    Row("auto", "messy wide"),
    *(Row("load", table, alone=table.startswith(("FCS", "FASTA"))) for table in RESAVED),
    *(Row(job, "medium") for job in ("export-csv", "export-xlsx", "export-figure")),
    *(Row(job, "medium") for job in ("save", "reopen", "predict", "report")),
    *(Row(job, table, alone=True) for table in REAL for job in ("load", "cv-logistic")),
)

GROWTH = tuple(
    Row(job, table, alone=True)
    for job in ("load", "pca", "kmeans", "hclust", "rank", "cv-logistic", "cv-svm-rbf", "cv-knn")
    for table in ("100,000 x 50", "2,000 x 20,000", "200 x 200,000")
)

SECTIONS = {"targets": TARGETS, "features": FEATURES, "growth": GROWTH}

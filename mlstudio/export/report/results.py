"""The report's scores, figures and tables."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress
from typing import Any, cast

import numpy as np

from mlstudio.core.arrays import Ints
from mlstudio.core.clustering.comparison import compare
from mlstudio.core.evaluation.operating_point import OperatingPoint
from mlstudio.core.evaluation.panel import Panel
from mlstudio.core.learners.catalogue import values_of
from mlstudio.core.learners.verdicts import Outliers
from mlstudio.core.messages import prose
from mlstudio.core.statistics.ranked import Ranking
from mlstudio.export.report import survival
from mlstudio.export.report.blocks import Block, Facts, Items, Paragraph, Picture, TableBlock
from mlstudio.export.report.findings import Clustered, Findings, Judged, Views
from mlstudio.figures import ranking as ranking_figures
from mlstudio.figures.clustering.evidence import counts_table
from mlstudio.figures.evaluation import curves, errors, tables, use, wording
from mlstudio.figures.evaluation.panel import panel_table, size_curve
from mlstudio.figures.evaluation.tables import confounder_table
from mlstudio.figures.marks import Figure
from mlstudio.figures.models.tables import outlier_summary, outlier_table
from mlstudio.figures.result_table import ResultTable
from mlstudio.figures.views.catalogue import OF_MODEL
from mlstudio.project.evaluation import EvaluationSettings
from mlstudio.study.roles import sample_name

WHOLE = 10_000  # Lines: a signature is never cut short.
_MOST_CLASSES_TABLED = 6
_MOST_CLUSTERS_TABLED = 10
# Of each view's figure, and then of its table if the report has that, with its most lines.
_CAPTIONS: dict[str, tuple[Any, ...]] = {
    "predictions": ("Predicted against observed; the dashed line is perfect agreement.",),
    "each class": ("Each class against the rest, with its AUC and 95% interval.",),
    "risk groups": ("Kaplan–Meier curves of the risk groups.",),
    "calibration": ("Calibration.",),
    "scores": ("The held-out scores.",),
    "tree": ("The tree.",),
    "added value": ("ROC curves of the added value.", "Added value.", 20),
    "comparison": ("ROC curves of those compared.", "Comparison on the same folds.", WHOLE),
    "coefficients": (
        "The largest coefficients, fitted on all the samples that models may learn from.",
    ),
    "pls": ("PLS-DA scores.", "Variable importance in projection.", 15),
    "chosen": ("The features selected most often.", "All that were selected.", WHOLE),
    "odds ratios": ("Odds ratios.", "The odds ratios of the figure above, per unit.", 50),
    "pca": ("The samples on two principal components.",),
    "scree": ("The share of the variance in each component.",),
    "dendrogram": ("The dendrogram, and where it was cut.",),
    "clusters": ("The clusters.",),
    "silhouettes": ("Silhouettes.",),
}
_WIDE = "risk groups", "tree", "dendrogram"


def views(findings: Findings, found: Views) -> Iterator[Block]:
    """The words that stand beside a view go with its table, or else with its figure."""
    for name, parts in found.items():
        (caption, *listing), words = _CAPTIONS[name], [p for p in parts if isinstance(p, str)]
        for part in parts:
            if isinstance(part, Figure):
                yield Picture(caption if listing else prose(caption, *words), part, name in _WIDE)
            elif isinstance(part, ResultTable) and listing:
                yield TableBlock(prose(listing[0], *words), part, listing[1])


def evaluation(findings: Findings, judged: Judged) -> Iterator[Block]:
    found = judged.found
    if not (judged.point.found.evidence.stands if judged.point else found.converged):
        yield Paragraph(found.verdict)
        return
    if judged.point:
        yield from _of_classes(judged.point, findings.project.evaluation)
    elif not found.kind.has_threshold:
        scores = tables.error_table(found)
        yield TableBlock("The error of the held-out predictions, and of guessing the mean.", scores)
    if found.confounders:
        caption = "What else tells the classes apart, and the model among samples alike in it."
        yield TableBlock(caption, confounder_table(found.confounders))
    yield from views(findings, judged.views)
    if judged.premise and "coefficients" in judged.views:
        yield TableBlock(
            "The hazard ratios, per unit before scaling.",
            cast(ResultTable, judged.views["coefficients"][1]),
            50,
        )
    if judged.at_horizon:
        yield from survival.at_horizon(judged.at_horizon, findings.project.evaluation)
    if judged.chance:
        yield Picture("Permutation test.", errors.chance(judged.chance, found.kind))


def panel(findings: Findings, found: Panel) -> Iterator[Block]:
    yield TableBlock("The panel.", panel_table(found), WHOLE)
    yield Picture("The score against the panel’s size.", size_curve(found))


def kept(findings: Findings, figures: Sequence[Figure]) -> Iterator[Block]:
    now = findings.project.fitted_part
    for each, figure in zip(findings.project.kept, figures, strict=True):
        then = each.settings.within(now).fitted_part
        differs = then != now if each.view in OF_MODEL else then.data != now.data
        words = prose(
            "" if each.view else "Stored as it was drawn, and not calculated again.",
            "Kept with other settings than those of the sections above." if differs else "",
        )
        yield Picture(words, figure, wide=bool(figure.strips), is_kept=True)


def _of_classes(point: OperatingPoint, settings: EvaluationSettings) -> Iterator[Block]:
    found = point.found
    positive = f"“{found.classes[found.positive]}”"
    for kind, name, remark in (
        (curves.ROC, "ROC", f"{wording.scored(found)}. {wording.pooling_remark(found)}"),
        (curves.PRECISION_RECALL, "Precision–recall", ""),
    ):
        caption = f"{name} curve for {positive} on held-out samples. {remark}".strip()
        yield Picture(caption, curves.printed_curve(kind, found, point.counts))
    at = f" at a threshold of {point.threshold:.3g}" if point.has_one_threshold else ""
    yield TableBlock(
        f"Scores for {positive}{at}. {wording.threshold_origin(point)}",
        tables.rates_at(point, settings.beta, settings.prevalence),
    )
    caption = "Confusion matrix of the held-out samples."
    if found.within_batch:
        caption += " Counts are weighted to take the batch out."
    yield confusion(caption, found.classes, point.counts)


def confusion(caption: str, classes: tuple[str, ...], counts: Ints) -> Block:
    if len(classes) <= _MOST_CLASSES_TABLED:
        return TableBlock(caption, tables.matrix_table(classes, counts))
    return Picture(caption, curves.confusion_map(classes, counts), wide=True)


def outliers(findings: Findings, found: Outliers) -> Iterator[Block]:
    share = values_of(findings.project.model.classifier)["share"]
    name_of = partial(sample_name, findings.loaded, findings.roles)
    yield TableBlock(f"{outlier_summary(found, share)}.", outlier_table(found, share, name_of))


def ranking(findings: Findings, found: Ranking) -> Iterator[Block]:
    cuts = findings.project.ranking
    caption = " ".join(["The features, scored on all samples.", *(n.text for n in found.notices)])
    volcano = ranking_figures.Volcano(found, cuts.plot)
    yield Picture(caption, volcano.figure(np.empty(0, int), cuts), wide=True)
    table = ranking_figures.ranking_table(found, found.statistic, brief=True)
    yield TableBlock("The features in order.", table, cuts.top)
    if found.fdr is not None:
        hits = (pair for pair in list(volcano.lists(cuts).items())[1:-1] if pair[1].any())
        yield Facts(
            [(f"{t} ({own.sum():,})", ", ".join(compress(found.names, own))) for t, own in hits]
        )


def clusters(findings: Findings, found: Clustered) -> Iterator[Block]:
    labels, k = found.clusters.labels, found.clusters.k
    yield Paragraph(
        "Any data can be cut into clusters; the silhouettes say how distinct these are.", "muted"
    )
    yield Items("", [notice.text for notice in found.clusters.notices])
    yield from views(findings, found.views)
    if (groups := found.groups) and (comparison := compare(labels, k, groups)).counts.any():
        index = f"adjusted Rand index {comparison.adjusted_rand:.2f}"
        caption = f"The clusters against “{groups.column}”: {index}."
        result = counts_table(groups, comparison)
        yield TableBlock(caption, result) if k <= _MOST_CLUSTERS_TABLED else Paragraph(caption)


def heat_map(findings: Findings, figure: Figure) -> Iterator[Block]:
    yield Picture("Heat map.", figure, wide=True)


def for_the_bench(judged: Judged) -> Iterator[Block]:
    if (tried := judged.tried) and tried.picked:
        yield TableBlock(use.picking_text(tried), use.tried_table(tried), len(tried.found))
    if equation := judged.equation:
        yield from map(Paragraph, use.equation_text(equation).splitlines())
        caption = " ".join(["The equation.", *use.equation_notes(equation)])
        table = use.equation_table(equation)
        is_listed = len(table) <= max(50, len(equation.terms.features)) or judged.found.chosen
        yield TableBlock(caption, table, len(table)) if is_listed else Paragraph(caption, "muted")

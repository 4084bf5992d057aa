"""The report's scores, figures and tables."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress

import numpy as np

from mlstudio.core.arrays import Ints
from mlstudio.core.clustering.comparison import compare
from mlstudio.core.evaluation.assessment import ClassAssessment
from mlstudio.core.evaluation.operating_point import OperatingPoint
from mlstudio.core.evaluation.panel import Panel
from mlstudio.core.learners.catalogue import values_of
from mlstudio.core.learners.verdicts import Outliers
from mlstudio.core.messages import prose
from mlstudio.core.outcome import SURVIVAL
from mlstudio.core.statistics.ranked import Ranking
from mlstudio.export.report import survival
from mlstudio.export.report.blocks import Block, Facts, Items, Paragraph, Picture, TableBlock
from mlstudio.export.report.findings import Clustered, Findings, Judged
from mlstudio.figures import ranking as ranking_figures
from mlstudio.figures.clustering.evidence import silhouette_profile
from mlstudio.figures.clustering.scatter import Members, cluster_scatter
from mlstudio.figures.clustering.tables import counts_table
from mlstudio.figures.evaluation import curves, errors, features, tables, use, wording
from mlstudio.figures.evaluation.features import scores_plot, vip_table
from mlstudio.figures.evaluation.panel import panel_table, size_curve
from mlstudio.figures.evaluation.tables import confounder_table
from mlstudio.figures.marks import Figure
from mlstudio.figures.models.tables import outlier_summary, outlier_table
from mlstudio.figures.views.catalogue import OF_MODEL
from mlstudio.figures.views.judging import gain_curves
from mlstudio.project.evaluation import EvaluationSettings
from mlstudio.study.roles import sample_name

WHOLE = 10_000  # Lines: a signature is never cut short.
_MOST_CLASSES_TABLED = 6
_MOST_CLUSTERS_TABLED = 10


def evaluation(findings: Findings, judged: Judged) -> Iterator[Block]:
    found, settings = judged.found, findings.project.evaluation
    if not (judged.point.found.evidence.stands if judged.point else found.converged):
        yield Paragraph(found.verdict)
        return
    if judged.point:
        yield from _of_classes(judged.point, settings)
    elif found.kind is SURVIVAL:
        yield from survival.evaluation(findings, judged)
    else:
        scores = tables.error_table(found)
        yield TableBlock("The error of the held-out predictions, and of guessing the mean.", scores)
        caption = "Predicted against observed; the dashed line is perfect agreement."
        yield Picture(caption, errors.predicted_against_observed(found))
    if judged.scores:
        yield Picture("The held-out scores.", judged.scores)
    if judged.tree:
        yield Picture("The tree.", judged.tree, wide=True)
    if found.confounders:
        caption = "What else tells the classes apart, and the model among samples alike in it."
        yield TableBlock(caption, confounder_table(found.confounders))
    if judged.rivals:
        models = found, *judged.rivals
        titles = [each.title for each in models]
        caption = "Comparison on the same folds. The best of several is partly luck."
        yield TableBlock(caption, tables.comparison(models, titles, judged.paired_p))
        if classifiers := [each for each in models if isinstance(each, ClassAssessment)]:
            yield Picture("ROC curves of those compared.", curves.compared(classifiers, titles))
    if judged.chance:
        yield Picture("Permutation test.", errors.chance(judged.chance, found.kind))
    if judged.weights and not judged.premise:
        bars = features.weight_bars(judged.weights, findings.project.data.preparation.scale == "z")
        fitted_on = "outside the test set" if settings.test_set else "together"
        yield Picture(f"The largest coefficients, fitted on all samples {fitted_on}.", bars)
    if judged.latent:
        yield Picture("PLS-DA scores.", scores_plot(judged.latent))
        yield TableBlock("Variable importance in projection.", vip_table(judged.latent), most=15)
    if found.chosen and not findings.panel:
        yield Picture("The features selected most often.", features.chosen_bars(found.chosen))
        yield TableBlock("All that were selected.", features.chosen_table(found.chosen), WHOLE)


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
    if len(found.classes) > 2 and not found.is_marker:
        caption = "Each class against the rest, with its AUC and 95% interval."
        yield Picture(caption, curves.each_class(found))
    if found.reliability:
        yield Picture("Calibration.", curves.calibration(found.reliability, positive[1:-1]))


def confusion(caption: str, classes: tuple[str, ...], counts: Ints) -> Block:
    if len(classes) <= _MOST_CLASSES_TABLED:
        return TableBlock(caption, tables.matrix_table(classes, counts))
    return Picture(caption, curves.confusion_map(classes, counts), wide=True)


def outliers(findings: Findings, found: Outliers) -> Iterator[Block]:
    share = values_of(findings.project.model.classifier)["share"]
    name_of = partial(sample_name, findings.loaded, findings.roles)
    yield TableBlock(f"{outlier_summary(found, share)}.", outlier_table(found, share, name_of))


def components(findings: Findings, figures: Sequence[Figure]) -> Iterator[Block]:
    yield from (Picture("The samples on two principal components.", each) for each in figures[1:])
    yield Picture("The share of the variance in each component.", figures[0])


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
    if found.dendrogram:
        yield Picture("The dendrogram, and where it was cut.", found.dendrogram, wide=True)
    caption = f"{findings.project.clustering.method.title} clustering of the {found.survey.noun}s."
    yield Picture(caption, cluster_scatter(found.survey, Members(), labels, k))
    if not np.isnan(found.silhouettes.mean):
        yield Picture("Silhouettes.", silhouette_profile(found.silhouettes, k, found.survey))
    if (groups := found.groups) and (comparison := compare(labels, k, groups)).counts.any():
        index = f"adjusted Rand index {comparison.adjusted_rand:.2f}"
        caption = f"The clusters against “{groups.column}”: {index}."
        result = counts_table(groups, comparison)
        yield TableBlock(caption, result) if k <= _MOST_CLUSTERS_TABLED else Paragraph(caption)


def heat_map(findings: Findings, figure: Figure) -> Iterator[Block]:
    yield Picture("Heat map of", figure, wide=True)


def for_the_bench(judged: Judged) -> Iterator[Block]:
    if added := judged.added:
        yield TableBlock(use.gain_text(added), use.gain_table(added))
        yield from (Picture("ROC curves of the added value.", c) for c in gain_curves(added))
    if (tried := judged.tried) and tried.picked:
        yield TableBlock(use.picking_text(tried), use.tried_table(tried), len(tried.found))
    if equation := judged.equation:
        yield from map(Paragraph, use.equation_text(equation).splitlines())
        caption = " ".join(["The equation.", *use.equation_notes(equation)])
        table = use.equation_table(equation)
        is_listed = len(table) <= max(50, len(equation.terms.features)) or judged.found.chosen
        yield TableBlock(caption, table, len(table)) if is_listed else Paragraph(caption, "muted")
    if odds := judged.odds:
        yield TableBlock(use.odds_caption(odds), use.odds_table(odds), 50)

"""What the report says of survival: its curves, risk groups and hazard ratios."""

from collections.abc import Iterator
from dataclasses import replace

from mlstudio.analyses.survival_steps import GroupCurves
from mlstudio.core.evaluation.operating_point import OperatingPoint
from mlstudio.core.evaluation.schemes import Rule
from mlstudio.core.messages import prose
from mlstudio.export.report import model_methods
from mlstudio.export.report.blocks import Block, Picture, TableBlock
from mlstudio.export.report.findings import Findings
from mlstudio.figures import survival
from mlstudio.figures.evaluation import curves, tables, wording
from mlstudio.project.evaluation import EvaluationSettings


def methods(findings: Findings) -> Iterator[str]:
    judged = findings.judged
    if judged and judged.premise:
        yield "Ties were handled by Efron’s method."
        yield "Proportional hazards were checked by Grambsch and Therneau’s test."
    if judged and (point := judged.at_horizon):
        yield (
            f"The risk of an {point.found.classes[1]} came from each fold’s baseline hazard "
            "(Breslow). Rates at that time were weighted by the inverse probability of censoring."
        )
        if point.preset or point.rule is Rule.BY_HAND:
            yield model_methods.threshold(point, findings.project.evaluation)
        else:
            yield "Samples above the median score of their training set were called high risk."
    if found := findings.curves:
        tested = ", and compared by the log-rank test" if len(found.curves) > 1 else ""
        yield f"Survival was estimated by Kaplan and Meier’s method{tested}."
        if found.corrected_p is not None:
            yield (
                f"The cut-off of “{found.split.column}” was chosen on these samples, so its p "
                "is that of the maximally selected log-rank statistic, by permutation."
            )


def groups(findings: Findings, found: GroupCurves) -> Iterator[Block]:
    figure, words = survival.groups_figure(found), survival.test_words(found)
    caption = prose("Kaplan–Meier curves.", words and f"{words}.")
    yield Picture(caption, replace(figure, title=""), wide=True)
    yield TableBlock("Median survival.", survival.median_table(survival.curves_of(found)))


def at_horizon(point: OperatingPoint, settings: EvaluationSettings) -> Iterator[Block]:
    found, roc = point.found, curves.printed_curve(curves.ROC, point.found, point.counts)
    yield TableBlock("The risk groups.", survival.median_table(survival.risk_curves(point)))
    yield Picture(survival.horizon_words(point), roc)
    assert found.reliability
    yield Picture("Calibration.", curves.calibration(found.reliability, found.classes[1]))
    caption = f"Scores at a risk of {point.threshold:.3g}. {wording.threshold_origin(point)}"
    yield TableBlock(caption, tables.rates_at(point, settings.beta, settings.prevalence))
    matrix = tables.matrix_table(found.classes, point.counts)
    yield TableBlock("The held-out samples, weighted for censoring.", matrix)

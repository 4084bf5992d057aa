"""What the report says of the samples in the Predict dock."""

from collections.abc import Iterator

from mlstudio.core.evaluation.assessment import ClassAssessment
from mlstudio.core.evaluation.verdict import spoilt
from mlstudio.core.messages import counted
from mlstudio.export.report.blocks import Block, Items, Paragraph, Picture, TableBlock
from mlstudio.export.report.data_methods import class_counts
from mlstudio.export.report.findings import Findings, Predicted
from mlstudio.export.report.results import confusion
from mlstudio.figures import predictions as shown
from mlstudio.figures.evaluation import curves, errors, tables, wording

_MOST_LISTED = 100


def summary(new: Predicted) -> str:
    scored = new.verified.assessment
    doubts = [each.text for each in new.found.notices if each.is_caution]
    return " ".join(
        [f"{shown.summary(new.found)}.", *([shown.score_text(scored)] if scored else []), *doubts]
    )


def methods(new: Predicted) -> Iterator[str]:
    found, samples = new.found, counted(len(new.found.samples), "new sample")
    if found.answers.is_marker:
        yield f"The marker was then applied to {samples}."
    else:
        training = counted(found.trained_on, "training sample")
        yield f"A final model was fitted in the same way on {training} and applied to {samples}."
    if scored := new.verified.assessment:
        known = f"{len(scored.rows):,}" if len(scored.rows) < len(found.samples) else "all"
        known += " of them"
        if isinstance(scored, ClassAssessment):
            known += f" ({class_counts(scored.classes, scored.observed)})"
        yield f"The known outcomes of {known} served only to score these predictions."
        yield spoilt(scored.notices)


def section(findings: Findings, new: Predicted) -> Iterator[Block]:
    found, verified, settings = new.found, new.verified, findings.project.evaluation
    yield Paragraph(f"{shown.summary(found)}. {shown.provenance(found)}")
    yield Items("", [notice.text for notice in (*found.notices, *verified.notices)])
    if scored := verified.assessment:
        yield Paragraph(shown.score_text(scored))
        settled = "the model and its threshold were" if found.classes else "the model was"
        text = f"This test is independent only if {settled} settled before these scores were seen."
        yield Paragraph(text, "muted")
    if isinstance(scored, ClassAssessment):
        if results := shown.score_tables(scored, settings.beta, settings.prevalence):
            positive = f"“{scored.classes[scored.positive]}”"
            caption = f"ROC curve for {positive} on the new samples. {wording.scored(scored)}."
            yield Picture(caption, curves.printed_curve(curves.ROC, scored, scored.counts))
            yield TableBlock(f"Scores for {positive} on the new samples.", results[1])
            yield confusion("Confusion matrix of the new samples.", scored.classes, scored.counts)
    elif scored and scored.converged and not scored.kind.has_threshold:
        yield TableBlock("The error on the new samples.", tables.error_table(scored))
        caption = "The new samples; the dashed line is perfect agreement."
        yield Picture(caption, errors.predicted_against_observed(scored))
    yield TableBlock("The predictions.", shown.prediction_table(found, verified), _MOST_LISTED)

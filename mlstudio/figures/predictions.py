"""Predictions for new samples, as a table and in words."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.evaluation import calls
from mlstudio.core.evaluation.assessment import Assessment, ClassAssessment
from mlstudio.core.evaluation.operating_point import OperatingPoint
from mlstudio.core.evaluation.schemes import Rule, Threshold
from mlstudio.core.messages import Notice, counted, gravest_first
from mlstudio.core.notices import NoticeKind
from mlstudio.core.table import Texts
from mlstudio.figures.evaluation import tables, wording
from mlstudio.figures.result_table import Column, ResultTable
from mlstudio.study.predictions import Predictions, Verification

_MARKS = ("", "far from training", "unknown category", "mostly missing", "outside the subgroup")


def predicted_classes(found: Predictions) -> list[str]:
    """Empty for a sample that could not be scored."""
    return np.array([*found.classes, ""], object)[_class_codes(found)].tolist()


def marks(found: Predictions) -> list[str]:
    return np.array(_MARKS, object)[_mark_codes(found)].tolist()


def _class_codes(found: Predictions) -> Ints:
    return np.nan_to_num(found.answers.predicted, nan=-1).astype(int)


def _mark_codes(found: Predictions) -> Ints:
    alike = found.domain
    outside = False if found.outside is None else found.outside
    return np.select([alike.empty, outside, alike.unseen, alike.far], [3, 4, 2, 1])


def prediction_table(found: Predictions, verified: Verification) -> ResultTable:
    """Its texts are packed, so that a million lines reach the window at once."""

    def column(title: str, values: Texts | Floats, help: str = "", format: str = ".4g") -> Column:
        return Column(title, cast(Sequence[str], values), help, format=format)

    predicted: Texts | Floats = found.answers.predicted
    if found.classes:
        predicted = Texts.of(found.classes).take(_class_codes(found))
    columns = [column("Sample", found.samples), column("Predicted", predicted)]
    if outlook := found.outlook:
        meaning = "The log of its hazard over that of the median training sample."
        columns[1:] = [
            column("Predicted", Texts.of(("low risk", "high risk")).take(outlook.is_high * 1)),
            column(
                f"Risk by {outlook.horizon:,.6g}",
                outlook.risks,
                "The probability of the event by then.",
                ".3f",
            ),
            column("Log hazard ratio", predicted, meaning),
        ]
    if verified.observed is not None:
        columns.append(column("Observed", verified.observed, "The outcome in the new file."))
    caution = "Whether a sample is unlike those that the model learnt from, or is one of them."
    codes = np.where(found.domain.repeated, len(_MARKS), _mark_codes(found))
    columns.append(column("Caution", Texts.of((*_MARKS, "trained on")).take(codes), caution))
    kind, meaning, format = "Score for", "Higher speaks for this class; not a probability.", ".3g"
    if found.answers.probabilities:
        kind, meaning, format = "Probability of", "As the model estimates it.", ".3f"
    elif found.answers.sign < 0:
        kind, meaning = "Lower means", "The marker’s own value."
    several = len(found.classes) > 2 and not found.answers.is_marker
    for at, name in enumerate(found.classes):
        if several or at == found.positive:
            columns.append(column(f"{kind} {name}", found.scores[:, at], meaning, format))
    return ResultTable(tuple(columns))


def provenance(found: Predictions) -> str:
    answers = found.answers
    rule = f" on {answers.selection}" if answers.selection else ""
    text = f"{answers.title}{rule}, fitted on {counted(found.trained_on, 'training sample')}."
    if outlook := found.outlook:
        origins = {Rule.OWN: "that of the median training sample", Rule.BY_HAND: "as set by hand"}
        text += f" High risk is a risk by {outlook.horizon:,.6g} over {outlook.threshold:.3g}, "
        text += f"{origins.get(outlook.rule, 'chosen in training')}."
    elif found.rule is Rule.BALANCED and len(found.classes) > 2:
        text += " The classes count alike, whatever their sizes in training."
    elif found.rule is not Rule.OWN or answers.is_marker:
        origin = "as set by hand" if found.rule is Rule.BY_HAND else "chosen in training"
        positive = found.classes[found.positive]
        turn = f"{answers.sign * answers.turn:.4g} or {answers.direction or 'higher'}"
        text += f" “{positive}” is called at a score of {turn}, {origin}."
    return text


def summary(found: Predictions) -> str:
    samples, predicted = counted(len(found.samples), "new sample"), found.answers.predicted
    start = f"Predicted “{found.outcome}” for {samples}" if found.outcome else f"Screened {samples}"
    if found.outlook:
        high = int(found.outlook.is_high.sum())
        return f"{start}: {high:,} at high risk, {len(predicted) - high:,} at low risk"
    if not found.classes:
        return f"{start}: from {np.nanmin(predicted):.4g} to {np.nanmax(predicted):.4g}"
    sizes = np.bincount(predicted[~np.isnan(predicted)].astype(int), minlength=len(found.classes))
    parts = [
        f"{size:,} as “{name}”" for name, size in zip(found.classes, sizes, strict=True) if size
    ]
    return f"{start}: {', '.join(parts[:6])}{', …' if len(parts) > 6 else ''}"


def score_text(found: Assessment) -> str:
    right = ""
    if isinstance(found, ClassAssessment) and found.evidence.stands:
        right = f"{(found.observed == found.predicted).sum():,} of {len(found.rows):,} right, "
        own = found.observed == found.positive
        if own.any():
            hits = (found.predicted[own] == found.positive).sum()
            right += f"with {hits:,} of {own.sum():,} “{found.classes[found.positive]}” found; "
    return f"Against their known outcomes: {right}{wording.scored(found)}. {calls.verdict(found)}"


def notices(found: Predictions, verified: Verification) -> list[Notice]:
    """The doubts first. Once the outcomes are seen, a threshold could be picked to suit them."""
    told, first = [*found.notices, *verified.notices], []
    if isinstance(judged := verified.assessment, ClassAssessment):
        if found.rule is Rule.OWN:
            first = calls.advice(OperatingPoint.of(judged, Threshold(Rule.OWN)))
        elif found.rule is not Rule.BALANCED:
            text = "This test is independent only if the threshold was set beforehand."
            first = [Notice(NoticeKind.THRESHOLD, text)]
    return first + gravest_first(told)


def score_tables(found: Assessment, beta: float, prevalence: float | None) -> list[ResultTable]:
    """The confusion matrix and the rates; none for a number."""
    if not (isinstance(found, ClassAssessment) and found.evidence.stands):
        return []
    rates = tables.rates_at(OperatingPoint.of(found, Threshold()), beta, prevalence)
    return [tables.matrix_table(found.classes, found.counts), rates]

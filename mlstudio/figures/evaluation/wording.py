"""Scores in words and digits, the same in the window and on the command line."""

import math
from collections import Counter

import numpy as np

from mlstudio.core.evaluation.assessment import Assessment, ClassAssessment
from mlstudio.core.evaluation.horizon import AtHorizon
from mlstudio.core.evaluation.operating_point import OperatingPoint
from mlstudio.core.evaluation.rates import rates
from mlstudio.core.evaluation.schemes import Rule
from mlstudio.core.evaluation.verdict import spoilt
from mlstudio.core.learners.catalogue import LEARNERS
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.core.messages import counted
from mlstudio.core.outcome import QUANTITY
from mlstudio.core.statistics.estimate import Estimate

# Each rate's title and meaning, with {} for the positive class.
RATES = {
    "sensitivity": ("Sensitivity (recall)", "The share of the “{}” samples that are found."),
    "specificity": ("Specificity", "The share of the other samples that are not called “{}”."),
    "precision": ("Precision (PPV)", "The share of the samples called “{}” that really are."),
    "f": ("F", "Precision and recall in one number, which is high only when both are."),
    "accuracy": ("Accuracy", "The share of all samples that get the right class."),
    "mcc": ("MCC", "Matthews’ correlation of true and predicted class: 0 is guessing, 1 perfect."),
    "balanced_accuracy": ("Balanced accuracy", "Accuracy as if all classes were equally common."),
    "npv": ("NPV", "The share of the samples not called “{}” that really are not."),
    "average_precision": ("Average precision", "The area under the precision and recall curve."),
}
INTERVAL_HELP = "The range in which the true value lies, with 95% confidence."
BASELINE_HELP = "What guessing reaches, without looking at the features."
GUARDS_HELP = (
    "The guards look for what would flatter a score: several samples of one subject, batches, IDs "
    "among the features, and columns that give the outcome away."
)
NO_GUARD = "No guard had to act on these data."
_AIMS = {
    Rule.YOUDEN: "for the highest sum of sensitivity and specificity",
    Rule.BEST_F: "for the highest F score",
    Rule.SENSITIVITY: "to reach the required sensitivity",
    Rule.SPECIFICITY: "to reach the required specificity",
}


def rate_title(name: str, beta: float = 1.0, prevalence: float | None = None) -> str:
    title = f"F{beta:g}" if name == "f" else RATES[name][0]
    if prevalence and name in ("precision", "npv", "f"):
        return f"{title.split()[0]} at {100 * prevalence:.3g}%"
    return title


def number(value: float, share: bool = True) -> str:
    """Two decimals for a share or an AUC, but never rounded up to a perfect 1."""
    if math.isnan(value):
        return "–"
    if share:
        is_nearly_1 = 0.995 <= value < 1 - 1e-10  # Closer than that is rounding error.
        return f"{min(value, 0.999):.3f}" if is_nearly_1 else f"{round(value, 2) + 0:.2f}"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.3g}"


def interval(estimate: Estimate, share: bool = True) -> str:
    if math.isnan(estimate.low):
        return "–"
    high = round(estimate.high, 3) if share else estimate.high
    return f"{number(estimate.low, share)} to {number(high, share)}"


def p_text(p: float) -> str:
    return "–" if math.isnan(p) else "< 0.001" if p < 0.001 else f"{p:.2g}"


def headline(found: Assessment) -> str:
    """`AUC 0.81`, or `Squared error 19.2`."""
    if not found.converged:
        return "No result"
    return f"{found.kind.title} {number(found.headline.estimate.value, found.kind.is_share)}"


def uncertainty(found: Assessment) -> str:
    if not found.converged:
        return "the fit was stopped early"
    estimate, share = found.headline.estimate, found.kind.is_share
    return f"95% interval {interval(estimate, share)}, baseline {number(estimate.baseline, share)}"


def provenance(found: Assessment) -> str:
    within = ", within batches" if isinstance(found, ClassAssessment) and found.within_batch else ""
    rule = f" on {found.selection}" if found.selection else ""
    return f"{found.title}{reading(found)}{rule}, judged by {found.judged_by}{within}"


def reading(found: Assessment) -> str:
    """To follow a marker's name: ` (lower means “case”)`."""
    if isinstance(found, ClassAssessment) and found.direction:
        return f" ({found.direction} means “{found.classes[found.positive]}”)"
    return ""


def typical_error(found: Assessment) -> str:
    """A squared error is in no unit that anyone measures in."""
    if found.kind is not QUANTITY or not found.converged:
        return ""
    root = number(found.headline.estimate.value**0.5, share=False)
    return f"A typical prediction is off by {root}, the root of this error."


def pooling_remark(found: Assessment) -> str:
    """Why the drawn curve looks other than the headline, where that would show."""
    if not (isinstance(found, ClassAssessment) and len(found.classes) == 2) or found.within_batch:
        return ""
    curve, headline = found.curve, found.headline.estimate.value
    area = float(np.trapezoid(curve.sensitivity, curve.false_alarm_rate))
    if not (abs(area - headline) >= 0.02 or headline == 1 > area + 1e-9):
        return ""
    if found.is_marker:
        return f"The curve reads the marker one way in all folds, with an area of {number(area)}."
    return f"The AUC averages the folds; the curve pools them, with an area of {number(area)}."


def scored(found: Assessment) -> str:
    return f"{headline(found)} ({uncertainty(found)})"


def summary(found: Assessment) -> str:
    """What was judged and how it did, with any reason not to believe it."""
    return f"{provenance(found)}: {scored(found)}. {spoilt(found.notices)}".strip()


def threshold_origin(point: OperatingPoint) -> str:
    """Whether the counts at this threshold can be taken at face value."""
    found = point.found
    if point.optimistic:
        return (
            "This threshold was picked on these same samples, so the scores at it are optimistic."
        )
    if point.rule is Rule.BY_HAND:
        return "This threshold was set before the test set was opened."
    if point.preset and found.is_test:
        return (
            "Chosen on the training samples. The test is independent only if this rule was picked "
            "before it was opened."
        )
    if point.preset:
        true, naive = (
            round(float(rates(counts, found.positive)["accuracy"]), 2)
            for counts in (point.counts, point.preset.naive_counts)
        )
        if naive > true:
            return (
                "Chosen inside each fold. Picked on the held-out samples themselves, it would "
                f"claim an accuracy of {number(naive)}."
            )
        return f"Chosen inside each fold, on training samples only, {_AIMS[point.rule]}."
    positive = f"“{found.classes[found.positive]}”"
    if found.is_marker:
        side = f"{found.direction} means {positive}"
        return f"Youden’s threshold and the direction ({side}) are chosen on training samples."
    if isinstance(found, AtHorizon):
        return "High risk is above the training samples’ median. Counts allow for censoring."
    if point.rule is Rule.BALANCED:
        shown = f"The positive class is {positive}."
        if len(found.classes) > 2:
            shown = f"Curves are for {positive} against the rest."
        return f"The classes count alike, whatever their sizes in training. {shown}"
    if len(found.classes) > 2:
        return f"The likeliest class is called. Curves are for {positive} against the rest."
    return f"A model that never saw the sample makes each call. The positive class is {positive}."


def settled_on(found: Assessment) -> str:
    """What the folds chose most often."""

    def described(choice: LearnerChoice) -> str:
        values = (
            f"{name} {float(f'{v:.2g}'):g}" if isinstance(v, float) else f"{name} {v}"
            for name, v in choice.fixed
        )
        title = [LEARNERS[choice.key].title] if choice.key != found.key else []
        return ", ".join([*title, *values]) or "the defaults"

    text, count = Counter(map(described, found.choices)).most_common(1)[0]
    return f"{text} (in {count:,} of {counted(len(found.choices), 'fold')})"

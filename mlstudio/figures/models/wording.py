"""What is said beside a model's picture."""

from collections.abc import Iterator

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.boundary.curve import FittedCurve
from mlstudio.core.boundary.frame import Frame
from mlstudio.core.boundary.insights import Margins
from mlstudio.core.boundary.plane import Plane
from mlstudio.core.boundary.regions import NO_CLASS
from mlstudio.core.learners.binary import Problem
from mlstudio.core.learners.catalogue import LEARNERS
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.core.learners.model import History
from mlstudio.core.messages import counted
from mlstudio.core.parameters import Choice

NOT_CONVERGED = "Did not converge"
_NOTHING_TO_GIVE = "Every sample has a class already. The playground can hide some."
_POWERS = ("", " x", " x²", " x³", " x⁴")


def side_name(plane: Plane, side: int, most: int = 40) -> str:
    name = "the rest" if side == NO_CLASS else plane.outcome.classes[side]
    return name if len(name) <= most else name[: most - 1] + "…"


def problem_title(plane: Plane, problem: Problem, most: int = 22) -> str:
    return " against ".join(side_name(plane, side, most) for side in problem)


def choice_title(choice: LearnerChoice) -> str:
    """The learner, with the values that were set."""
    learner, parts = LEARNERS[choice.key], []
    for parameter in learner.parameters:
        value = dict(choice.fixed).get(parameter.name)
        if value is not None and isinstance(parameter, Choice):
            parts.append(dict(parameter.options)[str(value)].lower())
        elif value is not None:
            parts.append(f"{parameter.name} {value:g}")
    return ", ".join([learner.title, *parts])


def scope(plane: Plane, features: int, *, selects: bool = False) -> str:
    """That the picture is not the model that is scored, and which samples it leaves out."""
    one = sum(bool(dimension.label) for dimension in plane.dimensions) == 1
    parts = [
        "This is a model fitted on this one feature alone."
        if one
        else "This is a two-dimensional model, fitted on these two axes alone."
    ]
    if selects:
        parts.append("Its features were chosen on these very samples, which flatters it.")
    elif plane.outcome.name:
        every = {1: "all samples", 2: "both features"}.get(features, f"all {features:,} features")
        parts.append(f"Scores in Evaluation come from the model on {every}.")
    return " ".join([*parts, *left_out(plane)])


def left_out(plane: Plane) -> list[str]:
    parts = []
    if plane.eligible:
        shown = len(plane.ids) + plane.incomplete
        parts.append(f"The picture fits a random {shown:,} of the {plane.eligible:,} samples.")
    if plane.incomplete:
        parts.append(f"{counted(plane.incomplete, 'sample lacks', 'samples lack')} a value here.")
    return parts


def accuracy(frame: Frame, *, scores: bool = True) -> str:
    """Without `scores` where it would be taken for that of the model that is scored."""
    parts = [] if frame.converged else [NOT_CONVERGED]
    if frame.separated:
        parts.append("Firth’s estimate")
    for held_out, words in ((False, "Training accuracy"), (True, "held out")):
        right, total = frame.right(held_out=held_out)
        if total and scores:
            parts.append(f"{words} {right / total:.0%}")
    return " · ".join(parts)


def facts(frame: Frame) -> str:
    return frame.trouble or " · ".join(_workings(frame))


def _workings(frame: Frame) -> Iterator[str]:
    if frame.margins:
        yield from _margins(frame.margins)
    if frame.unusual is not None:
        yield f"The line encloses the normal samples, all but {len(frame.unusual):,}"
    if frame.given is not None:
        blank, given = frame.lacks_outcomes, np.count_nonzero(~np.isnan(frame.given))
        yield (f"Gave a class to {given:,} of {blank:,} without one" if blank else _NOTHING_TO_GIVE)
    if frame.branches:
        leaves = sum(branch.end == at + 1 for at, branch in enumerate(frame.branches.branches))
        yield counted(leaves, "leaf", "leaves")


def _margins(margins: Margins) -> Iterator[str]:
    support = counted(len(margins.support) + len(margins.violators), "support vector")
    yield f"{support}, {len(margins.violators):,} violating"
    if not np.isnan(margins.width):
        yield f"margin width {margins.width:.3g}"
    if margins.kernel.kind == "rbf":
        yield f"gamma {margins.kernel.gamma:.3g} (sigma {(2 * margins.kernel.gamma) ** -0.5:.3g})"


def prediction(frame: Frame, x: float, y: float) -> str:
    """What the model says of a place."""
    regions, plane = frame.regions, frame.plane
    if (cell := regions.grid.cell(x, y)) is None or np.isnan(frame.predicted).all():
        return ""
    winner, score = int(regions.winner[cell]), regions.score[cell]
    if frame.unusual is not None:
        return f"Here: {'unusual' if winner == NO_CLASS else 'normal'}"
    measure = "probability" if regions.probabilities else "score"
    return f"Here: {side_name(plane, winner, 18)}, {measure} {score:.2f}"


def moment_title(history: History, moment: int | None) -> str:
    unit = history.unit.capitalize()
    if history.samples is not None and (moment is None or history.samples[moment] < 0):
        return "Final model"
    if moment is None:
        return f"{unit} {history.kept + 1} (kept)"
    return f"{unit} {moment * history.every + 1}"


def curve_facts(curve: FittedCurve, with_error: bool = True) -> str:
    parts = [] if curve.converged else [NOT_CONVERGED]
    if count := len(curve.refits):
        each = np.count_nonzero(~np.isnan(curve.plane.outcome.values)) / count
        variance = format(curve.variance, ",.0f" if 1e3 <= curve.variance < 1e7 else ".3g")
        return " · ".join(
            [*parts, f"{count} refits of about {each:.0f} samples, variance {variance}"]
        )
    if curve.powers is not None and len(curve.powers) <= len(_POWERS):
        parts.append(_equation(curve.powers))
    if with_error:
        parts.append(f"Mean squared error {error_text(curve.error)} on the training samples")
    return " · ".join(parts)


def error_text(error: float) -> str:
    return format(error, ",.0f" if 1e3 <= error < 1e9 else ".4g")


def _equation(powers: Floats) -> str:
    terms = (f"{value:+.4g}{power}" for value, power in zip(powers[1:], _POWERS[1:], strict=False))
    return f"y = {powers[0]:.4g}" + "".join(f" {'+−'[term[0] == '-']} {term[1:]}" for term in terms)

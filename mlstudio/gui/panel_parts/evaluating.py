"""What the views of the scored model share, and which changes they follow."""

from collections.abc import Hashable
from dataclasses import replace

from mlstudio.analyses import evaluation_steps as steps
from mlstudio.core.evaluation.assessment import ClassAssessment
from mlstudio.core.evaluation.schemes import Rule, Threshold
from mlstudio.core.learners.catalogue import BEST, LEARNERS, values_of
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.core.table import Role, Table
from mlstudio.gui.tasks.session import Session
from mlstudio.project.project import Project
from mlstudio.study.roles import Roles


def marker_options(table: Table, roles: Roles) -> list[tuple[str, str]]:
    return [
        (name, f"Marker: {name}")
        for column, (name, role) in enumerate(zip(table.names, roles.of_column, strict=True))
        if roles.classes
        and role in (Role.FEATURE, Role.ANNOTATION, Role.IGNORED)
        and (column not in table.levels or len(table.levels[column]) == 2)
    ]


def the_model(project: Project) -> Hashable:
    """All that the held-out scores depend on, which the threshold is not."""
    return steps.assessment(project)


def the_settings(project: Project) -> Hashable:
    """With the data too, since a column that the model does not use can still be a marker."""
    return steps.assessment(project), project.evaluation, project.data


def move_threshold(session: Session, found: ClassAssessment, value: float, dragging: bool) -> None:
    balanced = session.project.evaluation.threshold.start is Rule.BALANCED
    threshold = Threshold(Rule.BY_HAND, float(value), found.scale, found.is_test, balanced)
    session.change("evaluation", "Move the threshold", dragging=dragging, threshold=threshold)


def judged(project: Project, roles: Roles) -> LearnerChoice | None:
    """None for a marker."""
    entry = project.entry_for(roles.kind)
    return entry if isinstance(entry, LearnerChoice) else None


def has_equation(project: Project, roles: Roles) -> bool:
    """Whether it may have one: only the fit tells for sure."""
    if not (choice := judged(project, roles)) or choice.key not in LEARNERS:
        return choice == LearnerChoice(BEST)
    is_linear = LEARNERS[choice.key].family == "Linear" or choice.key in ("lda", "self-training")
    return is_linear or values_of(choice).get("kernel") == "linear"


def use_rule(
    session: Session, text: str, rule: Rule, required: float = 0.0, *, dragging: bool = False
) -> None:
    """A preset that is picked with the test set in view is recorded so, for the report."""
    threshold, is_open = Threshold(rule, required), session.project.evaluation.test_is_open
    threshold = replace(threshold, on_test=threshold.is_preset and is_open)
    session.change("evaluation", text, dragging=dragging, threshold=threshold)

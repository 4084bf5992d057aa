"""The learners and columns that can be judged."""

from mlstudio.core.learners.catalogue import LEARNERS
from mlstudio.core.learners.learner import LearnerChoice, Task
from mlstudio.core.table import Table
from mlstudio.readers.roles import Role, Roles


def learner_options(roles: Roles) -> list[tuple[LearnerChoice, str]]:
    return [
        (LearnerChoice(key), learner.title)
        for key, learner in LEARNERS.items()
        if (learner.task is Task.REGRESSION) != bool(roles.classes)
    ]


def marker_options(table: Table, roles: Roles) -> list[tuple[str, str]]:
    return [
        (name, f"Marker: {name}")
        for column, (name, role) in enumerate(zip(table.names, roles.of_column, strict=True))
        if roles.classes
        and role in (Role.FEATURE, Role.ANNOTATION, Role.IGNORED)
        and (column not in table.levels or len(table.levels[column]) == 2)
    ]

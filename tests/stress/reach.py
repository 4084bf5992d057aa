"""The features that a long walk has to reach, and how to tell that it has."""

from dataclasses import replace

from mlstudio.analyses import data, evaluation_steps
from mlstudio.core.outcome import SURVIVAL


def has_rule(session):
    rules = session.project.data.rules
    return replace(rules, edits=()) != type(rules)()


def scores_survival(session):
    roles = session.result(data.roles(session.project.data))
    scored = session.result(evaluation_steps.assessment(session.project))
    return roles and roles.kind is SURVIVAL and scored


FEATURES = {
    "a table rule": has_rule,
    "an edited cell": lambda session: session.project.data.rules.edits,
    "a sentence of the study": lambda session: session.history.undoText() == "Change the study",
    "an answered question": lambda session: session.history.undoText().startswith("It is a"),
    "survival": scores_survival,
    "a panel": lambda session: evaluation_steps.panel_in_use(session.project),
    "added value": lambda session: session.project.evaluation.beyond,
    "a retouched figure": lambda session: session.project.figures.changes,
    "a kept figure": lambda session: session.project.kept,
    "a lesson": lambda session: session.in_lesson,
}
FIND = "Find"  # It leaves no trace in the project, so its move reports it.


def reached(session):
    return [name for name, holds in FEATURES.items() if session.is_open and holds(session)]

"""The dock's pages, and which of them suit the model that is scored."""

from functools import partial

import numpy as np

from mlstudio.analyses import data, model_steps, scored_steps
from mlstudio.analyses import evaluation_steps as steps
from mlstudio.core.evaluation.assessment import ClassAssessment
from mlstudio.core.evaluation.selection import PCA
from mlstudio.core.learners.catalogue import LEARNERS
from mlstudio.core.learners.hidden_markov import HIDDEN_MARKOV
from mlstudio.core.outcome import Task
from mlstudio.figures.models.scored import score_at
from mlstudio.figures.models.states import states_figure
from mlstudio.figures.views import judging
from mlstudio.figures.views.judging import Parts
from mlstudio.gui.canvas.gestures import Drag
from mlstudio.gui.panel_parts.evaluating import has_equation, judged, move_threshold
from mlstudio.gui.panel_parts.result_page import ResultPage, equation_page
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Ask, NothingToShow
from mlstudio.project.project import Project

SCORES, BOUNDARY, PLAYGROUND = "scores", "boundary", "playground"
PAGES = (
    (SCORES, "Scores", "The model that is scored: each sample at its held-out score."),
    (BOUNDARY, "Boundary", "The learner on two axes, refitted as you move its sliders."),
    ("tree", "Tree", "The tree that is scored, and its rules."),
    ("equation", "Equation", "The formula of the model that is scored, and a calculator."),
    ("panel", "Panel", "The features of the model that is scored."),
    ("states", "States", "The hidden states, and their path along the selected sequence."),
    (PLAYGROUND, "Playground", "Toy sets, or a copy of your samples, to edit by hand."),
)


def pages_for(project: Project, ask: Ask) -> tuple[set[str], str]:
    """Those that apply, and the one to show. The boundary is first where it is the model's own."""
    model, roles = project.model, ask(data.roles(project.data))
    learner, rule = judged(project, roles), project.ranking.selection
    applies = {
        SCORES: True,
        "tree": scored_steps.is_tree(project, roles),
        "equation": has_equation(project, roles),
        "states": learner and learner.key == HIDDEN_MARKOV.key,
        "panel": steps.panel_in_use(project),
    }
    pages = {BOUNDARY, PLAYGROUND, *(key for key in applies if applies[key] and roles.classes)}
    if model.playing or model.picture in pages:
        return pages, PLAYGROUND if model.playing else model.picture
    own = LEARNERS[model.classifier.key]
    is_drawn = model.beside or model.axes != (None, None)
    if SCORES not in pages or is_drawn or own.task is Task.ONE_CLASS or own.uses_unlabelled:
        return pages, BOUNDARY
    width = len(ask(model_steps.drawn(project)).names)
    if rule and rule.method == PCA:
        width = min(width, rule.count)
    return pages, BOUNDARY if width <= 2 and not own.reads_sequences else SCORES


def scored_page(session: Session, key: str) -> ResultPage:
    if key == "equation":
        return equation_page(session)
    if key == "states":
        page = ResultPage(session, key, partial(_states, session))
        session.selection_changed.connect(page.result.refresh)
        return page
    parts = {SCORES: judging.scores, "tree": judging.tree, "panel": judging.panel_in_use}
    page = ResultPage(session, key, parts[key])

    def dragged(drag: Drag) -> None:
        if isinstance(found := session.result(steps.assessment(session.project)), ClassAssessment):
            move_threshold(session, found, score_at(found, drag.x), drag.dragging)

    page.canvas.dragged.connect(dragged)
    return page


def _states(session: Session, project: Project, ask: Ask) -> Parts:
    """Of the first selected sample's class, or else the positive one."""
    found, dataset = ask(scored_steps.states(project)), ask(data.dataset(project.data))
    outcome, sequences = dataset.outcome, dataset.features.sequences
    assert outcome
    assert sequences is not None
    ask(data.roles(project.data))  # They hold the names.
    selected = np.isin(dataset.rows, session.selection)
    at = int((selected if selected.any() else outcome.values == outcome.positive).argmax())
    own = int(np.nan_to_num(outcome.values[at], nan=outcome.positive))
    if not (states := found[own]):
        raise NothingToShow("This class has no sequence to learn from.")
    name = session.sample_name(int(dataset.rows[at]))
    return (states_figure(states, sequences[at], name, outcome.classes[own], project.seed),)

"""A run or a training as a sequence of figures, each titled with its step."""

from dataclasses import replace

import numpy as np

from mlstudio.core.boundary.frame import Frame, replayed
from mlstudio.core.clustering.clusters import Clusters
from mlstudio.core.clustering.history import RunHistory
from mlstudio.core.clustering.problem import Survey
from mlstudio.core.clustering.tree import Tree
from mlstudio.figures.clustering.scatter import Members, merge_scatter, step_scatter
from mlstudio.figures.marks import Figure
from mlstudio.figures.models import wording
from mlstudio.figures.models.boundary import boundary, with_cause

MOST_FRAMES = 60


def clustering_film(
    survey: Survey, run: RunHistory | Tree, found: Clusters, manhattan: bool
) -> list[Figure]:
    figures, members = [], Members(np.arange(survey.count))
    last = run.leaf_count - found.k if isinstance(run, Tree) else len(run.frames) - 1
    for at in _evenly(last + 1):
        if isinstance(run, Tree):
            figure, action = merge_scatter(survey, members, run, found, at), "Join the closest"
        else:
            figure = step_scatter(survey, members, run, at, manhattan=manhattan)
            action = run.frames[at].action
        title = f"Step {at} of {last}: {action}"
        figures.append(replace(figure, title=title, legend=()))  # Its sizes would shift the plot.
    return figures


def training_film(trained: Frame) -> list[Figure]:
    """It ends on the model as it was kept."""
    history = trained.history
    assert history
    figures, kept = [], len(history.models)
    for at in _evenly(kept + 1):
        moment, frame = (None, trained) if at == kept else (at, replayed(trained, at))
        figure = boundary(frame, frame.plane, linked=False)
        legend = figure.legend
        if moment is not None:
            figure = with_cause(figure, frame, moment)
        title = f"{wording.choice_title(frame.choice)}. {wording.moment_title(history, moment)}"
        figures.append(replace(figure, title=title, legend=legend, caption=wording.accuracy(frame)))
    return figures


def _evenly(count: int) -> list[int]:
    return np.linspace(0, count - 1, min(count, MOST_FRAMES)).round().astype(int).tolist()

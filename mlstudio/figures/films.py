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


def clustering_film(survey: Survey, history: RunHistory, manhattan: bool) -> list[Figure]:
    figures, last = [], len(history.frames) - 1
    members = Members(np.arange(history.point_count))
    for at in _evenly(last + 1):
        figure = step_scatter(survey, members, history, at, manhattan=manhattan)
        title = f"Step {at} of {last}: {history.frames[at].action}"
        figures.append(replace(figure, title=title, legend=()))  # Its sizes would shift the plot.
    return figures


def merging_film(survey: Survey, tree: Tree, found: Clusters) -> list[Figure]:
    figures, last = [], tree.leaf_count - found.k
    for at in _evenly(last + 1):
        figure = merge_scatter(survey, Members(np.arange(tree.leaf_count)), tree, found, at)
        figures.append(replace(figure, title=f"Join {at} of {last}"))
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

"""Which analyses the user worked with, and so belong in a report."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from operator import attrgetter

from mlstudio.analyses import (
    clustering_steps,
    explore,
    heat_map_steps,
    ranking_steps,
    survival_steps,
)
from mlstudio.analyses import evaluation_steps as steps
from mlstudio.project.project import Project

# Each analysis in words, with the settings whose change shows that it was worked with.
_STYLING = "colour", "shape", "ellipses", "components", "loadings_of", "pca_as"
PARTS = {
    "model": ("the model", "model", "evaluation", "ranking.selection", "prediction"),
    "ranking": ("the ranking", "ranking", "selected"),
    "panel": ("the panel", "ranking.search", "ranking.selection"),
    "curves": ("the survival curves", "explore.curves_by", "explore.cut"),
    "components": ("the PCA", *(f"explore.{name}" for name in _STYLING)),
    "clusters": ("the clusters", "clustering"),
    "heat-map": ("the heat map", "heat_map"),
}


def parts_of(project: Project, asked: Collection[object]) -> set[str]:
    """From the functions of the steps that were `asked`, or from their own names."""
    signs = {
        steps.assessment(project).function: "model",
        steps.panel(project, 1).function: "panel",
        ranking_steps.ranking(project).function: "ranking",
        survival_steps.split_of: "curves",
        explore.components(project.data).function: "components",
        clustering_steps.survey(project).function: "clusters",
        clustering_steps.result(project).function: "clusters",
        heat_map_steps.names(project, heat_map_steps.ordered(project, (), ())).function: "heat-map",
    }
    return {part for function, part in signs.items() if function in asked or part in asked}


def is_set_up(project: Project, part: str) -> bool:
    settings = attrgetter(*PARTS[part][1:])
    return settings(project) != settings(Project(project.data))


def with_shown(project: Project, parts: Iterable[str]) -> Project:
    return replace(project, shown=tuple(sorted({*project.shown, *parts})))

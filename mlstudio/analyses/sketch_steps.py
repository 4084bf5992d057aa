"""Clusters and curves of points that were edited by hand. No result of the study uses them."""

from mlstudio.analyses import clustering_steps
from mlstudio.analyses.step import Step
from mlstudio.core.boundary.curve import FittedCurve, curve_of
from mlstudio.core.boundary.plane import Plane
from mlstudio.core.boundary.playground import Playground, cloud, sketched, sketched_line
from mlstudio.core.clustering import clusters
from mlstudio.core.clustering.clusters import Clusters
from mlstudio.core.clustering.methods import Direct, Hierarchical, Iterative
from mlstudio.core.clustering.problem import Problem, Survey, survey
from mlstudio.core.clustering.tree import Tree
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.core.messages import InputError
from mlstudio.core.projection.pca import principal_components
from mlstudio.project.clustering import ClusteringSettings
from mlstudio.project.project import Project

Clustered = tuple[Survey, Clusters, Tree | None]


def points(project: Project) -> Step[Plane]:
    return Step(_cloud, clustering_steps.survey(project))


def clustered(project: Project) -> Step[Clustered]:
    """One step from the edits to the clusters, so that it can follow the hand."""
    playground = project.model.playground
    return Step(_clustered, points(project), playground, project.clustering, project.seed)


def line(project: Project, own: Step[Plane]) -> Step[Plane]:
    return Step(sketched_line, own, project.model.playground, project.seed)


def curve(project: Project, own: Step[Plane]) -> Step[FittedCurve]:
    model = project.model
    return Step(_curve, own, model.playground, model.regressor, project.seed, model.refits)


def _curve(
    own: Plane, edits: Playground, choice: LearnerChoice, seed: int, parts: int
) -> FittedCurve:
    return curve_of(sketched_line(own, edits, seed), choice, seed, parts)


def _cloud(surveyed: Survey) -> Plane:
    return cloud(surveyed.plane.coordinates, surveyed.plane.labels)


def _clustered(own: Plane, edits: Playground, settings: ClusteringSettings, seed: int) -> Clustered:
    x, method, values = sketched(own, edits, seed).places, settings.method, settings.values
    if len(x) < 3:
        raise InputError("Fewer than three points are left. Press Restore.")
    surveyed = survey(x, own.setting, principal_components(x, 2))
    problem = Problem(x, surveyed)
    if isinstance(method, Hierarchical):
        tree = clusters.grow(problem, method, values, lambda at: f"Point {at + 1}")
        return surveyed, clusters.cut(tree, surveyed, settings.k), tree
    if isinstance(method, Direct):
        return surveyed, clusters.partition(problem, method, values, seed), None
    assert isinstance(method, Iterative)
    if len(settings.placed) == settings.k:
        return surveyed, clusters.from_placed(problem, method, values, settings.placed), None
    tried = clusters.restarts(problem, method, values, seed)
    return surveyed, clusters.from_restart(problem, method, values, tried, None), None

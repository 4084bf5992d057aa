"""Clusters as tables."""

from mlstudio.core.clustering.clusters import Clusters
from mlstudio.core.clustering.comparison import Comparison, Groups
from mlstudio.core.features.overview import Prepared
from mlstudio.figures.listing import Column, Listing
from mlstudio.project import clustering_steps, data
from mlstudio.project.project import Project
from mlstudio.project.step import Step
from mlstudio.readers.loaded import Loaded
from mlstudio.readers.roles import Roles


def cross_listing(groups: Groups, comparison: Comparison) -> Listing:
    counts = (Column(f"Cluster {n}", counts) for n, counts in enumerate(comparison.counts.T, 1))
    return Listing((Column(groups.column, groups.levels), *counts))


def members(project: Project) -> Step[Listing]:
    """The cluster of each sample or feature. It is a step, since there may be a million."""
    own, found = project.data, clustering_steps.result(project)
    steps = data.table(own), data.roles(own), data.prepared(own), found
    return Step(_members, *steps, project.clustering.of_features)


def _members(
    loaded: Loaded, roles: Roles, prepared: Prepared, found: Clusters, of_features: bool
) -> Listing:
    columns = [
        Column("feature", prepared.names) if of_features else Column("row", prepared.rows + 1)
    ]
    if not of_features and (identifier := roles.identifier) is not None:
        names = [loaded.table.text(row, identifier) for row in prepared.rows.tolist()]
        columns.append(Column("sample", names))
    return Listing((*columns, Column("cluster", found.labels + 1)))

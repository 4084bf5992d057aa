"""The figures of the samples and their features."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mlstudio.analyses import (
    clustering_steps,
    data,
    explore,
    group_steps,
    heat_map_steps,
    ranking_steps,
)
from mlstudio.analyses.factors import second_factors
from mlstudio.analyses.sample_steps import checked
from mlstudio.analyses.step import Ask
from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.clustering.clusters import Clusters, cut
from mlstudio.core.clustering.methods import Hierarchical
from mlstudio.core.clustering.problem import Survey
from mlstudio.core.clustering.tree import Tree
from mlstudio.core.messages import InputError, counted, prose
from mlstudio.core.preparation.overview import Measured
from mlstudio.core.projection.correlation import redundant
from mlstudio.core.projection.pca import Components
from mlstudio.core.table import Role
from mlstudio.figures.clustering.dendrogram import dendrogram
from mlstudio.figures.clustering.evidence import silhouette_profile
from mlstudio.figures.clustering.heat_map import heat_map_figure, method_text
from mlstudio.figures.clustering.scatter import Members, cluster_scatter, step_scatter
from mlstudio.figures.clustering.tracks import tracks
from mlstudio.figures.explore import components, correlations, groups, sample_check, space
from mlstudio.figures.explore.scatter import scatter, with_names
from mlstudio.figures.marks import Figure
from mlstudio.figures.ranking import Volcano
from mlstudio.figures.samples import PLAIN, Colouring, by_column, shaped
from mlstudio.project.clustering import ClusteringSettings
from mlstudio.project.project import Project
from mlstudio.study.roles import sample_name

CHECKS = ("depth", "gaps", "values as measured", "prepared values", "correlations between samples")


def styled_by(project: Project, ask: Ask, setting: str) -> str:
    """The column that "colour", "shape" or "group" stands for. Empty for none."""
    table, name = ask(data.table(project.data)).table, getattr(project.explore, setting)
    if name is None or (name and name not in table):
        outcomes = ask(data.roles(project.data)).columns(Role.OUTCOME)
        return table.names[outcomes[0]] if outcomes else ""
    return name


def colouring(project: Project, ask: Ask, rows: Ints, name: str | None = None) -> Colouring:
    name = styled_by(project, ask, "colour") if name is None else name
    loaded, roles = ask(data.table(project.data)), ask(data.roles(project.data))
    return by_column(loaded, roles, name, rows) if name else PLAIN


def _plane(
    project: Project, ask: Ask, places: Floats, rows: Ints, labels: Sequence[str], remark: str = ""
) -> Figure:
    colours = colouring(project, ask, rows)
    styles = shaped(colours, colouring(project, ask, rows, styled_by(project, ask, "shape")))
    outlined, (x, y) = colours if project.explore.ellipses else None, places.T
    return scatter(x, y, rows, (labels[0], labels[1]), styles, ellipses=outlined, remark=remark)


def _unbatched(project: Project, ask: Ask, figure: Figure) -> Figure:
    """It says so if batches were taken out."""
    told = ask(data.batch_removal(project.data))[:1] if project.data.without_batches else ()
    return replace(figure, caption=prose(*(each.text for each in told), figure.caption))


def component_pair(project: Project, found: Components) -> tuple[int, int]:
    return project.explore.components if max(project.explore.components) < found.count else (0, 1)


def pca(project: Project, ask: Ask) -> Figure:
    settings, prepared = project.explore, ask(data.prepared(project.data))
    found, rows = ask(explore.components(project.data)), prepared.rows
    shown = (0, 1, 2) if settings.pca_as == "3d" else component_pair(project, found)
    if found.count < len(shown):
        raise InputError(f"These data have only {counted(found.count, 'component')}.")
    places, labels = found.scores[:, shown], list(map(found.label, shown))
    if len(shown) == 3:
        figure = space.turned(places, labels, rows, colouring(project, ask, rows), settings.angles)
    else:
        name_of = partial(sample_name, ask(data.table(project.data)), ask(data.roles(project.data)))
        figure = with_names(_plane(project, ask, places, rows, labels), name_of)
        if settings.pca_as == "biplot":
            figure = components.with_arrows(figure, found, prepared.names, shown)
    return _unbatched(project, ask, figure)


def scree(project: Project, ask: Ask) -> Figure:
    found, in_space = ask(explore.components(project.data)), project.explore.pca_as == "3d"
    return components.scree(found, (0, 1, 2) if in_space else component_pair(project, found))


def loadings(project: Project, ask: Ask) -> Figure:
    found, names = ask(explore.components(project.data)), ask(data.prepared(project.data)).names
    return components.loadings(found, names, min(project.explore.loadings_of, found.count - 1))


def tsne(project: Project, ask: Ask) -> Figure:
    asked, rows = project.explore.perplexity, ask(data.dataset(project.data)).rows
    found = ask(explore.embedding(project.data, asked, project.seed))
    remark = "Neighbours are alike, but the sizes of groups and the gaps between them mean little."
    if len(mapped := rows[found.positions]) < len(rows):
        remark += f" A random {len(mapped):,} of {len(rows):,} samples."
    if found.perplexity < asked:
        remark += f" So few samples allow a perplexity of {found.perplexity:.2g} at most."
    figure = _plane(project, ask, found.points, mapped, ("t-SNE 1", "t-SNE 2"), remark)
    return _unbatched(project, ask, figure)


def chosen_features(project: Project, measured: Measured, count: int) -> list[int]:
    """Their columns: those that were chosen, or else the first ones."""
    if len(names := measured.names) < count:
        raise InputError("There are too few numeric features for this view.")
    wanted = (*project.explore.features, project.explore.third_feature)[:count]
    return [names.index(name) if name in names else at for at, name in enumerate(wanted)]


def two_features(project: Project, ask: Ask) -> Figure:
    measured = ask(data.measured(project.data))
    columns = chosen_features(project, measured, 2)
    labels = [measured.preparation.axis_label(measured.names[at]) for at in columns]
    return _plane(project, ask, measured.x[:, columns], measured.rows, labels)


def three_features(project: Project, ask: Ask, cloud: tuple[Floats, Ints] | None = None) -> Figure:
    """`cloud` is their `z_scores`, if those are at hand."""
    measured, settings = ask(data.measured(project.data)), project.explore
    columns = chosen_features(project, measured, 3)
    places, rows = cloud or space.z_scores(measured, columns)
    if not len(rows):
        raise InputError("No sample has all three of these features. Choose others.")
    labels = [measured.preparation.axis_label(measured.names[at]) for at in columns]
    colours, drawn = colouring(project, ask, rows), settings.with_components
    figure = space.turned(places, labels, rows, colours, settings.angles, with_components=drawn)
    caption = f"Each axis is in z-scores. {figure.caption}"
    if lacking := len(measured.rows) - len(rows):
        caption += f" {counted(lacking, 'sample lacks', 'samples lack')} a value here."
    return replace(figure, caption=caption)


def by_group(project: Project, ask: Ask) -> Figure:
    factors = ask(second_factors(project.data, group_steps.grouped(project)))
    second = project.explore.split if project.explore.split in factors else ""
    measured, subjects = ask(data.measured(project.data)), ask(data.dataset(project.data)).subjects
    (column,), rows = chosen_features(project, measured, 1), measured.rows
    first, name = styled_by(project, ask, "group"), measured.names[column]
    boxes, colours, split = (colouring(project, ask, rows, by) for by in (first, None, second))
    tests = ask(group_steps.tests(project, second)) if boxes.levels else None
    values, label = measured.x[:, column], measured.preparation.axis_label(name)
    return groups.by_group(values, label, rows, boxes, colours, split, subjects, tests, name)


def feature_correlations(project: Project, ask: Ask) -> Figure:
    found = ask(explore.feature_correlations(project.data))
    return correlations.matrix(found, redundant(found, project.explore.redundant_from))


def sample_checks(project: Project, ask: Ask) -> dict[str, Figure]:
    """Those that apply, by name."""
    own, unit = ask(checked(project.data)), ask(data.measured(project.data)).preparation.unit
    colours = colouring(project, ask, own.found.rows[own.found.shown])
    figures = sample_check.by_sample(own, colours, unit)
    if own.found.correlations.size:
        figures[CHECKS[-1]] = sample_check.correlation_matrix(own, colours)
    return figures


def volcano(project: Project, ask: Ask) -> Figure:
    found, chosen = ask(ranking_steps.ranking(project)), set(project.selected)
    selected = np.flatnonzero([name in chosen for name in found.names])
    figure = Volcano(found, project.ranking.plot).figure(selected, project.ranking)
    return replace(figure, caption=prose(figure.caption, *(each.text for each in found.notices)))


def heat_map(project: Project, ask: Ask) -> Figure:
    if project.heat_map.values["features"] == "selected" and not project.selected:
        raise InputError("It is set to show the selected features, and none are selected.")
    loaded, roles = ask(data.table(project.data)), ask(data.roles(project.data))
    columns, values = heat_map_steps.track_columns(project, loaded, roles), project.heat_map.values
    shown = ask(step := heat_map_steps.ordered(project, project.selected, columns))
    names, bars = (
        ask(heat_map_steps.names(project, step)),
        tracks(loaded, roles, columns, shown.rows),
    )
    figure = heat_map_figure(shown, names, bars, values["rows"])
    method = method_text(shown, values, ask(data.measured(project.data)).preparation)
    return replace(figure, caption=prose(figure.caption, method, *(n.text for n in shown.notices)))


@dataclass(frozen=True, eq=False)
class Shown:
    """The clustering that all of its figures draw."""

    project: Project
    survey: Survey
    members: Members
    clusters: Clusters
    tree: Tree | None

    @property
    def settings(self) -> ClusteringSettings:
        return self.project.clustering

    @classmethod
    def of(cls, project: Project, ask: Ask, selected_features: tuple[str, ...] = ()) -> "Shown":
        settings, tree, survey = project.clustering, None, ask(clustering_steps.survey(project))
        if isinstance(settings.method, Hierarchical):
            # Cutting is quick enough to be done here, where it can follow the hand.
            tree = ask(clustering_steps.tree(project))
            found = cut(tree, survey, settings.k)
        else:
            found = ask(clustering_steps.result(project))
        prepared = ask(data.prepared(project.data))
        members = Members(prepared.rows)
        if settings.of_features:
            chosen = set(selected_features)
            selected = np.flatnonzero([name in chosen for name in prepared.names])
            members = Members(names=prepared.names, selected=selected)
        return cls(project, survey, members, found, tree)


def clusters(project: Project, ask: Ask) -> Figure:
    own = Shown.of(project, ask, project.selected)
    if history := own.clusters.history:
        manhattan = own.settings.method.usual_distance == "manhattan"
        last = len(history.frames) - 1
        return step_scatter(own.survey, own.members, history, last, manhattan=manhattan)
    return cluster_scatter(own.survey, own.members, own.clusters.labels, own.clusters.k)


def cluster_tree(project: Project, ask: Ask) -> Figure:
    own = Shown.of(project, ask, project.selected)
    if not own.tree:
        raise InputError("Only hierarchical clustering has a dendrogram.")
    names, k = ask(clustering_steps.leaf_names(project)), own.clusters.k
    return dendrogram(own.tree, own.members, names, own.clusters.labels, k, own.tree.cut_height(k))


def silhouettes(project: Project, ask: Ask) -> Figure:
    if np.isnan((found := ask(clustering_steps.silhouettes(project))).mean):
        raise InputError("Silhouettes need at least two clusters.")
    own = Shown.of(project, ask)
    return silhouette_profile(found, own.clusters.k, own.survey)

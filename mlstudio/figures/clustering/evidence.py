"""The small pictures and the tables that say how a run went and how good its clusters are."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mlstudio.analyses import clustering_steps, data
from mlstudio.analyses.step import Step
from mlstudio.core.arrays import Floats
from mlstudio.core.clustering.choosing import Silhouettes, Sweep
from mlstudio.core.clustering.clusters import Clusters
from mlstudio.core.clustering.comparison import Agreement, ColumnGroups
from mlstudio.core.clustering.history import RunHistory
from mlstudio.core.clustering.problem import Survey
from mlstudio.core.clustering.restarts import SAMPLE, Restarts
from mlstudio.core.messages import counted
from mlstudio.core.preparation.overview import Prepared
from mlstudio.figures.extent import padded
from mlstudio.figures.marks import (
    Area,
    Axis,
    Bars,
    Figure,
    Labels,
    Lines,
    Mark,
    Points,
    ReferenceLine,
)
from mlstudio.figures.palette import ACCENT, FAINT, INK, MUTED, Style, cluster_style
from mlstudio.figures.result_table import Column, ResultTable
from mlstudio.project.project import Project
from mlstudio.readers.loaded import Loaded
from mlstudio.study.roles import Roles

STARTS, COUNTS = "starts", "counts"
_OTHER_AND_CURRENT = (Style(MUTED), Style(ACCENT))
_MOST_LABELLED_CELLS = 400
_PROFILE_POINTS = 200
_STABLE = 0.75
_CLUSTERS = Axis(inverted=True, zoomable=False, printed_label="Cluster")


def amount(value: float) -> str:
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e12 else f"{value:.5g}"


def objective_curve(history: RunHistory, frame: int, name: str) -> Figure:
    values = np.array([past.objective for past in history.frames])
    steps, now = np.arange(len(values), dtype=float), slice(frame, frame + 1)
    marks = (
        Lines(steps, values, FAINT),
        Lines(steps[: frame + 1], values[: frame + 1], ACCENT, width=2),
        Points(steps[now], values[now], (Style(ACCENT),), size=9, opacity=1),
    )
    return Figure(
        marks,
        _counting_axis("Step", 0, len(values) - 1),
        replace(_objective_axis("", values[1:]), printed_label=name),
        title=f"{name}: {amount(values[frame])}" if frame else name,
    )


def restart_ends(tried: Restarts, current: int | None, reached: float, point_count: int) -> Figure:
    """`current` is the start on show; None for one that was placed by hand."""
    count = len(tried.objectives)
    marks: list[Mark] = [_choices(tried.objectives, current, "Start {}".format, STARTS)]
    if current is None:
        marks += [
            ReferenceLine("y", reached, ACCENT),
            Labels([1], [reached], ["Your start"], ACCENT, anchor=(0, 1)),
        ]
    title = f"{tried.best_count} of {counted(count, 'start')} reached the best result"
    caption = "Higher ones are stuck in local optima."
    if tried.estimated:
        title = f"Roughly where {counted(count, 'start')} ended"
        caption = f"Starts are stopped early. {_sampled(SAMPLE, point_count)}".strip()
    return Figure(
        tuple(marks),
        _counting_axis("Start", 1, count),
        _objective_axis("Where it ended", np.append(tried.objectives, reached)),
        title=title,
        caption=caption,
        hint="Click one to follow it.",
    )


def elbow(sweep: Sweep, k: int, point_count: int) -> Figure:
    marks = _by_count(sweep.values, k)
    x = replace(_counting_axis("", 1, len(sweep.values)), printed_label="Clusters")
    y = Axis(zoomable=False, printed_label=sweep.criterion)
    return Figure(
        marks, x, y, title=sweep.criterion, caption=_sampled(sweep.point_count, point_count)
    )


def silhouette_by_count(sweep: Sweep, k: int, point_count: int) -> Figure:
    title = f"Mean silhouette: highest at {sweep.best}" if sweep.best > 1 else "No clusters"
    x = _counting_axis("Clusters (click to choose)", 1, len(sweep.values))
    return Figure(
        _by_count(sweep.silhouettes, k),
        replace(x, printed_label="Clusters"),
        Axis(zoomable=False, printed_label="Mean silhouette"),
        title="Clusters, parted by a gap" if sweep.by_gap else title,
        caption=f"{tendency(sweep)} {_sampled(sweep.point_count, point_count)}".strip(),
    )


def tendency(sweep: Sweep) -> str:
    if sweep.best == 1:
        return f"A single cloud would split as well as these points do (p = {sweep.p:.2f})."
    if sweep.by_gap:
        return (
            f"A gap parts them, unlike a single cloud (p = {sweep.p:.2f}). Silhouettes cannot "
            "count rings or chains: for those, try Spectral or single linkage."
        )
    return f"They are tighter than a single cloud’s would be (p = {sweep.p:.2f})."


def stability_bars(shares: Floats) -> Figure:
    places, shown = np.arange(len(shares), dtype=float), np.nan_to_num(shares)
    colours = [cluster_style(cluster).colour for cluster in range(len(shares))]
    ticks = tuple((float(at), str(at + 1)) for at in range(len(shares)))
    bars = Bars(np.zeros(len(shares)), shown, places - 0.4, places + 0.4, colours)
    return Figure(
        (bars, ReferenceLine("x", _STABLE, INK)),
        Axis("", (0, 1.02), zoomable=False, printed_label="Stability (mean Jaccard index)"),
        replace(_CLUSTERS, ticks=ticks[:: 1 + len(ticks) // 8]),
        title=f"{np.count_nonzero(shown >= _STABLE)} of {len(shares)} are stable",
        caption="How well each is found again in random halves of the points.",
    )


def _sampled(used: int, count: int) -> str:
    return f"On a random {used:,} of the {count:,} points." if used < count else ""


def _by_count(values: Floats, k: int) -> tuple[Mark, ...]:
    points = _choices(values, k - 1, lambda count: counted(count, "cluster"), COUNTS)
    return Lines(points.x, values, MUTED), replace(points, size=9, opacity=1)


def _choices(values: Floats, current: int | None, title: Callable[[int], str], name: str) -> Points:
    """A point to click for each of the values, numbered from 1."""
    places = np.arange(len(values))
    names = [f"{title(number)}: {amount(value)}" for number, value in enumerate(values, 1)]
    groups = (places == current).astype(int)
    return Points(places + 1.0, values, _OTHER_AND_CURRENT, groups, size=8, names=names, name=name)


def _objective_axis(label: str, values: Floats) -> Axis:
    """At least 1% high, so that rounding never looks like a difference."""
    low = values.min()
    return Axis(
        label, padded(np.append(values, low + (0.01 * abs(low) or 1)), 0.08), zoomable=False
    )


def _counting_axis(label: str, low: int, high: int) -> Axis:
    whole = tuple((n, str(n)) for n in range(low, high + 1)) if high - low <= 12 else None
    room = max(0.4, (high - low) * 0.03)
    return Axis(label, (low - room, high + room), ticks=whole, zoomable=False)


def silhouette_profile(found: Silhouettes, k: int, survey: Survey) -> Figure:
    """Each cluster's members from the best placed to the worst."""
    marks: list[Mark] = []
    ticks, top = [], 0.0
    gap = len(found.values) * 0.15 / k
    for cluster in np.unique(found.labels).tolist():
        values = -np.sort(-found.values[found.labels == cluster])
        edges = np.linspace(0, len(values), min(len(values), _PROFILE_POINTS) + 1)
        widths = values[(edges[1:] - 0.5).astype(int)]
        outline = np.r_[0, widths.repeat(2), 0], top + edges.repeat(2)
        marks.append(Area(*outline, cluster_style(cluster).colour, 0.9))
        ticks.append((top + len(values) / 2, str(cluster + 1)))
        top += len(values) + gap
    sampled = _sampled(len(found.values), survey.count)
    lowest = min(-0.1, found.values.min() - 0.03)
    return Figure(
        (*marks, ReferenceLine("x", found.mean, INK)),
        Axis("", (lowest, 1), zoomable=False, printed_label="Silhouette"),
        replace(_CLUSTERS, ticks=tuple(ticks[:: 1 + k // 15])),
        title=f"Mean silhouette: {found.mean:.3f}",
        caption=f"Near 1: well inside its cluster. Below 0: nearer another. {sampled}".strip(),
    )


def cross_table(groups: ColumnGroups, comparison: Agreement) -> Figure:
    counts = comparison.counts
    largest_first = np.argsort(-counts, axis=None)[: np.count_nonzero(counts)]
    y, x = np.unravel_index(largest_first, counts.shape)
    # A bar's length is the share of its group that lies in that cluster.
    lengths = 0.92 * counts[y, x] / counts.sum(axis=1)[y]
    colours = [cluster_style(cluster).colour for cluster in x.tolist()]
    marks: list[Mark] = [
        Bars(x - 0.46, x + 0.46, y - 0.44, y + 0.44, colours, opacity=0.15),
        Bars(x - 0.46, x - 0.46 + lengths, y - 0.44, y + 0.44, colours, opacity=0.55),
    ]
    if len(x) <= _MOST_LABELLED_CELLS:
        crowded = counts.shape[1] > 4
        texts = [_brief(count) if crowded else f"{count:,}" for count in counts[y, x].tolist()]
        marks.append(Labels(x, y, texts, scale=0.9 if crowded else 1, sparse=counts.shape[1] > 10))
    names = tuple(str(cluster + 1) for cluster in range(counts.shape[1]))
    return Figure(
        tuple(marks),
        Axis("Cluster", names=names, opposite=True, zoomable=len(names) > 12),
        Axis(
            names=groups.levels,
            inverted=True,
            zoomable=len(groups.levels) > 12,
            printed_label=groups.column,
        ),
    )


def _brief(count: int) -> str:
    return str(count) if count < 1000 else f"{count / 1000:.{count < 9950:d}f}k"


def counts_table(groups: ColumnGroups, comparison: Agreement) -> ResultTable:
    counts = (Column(f"Cluster {n}", counts) for n, counts in enumerate(comparison.counts.T, 1))
    return ResultTable((Column(groups.column, groups.levels), *counts))


def members(project: Project) -> Step[ResultTable]:
    """The cluster of each sample or feature. It is a step, since there may be a million."""
    own, found = project.data, clustering_steps.result(project)
    steps = data.table(own), data.roles(own), data.prepared(own), found
    return Step(_members, *steps, project.clustering.of_features)


def _members(
    loaded: Loaded, roles: Roles, prepared: Prepared, found: Clusters, of_features: bool
) -> ResultTable:
    columns = [
        Column("feature", prepared.names) if of_features else Column("row", prepared.rows + 1)
    ]
    if not of_features and (identifier := roles.identifier) is not None:
        names = [loaded.table.text(row, identifier) for row in prepared.rows.tolist()]
        columns.append(Column("sample", names))
    return ResultTable((*columns, Column("cluster", found.labels + 1)))

"""The steps behind the Heat map dock."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from mlstudio.analyses import data, ranking_steps
from mlstudio.analyses.clustering_steps import identities, sample_names
from mlstudio.analyses.step import Step
from mlstudio.core.clustering.heat_map import HeatMap, heat_map
from mlstudio.core.messages import Notice
from mlstudio.core.notices import NoticeKind
from mlstudio.core.parameters import Fixed
from mlstudio.core.preparation.overview import Measured
from mlstudio.core.statistics.ranked import Ranking
from mlstudio.core.table import Role
from mlstudio.project.project import Project
from mlstudio.readers.loaded import Loaded
from mlstudio.study.roles import Roles, sample_name

_GUESSED_TRACKS = 4
_GUESSED_LEVELS = 14  # Of all tracks but the outcome's, to keep the legend short.


def ordered(project: Project, selected: tuple[str, ...], tracks: tuple[str, ...]) -> Step[HeatMap]:
    settings, values = project.heat_map, project.heat_map.values
    chosen = tuple(values.items()), settings.added, project.seed
    rest = data.pictured_values(project.data), *chosen, *identities(project)
    if values["features"] == "ranked":
        step = Step(_of_ranked, ranking_steps.ranking(project), *rest)
    else:
        step = Step(_of_named, selected if values["features"] == "selected" else (), *rest)
    if project.data.without_batches:
        step = Step(_telling, step, data.batch_removal(project.data))
    if values["cluster_samples"] or not tracks:
        return step
    return Step(_sorted_by, step, data.table(project.data), tracks)


def names(project: Project, shown: Step[HeatMap]) -> Step[tuple[str, ...]]:
    """Of the samples, from left to right."""
    return Step(_names, data.table(project.data), data.roles(project.data), shown)


def track_columns(project: Project, loaded: Loaded, roles: Roles) -> tuple[str, ...]:
    """Unless they were chosen: the outcome, then the columns that put samples in a few groups."""
    table = loaded.table
    if project.heat_map.tracks is not None:
        return tuple(name for name in project.heat_map.tracks if name in table)
    kinds = (Role.BATCH, Role.BLOCK, Role.SUBJECT, Role.COVARIATE, Role.ANNOTATION, Role.FEATURE)
    candidates = sorted(
        (column for column in table.levels if roles.of_column[column] in kinds),
        key=lambda c: (table.names[c] not in loaded.added, kinds.index(roles.of_column[c]), c),
    )
    columns, room = roles.columns(Role.OUTCOME), _GUESSED_LEVELS
    for column in candidates:
        if len(columns) >= _GUESSED_TRACKS or room < 2:
            break
        codes = np.delete(table.values[:, column], roles.left_out)  # Not those of QC injections.
        levels = int(np.count_nonzero(np.bincount(codes[codes >= 0].astype(np.intp))))
        fits = 1 < levels <= min(room, table.row_count // 2)
        if fits and np.isnan(table.values[:, column]).mean() < 0.5:
            columns.append(column)
            room -= levels
    return tuple(table.names[column] for column in columns)


def _of_named(
    wanted: tuple[str, ...],
    measured: Measured,
    values: Fixed,
    added: tuple[str, ...],
    seed: int,
    loaded: Loaded,
    roles: Roles,
) -> HeatMap:
    name_of = partial(sample_name, loaded, roles)
    return heat_map(
        measured.x, measured.names, measured.rows, dict(values), wanted, added, seed, name_of
    )


def _of_ranked(ranked: Ranking, *rest: Any) -> HeatMap:
    shown = _of_named(ranked.names, *rest)
    if not ranked.uses_outcome:
        return shown
    compared = f" ({ranked.contrast})" if ranked.contrast and not ranked.classes else ""
    text = (
        f"{ranked.test}: these features differ most by outcome{compared}. Picked that way, even "
        "pure noise would show a pattern."
    )
    return replace(shown, notices=(*shown.notices, Notice(NoticeKind.RANKED_HEAT_MAP, text)))


def _telling(shown: HeatMap, notices: tuple[Notice, ...]) -> HeatMap:
    return replace(shown, notices=(*notices, *shown.notices))


def _sorted_by(shown: HeatMap, loaded: Loaded, tracks: tuple[str, ...]) -> HeatMap:
    table = loaded.table
    order = np.lexsort([table.values[shown.rows, table.position(name)] for name in tracks[::-1]])
    return replace(shown, values=shown.values.take(order, axis=1), rows=shown.rows[order])


def _names(loaded: Loaded, roles: Roles, shown: HeatMap) -> tuple[str, ...]:
    return sample_names(loaded, roles, shown.rows)

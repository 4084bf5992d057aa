"""The actions that only change settings, so that they work with or without a window."""

import shlex
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from mlstudio.core.messages import Notice, Reply, hinted
from mlstudio.core.notices import Action
from mlstudio.core.table import Kind, Role
from mlstudio.project.data import DataSettings
from mlstudio.project.options import options_of, with_options
from mlstudio.project.project import Project
from mlstudio.readers.source import Source


def _as_features(data: DataSettings, notice: Notice) -> DataSettings:
    return data.with_role(notice.columns, Role.FEATURE)


def _without_step(name: str, data: DataSettings, notice: Notice) -> DataSettings:
    return replace(data, preparation=replace(data.preparation, **{name: "none"}))  # type: ignore[arg-type]


def _without_batches(data: DataSettings, notice: Notice) -> DataSettings:
    roles = tuple(pair for pair in data.roles.roles if pair[1] not in (Role.BATCH, Role.ORDER))
    return data.with_roles(batch="", roles=roles)


ON_DATA: dict[Action, Callable[[DataSettings, Notice], DataSettings]] = {
    Action.USE_AS_FEATURE: _as_features,
    Action.USE_ANYWAY: _as_features,
    Action.NO_SUBJECTS: lambda data, notice: data.with_roles(subject=""),
    Action.NO_BATCHES: _without_batches,
    Action.KEEP_CONTROLS: lambda data, notice: data.with_roles(keep_controls=True),
    Action.IN_ADVANCE: lambda data, notice: data.with_roles(chosen_in_advance=True),
    Action.LEAVE_VALUES: partial(_without_step, "transform"),
    Action.LEAVE_LOADING: partial(_without_step, "normalise"),
}


def answered(project: Project, answer: Reply) -> Project:
    return with_options(project, "load", {answer.option: answer.value})


def with_flags(notice: Notice) -> str:
    """Its text, with the options that answer it or carry out its remedy."""
    text = hinted(notice.text, notice.about.hint)
    for answer in notice.answers:
        flag, value = options_of("load")[answer.option].flag, answer.value
        values = [value or "none"] if isinstance(value, str) else map("=".join, value)
        text += f" {answer.label}: {' '.join(shlex.join([flag, each]) for each in values)}."
    return text


def without_guard(data: DataSettings, notice: Notice) -> DataSettings:
    """A guard's first action switches it off."""
    actions = notice.about.actions
    return ON_DATA[actions[0]](data, notice) if actions else data


def _as_numbers(source: Source, notice: Notice) -> Source:
    kinds = (*source.cells.kinds, *((name, Kind.NUMBER) for name in notice.columns))
    return replace(source, cells=replace(source.cells, kinds=kinds))


def _unmerged(source: Source, notice: Notice) -> Source:
    cells = source.cells
    return replace(source, cells=replace(cells, unmerged=cells.unmerged + notice.columns))


def _reread(source: Source, notice: Notice, as_missing: bool = False) -> Source:
    cells, named = source.cells, notice.columns
    kept = tuple(name for name in cells.as_written if name not in named)
    missing = tuple(name for name in cells.as_missing if name not in named)
    kept, missing = (kept, missing + named) if as_missing else (kept + named, missing)
    return replace(source, cells=replace(cells, as_written=kept, as_missing=missing))


ON_SOURCE: dict[Action, Callable[[Source, Notice], Source]] = {
    Action.TURN_BACK: lambda source, notice: source.alone().corrected(turned=False),
    Action.READ_AS_NUMBERS: _as_numbers,
    Action.KEEP_APART: _unmerged,
    Action.KEEP_VALUE: _reread,
    Action.KEEP_CLASS: _reread,
    Action.KEEP_EMPTY: _reread,
    Action.TAKE_AS_MISSING: partial(_reread, as_missing=True),
}

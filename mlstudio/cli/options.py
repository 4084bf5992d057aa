"""Flags for the declared options, and the analysis that a command starts from."""

import argparse
import csv
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from mlstudio.analyses import data
from mlstudio.api.analysis import Analysis, Workspace
from mlstudio.api.loading import begin
from mlstudio.core.learners.catalogue import SEVERAL, choice_of, learner_called
from mlstudio.core.messages import InputError
from mlstudio.core.outcome import Task
from mlstudio.core.settings import Option, Typing
from mlstudio.core.table import Role, Table
from mlstudio.project.data import DataSettings
from mlstudio.project.files import refuse_overwriting
from mlstudio.project.options import PlacedOption, options_of, with_options, with_plain_settings
from mlstudio.project.project import Project
from mlstudio.readers.source import Source

# The title of each group of flags in --help, by the record that declares them.
_GROUPS = {
    "corrections": "layout (guessed unless given)",
    "cells": "layout (guessed unless given)",
    "sequences": "sequences",
    "rules": "work on the table",
    "preparation": "preparation",
}
_REPEATED = (Typing.REPEATED, Typing.COLUMNS, Typing.PAIRS)


def add_options(parser: argparse.ArgumentParser, options: Iterable[PlacedOption]) -> None:
    groups: dict[str, Any] = {"": parser}
    for placed in options:
        title = next((_GROUPS[part] for part in placed.place if part in _GROUPS), "")
        if title not in groups:
            groups[title] = parser.add_argument_group(title)
        option = placed.option
        how = {
            "action": "append" if option.form in _REPEATED else "store",
            "metavar": option.metavar,
        }
        groups[title].add_argument(
            placed.flag,
            dest=option.name,
            default=None,
            help=option.help.replace("%", "%%"),
            **{"action": "store_true"} if option.form is Typing.SWITCH else how,
        )


def given_options(
    arguments: argparse.Namespace, options: Iterable[PlacedOption], table: Table | None = None
) -> dict[str, Any]:
    """As the API takes them. The `table` settles whether “none” or a comma is part of a name."""
    typed = {each.option: getattr(arguments, each.option.name) for each in options}
    return {o.name: _as_keyword(o, text, table) for o, text in typed.items() if text is not None}


def _as_keyword(option: Option, typed: Any, table: Table | None) -> Any:
    if option.form is Typing.COLUMN:
        return "" if typed.lower() == "none" and not (table and typed in table) else typed
    if option.metavar.endswith("|none") and typed == ["none"] and not (table and "none" in table):
        return []
    if table and option.form is Typing.COLUMNS:
        # A name may itself hold commas: alone it needs nothing, in a list it needs quotes.
        lists = ([text] if text in table else next(csv.reader([text])) for text in typed)
        return [table.names[table.position(n)] for each in lists for n in each if n.strip()] or None
    if table and option.form is Typing.PAIRS:
        return dict(_pair(option, text, table) for text in typed)
    return typed


def _pair(option: Option, text: str, table: Table) -> tuple[str, str]:
    """A column's name and its value may themselves hold “=”."""
    if not (cuts := [at for at, letter in enumerate(text) if letter == "="]):
        raise InputError(f"--{option.name} takes {option.metavar}, as in smoker=no.")
    cut = next((at for at in cuts if text[:at] in table), cuts[0])
    return table.names[table.position(text[:cut])], text[cut + 1 :]


def reading_options(*records: str) -> list[PlacedOption]:
    """Those on how a file is read: of these records of its source, or else of all."""
    own = (each for each in options_of("load").values() if "source" in each.place)
    return [each for each in own if not records or each.place[2] in records]


def source_from(arguments: argparse.Namespace, options: Iterable[PlacedOption]) -> Source:
    source = Source.of(arguments.file, arguments.samples).against(arguments.negatives)
    given = given_options(arguments, options)
    return with_options(Project(DataSettings(source)), "load", given).data.source


def add_data_arguments(parser: argparse.ArgumentParser, *methods: str) -> None:
    """With the options of these further methods of the API."""
    add = parser.add_argument
    add("file", metavar="FILE", help="a table, workbook, FASTA or other data file")
    add("--samples", metavar="FILE", help="a sample sheet or label file to join")
    add("--negatives", metavar="FILE", help="a FASTA file of class negative; FILE holds positive")
    add_options(parser, (each for its in ("load", *methods) for each in options_of(its).values()))
    help = "any other setting, by its place in a project file: data.roles.numeric_outcome=true"
    add("--setting", metavar="PLACE=JSON", action="append", default=[], help=help)


def analysis_from(arguments: argparse.Namespace, as_features: Sequence[str] = ()) -> Analysis:
    workspace, source = Workspace(), source_from(arguments, reading_options())
    settings = _settings(arguments.setting)
    rules = (each for each in options_of("load").values() if "rules" in each.place)
    ruled = with_options(Project(DataSettings(source)), "load", given_options(arguments, rules))
    options = (each for each in options_of("load").values() if "source" not in each.place)
    own = with_plain_settings(ruled, settings).data
    given = given_options(arguments, options, workspace.ask(data.edited(own)).table)
    start = DataSettings(source).with_role(as_features, Role.FEATURE)
    analysis = begin(workspace, start, given, settings)
    refuse_outputs_over(analysis.project, arguments)
    return analysis


def refuse_outputs_over(settings: object, arguments: argparse.Namespace) -> None:
    """Before any work is done. Only files to be written are parsed as paths."""
    for given in vars(arguments).values():
        if isinstance(given, Path):
            refuse_overwriting(settings, given)


def options_for(method: str, arguments: argparse.Namespace, analysis: Analysis) -> dict[str, Any]:
    table = analysis.ask(data.edited(analysis.project.data)).table
    return given_options(arguments, options_of(method).values(), table)


def _settings(typed: Iterable[str]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for text in typed:
        place, _, value = text.partition("=")
        *records, name = place.strip().split(".")
        try:
            inner = settings
            for record in records:
                inner = inner.setdefault(record, {})
            inner[name] = json.loads(value)
        except (ValueError, TypeError, AttributeError, RecursionError):
            raise InputError(
                f"--setting {text} will not do. Give its place, and its value as JSON, with "
                'text in quotes: explore.colour="sex".'
            ) from None
    return settings


def with_set_parameters(
    keys: Iterable[str], settings: Iterable[str], task: Task
) -> dict[str, dict[str, str]]:
    """For each of these learners, the values that --set KEY.NAME=VALUE gives it."""
    own = {key: choice_of(key, {}, task).key for key in keys}
    found: dict[str, dict[str, str]] = {key: {} for key in own}
    for text in settings:
        target, equals, value = text.partition("=")
        typed, dot, name = target.strip().partition(".")
        if not (equals and dot):
            raise InputError(f"--set {text} lacks a part. Write it as in --set svm.cost=10.")
        learner = learner_called(typed, task).key
        if not (takers := [key for key in own if own[key] in (learner, *SEVERAL)]):
            raise InputError(
                f"--set {text} is for a learner that is not in use. Add --learner {typed}."
            )
        for key in takers:
            found[key][f"{learner}.{name}" if own[key] in SEVERAL else name] = value
    return found


def add_scheduler_argument(parser: argparse.ArgumentParser) -> None:
    help = "fit on this Dask cluster, which is sent your data: tcp://HOST:PORT"
    parser.add_argument("--scheduler", metavar="ADDRESS", help=help)

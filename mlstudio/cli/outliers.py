"""`mlstudio outliers`: the samples least like the others, with or without an outcome."""

import argparse
from dataclasses import replace
from pathlib import Path

from mlstudio.analyses import data, model_steps
from mlstudio.analyses.clustering_steps import sample_names
from mlstudio.cli.options import add_data_arguments, analysis_from, with_set_parameters
from mlstudio.cli.output import Output
from mlstudio.core.learners.catalogue import choice_of, values_of
from mlstudio.core.learners.one_class import SCREENING, SCREENS
from mlstudio.core.outcome import Task
from mlstudio.figures.models.tables import outlier_summary, outlier_table
from mlstudio.project.model import ModelSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)
    add, keys = parser.add_argument, [screen.key for screen in SCREENS]
    add("--learner", choices=keys, default=SCREENING.key, help="default: %(default)s")
    add("--set", metavar="KEY.NAME=VALUE", action="append", default=[], help="fix a parameter")
    add("--save", type=Path, metavar="PROJECT", help="write a project file, to screen new samples")


def run(arguments: argparse.Namespace) -> Output:
    analysis, key = analysis_from(arguments), arguments.learner
    values = with_set_parameters([key], arguments.set, Task.ONE_CLASS)[key]
    choice = choice_of(key, dict(SCREENING.fixed) | values, Task.ONE_CLASS)
    project, ask = replace(analysis.project, model=ModelSettings(choice)), analysis.ask
    found = ask(model_steps.outliers(project))
    if arguments.save:
        analysis.with_project(project).save(arguments.save)
    share = values_of(choice)["share"]
    count = int(found.flagged(share).sum())
    rows, oddness = found.rows[:count], found.oddness[:count]
    table, roles = ask(data.table(project.data)), ask(data.roles(project.data))
    named = sample_names(table, replace(roles, classes=()), rows)
    names = dict(zip(rows.tolist(), named, strict=True))
    flagged = [
        {"sample": name, "row": row + 1, "oddness": odd}
        for (row, name), odd in zip(names.items(), oddness, strict=True)
    ]
    result = outlier_table(replace(found, rows=rows, oddness=oddness), share, names.__getitem__)
    parts = (outlier_summary(found, share), result)
    return Output({"outliers": flagged}, parts, analysis.notices)

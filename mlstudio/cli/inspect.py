"""`mlstudio inspect`: how a file is understood."""

import argparse
from pathlib import Path

import numpy as np

from mlstudio.analyses import data
from mlstudio.cli.options import add_data_arguments, analysis_from
from mlstudio.cli.output import Output
from mlstudio.core.dataset import Dataset
from mlstudio.core.measurement import TITLES
from mlstudio.core.messages import counted, listed
from mlstudio.core.table import Table
from mlstudio.export.table_file import write_prepared, write_samples
from mlstudio.figures.result_table import Column, ResultTable
from mlstudio.study.editing.suspects import summary
from mlstudio.study.new_samples import names_of
from mlstudio.study.roles import Roles

_MOST_LISTED = 40


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)
    help = "write the table as it was understood"
    parser.add_argument("--out", metavar="CLEAN.csv", type=Path, help=help)
    help = "write the filtered, transformed and normalised values"
    parser.add_argument("--prepared", metavar="VALUES.csv", type=Path, help=help)


def run(arguments: argparse.Namespace) -> Output:
    analysis = analysis_from(arguments)
    project, ask = analysis.project, analysis.ask
    loaded = ask(data.table(project.data))
    roles = ask(data.roles(project.data))
    dataset = ask(data.dataset(project.data))
    if arguments.out:
        write_samples(loaded, None, arguments.out)
    if arguments.prepared:
        write_prepared(ask(data.measured(project.data)), loaded, roles, arguments.prepared)
    classes, missing = _classes(dataset), int(np.isnan(dataset.features.values).sum())
    subjects = len(np.unique(dataset.subjects.codes)) if dataset.subjects else None
    study = ask(data.described(project.data))
    features = list(dataset.features.names)
    names = list(names_of(loaded, loaded, roles).take(dataset.rows))
    fields = {
        "samples": len(dataset.rows),
        "sample_names": names,
        "features": features,
        "target": dataset.outcome.name if dataset.outcome else None,
        "classes": classes,
        "subjects": subjects,
        "measured": str(dataset.features.measured),
        "units": study.units,
        "blocks": study.blocks,
        "covariates": study.covariates,
        "time": study.time,
        "study": str(study),
        "missing": missing,
        "turned": loaded.turned,
    }
    lines = [
        str(study),
        f"{counted(len(dataset.rows), 'sample')}, {counted(len(features), 'feature')},"
        f" {counted(missing, 'missing cell')}",
        f"Samples: {listed(names)}",
        f"Features: {listed(features)}",
        f"Measured: {TITLES[dataset.features.measured]}",
        f"Outcome: {fields['target'] or 'none'}",
        *(f"  {name}: {count:,}" for name, count in classes.items()),
        *([f"Subjects: {subjects:,}"] if subjects else []),
    ]
    parts: list[str | ResultTable] = ["\n".join(lines), _columns(loaded.table, roles)]
    if (more := len(loaded.table.names) - _MOST_LISTED) > 0:
        parts.append(f"… and {counted(more, 'more column')}")
    return Output(
        fields, parts, [*analysis.notices, *summary(ask(data.suspect_values(project.data)))]
    )


def _classes(dataset: Dataset) -> dict[str, int]:
    if not (outcome := dataset.outcome) or not outcome.classes:
        return {}
    codes = outcome.values[~np.isnan(outcome.values)].astype(int)
    counts = np.bincount(codes, minlength=len(outcome.classes))
    return dict(zip(outcome.classes, counts.tolist(), strict=True))


def _columns(table: Table, roles: Roles) -> ResultTable:
    first = slice(_MOST_LISTED)
    return ResultTable(
        (
            Column("Column", table.names[first]),
            Column("Type", table.kinds[first]),
            Column("Role", roles.of_column[first]),
            Column("Missing", np.isnan(table.values[:, first]).sum(axis=0)),
        )
    )

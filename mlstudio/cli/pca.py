"""`mlstudio pca`."""

import argparse

from mlstudio.cli.options import add_data_arguments, analysis_from
from mlstudio.cli.output import Output
from mlstudio.figures.result_table import Column, ResultTable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)


def run(arguments: argparse.Namespace) -> Output:
    found = analysis_from(arguments).pca()
    ratio, deviations = found.variance_ratio, found.standard_deviations
    count = found.scores.shape[1]
    result = ResultTable(
        (
            Column("Component", [f"PC{number + 1}" for number in range(count)]),
            Column("Standard deviation", deviations[:count], format=".4g"),
            Column("Share of variance", ratio[:count], format=".1%"),
            Column("Cumulative", ratio.cumsum()[:count], format=".1%"),
        )
    )
    fields = {"variance_ratio": ratio, "standard_deviations": deviations}
    return Output(fields, [result], found.notices)

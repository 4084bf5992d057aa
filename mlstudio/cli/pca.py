"""`mlstudio pca`."""

import argparse

from mlstudio.cli.data_options import Cache, add_data_arguments, data_notices, project_from
from mlstudio.cli.output import Output
from mlstudio.figures.listing import Column, Listing
from mlstudio.project import data, explore
from mlstudio.project.step import compute


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)


def run(arguments: argparse.Namespace) -> Output:
    cache: Cache = {}
    project = project_from(arguments, cache)
    pca = compute(explore.components(project.data), cache)
    prepared = compute(data.prepared(project.data), cache)
    ratio, deviations = pca.variance_ratio, pca.variances**0.5
    shown = slice(pca.count)
    listing = Listing(
        (
            Column("Component", [f"PC{number + 1}" for number in range(pca.count)]),
            Column("Standard deviation", deviations[shown], format=".4g"),
            Column("Share of variance", ratio[shown], format=".1%"),
            Column("Cumulative", ratio.cumsum()[shown], format=".1%"),
        )
    )
    fields = {"variance_ratio": ratio, "standard_deviations": deviations}
    return Output(fields, [listing], [*data_notices(project, cache), *prepared.notices])

"""`mlstudio cluster`: group the samples, or the features."""

import argparse
from pathlib import Path

import numpy as np

from mlstudio.analyses import clustering_steps as steps
from mlstudio.analyses import data
from mlstudio.analyses.step import Ask
from mlstudio.api.analysis import Analysis
from mlstudio.cli.options import add_data_arguments, analysis_from, options_for
from mlstudio.cli.output import Output
from mlstudio.core.clustering.clusters import Clusters
from mlstudio.core.clustering.comparison import compare
from mlstudio.core.clustering.methods import METHODS, Hierarchical, Iterative
from mlstudio.core.messages import InputError, Notice, counted
from mlstudio.core.notices import NoticeKind
from mlstudio.core.parameters import Choice, Flag, Parameter
from mlstudio.export.table_file import write_result_table
from mlstudio.figures.clustering.evidence import counts_table, members, tendency
from mlstudio.figures.result_table import Column, ResultTable
from mlstudio.project.clustering import METHOD_PARAMETERS
from mlstudio.project.options import with_options
from mlstudio.project.project import Project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser, "cluster")
    add = parser.add_argument
    add("--method", metavar="|".join(METHODS), help="default: kmeans")
    for name, parameter in METHOD_PARAMETERS.items():
        add(_option(name), metavar=_metavar(parameter), help=parameter.help)
    parser.epilog = "--compare also takes COL, the cross-table’s column; default: the outcome."
    add("--choose-k", type=int, metavar="MOST", help="add the elbow and silhouettes up to this k")
    add("--out", type=Path, metavar="FILE.csv", help="write the cluster of each sample or feature")


def run(arguments: argparse.Namespace) -> Output:
    analysis, column = _analysis_and_column(arguments)
    typed = {n: value for n in METHOD_PARAMETERS if (value := getattr(arguments, n)) is not None}
    options = options_for("cluster", arguments, analysis)
    analysis = analysis.with_clusters(arguments.method, **typed, **options)
    project, ask = analysis.project, analysis.ask
    if project.clustering.of_features and column:
        raise InputError("Columns describe samples, so --compare cannot go with --of features.")
    notices, found = analysis.cluster().notices, ask(steps.result(project))
    sections = [_summary(project, found, arguments.choose_k is not None, ask)]
    if not project.clustering.of_features:
        sections.append(_comparison(project, found, column, ask))
    if arguments.choose_k is not None:
        sections.append(_choice(project, arguments.choose_k, ask))
    if arguments.out:
        write_result_table(ask(members(project)), arguments.out)
    return Output(
        {key: value for section in sections for key, value in section.fields.items()},
        [part for section in sections for part in section.parts],
        [*notices, *sections[0].notices],
    )


def _analysis_and_column(arguments: argparse.Namespace) -> tuple[Analysis, str | None]:
    """--compare names the cross-table's column, or else two classes as in other commands."""
    whole = analysis_from(argparse.Namespace(**vars(arguments) | {"compare": None}))
    typed = arguments.compare
    if not typed or "," not in typed or typed in whole.ask(data.table(whole.project.data)).table:
        return whole, typed
    return whole.with_project(with_options(whole.project, "load", {"compare": typed})), None


def _option(name: str) -> str:
    return f"-{name}" if len(name) == 1 else f"--{name}"


def _metavar(parameter: Parameter) -> str:
    if isinstance(parameter, Choice):
        return "|".join(key for key, _ in parameter.options)
    return "yes|no" if isinstance(parameter, Flag) else "N"


def _summary(project: Project, found: Clusters, chooses: bool, ask: Ask) -> Output:
    method, survey = project.clustering.method, ask(steps.survey(project))
    silhouettes = ask(steps.silhouettes(project))
    numbers, by_cluster = np.arange(found.k) + 1, silhouettes.by_cluster(found.k)
    fields = {
        "method": method.key,
        "parameters": project.clustering.values,
        "sizes": np.sort(found.sizes)[::-1],
        "clusters": [
            {"cluster": number, "size": size, "silhouette": silhouette}
            for number, size, silhouette in zip(numbers, found.sizes, by_cluster, strict=True)
        ],
        "silhouette": silhouettes.mean,
    }
    lines = [
        f"{method.title}: {counted(found.k, 'cluster')} of {counted(survey.count, survey.noun)}"
    ]
    if isinstance(method, Iterative) and found.history:
        fields[method.objective_key] = objective = found.history.frames[-1].objective
        lines.append(f"{method.objective}: {objective:,.7g}")
    if isinstance(method, Hierarchical):
        fields["heights"] = heights = ask(steps.tree(project)).heights
        lines.append(f"Last merges at: {', '.join(f'{height:.5g}' for height in heights[-5:])}")
    if found.k > 1:
        lines.append(f"Mean silhouette: {silhouettes.mean:.3f}")
    notices = []
    if (measured := len(silhouettes.values)) < survey.count:
        what = "Silhouettes and the choice of k are" if chooses else "Silhouettes are"
        text = f"{what} measured on a random {measured:,} of the {survey.count:,} {survey.noun}s."
        notices.append(Notice(NoticeKind.SAMPLED, text))
    columns = (
        Column("Cluster", numbers),
        Column("Size", found.sizes),
        Column("Silhouette", by_cluster, format=".3f"),
    )
    return Output(fields, ["\n".join(lines), ResultTable(columns)], notices)


def _comparison(project: Project, found: Clusters, column: str | None, ask: Ask) -> Output:
    loaded = ask(data.table(project.data))
    roles = ask(data.roles(project.data))
    column = column or steps.compared_column(project, loaded, roles)
    if not column:
        return Output({}, [])
    groups = ask(steps.groups(project, column))
    comparison = compare(found.labels, found.k, groups)
    fields = {
        "column": groups.column,
        "groups": groups.levels,
        "counts": comparison.counts,
        "adjusted_rand": comparison.adjusted_rand,
    }
    table = counts_table(groups, comparison)
    return Output(
        {"comparison": fields}, [table, f"Adjusted Rand index: {comparison.adjusted_rand:.3f}"]
    )


def _choice(project: Project, most: int, ask: Ask) -> Output:
    if most < 2:
        raise InputError("--choose-k takes the largest number of clusters to try: 2 or more.")
    sweep = ask(steps.sweep(project, most))
    counts, stability = np.arange(len(sweep.values)) + 1, ask(steps.stability(project))
    fields = {
        "k": counts,
        "elbow": sweep.values,
        "silhouette": sweep.silhouettes,
        "best": sweep.best,
        "p": sweep.p,
        "stability": stability,
    }
    columns = (
        Column("k", counts),
        Column(sweep.criterion, sweep.values, format=",.7g"),
        Column("Mean silhouette", sweep.silhouettes, format=".3f"),
    )
    best = f"Best: {sweep.best} clusters." if sweep.best > 1 else "No clusters."
    stable = f"Stability of the clusters above: {', '.join(f'{each:.2f}' for each in stability)}"
    return Output(
        {"choose_k": fields}, [ResultTable(columns), f"{best} {tendency(sweep)}\n{stable}"]
    )

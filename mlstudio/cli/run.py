"""`mlstudio run`: rerun a saved project and write its report."""

import argparse
from pathlib import Path
from typing import Any

from mlstudio.api.loading import reopen
from mlstudio.cli.options import add_scheduler_argument
from mlstudio.cli.output import Output
from mlstudio.export.report.data_methods import cautions
from mlstudio.export.report.findings import gather
from mlstudio.export.report.page import write_report
from mlstudio.export.report.sections import methods
from mlstudio.export.results import Scores
from mlstudio.figures.evaluation import wording
from mlstudio.jobs.cluster import on_cluster
from mlstudio.project.files import refuse_overwriting
from mlstudio.readers.source import Source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("project", metavar="PROJECT", help="saved by the window, or by `evaluate --save`")
    add("--report", type=Path, metavar="OUT.html", help="write the report; else print its methods")
    add("--figure", type=Path, metavar="OUT.pdf", help="write the kept figures as one, lettered")
    add_scheduler_argument(parser)


def run(arguments: argparse.Namespace) -> Output:
    with on_cluster(arguments.scheduler):
        analysis, notices = reopen(arguments.project, whole=True)
        if path := arguments.report:
            refuse_overwriting((analysis.project, Source.of(arguments.project)), path)
        if arguments.figure:
            analysis.save_figure(arguments.figure)
        findings = gather(analysis.project, analysis.ask)
    paragraphs, parts = methods(findings), []
    fields: dict[str, Any] = {"report": path and str(path), "methods": "\n\n".join(paragraphs)}
    if path:
        write_report(findings, path, notices)
    if judged := findings.judged:
        settings = analysis.project.evaluation
        fields["models"] = [Scores.of(judged.found, settings, judged.point).fields]
        parts.append(wording.summary(judged.found))
    parts += [f"Wrote {path}"] if path else paragraphs
    return Output(fields, parts, [*notices, *cautions(findings)])

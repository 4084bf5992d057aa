"""`mlstudio rank`: the features that go with the outcome, best first."""

import argparse
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from mlstudio.analyses import data
from mlstudio.analyses.ranking_steps import ranking, search
from mlstudio.api.analysis import Analysis
from mlstudio.api.results import ENDS
from mlstudio.cli.options import add_data_arguments, analysis_from, options_for
from mlstudio.cli.output import Output
from mlstudio.core.evaluation.selection import Selection
from mlstudio.core.evaluation.wrappers import WRAPPERS
from mlstudio.core.learners.catalogue import learner_called
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.core.messages import InputError
from mlstudio.core.statistics.filters import FILTERS, filter_called
from mlstudio.export.table_file import write_result_table
from mlstudio.figures.ranking import annotated, ranking_table, search_table, summary
from mlstudio.figures.result_table import ResultTable
from mlstudio.project.ranking import RankingSettings

_PRINTED = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser, "rank")
    add = parser.add_argument
    add("--score", metavar="|".join((*FILTERS, *WRAPPERS)), help="default: moderated")
    add("--against", metavar="CLASS|rest", help="test the positive class against just this")
    add("--top", type=int, metavar="N", help="give only the first N; a search stops there")
    add("--learner", metavar="KEY", help="what forward and backward search with; default: lda")
    add("--out", type=Path, metavar="FILE.csv", help="write the table")


def run(arguments: argparse.Namespace) -> Output:
    key = arguments.score and filter_called(arguments.score, tuple(WRAPPERS))
    if arguments.top is not None and arguments.top < 1:
        raise InputError("--top takes a number of features: 1 or more.")
    if arguments.learner and key not in WRAPPERS:
        raise InputError("--learner goes only with --score forward or --score backward.")
    if key in WRAPPERS and (arguments.against or arguments.trend or arguments.interaction):
        raise InputError(
            "A search uses all classes, so --against, --trend and --interaction do not go with it."
        )
    if arguments.against and arguments.trend:
        raise InputError("A trend runs over all classes, so --against does not go with it.")
    analysis = analysis_from(arguments)
    output, result, whole = (_search if key in WRAPPERS else _filter)(analysis, key, arguments)
    if arguments.out:
        work = analysis.ask(data.table(analysis.project.data)).work
        write_result_table(annotated(whole, work), arguments.out)
    parts = [*output.parts, printed := result.first(arguments.top or _PRINTED)]
    if more := len(result) - len(printed):
        parts.append(f"{more:,} more: use --top, --out or --json.")
    return replace(output, parts=parts)


def _filter(
    analysis: Analysis, key: str | None, arguments: argparse.Namespace
) -> tuple[Output, ResultTable, ResultTable]:
    options = options_for("rank", arguments, analysis)
    analysis = analysis.with_ranking(key, against=arguments.against, **options)
    found, columns = analysis.ask(ranking(analysis.project)), analysis.rank()
    lists = (its.tolist() if isinstance(its, np.ndarray) else its for its in columns.values())
    lines = islice(zip(*lists, strict=True), arguments.top if arguments.json else 0)
    fields = {
        "test": found.test,
        "effect": f"{found.effect_title}, {found.contrast}" if found.uses_outcome else None,
        "ranking": [_entry(dict(zip(columns, line, strict=True))) for line in lines],
    }
    brief, whole = (ranking_table(found, brief=it).first(arguments.top) for it in (True, False))
    return Output(fields, [summary(found, analysis.project.ranking)], columns.notices), brief, whole


def _entry(line: dict[str, Any]) -> dict[str, Any]:
    ends = [line.pop(name) for name in ENDS if name in line]
    return line | {"effect_interval": ends if np.isfinite(ends).all() else None} if ends else line


def _search(
    analysis: Analysis, key: str, arguments: argparse.Namespace
) -> tuple[Output, ResultTable, ResultTable]:
    learner = LearnerChoice(learner_called(arguments.learner).key) if arguments.learner else None
    rule = Selection(key, arguments.top or RankingSettings.search.count, learner)
    found = analysis.ask(search(analysis.project, rule))
    # Best first means in the order of the search: what was added first, or removed last.
    lines = enumerate(zip(found.names[: arguments.top], found.errors, strict=False))
    fields = {
        "kept": found.names[: found.kept],
        "ranking": [
            {"feature": name, "score": len(found.names) - at, "error": error}
            for at, (name, error) in lines
        ],
    }
    text = f"{found.learner} does best with the first {found.kept}."
    notices = *analysis.notices, *found.notices
    result = search_table(found).first(arguments.top)
    return Output(fields, [text], notices), result, result

"""`mlstudio evaluate`: score learners and markers on samples that they have not seen."""

import argparse
from pathlib import Path

from mlstudio.analyses import data, tried
from mlstudio.analyses import evaluation_steps as steps
from mlstudio.api.analysis import Analysis
from mlstudio.cli.options import (
    add_data_arguments,
    add_scheduler_argument,
    analysis_from,
    options_for,
    refuse_outputs_over,
    with_set_parameters,
)
from mlstudio.cli.output import Output
from mlstudio.core.evaluation.folds import outcome_of
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.core.learners.logistic import LOGISTIC
from mlstudio.core.messages import InputError
from mlstudio.core.notices import NoticeKind
from mlstudio.export.results import Comparison, baseline_fields
from mlstudio.figures.evaluation import tables, use
from mlstudio.jobs.cluster import on_cluster
from mlstudio.project.evaluation import EvaluationSettings
from mlstudio.project.options import with_options
from mlstudio.project.project import Project
from mlstudio.readers.source import Source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser, "with_model", "evaluate")
    add = parser.add_argument
    # One list for both keeps the order in which they were asked for.
    help = "a key from `mlstudio learners`, or auto to choose in inner folds (repeatable)"
    add("--learner", metavar="KEY", dest="entries", action="append", type=LearnerChoice, help=help)
    help = "judge this column as a marker, in the direction that training shows (repeatable)"
    add("--score", metavar="COL", dest="entries", action="append", help=help)
    help = "fix a parameter, such as svm.cost=10 (repeatable)"
    add("--set", metavar="KEY.NAME=VALUE", action="append", default=[], help=help)
    add("--open-test", action="store_true", help="score the split's test set")
    add("--test", metavar="FILE", help="train on all samples and score this file")
    add("--test-samples", metavar="FILE", help="the test file's sample sheet, if it has its own")
    add("--test-negatives", metavar="FILE", help="as --negatives, for a FASTA test file")
    add("--naive", action="store_true", help="also give the score without each guard that acted")
    add("--explain", action="store_true", help="add the importance of features, and coefficients")
    help = "write a project file, with the first learner as its model"
    add("--save", type=Path, metavar="PROJECT", help=help)
    help = "write a workbook in which the first learner predicts by live formulas"
    add("--calculator", type=Path, metavar="FILE.xlsx", help=help)
    add_scheduler_argument(parser)


def run(arguments: argparse.Namespace) -> Output:
    with on_cluster(arguments.scheduler):
        return _evaluated(arguments)


def _evaluated(arguments: argparse.Namespace) -> Output:
    asked = arguments.entries or []
    # No guess may take a marker for the outcome, or set the only feature aside.
    markers = asked if all(isinstance(entry, str) for entry in asked) else []
    analysis = analysis_from(arguments, as_features=markers)
    models = _models(analysis, arguments)
    refuse_outputs_over(models[0].project, arguments)  # It may have a test file by now.
    options, ask = options_for("evaluate", arguments, analysis), analysis.ask
    for project in (m.project for m in models if not isinstance(m.project.evaluation.entry, str)):
        # A later learner that is past its limit is refused before the first one is fitted.
        ask(steps.recipe(project)).check_size(
            ask(steps.judged_dataset(project)), ask(steps.folds(project))
        )
    scores = [
        m.evaluate(naive=arguments.naive, explain=arguments.explain, **options) for m in models
    ]
    assessments = [steps.assessment(model.project) for model in models]
    found, parts = list(map(ask, assessments)), [part for each in scores for part in each.parts]
    best = None
    if len(models) > 1:
        p = ask(steps.paired_p_values(models[0].project, assessments))
        parts.append(tables.comparison(found, [each.title for each in found], p))
        for at in range(1, len(scores)):
            scores[at] = scores[at].adding({"p_against_first": p[at]})
        comparison = Comparison(tried.compare([each.project for each in models], ask))
        if best := comparison.best:
            parts.append(use.picking_text(comparison.tried))
            best["index"] = found.index(comparison.tried.found[best["index"]])
    if arguments.calculator:
        analysis.with_project(_compared(models)).save_calculator(arguments.calculator)
    if arguments.save:
        project = with_options(_compared(models), "evaluate", options)
        rounds = project.evaluation.permutations or EvaluationSettings.permutations
        analysis.with_project(steps.with_settings(project, permutations=rounds)).save(
            arguments.save
        )
    fields = {"models": [each.fields for each in scores], "baseline": baseline_fields(found[0])}
    notices = [n for each in scores for n in each.notices if n.kind is not NoticeKind.TRIED_MANY]
    return Output(fields | ({"best": best} if best else {}), parts, notices)


def _models(analysis: Analysis, arguments: argparse.Namespace) -> list[Analysis]:
    project, options = analysis.project, options_for("with_model", arguments, analysis)
    kind = outcome_of(analysis.ask(data.dataset(project.data))).kind
    options |= {"test": _test_file(arguments), "open_test": arguments.open_test}
    if not (arguments.entries or arguments.set):
        return [analysis.with_model(**options)]
    usual = project.model.learner_for(kind)
    if any(text.strip().lower().startswith(f"{LOGISTIC.key}.") for text in arguments.set):
        usual = LearnerChoice(LOGISTIC.key)  # Once the default, so scripts may not name it.
    entries = arguments.entries or [usual]
    keys = (entry.key for entry in entries if isinstance(entry, LearnerChoice))
    values = with_set_parameters(keys, arguments.set, kind.task)
    return [
        analysis.with_model(marker=entry, **options)
        if isinstance(entry, str)
        else analysis.with_model(entry.key, dict(entry.fixed) | values[entry.key], **options)
        for entry in entries
    ]


def _test_file(arguments: argparse.Namespace) -> Source | None:
    if arguments.test:
        return Source.of(arguments.test, arguments.test_samples).against(arguments.test_negatives)
    if arguments.test_samples or arguments.test_negatives:
        option = "--test-samples" if arguments.test_samples else "--test-negatives"
        raise InputError(f"{option} goes with a test file. Name that file with --test.")
    return None


def _compared(models: list[Analysis]) -> Project:
    """The first learner becomes the model that the window shows, and the rest are compared."""
    projects = [model.project for model in models]
    kind = models[0].ask(data.roles(projects[0].data)).kind
    asked = [each.evaluation.entry or each.model.learner_for(kind) for each in projects]
    first = next((at for at, entry in enumerate(asked) if not isinstance(entry, str)), 0)
    others = (*projects[first].evaluation.compared, *asked[:first], *asked[first + 1 :])
    return steps.with_settings(projects[first], compared=others)

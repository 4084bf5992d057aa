"""`mlstudio predict`: apply a saved project's model to new samples."""

import argparse
from pathlib import Path
from typing import Any

from mlstudio.api.loading import reopen
from mlstudio.api.results import Prediction
from mlstudio.cli.options import add_options, reading_options, refuse_outputs_over, source_from
from mlstudio.cli.output import Output
from mlstudio.core.messages import InputError
from mlstudio.core.notices import NoticeKind
from mlstudio.export.results import ALWAYS, push_fields
from mlstudio.export.table_file import write_result_table
from mlstudio.figures import predictions as shown
from mlstudio.figures.evaluation import use
from mlstudio.figures.result_table import ResultTable
from mlstudio.readers.source import Source

_LAYOUT = reading_options("corrections", "cells")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("project", metavar="PROJECT", help="saved by the window, or by `evaluate --save`")
    add("file", metavar="FILE", nargs="?", help="the new samples")
    help = "in place of a file, a value of one new sample (repeatable)"
    add("--value", metavar="COL=VALUE", action="append", default=[], help=help)
    add("--explain", action="store_true", help="add which features pushed each prediction")
    help = "write a workbook that predicts by live formulas, filled in with these samples"
    add("--calculator", type=Path, metavar="FILE.xlsx", help=help)
    add("--samples", metavar="FILE", help="their sample sheet, if they have their own")
    add("--negatives", metavar="FILE", help="a FASTA file of known negatives; FILE holds positives")
    add("--out", type=Path, metavar="FILE.csv", help="write the predictions, as CSV or xlsx")
    add("--any-scale", action="store_true", help="predict even if the scale seems to differ")
    add_options(parser, _LAYOUT)


def run(arguments: argparse.Namespace) -> Output:
    if bool(arguments.file) == bool(arguments.value):
        raise InputError("Give a file of new samples, or one sample’s values as in --value age=63.")
    new = source_from(arguments, _LAYOUT) if arguments.file else dict(map(_pair, arguments.value))
    analysis, notices = reopen(arguments.project)
    refuse_outputs_over((analysis.project, new, Source.of(arguments.project)), arguments)
    prediction = analysis.predict(new, any_scale=True)
    found, settings = prediction.found, analysis.project.evaluation
    if found.other_scale and not arguments.any_scale:
        raise InputError(f"{found.other_scale} If they really are so, add --any-scale.")
    fields: dict[str, Any] = {
        "learner": found.answers.key,
        "predictions": _objects(prediction) if arguments.json else [],
        "direction": prediction.direction,
    }
    parts: list[str | ResultTable] = [f"{shown.provenance(found)}\n{shown.summary(found)}"]
    result = shown.prediction_table(found, prediction.verified)
    if arguments.out:
        write_result_table(result, arguments.out)
    else:
        parts.append(result)
    if arguments.explain:
        traced = prediction.traced(tuple(range(len(found.samples))))
        parts.append(use.push_table(traced, prediction.samples))
        for entry, its in zip(fields["predictions"], traced, strict=False):
            entry["pushes"] = push_fields(its)
    if arguments.calculator:
        analysis.save_calculator(arguments.calculator, new)
    if (judged := prediction.verified.assessment) and prediction.evaluation:
        fields["evaluation"] = {**dict.fromkeys(ALWAYS), **prediction.evaluation.fields}
        parts.append(shown.score_text(judged))
        parts += shown.score_tables(judged, settings.beta, settings.prevalence)
    notices = [each for each in notices if each.kind is not NoticeKind.RANKING_CORRECTED]
    return Output(fields, parts, [*notices, *prediction.notices])


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--value {text} lacks a part. Write it as in --value age=63.")
    return name.strip(), value


def _objects(prediction: Prediction) -> list[dict[str, Any]]:
    classes, scores = prediction.found.classes, prediction.found.scores.tolist()
    lines = zip(prediction.samples, prediction.predicted, scores, prediction.unlike, strict=True)
    return [
        {"sample": sample, "predicted": None if call == "" else call, "unlike": mark or None}
        | ({"scores": dict(zip(classes, own, strict=True))} if classes else {})
        for sample, call, own, mark in lines
    ]

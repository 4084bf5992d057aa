"""The facts that the DOME recommendations ask of supervised learning in biology."""

import numpy as np

from mlstudio.core.evaluation.folds import outcome_of
from mlstudio.core.messages import counted, prose
from mlstudio.export.report import data_methods, model_methods, new_samples
from mlstudio.export.report.blocks import Block, Facts, Paragraph, TableBlock
from mlstudio.export.report.data_methods import cautions
from mlstudio.export.report.findings import Findings, Judged
from mlstudio.figures.evaluation import wording
from mlstudio.figures.result_table import Column, ResultTable

_MOST_FOLDS_LISTED = 20
_LINEAR = "Linear: its largest coefficients are shown above."
_ABOUT = (
    "What the DOME recommendations (data, optimisation, model, evaluation) ask a paper on machine "
    "learning in biology to state."
)


def dome(findings: Findings, judged: Judged) -> list[Block]:
    settings, found = findings.project.evaluation, judged.found
    related = [] if judged.dataset.subjects else ["Every sample was taken as independent."]
    independence = [*related, *model_methods.independence(judged, settings)]
    independence += [notice.text for notice in cautions(findings)]
    data = (
        ("Samples", prose(*data_methods.samples(findings))),
        ("Splits", prose(*model_methods.splits(judged, settings))),
        ("Independence", prose(*independence)),
        ("New samples", prose(*new_samples.methods(new)) if (new := findings.predicted) else ""),
    )
    encoding = findings.prepared.methods
    optimisation = (
        ("Algorithm", model_methods.model(judged)),
        ("Encoding", prose(*encoding) if model_methods.uses_features(judged) else ""),
        ("Features", _features(findings, judged)),
        ("Tuning", model_methods.tuning(judged)),
    )
    model = (
        ("Output", model_methods.threshold(judged.point, settings) or "A number for each sample."),
        ("Interpretability", _LINEAR if "coefficients" in judged.views else ""),
        ("Software", data_methods.software(findings)),
    )
    evaluation = (
        ("Measures", prose(*model_methods.measures(judged))),
        ("Baselines", prose(*model_methods.baselines(judged))),
        ("Intervals", f"{wording.scored(found)}. {model_methods.intervals(judged)}"),
    )
    left = (
        "Only the authors can add where the data came from, where the data and the project file "
        "are deposited, and which other analyses were tried before this one."
    )
    return [
        Paragraph(_ABOUT, "muted"),
        Facts(data, "Data"),
        *_folds(judged),
        Facts(optimisation, "Optimisation"),
        Facts(model, "Model"),
        Facts(evaluation, "Evaluation"),
        Paragraph(left, "muted"),
    ]


def _features(findings: Findings, judged: Judged) -> str:
    if not model_methods.uses_features(judged):
        return ""
    samples, width = findings.prepared.x.shape
    sizes = f"{counted(width, 'prepared feature')} for {counted(samples, 'sample')}."
    return f"{sizes} {model_methods.selection(judged) or 'The model was given all of them.'}"


def _folds(judged: Judged) -> list[Block]:
    if judged.folds.count > _MOST_FOLDS_LISTED:
        return []
    outcome, folds = outcome_of(judged.dataset), judged.folds
    dealt = [folds.fold(number) for number in range(folds.count)]
    columns = [Column("Fold", np.arange(len(dealt)) + 1)] if folds.count > 1 else []
    for title, parts in (
        ("Training", [f.train for f in dealt]),
        ("Held out", [f.test for f in dealt]),
    ):
        ys = [outcome.values[part] for part in parts]
        columns.append(Column(title, np.array([np.count_nonzero(~np.isnan(y)) for y in ys])))
        if outcome.classes:
            positives = np.array([np.count_nonzero(y == outcome.positive) for y in ys])
            columns.append(Column("of them positive", positives))
    repeat = " in the first repeat" if len(folds.assignment) > 1 else ""
    caption = f"The number of samples with an outcome in each set{repeat}."
    return [TableBlock(caption, ResultTable(tuple(columns)))]

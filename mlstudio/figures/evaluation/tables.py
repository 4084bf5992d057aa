"""Scores as tables, for the window and the command line."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple
from functools import partial

import numpy as np

from mlstudio.analyses.questions import Supposed
from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.evaluation.assessment import Assessment, ClassAssessment
from mlstudio.core.evaluation.confounders import Confounder
from mlstudio.core.evaluation.operating_point import OperatingPoint
from mlstudio.core.outcome import QUANTITY
from mlstudio.core.statistics.estimate import Estimate
from mlstudio.figures.evaluation import wording
from mlstudio.figures.result_table import Column, ResultTable, intervals, worded

MOST_MISTAKES = 1000


def rate_estimates(
    point: OperatingPoint, beta: float, prevalence: float | None
) -> dict[str, Estimate]:
    found = point.found.evidence.estimates(point.counts, beta, prevalence)
    found["average_precision"] = point.found.average_precision
    return {name: found[name] for name in wording.RATES}


def rate_table(
    estimates: Mapping[str, Estimate], beta: float, prevalence: float | None
) -> ResultTable:
    titles = [wording.rate_title(name, beta, prevalence) for name in estimates]
    return _score_table(titles, list(estimates.values()), share=True)


def rates_at(point: OperatingPoint, beta: float, prevalence: float | None) -> ResultTable:
    return rate_table(rate_estimates(point, beta, prevalence), beta, prevalence)


def error_table(found: Assessment) -> ResultTable:
    """Where there is no threshold. The root of a squared error is in the outcome's own unit."""
    scores = {found.kind.loss_title: (loss := found.headline.estimate)}
    if found.kind is QUANTITY:
        scores["Root mean squared error"] = Estimate(*np.sqrt(astuple(loss)))
    return _score_table(list(scores), list(scores.values()), share=False)


def _score_table(titles: Sequence[str], found: Sequence[Estimate], share: bool) -> ResultTable:
    word = partial(wording.number, share=share)
    values, baselines = np.array([(each.value, each.baseline) for each in found]).T
    return ResultTable(
        (
            Column("Score", titles),
            worded("Value", values, word),
            _intervals(found, share),
            worded("Baseline", baselines, word, wording.BASELINE_HELP),
        )
    )


def _intervals(estimates: Sequence[Estimate], share: bool) -> Column:
    texts = [wording.interval(each, share) for each in estimates]
    lows, highs = np.array([(each.low, each.high) for each in estimates]).T
    return intervals(texts, lows, highs, wording.INTERVAL_HELP)


def matrix_table(classes: Sequence[str], counts: Ints) -> ResultTable:
    called = (Column(f"Called {name}", counts[:, at]) for at, name in enumerate(classes))
    return ResultTable((Column("True class", classes), *called))


def comparison(
    models: Sequence[Assessment], titles: Sequence[str], p: Floats | None = None
) -> ResultTable:
    """`p` holds each one's paired test against the first."""
    share = models[0].kind.is_share
    estimates = [found.headline.estimate for found in models]
    columns = [
        Column("Judged", list(map(_marked, titles, models))),
        Column(
            models[0].kind.title if share else "Error",
            np.array([e.value for e in estimates]),
            models[0].kind.help,
            format=".2f" if share else ".3g",
        ),
        _intervals(estimates, share),
    ]
    if p is not None:
        meaning = (
            "The paired test against the first line: how often chance gives such a difference."
        )
        exact = Column("p", np.r_[np.nan, p[1:]])
        columns.append(Column("p", ["", *map(wording.p_text, p[1:])], meaning, exact=(exact,)))
    elif isinstance(models[0], ClassAssessment):
        accuracy = np.array(
            [found.accuracy for found in models if isinstance(found, ClassAssessment)]
        )
        columns.append(Column("Accuracy", accuracy, "At its own decision.", format=".2f"))
    return ResultTable(tuple(columns))


def _marked(title: str, found: Assessment) -> str:
    kinds = [notice.kind.replace("-", " ") for notice in found.notices if notice.spoils]
    title += wording.reading(found)
    return f"{title} ({kinds[0]})" if kinds else title


def misclassified(point: OperatingPoint, name_of: Callable[[int], str]) -> tuple[ResultTable, int]:
    """The surest mistakes first, and how many there are in all."""
    found, called = point.found, point.called
    wrong = np.flatnonzero(called != found.observed)
    scores = found.sign * found.sweep.scores
    worst = wrong[_largest(abs(scores[wrong] - point.threshold))]
    meaning = f"The held-out score for “{found.classes[found.positive]}”."
    columns = (
        Column("True class", [found.classes[int(c)] for c in found.observed[worst]]),
        Column("Called", [found.classes[c] for c in called[worst]]),
        Column("Score", scores[worst], meaning),
    )
    return _of_samples(found.rows[worst], name_of, columns), len(wrong)


def largest_errors(found: Assessment, name_of: Callable[[int], str]) -> ResultTable:
    errors = found.predicted - found.observed
    worst = _largest(abs(errors))
    columns = (
        Column("Observed", found.observed[worst], format=".4g"),
        Column("Predicted", found.predicted[worst], "While it was held out.", format=".4g"),
        Column("Error", errors[worst], "Predicted less observed."),
    )
    return _of_samples(found.rows[worst], name_of, columns)


def _largest(values: Floats) -> Ints:
    top = np.arange(len(values))
    if len(values) > MOST_MISTAKES:
        top = np.argpartition(-values, MOST_MISTAKES)[:MOST_MISTAKES]
    return top[np.argsort(-values[top], kind="stable")]


def _of_samples(
    rows: Ints, name_of: Callable[[int], str], columns: Sequence[Column]
) -> ResultTable:
    names = [name_of(row) for row in rows.tolist()]
    return ResultTable((Column("Sample", names), *columns), rows if (rows >= 0).all() else None)


def confounder_table(found: Sequence[Confounder]) -> ResultTable:
    alone, within = np.array([(each.alone, each.within.value) for each in found]).T
    return ResultTable(
        (
            Column("Could explain it", [each.column for each in found]),
            Column("AUC alone", alone, "What it reaches without the features.", format=".2f"),
            Column("Model within it", within, "Among samples that are alike in it.", format=".2f"),
            Column("95% interval", [wording.interval(each.within) for each in found]),
        )
    )


def confounder_words(found: Sequence[Confounder]) -> str:
    return " ".join(
        f"“{each.column}” alone: AUC {each.alone:.2f}; the model within it: "
        f"{wording.number(each.within.value)}."
        for each in found
    )


def either_way(supposed: Sequence[Supposed]) -> str:
    return "\n".join(f"{each.title}: {wording.headline(each.found)}" for each in supposed)

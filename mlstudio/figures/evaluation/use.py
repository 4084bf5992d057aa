"""A model for the bench, in words, tables and pictures: its gain, its equation and its calls."""

from collections.abc import Sequence

import numpy as np

from mlstudio.analyses.tried import Scoreboard
from mlstudio.core.arrays import Bools
from mlstudio.core.evaluation.added_value import AddedValue
from mlstudio.core.evaluation.assessment import ClassAssessment
from mlstudio.core.evaluation.equation import Equation
from mlstudio.core.evaluation.explanation import Weights
from mlstudio.core.evaluation.pushes import Pushes
from mlstudio.core.evaluation.terms import Terms
from mlstudio.core.evaluation.verdict import spoilt
from mlstudio.core.messages import listed
from mlstudio.core.outcome import OUTCOME_KINDS
from mlstudio.core.preparation.formulas import ANY_SIGN, LOG, LOG_PLUS
from mlstudio.figures.evaluation import tables, wording
from mlstudio.figures.evaluation.features import bar_chart, ratio_plot, ratio_table
from mlstudio.figures.marks import Figure
from mlstudio.figures.result_table import Column, ResultTable

_MOST_WRITTEN = 12  # Terms.
_FORMS = {LOG: "log2({0})", LOG_PLUS: "log2({0} + {1:.6g})", ANY_SIGN: "asinh({0} / 2) / ln 2"}


def gain_text(found: AddedValue) -> str:
    gain, kind, known = found.gain, found.own.kind, listed(found.names)
    if (instead := spoilt(found.own.notices)) or np.isnan(gain.value):
        return instead or found.own.verdict
    is_marker = isinstance(found.own, ClassAssessment) and found.own.is_marker
    it = "the marker" if is_marker else "the model"
    if 0 < len(found.others) <= 3:
        it = listed(found.others) if len(found.others) == 1 else f"{it} of {listed(found.others)}"
    verdict = f"{it[0].upper()}{it[1:]} adds"
    if not found.p < 0.05:
        verdict = f"These samples do not show that {it} adds"
    digits = ".3f" if kind.is_share else ".3g"
    measure = kind.title if kind.title.isupper() else kind.title.lower()
    return (
        f"{verdict} to {known}: the gain in {measure} is "
        f"{gain.value:{digits}} (95% interval {gain.low:{digits}} to {gain.high:{digits}}; "
        f"p {'' if found.p < 0.001 else '= '}{wording.p_text(found.p)})."
    )


def gain_table(found: AddedValue) -> ResultTable:
    titles = found.base.title, "Both together", f"{found.own.title} alone"
    p = np.array([np.nan, found.p, found.p_alone])
    models = [found.base, found.together] + ([] if found.is_nested else [found.own])
    return tables.comparison(models, titles[: len(models)], p[: len(models)])


def picking_text(tried: Scoreboard) -> str:
    if not (picked := tried.picked):
        return "Each setting that you score on these samples will be listed here."
    best, corrected = tried.found[picked.best], picked.corrected
    share = best.kind.is_share
    return (
        f"The best of {len(picked.among):,} has {wording.headline(best)}. Corrected for picking "
        f"it, expect {wording.number(corrected.value, share)} "
        f"(95% interval {wording.interval(corrected, share)}) on new samples."
    )


def tried_table(tried: Scoreboard) -> ResultTable:
    titles = [*tried.titles[:-1], f"{tried.titles[-1]} (now)"]
    judged, *scores = tables.comparison(tried.found, titles).columns[:3]
    return ResultTable((*scores, judged))


def _logged_twice(terms: Terms) -> tuple[Bools, str]:
    """The terms whose logarithm the model logs again, and that first one if they all share it."""
    twice = (terms.forms > 0) & ~np.isnan(terms.origins)
    forms = {
        _FORMS[terms.forms[at]].format("x", terms.constants[at]) for at in np.flatnonzero(twice)
    }
    return twice, forms.pop() if len(forms) == 1 else ""


def term_names(found: Equation) -> list[str]:
    terms = found.terms
    pairs = zip(terms.features, terms.levels, strict=True)
    names = [f"[{name} = {level}]" if level else name for name, level in pairs]
    twice, first = _logged_twice(terms)
    for at in np.flatnonzero(terms.forms):
        form = "{0}′" if first and twice[at] else _FORMS[terms.forms[at]]
        names[at] = form.format(names[at], terms.constants[at])
    return terms.logged(names)


def _signed(value: float) -> str:
    return f"{'−' if value < 0 else '+'} {abs(value):.6g}"


def sum_titles(found: Equation) -> list[str]:
    start = "Log odds of" if found.log_odds and len(found.classes) == 2 else "Score for"
    plain = OUTCOME_KINDS[found.kind_key].prediction.format(found.outcome)
    return [f"{start} {name}" for name in found.terms.classes] or [plain]


def equation_text(found: Equation) -> str:
    terms, names, lines = found.terms, term_names(found), []
    used = np.flatnonzero(terms.weights.any(0))
    for title, weights, intercept in zip(
        sum_titles(found), terms.weights, terms.intercepts, strict=True
    ):
        parts = [f"{_signed(weights[at])} × {names[at]}" for at in used[:_MOST_WRITTEN]]
        if len(used) * len(terms.weights) > _MOST_WRITTEN:
            parts = [f"+ the sum of weight × term, over {len(used):,} terms"]
        lines.append(
            " ".join([f"{title} = {_signed(intercept).replace(' ', '').lstrip('+')}", *parts])
        )
    return "\n".join(lines)


def equation_notes(found: Equation) -> list[str]:
    """All that it takes to get from the sums to a call, and from the assay to the terms."""
    terms, notes, what = found.terms, [], "probability" if found.log_odds else "score"
    if found.log_odds and len(found.classes) == 2:
        notes.append("The probability is 1 / (1 + exp(−log odds)).")
    elif found.log_odds:
        notes.append("Each probability is exp(score), as a share of the sum over the classes.")
    if found.threshold is not None:
        positive = found.classes[found.positive]
        notes.append(f"“{positive}” is called from a {what} of {found.threshold:.6g} up.")
    elif found.classes and found.even is not None:
        levels = ", ".join(f"{n} {v:.4g}" for n, v in zip(found.classes, found.even, strict=True))
        by = "divided by" if found.log_odds else "less"
        notes.append(f"The call is the class with the highest {what} {by} its level: {levels}.")
    elif found.classes:
        notes.append(f"The call is the class with the highest {what}.")
    if outlook := found.outlook:
        notes.append(
            f"The risk of the event by {outlook.horizon:,.6g} is 1 − {1 - outlook.usual:.6g} ^ "
            f"exp(log hazard ratio), and is called high from {outlook.threshold:.6g} up."
        )
    if first := _logged_twice(terms)[1]:
        notes.append(f"x′ stands for {first}. Where that is still skewed, it is logged once more.")
    if any(terms.levels):
        notes.append("A bracket is 1 if it holds, and otherwise 0.")
    if np.isfinite(terms.limits).any():
        notes.append("A value beyond its lowest or highest counts as that limit.")
    if terms.before:
        notes.append(
            "It does not take raw values. These steps come first, and have no formula for one "
            f"feature alone: {' '.join(terms.before)}"
        )
    if np.isnan(terms.gaps).any():
        notes.append("It needs every value, since gaps are filled from other samples.")
    return notes


def equation_table(found: Equation) -> ResultTable:
    terms = found.terms
    used = np.flatnonzero(terms.weights.any(0))
    names = np.array(term_names(found), object)[used].tolist()
    columns = [Column("Term", ["Intercept", *names])]
    several = len(terms.classes) > 1
    for at, (weights, intercept) in enumerate(zip(terms.weights, terms.intercepts, strict=True)):
        title = f"Weight for {terms.classes[at]}" if several else "Weight"
        meaning = "What one more unit of the term adds."
        columns.append(Column(title, np.r_[intercept, weights[used]], meaning, format=".6g"))
    limits = np.full((2, len(terms.features)), np.nan)
    held = np.where(np.isinf(terms.limits), np.nan, terms.limits)
    logged = np.log2(held - terms.origins)
    limits[:, : len(terms.forms)] = np.where(np.isnan(terms.origins), held, logged)
    if not np.isnan(limits).all():
        meaning = "The term, with any logarithm, is held within these."
        for title, ends in zip(("Lowest", "Highest"), limits, strict=True):
            columns.append(Column(title, np.r_[np.nan, ends[used]], meaning, format=".6g"))
    return ResultTable(tuple(columns))


def odds_caption(found: Weights) -> str:
    method = "Firth’s logistic regression" if found.firth else "logistic regression"
    text = (
        f"Odds of “{found.classes[0]}” against “{found.against}”, by {method} without a penalty, "
        "each adjusted for the others."
    )
    if np.isnan(found.low).all():
        return f"{text} Selected features, or few subjects, allow no honest interval."
    return text


def odds_table(found: Weights) -> ResultTable:
    meaning = (
        "The odds ratio for one more unit, or a doubling where the preparation takes logarithms."
    )
    return ratio_table(found, "OR per unit", meaning)


def odds_figure(found: Weights, scaled: bool) -> Figure:
    """Per standard deviation, since a unit can be far more or less than a feature ever varies."""
    some, label = slice(_MOST_WRITTEN), "Odds ratio per SD" if scaled else "Odds ratio"
    middle = found.weights[some]
    scale = np.divide(middle, found.per_unit[some], out=np.ones(len(middle)), where=middle != 0)
    ends = np.column_stack([found.low[some], found.high[some]]) * scale[:, None]
    return ratio_plot(found.names[some], middle, ends, label, odds_caption(found))


def push_figure(found: Pushes, sample: str) -> Figure:
    most = _MOST_WRITTEN - 1
    names = [f"{n} = {v}" for n, v in zip(found.names[:most], found.values, strict=False)]
    pushes = found.pushes[:most]
    if rest := found.others + found.pushes[most:].sum():
        names, pushes = [*names, "All the others"], np.r_[pushes, rest]
    side = f"“{found.towards}”, against “{found.against}”" if found.towards else "a higher value"
    caption = (
        f"{sample}: {found.unit.lower()} {found.score:.3g}, from {found.usual:.3g} for the average "
        f"sample. Bars to the right speak for {side}."
    )
    return bar_chart(names, pushes, f"Push ({found.unit.lower()})", caption)


def push_table(found: Sequence[Pushes], samples: Sequence[str]) -> ResultTable:
    strongest = [
        ", ".join(f"{n} {push:+.3g}" for n, push in zip(each.names[:5], each.pushes, strict=False))
        for each in found
    ]
    towards = [each.towards or "higher" for each in found]
    title = f"Strongest pushes ({found[0].unit.lower()})"
    return ResultTable(
        (Column("Sample", samples), Column("Towards", towards), Column(title, strongest))
    )

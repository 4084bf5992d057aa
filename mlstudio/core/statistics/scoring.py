"""The scores and p values of numeric features and of categories, under one name."""

from dataclasses import dataclass, replace

import numpy as np

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.columns import by_strips, ranks
from mlstudio.core.messages import counted
from mlstudio.core.statistics.counting_tests import cross_tables, is_thin
from mlstudio.core.statistics.design import StudyDesign
from mlstudio.core.statistics.filters import MODEL, Contrast, Filter, T
from mlstudio.core.statistics.linear_model import fit
from mlstudio.core.statistics.mean_tests import Statistics
from mlstudio.core.statistics.model_test import (
    Estimates,
    Tested,
    categories_p,
    estimates,
    with_welch,
)
from mlstudio.core.statistics.observations import Observations
from mlstudio.core.statistics.question import Question

_FEWEST_AT_ONCE = 3  # Features, since the work on the outcome is repeated for each strip.


@dataclass(frozen=True, eq=False)
class FeatureScores:
    """In the order of the features: the numeric ones, then those that are categories."""

    test: str
    statistic: str
    scores: Floats
    p: Floats | None
    x: Floats  # The observations.
    estimates: Estimates
    pairs_p: Floats | None = None
    methods: tuple[str, ...] = ()
    of_categories: str = ""  # It follows `test`.
    missing: Bools | None = None  # Where `x` has gaps, or stand-ins for what was not detected.


def of_model(
    tested: Tested, design: StudyDesign, question: Question, codes: Floats
) -> FeatureScores:
    scores, p, model = tested.scores, tested.p, design.model
    title, statistic = _model_title(tested, design, question), T if question.sides else "F"
    methods, also = list(tested.methods), ""
    if codes.size:
        y = np.where(np.isin(design.y, question.sides or design.y), design.y, np.nan)
        y = y if design.of_classes else design.y
        found = _of_categories(MODEL, codes, y, design)
        own, exact = np.array(found.p), np.zeros(codes.shape[1], bool)
        if design.of_classes:  # Chi-square knows no design, and needs well filled cells.
            known = ~np.isnan(y)
            exact = is_thin(cross_tables(_bins(codes, known), y[known].astype(np.intp)))
            exact |= not model.is_plain
        if exact.any():
            own[exact] = categories_p(codes[:, exact], design, question.sides)
            methods.append(
                f"For {counted(int(exact.sum()), 'categorical feature')}, p came from exact tests "
                "of each category against the others, with Bonferroni’s correction."
            )
        scores, p = np.r_[scores, found.values], np.r_[p, own]
        how = "Exact" if exact.all() else "Chi-square"
        (title, also), statistic = _with_categories(title, tested.x, how), "Score"
    terms = [question.outcome.name, *(["the pairs"] if design.paired else []), *design.adjusted]
    if question.second:
        terms[1:1] = question.second.name, "their interaction"
    words = (
        f"Each feature had one linear model of {counted(len(design.y), 'observation')}, "
        f"with terms for: {', '.join(terms)}."
    )
    said = words, *methods
    return FeatureScores(
        title,
        statistic,
        scores,
        p,
        tested.x,
        tested.estimates,
        tested.pairs_p,
        said,
        also,
        tested.missing,
    )


def _model_title(tested: Tested, design: StudyDesign, question: Question) -> str:
    name = "t-test" if question.sides else "ANOVA"
    if question.second or question.is_trend:
        name = "test of interaction" if question.second else "test for trend"
    elif not design.of_classes:
        name = "linear regression"
    elif tested.variances == "Exact":
        name = "test"
    is_fisher = tested.variances == "Exact" and design.model.is_plain
    parts = "Fisher’s exact" if is_fisher else tested.variances, "paired" if design.paired else ""
    title = " ".join(filter(None, (*parts, name, "(voom)" if tested.is_weighted else "")))
    if title != "t-test":
        title = title[0].upper() + title[1:]
    return f"{title}, adjusted for {', '.join(design.adjusted)}" if design.adjusted else title


def of_named(
    test: Filter, x: Floats, design: StudyDesign, question: Question, codes: Floats
) -> FeatureScores:
    y, model, classes = design.y, design.model, design.of_classes
    blocks = model.blocks if design.paired or model.blocks.any() else None
    given = Observations(x, classes, blocks)
    within = "" if blocks is None else "Paired" if design.paired else "Within-batch"
    title, statistic = test.named(
        Contrast(len(np.unique(y)) if classes else 0, within, given.in_pairs)
    )

    def rows(scores: Statistics) -> Floats:
        return np.array([scores.values] if scores.p is None else [scores.values, scores.p])

    def of_strip(some: Floats) -> Floats:
        return rows(test.run(Observations(some, classes, blocks), y))

    parts = [by_strips(of_strip, x, _FEWEST_AT_ONCE)] if x.size else []
    if codes.size:
        parts.append(rows(_of_categories(test, codes, y, design)))
    scores, *p = map(np.concatenate, zip(*parts, strict=False))
    also = ""
    if statistic == T:
        scores[: x.shape[1]] **= 0.5
    if codes.size and not test.of_tables:
        title, also = _with_categories(title, x, "Chi-square")
        statistic = statistic if statistic == "Chi-square" else "Score"
    exact = _make_exact(p[0], test, given, y) if p else 0
    methods = (f"The p values of {counted(exact, 'feature')} were exact.",) if exact else ()
    if test.on_ranks and not classes:  # Spearman's p belongs with his correlation.
        found = estimates(fit(ranks(x), replace(model, tested=ranks(model.tested))))
    else:
        found = estimates(fit(x, model, question.sides))
    if model.is_plain and x.size and test.key != "anova":
        found = with_welch(found, x, model, [question.sides])
    return FeatureScores(
        title, statistic, scores, p[0] if p else None, x, found, None, methods, also
    )


def _bins(codes: Floats, known: Bools) -> Ints:
    return by_strips(lambda some: np.fmax(some[known], -1).astype(np.int32, order="F"), codes).T


def _of_categories(test: Filter, codes: Floats, y: Floats, design: StudyDesign) -> Statistics:
    known = ~np.isnan(y)
    return test.of_categories(_bins(codes, known), y[known], design.of_classes)


def _with_categories(title: str, x: Floats, how: str) -> tuple[str, str]:
    return (title, f", or {how.lower()} test for categories") if x.size else (f"{how} test", "")


def _make_exact(p: Floats, test: Filter, given: Observations, y: Floats) -> int:
    """Overwrites the approximate p values of features with few samples, and counts them."""
    if not (given.x.size and (exact_p := test.exact_p)):
        return 0
    exact = by_strips(lambda x: exact_p(Observations(x, given.classes, given.blocks), y), given.x)
    known = np.flatnonzero(~np.isnan(exact + p[: len(exact)]))
    p[known] = exact[known]
    return len(known)

"""The tests and scores that judge each feature on its own."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.columns import ranks, ratio
from mlstudio.core.messages import InputError
from mlstudio.core.outcome import OUTCOME_KINDS, Outcome, OutcomeKind
from mlstudio.core.statistics import counting_tests, mean_tests
from mlstudio.core.statistics.counting_tests import QUARTILES, binned, chi_square, cross_tables
from mlstudio.core.statistics.design import StudyDesign, study_design
from mlstudio.core.statistics.hazards import HazardModel
from mlstudio.core.statistics.mean_tests import Statistics
from mlstudio.core.statistics.model_test import Assay, by_model
from mlstudio.core.statistics.observations import Observations

T = "|t|"  # It is worked out as its square, which is F.


@dataclass(frozen=True)
class Contrast:
    """What a test's name depends on."""

    classes: int  # How many are compared; 0 for a number.
    within: str = ""  # "Paired" or "Within-batch".
    in_pairs: bool = False


@dataclass(frozen=True)
class Filter:
    key: str  # Scripts and saved settings use it.
    title: str
    help: str
    run: Callable[[Observations, Floats], Statistics]  # Given an outcome for each observation.
    # The test that this comes to in a design, and its statistic.
    named: Callable[[Contrast], tuple[str, str]]
    also_called: tuple[str, ...] = ()
    # Categories have no means or ranks. It takes their cross-tables and the number of samples.
    of_tables: Callable[[Floats, int], Statistics] | None = None
    exact_p: Callable[[Observations, Floats], Floats] | None = None  # NaN where there is none.
    on_ranks: bool = False
    uses_outcome: bool = True

    def of_categories(self, bins: Ints, y: Floats, classes: bool) -> Statistics:
        """By chi-square, unless it has its own way."""
        tables = cross_tables(
            bins, y.astype(np.intp) if classes else binned(y[:, None], QUARTILES)[0]
        )
        return self.of_tables(tables, len(y)) if self.of_tables else chi_square(tables)


def _anova(given: Observations, y: Floats) -> Statistics:
    return mean_tests.f_test(given.centred, *mean_tests.explained(given.centred, y, given.classes))


def _anova_named(contrast: Contrast) -> tuple[str, str]:
    return f"{contrast.within} ANOVA".strip() if contrast.classes else "Linear regression", "F"


def _welch(given: Observations, y: Floats) -> Statistics:
    if given.classes and given.blocks is None:
        return mean_tests.welch_test(given.centred, y)
    return _anova(given, y)


def _welch_named(contrast: Contrast) -> tuple[str, str]:
    whose = contrast.within or "Welch’s"
    if contrast.classes == 2:
        return f"{whose} t-test", T
    return (f"{whose} ANOVA", "F") if contrast.classes else _anova_named(contrast)


def _model(given: Observations, y: Floats) -> Statistics:
    return model_scores(
        Assay(given.x), study_design(y, given.classes * int(y.max() + 1), given.blocks)
    )


def model_scores(given: Assay, design: StudyDesign) -> Statistics:
    """In the order of p, and of the statistic where p is too small to tell."""
    tested = by_model(given, design, None if design.model.level_count > 2 else (1, 0))
    return Statistics(np.where(tested.p > 0, -tested.p, np.nan_to_num(tested.scores) + tested.p))


def _rank(given: Observations, y: Floats) -> Statistics:
    test, y = (
        (mean_tests.rank_test, y) if given.classes else (mean_tests.f_test, ranks(y[:, None])[:, 0])
    )
    return test(given.centred_ranks, *mean_tests.explained(given.centred_ranks, y, given.classes))


def _rank_named(contrast: Contrast) -> tuple[str, str]:
    if not contrast.classes:
        return "Spearman’s correlation test", "F"
    if contrast.classes == 2 and contrast.in_pairs:
        return "Wilcoxon signed-rank test", "Chi-square"
    if contrast.within:
        return f"{contrast.within} rank test", "Chi-square"
    return "Mann–Whitney test" if contrast.classes == 2 else "Kruskal–Wallis test", "Chi-square"


def _variance(given: Observations, y: Floats) -> Statistics:
    return Statistics(ratio(np.nan_to_num(given.centred.total), given.centred.freedom))


def _of_bins(
    key: str,
    title: str,
    help: str,
    statistic: str,
    of_tables: Callable[[Floats, int], Statistics],
    also_called: tuple[str, ...],
    fine: bool = False,
) -> Filter:
    def run(given: Observations, y: Floats) -> Statistics:
        found = made.of_categories(given.fine_bins if fine else given.quartiles, y, given.classes)
        # Values aligned within a block are not independent, as the test of a table assumes.
        return found if given.blocks is None else Statistics(found.values)

    made = Filter(
        key, title, help, run, lambda contrast: (title, statistic), also_called, of_tables
    )
    return made


ANOVA = Filter(
    "anova",
    "ANOVA",
    "Compares class means; for two classes it is Student’s t-test.",
    _anova,
    _anova_named,
    ("f", "student"),
)
MODEL = Filter(
    "moderated",
    "Linear model",
    "Follows the study’s design, and shares variances between like features, as limma does.",
    _model,
    lambda contrast: ("Linear model", T if contrast.classes < 3 else "F"),
    ("limma", "voom", "linear-model"),
)
COX = Filter(
    "cox",
    "Cox test",
    "Tests whether the hazard of the event changes with the feature.",
    lambda given, y: Statistics(HazardModel.of(y).of_numbers(given.x)[0]),
    lambda contrast: ("Cox’s model", "Chi-square"),
)
FILTERS = {
    each.key: each
    for each in (
        MODEL,
        COX,
        Filter(
            "welch",
            "t-test",
            "Compares class means: Welch’s test, or the paired one for pairs.",
            _welch,
            _welch_named,
            ("t", "ttest", "t-test", "welch-t"),
        ),
        ANOVA,
        Filter(
            "rank",
            "Rank test",
            "Compares ranks, so outliers and skew matter little.",
            _rank,
            _rank_named,
            ("wilcoxon", "mann-whitney", "kruskal", "kruskal-wallis", "rank-test"),
            exact_p=Observations.exact_rank_p,
            on_ranks=True,
        ),
        _of_bins(
            "chi2",
            "Chi-square",
            "Tests whether a feature’s quartile goes with the class.",
            "Chi-square",
            lambda tables, samples: chi_square(tables),
            ("chi-square", "chisq"),
        ),
        _of_bins(
            "mutual-information",
            "Mutual information",
            "Bits shared with the outcome beyond chance, whatever the shape of the relation.",
            "Bits",
            counting_tests.mutual_information,
            ("mi", "mutual-info"),
            fine=True,
        ),
        _of_bins(
            "information-gain",
            "Information gain",
            "Bits of uncertainty about the outcome that a feature’s quartile removes.",
            "Bits",
            counting_tests.information_gain,
            ("infogain", "info-gain"),
        ),
        Filter(
            "variance",
            "Variance",
            "How much a feature varies; it ignores the outcome.",
            _variance,
            lambda contrast: ("Variance", "Variance"),
            uses_outcome=False,
        ),
    )
}


def tests_for(kind: OutcomeKind) -> list[Filter]:
    """Those to offer. The others would take only a stand-in for a kind that has its own test."""
    if kind.own_test:
        return [FILTERS[kind.own_test], *(f for f in FILTERS.values() if not f.uses_outcome)]
    return [each for each in FILTERS.values() if not _owner(each.key)]


def _owner(key: str) -> OutcomeKind | None:
    return next((kind for kind in OUTCOME_KINDS.values() if kind.own_test == key), None)


def values_for(key: str, kind: OutcomeKind, y: Floats) -> Floats:
    """The outcome as this score or search takes it."""
    if (owner := _owner(key)) and owner is not kind:
        raise InputError(
            f"The {FILTERS[key].title} needs {owner.holds}, not {kind.holds}. Use another score."
        )
    return y if owner else kind.as_numbers(y)


def filter_called(typed: str, others: tuple[str, ...] = ()) -> str:
    """The key of a score as typed, or one of `others`."""
    key = typed.strip().lower().replace("_", "-")
    key = next((each.key for each in FILTERS.values() if key in each.also_called), key)
    if key not in (*FILTERS, *others):
        choices = ", ".join((*FILTERS, *others))
        raise InputError(f"There is no score called “{typed}”. Choose from {choices}.")
    return key


def unmoderated_filter(outcome: Outcome) -> str:
    """Welch's test of several classes finds too much when some are small."""
    present = np.unique(outcome.values[~np.isnan(outcome.values)])
    return "welch" if outcome.classes and len(present) == 2 else "anova"


def anova_for_each(given: Observations, ys: Floats) -> list[Statistics]:
    """Many labellings of independent samples, in one matrix product."""
    parts = zip(*mean_tests.explained_by_classes(given.centred, ys), strict=True)
    return [mean_tests.f_test(given.centred, *part) for part in parts]

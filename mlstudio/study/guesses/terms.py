"""What else could explain the outcome: covariates, the run order and batches."""

import re
from collections.abc import Sequence

import numpy as np

from mlstudio.core.dataset import Grouping, Term
from mlstudio.core.notices import NoticeKind
from mlstudio.core.splits import renumbered
from mlstudio.core.statistics.question import MOST_LEVELS
from mlstudio.core.table import Kind, Role
from mlstudio.readers import lexicon
from mlstudio.readers.lexicon import Hint
from mlstudio.study.guesses.design import MOST_COLUMNS, Design, factor_of
from mlstudio.study.guesses.draft import Draft
from mlstudio.study.guesses.likeness import LIKELY, Factor, association
from mlstudio.study.guesses.profile import MOST_BATCHES, Profile
from mlstudio.study.roles import ADJUSTED

_GOES_WITH = 1.3  # A deviate: p under 0.1, since a needless covariate costs little.
_BALANCED = -1.5  # More evenly than chance would spread it, and so by design.
# Of an outcome or its classes: it was given to the subjects, or they came with it.
_TRIAL = {"arm", "treatment", "treated", "intervention", "placebo", "vehicle", "sham", "drug",
         "active", "diet", "allocation", "randomised", "randomized", "trt"}  # fmt: skip
_OBSERVED = {"case", "cases", "healthy", "disease", "diagnosis", "status", "genotype", "sex", "wt"}
_BASELINE = r"(?<![a-z])(pre|before|base(line)?|bl|screening|start)(?![a-z])"
_TIME = re.compile(
    rf"(?i){_BASELINE}|time|visit|(?<![a-z])(days?|weeks?|wk|months?|hours?|tp)(?![a-z])"
    r"|^[dmtvw]\d+$|^\d+ ?[dhmw]$"
)


def choose_batches(draft: Draft) -> None:
    if draft.choices.batch is None:
        free = draft.free(draft.profile.discrete)
        draft.give([c for c in free if draft.profile.reads_as_batches(c)], Role.BATCH)


def read(design: Design, columns: Sequence[int], grouped: Sequence[int]) -> None:
    """Each kind is looked for only if the user has not named it."""
    draft, choices = design.draft, design.draft.choices
    if choices.covariates is None:
        for column in draft.free(columns):
            _read_as_covariate(design, column)
    if choices.covariates is None and choices.batch is None:
        for column in columns:
            if draft.roles.get(column) in (None, Role.ID):
                _read_as_order(design, column)
    if choices.batch is None:
        for column in draft.free(grouped):
            _read_as_batch(design, column)


def rivals(design: Design, doubted: Sequence[int]) -> tuple[Term, ...]:
    """The columns that go with the outcome but do not restate it, the surest first."""
    draft, profile, found = design.draft, design.profile, []
    described = {*draft.describing} - {*doubted}
    columns = [
        column
        for column in sorted(described.union(*map(draft.having, ADJUSTED)))
        if draft.roles.get(column) in (*ADJUSTED, Role.ANNOTATION) or column in design.broad
        if (name := draft.table.names[column]) not in draft.loaded.added
        if not lexicon.is_follow_up(name)
    ]
    for column in columns[:MOST_COLUMNS]:
        role = draft.roles.get(column, Role.FEATURE)
        is_few = profile.level_count(column) <= MOST_BATCHES
        if role in ADJUSTED or is_few or profile.numeric[column]:
            term = design.term(column, role)
            restates = term.levels and _restates(design, column)
            least = _GOES_WITH if role in ADJUSTED else LIKELY
            if (z := _follows(design, factor_of(term))) > least and not restates:
                found.append((z, term))
    return tuple(term for _, term in sorted(found, key=lambda pair: -pair[0]))


def _restates(design: Design, column: int) -> bool:
    """It subdivides the classes, or only joins some of them."""
    classes, values = Grouping.by("", design.outcome), design.table.values[:, column]
    is_finer = not design.profile.groups(column).varying(design.outcome).any()
    return is_finer or (design.has_classes and not classes.varying(values).any())


def _follows(design: Design, factor: Factor) -> float:
    """A subject's further samples are no further evidence."""
    rows = design.known
    if design.subjects:
        outcomes = np.unique(design.outcome[rows], return_inverse=True)[1]
        cells = renumbered(design.subjects.codes[rows], outcomes)
        rows = rows[np.unique(cells, return_index=True)[1]]
    return association(factor, design.likeness.outcome, rows[:: 1 + len(rows) // 20_000])


def _read_as_covariate(design: Design, column: int) -> None:
    """Age and sex. Among a few clinical columns they are features like the others."""
    profile = design.profile
    if not (profile.describes(column) or profile.is_matrix):
        return
    is_named = profile.is_age_or_sex(column)
    if not (is_named or profile.holds(column, lexicon.SEXES) or _may_be_age(profile, column)):
        return
    factor = factor_of(design.term(column, Role.COVARIATE))
    is_aliased = not profile.groups(column).varying(design.outcome).any() and factor.max() < 9
    if is_aliased or _follows(design, factor) < _GOES_WITH:
        return
    is_sure = is_named or not profile.numeric[column]
    if not (is_sure and profile.omics) and design.shift(column, factor).z < LIKELY:
        return
    design.roles[column] = Role.COVARIATE
    if not is_sure:
        text = (
            "goes with the outcome and with many features. Is it a covariate to adjust for, "
            "such as age, or a measurement?"
        )
        answers = ("Adjust for it", Role.COVARIATE), ("It is a feature", Role.FEATURE)
        design.draft.ask(NoticeKind.DESIGN, [column], text, *answers)


def _may_be_age(profile: Profile, column: int) -> bool:
    low, high = profile.span(column)
    is_odd = profile.numeric[column] and profile.whole[column] and not profile.is_whole_matrix
    is_bland = profile.hint(column) is Hint.NONE and profile.distinct[column] > 8
    return bool(is_odd and is_bland and 10 <= low < high <= 110)


def _read_as_order(design: Design, column: int) -> None:
    profile = design.profile
    is_number = profile.numeric[column] and profile.whole[column]
    if profile.distinct[column] < 8 or not (is_number or profile.kind(column) is Kind.DATE):
        return
    is_named = is_number and lexicon.is_run_order(profile.words(column))
    is_numbering = design.roles.get(column) is Role.ID and profile.mostly_unique(column)
    if not (is_named or ((is_numbering or not is_number) and profile.is_matrix)):
        return
    order = np.array(design.table.values[:, column], float)
    outcomes = design.outcome[design.known][np.argsort(order[design.known])]
    in_turn = np.count_nonzero(np.diff(outcomes)) < len(np.unique(outcomes))
    # A file that was sorted and then numbered seems to drift by whatever it was sorted by.
    is_place = in_turn or bool((np.diff(order) > 0).all())
    if (is_named and not in_turn) or (
        (is_named or not is_place) and design.shift(column, order).is_broad
    ):
        design.roles[column] = Role.ORDER
    elif is_named:
        design.roles[column] = Role.ANNOTATION


def _read_as_batch(design: Design, column: int) -> None:
    profile, groups = design.profile, design.profile.groups(column)
    is_few = profile.distinct[column] <= min(MOST_BATCHES, profile.known[column] / 3)
    is_coded = profile.is_coded(column)
    if not (profile.is_matrix and (is_few or is_coded) and groups.varying(design.outcome).any()):
        return
    if profile.is_whole_matrix and profile.numeric[column] and not profile.is_numbered(column):
        return
    codes = factor_of(design.term(column, Role.BATCH))
    if not design.shift(column, codes).is_broad:
        return
    design.broad.append(column)
    follows, biology = (z := _follows(design, codes)) > _GOES_WITH, design.biology(column)
    if design.is_finding(column) or (profile.hint(column) is Hint.SERIES and not follows):
        if design.draft.choices.covariates is None and z < _BALANCED and profile.describes(column):
            design.roles[column] = Role.COVARIATE  # A second factor, which hides nothing.
        return
    is_likely = not (profile.is_worded(column) or profile.is_flag(column))
    if is_likely or not follows:
        design.roles[column] = Role.BATCH
    if follows and not is_coded:
        text = (
            "goes with the outcome and shifts many features at once. Is it a batch, to be "
            "taken out, or biology?"
        )
        batch = "It is a batch", Role.BATCH
        answers = (batch, biology) if is_likely else (biology, batch)
        design.draft.ask(NoticeKind.DESIGN, [column], text, *answers)


def visits(design: Design) -> Term | None:
    """The times of a trial in which each subject is in one arm and measured from a baseline on."""
    draft, profile, subjects = design.draft, design.profile, design.subjects
    if not (subjects and design.has_classes) or design.is_paired():
        return None
    outcome = draft.having(Role.OUTCOME)[0]
    about = {*profile.words(outcome), *lexicon.words(" ".join(profile.first_levels(outcome)))}
    is_trial, is_observed = bool(about & _TRIAL), bool(about & _OBSERVED)
    arms = [np.flatnonzero(design.outcome == y) for y in np.unique(design.outcome[design.known])]
    for column in draft.describing:
        is_free = draft.settled.get(column, Role.ANNOTATION) is Role.ANNOTATION
        is_few = 2 <= profile.level_count(column) <= MOST_LEVELS
        when = draft.table.values[:, column]
        if not (is_free and is_few and all(subjects.of(arm).pairs(when[arm]) for arm in arms)):
            continue
        codes, levels = draft.table.categories(column)
        times = [_time_in(level) for level in levels]
        is_timed = any(map(_TIME.search, (draft.table.names[column], *levels)))
        # Weeks 4 and 8 of a diet have no baseline, and their change would hide its whole effect.
        if is_timed and (min(times) <= 1 if is_trial else min(times) <= 0 and not is_observed):
            draft.roles.setdefault(column, Role.ANNOTATION)
            order = np.argsort(times, kind="stable")
            values = np.append(np.argsort(order), np.nan)[codes]
            return Term(draft.table.names[column], values, tuple(levels[at] for at in order))
    return None


def _time_in(label: str) -> float:
    """For putting visits in order: a baseline first, and those without a number last."""
    if re.search(_BASELINE, label, re.IGNORECASE):
        return -np.inf
    return float(number[0]) if (number := re.search(r"(^-)?\d+(\.\d+)?", label)) else np.inf

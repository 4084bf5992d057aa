"""Columns that give the outcome away, as a grade does that defines it, or were picked for it."""

from collections.abc import Sequence
from math import lgamma, log

import numpy as np

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.columns import block, parts_of, spread_rows
from mlstudio.core.messages import Notice
from mlstudio.core.notices import NoticeKind
from mlstudio.core.outcome import Outcome
from mlstudio.core.statistics.filters import ANOVA
from mlstudio.core.statistics.observations import Observations
from mlstudio.core.table import Role
from mlstudio.readers.lexicon import Hint
from mlstudio.study.guesses.draft import Draft
from mlstudio.study.guesses.profile import Profile

MOST_VALUES = 12
# Of the errors made by always naming the largest class. A few remain when cells were mistyped.
ERRORS_LEFT = 0.05
CHANCE = 0.01
FEWEST_DROPPED = 10  # With less to choose from, choosing hardly flatters a score.


def set_aside(draft: Draft, y: Floats | None, outcome: int | None) -> list[int]:
    if outcome is None or draft.choices.only_features is not None:
        return []
    free = draft.free(draft.columns)
    if y is None:
        leaks = _of_quantity(draft.profile, free, draft.table.values[:, outcome])
    else:
        leaks = _of_classes(draft.profile, free, y)
    draft.give(leaks, Role.ANNOTATION)
    if leaks:
        text = "each give" if leaks[1:] else "alone gives"
        text += " the outcome away. Is that a finding, or was the outcome defined so?"
        answers = ("It is a give-away", Role.ANNOTATION), ("It is a finding", Role.FEATURE)
        draft.ask(NoticeKind.OUTCOME_LEAK, leaks, text, *answers)
    return leaks


def _of_classes(profile: Profile, features: Sequence[int], classes: Floats) -> list[int]:
    columns = np.array(features, np.intp)
    distinct = profile.distinct[columns]
    if not (distinct <= max(MOST_VALUES, 2 * np.fmax.reduce(classes) + 2)).any():
        return []  # Measurements alone need no pass over the rows.
    labelled = np.flatnonzero(~np.isnan(classes))
    present = np.unique(classes[labelled])
    columns = columns[(distinct <= max(MOST_VALUES, 2 * len(present))) & ~profile.measured[columns]]
    if len(present) < 2 or not len(columns):
        return []
    y = np.searchsorted(present, classes[labelled])
    # The same number from each class, so that a rare one is not lost in a large table.
    members = [labelled[y == each] for each in range(len(present))]
    few = np.concatenate([rows[spread_rows(len(rows), 100)] for rows in members])
    values = profile.table.values
    apart = [_mostly_apart(part, classes[few]) for part in parts_of(values, few, columns)]
    suspects = columns[np.concatenate(apart)]
    return [c for c in suspects.tolist() if _gives_away(values[labelled, c], y, len(columns))]


def _of_quantity(profile: Profile, features: Sequence[int], outcome: Floats) -> list[int]:
    """Columns that never go against the order of a numeric outcome: its bands, or other units."""
    rows = profile.rows[~np.isnan(outcome[profile.rows])]
    rows = rows[np.argsort(outcome[rows], kind="stable")]
    columns, values = np.array(features, np.intp), profile.table.values
    steps = np.diff(block(values, rows[spread_rows(len(rows), 50)], columns), axis=0)
    turns = (steps > 0).any(axis=0) & (steps < 0).any(axis=0)
    # Bands with names come in any order.
    suspects = columns[~turns | ~profile.numeric[columns]].tolist()
    found = [
        column
        for column in suspects
        if profile.hint(column) is not Hint.SERIES
        and _restates(values[rows, column], outcome[rows], rivals=len(columns))
    ]
    return found if len(found) < len(columns) else []  # The x of a curve is no leak.


def _restates(values: Floats, outcome: Floats, rivals: int) -> bool:
    """Both are in the outcome's order."""
    values, outcome = values[~np.isnan(values)], outcome[~np.isnan(values)]
    sizes, cuts = np.unique(values, return_counts=True)[1], np.flatnonzero(np.diff(values))
    if len(values) < 20 or not 0 < len(cuts) == len(sizes) - 1:
        return False
    steps = np.diff(values)[cuts]
    is_ordered = bool((steps > 0).all() or (steps < 0).all())
    orders = log(2) if is_ordered else lgamma(len(sizes) + 1)
    # A strong cause leaves gaps between its groups. Bands cut the outcome where it has none.
    gaps = np.diff(outcome)
    is_cut = np.median(gaps[cuts]) <= 10 * np.median(gaps[gaps > 0]) if gaps.any() else False
    by_chance = orders - _log_arrangements(sizes.tolist()) + log(rivals)
    return bool(is_cut and by_chance < log(CHANCE**2))


def _mostly_apart(values: Floats, classes: Floats) -> Bools:
    """A quick sieve over all columns: samples with equal values should have the same class."""
    mixed = np.random.default_rng(0).permutation(len(values))
    lines = np.nan_to_num(values[mixed].T, nan=np.inf)
    order = np.argsort(lines, kind="stable")
    ordered, ordered_classes = np.take_along_axis(lines, order, 1), classes[mixed][order]
    equal = ordered[:, 1:] == ordered[:, :-1]
    clashes = equal & (ordered_classes[:, 1:] != ordered_classes[:, :-1])
    return clashes.sum(axis=1) <= 0.15 * equal.sum(axis=1)


def _gives_away(values: Floats, y: Ints, rivals: int) -> bool:
    # Being missing counts as a value: a tumour stage is missing for just the healthy.
    distinct, codes = np.unique(values, return_inverse=True)
    sizes = np.bincount(y)
    counts = np.bincount(codes * len(sizes) + y, minlength=len(distinct) * len(sizes))
    errors = len(y) - int(counts.reshape(len(distinct), -1).max(axis=1).sum())
    if errors > ERRORS_LEFT * (len(y) - sizes.max()) or len(y) < 4 * len(distinct):
        return False
    # The labellings that fit this column as well, out of all with these class sizes.
    fitting = len(distinct) * log(len(sizes)) + errors * log(len(sizes) - 1)
    fitting += _log_arrangements([errors, len(y) - errors])
    return fitting - _log_arrangements(sizes.tolist()) + log(rivals) < log(CHANCE)


def hand_picking(kept: Floats, dropped: Floats, outcome: Outcome) -> tuple[Notice, ...]:
    """A notice when the kept features rank higher than a choice made in advance would."""
    rows = np.flatnonzero(~np.isnan(outcome.values))
    count, total = kept.shape[1], kept.shape[1] + dropped.shape[1]
    if not count or len(rows) < 4:
        return ()
    rows = rows[spread_rows(len(rows), 2_000)]
    x = np.hstack([block(kept, rows), block(dropped, rows)])
    scores = ANOVA.run(
        Observations(x, bool(outcome.classes)), outcome.kind.as_numbers(outcome.values[rows])
    ).values
    places = np.sort(np.argsort(np.argsort(-scores))[:count]) + 1
    # A few may have been added from the literature, or have ranked high by another score.
    most = count - count // 4
    within = int(places[most - 1])
    # An upper bound on the chance that so many of them come within this place.
    ways = [_log_arrangements([most, among - most]) for among in (count, within, total)]
    if ways[0] + ways[1] - ways[2] > log(CHANCE):
        return ()
    text = (
        "The features in use are among those that best fit the outcome in these very samples. If "
        "they were picked for that, this score is too high: use the top features as a rule instead."
    )
    return (Notice(NoticeKind.PICKED_BY_EYE, text),)


def _log_arrangements(sizes: Sequence[int]) -> float:
    return lgamma(sum(sizes) + 1) - sum(lgamma(size + 1) for size in sizes)

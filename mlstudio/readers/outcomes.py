"""Guessing the outcome and its positive class."""

from collections.abc import Sequence

import numpy as np

from mlstudio.core.messages import InputError, listed
from mlstudio.core.table import Kind
from mlstudio.readers.column_names import Hint, words
from mlstudio.readers.profile import Profile

MOST_CLASSES = 200
MOST_CODES = 10  # A numeric outcome with more different values is a quantity.

_NAME_SCORES = {
    Hint.OUTCOME: 8, Hint.GROUP: 5, Hint.RESPONSE: 3, Hint.NONE: 2, Hint.SERIES: 0.5,
    Hint.COVARIATE: 0.25, Hint.PLACE: 0.1, Hint.ID: 0.1,
}  # fmt: skip
_NEGATIVE = set(
    [
        "0",
        "no",
        "n",
        "non",
        "not",
        "false",
        "neg",
        "negative",
        "control",
        "controls",
        "ctrl",
        "ctl",
        "con",
        "healthy",
        "hc",
        "normal",
        "benign",
        "b",
        "good",
        "wt",
        "wild",
        "wildtype",
        "untreated",
        "vehicle",
        "veh",
        "dmso",
        "mock",
        "sham",
        "placebo",
        "baseline",
        "before",
        "pre",
        "alive",
        "absent",
        "none",
        "low",
        "unaffected",
        "nonresponder",
        "temoin",
        "kontrolle",
        "gesund",
    ]
)
_POSITIVE = set(
    [
        "1",
        "yes",
        "y",
        "true",
        "pos",
        "positive",
        "case",
        "cases",
        "disease",
        "diseased",
        "sick",
        "ill",
        "patient",
        "tumor",
        "tumour",
        "cancer",
        "malignant",
        "poor",
        "bad",
        "dead",
        "died",
        "treated",
        "mutant",
        "mut",
        "ko",
        "after",
        "post",
        "present",
        "high",
        "affected",
        "infected",
        "responder",
        "relapse",
    ]
)


def guess_outcome(profile: Profile, free: Sequence[int]) -> int | None:
    """The likeliest of the `free` columns, by name, then by place. There may be none."""
    if not free:
        return None
    edges = {free[0]: 0.5, free[-1]: 1.0}
    if profile.omics:  # A sample sheet usually starts with what the study is about.
        edges = {next(filter(profile.describes, free), free[0]): 1.0, free[-1]: 0.5} | {}
    scores = {
        column: score + edges.get(column, 0) * min(score, 1)
        for column in free
        if not profile.measured[column] and (score := _score(profile, column, column in edges))
    }
    return max(scores, key=scores.__getitem__, default=None)


def _score(profile: Profile, column: int, at_edge: bool) -> float:
    count = profile.level_count(column)
    if count < 2 or profile.kind(column) is Kind.DATE:
        return 0
    if profile.numeric[column]:
        return _numeric_score(profile, column, at_edge)
    hint = profile.hint(column)
    named = hint in (Hint.OUTCOME, Hint.GROUP)
    if count > (MOST_CLASSES if named else 30) or profile.mostly_unique(column):
        return 0
    if hint is Hint.COVARIATE and not at_edge:
        return 0.2
    known = profile.known[column] / len(profile.rows)
    return _NAME_SCORES.get(hint, 0) * (0.5 + known / 2) * (1 - min(count, 30) / 150)


def _numeric_score(profile: Profile, column: int, at_edge: bool) -> float:
    coded = holds_codes(profile, column)
    if profile.omics and not (at_edge or profile.describes(column) or coded):
        return 0
    hint, parts = profile.hint(column), words(profile.table.names[column])
    if parts == ["y"] and not coded and ("x" in profile.table or "X" in profile.table):
        return 0  # Coordinates.
    if hint is Hint.OUTCOME:
        return 7 if coded or len(parts) == 1 else 1
    if hint is Hint.RESPONSE and len(parts) == 1:
        return 0.9  # Gives way to any column of classes.
    if not coded:
        return 0
    if hint is Hint.GROUP:
        return 4
    two = profile.distinct[column] == 2
    if hint is not Hint.NONE or len(profile.rows) < 10 or not (at_edge or two):
        return 0
    # Among genotypes or answers on a scale, one more column of the same kind is no outcome.
    alike = (
        profile.numeric & profile.whole & (profile.distinct <= profile.distinct[column] + (not two))
    )
    alike &= profile.distinct > 1
    last = column == len(profile.table.names) - 1
    if np.count_nonzero(alike) > 1 and not (last and two and np.mean(alike) < 0.5):
        return 0
    return 0.45 if at_edge and (two or last) else 0.3 * two


def holds_codes(profile: Profile, column: int) -> bool:
    """Whether a numeric column reads as classes: a few whole numbers, each used several times."""
    count = profile.distinct[column]
    return bool(
        profile.whole[column] and count <= MOST_CODES and 2 * count <= profile.known[column]
    )


def guess_positive(classes: Sequence[str]) -> str:
    """The class that sounds like the finding, and otherwise the last by name, as in R."""

    def finding(name: str) -> int:
        parts = set(words(name)) if name.isascii() or words(name) else set()
        if parts & _NEGATIVE or name.endswith("-") or name == "-1":
            return -1
        return bool(parts & _POSITIVE) or name.endswith("+")

    if all(name.lstrip("-").isdigit() for name in classes):
        return max(classes, key=int)
    return max(reversed(classes), key=finding)


def find_class(classes: Sequence[str], typed: str, outcome: str) -> str:
    """A class as typed may differ in case or outer spaces."""
    alike = [name for name in classes if name.casefold() == typed.strip().casefold()]
    if typed in classes or len(alike) == 1:
        return typed if typed in classes else alike[0]
    raise InputError(f"“{outcome}” has no class called “{typed}”. It has {listed(classes, 8)}.")

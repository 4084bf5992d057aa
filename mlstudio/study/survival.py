"""The outcome that an event's column makes with a time, or with two dates."""

from dataclasses import replace
from datetime import datetime
from functools import reduce
from itertools import compress

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.columns import ratio
from mlstudio.core.messages import InputError, Notice, Reply, counted, listed
from mlstudio.core.notices import NoticeKind
from mlstudio.core.outcome import SURVIVAL, Outcome
from mlstudio.core.survival.follow_up import signed
from mlstudio.core.table import Kind, Role, Table
from mlstudio.readers import lexicon
from mlstudio.readers.lexicon import words
from mlstudio.study.guesses.follow_up import MARKS_SPARED
from mlstudio.study.roles import Roles

_HAPPENED = lexicon.EVENTS - {"vital", "censor", "censored", "cens"} | {"recurred", "progressed"}
_SPARED = MARKS_SPARED | {"survivor", "free", "diseasefree", "lost", "ned"}
_YES, _NO = {"1", "yes", "y", "true", "t"}, {"0", "no", "n", "false", "f", "not", "non", "none"}
_EITHER = {"overall", "survival"}
_MOST_ANSWERS = 4


def with_event(table: Table, roles: Roles, typed: str | None) -> Roles:
    """Where there is a time, one value is the event and the rest are censored."""
    if roles.kind is not SURVIVAL:
        return roles
    assert roles.outcome is not None
    name = table.names[roles.outcome]
    values = roles.classes
    event = roles.positive
    notices = roles.notices
    if event is None:
        raise InputError(
            f"“{name}” holds measurements, so it cannot say whose follow-up ended in the event. "
            "Choose the event’s column as the outcome, or use no time.",
            hint="--target",
        )
    if not typed and (event := _evident(name, values)) is None:
        # Events mostly come earlier than the end of follow-up.
        times = _times(table, roles.columns(Role.TIME))[0]
        codes = table.categories(roles.outcome)[0]
        known = (codes >= 0) & ~np.isnan(times)
        means = ratio(*(np.bincount(codes[known], w, len(values)) for w in (times[known], None)))
        likeliest = [values[at] for at in np.argsort(means)[:_MOST_ANSWERS]]
        answers = tuple(Reply(f"{each} is the event", "positive", each) for each in likeliest)
        text = f"Which value of “{name}” is the event? The others count as censored."
        event = likeliest[0]
        notices = (*notices, Notice(NoticeKind.FOLLOW_UP, text, answers=answers))
    return replace(roles, classes=(), class_codes=(), positive=event, notices=notices)


def _evident(name: str, values: tuple[str, ...]) -> str | None:
    """The value that is plainly the event; "" if plainly none is, and None if that is in doubt."""
    named, parts = set(words(name)), [set(words(value)) for value in values]
    spared = [
        bool(its & _SPARED or (its & _NO and its & _HAPPENED and "0" not in its)) for its in parts
    ]
    happened = [bool(its & _HAPPENED) and not no for its, no in zip(parts, spared, strict=True)]
    if not any(happened) and any(spared) and len(values) <= 2:
        happened = [not no for no in spared]
    elif not any(happened):
        # By “censor” or “survival”, some tables mean the event and others its absence.
        plain = [value.casefold() for value in values]
        plain = ["0", "1"] if plain == ["1", "2"] else plain  # As in R.
        is_vague = any(word.startswith("cens") and word != "censored" for word in named)
        if is_vague or named <= _EITHER or not set(plain) <= _YES | _NO:
            return None
        marks_spared = named & MARKS_SPARED and not named & _HAPPENED
        happened = [value in (_NO if marks_spared else _YES) for value in plain]
    found = list(compress(values, happened))
    return None if found[1:] else "".join(found)


def survival_outcome(table: Table, roles: Roles, rows: Ints) -> tuple[Outcome, list[Notice]]:
    assert roles.outcome is not None
    name, (codes, levels) = table.names[roles.outcome], table.categories(roles.outcome)
    times, title = _times(table, roles.columns(Role.TIME))
    times, codes, notices = times[rows], codes[rows], []
    for lacking, why in (
        (np.isnan(times) & (codes >= 0), f"no time in “{title}”"),
        (times < 0, f"a negative time in “{title}”"),
        ((codes < 0) & (times >= 0), f"no value in “{name}”"),
    ):
        if count := int(lacking.sum()):
            text = f"{counted(count, 'sample has', 'samples have')} {why} (the first is in row "
            text += f"{rows[lacking][0] + 1:,}), and so no outcome."
            notices.append(Notice(NoticeKind.NO_FOLLOW_UP, text))
    if not (usable := (times >= 0) & (codes >= 0)).any():
        told = " ".join(notice.text for notice in notices) or f"“{title}” is empty."
        raise InputError(f"{told} Choose another column as the time, or none.", hint="--time")
    events = np.array([level == roles.positive for level in levels])[codes]
    if not (events & usable).any():
        text = f"No sample has the event in “{name}”, so all are censored."
        notices.append(Notice(NoticeKind.NO_FOLLOW_UP, text))
    values = np.where(usable, signed(times, events), np.nan)
    return Outcome(name, values, time=title), notices


def _times(table: Table, columns: list[int]) -> tuple[Floats, str]:
    """Of several ends, the one that fewest samples have comes first; the next fills its gaps."""
    kinds, start = {table.kinds[column] for column in columns}, None
    if kinds == {Kind.NUMBER}:
        ends = {table.names[c]: np.asarray(table.values[:, c], float) for c in columns}
    elif kinds == {Kind.DATE} and len(columns) > 1:
        ends = {table.names[column]: _days(table, column) for column in columns}
        start = max(ends, key=lambda name: sum(np.sum(ends[name] < its) for its in ends.values()))
    else:
        raise InputError(
            f"{listed([table.names[c] for c in columns])} cannot give the time of follow-up, which "
            "takes a column of numbers, or the dates of its start and its end. Choose those.",
            hint="--time",
        )
    begun = ends.pop(start) if start else 0
    order = sorted(ends.values(), key=lambda end: -np.isnan(end).sum())
    times = reduce(lambda a, b: np.where(np.isnan(a), b, a), order) - begun
    title = " or ".join(ends)
    return times, f"Days from {start} to {title}" if start else title


def _days(table: Table, column: int) -> Floats:
    codes, levels = table.categories(column)
    try:
        days = [
            (datetime.fromisoformat(day) - datetime.min).total_seconds() / 86_400 for day in levels
        ]
    except ValueError:
        raise InputError(
            f"Not every date in “{table.names[column]}” can be read for certain, so it gives no "
            "time of follow-up. Write them as 2024-01-31."
        ) from None
    return np.array([*days, np.nan])[codes]

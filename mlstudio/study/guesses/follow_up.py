"""Follow-up time. It is known only once the outcome is, so it is never a feature."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, compress

import numpy as np

from mlstudio.core.arrays import Bools
from mlstudio.core.columns import block, medians, ranks, ratio, spread_rows
from mlstudio.core.messages import Notice, Reply
from mlstudio.core.notices import NoticeKind
from mlstudio.core.table import Kind, Role
from mlstudio.readers import lexicon
from mlstudio.readers.lexicon import words
from mlstudio.study.guesses.draft import Draft
from mlstudio.study.guesses.likeness import LIKELY, association
from mlstudio.study.guesses.profile import Profile

MARKS_SPARED = {"alive", "living", "censored", "cnsr", "survived"}
_DEATHS = {"death", "dead", "died", "deceased", "vital"}
_MAY_BE_EARLIER = {"metastasis", "event", "fu"}  # Than the start of follow-up.
_PLAINLY = {"time", "duration", "t", "aval"}
_RELATIVES = {"mother", "father", "parent", "parents", "maternal", "paternal", "spouse", "donor"}
_BIRTH = {"birth", "born", "dob"}
_MOST_LOOKED_AT = 100
# A patient enters a study with the disease, so being free of it is a later state.
_DISEASE_FREE = re.compile(r"(?i)(tumou?r|cancer|disease)[ _-]?free|ned|no evidence of disease")


def choose(draft: Draft, times: list[int], outcome: int) -> None:
    """Gives the outcome its time, if it is an event. `times` are the columns that are named so."""
    profile, free = draft.profile, draft.free(draft.describing)
    if not draft.having(Role.TIME):
        if own := _time_of(profile, times, free, outcome):
            times = sorted({*times, *own})
            draft.give(own if draft.choices.time is None else [], Role.TIME)
        elif (time := _possible_time(profile, free, outcome)) is not None:
            draft.give([time], Role.ANNOTATION if draft.choices.time == "" else Role.TIME)
            text = "is lower wherever the event happened. Is it the time of follow-up?"
            answers = ("It is follow-up", Role.TIME), ("It is a feature", Role.FEATURE)
            draft.ask(NoticeKind.DESIGN, [time], text, *answers)
    draft.give(draft.free(times), Role.ANNOTATION)
    _warn_of_times_as_features(draft, outcome)
    if named_times(profile, [outcome]) and draft.choices.time is None:
        _ask_of_censoring(draft, outcome)
    _set_aside_later_findings(draft, times, outcome)


def _warn_of_times_as_features(draft: Draft, outcome: int) -> None:
    profile = draft.profile
    forced = [c for c in draft.describing if draft.roles.get(c) is Role.FEATURE]
    for time in _time_of(profile, named_times(profile, forced), forced, outcome):
        text = (
            f"“{draft.table.names[time]}” is a time of follow-up, which as a feature gives the "
            "event away and flatters the score. Give it the role “time”."
        )
        draft.notices.append(Notice(NoticeKind.NO_FOLLOW_UP, text))


def _ask_of_censoring(draft: Draft, time: int) -> None:
    if (event := event_of(draft.profile, [time], draft.free(draft.describing))) is not None:
        draft.give([event], Role.ANNOTATION)
        own, its = draft.table.names[time], draft.table.names[event]
        text = f"Does “{its}” say whose “{own}” was cut short? Then it is no plain number."
        answers = Reply("A plain number", "time", ""), Reply("Survival", "outcome", its)
        draft.notices.append(Notice(NoticeKind.FOLLOW_UP, text, answers=answers))


def _set_aside_later_findings(draft: Draft, times: list[int], outcome: int) -> None:
    profile, free, own = draft.profile, draft.free(draft.describing), draft.having(Role.TIME)
    later = _deaths(profile, free, outcome)
    if times or own:
        later += _other_endpoints(profile, times + own, free)
    if own:
        later += _restatements(profile, own[0], outcome, free)
    draft.give(later, Role.ANNOTATION)
    draft.tell(
        NoticeKind.FOLLOW_UP,
        sorted({*times, *later} - {*own}),
        "is known only later, so it is not a feature",
        "are known only later, so they are not features",
    )


def named_times(profile: Profile, columns: Sequence[int]) -> list[int]:
    """Such as “OS_months” and “days_to_relapse”."""
    names = profile.table.names
    return [c for c in columns if lexicon.is_follow_up(names[c]) and _holds_times(profile, c)]


def event_of(profile: Profile, times: Sequence[int], columns: Sequence[int]) -> int | None:
    """The column of two values that shares a word with one of these, or that reads as an event."""
    front = range(len(profile.numeric))[:_MOST_LOOKED_AT]
    events = (c for time in times for c in columns if _is_partner(profile, time, c))
    others = (c for c in columns if _is_event(profile, c) and _time_of(profile, times, front, c))
    return next(chain(events, others), None)


def _time_of(
    profile: Profile, times: Sequence[int], columns: Sequence[int], event: int
) -> list[int]:
    """If this outcome is an event: its time, the two that fill each other's gaps, or its dates."""
    name, own = _words(profile, event), [t for t in times if _is_partner(profile, t, event)]
    if _is_event(profile, event):
        own += [c for c in _timed(profile, columns) if _words(profile, c) & name]
    is_status = name == {"status"} and profile.distinct[event] <= 2 + 2 * profile.numeric[event]
    if not (own or is_status or _is_event(profile, event)):
        return []
    # A column called “years” may be anything, unless it stands beside the event.
    durations = _durations(profile, columns)
    plain = [c for c in durations if abs(c - event) == 1 or _words(profile, c) & _PLAINLY]
    found = own or sorted({*times, *plain}, key=lambda c: abs(c - event))
    if found:
        return found[:1] + [c for c in times if _complement(profile, found[0], c)][:1]
    if not name & (lexicon.EVENTS | MARKS_SPARED):
        return []
    dated = (c for c in columns if profile.kind(c) is Kind.DATE)
    dates = [c for c in dated if profile.distinct[c] > 12 and not _BIRTH & set(profile.words(c))]
    whole = [c for c in dates if profile.known[c] > 0.9 * len(profile.rows)]
    ends = [c for c in dates if c not in whole and _known_for_one_value(profile, c, event)]
    is_pair = len(whole) == 1 and len(ends) == 2 and _complement(profile, *ends)
    return whole + ends if (len(whole) == 2 and not ends[1:]) or is_pair else []


def _other_endpoints(profile: Profile, times: Sequence[int], columns: Sequence[int]) -> list[int]:
    """Further events and their times are known only later, like the outcome itself."""

    def is_endpoint(column: int) -> bool:
        name = _words(profile, column)
        is_named = _name_an_endpoint(name - _MAY_BE_EARLIER) or {"event", "after"} <= name
        is_named |= any(map(_DISEASE_FREE.fullmatch, profile.first_levels(column)))
        is_few = 2 <= profile.distinct[column] <= 4 and not name & {"prior", "previous"}
        return bool(is_few and is_named) or any(_is_partner(profile, t, column) for t in times)

    events = [column for column in columns if is_endpoint(column)]
    timed = _timed(profile, columns)
    return events + [
        c for c in timed if any(_words(profile, c) & _words(profile, e) for e in events)
    ]


def _deaths(profile: Profile, columns: Sequence[int], outcome: int) -> list[int]:
    """No outcome comes after death. Nor does what is recorded mostly of the dead, as its cause."""
    found = []
    for column in (c for c in columns if profile.distinct[c] == 2):
        name, levels = {*profile.words(column)}, profile.first_levels(column)
        ends = [at for at, level in enumerate(levels) if _DEATHS.intersection(words(level))]
        is_named = bool(name & _DEATHS) and name <= _DEATHS | {"status", "event", "hospital", "in"}
        if not (ends or is_named) or name & _RELATIVES:
            continue
        codes, y = profile.table.categories(column)[0], profile.table.values[:, outcome]
        rows = profile.rows[(codes[profile.rows] >= 0) & ~np.isnan(y[profile.rows])]
        by = np.nan_to_num(y).astype(np.intp) if outcome in profile.table.levels else y
        if association(codes, by, rows) < LIKELY:
            continue
        is_dead = codes[profile.rows] == (ends[0] if ends else 1)
        known = ~np.isnan(block(profile.table.values, profile.rows, np.array(columns)))
        of_the_dead = (known[is_dead].mean(axis=0) > 0.95) & (known[~is_dead].mean(axis=0) < 0.5)
        found += [column, *compress(columns, of_the_dead)]
    return found


def _restatements(profile: Profile, time: int, event: int, columns: Sequence[int]) -> list[int]:
    """Columns that follow the time even where it was censored, as no cause of the event would."""
    numbers = np.array([c for c in columns if _holds_times(profile, c)], np.intp)
    values = block(profile.table.values, profile.rows, np.r_[event, time, numbers])
    found = np.ones(len(numbers), bool)
    for side in (values[:, 0] == end for end in profile.span(event)):
        places = ranks(values[side, 1:])
        places = np.nan_to_num(places - (np.isfinite(places).sum(0) + 1) / 2)
        alike = ratio(
            places[:, 0] @ places, np.sqrt((places**2).sum(0) * (places[:, 0] ** 2).sum())
        )
        found &= (alike[1:] > 0.9) & (side.sum() >= 10) & (np.ptp(profile.span(event)) > 0)
    return numbers[found].tolist()


def _timed(profile: Profile, columns: Sequence[int]) -> list[int]:
    return [c for c in columns if "time" in _words(profile, c) and _holds_times(profile, c)]


def _words(profile: Profile, column: int) -> set[str]:
    """Also of “censrec” and “rectime”."""
    return set(words(re.sub(r"(?i)^(cens)(?!or)|(time)$", r" \1\2 ", profile.table.names[column])))


def _is_event(profile: Profile, column: int) -> bool:
    """By its name or by its values. One that never happened still is one."""
    if not 1 <= profile.distinct[column] <= 3 or profile.measured[column]:
        return False
    name = _words(profile, column)
    values = {word for value in profile.table.levels.get(column, ()) for word in words(value)}
    is_named = name & (lexicon.EVENTS | MARKS_SPARED) or name in ({"e"}, {"observed"}, {"status"})
    return bool((is_named and profile.distinct[column] < 3) or values & (_DEATHS | {"censored"}))


def _durations(profile: Profile, columns: Iterable[int]) -> list[int]:
    names = profile.table.names
    named = (c for c in columns if lexicon.is_duration(names[c]) or names[c] == "AVAL")  # CDISC's.
    return [c for c in named if _holds_times(profile, c)]


def _known(profile: Profile, column: int) -> Bools:
    return ~np.isnan(profile.values(column))


def _complement(profile: Profile, one: int, other: int) -> bool:
    """As the day of death does with that of the last visit."""
    own, its = _known(profile, one), _known(profile, other)
    return bool(own.mean() < 0.9 < (own | its).mean() and its[~own].mean() > 0.9 > its[own].mean())


def _known_for_one_value(profile: Profile, column: int, event: int) -> bool:
    values = profile.values(event)
    return bool(
        abs((_known(profile, column) == (values == profile.span(event)[1])).mean() - 0.5) > 0.45
    )


def _possible_time(profile: Profile, columns: Sequence[int], event: int) -> int | None:
    """A neighbour of the outcome that behaves as times do: events come early, some at once."""
    table, name = profile.table, set(profile.words(event))
    is_named = bool(name & lexicon.EVENTS)
    if profile.distinct[event] != 2 or not (is_named or profile.numeric[event]):
        return None
    for column in (c for c in (event - 1, event + 1) if c in columns and _holds_times(profile, c)):
        times, events = block(table.values, profile.rows, np.array([column, event])).T
        known = ~np.isnan(times + events)
        times, happened = times[known], events[known] == profile.span(event)[1]
        if min(happened.sum(), (~happened).sum()) < 10:
            continue
        places = ranks(times[:, None])[:, 0] / len(times)
        is_early = places[~happened].mean() - places[happened].mean() > 0.25
        is_even = times[happened].min() < 0.05 * times.max() < 0.3 * np.median(times)
        others = np.array([c for c in columns if c != column and profile.numeric[c]], np.intp)
        x = block(table.values, profile.rows, others[spread_rows(len(others), 50)])
        stands_out = bool((3 * medians(abs(x - medians(x))) < times.std()).all())
        if is_early and is_even and (is_named or (stands_out and len(others) > 2)):
            return column
    return None


def _holds_times(profile: Profile, column: int) -> bool:
    """Unlike the few time points of a course, they differ from sample to sample."""
    is_varied = profile.distinct[column] > min(12, profile.known[column] / 2)
    if not (profile.numeric[column] and is_varied):
        return False
    # A few may be negative by mistake, but none is a year of the calendar.
    (low, high), values = profile.span(column), profile.values(column)
    return bool(low < 0.9 * high and (values < 0).mean() < 0.1)


def _is_partner(profile: Profile, time: int, other: int) -> bool:
    own, its = (set(profile.words(column)) for column in (time, other))
    return _name_an_endpoint(own & its) and profile.distinct[other] == 2


def _name_an_endpoint(parts: set[str]) -> bool:
    return lexicon.is_follow_up(" ".join([*parts, "time"]))

"""Giving each column its role. The guesses run in order, each on the columns that are left."""

from dataclasses import replace

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.dataset import Grouping, Term
from mlstudio.core.messages import Notice, counted
from mlstudio.core.notices import NoticeKind
from mlstudio.core.table import Kind, Role
from mlstudio.readers.lexicon import Hint
from mlstudio.readers.loaded import Loaded
from mlstudio.study.guesses import controls, identifiers, leaks, outcomes, subjects, terms, units
from mlstudio.study.guesses.copies import with_copies
from mlstudio.study.guesses.design import Design
from mlstudio.study.guesses.draft import Draft
from mlstudio.study.guesses.profile import Profile
from mlstudio.study.roles import RoleChoices, Roles, Study
from mlstudio.study.samples import without_empty_classes
from mlstudio.study.survival import with_event

MOST_CATEGORIES = 100


def assign_roles(loaded: Loaded, choices: RoleChoices) -> Roles:
    draft, table = Draft(loaded, choices), loaded.table
    qc, blanks = controls.leave_out(draft)
    identifiers.set_aside(draft)
    outcome = outcomes.choose(draft)
    classes, y = outcomes.read_classes(draft.profile, outcome, choices)
    values = np.zeros(table.row_count) if outcome is None else table.values[:, outcome]
    values = np.array(values if y is None else y, float)
    values[[*qc, *blanks]] = np.nan
    if y is not None:
        identifiers.set_aside_numbers_by_class(draft, y := values)
    design = Design(draft, values, has_classes=y is not None)
    terms.choose_batches(draft)
    design.subjects = subjects.choose(draft, y, outcome, design.likeness)
    if outcome is not None:
        _read_design(design)
    visits = terms.visits(design)
    _set_aside_descriptions(draft)
    doubted = leaks.set_aside(draft, y, outcome)
    contradictory = _leave_out_contradictions(draft, y)
    rivals = () if outcome is None else terms.rivals(design, doubted)
    study = _study(design, y, outcome is not None, rivals)
    _tell_of_names(draft)
    rest = Role.FEATURE if choices.only_features is None else Role.IGNORED
    roles = Roles(
        tuple(draft.roles.get(column, rest) for column in draft.columns),
        outcome,
        identifiers.likeliest(draft),
        classes,
        outcomes.choose_positive(classes, y, choices.positive),
        tuple(draft.notices),
        replace(study, visits=visits, qc=qc, blanks=blanks),
        _dropped_by_hand(draft),
        contradictory,
        tuple(range(len(classes))),
        tuple(doubted),
        choices.chosen_in_advance,
    )
    return without_empty_classes(loaded, with_event(table, roles, choices.positive))


def _read_design(design: Design) -> None:
    draft, columns = design.draft, design.candidates()
    grouped = design.grouping(columns)
    if Role.SUBJECT not in draft.settled.values():
        units.read(design, grouped)
    terms.read(design, columns, grouped)
    if draft.choices.subject == "" and design.subjects:  # Its units are still no features.
        draft.give(draft.having(Role.SUBJECT), Role.ID)
        design.subjects, design.units = None, []
    # A numbering that proved to be part of the design is told of as that.
    draft.notices = [
        notice
        for notice in draft.notices
        if notice.kind is not NoticeKind.IDENTIFIER
        or any(draft.roles[draft.table.position(name)] is Role.ID for name in notice.columns)
    ]


def _study(design: Design, y: Floats | None, has_outcome: bool, rivals: tuple[Term, ...]) -> Study:
    draft, adjusted, found = design.draft, design.adjusted(), design.subjects
    batches = [term for term in adjusted if term.role is Role.BATCH]
    for term in batches:
        count = counted(len(term.levels), "batch", "batches")
        text = f"“{term.name}” puts the samples in {count}, so it is not a feature."
        draft.notices.append(Notice(NoticeKind.BATCH, text, (term.name,)))
    if found and found.name not in [term.name for term in batches]:
        paired = " in a paired design" if y is not None and found.pairs(y) else ""
        text = (
            f"“{found.name}” shows that the {draft.table.row_count:,} samples come from "
            f"{counted(found.count, 'subject')}{paired}, so each subject is kept in one fold."
        )
        draft.notices.append(Notice(NoticeKind.SUBJECTS, text, (found.name,)))
    if draft.choices.subject != "":
        found, told = with_copies(draft.profile, draft.features(), found, y, has_outcome)
        draft.notices += (Notice(NoticeKind.SUBJECTS, text) for text in told)
    # For leaving one out, the batch that follows the outcome most closely matters most.
    main = next(iter([t for t in rivals if t.role is Role.BATCH] + batches), None)
    grouping = Grouping(main.name, main.values.astype(np.intp), main.levels) if main else None
    return Study(found, tuple(design.units), grouping, adjusted, rivals)


def _set_aside_descriptions(draft: Draft) -> None:
    profile = draft.profile
    for column in draft.free(draft.table.levels):
        if profile.level_count(column) < 2 and not _is_answer(draft, column):
            draft.give([column], Role.IGNORED)
        elif profile.describes(column) or not _is_category(profile, column):
            draft.give([column], Role.ANNOTATION)
    draft.give(draft.free(map(draft.table.position, draft.loaded.descriptive)), Role.ANNOTATION)
    named = draft.hinted(Hint.DATE, Hint.REPLICATE)
    named += [c for c in draft.hinted(Hint.REMARK, Hint.ID) if not profile.numeric[c]]
    if profile.omics:
        named += draft.hinted(Hint.COVARIATE, Hint.SERIES, Hint.GROUP, Hint.OUTCOME)
    draft.give_by_name(named, Role.ANNOTATION)


def _is_answer(draft: Draft, column: int) -> bool:
    """Whether a constant column is one of several yes-or-no features, answered alike by all."""
    own = set(draft.table.levels[column])
    others = (draft.table.levels[c] for c in draft.free(draft.table.levels))
    return bool(own) and any(len(levels) == 2 and own < set(levels) for levels in others)


def _tell_of_names(draft: Draft) -> None:
    told = {name for notice in draft.notices for name in notice.columns}
    draft.tell(
        NoticeKind.SET_ASIDE,
        [column for column in sorted(draft.by_name) if draft.table.names[column] not in told],
        "is named like a note on the samples, so it is not a feature",
        "are named like notes on the samples, so they are not features",
    )


def _leave_out_contradictions(draft: Draft, y: Floats | None) -> tuple[int, ...]:
    """With other features beside it, the same sequence may well have another class."""
    if y is None or not (sequences := draft.loaded.sequences):
        return ()
    unlisted = draft.free(draft.columns) if draft.choices.only_features is None else []
    used = {draft.table.names[column] for column in unlisted + draft.having(Role.FEATURE)}
    if not used <= set(sequences.features):
        return ()
    rows, count = sequences.in_several_classes(y)
    if count:
        text = f"{counted(count, 'sequence is', 'sequences are')} in more than one class, so "
        text += f"those {len(rows):,} samples are left out."
        draft.notices.append(Notice(NoticeKind.SHARED_SEQUENCES, text))
    return tuple(rows.tolist())


def _dropped_by_hand(draft: Draft) -> tuple[int, ...]:
    chosen = {
        draft.table.position(name) for name, role in draft.choices.roles if role is not Role.FEATURE
    }
    if draft.choices.only_features is not None:
        chosen.update(draft.free(draft.columns))
    chosen.difference_update(draft.having(Role.OUTCOME))
    return tuple(column for column in sorted(chosen) if draft.profile.numeric[column])


def _is_category(profile: Profile, column: int) -> bool:
    """As against dates, names and remarks."""
    return profile.kind(column) is Kind.CATEGORY and profile.level_count(column) <= MOST_CATEGORIES

"""The roles of calculated columns, which follow from what they were made of."""

from collections.abc import Iterable
from dataclasses import replace

from mlstudio.core.measurement import FEWEST_OF_A_MATRIX, Measurement
from mlstudio.core.messages import InputError, Notice, listed
from mlstudio.core.notices import NoticeKind
from mlstudio.core.outcome import Outcome
from mlstudio.core.table import Role
from mlstudio.readers.loaded import Loaded
from mlstudio.study.assignment import assign_roles
from mlstudio.study.roles import RoleChoices, Roles
from mlstudio.study.samples import measurement_in


def roles_with_formulas(loaded: Loaded, choices: RoleChoices) -> Roles:
    """A column that is tied to the outcome is left out. If the user insists, no score stands."""
    roles, table = assign_roles(loaded, choices), loaded.table
    outcome = None if roles.outcome is None else table.names[roles.outcome]
    times = [table.names[column] for column in roles.columns(Role.TIME)]
    tied = sorted(_tied(loaded, {outcome, *times}) if outcome else (), key=table.position)
    chosen = {table.position(name) for name, _ in choices.roles}

    def guessed(names: Iterable[str], *among: Role) -> tuple[str, ...]:
        columns = (c for c in map(table.position, names) if c not in chosen)
        return tuple(table.names[c] for c in columns if roles.of_column[c] in among)

    notices = []
    if choices.only_features is None:
        adjusted = () if choices.covariates else (Role.COVARIATE,)
        if free := guessed(tied, Role.FEATURE, *adjusted):
            text = f"A formula ties {listed(free)} to the outcome, so {_no_feature(free)}."
            notices.append(Notice(NoticeKind.OUTCOME_LEAK, text, free))
        new = (name for name, its in loaded.work.made_from.items() if name not in {*its, *free})
        made = guessed((n for n in new if table.position(n) not in table.levels), Role.FEATURE)
        if made and _are_normalised(loaded, roles, made):
            text = f"{listed(made)} must not be normalised with the measurements, so "
            text += f"{_no_feature(made)}. Use it as a marker, a colour or the outcome."
            notices.append(Notice(NoticeKind.SET_ASIDE, text, made))
        rising = tuple(name for name in made if loaded.work.scales.get(name) != Measurement.CT)
        if rising and measurement_in(loaded, roles, "") is Measurement.CT:
            text = f"{listed(rising)} would be read as cycles, which fall as amounts rise, so "
            text += f"{_no_feature(rising)}. Use it as a marker, or without the Ct values."
            notices.append(Notice(NoticeKind.SET_ASIDE, text, rising))
    if aside := [name for notice in notices for name in notice.columns]:
        settled = choices.with_role(aside, Role.ANNOTATION)
        roles = assign_roles(loaded, replace(settled, outcome=outcome or ""))
    if used := [name for name in tied if roles.of_column[table.position(name)] is Role.FEATURE]:
        text = f"A formula ties {listed(used)} to “{outcome}”, so predicting it is circular."
        notices.append(Notice(NoticeKind.TIED_BY_FORMULA, text, tuple(used)))
    return replace(roles, notices=(*notices, *roles.notices))


def refuse_tied_marker(loaded: Loaded, outcome: Outcome, marker: str) -> None:
    name = loaded.table.names[loaded.table.position(marker)]
    if name in _tied(loaded, {outcome.name, outcome.time}):
        raise InputError(
            f"A formula ties “{name}” to “{outcome.name}”, so its score as a marker would be "
            "circular. Choose another marker."
        )


def _tied(loaded: Loaded, outcomes: set[str]) -> set[str]:
    """What they are made from, and all else that is made from that. A reference gene that every
    column was set against ties nothing.
    """
    made_from = loaded.work.made_from
    references = {n for name, its in made_from.items() if name in its for n in its - {name}}
    sources = outcomes | {n for name in outcomes for n in made_from.get(name, ())} - references
    return (sources | {name for name, its in made_from.items() if its & sources}) - outcomes


def _are_normalised(loaded: Loaded, roles: Roles, made: tuple[str, ...]) -> bool:
    """Whether the other features bring a preparation that would spoil these."""
    is_matrix = len(roles.columns(Role.FEATURE)) - len(made) >= FEWEST_OF_A_MATRIX
    if not (
        is_matrix or (loaded.table.values[:, list(map(loaded.table.position, made))] < 0).any()
    ):
        return False
    return measurement_in(loaded, roles, "") in (Measurement.COUNTS, Measurement.INTENSITIES)


def _no_feature(names: tuple[str, ...]) -> str:
    return "they are not features" if names[1:] else "it is not a feature"

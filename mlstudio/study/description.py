"""The study in a few sentences, for the window, the commands and the report."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.columns import spread_rows
from mlstudio.core.dataset import Grouping
from mlstudio.core.measurement import TITLES
from mlstudio.core.messages import counted, listed
from mlstudio.core.statistics.batches import strata_of
from mlstudio.core.table import Role
from mlstudio.readers import lexicon
from mlstudio.readers.loaded import Loaded
from mlstudio.study.editing.keeping import words
from mlstudio.study.editing.rules import Keep
from mlstudio.study.roles import Roles, controls_in_words
from mlstudio.study.samples import RowSet, classes_of, kept_rows

_MOST_LINES, _MOST_GROUPS = 4, 48  # Of the diagram.
_NOUNS = lexicon.UNITS - {"exp", "rep", "biorep"} | {"pair", "litter", "block", "dam", "family"}
_NOUNS |= {"subject", "patient", "donor", "participant", "person", "animal", "mouse", "rat"}
_PLURALS = {"mouse": "mice", "family": "families", "dish": "dishes", "person": "people"}


class Topic(Enum):
    SAMPLES = "which samples belong together"
    MEASURED = "what was measured"
    COMPARED = "what is compared"
    ADJUSTED = "what is adjusted for"


@dataclass(frozen=True, eq=False)
class Description:
    sentences: dict[Topic, str]
    units: tuple[str, ...]  # Names of columns, the narrowest unit first.
    blocks: tuple[str, ...]  # With the batches.
    covariates: tuple[str, ...]  # With the run order.
    time: str | None
    # For each unit, batch or covariate: its groups by the classes, as counts of samples.
    crossings: dict[str, Ints]

    def __str__(self) -> str:
        return " ".join(self.sentences.values())


def describe(loaded: Loaded, roles: Roles, excluded: RowSet, measured: str) -> Description:
    table, rows = loaded.table, kept_rows(loaded.table, roles, excluded)
    study = roles.study.of(rows)
    y = classes_of(table, roles, rows) if roles.classes else None
    nested = [each for each in (*study.units, study.subjects) if each and len(rows)]
    is_paired = bool(nested) and y is not None and nested[-1].pairs(y)
    pairing = [nested[-1].name] if is_paired else []
    terms = [term for term in study.adjusted if term.name not in [n.name for n in nested]]
    times = [table.names[column] for column in roles.columns(Role.TIME)]
    features = counted(roles.of_column.count(Role.FEATURE), "feature")
    sentences = {
        Topic.SAMPLES: _samples(loaded, roles, len(rows), nested),
        Topic.MEASURED: f"{TITLES[measured]} of {features}.",
        Topic.COMPARED: _compared(loaded, roles, times, is_paired),
        Topic.ADJUSTED: f"Adjusted for {listed([t.name for t in terms], 6) or 'nothing'}.",
    }
    if roles.outcome is None and not terms:
        del sentences[Topic.ADJUSTED]
    groups = {each.name: each.codes for each in nested[-1:]} | {t.name: strata_of(t) for t in terms}
    shown = list(groups)[:_MOST_LINES] if y is not None and len(rows) else []
    blocks = [term.name for term in study.adjusted if term.role in (Role.BLOCK, Role.BATCH)]
    units = [each.name for each in nested if each.name in table and each.name not in pairing]
    return Description(
        sentences,
        tuple(dict.fromkeys(units)),
        tuple(name for name in dict.fromkeys([*pairing, *blocks]) if name not in units),
        tuple(term.name for term in terms if term.name not in blocks),
        times[-1] if times else None,
        {name: _crossing(groups[name], y, len(roles.classes)) for name in shown if y is not None},
    )


def _samples(loaded: Loaded, roles: Roles, count: int, nested: list[Grouping]) -> str:
    text = counted(count, "sample")
    if nested:
        text += " from " + " in ".join(_units(loaded, each) for each in nested)
    outcome = roles.outcome is not None and loaded.table.names[roles.outcome]
    kept = [Keep(name, values, how) for name, how, values in loaded.work.conditions]
    if subgroup := " and ".join(words(each) for each in kept if each.column != outcome):
        text += f" where {subgroup}"
    controls = controls_in_words(len(roles.study.qc), len(roles.study.blanks))
    others = loaded.table.row_count - count - len(roles.study.qc) - len(roles.study.blanks)
    left_out = " and ".join(filter(None, [controls, f"{others:,}" if others else ""]))
    return f"{text} ({left_out} left out)." if left_out else f"{text}."


def _units(loaded: Loaded, groups: Grouping) -> str:
    """“6 cages” where the column's name is such a word."""
    word = lexicon.head_word(groups.name)
    if groups.name not in loaded.table:
        return f"{counted(groups.count, 'independent unit')} ({groups.name} count as one)"
    if word in _NOUNS:
        return counted(groups.count, word, _PLURALS.get(word, ""))
    return f"{counted(groups.count, 'unit')} (“{groups.name}”)"


def _compared(loaded: Loaded, roles: Roles, times: list[str], is_paired: bool) -> str:
    if roles.outcome is None:
        return "No outcome."
    name, paired = f"“{loaded.table.names[roles.outcome]}”", ", paired" if is_paired else ""
    if times and not roles.classes:
        event = f"is “{roles.positive}”" if roles.positive else "has an event"
        return f"Time ({listed(times)}) until {name} {event}."
    if not roles.classes:
        return f"The quantity {name}."
    if len(roles.classes) != 2:
        return f"{counted(len(roles.classes), 'class', 'classes')} of {name}{paired}."
    other = next(each for each in roles.classes if each != roles.positive)
    visits = roles.study.visits
    change = f", in a trial of the change over “{visits.name}”" if visits else ""
    return f"“{roles.positive}” against “{other}” in {name}{paired}{change}."


def _crossing(groups: Ints, y: Floats, class_count: int) -> Ints:
    """Groups of a single class stand together. Of very many, some stand for the rest."""
    known = ~np.isnan(y)
    counts = np.zeros((groups.max() + 1, class_count), np.intp)
    np.add.at(counts, (groups[known], y[known].astype(np.intp)), 1)
    counts = counts[counts.any(axis=1)]
    if (np.count_nonzero(counts, axis=1) == 1).mean() > 0.9:
        counts = counts[np.argsort(counts.argmax(axis=1), kind="stable")]
    return counts[spread_rows(len(counts), _MOST_GROUPS)]

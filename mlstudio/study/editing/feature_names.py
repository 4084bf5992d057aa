"""Names and annotations of features, from a table with a row for each."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice

from mlstudio.core.messages import InputError, counted, listed
from mlstudio.readers.loaded import Loaded
from mlstudio.readers.source import Source

_MOST_NOTES = 8


@dataclass(frozen=True, eq=False)
class FeatureNames:
    names: Mapping[str, str]  # By the name in the file.
    notes: Mapping[str, Mapping[str, str]]  # By title, then by the name in the file.
    told: str


def load_upright(source: Source) -> Loaded:
    from mlstudio.readers.reading import read  # It imports polars, which the window must not.

    return read(source.corrected(turned=False), as_sheet=True)


def annotations(loaded: Loaded, sheet: Loaded) -> dict[str, dict[str, str]]:
    """The sheet's columns of words, by feature. Its column of IDs is the one that matches most."""
    table, own = sheet.table, loaded.table
    features = [name for at, name in enumerate(own.names) if at not in own.levels]
    cells = {table.names[at]: list(table.texts(at)) for at in sorted({0, *list(table.levels)[:60]})}
    matches = {title: _rows(features, ids) for title, ids in cells.items()}
    key = max(matches, key=lambda title: len(matches[title]))
    if not matches[key]:
        raise InputError(
            f"No column of the annotations names the features, such as {listed(features, 2)}."
            " Choose a file with a row for each feature."
        )
    rows = matches[key].items()
    del cells[key]
    return {title: {n: its[row] for n, row in rows if its[row]} for title, its in cells.items()}


def _likeliest_first(notes: Mapping[str, Mapping[str, str]]) -> list[str]:
    """Names are short words that differ, and most features have one."""

    def merit(title: str) -> float:
        names = {_first(text) for name, text in notes[title].items() if text != name}
        found = sum(1 / (1 + len(name) / 10) for name in names if name[:1].isalpha())
        return found * (3 if re.search(r"(?i)symbol|gene.?name|\bgenes?$", title) else 1)

    if not notes:
        raise InputError("There are no annotations beside the features’ names. Use another file.")
    return sorted(notes, key=merit, reverse=True)


def annotation_titles(loaded: Loaded, sheet: Loaded) -> tuple[tuple[str, str], ...]:
    """Each column that could name the features, with examples of it."""
    notes = annotations(loaded, sheet)
    return tuple(
        (title, f"{title}: {', '.join(map(_first, islice(notes[title].values(), 3)))[:60]}…")
        for title in _likeliest_first(notes)
    )


def _first(names: str) -> str:
    """Of a list of names; and of UniProt's description, the gene."""
    gene = re.search(r" GN=([^\s;]+)", names)
    return gene[1] if gene else re.split(r";| ///", names)[0].strip()


def _rows(features: list[str], ids: list[str]) -> dict[str, int]:
    """A protein group goes by its first member, and an accession by any of its versions."""

    def bare(name: str) -> str:
        return re.sub(r"^([a-z_]{2,}\d{6,})\.\d+$", r"\1", _first(name).casefold())

    rows = list(enumerate(ids))[::-1]
    exact, loose = {name: row for row, name in rows}, {bare(name): row for row, name in rows}
    found = {name: exact.get(name, loose.get(bare(name), -1)) for name in features}
    return {name: row for name, row in found.items() if row >= 0}


def feature_names(loaded: Loaded, sheet: Loaded, column: str, file: str) -> FeatureNames:
    """Features that would share a name keep their ID beside it. Those without one keep theirs."""
    notes = annotations(loaded, sheet)
    titles = _likeliest_first(notes)
    title = sheet.table.names[sheet.table.position(column)] if column else titles[0]
    if title not in notes:
        raise InputError(f"“{title}” holds no new names. Choose from {listed(titles, 8)}.")
    wanted = {old: _first(new) for old, new in notes[title].items()}
    takers = Counter([*wanted.values(), *(n for n in loaded.table.names if wanted.get(n) != n)])
    changes = ((old, new) for old, new in wanted.items() if new and new != old)
    names = {old: new if takers[new] == 1 else f"{new} ({old})" for old, new in changes}
    others = [each for each in titles if each != title]
    told = f"{counted(len(names), 'feature was', 'features were')} named by “{title}” in “{file}”."
    return FeatureNames(names, {each: notes[each] for each in others[:_MOST_NOTES]}, told)

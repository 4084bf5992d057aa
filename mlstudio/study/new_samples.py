"""New samples, from a file or typed in, matched to the training table by name."""

import csv
import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from mlstudio.core.dataset import Dataset, Features
from mlstudio.core.evaluation.prediction import NewSamples
from mlstudio.core.messages import InputError, Notice, listed
from mlstudio.core.notices import NoticeKind
from mlstudio.core.table import Kind, Texts
from mlstudio.readers.groups import sample_names
from mlstudio.readers.layout.parts import AS_WRITTEN
from mlstudio.readers.loaded import Loaded, widened
from mlstudio.readers.source import Source
from mlstudio.study.roles import Roles
from mlstudio.study.second_file import stacked_features

_MAY_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def matched(dataset: Dataset, own: Loaded, second: Loaded, marker: str | None) -> NewSamples:
    names = (own.table.names[own.table.position(marker)],) if marker else dataset.features.names
    features = stacked_features(dataset, own, completed(second, names), names)
    lacking = tuple(name for name in names if name not in second.table)
    return NewSamples(features, len(dataset.rows) + np.arange(second.table.row_count), lacking)


def completed(second: Loaded, names: tuple[str, ...]) -> Loaded:
    """With an empty column for each of these that it lacks."""
    table = second.table
    empty = Kind.NUMBER, np.full(table.row_count, np.nan), None
    lacking = {name: empty for name in names if name not in table}
    return replace(second, table=widened(table, lacking, len(table.names))) if lacking else second


def names_of(second: Loaded, own: Loaded, roles: Roles) -> Texts:
    """From the column that names the training samples, if the new file has it too."""
    name = None if roles.identifier is None else own.table.names[roles.identifier]
    numbers = (second.work.in_file(np.arange(second.table.row_count)) + 1).tolist()
    if name is None and second.work.file_rows is not None:
        return Texts.of(f"Row {row}" for row in numbers)
    if name is None or name not in second.table:
        return Texts.of(sample_names(second))
    table, column = second.table, second.table.position(name)
    names = table.texts(column)
    if not np.isnan(table.values[:, column]).any():
        return names
    return Texts.of(name or f"Row {row}" for row, name in zip(numbers, names, strict=True))


def are_other_samples(described: Loaded, first: Loaded) -> bool:
    """A new “S1” is not the training file's “S1”, and must not be given its outcome."""
    if not (described.join and described.join.columns and first.join):
        return False
    found = {*described.join.examples, *(theirs for _, theirs in described.join.near)}
    return found <= set(first.join.unused)


def with_training_names(second: Loaded, first: Loaded) -> Loaded:
    """Names that differ only in case become the training file's, where there is no doubt."""
    ours, theirs = (
        [name for name in one.table.names if name not in other.table]
        for one, other in ((first, second), (second, first))
    )
    once = [Counter(map(str.casefold, names)) for names in (ours, theirs)]
    known = {n.casefold(): n for n in ours if once[0][n.casefold()] == once[1][n.casefold()] == 1}
    if not (changes := {n: known[n.casefold()] for n in theirs if n.casefold() in known}):
        return second
    text = f"Matched {listed(list(changes))} to the training file’s names, which differ in case."
    table = replace(second.table, names=tuple(changes.get(n, n) for n in second.table.names))
    return replace(second, table=table, notices=(*second.notices, Notice(NoticeKind.RENAMED, text)))


def typed_sample(typed: Mapping[str, object], features: Features, folder: Path) -> Source:
    """A file of one line. What `features` has as a number must be one, or else be empty."""
    numbers = {name.casefold() for name in features.named(features.numeric)}
    cells = {name: "" if value is None else str(value).strip() for name, value in typed.items()}
    if not any(cells.values()):
        raise InputError("Type in at least one value.")
    for name, text in cells.items():
        if text and name.casefold() in numbers:
            cells[name] = _number(name, text)
    path = folder / "Typed sample.csv"
    with path.open("w", encoding="utf_8", newline="") as file:
        csv.writer(file).writerows([cells, cells.values()])
    return replace(Source.of(path), corrections=AS_WRITTEN)


def _number(name: str, text: str) -> str:
    try:
        number = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        number = math.inf
    if math.isinf(number) or _MAY_BE_THOUSANDS.fullmatch(text):
        raise InputError(f"“{text}” will not do for “{name}”. Type a number, as in 1250 or 1.25.")
    return "" if math.isnan(number) else repr(number)

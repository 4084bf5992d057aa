"""A long table's rows, gathered into a row for each sample."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from mlstudio.core.arrays import Bools, Ints
from mlstudio.core.messages import InputError, Notice, counted, listed
from mlstudio.core.notices import NoticeKind
from mlstudio.core.table import Kind, Role
from mlstudio.core.work import result_array
from mlstudio.readers import limits
from mlstudio.readers.cells.columns import unique_names
from mlstudio.readers.cells.quantities import read_quantities
from mlstudio.readers.layout.arrange import MARKED, SAMPLE_COLUMN, Arranged
from mlstudio.readers.layout.grid import Grid, first_column, word_list
from mlstudio.readers.layout.measures import kind_of
from mlstudio.readers.layout.parts import LONG
from mlstudio.readers.layout.shapes.long_columns import Codes, Columns
from mlstudio.readers.spelling import NUMBER


class Reading(NamedTuple):
    """What the columns of a long table are."""

    analyte: int
    value: int
    key: list[int]  # Together they name a sample.
    samples: Codes
    is_exact: bool  # No cell has two different values.


def widened(plain: Arranged, columns: Columns, found: Reading) -> Arranged:
    grid, names = plain.grid, plain.names
    down, labels, firsts = _samples(columns, found)
    across, features, _ = _features(columns, found)
    limits.check_cells(len(labels), len(features))
    is_used = (down >= 0) & (across >= 0) & ~_omitted(plain)
    if not is_used.any():
        raise InputError("No row names both a sample and a feature. Choose other columns.")
    facts = [
        c
        for c in range(len(names))
        if [c] != found.key
        and c not in (found.analyte, found.value)
        and (c in found.key or _describes(columns, c, found.samples))
    ]
    first = 1 + len(facts)
    wide, repeats = _filled(
        labels,
        grid.picked(firsts, facts),
        _as_numbers(grid.picked(np.flatnonzero(is_used), [found.value]), plain.layout.decimal),
        (first + across[is_used].astype(np.int64)) * len(labels) + down[is_used],
        first + len(features),
    )
    key, analyte, value = [names[c] for c in found.key], names[found.analyte], names[found.value]
    own = " and ".join(key) if len(key) == 1 or SAMPLE_COLUMN in names else SAMPLE_COLUMN
    heads, notices = unique_names([own, *(names[c] for c in facts), *features], "feature")
    text = (
        f"Gathered {len(grid.numbers):,} rows into {counted(len(labels), 'sample')} ({listed(key)})"
        f" and {counted(len(features), 'feature')} (“{analyte}”), with “{value}” as the values."
    )
    if repeats and not found.is_exact:
        text += f" Averaged the repeats of {counted(repeats, 'value')}."
    if not is_used.all():
        text += f" Left out {counted(int((~is_used).sum()), 'row')} unnamed, omitted or flagged."
    layout = replace(plain.layout, shape=LONG, sample_columns=tuple(key), feature_column=analyte)
    return Arranged(
        wide,
        heads,
        replace(layout, values=value),
        [Notice(NoticeKind.SHAPE, text), *plain.notices, *notices],
        {**plain.kinds, **dict.fromkeys(heads[first:], Kind.NUMBER), own: Kind.TEXT},
        {own: Role.ID},
        heads[1:first],
        kind_of(value),
        {"values": tuple(names[c] for c in columns.numeric)},
    )


def _samples(columns: Columns, found: Reading) -> tuple[Ints, list[str], Ints]:
    parts = zip(*(columns.texts(c, found.samples.firsts()) for c in found.key), strict=True)
    return _in_order(found.samples, [" ".join(filter(None, x)) if x[0] else "" for x in parts])


def _features(columns: Columns, found: Reading) -> tuple[Ints, list[str], Ints]:
    analytes = columns.codes(found.analyte)
    if not found.is_exact:  # One name may stand for several assays.
        for c in columns.labels:
            if re.search(r"(?i)(olink|assay|seq|probe).?id$", columns.names[c]):
                analytes = analytes.by(columns.codes(c))
    names = columns.texts(found.analyte, analytes.firsts())
    return _in_order(analytes, ["" if re.match(MARKED, name) else name for name in names])


def _in_order(codes: Codes, labels: list[str]) -> tuple[Ints, list[str], Ints]:
    """Each row's place, or -1 if it has no label; and the labels and first rows, as in the file."""
    firsts = codes.firsts()
    order = [code for code in np.argsort(firsts).tolist() if labels[code]]
    places = np.full(codes.size, -1, np.int32)
    places[order] = np.arange(len(order))
    return places[codes.of_row], [labels[code] for code in order], firsts[order]


def _omitted(plain: Arranged) -> Bools:
    marks = plain.grid.words_in("column", np.array([x.lower() == "omit" for x in plain.names]))
    is_omitted = np.zeros(len(plain.grid.numbers), bool)
    is_omitted[marks.filter(pl.col("text").str.to_lowercase() == "true")["row"].to_numpy()] = True
    return is_omitted


def _filled(
    labels: list[str], facts: Grid, values: Grid, cells: Ints, width: int
) -> tuple[Grid, int]:
    """The wide grid, and how many cells are means. `cells` counts down each column in turn."""
    height, first, x = len(labels), 1 + facts.numbers.shape[1], values.numbers[:, 0]
    counts = np.bincount(cells[~np.isnan(x)], minlength=height * width)
    sums = np.bincount(cells[~np.isnan(x)], x[~np.isnan(x)], len(counts))
    numbers, lines = result_array((height, width), "F"), np.zeros((width, height), np.int32)
    numbers[:] = np.where(counts, sums / np.maximum(counts, 1), np.nan).reshape(-1, height).T
    numbers[:, 1:first] = facts.numbers
    lines[:first], lines.flat[cells] = facts.lines, values.lines
    # Where no well gave a number, the cell keeps its word, such as “Undetermined”.
    words = values.words.with_columns(cell=cells[values.words["row"].to_numpy()])
    words = words.filter(counts[words["cell"].to_numpy()] == 0).unique("cell").sort("cell")
    column, row = np.divmod(words["cell"].to_numpy(), height)
    every = [
        first_column(labels),
        facts.words.with_columns(pl.col("column") + 1),
        word_list(row, column, words["text"]),
    ]
    return Grid(numbers, pl.concat(every), facts.lines, cell_lines=lines.T), int((counts > 1).sum())


def _describes(columns: Columns, column: int, samples: Codes) -> bool:
    """Whether it is the same throughout each sample, and not in all."""
    if column in columns.fractions and not samples.holds_alike(columns.grid.numbers[:, column]):
        return False  # Spares ranking millions of measurements.
    return columns.codes(column).size > 1 and samples.settles(columns.codes(column))


def _as_numbers(grid: Grid, decimal: str) -> Grid:
    """A single column, with a number also for each word that is an exact one."""
    is_exact = pl.col("text").str.contains(f"^{NUMBER}$") & ~pl.col("text").str.contains("^[<>≤≥]")
    exact = replace(grid, words=grid.words.filter(is_exact))
    read_quantities(exact, [""], decimal, np.array([True]), np.array([False]))
    return grid

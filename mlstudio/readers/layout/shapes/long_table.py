"""A row for each sample and analyte.

The structure decides: the rows must fill a grid of samples by analytes, with one value in a cell.
Since visits and treatments fill such grids too, a name or the values must also show that the
second side holds different things measured.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

import numpy as np
import polars as pl

from mlstudio.core.arrays import Floats
from mlstudio.core.messages import InputError, listed
from mlstudio.readers.layout.arrange import Arranged
from mlstudio.readers.layout.measures import DERIVED, best_measure, chosen, kind_of
from mlstudio.readers.layout.parts import LONG, Corrections
from mlstudio.readers.layout.shapes.long_columns import Codes, Columns, coded
from mlstudio.readers.layout.shapes.widening import Reading, widened
from mlstudio.readers.lexicon import ANALYTE_NAME, RUN_NAME, TECHNICAL_NAME, Hint, hint_of

# The share of the grid's cells that must have a row: where the names agree, and where they do not.
_SPARSE, _FULL = 0.2, 0.8
_MOST_COLUMNS, _MOST_UNNAMED = 200, 12
_LONG_SERIES = 20  # Times. So many are a curve, and no visits.


def may_be_long(names: list[str]) -> bool:
    return any(map(ANALYTE_NAME.fullmatch, names)) and any(map(RUN_NAME.fullmatch, names))


def pivoted(plain: Arranged, given: Corrections) -> Arranged:
    """The table with a row for each sample if it is long, and else as it is."""
    names, is_told = plain.names, given.shape == LONG
    named = [c for c, name in enumerate(names[:_MOST_COLUMNS]) if ANALYTE_NAME.fullmatch(name)]
    has_ct = "ct" in map(kind_of, names[:_MOST_COLUMNS]) and any(map(RUN_NAME.fullmatch, names))
    is_narrow = 3 <= len(names) <= (_MOST_COLUMNS if named or has_ct else _MOST_UNNAMED)
    if not is_told and not (is_narrow and len(plain.grid.numbers) >= 6):
        return plain
    columns = Columns(plain.grid, names)
    value = given.values and chosen(given.values, names)
    value = value or best_measure([names[c] for c in columns.numeric])
    are_wells = kind_of(value or "") == "ct"
    if given.feature_column:
        named = [names.index(chosen(given.feature_column, names))]
    elif not (is_told or are_wells):  # “Target” also names a class.
        named = [c for c in named if columns.wordy[c]]
    else:
        named = [c for c in named if c in columns.labels]
    if not (named or is_told or has_ct) and len(columns.fractions) > 3:
        return plain

    def merit(its: Reading) -> tuple[int, bool, int]:
        size = columns.codes(its.analyte).size
        return columns.rank(its.key[0]), its.is_exact, -size if its.is_exact else size

    if not (found := max(_readings(columns, given, named, value), key=merit, default=None)):
        if is_told:
            raise InputError(
                "No columns were found whose rows fill a grid of samples by features. Choose those"
                " that name the samples and the features, and that with the values.",
                hint="--sample-columns, --feature-column, --values",
            )
        is_repeated = named and columns.codes(named[0]).size <= len(plain.grid.numbers) / 4
        if value and is_repeated and may_be_long(names):
            return _asked(plain, f"“{names[named[0]]}” repeats, but no column tells samples apart.")
        return _as_wells(plain) if are_wells else plain
    has_samples = columns.rank(found.key[0]) >= 2
    if is_told or named or (are_wells and (has_samples or _differ_in_level(columns, found, 2))):
        return widened(plain, columns, found)
    is_series = hint_of(names[found.analyte]) is Hint.SERIES
    if not (are_wells or (found.is_exact and (has_samples or is_series))):
        return plain
    if (value or len(found.key) == 1) and not is_series and _differ_in_level(columns, found, 5):
        return widened(plain, columns, found)
    if columns.codes(found.analyte).size <= 2:
        return plain
    ids = listed([names[c] for c in found.key])
    return _asked(plain, f"Each {ids} has one row for each “{names[found.analyte]}”.")


def _is_ct(name: str) -> bool:
    return kind_of(name) == "ct" and not DERIVED.search(name.lower())


def _as_wells(plain: Arranged) -> Arranged:
    """Beside each well's Ct stand the instrument's settings, and what it worked out."""
    if not any(TECHNICAL_NAME.fullmatch(name) for name in plain.names):
        return plain
    about = [x for x in plain.names if not _is_ct(x)]
    return replace(plain, descriptive=about) if len(about) == len(plain.names) - 1 else plain


def _asked(plain: Arranged, sign: str) -> Arranged:
    text = f"{sign} Do several rows hold the measurements of one sample?"
    return plain.asking(text, "Each row is a sample", "Gather the rows", LONG)


def _readings(
    columns: Columns, given: Corrections, named: list[int], value: str | None
) -> Iterator[Reading]:
    """One for each column that may name the analytes. `named` are those that are called so."""
    names, is_told = columns.names, given.shape == LONG
    key = [names.index(chosen(name, names)) for name in given.sample_columns or ()]
    free = [c for c in columns.labels if c not in key]
    others = [c for c in free if columns.wordy[c] and columns.rank(c) == 0]
    series = (c for c in free if hint_of(names[c]) is Hint.SERIES)
    others += [c for c in series if columns.codes(c).size >= _LONG_SERIES]
    is_expected = bool(named) or is_told
    for analyte in named[:6] or others or free * is_told:
        is_repeated = 1 < columns.codes(analyte).size <= len(columns.grid.numbers) / 2
        if not (is_repeated or given.feature_column):
            continue
        own = [] if value and is_expected else columns.measurements(analyte)
        if kind_of(value or "") == "ct":  # The rest are the instrument's own numbers.
            own = [c for c in own if _is_ct(names[c])]
        if not (value or own):
            continue
        at = names.index(value) if value else max(own, key=lambda c: columns.codes(c).size)
        if key:
            found: Reading | None = _reading(columns, analyte, at, key)
        else:
            found = _guessed(columns, analyte, at, _SPARSE if is_expected else _FULL)
        if not found:
            continue
        is_alone = all(found.samples.settles(columns.codes(c)) for c in own if c != at)
        # Visits have several measurements, and one level.
        if is_told or is_alone or (value and _differ_in_level(columns, found, 5)):
            yield found


def _reading(columns: Columns, analyte: int, value: int, key: list[int]) -> Reading:
    samples = reduce(Codes.by, map(columns.codes, key))
    cells = samples.by(columns.codes(analyte))
    return Reading(analyte, value, key, samples, _is_exact(cells, columns.grid.numbers[:, value]))


def _is_exact(cells: Codes, values: Floats) -> bool:
    are_words = cells.size < len(values) and np.isnan(values).all()
    return not are_words and cells.holds_alike(values)


def _guessed(columns: Columns, analyte: int, value: int, least: float) -> Reading | None:
    """With the columns that name a sample: the likeliest, and those that cut across it."""
    analytes, values, rank = columns.codes(analyte), columns.grid.numbers[:, value], columns.rank
    free = [c for c in columns.labels if c not in (analyte, value) and rank(c) >= 0]
    free.sort(key=lambda c: (-rank(c), -columns.codes(c).size))
    samples, key, fill, is_exact = coded(np.zeros(len(values), int)), list[int](), 0.0, False
    for column in free:
        is_named = bool(key) and rank(key[0]) >= 2 and samples.size > 5
        hint = hint_of(columns.names[column])
        is_repeat = hint in (Hint.REPLICATE, Hint.BATCH)
        is_repeat |= hint is Hint.DATE and is_named and rank(key[0]) == 3  # A patient has visits.
        if (is_repeat and is_named) or (columns.has_gaps[column] and rank(column) == 0):
            continue
        finer = samples.by(columns.codes(column))
        room = finer.size * analytes.size
        if finer.size == samples.size or room * least > len(values):
            continue
        cells = finer.by(analytes)
        is_flag = is_named and rank(column) == 0 and finer.size < 1.5 * samples.size
        if is_flag and not _is_exact(cells, values):  # A warning on a few wells.
            continue
        if cells.size / room >= max(0.85 * fill, least if rank(column) > 0 else _FULL):
            samples, fill = finer, cells.size / room
            key.append(column)
            if is_exact := _is_exact(cells, values):
                break
    # Rows that nothing tells apart may be different animals, and must not be averaged.
    are_wells = any(rank(c) >= 2 for c in key) or kind_of(columns.names[value]) == "ct"
    if fill * analytes.size >= 1.5 and (is_exact or are_wells):
        return Reading(analyte, value, key, samples, is_exact)
    return None


def _differ_in_level(columns: Columns, found: Reading, fewest: int) -> bool:
    """Analytes lie far apart, as treatments and visits seldom do."""
    analytes, values = columns.codes(found.analyte), columns.grid.numbers[:, found.value]
    ranks = pl.DataFrame({"a": analytes.of_row, "x": pl.Series(values, nan_to_null=True).rank()})
    within = ranks.select((pl.col("x") - pl.col("x").mean().over("a")).var() / pl.col("x").var())
    return analytes.size >= fewest and (within.item() or 0) < 0.4

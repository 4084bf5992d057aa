"""A column for each group, as in Prism: the cells of a row have nothing to do with each other."""

import re
from dataclasses import replace
from itertools import compress

import numpy as np
import polars as pl

from mlstudio.core.messages import InputError, Notice, listed
from mlstudio.core.notices import NoticeKind
from mlstudio.core.table import Kind, Role
from mlstudio.readers.cells.missing_codes import LARGEST
from mlstudio.readers.layout.arrange import Arranged
from mlstudio.readers.layout.grid import Grid, first_column, word_list
from mlstudio.readers.layout.parts import GROUPS
from mlstudio.readers.lexicon import CONTROL_NAME, Hint, hint_of

_MOST_GROUPS, _MOST_ROWS, _WIDEST_RATIO = 24, 50_000, 30


def as_groups(plain: Arranged) -> Arranged | None:
    """Nothing names the rows, and all columns are on one scale. If they end apart or one is a
    control, they are groups. If they only look alike and unrelated, the user is asked.
    """
    numbers, names = plain.grid.numbers, plain.names
    if not 2 <= len(names) <= _MOST_GROUPS:
        return None
    words = plain.grid.words_in("column", np.array([hint_of(x) is not Hint.REMARK for x in names]))
    if len(words) > numbers.size / 20:
        return None
    hints = {hint_of(name) for name in names if not re.search(r"\d", name)}
    if plain.declared or hints & {Hint.ID, Hint.SERIES, Hint.OUTCOME} or len(numbers) > _MOST_ROWS:
        return None
    if (numbers := numbers[:, (abs(numbers) < LARGEST).any(axis=0)]).shape[1] < 2:
        return None
    known = ~np.isnan(numbers)
    sizes, ends = known.sum(axis=0), len(known) - known[::-1].argmax(axis=0)
    if sizes.min() < 2 or (ends - sizes).sum() > sizes.sum() / 20:
        return None
    columns = [cells[~np.isnan(cells)] for cells in numbers.T]
    has_classes = any(len(np.unique(x)) <= 2 < len(x) / 2 for x in columns)
    has_series = sizes[0] > 5 and (np.diff(columns[0]) > 0).all()
    levels = np.mean(abs(numbers), axis=0, where=abs(numbers) < LARGEST)
    if has_classes or has_series or levels.max() > _WIDEST_RATIO * levels.min():
        return None
    whole = numbers[known.all(axis=1)].clip(-LARGEST, LARGEST).T
    are_paired = whole.shape[1] > 7 and np.ptp(whole, axis=1).all()
    are_paired = are_paired and np.triu(np.corrcoef(whole), 1).max() > 0.8
    if (ends.max() - ends).sum() > 1 or (
        any(map(CONTROL_NAME.fullmatch, names)) and not are_paired
    ):
        return gathered(plain)
    are_axes = any(
        re.fullmatch(r"(?i)[xyz]|([xvf]|pc|dim|gene|feature) ?_?\w?\d*", x) for x in names
    )
    if are_axes or len(names) > 8 or levels.max() > 2 * levels.min() or len(numbers) > 100:
        return None
    text = f"Are {listed(names)} different measurements of each row’s sample, or groups of samples?"
    return plain.asking(text, "Measurements", "Groups", GROUPS)


def is_plate(plain: Arranged) -> bool:
    """The wells of one plate or more, as they lie: 8 rows of 12, or 16 of 24."""
    rows = len(plain.grid.numbers)
    is_filled = np.isfinite(plain.grid.numbers[:100]).any(axis=0)
    heads = [x.removeprefix("Column ") for x in compress(plain.names, np.asarray(is_filled))]
    is_numbered = all(map(str.isdigit, heads)) and (rows == 8 or not plain.layout.header_rows)
    is_numbered |= heads == [str(number + 1) for number in range(len(heads))]
    return len(heads) in (12, 24) and is_numbered and rows in (6, 7, 8, 16, 24, 32)


def gathered(plain: Arranged) -> Arranged:
    grid = plain.grid
    used = [
        c
        for c, name in enumerate(plain.names)
        if name not in plain.declared and not np.isnan(grid.numbers[:, c]).all()
    ]
    if len(used) < 2:
        raise InputError("It has fewer than two columns of numbers to be groups.")
    cells = grid.picked(np.arange(len(grid.numbers)), used)
    worded = cells.words["row"].to_numpy(), cells.words["column"].to_numpy()
    is_filled = ~np.isnan(cells.numbers)
    is_filled[worded] = True
    columns, rows = np.nonzero(is_filled.T)
    places = is_filled.T.cumsum().reshape(len(used), -1).T[worded] - 1
    groups = [plain.names[c] for c in used]
    words = [
        first_column(pl.Series(groups).gather(columns)),
        word_list(places, np.ones_like(places), cells.words["text"]),
    ]
    numbers = np.array([np.full(len(rows), np.nan), cells.numbers[rows, columns]]).T
    text = f"Took each column for a group ({listed(groups)}), and each of the {len(rows):,} cells"
    return Arranged(
        Grid(numbers, pl.concat(words), grid.lines[rows]),
        ["Group", "Value"],
        replace(plain.layout, shape=GROUPS),
        [Notice(NoticeKind.SHAPE, f"{text} for a sample."), *plain.notices],
        {"Group": Kind.CATEGORY, "Value": Kind.NUMBER},
        {"Group": Role.OUTCOME},
    )

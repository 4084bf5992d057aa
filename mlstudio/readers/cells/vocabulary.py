"""Columns of words as positions in a sorted list of the different words."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from mlstudio.core.arrays import Bools, Ints
from mlstudio.core.columns import strips
from mlstudio.core.table import Texts, number_text
from mlstudio.core.work import result_array, run_tasks
from mlstudio.readers.layout.grid import Grid, word_list
from mlstudio.readers.spelling import tidy

MOST_CATEGORIES = 1000
_BATCH_CELLS, _LONG_COLUMN = 500_000, 50_000


class Encoded(NamedTuple):
    column: int
    rows: Ints  # Those that are filled.
    codes: Ints
    vocabulary: pl.Series  # Short columns share one, as a call to polars for each costs too much.
    alike: dict[bytes, Any]  # For what the task finds to hold for all that share the vocabulary.


def each_encoded(task: Callable[[Encoded], None], grid: Grid, chosen: Bools) -> None:
    """Run `task` on each chosen column, in no fixed order."""

    def on_batch(batch: tuple[Ints, pl.DataFrame]) -> None:
        for encoded in _encoded_columns(grid, *batch):
            task(encoded)

    step = max(1, _BATCH_CELLS // len(grid.numbers))
    batches = _batches(np.flatnonzero(chosen), grid.words_in("column", chosen), step)
    if len(grid.numbers) >= _LONG_COLUMN:
        run_tasks(on_batch, list(batches), "")
    else:  # Short columns are mostly Python's work, on which threads only wait for each other.
        for batch in batches:
            on_batch(batch)


def _encoded_columns(grid: Grid, columns: Ints, words: pl.DataFrame) -> Iterator[Encoded]:
    if len(columns) > 1 or not np.isnan(np.fmax.reduce(grid.numbers[:, columns[0]])):
        rows, places = np.nonzero(~np.isnan(grid.numbers[:, columns]))
        values, which = np.unique(grid.numbers[rows, columns[places]], return_inverse=True)
        texts = pl.Series([number_text(value) for value in values], dtype=pl.String).gather(which)
        words = pl.concat([words, word_list(rows, columns[places], texts)])
    codes, vocabulary = encoded_words(words["text"])
    filled, ends, alike = words["row"].to_numpy(), [len(words)], dict[bytes, Any]()
    if len(columns) > 1:
        own = words["column"].to_numpy() - columns[0]
        # NumPy sorts short integers in one pass.
        order = own.astype(np.min_scalar_type(own.max(initial=0))).argsort(kind="stable")
        ends = np.searchsorted(own[order], columns - columns[0], "right").tolist()
        filled, codes = filled[order], codes[order]
    for column, start, end in zip(columns.tolist(), [0, *ends], ends, strict=False):
        yield Encoded(column, filled[start:end], codes[start:end], vocabulary, alike)


def _batches(columns: Ints, words: pl.DataFrame, most: int) -> Iterator[tuple[Ints, pl.DataFrame]]:
    """By halving, so that no batch searches all the words."""
    if len(columns) > most:
        middle = len(columns) // 2
        is_left = pl.col("column") < int(columns[middle])
        yield from _batches(columns[:middle], words.filter(is_left), most)
        yield from _batches(columns[middle:], words.filter(~is_left), most)
    elif len(columns):
        yield columns, words


def encoded_words(texts: pl.Series) -> tuple[Ints, pl.Series]:
    if texts.head(5000).n_unique() <= MOST_CATEGORIES:  # Hashing beats sorting.
        vocabulary = texts.unique().sort()
        codes = texts.cast(pl.Enum(vocabulary)).to_physical().to_numpy()
    elif _rise(texts):  # Running IDs.
        codes, vocabulary = np.arange(len(texts), dtype=np.int32), texts
    else:
        # With a second key polars sorts packed rows, three times as fast as shuffled strings.
        texts = texts.rechunk()
        order = (
            texts.to_frame("text")
            .select(pl.arg_sort_by("text", pl.int_range(pl.len())))
            .to_series()
        )
        ordered = texts.gather(order)
        is_new = ordered.ne_missing(ordered.shift())
        codes = np.empty(len(texts), np.int32)
        codes[order.to_numpy()] = is_new.cum_sum().to_numpy() - 1
        vocabulary = ordered.filter(is_new)
    untidy = matching(vocabulary, r"[^ -~]|^['=]").arg_true()
    tidied = [tidy(text) or "?" for text in vocabulary.gather(untidy)]
    if tidied == vocabulary.gather(untidy).to_list():
        return codes, vocabulary
    merged, vocabulary = encoded_words(vocabulary.scatter(untidy, tidied))
    return merged[codes], vocabulary


def matching(texts: pl.Series, pattern: str) -> pl.Series:
    """As `str.contains`, on every core."""
    return texts.to_frame().lazy().select(pl.first().str.contains(pattern)).collect().to_series()


def _rise(texts: pl.Series) -> bool:
    parts = (texts[part.start : part.stop + 1].rechunk() for part in strips(1, len(texts)))
    return all((part[1:] > part[:-1]).all() for part in parts)


def packed(texts: pl.Series) -> Texts:
    if texts.is_empty():
        return Texts.of([])
    ends = result_array((len(texts),), dtype=np.int64)
    ends[:] = texts.str.len_bytes().to_numpy()
    utf8 = result_array((int(ends.sum()),), dtype=np.uint8)
    ends.cumsum(out=ends)

    def pack(part: slice) -> None:
        joined = np.frombuffer(texts[part].str.join("").cast(pl.Binary).item(), np.uint8)
        end = ends[part.stop - 1]
        utf8[end - len(joined) : end] = joined

    run_tasks(pack, strips(1, len(texts)), "")
    return Texts(utf8, ends)

"""Columns of words as positions in a sorted list of the different words."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from mlstudio.core.arrays import Bools, Ints
from mlstudio.core.table import Texts, number_text
from mlstudio.readers.layout.grid import Grid, word_list
from mlstudio.readers.spelling import tidy

MOST_CATEGORIES = 1000
_BATCH_CELLS = 500_000


class Encoded(NamedTuple):
    column: int
    rows: Ints  # Those that are filled.
    codes: Ints
    vocabulary: pl.Series  # Short columns share one, as a call to polars for each costs too much.


def encoded_columns(grid: Grid, chosen: Bools) -> Iterator[Encoded]:
    step = max(1, _BATCH_CELLS // len(grid.numbers))
    for columns, words in _batches(np.flatnonzero(chosen), grid.words_in("column", chosen), step):
        rows, places = np.nonzero(~np.isnan(grid.numbers[:, columns]))
        if len(rows):
            values, which = np.unique(grid.numbers[rows, columns[places]], return_inverse=True)
            texts = pl.Series([number_text(value) for value in values]).gather(which)
            words = pl.concat([words, word_list(rows, columns[places], texts)])
        ends = [len(words)]
        if len(columns) > 1:
            words = words.sort("column", maintain_order=True)
            ends = np.searchsorted(words["column"].to_numpy(), columns, "right").tolist()
        codes, vocabulary = _encoded(words["text"])
        filled = words["row"].to_numpy()
        for column, start, end in zip(columns.tolist(), [0, *ends], ends, strict=False):
            yield Encoded(column, filled[start:end], codes[start:end], vocabulary)


def _batches(columns: Ints, words: pl.DataFrame, most: int) -> Iterator[tuple[Ints, pl.DataFrame]]:
    """By halving, so that no batch searches all the words."""
    if len(columns) > most:
        middle = len(columns) // 2
        is_left = pl.col("column") < int(columns[middle])
        yield from _batches(columns[:middle], words.filter(is_left), most)
        yield from _batches(columns[middle:], words.filter(~is_left), most)
    elif len(columns):
        yield columns, words


def _encoded(texts: pl.Series) -> tuple[Ints, pl.Series]:
    if texts.head(5000).n_unique() <= MOST_CATEGORIES:  # Hashing beats sorting.
        vocabulary = texts.unique().sort()
        codes = texts.cast(pl.Enum(vocabulary)).to_physical().to_numpy()
    elif (texts := texts.rechunk()).is_sorted() and (texts[1:] != texts[:-1]).all():  # Running IDs.
        codes, vocabulary = np.arange(len(texts), dtype=np.int32), texts
    else:
        # With a second key polars sorts packed rows, three times as fast as shuffled strings.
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
    untidy = vocabulary.str.contains(r"[^ -~]|^['=]").arg_true()
    tidied = [tidy(text) or "?" for text in vocabulary.gather(untidy)]
    if tidied == vocabulary.gather(untidy).to_list():
        return codes, vocabulary
    merged, vocabulary = _encoded(vocabulary.scatter(untidy, tidied))
    return merged[codes], vocabulary


def packed(texts: pl.Series) -> Texts:
    utf8 = texts.str.join("").cast(pl.Binary).item()
    return Texts(
        np.frombuffer(utf8, np.uint8), texts.str.len_bytes().to_numpy().cumsum(dtype=np.int64)
    )

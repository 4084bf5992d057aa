"""Rows that are not data: empty ones, totals, notes, and signs of a damaged file."""

import re

import numpy as np
import polars as pl

from mlstudio.core.arrays import Bools, Floats
from mlstudio.core.messages import InputError, Notice, counted, listed
from mlstudio.readers.layout.body import Body
from mlstudio.readers.layout.grid import Grid
from mlstudio.readers.layout.guess import Plan
from mlstudio.readers.layout.parts import BLANKS

_TOTAL = re.compile(
    r"(?i)((grand|column|overall) )?(totals?|totale|sum|summe|somme|suma|gesamt\w*|mean|average|avg"
    r"|mittelwert|moyenne|median|合计|合計|总计|итого)( ?[:(].*)?"
)
# Some of these are also genes, so they count only beside a total.
_STATISTIC = re.compile(r"(?i)(s\.?d|st\.?d\.?(ev)?|standard \w+|s\.?e\.?m?|cv|n|count|min|max)\W*")
_NOTE = re.compile(r"[#*†%!(]|//|```|.*: |(\S+ ){3}|(?i:notes?\b|source\b|end\b)")
_COUNTER = r"^(__\w+|N_(unmapped|multimapping|noFeature|ambiguous))$"  # From HTSeq and STAR.
_MOST_FOOTER_ROWS = 30


def data_rows(
    body: Body, plan: Plan, above: int, footer_rows: int | None, is_closed: bool
) -> tuple[Bools, int, list[Notice]]:
    """Which rows to keep, and how many make the footer. The first `above` rows are kept.

    `is_closed` says that the last line has its line end, as one that was cut off has not.
    """
    grid = body.grid
    kept = grid.filled_rows()
    kept[:above] = False
    rows = np.flatnonzero(kept)
    if footer_rows is None:
        footer_rows = _footer_rows(grid, rows[-_MOST_FOOTER_ROWS - 1 :].tolist(), kept, body.short)
    left_out = {
        *rows[max(0, len(rows) - footer_rows) :].tolist(),
        *(row for row in _strays(grid, plan) if kept[row]),
    }
    kept[list(left_out)] = False
    notices = _short_rows(body, plan, kept, is_closed)
    first_words = grid.words.filter(pl.col("row").is_in(left_out)).sort("row", "column")
    labels = dict(first_words.unique("row", keep="first").select("row", "text").iter_rows())
    told = sorted(row for row in left_out if not labels.get(row, "").startswith(("!series", "%")))
    if told:
        examples = [labels.get(row, "")[:30] or f"line {grid.line(row, 0)}" for row in told]
        text = f"Left out {counted(len(told), 'row')} of totals or notes: {listed(examples)}."
        notices.append(Notice("layout", text))
    kept[:above] = True
    return kept, footer_rows, notices


def _footer_rows(grid: Grid, last: list[int], filled: Bools, short: dict[int, int]) -> int:
    if len(last) < 2:
        return 0
    words: dict[int, list[str]] = {row: [] for row in last}
    tail = grid.words.filter(pl.col("row") >= last[0], pl.col("column") < 50).sort("row", "column")
    for row, text in tail.select("row", "text").iter_rows():
        words[row].append(text)
    labels = [texts[0] if texts else "" for texts in words.values()]
    notes = sum(bool(_NOTE.match(label)) for label in labels[: len(labels) // 2])

    def is_footer(row: int, label: str) -> bool:
        if _TOTAL.fullmatch(label):
            return labels.count(label) == 1
        if not np.isnan(grid.numbers[row]).all():
            return len(words[row]) < len(words[last[0]]) and _is_sum(grid.numbers[: row + 1])
        is_alone = len(words[row]) == 1 or int(grid.lines[row]) in short
        is_set_apart = not filled[row - 1] or (bool(_NOTE.match(label)) and not notes)
        return is_alone and is_set_apart and grid.numbers.shape[1] > 1

    footer = 0
    for place in range(1, len(last)):
        if is_footer(last[-place], labels[-place]):
            footer = place
        elif not _STATISTIC.fullmatch(labels[-place]):
            break
    return footer


def _is_sum(numbers: Floats) -> bool:
    """Whether the last row adds up the others."""
    known = np.isfinite(numbers[-1])
    with np.errstate(invalid="ignore"):
        sums = np.nansum(numbers[:-1, known], axis=0)
    return len(numbers) > 3 and bool(
        sums.any() and np.allclose(sums, numbers[-1, known], rtol=1e-3)
    )


def _strays(grid: Grid, plan: Plan) -> list[int]:
    """Among the data: comments, subtotals, read counters, and the header of a joined file."""
    column, text = pl.col("column"), pl.col("text")
    wordy = grid.words_in("row", ~grid.rows_with_numbers())
    found = []
    if len(named := [i for i, name in enumerate(plan.names) if name][:2]) == 2:
        is_name = pl.any_horizontal((column == i) & (text == plan.names[i]) for i in named)
        found.append(wordy.filter(is_name).filter(pl.len().over("row") == 2))
    if len(plan.names) > 1:
        is_comment = (column == 0) & text.str.contains(r"^([#%!]|//|```)")
        found.append(wordy.filter(is_comment, pl.len().over("row") == 1))
    if plan.layout.turned:
        found.append(grid.words.filter(column == 0, text.str.contains(_COUNTER)))
    else:
        found.append(_group_summaries(grid.words.filter(column == 0)))
    if len(grid.words.filter(text == "Grand Total")):
        found.append(grid.words.filter(text.str.ends_with(" Total")))
    return [row for words in found for row in words["row"]]


def _group_summaries(names: pl.DataFrame) -> pl.DataFrame:
    """A mean below each group. Where other names repeat too, "Average" is a class."""
    text = pl.col("text")
    is_summary = text.str.contains(f"^(?:{_TOTAL.pattern}|{_STATISTIC.pattern})$")
    summaries = names.lazy().filter(is_summary).collect().filter(text.is_duplicated())
    has_total = any(map(_TOTAL.fullmatch, summaries["text"].unique()))
    if has_total and len(others := names.filter(~is_summary)) == others["text"].n_unique() > 1:
        return summaries
    return names.clear()


def _short_rows(body: Body, plan: Plan, kept: Bools, is_closed: bool) -> list[Notice]:
    """Some programs leave out empty cells at the end of a row. Otherwise cells have been lost."""
    grid, first_line = body.grid, int(body.grid.lines[0]) if len(kept) else 0
    named = max((i + 1 for i, name in enumerate(plan.names) if name), default=len(plan.names))
    short = {k: n for k, n in sorted(body.short.items()) if n < named and kept[k - first_line]}
    if not short:
        return []
    last_words = grid.words.group_by("row").agg(pl.col("column").max())
    ends_in_word = dict(
        last_words.filter(pl.col("row").is_in([k - first_line for k in short])).rows()
    )
    is_numeric = np.isfinite(grid.numbers[:1000]).mean(axis=0) > 0.5
    for line, cells in short.items():
        row = line - first_line
        start = f"Line {line + 1:,} has only {cells:,} of {counted(named, 'cell')}"
        if row == len(kept) - 1 and not is_closed and len(short) == 1:
            raise InputError(f"{start}, so the file seems cut off. Copy or export it again.")
        is_shifted = (
            ends_in_word.get(row) == cells - 1
            and is_numeric[cells - 1]
            and not is_numeric[named - 1]
        )
        if is_shifted or plan.layout.separator == BLANKS:
            raise InputError(
                f"{start}, and it is not clear which is missing. Write NA in its place."
            )
    text = (
        f"The last cells are absent from {counted(len(short), 'line')} (first on line"
        f" {next(iter(short)) + 1:,}), and were taken as missing."
    )
    return [Notice("short-rows", text)]

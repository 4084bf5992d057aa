"""Rows that are not data: empty ones, totals, notes, and signs of a damaged file."""

import re

import numpy as np
import polars as pl

from mlstudio.core.arrays import Bools, Floats
from mlstudio.core.messages import InputError, Notice, counted, listed
from mlstudio.core.notices import NoticeKind
from mlstudio.readers.cells.missing_codes import LARGEST
from mlstudio.readers.layout.body import Body
from mlstudio.readers.layout.grid import Grid
from mlstudio.readers.layout.guess import Plan
from mlstudio.readers.layout.parts import BLANKS
from mlstudio.readers.lexicon import LIMIT_NAME
from mlstudio.readers.spelling import Shape, shape, tidy

_TOTAL = re.compile(
    r"(?i)((grand|column|overall) )?(totals?|totale|totaal|sum|summe|somme|suma|somma|gesamt\w*"
    r"|(mean|average)( values?)?|avg|mittelwert|durchschnitt|moyenne|promedio|gemiddelde|median"
    r"|合计|合計|总计|平均|итого|среднее)( ?[:(].*)?"
)
# Some of these are also genes, so they count only beside a total.
_SPREAD = r"s\.?d|st\.?d?\.? ?(d?ev|err|abw)\w*|std|standard ?\w+|s\.?e\.?m?|variance|[eé]cart.type"
_STATISTIC = re.compile(rf"(?i)({_SPREAD}|cv|n|count|(min|max)(imum)?|range|\d\d ?% ci)\W*")
_NOTE = re.compile(r"[#*†%!(]|//|```|.*: |(\S+ ){3}|(?i:notes?\b|source\b|end\b)")
COUNTER = (  # From HTSeq and STAR.
    r"^(__\w+|no_feature|too_low_aQual|not_aligned|alignment_not_unique|(N_)?ambiguous"
    r"|N_(unmapped|multimapping|noFeature))$"
)
_MOST_FOOTER_ROWS, _MOST_STATISTICS = 30, 8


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
    is_settled = footer_rows is not None
    if footer_rows is None:
        footer_rows = _footer_rows(grid, rows[-_MOST_FOOTER_ROWS - 1 :].tolist(), kept, body.short)
    footer = rows[max(0, len(rows) - footer_rows) :].tolist()
    kept[footer] = False
    has_numbers = grid.rows_with_numbers()
    wordy = grid.words_in("row", kept & ~has_numbers)
    headers = _repeated_headers(wordy, plan, bool(has_numbers.any()))
    mismatch = _mismatch(grid, headers, plan)
    if mismatch and not is_settled:  # A saved project has its layout settled, and has to open.
        raise InputError(mismatch)
    left_out = {*footer, *headers["row"], *(r for r in _strays(grid, wordy, plan) if kept[r])}
    kept[list(left_out)] = False
    notices = _short_rows(body, plan, kept, is_closed)
    if mismatch:
        notices += [Notice(NoticeKind.LAYOUT, mismatch)]
    first_words = grid.words.filter(pl.col("row").is_in(left_out)).sort("row", "column")
    labels = dict(first_words.unique("row", keep="first").select("row", "text").iter_rows())
    told = sorted(row for row in left_out if not labels.get(row, "").startswith(("!series", "%")))
    if told:
        examples = [labels.get(row, "")[:30] or f"line {grid.line(row, 0)}" for row in told]
        text = f"Left out {counted(len(told), 'row')} of totals or notes: {listed(examples)}."
        notices.append(Notice(NoticeKind.LAYOUT, text))
    kept[:above] = True
    return kept, footer_rows, notices


def _footer_rows(grid: Grid, last: list[int], filled: Bools, short: dict[int, int]) -> int:
    if len(last) < 2:
        return 0
    words: dict[int, list[str]] = {row: [] for row in last}
    is_telling = (pl.col("column") < 50) | (pl.len().over("row") == 1)
    tail = grid.words.filter(pl.col("row") >= last[0]).filter(is_telling).sort("row", "column")
    for row, text in tail.select("row", "text").iter_rows():
        words[row].append(text)
    labels = [texts[0] if texts else "" for texts in words.values()]
    notes = sum(bool(_NOTE.match(label)) for label in labels[: len(labels) // 2])
    is_matrix = np.isfinite(grid.numbers[last[0]]).mean() > 0.5

    def is_footer(row: int, label: str) -> bool:
        if _TOTAL.fullmatch(label):
            return labels.count(label) == 1
        is_bare = row == last[-1] and is_matrix and np.isnan(grid.numbers[row]).all()
        if is_bare and len(set(words[row])) <= 2 < len(words[row]) / 4:
            return shape(words[row][-1]) is Shape.WORD  # One remark under every column.
        is_alone = len(words[row]) == 1 or int(grid.lines[row]) in short
        is_set_apart = not filled[row - 1] or (bool(_NOTE.match(label)) and not notes)
        is_wordy = np.isnan(grid.numbers[row]).all() and grid.numbers.shape[1] > 1
        return bool(is_wordy and is_alone and is_set_apart)

    footer = 0
    for place in range(1, len(last)):
        label = labels[-place]
        is_spread = re.fullmatch(_SPREAD, label, re.IGNORECASE) and labels.count(label) == 1
        if is_footer(last[-place], label) or (is_spread and footer == place - 1 > 0):
            footer = place
        elif not _STATISTIC.fullmatch(label):
            break
    for place in range(1, len(last)):  # An instrument's settings, each a name and a value.
        if short.get(int(grid.lines[last[-place]]), 3) > 2 or grid.numbers.shape[1] < 5:
            break
        footer = footer if filled[last[-place] - 1] else max(footer, place)
    # Below an empty line, rows that lack the samples' descriptions are about the columns.
    if len(last) > _MOST_FOOTER_ROWS and filled[last[0] : last[-_MOST_STATISTICS]].all():
        fewest = min(len(words[row]) for row in last[:-_MOST_STATISTICS])
        for place in range(1, _MOST_STATISTICS):
            if len(words[last[-place]]) >= fewest:
                break
            footer = footer if filled[last[-place] - 1] else max(footer, place)
    # Statistics under other names, or under none, start with a row that its numbers give away.
    is_bare = True
    for place in range(footer + 1, min(footer + _MOST_STATISTICS, len(last))):
        is_bare &= len(words[last[-place]]) < len(words[last[0]])
        is_suspect = is_bare or _TOTAL.fullmatch(labels[-place])
        if is_suspect and _is_summary(grid.numbers[: last[-place] + 1]):
            footer = place
    return footer


def _is_summary(numbers: Floats) -> bool:
    """Whether the last row holds the sums or the means of the others, going by a few columns."""
    columns = np.flatnonzero((abs(numbers[-1]) < LARGEST) & (numbers[-1] != numbers[0]))[:6]
    # Means are shown rounded, but in a single column a sample may lie as close by chance.
    tolerance = 0.03 if len(columns) > 1 else 1e-4
    is_sum = is_mean = True
    for column in columns:
        last, cells = numbers[-1, column], numbers[:-1, column]
        if len(above := cells[abs(cells) < LARGEST]) < 3:
            return False
        is_sum = is_sum and bool(np.isclose(above.sum(), last, rtol=1e-3))
        is_mean = is_mean and abs(last - above.mean()) <= tolerance * above.std()
        if not (is_sum or is_mean):
            return False
    return bool(numbers[-1, columns].any())


def _strays(grid: Grid, wordy: pl.DataFrame, plan: Plan) -> list[int]:
    """Among the data: comments, headings, subtotals and read counters."""
    column, text = pl.col("column"), pl.col("text")
    found = []
    if len(plan.names) > 1:
        is_note = text.str.contains(r"^([#%!]|//|```)")
        names = [row.cells[0] for row in plan.sample if any(row.cells[1:])]
        if len(plan.names) > 2 and not any(" " in name for name in names):
            is_note |= text.str.contains(" ")  # A heading, such as "Day 2".
        notes = wordy.filter(column == 0).filter(is_note)
        others = wordy.filter(column > 0)["row"] if len(notes) else notes["row"]
        found.append(notes.filter(~pl.col("row").is_in(others.implode())))
    if plan.layout.turned:
        found.append(grid.words.filter(column == 0, text.str.contains(COUNTER)))
    else:
        if len(plan.names) > 5:
            limits = grid.words.filter(column == 0, text.str.contains(LIMIT_NAME.pattern))
            is_inside = pl.col("row").is_between(3, len(grid.numbers) - _MOST_STATISTICS)
            found.append(limits.filter(~is_inside, text.is_unique()))
        found.append(_group_summaries(grid.words.filter(column == 0)))
    if len(grid.words.filter(text == "Grand Total")):
        found.append(grid.words.filter(text.str.ends_with(" Total")))
    return [row for words in found for row in words["row"]]


def _repeated_headers(wordy: pl.DataFrame, plan: Plan, has_numbers: bool) -> pl.DataFrame:
    """The cells of the header that each of several joined files brings."""
    named = [i for i, name in enumerate(plan.names) if name][: 1 if has_numbers else 2]
    if not named or len(plan.names) < 2:
        return wordy.clear()
    text = pl.col("text").str.strip_chars('\ufeff"#')
    is_name = pl.any_horizontal((pl.col("column") == i) & (text == plan.names[i]) for i in named)
    starts = wordy.filter(pl.col("column") <= named[-1]).filter(is_name)
    starts = starts.filter(pl.len().over("row") == len(named))
    headers = wordy.filter(pl.col("row").is_in(starts["row"].implode()))
    headers = headers.filter(pl.len().over("row") > max(1, sum(map(bool, plan.names)) / 2))
    return headers.sort("row", "column").with_columns(text)


def _mismatch(grid: Grid, headers: pl.DataFrame, plan: Plan) -> str:
    """Under a header that is not the same as the first, values would go to the wrong columns."""
    for row, column, name in headers.iter_rows():
        first = plan.names[column]
        if first and not plan.groups and tidy(name).casefold() != first.strip('"#').casefold():
            return (
                f"Line {grid.line(row, 0):,} starts a second table, which has “{name}” where the"
                f" first has “{first}”. Give both the same columns, or save each as its own file."
            )
    return ""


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
    if not body.short:
        return []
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
    return [Notice(NoticeKind.SHORT_ROWS, text)]

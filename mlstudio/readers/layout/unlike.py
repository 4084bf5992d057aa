"""What stands among the samples of a matrix and is none, going by its values."""

import re
import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from mlstudio.core.arrays import Floats
from mlstudio.core.messages import InputError, Notice, Reply, counted, listed
from mlstudio.core.notices import NoticeKind
from mlstudio.readers.cells.missing_codes import LARGEST
from mlstudio.readers.layout.arrange import Arranged
from mlstudio.readers.layout.measures import chosen
from mlstudio.readers.layout.parts import PLAIN, as_list
from mlstudio.readers.spelling import NO_NUMBER, NUMBER

_FEWEST_FEATURES, _FEATURES, _CELLS, _MOST_SAMPLES = 15, 2000, 200_000, 2000
_FAR = 20  # Times the others' level. Libraries of one study seldom differ by ten.


def checked(table: Arranged, not_samples: Sequence[str] | None, are_columns: bool) -> Arranged:
    """Without what is no sample, and with a question about a sample that is far from all others.

    `are_columns` says that the samples were columns of a file, among which anything may stand.
    """
    count, width = table.grid.numbers.shape
    is_matrix = table.grid.turned or width - len(table.descriptive) > 50
    if not_samples is None and (count > _MOST_SAMPLES or not is_matrix):
        return table
    names, notices = table.grid.texts(0), list[Notice]()
    if not_samples is None:
        not_samples, notices = _suspects(_some_features(table), names, are_columns)
    not_samples = tuple(chosen(name, names) for name in not_samples)
    if not_samples:
        if set(names) <= set(not_samples):
            raise InputError("No sample is left.", hint="--not-samples")
        grid = table.grid.with_rows(~np.isin(names, not_samples))
        before, after = (counted(n, "sample") for n in (count, len(grid.numbers)))
        told = [replace(x, text=x.text.replace(before, after)) for x in table.notices]
        table = replace(table, grid=grid, notices=told)
    return replace(
        table.telling(*notices),
        layout=replace(table.layout, not_samples=not_samples or None),
        offers={**table.offers, "not_samples": tuple(names)},
    )


def with_doubt_of_words(table: Arranged) -> Arranged:
    """A row of words among the numbers is a header or a note that was taken for a sample."""
    grid = table.grid
    numeric = np.isfinite(grid.numbers[:300]).mean(axis=0) > 0.5
    if numeric.sum() < 3 or table.layout.shape or len(grid.words) > _CELLS:
        return table
    is_word = ~pl.col("text").str.contains(f"^({NO_NUMBER}|{NUMBER})$")
    counts = np.bincount(grid.words_in("column", numeric).filter(is_word)["row"], minlength=1)
    if counts.max() <= numeric.sum() / 2:
        return table
    text = f"Line {grid.line(int(counts.argmax()), 0):,} has words where the others have numbers."
    answers = (Reply("It is a sample", "table_shape", PLAIN),)
    text += " Is it a sample? If it is a header or a note, correct the layout."
    return table.telling(Notice(NoticeKind.WORDY_ROW, text, answers=answers))


def _some_features(table: Arranged) -> Floats:
    """Evenly spread ones, with a column for each sample."""
    grid, first = table.grid, 1 + len(table.descriptive)
    count, width = grid.numbers.shape
    step = 1 + width // min(_FEATURES, max(50, _CELLS // count))
    x, at = grid.numbers[:, first::step].T.copy(), pl.col("column") - first
    row, column, words = grid.words.filter(at >= 0, at % step == 0).select("row", "column", "text")
    marked = words.str.replace_all(r"[,.' ](\d{3})\b", "$1").cast(float, strict=False)  # 1,250
    x[(column.to_numpy() - first) // step, row.to_numpy()] = marked.to_numpy()
    return np.where(abs(x) < LARGEST, x, np.nan)


def _suspects(x: Floats, names: list[str], are_columns: bool) -> tuple[list[str], list[Notice]]:
    """The names of what is no sample, and what to tell or ask."""
    if len(x) < _FEWEST_FEATURES or np.isnan(x).all():
        return [], []
    unlike = [names[at] for at in _unlike(x, names)] if are_columns else []
    text = f"Left out {listed(unlike)}, whose values are unlike any sample’s."
    notices = [Notice(NoticeKind.SHAPE, text)] if unlike else []
    far = [names[at] for at in np.flatnonzero(_far_in_scale(x) > 0) if names[at] not in unlike]
    if 0 < len(far) < 3 < len(names) == len(set(names)):
        text = f"The values of {listed(far)} are over {_FAR} times larger than the"
        text += " other samples’. Is it a sample of this study?"
        answers = (
            Reply("It is a sample", "not_samples", as_list(unlike)),
            Reply("Leave it out", "not_samples", as_list([*unlike, *far])),
        )
        notices.append(Notice(NoticeKind.FAR_SAMPLE, text, tuple(far), answers))
    return unlike, notices


def _unlike(x: Floats, names: Sequence[str]) -> list[int]:
    """Annotations and results. One that is named like its neighbours is a sample, however odd."""
    kin = defaultdict[str, list[int]](list)
    for place, name in enumerate(names):
        kin[_stem(name)].append(place)
    families = [places for places in kin.values() if len(places) > 1]
    related = [place for places in families for place in places]
    if len(names) < 4 or len(related) == len(names):
        return []
    usual = related if len(related) >= max(3, len(names) / 4) else list(range(len(names)))
    with warnings.catch_warnings(action="ignore"):  # Of empty rows and columns.
        agreement = _agreement(x, usual)
        typical = np.nanmedian(agreement[usual])
        is_apart = agreement < max(float(typical) / 2, 0.3)
        is_whole = (np.floor(x) < x).sum(axis=0) == 0
        is_signed = (x < 0).mean(axis=0) > 0.1
        is_odd = is_apart & ((_far_in_scale(x, usual) != 0) | (typical > 0.7))
        is_odd |= ~is_whole & (is_whole[usual].mean() > 0.7)
        is_odd |= (
            is_signed
            & (is_signed[usual].mean() < 0.3)
            & (is_apart | (np.nanmedian(x[:, usual]) > 20))
        )
        rounding = min(6e-3, float(np.nanmean(abs(x))) / 50)  # Proportions all lie near 0.
        for places in [*families[:50], related] if families else []:
            for summary in (np.nanmean(x[:, places], axis=1), np.nansum(x[:, places], axis=1)):
                is_close = np.isclose(x, summary[:, None], 2e-3, rounding)
                is_odd |= is_close.mean(axis=0) > 1 - 0.1 * (summary != 0).mean()
    is_odd[related] = False
    return np.flatnonzero(is_odd).tolist() if (~is_odd).sum() >= 3 else []


def _stem(name: str) -> str:
    return re.sub(r"\d+|(?<=[\d _.-])[A-Za-z]$", "", name).casefold()


def _agreement(x: Floats, usual: list[int]) -> Floats:
    """Each column's rank correlation with the median of the usual ones."""
    both = np.column_stack([x, np.nanmedian(x[:, usual], axis=1)])
    ranks = np.array([np.searchsorted(np.sort(each), each) for each in both.T], float).T
    ranks[np.isnan(both)] = np.nan
    ranks = np.nan_to_num((ranks - np.nanmean(ranks, axis=0)) / np.nanstd(ranks, axis=0))
    return np.asarray(ranks[:, :-1].T @ ranks[:, -1] / (~np.isnan(x)).sum(axis=0))


def _far_in_scale(x: Floats, usual: list[int] | slice = slice(None)) -> Floats:
    """1 or -1 for columns far above or below the usual ones, else 0."""
    levels = np.nansum(abs(x), axis=0) / np.maximum((~np.isnan(x)).sum(axis=0), 1)
    logs = np.log(np.maximum(levels, 1e-300))
    middle = np.median(logs[usual])
    spread = np.median(abs(logs[usual] - middle))
    is_far = (abs(logs - middle) > max(np.log(_FAR), 8 * spread)) & (levels > 0)
    return np.where(is_far, np.sign(logs - middle), 0)

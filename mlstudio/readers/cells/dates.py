"""Dates in their usual spellings, and gene names that a spreadsheet took for dates."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

import numpy as np
import polars as pl

from mlstudio.core.arrays import Floats
from mlstudio.core.messages import Notice, counted
from mlstudio.core.notices import NoticeKind
from mlstudio.readers.lexicon import DATE_NAME
from mlstudio.readers.spelling import DATE

_DATE = re.compile(DATE)
_EXCEL_DAY_ZERO = datetime(1899, 12, 30)
_CLOCKS = ("", " %H:%M:%S%.f", " %H:%M", " %I:%M:%S %p", " %I:%M %p")
_PLAIN = ("%Y %m %d", "%d %b %y", "%d %b %Y", "%b %d %Y")
_DAY_FIRST, _MONTH_FIRST = ("%d %m %y", "%d %m %Y"), ("%m %d %y", "%m %d %Y")


def are_dates(texts: Sequence[str]) -> bool:
    return sum(bool(_DATE.fullmatch(text)) for text in texts) > 0.7 * len(texts)


def read_dates(texts: pl.Series) -> tuple[pl.Series, pl.Series, str]:
    """Dates as ISO text, keys that sort them, and one that could be day first or month first.

    A date that cannot be read for certain stays as it was written.
    """
    spaced = (
        texts.str.replace(r"(\d)T(\d)", "$1 $2")
        .str.replace(r"^(\d+)(?:st|nd|rd|th)?[-/.年]? ?([A-Za-z]{3})[a-z]*[-/., ]*", "$1 $2 ")
        .str.replace(r"^([A-Za-z]{3})[a-z]*\.? (\d+)(?:st|nd|rd|th)?,? ", "$1 $2 ")
        .str.replace(r"^(\d+)[-/.年] ?(\d+)[-/.月] ?(\d+)日?", "$1 $2 $3")
    )
    has_year_first = spaced.str.contains(r"^\d{4}|[A-Za-z]{3}")
    times = _parsed(spaced.set(~has_year_first, None), _PLAIN)
    rest = spaced.set(has_year_first, None)
    day_first, month_first = _parsed(rest, _DAY_FIRST), _parsed(rest, _MONTH_FIRST)
    doubtful = texts.filter(day_first != month_first)
    if day_first.count() != month_first.count() or texts.str.contains(r"^\d+\.\d+\.").any():
        doubtful = doubtful.clear()
    times = times.fill_null(max(day_first, month_first, key=pl.Series.count))
    written = texts if len(doubtful) else _iso(times).fill_null(texts)
    return written, times, doubtful[0] if len(doubtful) else ""


def _parsed(texts: pl.Series, days: Sequence[str]) -> pl.Series:
    times = pl.Series([None], dtype=pl.Datetime("us")).new_from_index(0, len(texts))
    for pattern in (day + clock for clock in _CLOCKS for day in days):
        if times.count() == texts.count():
            break
        times = times.fill_null(texts.str.to_datetime(pattern, time_unit="us", strict=False))
    return times


def _iso(times: pl.Series) -> pl.Series:
    has_clock = (times.dt.truncate("1d") != times).any()
    return times.dt.to_string("%Y-%m-%d %H:%M:%S%.f" if has_clock else "%Y-%m-%d")


def numbered_dates(name: str, values: Floats) -> pl.Series | None:
    """The dates that a column holds as a spreadsheet's day numbers, or as 20240131."""
    known = values[~np.isnan(values)]
    if not DATE_NAME.search(name) or re.search(r"(?i)[(\[](m?s|sec|min|h)|per.?day|/d", name):
        return None
    cells = pl.Series(values, nan_to_null=True)
    if known.min() > 1e7:
        times = cells.cast(pl.Int64).cast(pl.String).str.to_datetime("%Y%m%d", strict=False)
        return _iso(times) if times.count() == len(known) else None
    # Any birth may be meant by "date", but seconds under "time" pass only if they look recent.
    if known.min() < 35_000 and not re.search(r"(?i)date|datum|fecha|dob", name):
        return None
    return _iso(
        ((cells * 86_400).round() * 1e6).cast(pl.Int64).cast(pl.Duration("us")) + _EXCEL_DAY_ZERO
    )


def elapsed(names: list[str]) -> list[str]:
    """A spreadsheet holds a duration as a time soon after its first day."""
    if not names or not all(re.fullmatch(r"(1899-12|1900-01)-\d\d [\d:.]+", x) for x in names):
        return names
    with suppress(ValueError):
        spans = (datetime.fromisoformat(name) - _EXCEL_DAY_ZERO - timedelta(1) for name in names)
        return [f"{span.total_seconds() / 3600:.5g} h" for span in spans]
    return names


def may_be_numbered_dates(low: Floats, high: Floats) -> list[int]:
    is_serial, is_packed = (low > 7_000) & (high < 55_000), (low > 19e6) & (high < 21e6)
    return np.flatnonzero(is_serial | is_packed).tolist()


_GENES = {2: "FEB", 3: "MARCH", 4: "APR", 9: "SEPT", 10: "OCT", 11: "NOV", 12: "DEC"}
_MONTHS = {"feb": 2, "mar": 3, "mär": 3, "mrz": 3, "apr": 4, "sep": 9, "oct": 10, "okt": 10,
           "nov": 11, "dec": 12, "dez": 12, "févr": 2, "mars": 3, "märz": 3, "avr": 4, "abr": 4,
           "sept": 9, "déc": 12, "dic": 12}  # fmt: skip
_MANGLED = re.compile(
    r"(?m)^(?:(?P<day>\d\d?)[-. ] ?(?P<month>[^\W\d]{3,4})\.?(?:-\d\d)?"
    r"|(?P<first>[^\W\d]{3}|sept|mars)\.?-(?P<then>\d\d)"
    r"|(?P<iso>20\d\d-\d\d-\d\d)(?: 00:00:00)?|(?P<serial>[34]\d{4}))$"
)


def restore_genes(names: list[str]) -> tuple[list[str], list[Notice]]:
    """`2-Sep` among gene symbols was SEPT2. Names that are mostly dates are meant so."""
    found = {match[0]: _gene(match) for match in _MANGLED.finditer("\n".join(names))}
    genes = {written: gene for written, gene in found.items() if gene}
    if not genes or sum(name[:1].isalpha() for name in names if name not in found) < len(found) + 2:
        return names, []
    if len(found) > 2 * len(genes) or sum(map(str.isdigit, names)) > len(found):
        return names, []
    written, gene = next(iter(genes.items()))
    text = (
        f"Restored {counted(len(genes), 'gene name')} that a spreadsheet had turned into dates"
        f" (“{written}” is now {gene})."
    )
    if {"MARCH1", "MARCH2"} & set(genes.values()):
        text += " MARCH1 and MARCH2 may have been MARC1 and MARC2."
    return [genes.get(name, name) for name in names], [Notice(NoticeKind.GENE_DATES, text)]


def _gene(match: re.Match[str]) -> str:
    if match["serial"]:
        day = _EXCEL_DAY_ZERO + timedelta(int(match["serial"]))
        month, number = day.month, day.day
    elif match["iso"]:
        month, number = map(int, match["iso"].split("-")[1:])
    else:
        month = _MONTHS.get((match["month"] or match["first"]).lower(), 0)
        number = int(match["day"] or match["then"])
    return f"{_GENES[month]}{number}" if month in _GENES and 1 <= number <= 15 else ""

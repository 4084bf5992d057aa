"""Joining a sample sheet or a label file to a table."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import takewhile

import numpy as np

from mlstudio.core.arrays import Ints
from mlstudio.core.messages import InputError, Notice, counted, listed
from mlstudio.core.notices import NoticeKind
from mlstudio.core.table import Kind, Role, Table, Texts
from mlstudio.readers.lexicon import ID_NAME, SAMPLE_NAME
from mlstudio.readers.loaded import JoinReport, Loaded

_FILE_ENDING = re.compile(
    r"(?i)(\.(sorted|bam|sam|cel|gz|fastq|fq|raw|mzml|txt|fcs|counts))+$"
    r"|_S\d+_(L00\d|R[12]_001).*"  # What Illumina's software adds to a sample's name.
)
_MOST_REPORTED = 1000


class NoMatch(InputError):
    """Neither IDs nor the number of rows tie the sheet to the table."""


@dataclass(frozen=True, eq=False)
class _Key:
    """A column that may identify samples."""

    column: int
    name: str
    ids: list[str]  # By row; empty where missing.
    is_count: bool  # 1, 2, 3...: such columns agree whether or not they mean the same.
    is_unique: bool
    is_named: bool  # As IDs are.


def join(loaded: Loaded, sheet: Loaded, sheet_name: str, aliases: Mapping[str, str]) -> Loaded:
    sheet_keys = _keys(sheet)
    keys = _keys(loaded, {key.name.casefold() for key in sheet_keys})
    pairs = [
        (ours, theirs)
        for theirs in sheet_keys
        for ours in keys
        if ours.is_unique
        or ours.name.casefold() == theirs.name.casefold()
        or loaded.declared.get(ours.name) is Role.SUBJECT
    ]
    best = max(((_match(*pair, aliases), *pair) for pair in pairs), key=_merit, default=None)
    if best and _is_convincing(*best):
        rows, ours, theirs = best
        _check_repeats(sheet.table, theirs, rows, sheet_name)
        report = _report(rows, ours, theirs, sheet_name)
        return _joined(loaded, sheet, rows, report, theirs.column)
    has_more = len(sheet.table.names) > 1
    named = [
        (ours, theirs)
        for ours, theirs in pairs
        if (theirs.is_named or (theirs.is_unique and has_more))
        and not (ours.is_count or theirs.is_count)
    ]
    count, labels = loaded.table.row_count, sheet.table.row_count
    if named:
        ours, theirs = named[0]
        raise NoMatch(
            f"No column of “{sheet_name}” matches the samples’ names. The samples are called"
            f" {listed(ours.ids, 3)}, and the sheet has {listed(theirs.ids, 3)}. Give the sheet"
            " a column with the samples’ names."
        )
    if count != labels:
        raise NoMatch(
            f"“{sheet_name}” has {counted(labels, 'row')} for {counted(count, 'sample')}, and no"
            " IDs to join them by. Give it a row for each sample, or a column of their names."
        )
    counts = [key.column for key in sheet_keys if key.is_count and has_more]
    return _joined(
        loaded, sheet, np.arange(count), JoinReport(sheet_name, None, count), *counts[:1]
    )


def lies_on_its_side(sheet: Loaded, loaded: Loaded) -> bool:
    """Whether the sheet's header, and not a column, has the samples' names."""
    if not sheet.layout or sheet.table.row_count > 200 or loaded.table.row_count > 20_000:
        return False
    heads = set(_loose(sheet.table.names))
    named = (heads.intersection(_loose(key.ids)) for key in _keys(loaded) if key.is_unique)
    return any(len(own) > max(1, min(len(heads), loaded.table.row_count) / 2) for own in named)


def _keys(loaded: Loaded, shared: Set[str] = frozenset()) -> list[_Key]:
    """Columns whose values mostly differ, and those with a `shared` name, such as a patient."""
    table, keys = loaded.table, []
    numeric = range(len(table.names) if not loaded.turned and len(table.names) < 100 else 0)
    for column in sorted({0, *list(table.levels)[:30], *numeric}):
        name, values = table.names[column], table.values[:, column]
        is_named = bool(ID_NAME.fullmatch(name) or SAMPLE_NAME.fullmatch(name))
        known = values[~np.isnan(values)]
        is_number = table.kinds[column] is Kind.NUMBER
        if is_number and not ((is_named or column == 0) and (known == known.round()).all()):
            continue
        distinct = len(np.unique(known))
        is_unique = distinct > 0.8 * len(known) and table.kinds[column] is not Kind.DATE
        is_shared = name.casefold() in shared or loaded.declared.get(name) is Role.SUBJECT
        if distinct and (is_unique or is_named or is_shared):
            codes, levels = table.categories(column)
            ids = np.array([*levels, ""], dtype=object)[codes].tolist()
            is_count = is_number and known[0] in (0, 1) and bool((np.diff(known) == 1).all())
            keys.append(_Key(column, name, ids, is_count, is_unique, is_named))
    # R's row numbers identify nothing where there are real IDs.
    return [key for key in keys if not (key.is_count and key.name in loaded.declared)] or keys


def _match(ours: _Key, theirs: _Key, aliases: Mapping[str, str]) -> Ints:
    """Each sample's row in the sheet, or -1. Looser spellings count only where they are unique."""
    row_of = {name: row for row, name in enumerate(theirs.ids) if name}
    rows = np.array([row_of.get(aliases.get(name, name), -1) for name in ours.ids])
    for spell in (_loose, _cores):
        if (rows >= 0).all() or not (free := sorted(set(row_of.values()) - set(rows.tolist()))):
            break
        left, right = spell(ours.ids), spell(theirs.ids)
        if (
            spell is _cores
            and all(key.isdigit() for key in right)
            and not all(map(str.isdigit, theirs.ids))
        ):
            break  # mouse_1 is not plant_1.
        ours_once = Counter(key for key, _ in set(zip(left, ours.ids, strict=True)))
        theirs_once = Counter(right[row] for row in free)
        unique = {right[r]: r for r in free if theirs_once[right[r]] == ours_once[right[r]] == 1}
        unique.pop("", None)
        rows = np.where(rows >= 0, rows, [unique.get(key, -1) for key in left])
    return rows


def _loose(ids: Sequence[str]) -> list[str]:
    """Without case, punctuation, leading zeros, folders, file endings or the X that R adds."""

    def one(name: str) -> str:
        if _FILE_ENDING.search(name):
            name = re.split(r"[/\\]", _FILE_ENDING.sub("", name))[-1]
        name = re.sub(r"^X(?=\d)", "", name).casefold()
        # 1-11 and 11-1 stay apart, and so do CD4+ and CD4-.
        return " ".join(part.lstrip("0") or "0" for part in re.findall(r"\d+|[^\W\d_]+|\+", name))

    return [one(name) for name in ids]


def _cores(ids: Sequence[str]) -> list[str]:
    """Without the words that all of them start or end with."""
    parts = [name.split() for name in _loose(ids)]
    filled = [words for words in parts if words]
    start, end = _shared_start(filled), _shared_start([words[::-1] for words in filled])
    return [" ".join(words[start : len(words) - end]) for words in parts]


def _shared_start(names: list[list[str]]) -> int:
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*names, strict=False))))


def _merit(match: tuple[Ints, _Key, _Key]) -> tuple[float, int]:
    rows, ours, theirs = match
    exact = sum(
        row >= 0 and name == theirs.ids[row]
        for name, row in zip(ours.ids, rows.tolist(), strict=True)
    )
    found = (exact + np.count_nonzero(rows >= 0)) / 2
    return found * (0.2 if ours.is_count or theirs.is_count else 1), ours.is_unique


def _is_convincing(rows: Ints, ours: _Key, theirs: _Key) -> bool:
    found = int(np.count_nonzero(rows >= 0))
    if ours.is_count and theirs.is_count:  # One may count from 0 and the other from 1.
        return ours.ids[0] == theirs.ids[0]
    is_by_chance = ours.is_count or theirs.is_count
    return found >= max(1, min(len(rows), len(theirs.ids)) * (0.8 if is_by_chance else 0.2))


def _check_repeats(sheet: Table, key: _Key, rows: Ints, sheet_name: str) -> None:
    used = {key.ids[row]: row for row in rows.tolist() if row >= 0}
    for row, name in enumerate(key.ids):
        other = used.get(name, row)
        if other != row and not np.array_equal(
            sheet.values[row], sheet.values[other], equal_nan=True
        ):
            raise InputError(
                f"“{sheet_name}” describes “{name}” twice, in different ways (its rows {row + 1:,}"
                f" and {other + 1:,} of data). Keep one of them."
            )


def _report(rows: Ints, ours: _Key, theirs: _Key, sheet_name: str) -> JoinReport:
    pairs = [
        (name, theirs.ids[row] if row >= 0 else None)
        for name, row in zip(ours.ids, rows.tolist(), strict=True)
    ]
    used = {other for _, other in pairs}
    unused = [name for name in theirs.ids if name and name not in used]
    lost = [name for name, other in pairs if other is None]
    similar = {name: _most_similar(name, unused[:_MOST_REPORTED]) for name in lost[:50]}
    exact = [name for name, other in pairs if name == other]
    return JoinReport(
        sheet_name,
        (ours.name, theirs.name),
        len(exact),
        tuple(exact[:_MOST_REPORTED]),
        tuple((name, other) for name, other in pairs if other not in (None, name)),
        tuple((name, similar.get(name, "")) for name in lost),
        tuple(unused),
    )


def _most_similar(name: str, others: list[str]) -> str:
    """A slip of the finger. With another number it is another sample."""
    numbers = re.findall(r"\d+", name)
    alike = [other for other in others if re.findall(r"\d+", other) == numbers]
    return "".join(get_close_matches(name, alike, 1, 0.7))


def _notice(report: JoinReport) -> Notice:
    if report.columns is None:
        text = f"Joined “{report.sheet}” by order, as it has no IDs and one row for each sample."
        return Notice(NoticeKind.JOIN, text)
    text = f"Joined “{report.sheet}” on “{report.columns[1]}”: {report.matched:,} matched"
    if report.near:
        text += f", {len(report.near):,} nearly (“{report.near[0][0]}” as “{report.near[0][1]}”)"
    if report.unmatched:
        names = [name for name, _ in report.unmatched]
        text += f", and {len(names):,} did not ({listed(names, 3)})"
    return Notice(NoticeKind.JOIN_INCOMPLETE if report.unmatched else NoticeKind.JOIN, text + ".")


def _joined(loaded: Loaded, sheet: Loaded, rows: Ints, report: JoinReport, key: int = -1) -> Loaded:
    theirs = sheet.table
    added, declared = {}, {}
    for column, name in enumerate(theirs.names):
        codes = np.where(rows >= 0, theirs.values[rows, column], np.nan)
        role = sheet.declared.get(name)
        if column == key or (role is Role.ID and theirs.kinds[column] is Kind.NUMBER):
            continue
        if sheet.layout and not sheet.layout.header_rows and len(theirs.names) - (key >= 0) == 1:
            name = "Label"
        name = f"{name} (sheet)" if name in loaded.table else name
        levels = theirs.levels.get(column)
        if levels is not None:  # Only the classes that these samples have.
            known = ~np.isnan(codes)
            used, codes[known] = np.unique(codes[known].astype(int), return_inverse=True)
            levels = Texts.of(levels[code] for code in used)
        added[name] = theirs.kinds[column], codes, levels
        if role:
            declared[name] = role
    if len(added) == 1 and not declared:  # A label file.
        declared = dict.fromkeys(added, Role.OUTCOME)
    about_cells = [n for n in sheet.notices if n.columns or n.kind is NoticeKind.SHEET_ENCODING]
    # A sheet that names the rows shows that they are the samples.
    own = (n for n in loaded.notices if n.kind is not NoticeKind.MAY_BE_TURNED or key < 0)
    notices = (_notice(report), *own, *about_cells)
    return replace(loaded.with_descriptions(added, declared), notices=notices, join=report)

"""A file for each sample: lists of features go side by side, other tables one below another."""

import io
import re
import tarfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import NamedTuple

import numpy as np
import polars as pl

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.messages import InputError, Notice, counted
from mlstudio.core.notices import NoticeKind
from mlstudio.core.table import Kind, Role
from mlstudio.core.work import report, result_array
from mlstudio.readers import folders, limits
from mlstudio.readers.cells.columns import unique_names
from mlstudio.readers.layout.arrange import SAMPLE_COLUMN, Arranged
from mlstudio.readers.layout.formats.form import Format
from mlstudio.readers.layout.grid import Grid, first_column
from mlstudio.readers.layout.guess import Plan, settle
from mlstudio.readers.layout.header import Top, cell
from mlstudio.readers.layout.leftovers import COUNTER
from mlstudio.readers.layout.measures import best_measure, chosen, kind_of
from mlstudio.readers.layout.orientation import ABOUT_FEATURE
from mlstudio.readers.layout.parts import BLANKS, Corrections
from mlstudio.readers.layout.shapes.long_table import may_be_long
from mlstudio.readers.layout.text import Bytes, Text, content, decoded, explained, unpacked
from mlstudio.readers.loaded import Loaded
from mlstudio.readers.opened_copy import path_as_opened
from mlstudio.readers.source import Source

_STRANDS = ("Unstranded", "Forward strand", "Reverse strand")
_STRANDED_SHARE = 0.8  # Of the reads on one strand. Unstranded libraries have half.


class SampleFile(NamedTuple):
    name: str  # Of the sample.
    content: Callable[[], Bytes]

    def at_fault(self) -> AbstractContextManager[None]:
        return explained(f"The file of “{self.name}” is at fault.")


def files_of(source: Source, *, as_sheet: bool = False) -> tuple[list[SampleFile], Bytes]:
    """The samples' files, if that is what the source holds, and the content of its first file."""
    paths = [path_as_opened(each) for each in (source, *source.others)]
    names = source.classes if len(source.classes) == len(paths) else ()
    if Path(paths[0]).is_dir():
        paths = list(map(str, folders.found_in([Path(paths[0])]).samples))
    data = content(paths[0])
    readers = [partial(content, path) for path in paths]
    if data[257:262] == b"ustar":
        paths, readers = _members(data)
        data = readers[0]()
    elif len(paths) == 1:
        is_table = as_sheet or source.corrections.turned is False
        if is_table or not folders.is_one_sample(data[:20_000]):
            return [], data
        paths = [source.path]  # A copy may have lost its folder.
    return list(map(SampleFile, names or folders.sample_names(paths), readers)), data


def _members(data: Bytes) -> tuple[list[str], list[partial[Bytes]]]:
    try:
        stream = io.BytesIO(data) if isinstance(data, bytes) else data
        with tarfile.open(fileobj=stream, mode="r:") as archive:
            spans = {
                each.name: slice(each.offset_data, each.offset_data + each.size)
                for each in archive
                if each.isfile() and folders.may_be_data(PurePath(each.name).name)
            }
    except tarfile.TarError as error:
        raise InputError("The archive is cut off or damaged. Copy it again.") from error
    heads = {k: folders.unpacked_start(data[at][: folders.HEAD_BYTES]) for k, at in spans.items()}
    if not (names := folders.family(heads)):
        raise InputError("The archive holds no file for each sample. Unpack it, and open a table.")

    def member(name: str) -> Bytes:
        return unpacked(data[spans[name]])

    return names, [partial(member, name) for name in names]


def lists_features(files: Sequence[SampleFile], given: Corrections) -> bool:
    """Whether each row names something once, and the next file names the same things."""
    texts = [decoded(file.content(), given.encoding) for file in files[:2]]
    if folders.is_one_sample(texts[0].data[:20_000]):
        return True
    if may_be_long(plan_of(texts[0], given).names):
        return False
    first, other = (_cells(text, plan_of(text, given)).to_series() for text in texts)
    steps = first.cast(float, strict=False).diff()
    is_count = (steps == 1).sum() > 0.8 * (len(first) - 1)
    is_shared = other.is_in(first.implode()).sum() > len(other) / 5
    return first.n_unique() > 0.9 * len(first) and is_shared and not (is_count and first[0] < "2")


def plan_of(text: Text, given: Corrections) -> Plan:
    is_bare = re.match(rb"N_unmapped\t|[^\t\n]*\t\d+\r?\n", text.data)
    known = Corrections(skipped_rows=0, header_rows=0) if is_bare else Corrections()
    return settle(text, Format(), replace(given.over(known), turned=False, annotation_rows=0))


def _cells(text: Text, plan: Plan, columns: Sequence[int] | None = None) -> pl.DataFrame:
    data, separator = text.data[text.offset(plan.first_line) :], plan.layout.separator
    if separator == BLANKS:
        data = re.sub(rb"(?m)^ +| +(?=\r?$)|(?<= ) +", b"", data)
    try:
        cells = pl.read_csv(
            data, has_header=False, separator=separator, columns=columns, infer_schema=False
        )
    except pl.exceptions.PolarsError as error:
        raise InputError("The samples’ files do not all have the same columns.") from error
    return cells.filter(pl.any_horizontal(pl.all().is_not_null()))


def stacked(files: Sequence[SampleFile], given: Corrections) -> tuple[Text, Format]:
    """One table with the rows of all, such as the cells of each image."""
    parts = list[pl.DataFrame]()
    for file in files:
        plan = plan_of(text := decoded(file.content(), given.encoding), given)
        names = (name or f"Column {column + 1}" for column, name in enumerate(plan.names))
        own, _ = unique_names(["File", *names], "")
        if parts and len(set(own) & set(parts[0].columns)) < 0.8 * len(own):
            raise InputError(
                f"“{files[0].name}” and “{file.name}” have different columns, so they are no"
                " samples of one study. Open one table, or only the samples’ files."
            )
        cells = _cells(text, plan).select(pl.lit(file.name), pl.all())
        parts.append(pl.DataFrame(dict(zip(own, cells, strict=False))))
        limits.check_cells(sum(map(len, parts)), len(own))
    mark = plan.layout.separator.replace(BLANKS, "\t")
    data = pl.concat(parts, how="diagonal").write_csv(separator=mark)
    told = f"Put the rows of {len(files):,} files one below another, with their names in “File”."
    settles = Corrections(separator=mark, skipped_rows=0, header_rows=1, annotation_rows=0)
    form = Format("", settles, roles={0: Role.SUBJECT}, notices=(Notice(NoticeKind.SHAPE, told),))
    return Text(data.encode()), form


def side_by_side(
    files: Sequence[SampleFile], text: Text, given: Corrections, like: Loaded | None
) -> tuple[Plan, Arranged]:
    """`text` is that of the first file."""
    plan = plan_of(text, given)
    offered = _value_columns(plan)
    if given.values:
        values = chosen(given.values, list(offered))
    elif like and like.layout and like.layout.values in offered:
        values = like.layout.values
    elif _STRANDS[0] in offered:
        some = files[:: 1 + len(files) // 8]
        values = _strand([_cells(decoded(file.content()), plan) for file in some])
    else:
        values = best_measure(list(offered)) or list(offered)[-1]
    features, lists = _lists(files, text, plan, given, offered[values])
    matrix = result_array((len(files), 1 + len(features)), "F")
    matrix[:] = np.nan
    for row, (numbers, at) in enumerate(lists):
        matrix[row, 1:][at] = numbers
    names = [file.name for file in files]
    heads, notices = unique_names([SAMPLE_COLUMN, *features], "feature")
    short = [x for x, (own, _) in zip(names, lists, strict=True) if len(own) < len(features)]
    notices += _told(len(files), len(features), values if len(offered) > 1 else "", short)
    is_count = not any(plan.names) or plan.names[0] == "Geneid"
    is_count &= bool((lists[0][0] == lists[0][0].round()).all())
    plan = plan.with_layout(turned=True, values=values)
    return plan, Arranged(
        Grid(matrix, first_column(names), np.zeros(len(heads), np.int32), turned=True),
        heads,
        plan.layout,
        notices,
        dict.fromkeys(heads, Kind.NUMBER) | {heads[0]: Kind.TEXT},
        {heads[0]: Role.ID},
        measured="counts" if is_count else kind_of(values),
        offers={"values": tuple(offered)},
    )


def _lists(
    files: Sequence[SampleFile], text: Text, plan: Plan, given: Corrections, column: int
) -> tuple[pl.Series, list[tuple[Floats, Ints | slice]]]:
    """The features of all files, and each file's values with their places among those."""
    header = [line.encode() for line in text.head()[plan.first_line - 1 : plan.first_line]]
    features, lists = pl.Series(dtype=pl.String), list[tuple[Floats, Ints | slice]]()
    for number, file in enumerate(files):
        report("Reading the samples’ files", number / len(files))
        with file.at_fault():
            own = decoded(file.content(), given.encoding)
            is_alike = all(own.data.find(x, 0, 20_000) == text.data.find(x) for x in header)
            names, numbers = _values(own, plan if is_alike else plan_of(own, given), column)
        if not number or names.equals(features):
            features = names
            lists.append((numbers, slice(len(names))))
        elif (new := names.filter(~names.is_in(features.implode()))).len() > 0.9 * len(names):
            raise InputError(
                f"“{file.name}” has other features than “{files[0].name}”, such as"
                f" “{new[0]}”. Count all samples against the same reference."
            )
        else:
            features = pl.concat([features, new])
            lists.append((numbers, names.cast(pl.Enum(features)).to_physical().to_numpy()))
        limits.check_cells(len(files), len(features))
    return features, lists


def _told(files: int, features: int, values: str, short: list[str]) -> Iterator[Notice]:
    source = "a file" if files == 1 else f"{files:,} files, one for each sample"
    source += f", with “{values}” as the values" if values else ""
    yield Notice(NoticeKind.SHAPE, f"Read {counted(features, 'feature')} from {source}.")
    if files == 1:
        text = "This file is one sample. Open the folder with every sample’s file, or all together."
        yield Notice(NoticeKind.ONE_SAMPLE, text)
    if short:
        text = f"{counted(len(short), 'file lacks', 'files lack')} some features, as “{short[0]}”"
        yield Notice(NoticeKind.SHORT_FILES, f"{text} does. Those values are missing.")


def _value_columns(plan: Plan) -> dict[str, int]:
    if plan.sample and cell(plan.sample[0], 0) == "N_unmapped" and len(plan.names) == 4:
        return {name: column + 1 for column, name in enumerate(_STRANDS)}
    numeric = [column for column in Top(plan.sample).numeric if 0 < column < len(plan.names)]
    if not numeric:
        raise InputError("The samples’ files have no column of numbers beside the features’ names.")
    own = [c for c in numeric if not ABOUT_FEATURE.fullmatch(plan.names[c])] or numeric
    return {plan.names[column] or f"Column {column + 1}": column for column in own}


def _strand(tables: list[pl.DataFrame]) -> str:
    """STAR counts each strand apart, and a stranded library leaves one nearly empty."""
    genes = pl.concat(tables).filter(~pl.first().str.contains(COUNTER))
    forward, reverse = (float(genes[:, c].cast(float, strict=False).sum()) for c in (2, 3))
    if max(forward, reverse) <= _STRANDED_SHARE * (forward + reverse):
        return _STRANDS[0]
    return _STRANDS[1 if forward > reverse else 2]


def _values(text: Text, plan: Plan, column: int) -> tuple[pl.Series, Floats]:
    names, cells = _cells(text, plan, [0, column]).filter(~pl.first().str.contains(COUNTER))
    numbers = cells.str.strip_chars().str.replace(plan.layout.decimal, ".", literal=True)
    if names.n_unique() < len(names):
        names = pl.Series(unique_names(names.to_list(), "feature")[0])
    return names, numbers.cast(float, strict=False).to_numpy()

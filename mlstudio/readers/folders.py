"""A folder with a file, or a folder, for each sample: which of its files count, and their names.

Only the start of each file is looked at, which is quick enough for the window. Wherever a folder
is stored, it is one tar archive of just those files.
"""

import os
import re
import tarfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PurePath
from typing import IO, NamedTuple

from mlstudio.core.messages import InputError, Notice, listed
from mlstudio.core.notices import NoticeKind
from mlstudio.readers.spelling import Shape, shape

HEAD_BYTES = 16_384
_WIDE = 15  # Columns. An instrument's exports differ by a few.
_MOST_ENTRIES, _DEEPEST, _LARGEST_SHEET = 50_000, 3, 1_000_000
_NOT_DATA = re.compile(
    r"(?i).*(\.(bam|bai|sam|cram|f(ast)?[aq]|log|json|html?|pdf|png|jpe?g|tiff?|svg|h5|bw|bed|gtf"
    r"|md|r|rmd|py|sh|ipynb|ya?ml|docx?|pptx?|zip|summary|mlstudio)(\.gz)?|log\.(\w+\.)?out"
    r"|SJ\.out\.tab)|(readme|licen[cs]e).*"
)
_ENDING = re.compile(
    r"(?i)([._-]?(ReadsPerGene|Aligned|sortedByCoord|htseq|(feature|read)?[._-]?counts?|quant"
    r"|abundance)|[._](out|tab|txt|tsv|csv|sf|gz|fcs|bam|sam|sorted|genes|isoforms|results))+$"
)
_PROGRAMS = re.compile(  # STAR; HTSeq; Salmon, kallisto and RSEM; featureCounts of one file.
    rb"N_unmapped\t|([A-Za-z_][^\t\n]*\t\d+\r?\n){200}"
    rb"|[^\n]*\t(NumReads|est_counts|expected_count)\b"
    rb"|(#.*\n)?Geneid\tChr\tStart\tEnd\tStrand\tLength\t[^\t\n]+\n"
)


class Found(NamedTuple):
    samples: tuple[Path, ...]
    sheet: Path | None
    others: tuple[Path, ...]  # That may be tables.
    are_single: bool  # Each shows by itself that it is one sample.


def found_in(paths: Iterable[Path]) -> Found:
    """Among these files, and those in these folders."""
    files = sorted(file for path in paths for file in _files(path))
    return _found(tuple((file, file.stat().st_mtime_ns) for file in files))


def _files(top: Path) -> Iterator[Path]:
    if not top.is_dir():
        yield top
    seen = 0
    for folder, folders, names in os.walk(top):
        if (seen := seen + len(folders) + len(names)) > _MOST_ENTRIES:
            raise InputError(
                f"“{top.name}” holds over {_MOST_ENTRIES:,} files. Choose the folder with the"
                " samples’ own files."
            )
        is_deep = len(Path(folder).parts) - len(top.parts) >= _DEEPEST - 1
        folders[:] = [] if is_deep else [name for name in folders if name[0] != "."]
        files = (Path(folder, name) for name in names if may_be_data(name))
        yield from filter(Path.is_file, files)


def may_be_data(name: str) -> bool:
    return not (name.startswith((".", "~$")) or _NOT_DATA.fullmatch(name))


@lru_cache(4)
def _found(stamped: tuple[tuple[Path, int], ...]) -> Found:
    heads = {str(file): start_of(file, HEAD_BYTES) for file, _ in stamped}
    own = family(heads)
    others = tuple(map(Path, sorted(heads.keys() - own)))
    names = [name.casefold() for name in sample_names(own)]
    sheets = (file for file in others if own and _is_sheet(file, names))
    sheet = min(sheets, key=lambda file: not _is_called_sheet(file), default=None)
    are_single = bool(own) and (is_one_sample(heads[own[0]]) or heads[own[0]][:3] == b"FCS")
    return Found(tuple(map(Path, own)), sheet, others, are_single)


def start_of(file: Path, size: int) -> bytes:
    with suppress(OSError), file.open("rb") as stream:
        return unpacked_start(stream.read(size))
    return b""


def unpacked_start(start: bytes) -> bytes:
    if start[:2] == b"\x1f\x8b":
        with suppress(zlib.error):
            return zlib.decompressobj(wbits=31).decompress(start, 4 * HEAD_BYTES)
    return start


def is_one_sample(head: bytes) -> bool:
    """What a counting program writes for a single sample."""
    return bool(_PROGRAMS.match(head))


def family(heads: Mapping[str, bytes]) -> list[str]:
    """The files that are alike in form, and likeliest to be the samples'. There are two or more."""
    uses = Counter(PurePath(file).name for file in heads)
    alike = defaultdict[object, list[str]](list)
    for file, head in heads.items():
        name = PurePath(file).name
        lines = [line for line in head.splitlines() if line.strip()]
        cells = re.split(r"\t|[,;]", lines[len(lines) // 2].decode("latin1")) if lines else []
        if head[:3] == b"FCS":
            alike["FCS"].append(file)
        elif b"\0" not in head and any(shape(cell.strip('" ')) is Shape.NUMBER for cell in cells):
            ending = PurePath(name.removesuffix(".gz")).suffix if is_one_sample(head) else None
            width = len(cells) if b"\t" in head or b";" not in head else lines[0].count(b";")
            alike[name if uses[name] > 1 else "", ending, min(width, _WIDE)].append(file)

    def merit(files: list[str]) -> tuple[bool, int, bool]:
        return is_one_sample(heads[files[0]]), len(files), "gene" in PurePath(files[0]).name.lower()

    return sorted(max((x for x in alike.values() if len(x) > 1), key=merit, default=[]), key=_order)


def _order(name: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def sample_names(files: Sequence[str]) -> tuple[str, ...]:
    """The part of each path that tells the files apart, without the program's endings."""
    parts = [PurePath(file).parts[::-1] for file in files]
    for depth in range(min(map(len, parts), default=0)):
        names = tuple(_ENDING.sub("", each[depth]) for each in parts)
        if all(names) and len(set(names)) == len(names):
            return names
    shared = len(os.path.commonpath(files)) if files else 0
    return tuple(_ENDING.sub("", file[shared:].lstrip("/\\")) or file for file in files)


def _is_called_sheet(file: Path) -> bool:
    return bool(re.search(r"(?i)sheet|meta|sample|design|coldata|target|pheno", file.name))


def _is_sheet(file: Path, names: Sequence[str]) -> bool:
    """A short table that names the samples."""
    if file.suffix.lower() in (".xlsx", ".xls", ".ods"):
        return _is_called_sheet(file)
    text = start_of(file, _LARGEST_SHEET).decode(errors="replace").casefold()
    rows = [line for line in text.splitlines() if re.search(r"[\t,;]", line)]
    body = "\n".join(rows[1:])
    is_labelled = _is_called_sheet(file) or not re.search(r"\d{5}|\.\d\d", body)
    return is_labelled and sum(name in body for name in names) > len(names) / 2


def left_out(folder: Path) -> list[Notice]:
    """Files that may have been meant as samples too."""
    found = found_in([folder])
    endings = {file.suffix for file in found.samples}
    names = [x.name for x in found.others if x.suffix in endings and x != found.sheet]
    text = f"Left out {listed(names)}, unlike the other files in “{folder.name}”."
    return [Notice(NoticeKind.SHORT_FILES, text)] if names else []


def stamp_of(folder: Path) -> tuple[int, int]:
    """The samples' total size, and a number that changes with any of their names and times."""
    states = {str(x.relative_to(folder)): x.stat() for x in found_in([folder]).samples}
    changes = ascii([(name, state.st_mtime_ns) for name, state in states.items()])
    return sum(state.st_size for state in states.values()), zlib.crc32(changes.encode())


def pack(folder: Path, target: IO[bytes]) -> None:
    """The same files give the same bytes, with no owner or time."""
    with tarfile.open(fileobj=target, mode="w|") as archive:
        for file in found_in([folder]).samples:
            member = tarfile.TarInfo(file.relative_to(folder).as_posix())
            member.size = file.stat().st_size
            with file.open("rb") as stream:
                archive.addfile(member, stream)

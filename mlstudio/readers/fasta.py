"""FASTA files as a table of names, classes and sequences."""

import re
from collections.abc import Sequence
from contextlib import suppress
from io import StringIO
from pathlib import Path

import numpy as np

from mlstudio.core.messages import InputError, Notice, counted
from mlstudio.core.notices import NoticeKind
from mlstudio.core.table import Kind, Role, Table
from mlstudio.readers.folders import start_of
from mlstudio.readers.layout.text import Bytes, decoded
from mlstudio.readers.lexicon import NEGATIVE_FILE, POSITIVE_FILE
from mlstudio.readers.loaded import Loaded, text_column

NAME, DESCRIPTION, CLASS, SEQUENCE = "name", "description", "class", "sequence"
POSITIVE, NEGATIVE = "positive", "negative"
Record = tuple[str, str]  # The header and the letters.

_HEAD_BYTES = 20_000
# A table may start with ">" too, as in ">50 kg", but its next line has separators.
_START = re.compile(rb"\s*(?:[;#].*\n\s*)*+>.*\n(?:\s|[>;].*+)*+(?=.*[A-Za-z])[^,;\t\n]++\t*(\n|$)")
# Comments, and the structures that folding programs write under each sequence.
_NO_LETTERS = re.compile(r"(?m)^(?:[;#].*|[.()]+ +\(.*\)\s*|[.()]*\([.()]*\s*)$")
_ENDING = re.compile(r"(?i)(\.(fa|fasta|fas|fna|ffn|fsa|seq|txt|gz))+$")


def is_fasta(data: Bytes) -> bool:
    head = data[:_HEAD_BYTES].lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\0", b"")
    return bool(_START.match(head.replace(b"\r", b"\n")))


def is_fasta_file(path: str) -> bool:
    """By its start alone, which is quick enough for the window."""
    return is_fasta(start_of(Path(path), _HEAD_BYTES))


def records_in(data: Bytes) -> list[Record]:
    from Bio.SeqIO.FastaIO import SimpleFastaParser

    if not is_fasta(data):
        raise InputError(
            "It is not a FASTA file, in which each sequence follows a line that starts with “>”. "
            "Give one FASTA file for each class."
        )
    with suppress(InputError):
        text = _NO_LETTERS.sub("", decoded(data).data[:].decode()).lstrip()
        if text.startswith(">"):
            return list(SimpleFastaParser(StringIO(text)))
    raise InputError("It starts as a FASTA file, but is damaged. Save or download it again.")


def class_names(files: Sequence[str]) -> tuple[str, ...]:
    """“positive” and “negative” where two names tell which is which; else what sets them apart."""
    stems = [_ENDING.sub("", Path(file).name) for file in files]
    if len(set(stems)) < len(stems):
        stems = [Path(file).parent.name for file in files]
    if len(set(stems)) < len(stems) or not all(stems):
        return tuple(f"file {number}" for number in range(1, len(files) + 1))
    leaning = [-bool(NEGATIVE_FILE.search(s)) or bool(POSITIVE_FILE.search(s)) for s in stems]
    if len(stems) == len(set(leaning)) == 2:
        return (POSITIVE, NEGATIVE) if leaning[0] > leaning[1] else (NEGATIVE, POSITIVE)
    parts = [re.split(r"[\W_]+", stem) for stem in stems]
    shared = set(parts[0]).intersection(*parts)
    own = tuple(" ".join(part for part in each if part not in shared) for each in parts)
    return own if all(own) and len(set(own)) == len(own) else tuple(stems)


def fasta_table(files: Sequence[tuple[str, list[Record]]], classes: Sequence[str]) -> Loaded:
    """`files` are names with their records. A single file has no classes."""
    headers = [[*header.split(None, 1), "", ""] for _, found in files for header, _ in found]
    columns = {NAME: text_column([header[0] for header in headers])}
    declared, notices = {NAME: Role.ID}, []
    if len(files) > 1:
        pairs = list(zip(files, classes, strict=True))
        each = [name for (_, found), name in pairs for _ in found]
        columns[CLASS], declared[CLASS] = text_column(each, Kind.CATEGORY), Role.OUTCOME
        held = (
            f"“{name}” is the {counted(len(found), 'sequence')} of {file}"
            for (file, found), name in pairs
        )
        notices.append(Notice(NoticeKind.SEQUENCE_CLASSES, f"The class {', and '.join(held)}."))
    if any(header[1] for header in headers):
        columns[DESCRIPTION] = text_column([header[1] for header in headers])
        declared[DESCRIPTION] = Role.ANNOTATION
    columns[SEQUENCE] = text_column([letters for _, found in files for _, letters in found])
    kinds, values, levels = zip(*columns.values(), strict=True)
    table = Table(tuple(columns), kinds, np.column_stack(values), dict(enumerate(levels)))
    return Loaded(table, tuple(notices), declared, is_fasta=True)

"""Matrices with a feature in each row: GCT, featureCounts, MaxQuant and GEO."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from mlstudio.core.messages import InputError
from mlstudio.readers.layout.formats.form import Format
from mlstudio.readers.layout.parts import Corrections
from mlstudio.readers.layout.records import Record, guess_separator, split
from mlstudio.readers.layout.text import Text, count


def _matrix(**parts: int) -> Corrections:
    return replace(Corrections(header_rows=1, turned=True, name_column=0), **parts)  # type: ignore[arg-type]


def gct(text: Text, lines: list[str]) -> Format | None:
    version = re.match(r'"?#1\.([23])\b', lines[0]) if len(lines) > 2 else None
    if not version:
        return None
    sizes = [int(size) for size in re.findall(r"\d+", lines[1])]
    if len(sizes) < 2:
        raise InputError("Line 2 of a GCT file must give the numbers of rows and columns.")
    columns, rows = sizes[2:4] if len(sizes) > 3 else (1, 0)
    settles = _matrix(skipped_rows=2, annotation_rows=rows, annotation_columns=columns + 1)
    return Format(f"GCT 1.{version[1]}", settles, row_count=sizes[0])


def feature_counts(text: Text, lines: list[str]) -> Format | None:
    header = r"\W+".join(['"?Geneid', "Chr", "Start", "End", "Strand", "Length"])
    for line, cells in enumerate(lines[:3]):
        if re.match(header, cells):
            settles = _matrix(skipped_rows=line, annotation_columns=6)
            return Format("featureCounts", settles, measured="counts")
    return None


def max_quant(text: Text, lines: list[str]) -> Format | None:
    # A table that has passed through R has dots or underscores for its blanks.
    signs = (re.search(r"[Pp]rotein([ ._])IDs", line) for line in lines[:10] if "IDs" in line)
    if not (found := next(filter(None, signs), None)):
        return None
    start, blank = lines.index(found.string), found[1]
    header = next(split(lines[start:], guess_separator(lines[start:]))).cells
    spaced = [name.replace(blank, " ") for name in header]
    ids = [spaced.index(name) for name in ("Protein IDs", "Majority protein IDs") if name in spaced]
    if not ids or not (samples := _intensity_columns(spaced)):
        return None
    perseus_rows = sum(line.startswith("#!{") for line in lines)
    flags = "Reverse", "Potential contaminant", "Contaminant", "Only identified by site"
    return Format(
        "MaxQuant proteinGroups",
        _matrix(
            skipped_rows=start,
            annotation_rows=perseus_rows,
            annotation_columns=min(1, *samples),
            name_column=ids[0],
        ),
        samples={header[column]: header[column][-len(name) :] for column, name in samples.items()},
        flags=tuple(name.replace(" ", blank) for name in flags),
        name_mark=";",
        missing_code=0,
        measured="" if perseus_rows else "intensities",  # Perseus may have logged them.
    )


def _intensity_columns(header: list[str]) -> dict[int, str]:
    """The columns of the best kind of intensity that there is, with their samples' names."""
    # With labels, a sample is a channel of an experiment. A channel alone sums all experiments.
    label = "[LMH]" if any(re.match(r"Ratio [HM].[LM]", name) for name in header) else ""
    kinds = [
        ("LFQ intensity", label),
        ("Reporter intensity corrected", r"\d+"),
        ("Reporter intensity", r"\d+"),
        ("Intensity", label),
        ("iBAQ", label),
    ]
    patterns = [
        f"{kind} (?!peptides$)({sample})"
        for kind, channel in kinds
        for sample in ([f"{channel} .+", channel] if channel else [".+"])
    ]
    for pattern in map(re.compile, [*patterns, "(Intensity)"]):
        if found := {i: x[1] for i, name in enumerate(header) if (x := pattern.fullmatch(name))}:
            return found
    return {}


def geo(text: Text, lines: list[str]) -> Format | None:
    if not lines or not re.match(r'"?!(Series|Sample)_', lines[0]):
        return None
    begin, end = (text.data.find(b"!series_matrix_table_" + word) for word in (b"begin", b"end"))
    if min(begin, end) < 0:
        raise InputError(
            f"This GEO series matrix stops at line {count(text.data, chr(10)) + 1:,}, before the"
            " end of its table. Download it again."
        )
    above = text.data[:begin].decode().replace("\r", "").split("\n")
    separator = guess_separator([line for line in above if "!Sample_" in line[:9]])
    facts = _geo_facts(split([line for line in above if line.strip()], separator))
    settles = _matrix(skipped_rows=len(above), annotation_rows=0, annotation_columns=1)
    return Format("GEO series matrix", replace(settles, separator=separator), descriptions=facts)


def _geo_facts(records: Iterable[Record]) -> dict[str, list[str]]:
    """Samples list their characteristics in any order, so each cell is filed under its own name."""
    facts: dict[str, list[str]] = {}
    spellings, uses = dict[str, str](), Counter[tuple[int, str]]()
    for _, _, (key, *cells) in records:
        for sample, cell in enumerate(cells):
            is_list = "characteristics" in key and ":" in re.split("[;,]", cell)[0]
            parts = re.split(r"[;,] ?(?=[^\W\d][\w ]*: )", cell) if is_list else [cell]
            for written, value in filter(None, (_geo_fact(key, part) for part in parts)):
                name = spellings.setdefault(written.casefold(), written)
                uses[sample, name] += 1
                if uses[sample, name] > 1:
                    name = f"{name} ({uses[sample, name]})"
                own = facts.setdefault(name, [])
                own += [""] * (len(cells) - len(own))
                own[sample] = value
    return facts


def _geo_fact(key: str, cell: str) -> tuple[str, str] | None:
    channel = " (channel 2)" if key.endswith("_ch2") else ""
    if key.startswith("!Sample_characteristics") and cell:
        name, colon, value = cell.partition(":")
        return (name.strip() + channel, value.strip()) if colon else ("characteristics", cell)
    if key.startswith(("!Sample_title", "!Sample_source_name")):
        return key.split("_")[1] + channel, cell
    return None

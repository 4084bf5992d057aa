"""Matrices with a feature in each row: GCT, featureCounts, MaxQuant and GEO."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import islice

from mlstudio.core.messages import InputError
from mlstudio.readers.layout.formats.form import Format
from mlstudio.readers.layout.header import spread
from mlstudio.readers.layout.measures import kind_of
from mlstudio.readers.layout.orientation import worked_out
from mlstudio.readers.layout.parts import Corrections
from mlstudio.readers.layout.records import Record, guess_separator, split
from mlstudio.readers.layout.sample_columns import READS_NAME, without_folders
from mlstudio.readers.layout.text import Text, count
from mlstudio.readers.lexicon import FEATURE_NAME, Hint, hint_of

_matrix = partial(Corrections, header_rows=1, turned=True, name_column=0)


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
            names = next(split([cells], guess_separator(lines))).cells
            reads = [name for name in names if READS_NAME.search(name)]
            samples = dict(zip(reads, without_folders(reads), strict=True))
            return Format("featureCounts", settles, samples=samples, measured="counts")
    return None


def staircase(text: Text, lines: list[str]) -> Format | None:
    """Facts about the samples stand above their names, and the corner beside them is empty."""
    if len(lines) < 4 or not re.match(r"([\t,;])\1", lines[0]):
        return None
    separator = lines[0][0]
    rows = [record.cells for record in split(lines[:30], separator)]
    at = next((column for column, cell in enumerate(rows[0]) if cell), 0)
    count = next((line for line, cells in enumerate(rows) if any(cells[:at])), 0)
    above, header = rows[:count], rows[count]
    titles = [cells[at] for cells in above if len(cells) == len(header) and all(cells[at : at + 4])]
    if len(set(titles)) < count or not any(hint_of(x) is not Hint.NONE for x in titles):
        return None
    if len(header) < at + 4 or titles[0] in above[0][at + 1 :]:
        return None
    # Each class's mean and spread may follow the samples.
    is_summary = [worked_out(column).any() for column in zip(*above, strict=True)]
    samples = {x: x for c, x in enumerate(header) if c > at and above[0][c] and not is_summary[c]}
    named = (c for c, name in enumerate(header[: at + 1]) if FEATURE_NAME.fullmatch(name))
    settles = _matrix(
        skipped_rows=count, annotation_rows=0, annotation_columns=at + 1, name_column=next(named, 0)
    )
    facts = {cells[at]: cells[1:] for cells in above}
    return Format("peak table", settles, descriptions=facts, samples=samples)


def spanned(text: Text, lines: list[str]) -> Format | None:
    """Each measure spans all the samples, with their groups and names below it."""
    if len(lines) < 5 or not (found := re.match(r'(?:""|X)?([\t,;])(?:""|X\.1)?\1', lines[0])):
        return None
    top, groups, header = (record.cells for record in islice(split(lines, found[1]), 3))
    spans = spread([re.sub(r"^X(\.\d+)?$", "", title) for title in top])  # As R fills the gaps.
    measures = [title for title in dict.fromkeys(spans) if kind_of(title)]
    if not measures or groups[0] or not header[0] or not len(top) == len(groups) == len(header):
        return None
    own = {name for name, title in zip(header, spans, strict=True) if title == measures[0]}
    spans = [title if name in own else "" for name, title in zip(header, spans, strict=True)]
    leading = next((column for column, title in enumerate(spans) if title), 1)
    settles = _matrix(
        skipped_rows=2, annotation_rows=0, annotation_columns=leading, name_column=None
    )
    facts = {"Group": spread(groups)[1:]}
    return Format("peak table", settles, descriptions=facts, spans=tuple(spans))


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
    flags = "Reverse", "Decoy", "Potential contaminant", "Contaminant", "Only identified by site"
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


def workbench(text: Text) -> tuple[Text, Format] | None:
    """Metabolomics Workbench's mwTab. A sample's factors share a cell: `Organ:Liver | Sex:F`."""
    if not re.match(rb"#METABOLOMICS WORKBENCH|Samples\t.*\nFactors\t", text.data):
        return None
    if not (row := re.search(rb"(?m)^Samples\t.*\n(Factors\t(.*))", text.data)):
        raise InputError("This mwTab file holds no results. Download its table of data instead.")
    pair = re.compile(r"\s*([^:|]+?)\s*:\s*([^|]*?)\s*(?:\||$)")
    factors = [dict(pair.findall(cell)) for cell in row[2].decode().split("\t")]
    names = dict.fromkeys(name for own in factors for name in own)
    facts = {name: [own.get(name, "") for own in factors] for name in names}
    above, below = text.data[: row.start(1)], re.split(rb"\n\w+_END", text.data[row.end() :])[0]
    settles = _matrix(skipped_rows=above.count(b"\n") - 1, annotation_rows=0, annotation_columns=1)
    form = Format("mwTab", replace(settles, separator="\t"), descriptions=facts)
    return replace(text, data=above + below + b"\n"), form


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

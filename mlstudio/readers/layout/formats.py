"""Known formats. Each is a recogniser that fills in a layout, and says what else it knows."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from mlstudio.core.messages import InputError
from mlstudio.core.table import Kind
from mlstudio.readers import limits
from mlstudio.readers.layout.parts import Corrections
from mlstudio.readers.layout.records import guess_separator, split
from mlstudio.readers.layout.text import Text, count
from mlstudio.readers.roles import Role


@dataclass(frozen=True)
class Format:
    name: str = ""
    settles: Corrections = field(default_factory=Corrections)
    quote: str = '"'
    names: tuple[str, ...] = ()  # Column names that stand elsewhere than in a header.
    descriptions: Mapping[str, list[str]] = field(default_factory=dict)  # A cell per sample.
    kinds: Mapping[int, Kind] = field(default_factory=dict)  # By column of the file.
    roles: Mapping[int, Role] = field(default_factory=dict)
    sample_prefix: str = ""  # Only columns that start so are samples.
    name_mark: str = ""  # Of several names joined by this, the first is the feature’s.
    flags: tuple[str, ...] = ()  # Columns in which a plus marks a row to leave out.
    missing_code: float | None = None
    measured: str = ""
    row_count: int | None = None  # As the file states it.
    omitted: tuple[str, ...] = ()  # Of a sparse file: what a cell that is left out holds.


def recognise(text: Text, as_sheet: bool = False) -> tuple[Text, Format]:
    """The file's format, and the text of its table where that had to be rewritten."""
    lines = text.head()
    first = next((line.strip() for line in lines if line.strip()), "")
    for pattern, what in _NOT_TABLES.items():
        if re.match(pattern, first):
            raise InputError(f"It is not a table but {what}. Export the data as CSV or Excel.")
    for pattern, what in _NOT_FASTA.items():
        if re.match(pattern, "\n".join(lines[:3]).lstrip()):
            raise InputError(f"It is {what}. Save the sequences as FASTA.")
    if labels := _cls_labels(lines) or (as_sheet and _labels_in_a_line(lines)):
        settles = Corrections(separator="\t", header_rows=1, turned=False)
        form = Format("labels", settles, kinds={0: Kind.CATEGORY}, roles={0: Role.OUTCOME})
        return replace(text, data="\n".join(["Class", *labels, ""]).encode()), form
    form = next(filter(None, (each(text, lines) for each in _RECOGNISERS)), Format())
    return _filled_in(text, form) if form.omitted else text, form


_NOT_TABLES = {
    r"(?i)<(!doctype|html|\?xml|table)": "a web page or XML",
    r"%PDF|\{\\rtf": "a document",
    r'[\[{]\s*($|[{\[]|"[^"]*"\s*:)': "JSON",
    r"%%MatrixMarket": "a sparse matrix",
}
_NOT_FASTA = {
    r"@.*\n[A-Za-z.]+\n\+": "FASTQ, with the qualities of sequencing reads",
    r"CLUSTAL |# STOCKHOLM |#NEXUS": "an alignment in a program’s own format",
    r"LOCUS {3}|ID {3}\S+.*; ": "a GenBank or EMBL record",
    r">[^\t,;\n]*(\n>.*|\s)*$": "a list of names with no sequences under them",
}


def _cls_labels(lines: list[str]) -> list[str]:
    if len(lines) < 3 or not re.fullmatch(r"\d+\s+\d+\s+1\s*", lines[0]) or lines[1][:1] != "#":
        return []
    classes, labels = lines[1][1:].split(), " ".join(lines[2:]).split()
    if len(labels) != int(stated := lines[0].split()[0]):
        raise InputError(f"Line 1 promises {stated} labels, but there are {len(labels)}.")
    used = list(dict.fromkeys(labels))
    if set(used) <= set(classes):
        return labels
    if set(used) <= {str(number) for number in range(len(classes))}:
        return [classes[int(label)] for label in labels]
    # Otherwise the format names classes in the order in which they first appear.
    names = dict(zip(used, classes, strict=False))
    return [names.get(label, label) for label in labels]


def _labels_in_a_line(lines: list[str]) -> list[str]:
    filled = [line for line in lines if line.strip()]
    return next(split(filled, guess_separator(filled))).cells if len(filled) == 1 else []


def _matrix(**parts: int) -> Corrections:
    return replace(Corrections(header_rows=1, turned=True, name_column=0), **parts)  # type: ignore[arg-type]


def _gct(text: Text, lines: list[str]) -> Format | None:
    version = re.match(r'"?#1\.([23])\b', lines[0]) if len(lines) > 2 else None
    if not version:
        return None
    sizes = [int(size) for size in re.findall(r"\d+", lines[1])]
    if len(sizes) < 2:
        raise InputError("Line 2 of a GCT file must give the numbers of rows and columns.")
    columns, rows = sizes[2:4] if len(sizes) > 3 else (1, 0)
    settles = _matrix(skipped_rows=2, annotation_rows=rows, annotation_columns=columns + 1)
    return Format(f"GCT 1.{version[1]}", settles, row_count=sizes[0])


def _feature_counts(text: Text, lines: list[str]) -> Format | None:
    header = r"\W*".join(["", "Geneid", "Chr", "Start", "End", "Strand", "Length"])
    for line, cells in enumerate(lines[:3]):
        if re.match(header, cells):
            settles = _matrix(skipped_rows=line, annotation_columns=6)
            return Format("featureCounts", settles, measured="counts")
    return None


def _max_quant(text: Text, lines: list[str]) -> Format | None:
    # A table that has passed through R has dots or underscores for its blanks.
    if not lines or not (found := re.search(r"Majority([ ._])protein.IDs", lines[0])):
        return None

    def spelt(*names: str) -> tuple[str, ...]:
        return tuple(name.replace(" ", found[1]) for name in names)

    prefixes = spelt("LFQ intensity ", "Reporter intensity corrected ", "Intensity ", "iBAQ ")
    return Format(
        "MaxQuant proteinGroups",
        _matrix(skipped_rows=0, annotation_rows=0, annotation_columns=1),
        sample_prefix=next((prefix for prefix in prefixes if prefix in lines[0]), "Intensity"),
        flags=spelt("Reverse", "Potential contaminant", "Contaminant", "Only identified by site"),
        name_mark=";",
        missing_code=0,
        measured="intensities",
    )


def _geo(text: Text, lines: list[str]) -> Format | None:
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
    facts: dict[str, list[str]] = {}
    for _, _, (key, *cells) in split([line for line in above if line.strip()], separator):
        for sample, cell in enumerate(cells):
            parts = re.split(r"; (?=[\w ]+: )", cell) if "characteristics" in key else [cell]
            for name, value in filter(None, (_geo_fact(key, part) for part in parts)):
                own = facts.setdefault(name, [])
                own += [""] * (len(cells) - len(own))
                own[sample] = value
    settles = _matrix(skipped_rows=len(above), annotation_rows=0, annotation_columns=1)
    return Format("GEO series matrix", replace(settles, separator=separator), descriptions=facts)


def _geo_fact(key: str, cell: str) -> tuple[str, str] | None:
    """Samples list their characteristics in any order, so each cell is filed under its own name."""
    channel = " (channel 2)" if key.endswith("_ch2") else ""
    if key.startswith("!Sample_characteristics") and cell:
        name, colon, value = cell.partition(":")
        return (name.strip() + channel, value.strip()) if colon else ("characteristics", cell)
    if key.startswith(("!Sample_title", "!Sample_source_name")):
        return key.split("_")[1] + channel, cell
    return None


_ARFF_VALUE = r"""'(?:\\.|[^'\\])*'|"[^"]*"|[^,}]+"""


def _arff(text: Text, lines: list[str]) -> Format | None:
    first = next((line for line in lines if line.strip()[:1] not in ("", "%")), "@relation")
    if not first.strip().lower().startswith("@relation"):
        return None
    data = re.search(rb"(?im)^\s*@data\b.*\n?(\s|%.*)*(.?)", text.data)
    if not data:
        if any(line.lower().startswith("@relation") for line in lines):
            raise InputError("This ARFF file has no @data line. It may be cut off.")
        return None
    above = text.data[: data.start(2)].decode()
    found = re.findall(r"""(?im)^\s*@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(\S.*)""", above)
    kinds = {i: Kind.CATEGORY for i, (_, kind) in enumerate(found) if kind.startswith("{")}
    names = tuple(name.strip("'\"") for name, _ in found)
    called_class = (i for i, name in enumerate(names) if name.lower() == "class")
    top = text.data[data.start(2) :][:100_000]
    omitted: tuple[str, ...] = ()
    if data[2] == b"{":  # A category that is left out is the first declared.
        firsts = (re.match(rf"\{{\s*({_ARFF_VALUE})", kind) for _, kind in found)
        omitted = tuple(first[1] if first else "0" for first in firsts)
        top += ",".join(omitted).encode()
    return Format(
        "ARFF",
        Corrections(decimal=".", skipped_rows=above.count("\n"), header_rows=0, turned=False),
        quote='"' if top.count(b'"') > top.count(b"'") else "'",
        names=names,
        kinds=kinds,
        roles={next(called_class, len(names) - 1): Role.OUTCOME},
        omitted=omitted,
    )


def _filled_in(text: Text, form: Format) -> Text:
    """Sparse ARFF, whose rows read `{0 1.5, 7 yes}`, with every cell written out."""
    lines, start = text.data[:].decode().split("\n"), form.settles.skipped_rows or 0
    limits.check_cells(len(lines) - start, len(form.omitted))
    limits.check_bytes((len(lines) - start) * len(",".join(form.omitted)), limits.MOST_BYTES)
    for at, line in enumerate(lines[start:], start):
        if not line.lstrip().startswith("{"):
            continue
        cells = list(form.omitted)
        given = re.findall(rf"[{{,]\s*(\d{{1,9}})\s+({_ARFF_VALUE})", line)
        if "}" not in line or any(int(column) >= len(cells) for column, _ in given):
            raise InputError(
                f"Line {at + 1:,} is cut off, or names an attribute that is not there."
            )
        for column, value in given:
            cells[int(column)] = value
        lines[at] = ",".join(cells)
    return replace(text, data="\n".join(lines).encode())


_ORANGE_KINDS = {"c": Kind.NUMBER, "d": Kind.CATEGORY, "s": Kind.TEXT, "t": None}
_ORANGE_ROLES = {"c": Role.OUTCOME, "m": Role.ANNOTATION, "i": Role.IGNORED, "w": Role.IGNORED}


def _orange(text: Text, lines: list[str]) -> Format | None:
    word = r"c|d|s|t|continuous|discrete|string|text|time"
    if len(lines) < 3 or not re.search(rf"(^|[\t,;])({word})([\t,;]|$)", lines[1]):
        return None
    separator = guess_separator(lines)
    types, flags = ([cell.strip() for cell in line.split(separator)] for line in lines[1:3])
    flag = r"((c|m|i|w|class|meta|ignore|weight|\S+=\S*)( +|$))*"
    # A type with blanks in it lists a category's values.
    if not all(re.fullmatch(rf"{word}|.* .*|", cell) for cell in types) or not all(
        re.fullmatch(flag, cell) for cell in flags
    ):
        return None
    letters = ["d" if " " in cell else "s" if cell == "text" else cell[:1] for cell in types]
    marks = [[mark[0] for mark in cell.split() if "=" not in mark] for cell in flags]
    rows = 1 + any(flags)
    return Format(
        "Orange",
        Corrections(skipped_rows=0, header_rows=1, annotation_rows=rows, turned=False),
        kinds={i: kind for i, letter in enumerate(letters) if (kind := _ORANGE_KINDS.get(letter))},
        roles={i: _ORANGE_ROLES[mark[0]] for i, mark in enumerate(marks) if mark},
    )


def _orange_prefixes(text: Text, lines: list[str]) -> Format | None:
    """The one-line header, as in `C#mass`, `cD#class` and `mS#id`."""
    if not lines or "#" not in lines[0]:
        return None
    cells = next(split(lines, guess_separator(lines))).cells
    found = [re.fullmatch(r"([cmiw]?[CDST]|[CDST]?[cmiw])#(\D.*|\d+\D.*)", x) for x in cells]
    marks = {i: match[1] for i, match in enumerate(found) if match}
    # A lone "S#a" may be just a name, but not one with both a role and a type.
    if len(marks) < 2 and not any(mark in ("c", "m", "i") or mark[1:] for mark in marks.values()):
        return None
    letters = [(i, letter) for i, mark in marks.items() for letter in mark]
    return Format(
        "Orange",
        Corrections(skipped_rows=1, header_rows=0, turned=False),
        names=tuple(x.partition("#")[2] if i in marks else x for i, x in enumerate(cells)),
        kinds={i: kind for i, x in letters if x.isupper() and (kind := _ORANGE_KINDS[x.lower()])},
        roles={i: _ORANGE_ROLES[x] for i, x in letters if x.islower()},
    )


_RECOGNISERS: tuple[Callable[[Text, list[str]], Format | None], ...] = (
    _gct,
    _geo,
    _feature_counts,
    _max_quant,
    _arff,
    _orange,
    _orange_prefixes,
)

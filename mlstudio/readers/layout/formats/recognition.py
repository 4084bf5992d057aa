"""Which format a file has, if any."""

import re
from collections.abc import Callable
from dataclasses import replace

from mlstudio.core.messages import InputError, Notice
from mlstudio.core.notices import NoticeKind
from mlstudio.readers.layout.formats import arff, omics, orange
from mlstudio.readers.layout.formats.form import Format
from mlstudio.readers.layout.formats.label_files import label_file
from mlstudio.readers.layout.parts import BLANKS, SEPARATORS, Corrections
from mlstudio.readers.layout.records import guess_separator, split
from mlstudio.readers.layout.text import Bytes, Text


def refuse_own_formats(data: Bytes) -> None:
    for pattern, message in _PROGRAMS.items():
        if re.search(pattern, data[:2000], re.DOTALL):
            raise InputError(message)


def recognise(text: Text, as_sheet: bool = False) -> tuple[Text, Format]:
    """The file's format, and the text of its table where that had to be rewritten."""
    lines = text.head()
    if text.package:
        plain = Corrections(separator="\t", decimal=".", skipped_rows=0, header_rows=1)
        return text, Format(text.package, replace(plain, annotation_rows=0, turned=False))
    if unpacked := _out_of_one_column(text, lines):
        return unpacked
    first = next((line.strip() for line in lines if line.strip()), "")
    for pattern, what in _NOT_TABLES.items():
        if re.match(pattern, first):
            raise InputError(f"It is not a table but {what}. Export the data as CSV or Excel.")
    for pattern, what in _NOT_FASTA.items():
        if re.match(pattern, "\n".join(lines[:3]).lstrip()):
            raise InputError(f"It is {what}. Save the sequences as FASTA.")
    if rewritten := label_file(text, lines, as_sheet) or omics.workbench(text):
        return rewritten
    form = next(filter(None, (each(text, lines) for each in _RECOGNISERS)), Format())
    if not form.name and _is_aligned(lines):
        data = re.sub(rb" {2,}", b"\t", re.sub(rb"(?m)^ +|(?<! ) ++(?=\r?$)", b"", text.data[:]))
        return replace(text, data=data), form
    return arff.plain_rows(text, form) if form.name == "ARFF" else text, form


def _is_aligned(lines: list[str]) -> bool:
    """Whether runs of blanks part the columns, while a single one belongs to its cell."""
    if not any("  " in line for line in lines[-3:]) or guess_separator(lines) != BLANKS:
        return False
    rows = [cells for line in lines if len(cells := re.split(" {2,}", line.strip())) > 1]
    if len(rows) < 3 or len({len(cells) for cells in rows[1:]}) > 1:
        return False
    spaced = [cell for cells in rows for cell in cells if " " in cell]
    are_several = any(re.search(r'"|\t|^[-+\d.,]+ [-+\d.,]+$| -?\d+[.,]\d+$', x) for x in spaced)
    is_whole = len(rows) >= sum(map(bool, lines)) - 2 and len(rows[1]) - len(rows[0]) in (0, 1)
    return bool(spaced) and is_whole and not are_several


def _out_of_one_column(text: Text, lines: list[str]) -> tuple[Text, Format] | None:
    """A spreadsheet that expects another separator keeps each whole line in one cell."""
    is_packed = re.compile(r'"(?:[^"]|"")*"[;,\t]*|[^;\t]*(?:;+|\t+)|[^,]*,+').fullmatch
    if len(lines) < 3 or not (text.sheets or is_packed(lines[0])):
        return None
    outer = "\t" if text.sheets else next((x for x in ";," if lines[0].endswith(x)), "\t")
    rows = [record.cells for record in split(lines, outer) if any(record.cells)]
    if not rows or any(any(cells[1:]) for cells in rows):
        return None
    inner = guess_separator(whole := [cells[0] for cells in rows])
    widths = {len(record.cells) for record in split(whole, inner)}
    if inner == BLANKS or len(widths) > 1 or min(widths) < 3:
        return None
    records = split(text.data[:].decode().replace("\r", "").split("\n"), outer)
    data = "\n".join(outer.join(record.cells).rstrip(outer) for record in records).encode()
    told = Notice(
        NoticeKind.LAYOUT,
        f"Each line was saved as one cell, and was split at each {SEPARATORS[inner]}.",
    )
    return replace(text, data=data), Format(settles=Corrections(separator=inner), notices=(told,))


def _single_quotes(text: Text, lines: list[str]) -> Format | None:
    is_quoted = lines and re.fullmatch(r"'[^']*'([,;\t ]+'[^']*')+", lines[0])
    return Format(quote="'") if is_quoted else None


_PROGRAMS = {
    rb"^\x89HDF": "It is an HDF5 file, such as .h5ad (AnnData), .h5 or .loom. Export a table:"
    ' in Python, adata.to_df().to_csv("values.csv"), and adata.obs.to_csv("samples.csv") as its'
    " sample sheet.",
    rb"^%%MatrixMarket": "It is a sparse matrix in Matrix Market form, with no names. Export a"
    ' table: in Python, scanpy.read_10x_mtx(folder).to_df().to_csv("values.csv").',
    rb"^PCFFGRA|<GraphPadPrismFile|^PK.*(document\.json|data/(sheets|tables|sets)/)": "It is"
    " GraphPad Prism’s own file. In Prism, choose the data table and File › Export, as CSV; or copy"
    " the table, and use Paste a table.",
    rb"^(!Checksum.*)?\^HEADER": "It is SomaScan’s ADAT. Export a table: in R,"
    ' write.csv(SomaDataIO::read_adat(file), "values.csv").',
    rb"^##fileformat=VCF": "It is a VCF file of variants. Export a table of genotypes, as with"
    " plink2 --vcf FILE --export A.",
    rb"^(RD[XA][23]\n|X\n\0\0\0)": "It is R’s own file. Export a table, with write.csv().",
}
_NOT_TABLES = {
    r"version https://git-lfs": "a Git LFS pointer to one",
    r"(?i)<(!doctype|html|\?xml|table)": "a web page or XML",
    r"%PDF|\{\\rtf": "a document",
    r'[\[{]\s*($|[{\[]|"[^"]*"\s*:)': "JSON",
}
_NOT_FASTA = {
    r"@.*\n[A-Za-z.]+\n\+": "FASTQ, with the qualities of sequencing reads",
    r"CLUSTAL |# STOCKHOLM |#NEXUS": "an alignment in a program’s own format",
    r"LOCUS {3}|ID {3}\S+.*; ": "a GenBank or EMBL record",
    r">[^\t,;\n]*(\n>.*|\s)*$": "a list of names with no sequences under them",
}


_RECOGNISERS: tuple[Callable[[Text, list[str]], Format | None], ...] = (
    omics.gct,
    omics.geo,
    omics.feature_counts,
    omics.max_quant,
    omics.spanned,
    omics.staircase,
    arff.arff,
    orange.three_lines,
    orange.prefixes,
    _single_quotes,
)

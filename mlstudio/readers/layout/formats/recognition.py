"""Which format a file has, if any."""

import re
from collections.abc import Callable

from mlstudio.core.messages import InputError
from mlstudio.readers.layout.formats import arff, omics, orange
from mlstudio.readers.layout.formats.form import Format
from mlstudio.readers.layout.formats.label_files import label_file
from mlstudio.readers.layout.text import Text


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
    if labels := label_file(text, lines, as_sheet):
        return labels
    form = next(filter(None, (each(text, lines) for each in _RECOGNISERS)), Format())
    return arff.plain_rows(text, form) if form.name == "ARFF" else text, form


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


_RECOGNISERS: tuple[Callable[[Text, list[str]], Format | None], ...] = (
    omics.gct,
    omics.geo,
    omics.feature_counts,
    omics.max_quant,
    arff.arff,
    orange.three_lines,
    orange.prefixes,
)

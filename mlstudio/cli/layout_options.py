"""Options that correct how a file is read, as the layout preview does."""

import argparse
from dataclasses import replace

from mlstudio.readers.layout.parts import DECIMAL_MARKS, ENCODINGS, SEPARATORS, Corrections
from mlstudio.readers.source import CellChoices, Source

_SEPARATORS = {name: mark for mark, name in SEPARATORS.items()}
_DECIMAL_MARKS = {name: mark for mark, name in DECIMAL_MARKS.items()}
_COUNTS = {
    "skipped_rows": "lines above the header",
    "header_rows": "rows of column names; 0 if there are none",
    "annotation_rows": "rows of units or of facts about samples, under the header",
    "footer_rows": "rows of totals and notes below the data",
    "annotation_columns": "with --rows features: the first columns, which describe the features",
}


def add_layout_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("layout (guessed unless given)").add_argument
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--encoding", choices=ENCODINGS, metavar="NAME", help=", ".join(ENCODINGS))
    add("--separator", choices=_SEPARATORS)
    add("--decimal", choices=_DECIMAL_MARKS)
    add("--rows", choices=("samples", "features"), help="what each row of the file is")
    for part, help in _COUNTS.items():
        add("--" + part.replace("_", "-"), type=_count, metavar="N", help=help)
    add("--name-column", type=_count, metavar="N", help="the column, from 1, that names features")
    add("--as-written", metavar="COL", action="append", help="here NA and -999 are real values")
    add("--na-missing", metavar="COL", action="append", help="here NA is missing, not a class")


def source_from(arguments: argparse.Namespace) -> Source:
    corrections = Corrections(
        sheet=arguments.sheet,
        encoding=arguments.encoding,
        separator=_SEPARATORS.get(arguments.separator),
        decimal=_DECIMAL_MARKS.get(arguments.decimal),
        turned=arguments.rows == "features" if arguments.rows else None,
        name_column=arguments.name_column - 1 if arguments.name_column else None,
        **{part: getattr(arguments, part) for part in _COUNTS},
    )
    cells = CellChoices(
        as_written=tuple(arguments.as_written or ()), as_missing=tuple(arguments.na_missing or ())
    )
    return replace(
        Source.of(arguments.file, arguments.samples), corrections=corrections, cells=cells
    )


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError("give a whole number, 0 or more")
    return int(text)

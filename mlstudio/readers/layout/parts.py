"""How a table is laid out in its file."""

from dataclasses import dataclass, replace

BLANKS = " "  # As a separator, any run of blanks.
NO_NAMES = -1  # As the name column: features are called after their lines.
SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", BLANKS: "blanks"}
DECIMAL_MARKS = {".": "point", ",": "comma"}
ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "cp1252": "Western European",
    "mac_roman": "Western European (old Mac)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp932": "Japanese",
    "gb18030": "Simplified Chinese",
    "big5": "Traditional Chinese",
    "cp949": "Korean",
}


@dataclass(frozen=True)
class Layout:
    """Rows and columns are those of the file, whichever way the table is turned."""

    separator: str
    decimal: str
    skipped_rows: int  # Titles and comments above the header.
    header_rows: int
    annotation_rows: int  # Below the header: units or, in a turned table, facts about samples.
    turned: bool  # Each row is a feature and each column a sample.
    annotation_columns: int  # Of a turned table: the leading columns, which describe features.
    name_column: int  # Of a turned table: the column that names the features.
    footer_rows: int = 0  # Totals and notes below the data.


@dataclass(frozen=True)
class Corrections:
    """The parts of a layout that are given. None leaves a part to the guess."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    skipped_rows: int | None = None
    header_rows: int | None = None
    annotation_rows: int | None = None
    footer_rows: int | None = None
    turned: bool | None = None
    annotation_columns: int | None = None
    name_column: int | None = None

    def over(self, others: "Corrections") -> "Corrections":
        """These corrections, and the others where these say nothing."""
        return replace(others, **{k: v for k, v in vars(self).items() if v is not None})

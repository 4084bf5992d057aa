"""How people write missing values, numbers, dates and the names of things.

The patterns are for both `re` and polars, so they use no look-around.
"""

import re
import unicodedata
from enum import Enum
from functools import lru_cache

SPREADSHEET_ERROR = (  # In any language of Excel.
    r"#(?:[A-ZÀ-ÞĀ-žΆ-ΩЁ-Я¡¿/0_.]+[!?]|[A-ZΑ-ΩА-Я]/[A-ZΑ-ΩА-Я]|N[ADVB]|YOK|HIÁNYZIK|N/A N/A|#+)"
    r"|(?:Err|Fehler):\d+|-?1\.#(?:IND|QNAN)"
)
# Missing wherever it stands, short of being a class's name (see `cells.labels`).
MISSING = (
    r"NA|na|NaT|(?i:n/a|n\.a\.?|nan|null|<na>|missing|\(blank\)|\\n)|\?+|-+|[–—.]|"
    + SPREADSHEET_ERROR
)
NOT_DETECTED = (
    r"(?i:n\.? ?/?d\.?|<? ?(?:l?lo[dq]|b[dq]l|blo?[dq]|m?dl)|not detect(?:ed|able)"
    r"|undet(?:ermined|ected|\.)?|no c[tq]|below .*|oor ?<)"
)
# Among labels these words can be classes.
NO_NUMBER = rf"{MISSING}|{NOT_DETECTED}|(?i:na|none|nil|unknown|n\.?[mr]\.?|k\.a\.)"

INFINITY = r"(?i:inf(?:inity)?)|∞"
DIGITS = r"\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?|\d[\d.,]*|[.,]\d+"
_QUANTITY = (
    rf"(?P<bound>[<>≤≥]=?|[~≈*])? ?[$€£]?(?P<sign>[-+−–]?)[$€£]?(?P<digits>{DIGITS}|{INFINITY})"
    r"(?P<exponent>[eE][-+−]?\d+)?"
)
UNIT = (
    r"(?:[fpnuµμmcdk]?(?:g|m|mol|M|l|L|s|Da|Hz|Pa|V|U|IU|bp)|h|hrs?|min|d|days?|wks?|y|yrs?|ppm|ppb"
    r"|kb|mmHg|°[CF]?)[23]?(?:/\w+)*"
)
# After a blank any word can be a unit. Without one, "12B" is more likely a name.
NUMBER = rf"{_QUANTITY}(?: ?± ?[\d.,]+)?(?P<unit> ?[%‰€]|{UNIT}| [^\d\s(][^\s]*)?\**"

_MONTH = (
    r"(?i:(?:jan|feb)(?:r?uary?)?|janv(?:ier)?|f[eé]v(?:r|rier)?|m[aä]r(?:ch|[sz]|zo)?|mr[zt]"
    r"|a[pvb]r(?:il)?|ma[yi]|mayo|mei|ju[nl](?:[eyi]|io)?|juin|juil(?:l|let)?|aug(?:ust)?|août"
    r"|ago(?:sto)?|ene(?:ro)?|febrero|(?:sept?|o[ck]t|nov|d[eéi][cz])(?:(?:i?em|o|u)b(?:er|re))?)\.?"
)
# Alone beside a number, these Italian and Portuguese months are more likely words.
_RARE_MONTH = r"(?i:gen|mag|giu|lug|set|ott|out)"
_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?(?i:[ap]m))?(?: ?(?:Z|UTC|[-+]\d\d:?\d\d))?"
DATE = (
    r"(?:[A-Z][a-z]+,? )?(?:\d{4}[-/.] ?\d\d?[-/.] ?\d\d?\.?|\d\d?[-/.] ?\d\d?[-/.] ?(?:\d{4}|\d\d)"
    rf"|\d\d?(?:st|nd|rd|th|\.)?[-/ ]?{_MONTH}(?:,?[-/ ]?(?:\d{{4}}|\d\d))?"
    rf"|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}|{_MONTH}[- ](?:\d{{4}}|\d\d)"
    rf"|\d\d?[-/ ]{_RARE_MONTH}[-/ ](?:\d{{4}}|\d\d)"
    rf"|(?:19|20)\d\d-(?:0\d|1[0-2])|\d{{4}}年\d\d?月\d\d?日)(?:(?:,? |T){_CLOCK})?|{_CLOCK}"
)


_NO_NUMBER = re.compile(NO_NUMBER)
_BARE_NUMBER = re.compile(rf"{_QUANTITY} ?%?")
_UNPRINTED = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff]|^'(?=[-+=@])")
_AS_FORMULA = re.compile(r'^="(.*)"$')  # How exports keep a spreadsheet from changing text.


class Shape(Enum):
    EMPTY = 0
    MISSING = 1
    NUMBER = 2
    WORD = 3


@lru_cache(maxsize=4096)
def shape(cell: str) -> Shape:
    if not cell:
        return Shape.EMPTY
    if _BARE_NUMBER.fullmatch(cell) and cell.count(".") != 2:  # Not 31.01.2024.
        return Shape.NUMBER
    return Shape.MISSING if _NO_NUMBER.fullmatch(cell) else Shape.WORD


def tidy(text: str) -> str:
    """Text on one line, with accents in one form and nothing that cannot be seen.

    The apostrophe that keeps a spreadsheet from taking text for a formula goes too.
    """
    if text.isascii() and text.isprintable() and not text.startswith(("'", '="')):
        return text.strip()
    text = _AS_FORMULA.sub(r"\1", text)
    return " ".join(_UNPRINTED.sub("", unicodedata.normalize("NFC", text)).split())


def stem(name: str) -> str:
    """A name without its numbers: what `WT_1` and `WT_2` share."""
    return re.sub(r"\d+", "", name).casefold()

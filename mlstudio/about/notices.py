"""Credits and licences of what ML Studio is built from."""

import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import metadata

from mlstudio.core.sequences.folding import CREDIT
from mlstudio.project.examples import examples
from mlstudio.resource_files import SHIPPED

FILE_NAME = "THIRD-PARTY-NOTICES.txt"
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|copyright|notice", re.IGNORECASE)
_OWN = "No licence has been chosen for ML Studio itself yet."
_QT = (
    "Qt and Qt for Python (PySide6, Shiboken) are copyright The Qt Company Ltd and other "
    "contributors, and are used under the GNU Lesser General Public License, version 3. They are "
    "separate shared libraries, which you may replace with compatible ones. Their source is at "
    "https://download.qt.io/official_releases/, and the notices of the code within them are at "
    "https://doc.qt.io/qt-6/licenses-used-in-qt.html."
)
_VIENNA = f"{CREDIT} Its licence forbids passing it on for a fee beyond media costs."
_NAVIEW = (
    "ViennaRNA’s binary contains NAVIEW, Copyright (c) 1988 Robert E. Bruccoleri, which is copied "
    "by permission of Robert E. Bruccoleri. That permission does not cover copies made for "
    "commercial purposes, and requires credit and this notice. See Bruccoleri and Heinrich (1988), "
    "Computer Applications in the Biosciences 4:167."
)
_UCI = (
    "The UCI tables were rewritten as CSV files with named columns and classes. "
    "Their licence is at https://creativecommons.org/licenses/by/4.0/."
)


@dataclass(frozen=True)
class Component:
    name: str
    version: str
    licence: str  # Its name, where one is declared.
    text: str

    @classmethod
    def of(cls, package: metadata.Distribution) -> "Component":
        about = package.metadata
        files = [
            file
            for file in package.files or ()
            if file.parts[0].endswith(".dist-info") and _LICENCE_FILE.search(str(file))
        ]
        declared = (about.get_all("License-Expression") or about.get_all("License") or [""])[0]
        classified = [
            line.rpartition(":: ")[2]
            for line in about.get_all("Classifier", [])
            if line.startswith("License ::")
        ]
        is_name = 0 < len(declared) < 80  # Some put the whole text there.
        texts = [file.read_binary().decode("utf-8", "replace") for file in files]
        text = "\n\n".join(dict.fromkeys(texts)) or ("" if is_name else declared)
        licence = declared.strip() if is_name else ", ".join(classified)
        return cls(package.name, package.version, licence, text)


def notices() -> str:
    """The bundle carries those of all that is in it. Elsewhere, the libraries that it asks for."""
    if (bundled := SHIPPED / FILE_NAME).exists():
        return bundled.read_text("utf-8")
    required = (line for line in metadata.requires("mlstudio") or () if "extra ==" not in line)
    names = {re.split(r"[^\w.-]", line)[0] for line in required}
    return written(Component.of(metadata.distribution(name)) for name in names)


def written(components: Iterable[Component]) -> str:
    listed = sorted(components, key=lambda each: each.name.lower())
    titles = [
        f"{each.name} {each.version}".strip() + (f": {each.licence}" if each.licence else "")
        for each in listed
    ]
    credits = [*(f"{each.title}: {each.credit} {each.link}" for each in examples()), _UCI]
    terms = _OWN, _QT, _VIENNA, _NAVIEW
    parts = [
        ("Third-party notices", _paragraphs(terms)),
        ("Example data", _paragraphs(credits)),
        ("Software", "\n".join(titles)),
        *((title, each.text) for title, each in zip(titles, listed, strict=True) if each.text),
    ]
    return "\n\n\n".join(f"{title}\n{'=' * 80}\n\n{text.strip()}" for title, text in parts) + "\n"


def _paragraphs(texts: Iterable[str]) -> str:
    return "\n\n".join(textwrap.fill(text, 80, break_on_hyphens=False) for text in texts)

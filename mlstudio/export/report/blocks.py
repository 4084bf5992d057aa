"""What a report is made of. The template knows each kind by its class's name."""

from collections.abc import Sequence
from dataclasses import dataclass

from mlstudio.figures.listing import Listing
from mlstudio.figures.marks import Figure


@dataclass(frozen=True)
class Paragraph:
    text: str
    look: str = ""  # "methods", "headline", "verdict" or "muted".


@dataclass(frozen=True)
class Items:
    title: str
    texts: Sequence[str]
    look: str = ""  # Or "caution".


@dataclass(frozen=True)
class Facts:
    pairs: Sequence[tuple[str, str]]  # Those with no text are left out.
    title: str = ""


@dataclass(frozen=True)
class Table:
    caption: str
    listing: Listing
    most: int = 20  # Lines.


@dataclass(frozen=True)
class Picture:
    caption: str  # The figure's own follows it.
    figure: Figure
    wide: bool = False  # Otherwise two stand side by side.


Block = Paragraph | Items | Facts | Table | Picture


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]

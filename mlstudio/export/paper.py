"""The size of a printed figure."""

from dataclasses import dataclass

FORMATS = {".pdf": "PDF", ".svg": "SVG", ".png": "PNG"}
MILLIMETRE = 72 / 25.4  # In points.
SMALLEST_TEXT = 5.0  # Points. Journals take nothing smaller.
LIMITS = {
    "width": (30, 600),
    "height": (20, 600),
    "text_size": (SMALLEST_TEXT, 36),
    "dpi": (72, 1200),
}


@dataclass(frozen=True)
class Paper:
    width: float = 89  # Millimetres.
    height: float | None = None  # None suits it to the figure.
    text_size: float = 7  # Points. Markers and lines grow with it.
    dpi: int = 600  # Of a PNG, and of the images within a PDF or an SVG.
    tallest: float = 230  # When the height is suited.


PRESETS = {
    "Single column, Nature (89 mm)": Paper(89),
    "Double column, Nature (183 mm)": Paper(183),
    "Single column, Cell (85 mm)": Paper(85),
    "1½ columns, Cell (114 mm)": Paper(114),
    "Double column, Cell (174 mm)": Paper(174),
    "Single column, Elsevier (90 mm)": Paper(90),
    "1½ columns, Elsevier (140 mm)": Paper(140),
    "Double column, Elsevier (190 mm)": Paper(190),
    "Slide (240 × 135 mm)": Paper(240, 135, text_size=14, dpi=300),
}

"""A blank page of an exact size."""

import io
import logging
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pdf import FigureCanvasPdf
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, get_font_names
from matplotlib.textpath import text_to_path

from mlstudio.core.messages import InputError
from mlstudio.export.paper import MILLIMETRE, SMALLEST_TEXT, Paper
from mlstudio.figures.lettering import Lettering
from mlstudio.figures.marks import Span
from mlstudio.figures.palette import ACCENT, FAINT, INK, MUTED, PAPER, Colour
from mlstudio.figures.rulers import Rectangle

_COLOURS = {INK: "#000000", MUTED: "#5f6775", FAINT: "#c4c9d1", PAPER: "#ffffff", ACCENT: "#1f6fd0"}
_CANVASES = {".pdf": FigureCanvasPdf, ".svg": FigureCanvasSVG, ".png": FigureCanvasAgg}
# For the characters that Arial and its likes lack, as far as they are installed.
_WIDER_FONTS = (
    *("DejaVu Sans", "Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS"),
    *("Noto Sans CJK JP", "Droid Sans Fallback"),
)
_MOST_PIXELS = 100_000_000
_RULE_WIDTH = 0.5
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]+")  # An SVG file cannot hold them.

# It tells of each font that has no bold face, which nobody can mend.
logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)


def ink(colour: Colour) -> str:
    """Paper is light, whatever the window's theme."""
    return _COLOURS.get(colour, colour)


def lettering(size: float, bold: bool = False) -> Lettering:
    return Lettering(size, min(size, SMALLEST_TEXT), partial(_width, bold=bold))


@lru_cache(4096)
def _width(text: str, bold: bool) -> float:
    font, text = (
        FontProperties(size=10, weight="bold" if bold else "normal"),
        _CONTROLS.sub(" ", text),
    )
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] / 10


@contextmanager
def house_style() -> Iterator[None]:
    """Real text that is never read as mathematics, whatever the user's matplotlibrc says."""
    installed = get_font_names()
    style: Any = {
        "font.family": ["sans-serif", *(name for name in _WIDER_FONTS if name in installed)],
        "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
        "text.parse_math": False,
        "text.hinting": "no_hinting",  # Or a PNG's text would be wider than it was measured.
        "pdf.fonttype": 42,
        "svg.fonttype": "none",
        "svg.hashsalt": "mlstudio",
        "agg.path.chunksize": 10_000,
        "image.composite_image": False,
    }
    with matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The preview shows it as a box.
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(style)
        yield


class Sheet:
    def __init__(self, paper: Paper, suffix: str) -> None:
        assert paper.height is not None
        self.dpi, self._suffix = paper.dpi, suffix
        self.scale = paper.text_size / 13  # Points for each pixel of a mark on screen.
        self.text_size = paper.text_size
        self.labels_left_out = 0
        self.width, self.height = paper.width * MILLIMETRE, paper.height * MILLIMETRE
        inches = [self.width / 72, self.height / 72]
        if inches[0] * inches[1] * self.dpi**2 > _MOST_PIXELS:
            raise InputError(
                f"That is over {_MOST_PIXELS:,} pixels. Lower the resolution or the size."
            )
        if suffix == ".png":  # matplotlib would round down to whole pixels.
            inches = [(round(length * self.dpi) + 1e-6) / self.dpi for length in inches]
        self._figure = Figure((inches[0], inches[1]), self.dpi, facecolor="white")
        self._whole = Rectangle(0, 0, self.width, self.height)
        self.turn_to(self._whole)

    def turn_to(self, panel: Rectangle) -> None:
        """From here on, this part of the sheet is the page."""
        self._panel, self.width, self.height = panel, panel.width, panel.height
        self.page = self.layer(panel._replace(left=0, top=0), (0, self.width), (self.height, 0))
        self.page.set_zorder(1)

    def layer(self, box: Rectangle, x: Span, y: Span) -> Axes:
        """A rectangle with coordinates of its own, from left to right and from bottom to top."""
        panel, (_, _, width, height) = self._panel, self._whole
        corner = (panel.left + box.left) / width, 1 - (panel.top + box.top + box.height) / height
        axes = self._figure.add_axes((*corner, box.width / width, box.height / height))
        axes.set(xlim=x, ylim=y, autoscale_on=False)
        axes.set_axis_off()
        return axes

    def text(
        self, x: float, y: float, text: str, size: float, align: str = "left", **look: Any
    ) -> None:

        to_baseline = 0.35 * size
        x, y = (x + to_baseline, y) if look.get("rotation") else (x, y + to_baseline)
        look["color"] = ink(look.get("color", INK))
        self.page.text(
            x, y, _CONTROLS.sub(" ", text), size=size, ha=align, rotation_mode="anchor", **look
        )

    def rule(self, x: Sequence[float], y: Sequence[float]) -> None:
        self.page.plot(x, y, color=ink(INK), linewidth=_RULE_WIDTH * self.text_size / 7)

    def content(self) -> bytes:
        # With no date in it, the same figure gives the same file.
        undated = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}.get(self._suffix)
        canvas = _CANVASES[self._suffix](self._figure)
        canvas.print_figure(file := io.BytesIO(), format=self._suffix[1:], metadata=undated)
        return file.getvalue()

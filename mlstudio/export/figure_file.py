"""A figure as PDF, SVG or PNG, or several as a GIF. Only a worker calls these, for matplotlib."""

import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mlstudio.analyses.step import Ask
from mlstudio.core.messages import InputError, counted
from mlstudio.core.settings import check_among, check_within
from mlstudio.core.whole_file import whole_file
from mlstudio.core.work import report
from mlstudio.export.paper import FORMATS, LIMITS, MILLIMETRE, Paper
from mlstudio.figures.marks import Figure
from mlstudio.figures.printable import for_print
from mlstudio.figures.rulers import Rectangle
from mlstudio.project.project import Project

_PAPER = Paper(160, 120, text_size=11, dpi=127)  # 800 by 600 pixels.
_SLOWEST_MS, _FILM_MS, _END_MS = 700, 9_000, 2_500


@dataclass(frozen=True)
class Printed:
    content: bytes
    height: float  # Millimetres.
    omissions: tuple[str, ...]  # What did not fit, in sentences.


@dataclass(frozen=True)
class Plate:
    """Several figures as the lettered panels of one."""

    figures: tuple[Figure, ...]
    columns: int
    title: str = "own"  # Whether each panel prints its own; empty for none.
    caption: str = "own"

    def panels(self) -> list[Figure]:
        unwanted: dict[str, Any] = {p: "" for p in ("title", "caption") if not getattr(self, p)}
        return [replace(figure, **unwanted) for figure in self.figures]


def letter(position: int) -> str:
    return chr(ord("A") + position)


def printed(figure: Figure | Plate, paper: Paper, suffix: str) -> Printed:
    """`figure` has been through `for_print`."""
    from mlstudio.export.printing.layout import PrintLayout
    from mlstudio.export.printing.sheet import Sheet, house_style

    lines, gutter = [[figure]] if isinstance(figure, Figure) else [], 0.0
    if isinstance(figure, Plate):
        panels, step = figure.panels(), figure.columns
        lines = [panels[at : at + step] for at in range(0, len(panels), step)]
        gutter = 1.3 * paper.text_size / MILLIMETRE  # For the letters.
    with house_style():
        placed: list[tuple[PrintLayout, Rectangle]] = []
        top = 0.0
        for line in lines:
            width = paper.width / len(lines[0])
            own = replace(paper, width=width - gutter, tallest=paper.tallest / len(lines))
            suited = (PrintLayout(each, own).height for each in line)
            height = paper.height / len(lines) if paper.height else max(suited)
            for at, each in enumerate(line):
                box = (MILLIMETRE * mm for mm in (at * width + gutter, top, own.width, height))
                placed.append((PrintLayout(each, replace(own, height=height)), Rectangle(*box)))
            top += height
        sheet = Sheet(replace(paper, height=top), suffix)
        for at, (layout, panel) in enumerate(placed):
            if gutter:
                sheet.turn_to(panel)
                size = 1.3 * paper.text_size
                sheet.text(2 - size, 0.8 * size, letter(at), size, weight="bold")
            layout.draw(sheet)
        omissions = [omission for layout, _ in placed for omission in layout.omissions]
        if count := sheet.labels_left_out:
            omissions.append(f"{counted(count, 'label is', 'labels are')} left out for room.")
        return Printed(sheet.content(), top, tuple(dict.fromkeys(omissions)))


def write_figure(figure: Figure | Plate, paper: Paper, path: Path) -> tuple[str, ...]:
    """Gives what did not fit."""
    done = printed(figure, paper, path.suffix.lower())
    with whole_file(path) as file:
        file.write(done.content)
    return done.omissions


def write_animation(
    film: Callable[..., Sequence[Figure]], arguments: tuple[Any, ...], path: Path
) -> None:
    """The figures are made here, by `film(*arguments)`, to spare the window the work."""
    from PIL import Image

    figures, frames = film(*arguments), []
    for at, figure in enumerate(figures):
        report("Drawing the frames", at / len(figures))
        content = printed(for_print(figure), _PAPER, ".png").content
        frames.append(Image.open(io.BytesIO(content)).convert("RGB").quantize())
    durations = [min(_SLOWEST_MS, _FILM_MS // len(frames))] * (len(frames) - 1) + [_END_MS]
    with whole_file(path) as file:
        frames[0].save(
            file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0
        )


def write_kept(project: Project, ask: Ask, sizes: Mapping[str, float], path: Path) -> None:
    from mlstudio.figures.views.catalogue import drawn

    check_among("The file’s suffix", path.suffix.lower(), FORMATS)
    for name, size in sizes.items():
        check_among("A size", name, LIMITS)
        check_within(name, float(size), *LIMITS[name])
    if not (figures := tuple(drawn(each, project, ask) for each in project.kept)):
        raise InputError("No figure has been kept. Keep one first, such as “volcano” or “roc”.")
    whole = Plate(figures, project.figures.columns) if figures[1:] else figures[0]
    paper = replace(Paper(183 if figures[1:] else 89), **sizes)  # type: ignore[arg-type]
    for omission in write_figure(whole, paper, path):
        warnings.warn(omission, stacklevel=3)

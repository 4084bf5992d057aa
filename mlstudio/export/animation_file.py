"""Figures as an animated GIF. Only a worker calls this: it imports matplotlib and Pillow."""

import io
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from mlstudio.core.whole_file import whole_file
from mlstudio.core.work import report
from mlstudio.export.figure_file import printed
from mlstudio.export.paper import Paper, for_print
from mlstudio.figures.marks import Figure

_PAPER = Paper(160, 120, text_size=11, dpi=127)  # 800 by 600 pixels.
_SLOWEST_MS, _FILM_MS, _END_MS = 700, 9_000, 2_500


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

"""Redraw the lessons' thumbnails, each from the largest plot of the step that the lesson names.

PYTHONPATH=. QT_QPA_PLATFORM=offscreen .venv/bin/python packaging/make_thumbnails.py
"""

import io
from dataclasses import replace
from tempfile import TemporaryDirectory

from PIL import Image

from mlstudio.export.figure_file import printed
from mlstudio.export.paper import Paper
from mlstudio.figures.marks import Figure, Labels
from mlstudio.figures.printable import for_print
from mlstudio.gui.canvas.canvas import Canvas
from mlstudio.project.lessons import lessons
from tests.driver import Driver

# 240 by 160 pixels: twice the size that they are shown at, for dense screens.
PAPER = Paper(60, 40, text_size=7, dpi=204)
SIZE, COLOURS = (240, 160), 48


def thumbnail(figure: Figure) -> Image.Image:
    bare = Figure(
        tuple(mark for mark in figure.marks if not isinstance(mark, Labels)),
        replace(figure.x, hidden=True),
        replace(figure.y, hidden=True),
    )
    image = Image.open(io.BytesIO(printed(for_print(bare), PAPER, ".png").content))
    return image.convert("RGB").resize(SIZE).quantize(COLOURS, Image.Quantize.FASTOCTREE)


if __name__ == "__main__":
    with TemporaryDirectory() as settings:
        studio = Driver(settings)
        bar = studio.window.lesson_bar
        for lesson in lessons():
            bar.start(lesson.path)
            bar.turn(bar.lesson.thumbnail)
            studio.settle()
            dock = studio.window.docks[bar.lesson.steps[bar.position].docks[-1]]
            plots = [canvas for canvas in dock.findChildren(Canvas) if canvas.isVisible()]
            largest = max(plots, key=lambda canvas: canvas.width() * canvas.height())
            thumbnail(largest.figure).save(lesson.thumbnail, optimize=True)
        studio.close()

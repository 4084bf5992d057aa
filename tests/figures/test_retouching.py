"""The user's changes to figures, and figures as bytes."""

import zlib

import numpy as np
import pytest

from mlstudio.core.messages import InputError
from mlstudio.export.figure_file import printed
from mlstudio.export.paper import Paper
from mlstudio.figures.marks import Axis, Figure, Image, Lines, Points
from mlstudio.figures.palette import CLASS_COLOURS, rgb
from mlstudio.figures.printable import packed, unpacked
from mlstudio.figures.retouching import current, retouched
from mlstudio.figures.samples import by_levels
from mlstudio.figures.ticks import ticks
from mlstudio.project.figures import Change, FigureSettings

X = np.array([0.1, 1, 10, 1000])


def scatter(column="group", levels=("ill", "well"), x=X):
    colouring = by_levels(column, np.array([0, 0, 1, 1]), levels)
    return Figure((colouring.points(x, X),), Axis("dose"), Axis("y"), legend=colouring.legend)


@pytest.mark.parametrize(
    ("usual", "expected"),
    [
        ("AUC 0.91, n = 40.", "Day 7: AUC 0.91."),
        ("AUC 0.75, n = 38.", "Day 7: AUC 0.75."),
        ("The fit failed.", "The fit failed."),
    ],
)
def test_a_number_that_was_taken_over_is_never_stale(usual, expected):
    assert (
        current(Change("", "caption", "Day 7: AUC 0.91.", "AUC 0.91, n = 40."), usual) == expected
    )


def test_a_new_caution_joins_the_users_caption():
    change = Change("", "caption", "Ours.", "ROC curve.")
    assert current(change, "ROC curve. It is optimistic.") == "Ours. It is optimistic."


def test_a_colour_follows_its_class_and_no_other():
    settings, classes = FigureSettings((Change("ill", "colour", "#aa0000"),)), ("ill", "well")
    for figure, expected in (
        (scatter(), ["#aa0000", CLASS_COLOURS[1]]),
        (scatter(levels=("well", "ill")), [CLASS_COLOURS[0], "#aa0000"]),
        (scatter("sex", ("female", "male")), list(CLASS_COLOURS[:2])),
    ):
        found = retouched(figure, settings, classes)
        assert [style.colour for style in found.marks[0].styles[:2]] == expected
        assert [key.style.colour for key in found.legend[1:]] == expected
    shading = Image(np.insert(rgb(CLASS_COLOURS[:2]), 3, 50, axis=1)[None], (0, 1), (0, 1))
    bare = Figure((Lines(X, X, CLASS_COLOURS[0]), shading), Axis(), Axis())
    line, image = retouched(bare, settings, classes).marks
    assert line.colour == "#aa0000"
    assert image.rgba.tolist() == [[[170, 0, 0, 50], shading.rgba[0, 1].tolist()]]


def test_a_log_axis_is_marked_in_the_values_own_units_and_never_hides_a_sample():
    settings = FigureSettings((Change("dose", "log", "on"), Change("dose", "unit", "mg")))
    found = retouched(scatter(), settings)
    np.testing.assert_allclose(found.marks[0].x, [-1, 0, 1, 3])
    marked = {text: at for at, text in ticks(found.x, found.x.span, 6, 0)}
    assert marked == pytest.approx({"0.1": -1, "1": 0, "10": 1, "100": 2, "1,000": 3})
    with_zero = retouched(scatter(x=X - 0.1), settings).x
    assert (with_zero.log, with_zero.label) == (False, "dose (mg)")


def test_a_kept_figure_prints_the_same():
    figure = scatter(x=np.array([np.nan, 1 / 3, np.inf, 2]))
    assert printed(unpacked(packed(figure)), Paper(), ".svg") == printed(figure, Paper(), ".svg")


@pytest.mark.parametrize("content", [b"", b"[1]", b'{"kind": "Path"}', b'{"kind": "Figure"}'])
def test_a_damaged_kept_figure_is_refused(content):
    with pytest.raises(InputError, match="damaged"):
        unpacked(zlib.compress(content))


def test_a_huge_figure_is_not_kept():
    with pytest.raises(InputError, match="Export it"):
        packed(Figure((Points(np.zeros(10**6), np.zeros(10**6)),), Axis(), Axis()))

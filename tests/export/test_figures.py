import io
from dataclasses import replace
from typing import get_args
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image as Pixels
from pypdf import PdfReader

from mlstudio.core.messages import InputError
from mlstudio.export.figure_file import printed, write_figure
from mlstudio.export.paper import Paper
from mlstudio.figures import marks
from mlstudio.figures.marks import Axis, Cells, ColourScale, Figure, Key, Labels, Points, Strip
from mlstudio.figures.palette import DIVERGING, Style
from mlstudio.figures.printable import for_print
from mlstudio.figures.raster import MOST_MARKERS
from tests.export.awkward import NAMES

RED, BLUE = "#ff0000", "#0000ff"
BARE, SMALL = Axis(span=(0, 10), hidden=True), Paper(50, 50, dpi=100)
COARSE, WIDE = Paper(dpi=72), Paper(183, dpi=72)
SCALE = ColourScale("z", (BLUE, "#ffffff", RED), (-1, 1))


def pixels(figure, paper=SMALL):
    return np.asarray(Pixels.open(io.BytesIO(printed(figure, paper, ".png").content)))[..., :3]


def place_of(colour, image):
    """The middle of what has this colour, as shares of the width and height from the top left."""
    rows, columns = np.nonzero((abs(image.astype(int) - colour) < 110).all(axis=2))
    return columns.mean() / image.shape[1], rows.mean() / image.shape[0]


def svg_texts(figure, paper=WIDE):
    root = ElementTree.fromstring(printed(figure, paper, ".svg").content)
    return [each.text for each in root.iter("{http://www.w3.org/2000/svg}text")]


def heat_map(rows, columns=6):
    names = tuple(f"gene{n}" for n in range(rows)), tuple(f"s{n}" for n in range(columns))
    cells = Cells(np.zeros((rows, columns)), SCALE)
    return Figure((cells,), Axis(names=names[1]), Axis(names=names[0], inverted=True))


def test_each_format_has_exactly_the_size_asked_for(tmp_path):
    figure, paper = heat_map(5), Paper(89, 61.5, dpi=300)
    for name in ("f.pdf", "f.svg", "f.PNG"):
        write_figure(figure, paper, tmp_path / name)
    points = 89 / 25.4 * 72, 61.5 / 25.4 * 72
    box = PdfReader(tmp_path / "f.pdf").pages[0].mediabox
    assert (box.width, box.height) == pytest.approx(points)
    root = ElementTree.parse(tmp_path / "f.svg").getroot()
    assert [float(root.get(side)[:-2]) for side in ("width", "height")] == pytest.approx(points)
    with Pixels.open(tmp_path / "f.PNG") as image:
        assert image.size == (1051, 726)
        assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)


@pytest.mark.parametrize("name", [*NAMES, r"$\frac$", "µg α β"])
def test_a_name_stays_real_text_wherever_it_stands(name):
    figure = Figure(
        (Labels([0], [0], [name]),),
        Axis(name, names=(name,)),
        Axis(name, names=(name,)),
        title=name,
        caption=name,
        legend=(Key(name, Style()), ColourScale(name, DIVERGING, (0, 1))),
        strips=(Strip("top", 15, (), Axis(names=(name,), opposite=True)),),
    )
    assert svg_texts(figure).count(name) == 10
    page = PdfReader(io.BytesIO(printed(figure, WIDE, ".pdf").content)).pages[0]
    assert page.extract_text().count(name) == 10
    fonts = page["/Resources"]["/Font"]
    assert {fonts[key]["/Subtype"] for key in fonts} == {"/Type0"}  # Journals refuse Type 3.


def test_control_characters_and_unknown_scripts_leave_a_valid_file():
    assert "a b 遺伝子" in svg_texts(Figure((), Axis("a\x07\nb 遺伝子"), Axis()))


IN_THE_TOP_LEFT = (
    Points(np.array([2.0]), np.array([8.0]), (Style(RED),), opacity=1),
    Points(np.full(MOST_MARKERS + 1, 2.0), np.full(MOST_MARKERS + 1, 8.0), (Style(RED),)),
    marks.Lines([1, 3], [8, 8], RED, width=4),
    marks.Area([1, 3, 3, 1], [7, 7, 9, 9], RED, 1),
    marks.Bars([1], [3], [7], [9], RED),
    marks.Image(np.array([[[0, 0, 0, 0]], [[255, 0, 0, 255]]], np.uint8), (1, 3), (5, 9)),
    Cells(np.pad([[1.0]], ((8, 1), (2, 7))), SCALE),
    Labels([2], [8], ["XX"], RED, scale=2, bold=True),
)


@pytest.mark.parametrize("mark", IN_THE_TOP_LEFT, ids=lambda mark: type(mark).__name__)
def test_a_mark_is_drawn_where_its_coordinates_say(mark):
    figure = Figure((mark,), BARE, BARE)
    assert place_of((255, 0, 0), pixels(figure)) == pytest.approx((0.21, 0.23), abs=0.03)
    turned = replace(figure, y=replace(BARE, inverted=True))
    assert place_of((255, 0, 0), pixels(turned)) == pytest.approx((0.21, 0.79), abs=0.03)


def test_every_kind_of_mark_is_tried_here():
    rule = Figure((marks.ReferenceLine("x", 2, RED, dashed=False),), BARE, BARE)
    image = pixels(rule, replace(SMALL, dpi=300))
    assert place_of((255, 0, 0), image)[0] == pytest.approx(0.21, abs=0.03)
    assert {marks.ReferenceLine, *map(type, IN_THE_TOP_LEFT)} == set(get_args(marks.Mark))


def test_later_marks_cover_earlier_ones_whatever_their_kind():
    line, bar = marks.Lines([1, 9], [5, 5], RED, width=4), marks.Bars([0], [10], [0], [10], BLUE)
    assert not (pixels(Figure((line, bar), BARE, BARE)) == (255, 0, 0)).all(axis=2).any()
    assert (pixels(Figure((bar, line), BARE, BARE)) == (255, 0, 0)).all(axis=2).any()


def test_a_strip_lines_up_with_the_plot_at_the_users_zoom():
    column = marks.Bars([6], [7], [0], [10], RED)
    strip = Strip("top", 30, (replace(column, colours=BLUE),))
    image = pixels(for_print(Figure((column,), BARE, BARE, strips=(strip,)), ((6, 10), (0, 10))))
    (across, down), above = place_of((255, 0, 0), image), place_of((0, 0, 255), image)
    assert across == pytest.approx(0.14, abs=0.02)
    assert above[0] == pytest.approx(across, abs=0.005)
    assert above[1] < down


def test_what_serves_only_the_mouse_is_left_out():
    handle = Points(np.array([5.0]), np.array([5.0]), (Style(RED),), screen_only=True)
    x = Axis("Clusters (click)", (0, 10), printed_label="Clusters")
    words = Labels([5], [5], ["Drag it"], screen_only=True)
    figure = for_print(Figure((handle, words), x, BARE, caption="Kept.", hint="Drag to turn."))
    assert not figure.marks
    assert [text for text in svg_texts(figure) if not text.isdigit()] == ["Kept.", "Clusters"]


def test_a_heat_map_grows_until_every_row_is_named_or_else_says_so():
    named = printed(heat_map(100), COARSE, ".svg")
    assert not named.omissions
    assert printed(heat_map(10), COARSE, ".svg").height < named.height <= 230
    assert set(heat_map(100).y.names) <= set(svg_texts(heat_map(100), COARSE))
    (omission,) = printed(heat_map(500), COARSE, ".svg").omissions
    assert "500 row names do not fit" in omission
    zoomed = for_print(heat_map(500), ((-0.5, 5.5), (9.5, 12.5)))
    assert [t for t in svg_texts(zoomed) if "gene" in t] == ["gene10", "gene11", "gene12"]


def test_a_label_that_would_cover_another_is_left_out_and_counted():
    figure = Figure((Labels([5, 5, 1], [5, 5, 1], ["a", "b", "c"], sparse=True),), BARE, BARE)
    assert svg_texts(figure) == ["a", "c"]
    assert printed(figure, COARSE, ".svg").omissions == ("1 label is left out for room.",)


def test_one_strong_row_among_thousands_still_shows():
    figure = heat_map(20_000)
    figure.marks[0].values[15_000] = 1
    assert place_of((255, 0, 0), pixels(figure))[1] == pytest.approx(0.7, abs=0.05)


def test_long_names_stay_on_the_page():
    names = tuple(f"{'very long name ' * 12}{n}" for n in range(3))
    keys = tuple(Key(name, Style()) for name in names)
    figure = Figure((), Axis(names[0], names=names), Axis(names=names), title=names[0], legend=keys)
    image = pixels(figure, Paper(dpi=150))
    for edge in (image[0], image[-1], image[:, 0], image[:, -1]):
        assert (edge == 255).all()
    assert "cut short" in printed(figure, COARSE, ".svg").omissions[0]


@pytest.mark.parametrize(
    ("paper", "cause"), [(Paper(30, 20, 36), "no room"), (Paper(600, 600, dpi=1200), "pixels")]
)
def test_an_impossible_size_is_refused_and_the_old_file_stays(tmp_path, paper, cause):
    (path := tmp_path / "figure.png").write_text("old")
    with pytest.raises(InputError, match=cause):
        write_figure(Figure((), Axis("x"), Axis("y")), paper, path)
    assert path.read_text() == "old"

import pytest

from mlstudio.figures.lettering import Lettering
from mlstudio.figures.marks import Axis
from mlstudio.figures.rulers import Ruler

FONT = Lettering(10, 7, lambda text: len(text) / 2)
NAMES = (
    "Pyruvate dehydrogenase E1 component subunit alpha",
    "sp|P08559|ODPA_HUMAN;sp|P29803|ODPAT",
)


def texts(vertical, length, most):
    ruler = Ruler.of(Axis(names=NAMES), vertical, (-0.5, 1.5), length, most, FONT)
    return ruler, ["".join(lines).replace(" ", "") for _, lines in ruler.ticks]


@pytest.mark.parametrize(("vertical", "length"), [(True, 100), (False, 240), (True, 44)])
def test_long_names_are_wrapped_or_shrunk_and_stay_whole(vertical, length):
    ruler, shown = texts(vertical, length, 100)
    assert shown == [name.replace(" ", "") for name in NAMES]
    assert (ruler.across, ruler.omission) == (vertical, "")
    assert ruler.reach <= 105


def test_names_are_cut_last_and_that_is_said():
    ruler, shown = texts(True, 16, 100)
    assert all("…" in text for text in shown)
    assert (ruler.tick_size, ruler.omission) == (7, "Some names are cut short: make it larger.")

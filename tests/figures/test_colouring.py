import numpy as np
import pytest

from mlstudio.figures.explore.groups import by_group
from mlstudio.figures.palette import class_style, cluster_style
from mlstudio.figures.samples import MOST_LEVELS, PLAIN, by_levels, shaped


@pytest.mark.parametrize("style", [class_style, cluster_style])
def test_the_legend_of_shapes_shows_the_markers_that_are_drawn(style):
    codes = np.array([0, 1, 2, -1])
    found = shaped(PLAIN, by_levels("", codes, ("a", "b", "c"), style))
    drawn = [found.styles[group].marker for group in found.groups]
    assert [key.style.marker for key in found.legend] == drawn
    assert len(set(drawn)) == 4


@pytest.mark.parametrize(("count", "name"), [(3, "missing (n = 1)"), (45, "others (n = 6)")])
def test_groups_past_the_limit_are_not_called_missing(count, name):
    codes = np.arange(-1, count)
    groups = by_levels("", codes, [f"g{code}" for code in range(count)])
    names = by_group(codes * 1.0, "", codes + 1, groups, PLAIN).x.names
    assert names[-1] == name
    assert len(names) == min(count, MOST_LEVELS) + 1

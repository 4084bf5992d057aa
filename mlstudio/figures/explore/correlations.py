"""The correlation matrix and the features that repeat another."""

import numpy as np

from mlstudio.core.projection.correlation import Correlations, Redundancy
from mlstudio.figures.marks import Axis, Cells, ColourScale, Figure, Key, Points
from mlstudio.figures.palette import DIVERGING, Style
from mlstudio.figures.result_table import Column, ResultTable

_SCALE = ColourScale("Pearson r", DIVERGING, (-1, 1))
_MARKED = Style("#f2c200", "cross")


def matrix(found: Correlations, repeats: list[Redundancy]) -> Figure:
    count = len(found.names)
    diagonal = np.array([repeat.feature for repeat in repeats], float)
    some = f"The {count:,} most variable of {found.feature_count:,} features."
    return Figure(
        (
            Cells(found.r, _SCALE),
            Points(diagonal, diagonal, (_MARKED,), size=min(10, max(4, 300 // count)), opacity=1),
        ),
        Axis(names=found.names),
        Axis(names=found.names, inverted=True),
        legend=(_SCALE, Key("redundant" if repeats else "redundant (none)", _MARKED)),
        caption=some if count < found.feature_count else "",
        hint="Scroll to zoom in; click a cell to see that pair as a scatter.",
    )


def redundancy_table(found: Correlations, repeats: list[Redundancy]) -> ResultTable:
    r = np.array([found.r[each.feature, each.kept] for each in repeats])
    redundant = [found.names[each.feature] for each in repeats]
    kept = [found.names[each.kept] for each in repeats]
    meaning = "Pearson’s correlation: 1 or −1 is a perfect straight line."
    return ResultTable(
        (
            Column("Redundant", redundant, "Adds little to the feature beside it."),
            Column("Repeats", kept, "The feature that can stand for it."),
            Column("r", r, meaning, format=".2f"),
        )
    )

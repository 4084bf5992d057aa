"""Clusters set against a column of the table."""

from dataclasses import dataclass

import numpy as np

from mlstudio.core.arrays import Ints
from mlstudio.core.messages import InputError
from mlstudio.core.table import Table

MOST_GROUPS = 200
_FEW_NUMBERS = 12  # A column with no more different numbers than this is a code, such as a dose.


@dataclass(frozen=True, eq=False)
class ColumnGroups:
    """A column as categories, for the samples that were clustered."""

    column: str
    codes: Ints  # -1 where the cell is missing.
    levels: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Agreement:
    counts: Ints  # Groups by clusters.
    adjusted_rand: float  # NaN when no sample has a group.


def column_groups(table: Table, rows: Ints, column: str) -> ColumnGroups:
    """Categories stay as they are, and a measurement is cut at its quartiles."""
    position = table.position(column)
    values = table.values[rows, position]
    known = ~np.isnan(values)
    codes = np.full(len(rows), -1)
    distinct, first, codes[known] = np.unique(values[known], return_index=True, return_inverse=True)
    if position not in table.levels and len(distinct) > _FEW_NUMBERS:
        edges = np.quantile(values[known], [0.25, 0.5, 0.75], method="lower")
        codes[known] = np.unique(edges.searchsorted(values[known]), return_inverse=True)[1]
        parts = (values[codes == code] for code in range(codes.max() + 1))
        levels = tuple(f"{part.min():.4g} to {part.max():.4g}" for part in parts)
    else:
        example = rows[known][first]
        levels = tuple(table.text(row, position) for row in example[:MOST_GROUPS])
        if len(levels) < len(distinct):
            raise InputError(
                f"“{column}” has {len(distinct):,} different values, too many for a cross-table. "
                "Choose a column that puts the samples in groups."
            )
    return ColumnGroups(table.names[position], codes, levels)


def compare(labels: Ints, k: int, groups: ColumnGroups) -> Agreement:
    known = (groups.codes >= 0) & (labels >= 0)
    cells = groups.codes[known] * k + labels[known]
    counts = np.bincount(cells, minlength=len(groups.levels) * k).reshape(-1, k)
    return Agreement(counts, adjusted_rand(counts))


def adjusted_rand(counts: Ints) -> float:
    """From the cross-table, so that it can follow a dragged cut at any number of samples."""

    def pairs(sizes: Ints) -> float:
        return float((sizes * (sizes - 1.0)).sum() / 2)

    if counts.sum() < 2:
        return np.nan
    in_groups, in_clusters = pairs(counts.sum(axis=1)), pairs(counts.sum(axis=0))
    expected = in_groups * in_clusters / pairs(counts.sum())
    most = (in_groups + in_clusters) / 2
    return 1.0 if most == expected else (pairs(counts) - expected) / (most - expected)

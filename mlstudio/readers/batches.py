"""Batches: plates, runs and sites, whose samples are alike for reasons that are not biology."""

from collections.abc import Sequence

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.dataset import Grouping
from mlstudio.core.features.columns import block
from mlstudio.core.features.counting_tests import chi_square, cross_tables
from mlstudio.core.table import Kind, Table
from mlstudio.readers.column_names import Hint
from mlstudio.readers.profile import Profile

MOST_DAYS = 12


def reads_as_batches(profile: Profile, column: int) -> bool:
    """By its name, or because it holds a few dates on which many samples each were taken."""
    count, known = profile.distinct[column], profile.known[column]
    if profile.hint(column) in (Hint.BATCH, Hint.PLACE):
        return bool(1 < count <= known / 2)
    return bool(profile.kind(column) is Kind.DATE and 1 < count <= min(MOST_DAYS, known / 5))


def most_confounded(profile: Profile, columns: Sequence[int], classes: Floats | None) -> int:
    """Of several batch columns, the one that follows the outcome most closely matters most."""
    if classes is None or len(columns) == 1:
        return columns[0]
    rows = profile.rows[~np.isnan(classes[profile.rows])]
    lines = block(profile.table.values, rows, np.array(columns)).T
    codes = np.array([np.unique(line, return_inverse=True)[1] for line in lines])
    scores = chi_square(cross_tables(codes, classes[rows].astype(np.intp)))
    return columns[int(np.nan_to_num(scores.values - scores.freedom[0]).argmax())]


def batches_in(table: Table, column: int) -> Grouping:
    """Samples with no batch given make up one of their own."""
    codes, levels = table.categories(column)
    if (codes < 0).any():
        codes, levels = np.where(codes < 0, len(levels), codes), (*levels, "not given")
    return Grouping(table.names[column], codes, levels)

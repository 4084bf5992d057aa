"""Samples that were entered twice."""

from collections.abc import Sequence

import numpy as np

from mlstudio.core.dataset import Grouping
from mlstudio.core.features.columns import block
from mlstudio.readers.profile import Profile

COMPARED = 24  # Features.


def find_copies(profile: Profile, features: Sequence[int]) -> Grouping | None:
    """Rows that agree in too many continuous features for it to be chance."""
    columns, values = profile.most_varied(features, COMPARED), profile.table.values
    continuous = profile.distinct[columns] >= min(15, len(profile.rows) / 2)
    if np.count_nonzero(continuous) < 3:
        return None
    # Sums are equal for equal rows, and rule out nearly all others without sorting whole rows.
    sums = np.zeros(len(values))
    for weight, column in enumerate(columns, start=2):
        sums += np.fmax(values[:, column], -1e9) * np.log(weight)
    ordered = np.sort(sums)
    suspects = np.flatnonzero(np.isin(sums, ordered[1:][ordered[1:] == ordered[:-1]]))
    rows = np.nan_to_num(block(values, suspects, columns))
    # Zeros and gaps agree easily, and count for nothing. Values bunch and features correlate,
    # so a column is taken to tell apart half as many rows as it has values.
    evidence = (rows != 0) @ (continuous * np.log(np.maximum(profile.distinct[columns] / 2, 1)))
    telling = evidence > np.log(100 * len(values) ** 2)
    suspects, rows = suspects[telling], rows[telling]
    _, first, same = np.unique(rows, axis=0, return_index=True, return_inverse=True)
    if len(first) == len(rows):
        return None
    labels = np.arange(len(values))
    labels[suspects] = suspects[first][same]
    return Grouping.by("copies", labels)

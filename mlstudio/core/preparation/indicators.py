"""Categorical features as columns of 0 and 1."""

from dataclasses import dataclass

import numpy as np

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.dataset import Features
from mlstudio.core.messages import InputError

MOST_CELLS = 500_000_000  # 4 GB.
# Fitting holds about nine copies, too much to spend on names rather than categories.
_MANY_LEVELS, _MOST_CELLS_OF_MANY = 100, 20_000_000


@dataclass(frozen=True, eq=False)
class Indicators:
    """A column of 0 and 1 for each category that the training samples have."""

    feature: int
    seen: Ints
    commonest: int  # Stands in for a missing cell.

    def __len__(self) -> int:
        return len(self.seen)

    def levels(self, features: Features) -> tuple[str, ...]:
        return tuple(features.levels[self.feature][code] for code in self.seen)

    def apply(self, values: Floats, rows: Ints | None) -> Bools:
        codes = values[slice(None) if rows is None else rows, self.feature]
        return (np.where(np.isnan(codes), self.commonest, codes) == self.seen[:, None]).T


def fit_indicators(most_missing: int, features: Features, train: Ints | None) -> list[Indicators]:
    _refuse_too_many(features)
    found = []
    for feature in sorted(features.levels):
        codes = features.values[slice(None) if train is None else train, feature]
        counts = np.bincount(codes[~np.isnan(codes)].astype(np.intp))
        seen = np.flatnonzero(counts)
        if len(seen) > 1 and 100 * np.isnan(codes).mean() <= most_missing:
            found.append(Indicators(feature, seen, int(counts.argmax())))
    return found


def _refuse_too_many(features: Features) -> None:
    """Judged on the whole table, so that every fold and every view gives the same answer."""

    def too_many(sizes: list[int]) -> bool:
        many = sum(size for size in sizes if size > _MANY_LEVELS)
        return samples * many > _MOST_CELLS_OF_MANY or samples * sum(sizes) > MOST_CELLS

    samples = len(features.values)
    if not too_many([len(levels) for levels in features.levels.values()]):
        return
    # Excluded samples may have taken their categories with them.
    sizes = {at: int((np.unique(features.values[:, at]) >= 0).sum()) for at in features.levels}
    if too_many(list(sizes.values())):
        widest = max(sizes, key=sizes.__getitem__)
        raise InputError(
            f"“{features.names[widest]}” has {sizes[widest]:,} different values, too many to learn "
            f"from as categories: each would be a column of {samples:,} samples. Merge them into "
            "fewer, make it an annotation, or ignore it."
        )


def with_indicators(
    room: Floats, used: int, indicators: tuple[Indicators, ...], values: Floats, rows: Ints | None
) -> Floats:
    """The `used` columns of `room`, followed by the indicators."""
    for each in indicators:
        room[:, used : used + len(each)] = each.apply(values, rows)
        used += len(each)
    return room[:, :used]

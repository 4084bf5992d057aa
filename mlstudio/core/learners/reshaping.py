"""Taming skew and wild values, feature by feature, in a way that can be written as a formula."""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.columns import by_strips, each_strip, spread_rows

_MOST_SORTED = 2_000  # Samples. More would hardly move a quantile.
_LOPSIDED = 1.5  # How much longer the upper tail is than the lower, in a feature that is logged.
_SPAN = 3.29  # Standard deviations between a normal's 5th and 95th percentiles.


@dataclass(frozen=True, eq=False)
class Reshaping:
    """Columns are held between `low` and `high`; one with an `origin` becomes log2(x - origin)."""

    low: Floats
    high: Floats
    origin: Floats  # NaN for a column that is not logged.

    def apply(self, x: Floats, in_place: bool = False) -> Floats:
        reshaped = x if in_place else np.empty(x.shape, order="F")

        def change(strip: slice) -> None:
            own, origin = reshaped[:, strip], self.origin[strip]
            np.clip(x[:, strip], self.low[strip], self.high[strip], out=own)
            logged = np.flatnonzero(~np.isnan(origin))
            own[:, logged] = np.log2(own[:, logged] - origin[logged])

        each_strip(change, x)
        return reshaped


def fit_reshaping(x: Floats) -> Reshaping:
    """All is judged by quantiles, which wild values do not move, and is the same in any unit.

    The limits lie sqrt(2 ln n) standard deviations out, which n normal values seldom pass.
    """
    rows, reach = spread_rows(len(x), _MOST_SORTED), max(3, np.sqrt(2 * np.log(len(x))))

    def of_strip(strip: Floats) -> Floats:
        ordered = np.ascontiguousarray(strip[rows].T)
        ordered.sort()
        tail, half = (len(rows) + 9) // 20, len(rows) // 2
        least, lower, upper, most = ordered[:, [0, tail, -1 - tail, -1]].T
        middle = (ordered[:, half] + ordered[:, -1 - half]) / 2
        # A column of two values has no shape, and one that is nearly constant has no spread.
        varied = ((ordered > least[:, None]) & (ordered < most[:, None])).any(axis=1)
        varied &= upper - lower > 1e-9 * abs(upper)
        logged = varied & (upper - middle > _LOPSIDED * (middle - lower))
        origin = np.where(
            logged, least - np.maximum(middle - least, (upper - least) / 50) / 2, np.nan
        )
        ends = np.where(logged, np.log2(np.array([lower, upper]) - origin), [lower, upper])
        limits = ends.mean(axis=0) + np.outer([-1, 1], ends[1] - ends[0]) * reach / _SPAN
        limits[:, logged] = origin[logged] + 2 ** limits[:, logged]
        limits[0, logged] = np.maximum(limits[0], (origin + least) / 2)[logged]
        return np.vstack([np.where(varied, limits, [[-np.inf], [np.inf]]), origin])

    return Reshaping(*by_strips(of_strip, x))


@dataclass(frozen=True, eq=False)
class Tamed:
    """Samples reshaped and standardised, and how to do the same to others."""

    x: Floats
    reshaping: Reshaping
    centre: Floats
    spread: Floats

    @classmethod
    def of(cls, x: Floats, categories: tuple[range, ...] = (), in_place: bool = False) -> "Tamed":
        """Indicators keep their 0 and 1, so that a rare category has no more say than a common."""
        reshaping, scaled = fit_reshaping(x), np.ones(x.shape[1], bool)
        scaled[list(chain(*categories))] = False
        own = reshaping.apply(x, in_place)

        def standardise(strip: slice) -> Floats:
            some = own[:, strip]
            some -= (centre := some.mean(axis=0))
            spread = np.sqrt(np.einsum("ij,ij->j", some, some) / len(some))
            spread[(spread <= 1e-12 * abs(centre)) | ~scaled[strip]] = 1
            some /= spread
            return np.array([centre, spread])

        return cls(own, reshaping, *np.hstack(each_strip(standardise, own)))

    def apply(self, x: Floats, in_place: bool = False) -> Floats:
        own = self.reshaping.apply(x, in_place)
        own -= self.centre
        own /= self.spread
        return own

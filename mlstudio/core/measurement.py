"""What was measured, told from the values. It sets the preparation, the test and the effect."""

import re
from collections.abc import Sequence
from enum import StrEnum
from functools import cached_property

import numpy as np

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.columns import block, extremes, medians, spread_rows


class Measurement(StrEnum):
    COUNTS = "counts"
    INTENSITIES = "intensities"
    LOGS = "logs"
    CT = "ct"
    PROPORTIONS = "proportions"
    CALLS = "calls"
    PLAIN = "plain"


TITLES: dict[str, str] = {
    Measurement.COUNTS: "Counts",
    Measurement.INTENSITIES: "Intensities",
    Measurement.LOGS: "Logarithms",
    Measurement.CT: "Ct values",
    Measurement.PROPORTIONS: "Proportions",
    Measurement.CALLS: "Calls or genotypes",
    Measurement.PLAIN: "Plain measurements",
}

# Of these, a zero means that nothing was detected.
AMOUNTS = (Measurement.COUNTS, Measurement.INTENSITIES)

# A cell that was measured and found below the limit. It is a NaN, and so a gap to all that do not
# ask. As with R's NA, its bits tell it from other gaps, and go wherever the cell is copied.
_UNDETECTED_BITS = 0x7FFC_0000_0000_0000
UNDETECTED = float(np.array(_UNDETECTED_BITS, np.uint64).view(np.float64))

FEWEST_OF_A_MATRIX = 20  # Features. Fewer say too little about a sample's depth or loading.
_WIDE = 100  # Features. Few tables of unrelated measurements have as many.
_VERY_WIDE = 500
_HIGHEST_LOG = 40
_CYCLES = re.compile(r"(?<![a-z])c[tq](?![a-z])", re.IGNORECASE)
_LOGGED = re.compile(r"(?<![a-z])(log ?2|npx)(?![a-z\d])", re.IGNORECASE)
_REFERENCE_GENE = re.compile(
    r"gapdh|act[b1]|(b|beta|β).?actin|(rn)?18s.*|b2m|hprt1?|rplp0|rpl13a|ppia|(rn)?u6.*|rnu4[48]",
    re.IGNORECASE,
)
# The further ones are not always abundant, so they are no sign of Ct values.
_AS_REFERENCE = re.compile(
    rf"(?<![a-z\d])({_REFERENCE_GENE.pattern}|tbp|ywhaz|sdha|ubc|gusb|hmbs|rpl32|rp49|ubq\d*|act2"
    r"|e?ef.?1.?(a1?|alpha|α)|(ref|reference|housekeep(ing|er))(.?gene)?.?\d?|hkg)(?![a-z\d])",
    re.IGNORECASE,
)
LAST_CYCLES = (40, 45)  # What a machine may write for a gene that never came up.


def is_reference_gene(name: str) -> bool:
    """Also within a longer name, as in “Ct_Gapdh”."""
    return bool(_AS_REFERENCE.search(name))


def is_undetected(values: Floats) -> Bools:
    return np.asarray(values, np.float64).view(np.uint64) == _UNDETECTED_BITS


def measurement_of(values: Floats, columns: Ints, names: Sequence[str]) -> Measurement:
    """Of these numeric `columns`. In doubt they are plain, which changes nothing."""
    some = columns[spread_rows(len(columns), 2_000)]
    x = block(values, spread_rows(len(values), 200), some)
    if not (varies := np.less(*extremes(x))).any():
        return Measurement.PLAIN
    look = _Look(x[:, varies], [names[at] for at in some[varies].tolist()])
    if look.are_calls():
        return Measurement.CALLS
    if look.are_cycles():
        return Measurement.CT
    if look.mostly_named(_LOGGED) and look.top < _HIGHEST_LOG:
        return Measurement.LOGS
    if len(columns) > 2 and are_shares(block(values, spread_rows(len(values), 20), columns)):
        return Measurement.PROPORTIONS
    # Very many rows of a few channels are cells or events, which have no loading to even out.
    is_tall = look.width < _WIDE and len(values) > 100 * look.width
    if look.width < FEWEST_OF_A_MATRIX or is_tall or look.are_spectra():
        return Measurement.PLAIN
    if look.width < _WIDE and look.are_in_different_units():
        return Measurement.PLAIN
    if look.are_counts():
        return Measurement.COUNTS
    if look.are_intensities():
        return Measurement.INTENSITIES
    if look.are_fractions():
        return Measurement.PROPORTIONS
    return Measurement.LOGS if look.are_logs() else Measurement.PLAIN


def are_shares(x: Floats) -> bool:
    """Whether each sample adds up to one, a hundred or a million."""
    totals = np.nansum(x, axis=1)
    is_closed = any(np.mean(abs(totals / whole - 1) < 0.005) >= 0.9 for whole in (1, 100, 1e6))
    return bool(is_closed and not (x < 0).any())


def _span(values: Floats, tail: float) -> float:
    """How many times the high ones exceed the low ones."""
    low, high = np.quantile(values, [tail, 1 - tail])
    return float(high / low) if low > 0 else np.inf


class _Look:
    """Some samples of some features that vary. A few odd columns, such as an age, sway nothing."""

    def __init__(self, x: Floats, names: Sequence[str]) -> None:
        self.x, self.names, self.width = x, names, x.shape[1]
        self.known = x[~np.isnan(x)]
        self.lowest, self.highest = extremes(x)
        self.level, self.spread = np.nanmean(x, axis=0), np.nanstd(x, axis=0)
        self.middle = medians(x)
        self.whole = ~(np.floor(x) < x).any(axis=0)
        self.top = float(np.quantile(np.maximum(self.highest, -self.lowest), 0.97, method="lower"))

    @cached_property
    def _codes(self) -> Bools:
        return self.whole & (self.lowest >= -2) & (self.highest <= 2)

    @cached_property
    def _skewed(self) -> float:
        return float(np.mean(self.level > self.middle))

    @property
    def _chance_span(self) -> float:
        """Between the outer deciles of standard deviations that are truly equal."""
        return float(np.exp(2.6 / np.sqrt(2 * len(self.x) - 2)))

    def mostly_named(self, pattern: re.Pattern[str]) -> bool:
        return 2 * sum(bool(pattern.search(name)) for name in self.names) > self.width

    def are_calls(self) -> bool:
        others = np.count_nonzero(~self._codes)
        return bool(self.width >= 3 and others <= min(0.2 * self.width, max(2, 0.005 * self.width)))

    def are_cycles(self) -> bool:
        """Logged intensities have the same range and the opposite direction, so it takes more."""
        in_range = (self.lowest >= 5) & (self.highest <= 50) & (self.middle >= 8)
        if in_range.mean() < 0.8 or not 15 <= np.median(self.middle) <= 38:
            return False
        if self.mostly_named(_CYCLES):
            return True
        if self.whole.mean() > 0.5:
            return False
        typical = float(np.median(self.middle))
        # What is not detected is late in qPCR, and low everywhere else.
        unseen = is_undetected(self.x) | np.isin(self.x, LAST_CYCLES)
        if unseen.any() and np.average(self.middle, weights=unseen.sum(axis=0)) >= max(typical, 27):
            return True
        references = [bool(_REFERENCE_GENE.fullmatch(name)) for name in self.names]
        return any(references) and bool(self.middle[references].mean() < typical)

    def are_spectra(self) -> bool:
        """Each column all but repeats the one before it, as at neighbouring wavelengths."""
        z = np.nan_to_num((self.x - self.level) / self.spread)
        near, far = (np.median(abs(z[:, lag:] - z[:, :-lag])) for lag in (1, self.width // 3))
        return self.width >= _WIDE and self.whole.mean() < 0.5 and bool(near < 0.15 * far)

    def are_in_different_units(self) -> bool:
        """Scores and years stand beside amounts: a few whole columns that vary less than counts."""
        seen = (~np.isnan(self.x)).sum(axis=0)
        is_steady = self.spread**2 < (0.9 - 3 * np.sqrt(2 / seen)) * self.level
        is_mixed = 0.15 < self.whole.mean() < 0.95 and np.median(self.middle[self.whole]) < 100
        return bool(is_mixed or np.mean(self.whole & is_steady) > 0.05)

    def are_counts(self) -> bool:
        known = self.known
        small = known[(known > 0) & (known < 10)]
        if (known < 0).any() or not len(positive := known[known > 0]):
            return False
        if self.whole.mean() < 0.95:
            # Reads shared out between transcripts leave fractions, but many small counts whole.
            is_estimated = len(small) > 0.02 * len(known) and np.mean(small % 1 == 0) > 0.25
            return self.width >= _VERY_WIDE and is_estimated and self.highest.max() > 100
        if self.width >= _VERY_WIDE and np.mean(known == 0) > 0.5:
            return True
        if self.width < _WIDE and (self._codes.mean() > 0.2 or self.top <= 100):
            return False  # Answers and scores.
        # Peak areas may be whole too, but they are seldom small.
        is_small = len(small) > 0.005 * len(known)
        is_small |= self.width >= _VERY_WIDE and bool(np.quantile(positive, 0.05) < 100)
        return bool(is_small and np.quantile(positive, 0.995) >= 50 and _span(positive, 0.01) > 30)

    def are_intensities(self) -> bool:
        """Each feature spreads in proportion to its level, and all by a like share."""
        if (self.middle < 0).any() or np.mean(self.known < 0) > 0.02:
            # Less a background, whose noise is the least that any feature spreads.
            noise, peak = np.quantile(self.spread, 0.05), np.quantile(self.known, 0.999)
            is_lopsided = peak > -3 * np.quantile(self.known, 0.001)
            return bool(self.width >= _VERY_WIDE and noise > 1 and peak > 200 and is_lopsided)
        if self._codes.mean() > 0.1 or (self.level <= 0).any():
            return False
        variation, levels = self.spread / self.level, _span(self.level, 0.05)
        if self.top < _HIGHEST_LOG:
            # The highest logarithms hardly vary, for their size.
            highest = self.x[:, np.argsort(self.level)[-max(5, self.width // 100) :]]
            highest = np.where(highest > 0, highest, np.nan)
            if np.median(np.nanquantile(highest, 0.95, axis=0) / medians(highest)) < 1.7:
                return False
        if self._skewed >= 0.7 and np.quantile(variation, 0.1) >= 0.25:
            return True
        if self.width >= _WIDE:
            return 10 < levels < 1e6 and _span(variation, 0.1) < 15
        # A few dozen columns of small numbers may be shapes and ratios, and must be more alike.
        alike = 2 * self._chance_span
        alike = max(alike, 5) if np.median(self.level) > 10 else alike
        return bool(levels > 20 and _span(variation, 0.1) < alike)

    def are_fractions(self) -> bool:
        is_bounded = self.known.min() >= 0 and self.known.max() <= 1
        return bool(is_bounded and self._codes.mean() < 0.2)

    def are_logs(self) -> bool:
        """Small numbers that spread alike, whatever their level."""
        # Centred, and as alike in spread as chance allows: z-scores, of whatever was measured.
        is_centred = np.median(abs(self.level) / self.spread) < 0.5
        is_standardised = is_centred and _span(self.spread, 0.1) < 1.1 * self._chance_span
        if self.top >= _HIGHEST_LOG or self.whole.mean() > 0.2 or is_standardised:
            return False
        if self.width >= _VERY_WIDE:
            return True
        is_proportional = np.corrcoef(self.spread, abs(self.level))[0, 1] > 0.7
        return _span(self.spread, 0.1) < 8 and not (is_proportional and _span(self.level, 0.1) > 2)

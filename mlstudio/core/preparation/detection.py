"""One limit of detection for all samples, where the classes were loaded unequally."""

from dataclasses import dataclass

import numpy as np

from mlstudio.core.arrays import Bools, Floats
from mlstudio.core.measurement import Measurement
from mlstudio.core.messages import counted
from mlstudio.core.preparation.step import FittedStep, Given
from mlstudio.core.preparation.transforms import Normalised

_UNEQUAL = np.log2(1.1)
_FAILED = 2  # Doublings under the median loading. Such a sample sets no limit for the others.


@dataclass(frozen=True, eq=False, kw_only=True)
class CommonLimit(FittedStep):
    loadings: Floats  # Of the training samples.
    gapped: Bools


def common_limit(given: Given, _: str) -> CommonLimit | None:
    """For intensities that were divided by their samples' loadings.

    That divided each sample's limit too, so a class that was loaded more shows faint values where
    the other has gaps. What a weakly loaded sample would have missed becomes a gap in all.
    """
    x, classes, normalised = given.x, given.classes, given.earlier(Normalised)
    if not normalised or (loadings := normalised.loadings) is None or classes is None:
        return None
    if given.features.measured != Measurement.INTENSITIES or (x < 0).any():
        return None
    members = [classes == each for each in np.unique(classes[~np.isnan(classes)])]
    members.sort(key=lambda own: loadings[own].mean())
    if len(members) < 2 or loadings[members[-1]].mean() - loadings[members[0]].mean() < _UNEQUAL:
        return None
    seen = x > 0
    gapped = np.asarray(~seen.all(axis=0) & seen.any(axis=0))
    raw = np.log2(np.where(seen, x, np.inf)[:, gapped]) + loadings[:, None]
    least, second = np.partition(raw, 1, axis=0)[:2]
    telling = seen[members[0]][:, gapped].any(axis=0) & np.isfinite(second)
    if not telling.any() or seen[members[0]].mean() >= seen[members[-1]].mean():
        return None
    # The end of a range lies a step beyond its last value (Robson and Whitlock 1964). A feature
    # that the weakest class lacks may be far above its limit, so the others speak for it.
    own = np.where(telling, 2 * least - second, np.minimum(least, np.median(least[telling])))
    weak = np.quantile(loadings[loadings > np.median(loadings) - _FAILED], 0.1, method="lower")
    limits, gap = np.zeros(x.shape[1]), np.where((x == 0).any(axis=0), 0, np.nan)
    limits[gapped] = np.exp2(own - weak - 1e-9)

    def change(x: Floats) -> None:
        np.copyto(x, gap, where=(x > 0) & (x < limits))

    count = counted(int((seen & (x < limits)).sum()), "value")
    words = (
        f"As the classes were loaded unequally, {count} that a weakly loaded sample would have "
        "missed counted as not detected."
    )
    return CommonLimit(words, change, mixes_features=True, loadings=loadings, gapped=gapped)

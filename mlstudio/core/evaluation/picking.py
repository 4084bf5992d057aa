"""What the best of several scores is worth, given that it was picked for being the best."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlstudio.core.arrays import Ints
from mlstudio.core.evaluation.assessment import Assessment
from mlstudio.core.evaluation.folds import Folds
from mlstudio.core.evaluation.verdict import spoilt
from mlstudio.core.statistics.estimate import Estimate

_DRAWS = 4000


@dataclass(frozen=True, eq=False)
class Picking:
    best: int  # Its place among those given.
    among: Ints  # Those that competed.
    corrected: Estimate


def picking(folds: Folds, found: Sequence[Assessment]) -> Picking | None:
    """None unless two of them stand, and are of the last one's outcome and samples.

    The bootstrap bias correction (Tsamardinos, Greasidou and Borboudakis, 2018) picks on resampled
    units and scores on the rest. This is its normal limit, from each headline's influence values:
    with noise e of the scores' own covariance, the scores plus e are independent of the scores
    minus e. One picks and the other judges, so no model is refitted and any headline will do.
    """
    among = np.flatnonzero([_competes(each, found[-1]) for each in found])
    if len(among) < 2:
        return None
    headlines = [found[at].headline for at in among.tolist()]
    sign = 1 if found[-1].kind.is_share else -1
    merits = sign * np.array([each.estimate.value for each in headlines])
    totals = np.array([np.bincount(folds.units, h.influence) * h.overlap**0.5 for h in headlines])
    variances, axes = np.linalg.eigh(totals @ totals.T)
    noise = np.random.default_rng(0).normal(size=(_DRAWS, len(among))) * variances.clip(0) ** 0.5
    noise = np.vstack([noise, -noise]) @ axes.T
    picks = (merits + noise).argmax(1)
    honest = np.take_along_axis(merits - noise, picks[:, None], 1).mean()
    best = int(merits.argmax())
    own, luck = headlines[best].estimate, sign * max(0.0, merits[best] - honest)
    ends = (max(0.0, float(value - luck)) for value in (own.value, own.low, own.high))
    return Picking(int(among[best]), among, Estimate(*ends, own.baseline))  # type: ignore[call-arg]


def _competes(one: Assessment, last: Assessment) -> bool:
    return (
        (one.outcome, one.kind_key, len(one.headline.influence))
        == (last.outcome, last.kind_key, len(last.headline.influence))
        and not np.isnan(one.headline.estimate.value)
        and not spoilt(one.notices)
    )

"""Held-out risk scores, judged by their concordance."""

import numpy as np

from mlstudio.core.evaluation.folds import Folds
from mlstudio.core.evaluation.headline import Headline, units_of
from mlstudio.core.evaluation.held_out import HeldOut
from mlstudio.core.outcome import Outcome
from mlstudio.core.statistics import auc
from mlstudio.core.statistics.estimate import Estimate, Units
from mlstudio.core.survival.concordance import FollowedPairs, pairs


def judge_survival(outcome: Outcome, folds: Folds, held_out: HeldOut) -> tuple[Headline, str]:
    """As for the AUC, samples are compared within a fold, and the interval allows for overlap."""
    positions, influence = held_out.positions, np.zeros(len(outcome.values))
    y, blocks = outcome.values[positions], folds.batches.blocks[positions]
    repeats, units = held_out.scores[:, :, 0], units_of(outcome, folds, positions)
    within = [pairs(scores, y, folds.strata(at)[positions]) for at, scores in enumerate(repeats)]
    if not (within := [each for each in within if each.count]):
        text = "No concordance: no held-out sample had an event while another was still followed."
        return Headline(Estimate(baseline=0.5), influence), text
    pooled = [pairs(scores, y, blocks) for scores in repeats]
    influence[positions] = np.mean([each.influence for each in pooled], axis=0)
    value = float(np.mean([each.concordance for each in within]))
    expected = _scale(within[0], units)
    # Small folds have fewer pairs than all samples together.
    variance = units.variance(influence[positions]) * max(1, expected / _scale(pooled[0], units))
    features = held_out.features if folds.count > 1 else 0
    found = auc.score_interval(value, variance, expected, features)
    if features:
        found = auc.with_all_samples(found, 1 / folds.count)
    headline = Headline(found, influence, float(auc.fold_overlap(value, expected, features)))
    return headline, _verdict(found)


def _scale(found: FollowedPairs, units: Units) -> float:
    """Six times the variance for random scores, as for Kendall's tau.

    A score counts as far as its sample comes first more often than second, or the reverse.
    """
    leverage = np.bincount(units.of_sample, found.first - found.second)
    return float((leverage @ leverage + found.count) / (2 * found.count**2))


def _verdict(found: Estimate) -> str:
    if found.low > 0.5:
        how = "very well" if found.value >= 0.85 else "well" if found.value >= 0.72 else "in part"
        return f"Better than chance: it ranks the risks {how}."
    if found.high >= 0.7:
        return "Too few events to tell: it may be useful, or mere chance."
    return "No better than chance, as far as these samples show."

"""Survival up to one time, judged as two classes: the event by then, or not.

Those whose follow-up ended earlier count for nothing, and the others stand in for them, weighted
by the inverse probability of censoring (Uno and others 2007).
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.dataset import Dataset
from mlstudio.core.evaluation.assessment import Assessment, ClassAssessment, assess, score_scale
from mlstudio.core.evaluation.calibration import Reliability
from mlstudio.core.evaluation.folds import Folds, outcome_of
from mlstudio.core.evaluation.headline import auc_headline
from mlstudio.core.evaluation.held_out import HeldOut, InnerPredictions
from mlstudio.core.evaluation.operating_point import Decisions, preset_decisions
from mlstudio.core.evaluation.prediction import Scored
from mlstudio.core.evaluation.schemes import Rule, Threshold
from mlstudio.core.messages import InputError
from mlstudio.core.outcome import Outcome
from mlstudio.core.statistics import auc
from mlstudio.core.statistics.batches import even_weights
from mlstudio.core.statistics.estimate import Estimate
from mlstudio.core.statistics.kaplan_meier import SurvivalCurve
from mlstudio.core.survival.follow_up import life_table, times_of
from mlstudio.core.survival.hazard import Hazard

_A_YEAR = {"day": 365.25, "week": 52, "month": 12, "year": 1}


@dataclass(frozen=True, eq=False)
class AtHorizon(ClassAssessment):
    """Its own decision is high risk above the median score of the training samples."""

    horizon: float
    time: str
    follow_up: Floats


@dataclass(frozen=True, eq=False)
class Outlook:
    """Of new samples."""

    horizon: float
    risks: Floats  # Of the event by then.
    usual: float  # The risk at a score of 0.
    threshold: float
    rule: Rule

    @property
    def is_high(self) -> Bools:
        return (
            self.risks > self.threshold if self.rule is Rule.OWN else self.risks >= self.threshold
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class _Weighted(Folds):
    of_samples: Floats

    def weights(self, outcome: Outcome, positions: Ints) -> Floats:
        return self.of_samples[positions]


def usual_horizon(outcome: Outcome, y: Floats) -> float:
    """A round time after some events, with about half still followed: whole years if it can."""
    times = times_of(y[~np.isnan(y)])
    early = np.quantile(times_of(y[y > 0]), 0.25) if (y > 0).any() else 0.0
    middle = float(max(np.median(times), early))
    year = _A_YEAR[unit[0]] if (unit := re.search("|".join(_A_YEAR), outcome.time.lower())) else 0
    rounded = [float(round(years * year)) for years in (10, 5, 3, 2, 1) if year]
    rounded += [float(f"{middle * 0.95:.{digits}g}") for digits in (1, 2)]
    return next((time for time in rounded if early <= time <= middle), middle)


def horizon_for(dataset: Dataset, chosen: float | None) -> float:
    """A test file has no say in it."""
    outcome = outcome_of(dataset)
    return chosen or usual_horizon(outcome, outcome.values[dataset.rows >= 0])


def _event_by(horizon: float) -> str:
    return f"event by {horizon:,.6g}"


def _status(y: Floats, horizon: float) -> tuple[Floats, Floats]:
    """Whether the event had come, and what each sample counts for: Kaplan and Meier's mass."""
    _, places, _, at_risk = life_table(y)
    curve, came = SurvivalCurve.of(y), (y > 0) & (y <= horizon)
    spared = ~came & (abs(y) >= horizon)
    mass = np.where(came, (curve.surviving[:-1] / at_risk)[places], 0)
    mass[spared] = curve.at(horizon).value / max(1, spared.sum())
    return came * 1.0, mass * len(y)


def _as_classes(
    dataset: Dataset, folds: Folds, held_out: HeldOut, horizon: float
) -> tuple[Dataset, Folds, HeldOut]:
    outcome, positions = outcome_of(dataset), held_out.positions
    y, values, weights = outcome.values[positions], *np.full((2, len(outcome.values)), np.nan)
    came, mass = _status(y, horizon)
    if not (came.any() and mass[came == 0].any()):
        cause = "was followed as long as" if came.any() else "had the event by"
        raise InputError(
            f"No held-out sample {cause} {horizon:,.6g}. Choose a horizon between the first event "
            f"and {times_of(y).max():,.6g}, the longest follow-up.",
            hint="--horizon",
        )
    if (
        even := even_weights(came[mass > 0], folds.batches.blocks[positions][mass > 0])
    ) is not None:
        mass[mass > 0] *= even
    values[positions], weights[positions] = came, mass
    scores, numbers = held_out.scores[0, :, 0], folds.assignment[0, positions]
    risks = np.empty(len(y))
    for number, hazard in enumerate(held_out.hazards):
        risks[numbers == number] = hazard.risk(scores[numbers == number], horizon)
    turn = float(np.median([hazard.risk(np.zeros(1), horizon) for hazard in held_out.hazards]))
    classes = "event-free", _event_by(horizon)
    answers = replace(
        held_out, scores=np.c_[1 - risks, risks][None], predicted=(scores > 0) * 1.0, turn=turn
    )
    return (
        replace(dataset, outcome=Outcome(outcome.name, values, classes, 1), rivals=()),
        _Weighted(**vars(folds), of_samples=weights),
        answers,
    )


def at_horizon(
    dataset: Dataset, folds: Folds, held_out: HeldOut, found: Assessment, horizon: float
) -> AtHorizon:
    positions = held_out.positions
    two, folds, answers = _as_classes(dataset, folds, held_out, horizon)
    outcome = outcome_of(two)
    came = outcome.values[positions]
    mass = folds.weights(outcome, positions)
    risks = answers.scores[0, :, 1]
    assert mass is not None
    known = mass > 0
    # The interval is that of the samples whose fate is known, moved to the weighted value.
    plain = auc_headline(
        outcome,
        folds,
        replace(answers, positions=positions[known], scores=answers.scores[:, known]),
    )
    compared = auc.pairs(risks[known], came[known] > 0, folds.strata()[positions[known]])
    cases, area = (mass * came)[known], plain.estimate
    if total := cases @ compared.compared:
        shift = cases @ compared.in_order / total - area.value
        value, low, high = np.clip(shift + np.array([area.value, area.low, area.high]), 0, 1)
        area = Estimate(value, low, high, 0.5)
    headline = replace(plain, estimate=area)
    judged = assess(two, folds, answers)
    assert isinstance(judged, ClassAssessment)
    judged = replace(
        judged,
        headline=headline,
        verdict=found.verdict,
        notices=found.notices,
        observed=np.where(known, came, np.nan),
        reliability=_reliability(risks, found.observed, horizon),
    )
    time = outcome_of(dataset).time
    return AtHorizon(**vars(judged), horizon=horizon, time=time, follow_up=found.observed)


def _reliability(risks: Floats, y: Floats, horizon: float) -> Reliability:
    """What is observed in each group of like risk is read off its Kaplan–Meier curve."""
    came, mass = _status(y, horizon)
    groups = np.array_split(np.argsort(risks), min(len(y), int(np.clip(came.sum() // 10, 3, 10))))
    spared = [SurvivalCurve.of(y[group]).at(horizon) for group in groups]
    observed, low, high = 1 - np.array([(each.value, each.high, each.low) for each in spared]).T
    predicted, sizes = np.array([risks[g].mean() for g in groups]), np.array(list(map(len, groups)))
    share, brier = (float(np.average(part, weights=mass)) for part in (came, (risks - came) ** 2))
    return Reliability(predicted, observed, low, high, sizes, brier, share * (1 - share))


def outlook(
    dataset: Dataset, scored: Scored, wanted: Threshold, beta: float, chosen: float | None
) -> Outlook:
    horizon, answers, (hazard,) = (
        horizon_for(dataset, chosen),
        scored.answers,
        scored.answers.hazards,
    )
    outcome, rule = outcome_of(dataset), wanted.rule
    if horizon > (longest := np.nanmax(abs(outcome.values))):
        text = f"No training sample was followed beyond {longest:,.6g}. Choose an earlier horizon."
        raise InputError(text, hint="--horizon")
    usual = turn = float(hazard.risk(np.zeros(1), horizon)[0])
    if scored.inner:
        turn = _inner_at_horizon(scored.inner, hazard, horizon).threshold(1, wanted, beta)
    elif rule is Rule.BY_HAND and wanted.scale in (
        "",
        score_scale(answers.key, True, outcome.name, _event_by(horizon)),
    ):
        turn = wanted.value
    else:
        rule = Rule.OWN
    return Outlook(horizon, hazard.risk(answers.scores[0, :, 0], horizon), usual, turn, rule)


def _inner_at_horizon(inner: InnerPredictions, hazard: Hazard, horizon: float) -> InnerPredictions:
    risks, (came, mass) = hazard.risk(inner.scores[:, 0], horizon), _status(inner.y, horizon)
    return InnerPredictions(came, np.c_[1 - risks, risks], mass)


def decisions_at_horizon(
    horizon: float,
    dataset: Dataset,
    folds: Folds,
    held_out: HeldOut,
    inner_predictions: Sequence[InnerPredictions],
    preset: Threshold,
    beta: float,
) -> Decisions:
    of_folds = zip(inner_predictions, held_out.hazards, strict=True)
    inner = [_inner_at_horizon(each, hazard, horizon) for each, hazard in of_folds]
    return preset_decisions(*_as_classes(dataset, folds, held_out, horizon), inner, preset, beta)

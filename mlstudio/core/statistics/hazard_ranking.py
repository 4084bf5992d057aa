"""Every feature scored against a time to an event."""

import numpy as np

from mlstudio.core.dataset import Dataset
from mlstudio.core.messages import InputError, Notice, counted
from mlstudio.core.notices import NoticeKind
from mlstudio.core.outcome import Outcome
from mlstudio.core.preparation.fitting import fit_measuring
from mlstudio.core.preparation.steps import Preparation
from mlstudio.core.statistics import effects as units
from mlstudio.core.statistics.estimate import Z
from mlstudio.core.statistics.filters import COX
from mlstudio.core.statistics.hazards import HazardModel
from mlstudio.core.statistics.mean_tests import best_first, false_discovery_rates
from mlstudio.core.statistics.ranked import Ranking, cautions, in_order
from mlstudio.core.survival.follow_up import check_events


def by_hazard(dataset: Dataset, outcome: Outcome, preparation: Preparation) -> Ranking:
    from scipy.special import chdtrc

    features = dataset.features
    model = HazardModel.of(outcome.values, dataset.subjects, dataset.adjusted)
    check_events(outcome.name, model.y, 3 + model.covariates.shape[1], "this ranking")
    measuring, x = fit_measuring(preparation, features)
    categorical = np.array(sorted(features.levels), np.intp)
    of_categories = (model.of_category(features.values[:, at]) for at in categorical)
    scores, freedom, weights, errors, spreads = np.column_stack(
        [model.of_numbers(x), *of_categories]
    )
    if np.isnan(scores).all():
        raise InputError("No feature varies among the samples with a follow-up. Choose others.")
    p, names = chdtrc(freedom, scores), features.named(np.r_[measuring.sources, categorical])
    with np.errstate(over="ignore"):
        ratios = np.exp(weights + Z * errors * np.c_[[0, -1, 1]])
    ratios[1:, np.isinf(weights)] = np.nan
    sides = [" against ".join(features.levels[at][::-1]) for at in categorical]
    sides = [
        its if count < 2 else "all levels"
        for its, count in zip(sides, freedom[x.shape[1] :], strict=True)
    ]
    terms = ("adjusted for", model.adjusted), ("stratified by", model.stratified)
    title = ", ".join(["Cox’s model", *(f"{how} {', '.join(its)}" for how, its in terms if its)])
    methods = (
        f"Each feature had one Cox model (Efron’s ties) of {counted(len(model.y), 'observation')} "
        f"with {counted(int((model.y > 0).sum()), 'event')}, and Wald’s test. Several levels, or a "
        "ratio without bound, had the likelihood ratio test."
    )
    notices = cautions(dataset)
    if lacking := int(np.count_nonzero(~np.isnan(outcome.values))) - len(model.samples):
        text = (
            f"{counted(lacking, 'sample lacks', 'samples lack')} a covariate, and so go untested."
        )
        notices.append(Notice(NoticeKind.UNTESTED, text))
    ranking = Ranking(
        COX.key,
        title,
        names,
        scores,
        p,
        false_discovery_rates(p),
        ratios[0],
        units.HAZARD_RATIO,
        "per unit",
        tuple(notices),
        "Chi-square",
        (*["per unit"] * x.shape[1], *sides),
        intervals=ratios[1:],
        methods=(methods,),
        spreads=spreads,
    )
    return in_order(ranking, best_first(scores, p))

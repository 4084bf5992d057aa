"""All samples prepared together, for the views that predict nothing, and what to say about it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.columns import by_strips
from mlstudio.core.dataset import Dataset
from mlstudio.core.measurement import AMOUNTS, TITLES, Measurement, is_undetected
from mlstudio.core.messages import Notice, counted, listed
from mlstudio.core.notices import NoticeKind
from mlstudio.core.preparation.fitting import FittedPreparation, fit_measuring, fit_preparation
from mlstudio.core.preparation.imputation import BelowLimit, Filling
from mlstudio.core.preparation.indicators import Indicators
from mlstudio.core.preparation.sample_check import failed_samples, levels_of
from mlstudio.core.preparation.step import AUTO
from mlstudio.core.preparation.steps import FINISHING, MEASURING, PARAMETERS, Preparation
from mlstudio.core.preparation.transforms import Normalised


@dataclass(frozen=True, eq=False)
class Prepared:
    x: Floats
    names: tuple[str, ...]
    rows: Ints
    notices: tuple[Notice, ...] = ()
    methods: tuple[str, ...] = ()  # What each step did, in order.
    indicators: tuple[Indicators, ...] = ()


@dataclass(frozen=True, eq=False)
class Measured:
    """Numeric features after filters, transform and normalisation, with NaN where missing."""

    x: Floats
    names: tuple[str, ...]
    rows: Ints
    sources: Ints  # The features' positions.
    preparation: Preparation  # With what the kind of measurement brought.


def prepare_all(preparation: Preparation, dataset: Dataset) -> Prepared:
    fitted = fit_preparation(preparation, dataset.features)
    used = np.bincount(fitted.sources).nonzero()
    are_placed = any(isinstance(step, BelowLimit) for step in fitted.steps)
    count = partial(_gap_counts, are_placed=are_placed)
    gaps = int(by_strips(count, dataset.features.values)[used].sum())
    notices = (*usual_steps(preparation, dataset), *_notices(fitted, gaps))
    methods = tuple(filter(None, _methods(fitted, gaps)))
    return Prepared(fitted.x, fitted.names, dataset.rows, notices, methods, fitted.indicators)


def measure_all(preparation: Preparation, dataset: Dataset) -> Measured:
    measuring, x = fit_measuring(preparation, dataset.features)
    names = dataset.features.named(measuring.sources)
    return Measured(x, names, dataset.rows, measuring.sources, preparation.suited(dataset.features))


def offers(preparation: Preparation, dataset: Dataset) -> dict[str, tuple[tuple[Any, str], ...]]:
    """The settings that bear on these data, with the options that make sense or are in force."""
    features, found = dataset.features, {}
    usual = replace(preparation, normalise=AUTO).suited(features), Preparation().suited(features)
    by_name = {parameter.name: parameter for parameter in PARAMETERS}
    for step in (*MEASURING, *FINISHING):
        if not step.offered:
            continue
        parameter, own = by_name[step.setting], getattr(preparation, step.setting)
        fitting = step.offered(features)
        if not fitting and own == parameter.default:
            continue
        titles: dict[Any, str] = dict(parameter.options)
        if step.setting in ("normalise", "transform"):
            comes_to = getattr(usual[step.setting == "transform"], step.setting)
            title = titles[comes_to]
            titles[AUTO] = f"Auto: {title.lower() if title.istitle() else title}"
        keys = titles if isinstance(fitting, bool) else {parameter.default, "none", own, *fitting}
        titles.setdefault(own, str(own))
        found[step.setting] = tuple(pair for pair in titles.items() if pair[0] in keys)
    return found


def _methods(fitted: FittedPreparation, gaps: int) -> Iterator[str]:
    yield from (step.words for step in fitted.measuring.steps)
    if gaps:
        share = f"{100 * gaps / fitted.features.values.size:.2g}% of all"
        yield f"Missing values ({share}) were replaced by {_fillings(fitted)}."
    yield from (step.words for step in fitted.finishing.steps if not isinstance(step, Filling))
    if fitted.features.levels:
        yield "Categorical features were coded as one indicator per category."


def _fillings(fitted: FittedPreparation) -> str:
    words = [step.words for step in fitted.steps if isinstance(step, Filling)]
    return ", or ".join([*words, "the commonest category"] if fitted.indicators else words)


def _notices(fitted: FittedPreparation, gaps: int) -> Iterator[Notice]:
    features, used = fitted.features, np.zeros(len(fitted.features.names), bool)
    filtered = np.setdiff1d(features.numeric, fitted.measuring.sources, assume_unique=True)
    references = features.references if fitted.preparation.normalise == "reference" else ()
    if lost := len(np.setdiff1d(filtered, references)):
        text = f"{counted(lost, 'feature is', 'features are')} dropped by the filters."
        yield Notice(NoticeKind.FILTERED, text)
    yield from (step.notice for step in fitted.steps if step.notice)
    used[fitted.sources] = used[filtered] = True
    if names := features.named(np.flatnonzero(~used)):
        verb = "is" if len(names) == 1 else "are"
        text = f"{listed(names, 3)} {verb} constant or empty, and {verb} left out."
        yield Notice(NoticeKind.CONSTANT, text, names)
    if gaps:
        count = counted(gaps, "missing cell is", "missing cells are")
        yield Notice(NoticeKind.IMPUTED, f"{count} filled with {_fillings(fitted)}.")


def usual_steps(preparation: Preparation, dataset: Dataset) -> tuple[Notice, ...]:
    """What the kind of measurement has brought without being asked for, and what it shows."""
    is_plain = dataset.features.measured in (Measurement.PLAIN, Measurement.CALLS)
    if is_plain or not (count := len(list(failed_samples(dataset)))):
        return _brought(preparation, dataset)
    text = counted(count, "sample holds", "samples hold")
    text += " far less than the others, and may have failed."
    return Notice(NoticeKind.FAILED_SAMPLES, text), *_brought(preparation, dataset)


def _brought(preparation: Preparation, dataset: Dataset) -> tuple[Notice, ...]:
    suited = preparation.suited(dataset.features)
    is_usual = preparation.transform == preparation.normalise == AUTO
    if is_usual and dataset.features.measured == Measurement.CT:
        return _of_cycles(preparation, dataset)
    if preparation.transform != AUTO or suited.transform == "none":
        return ()
    text = f"{TITLES[dataset.features.measured]} are taken as log2"
    if suited.per_million:
        text += " counts per million"
    is_uneven = suited.normalise == "none" and dataset.features.measured in AMOUNTS
    if is_uneven and preparation.normalise == AUTO:
        text += ". The features in use are too few to even out the samples’ depth or loading"
    if preparation.normalise != AUTO or suited.normalise == "none":
        return (Notice(NoticeKind.PREPARED, f"{text}."),)
    text += ", with TMM." if suited.per_million else ", with their loading evened out."
    return Notice(NoticeKind.PREPARED, text), *_uneven_classes(dataset, levels_of(dataset.features))


def _of_cycles(preparation: Preparation, dataset: Dataset) -> tuple[Notice, ...]:
    for step in fit_measuring(preparation, dataset.features)[0].steps:
        if isinstance(step, Normalised) and step.loadings is not None:
            return Notice(NoticeKind.PREPARED, step.words), *_uneven_classes(dataset, step.loadings)
    if len(dataset.features.exempt) == len(dataset.features.numeric):
        return ()
    text = (
        "No reference gene is recognised, so the Ct values still differ with the amount of RNA. "
        "Select the genes, and recalculate each against the reference."
    )
    return (Notice(NoticeKind.RAW_CYCLES, text),)


def _uneven_classes(dataset: Dataset, levels: Floats) -> Iterator[Notice]:
    """Normalising takes it away, and only the user can tell dilution from biology."""
    if not (outcome := dataset.outcome) or not 2 <= len(outcome.classes) <= 12:
        return
    each = (
        levels[(outcome.values == at) & ~np.isnan(levels)] for at in range(len(outcome.classes))
    )
    own = {name: its for name, its in zip(outcome.classes, each, strict=True) if len(its) > 2}
    if len(order := sorted(own, key=lambda name: own[name].mean())) < 2:
        return
    low, high = own[order[0]], own[order[-1]]
    gap = high.mean() - low.mean()
    if gap > max(0.25, 2.5 * np.sqrt(low.var(ddof=1) / len(low) + high.var(ddof=1) / len(high))):
        what = "depth" if dataset.features.measured == Measurement.COUNTS else "loading"
        text = f"“{order[-1]}” has {2**gap:.1f} times the {what} of “{order[0]}”, which is removed."
        yield Notice(NoticeKind.LOADING if what == "loading" else NoticeKind.DEPTH, text)


def _gap_counts(x: Floats, are_placed: bool) -> Ints:
    missing = np.isnan(x) & ~is_undetected(x) if are_placed else np.isnan(x)
    return missing.sum(axis=0) if missing.any() else np.zeros(x.shape[1], int)

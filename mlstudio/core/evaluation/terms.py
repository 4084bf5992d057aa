"""A linear model in the table's own units: an intercept, and a weight for each term."""

from dataclasses import dataclass

import numpy as np

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.evaluation.prepared_fold import PreparedFold
from mlstudio.core.learners.model import Coefficients
from mlstudio.core.preparation.formulas import formed, formulas_of
from mlstudio.core.preparation.references import References


@dataclass(frozen=True, eq=False)
class Terms:
    """Numbers come first, and then every level of each category, as 0 or 1.

    A number takes its form, is held within its limits, and with an origin becomes
    log2(value - origin).
    """

    features: tuple[str, ...]
    levels: tuple[str, ...]  # Empty for a number.
    against: tuple[str, ...]  # Of a level: the reference, in words.
    is_reference: Bools
    places: Ints  # Among the model's columns; -1 for a level that was not selected.
    classes: tuple[str, ...]  # That each row of weights speaks for. Empty without classes.
    weights: Floats  # Rows by terms.
    intercepts: Floats
    spread: Floats  # How many of its units a term has to one of the model's own.
    # Of the numbers alone.
    forms: Ints
    constants: Floats
    limits: Floats  # The lower ones, then the upper.
    origins: Floats
    undetected: Floats  # The input that stands for a value below the limit; NaN for none.
    before: tuple[str, ...]  # In words: preparation that has no formula.
    # Samples by terms.
    inputs: Floats  # Of the samples that were asked for. NaN is a gap.
    gaps: Floats  # What a gap counts as; NaN where that depends on the sample's other values.

    @property
    def labels(self) -> list[str]:
        return [
            f"{name}: {level} against {other}" if level else name
            for name, level, other in zip(self.features, self.levels, self.against, strict=True)
        ]

    def logged(self, names: list[str]) -> list[str]:
        """These names of the terms, within the logarithm that the model takes of any."""
        found = list(names)
        for at in np.flatnonzero(~np.isnan(self.origins)):
            origin = self.origins[at]
            found[at] = f"log2({found[at]} {'+' if origin < 0 else '−'} {abs(origin):.6g})"
        return found

    @property
    def values(self) -> Floats:
        """What the weights multiply, for each of the samples."""
        count, values = len(self.forms), self.inputs.copy()
        numbers = formed(values[:, :count], self.forms, self.constants)
        values[:, :count] = _reshaped(numbers, self.limits, self.origins)
        return np.where(np.isnan(self.inputs), self.gaps, values)


def _reshaped(values: Floats, limits: Floats, origins: Floats) -> Floats:
    held = values.clip(*limits)
    return np.where(np.isnan(origins), held, np.log2(held - origins))


def terms_of(
    prepared: PreparedFold, columns: Ints, found: Coefficients, references: References, rows: Ints
) -> Terms:
    """`found` weighs these prepared `columns`. `rows` are the samples whose inputs are wanted."""
    fitted, outcome, features = prepared.fitted, prepared.outcome, prepared.fitted.features
    values, intercepts, classes = found.weights, found.intercepts, found.classes
    if len(outcome.classes) == 2 and classes != (outcome.positive,):
        values, intercepts, classes = -values, -intercepts, (outcome.positive,)
    numbers, formulas = columns[columns < fitted.numeric_count], formulas_of(fitted, rows)
    count, centres, spread = len(numbers), formulas.centres[numbers], fitted.spread[numbers]
    shape: Floats = np.outer([-np.inf, np.inf, np.nan], np.ones(count))
    if reshaping := found.reshaping:
        shape = np.array([reshaping.low, reshaping.high, reshaping.origin])[:, :count]
    limits, (origins,) = np.split(centres + spread * shape, [2])
    is_logged = ~np.isnan(origins)
    shifts = np.where(is_logged, np.log2(spread), centres / spread)
    intercepts = intercepts - values[:, :count] @ shifts
    gaps: Floats = np.full(count, np.nan)
    if formulas.fills_gaps:
        empty = fitted.apply(np.full((1, len(features.names)), np.nan))[0, numbers]
        gaps = _reshaped(centres + spread * empty, limits, origins)
    spread = np.where(is_logged, 1, spread)
    lines = [(name, "", "", False) for name in features.named(fitted.sources[numbers])]
    parts = [(np.arange(count), values[:, :count] / spread, formulas.inputs[:, numbers], gaps)]
    place_of = {column: place for place, column in enumerate(columns.tolist())}
    for category, own in zip(fitted.indicators, fitted.categories, strict=True):
        places = np.array([place_of.get(column, -1) for column in own])
        if (unused := places < 0).all():
            continue
        # A level's weight means something only beside another's. Unselected ones have none.
        weights, levels = np.where(unused, 0, values[:, places]), category.levels(features)
        if not unused.any():
            unused[references.place(features, category)] = True
        reference = weights[:, unused][:, 0]
        intercepts = intercepts + reference
        others = [level for level, its in zip(levels, unused, strict=True) if its]
        against = " or ".join(others) if len(others) <= 3 else "the unselected levels"
        name = features.names[category.feature]
        codes = features.values[rows, category.feature, None]
        lines += [(name, level, against, its) for level, its in zip(levels, unused, strict=True)]
        inputs = np.where(np.isnan(codes), np.nan, codes == category.seen)
        parts.append(
            (places, weights - reference[:, None], inputs, category.seen == category.commonest)
        )
    names, levels, references_named, is_reference = zip(*lines, strict=True)
    places, weights, inputs, gaps = map(np.hstack, zip(*parts, strict=True))
    return Terms(
        names,
        levels,
        references_named,
        np.array(is_reference),
        places,
        tuple(outcome.classes[each] for each in classes),
        weights,
        intercepts,
        np.r_[spread, np.ones(len(names) - count)],
        formulas.forms[numbers],
        formulas.constants[numbers],
        limits,
        origins,
        formulas.undetected[numbers],
        formulas.before,
        inputs,
        gaps,
    )

"""A model as tables: the samples that it picked out, a tree’s rules, and Bayes’ rule as counts."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np

from mlstudio.core.boundary.frame import Frame
from mlstudio.core.boundary.insights import Branches
from mlstudio.core.learners.verdicts import GivenOutcomes, Outliers
from mlstudio.figures.result_table import Column, ResultTable

MOST_LISTED = 5_000
ENTROPY = "How mixed the classes are here, in bits: 0 for one class, 1 for two in equal parts."
GAIN = "By how much the next question lowers the entropy, on average over its answers."
_MOST_LINES = 40


def outlier_summary(found: Outliers, share: float) -> str:
    count = found.flagged(share).sum()
    return f"On all features, {count:,} of {len(found.rows):,} samples are unusual"


def outlier_table(found: Outliers, share: float, name_of: Callable[[int], str]) -> ResultTable:
    rows, flagged = found.rows[:MOST_LISTED], found.flagged(share)[:MOST_LISTED]
    columns = (
        Column("Rank", np.arange(len(rows)) + 1, "1 is the most unusual sample."),
        Column("Sample", [name_of(row) for row in rows.tolist()]),
        Column("Oddness", found.oddness[:MOST_LISTED], "Higher is less like the normal samples."),
        Column(
            "Unusual", np.where(flagged, "yes", "no").tolist(), "Whether it is over the threshold."
        ),
    )
    return ResultTable(columns, rows)


def given_table(found: GivenOutcomes, name_of: Callable[[int], str]) -> ResultTable:
    rows, given = found.rows[:MOST_LISTED], found.given[:MOST_LISTED]
    names = ["" if np.isnan(own) else found.classes[int(own)] for own in given]
    probability = np.where(np.isnan(given), np.nan, found.probability[:MOST_LISTED])
    columns = (
        Column("Sample", [name_of(row) for row in rows.tolist()]),
        Column("Given outcome", names, "Empty where the model was not sure enough to give one."),
        Column("Probability", probability, "How sure the model is of that outcome.", format=".2f"),
    )
    return ResultTable(columns, rows)


def branch_rules(tree: Branches) -> list[str]:
    """Each branch with all the conditions that lead to it."""
    rules: list[str] = []
    for branch in tree.branches:
        rules.append((f"{rules[branch.parent]} and " if branch.parent else "") + branch.condition)
    return rules


def branch_table(tree: Branches, classes: Sequence[str]) -> ResultTable:
    columns = (
        Column("Branch", branch_rules(tree)),
        Column("Predicts", [classes[branch.winner] for branch in tree.branches]),
        Column("Right", np.array([branch.right for branch in tree.branches])),
        Column("Samples", np.array([branch.count for branch in tree.branches])),
        Column(
            "Entropy", np.array([branch.entropy for branch in tree.branches]), ENTROPY, format=".3f"
        ),
        Column("Gain", np.array([branch.gain for branch in tree.branches]), GAIN, format=".3f"),
    )
    return ResultTable(columns)


def bayes_counts(frame: Frame) -> ResultTable | None:
    """P(class | value) = P(value | class) P(class) / P(value), for the feature that runs across."""
    plane, across = frame.plane, frame.plane.dimensions[0]
    if not frame.densities:
        return None
    places = plane.places[frame.trained, 0]
    values, codes = np.unique(places.round() if across.levels else places, return_inverse=True)
    classes, priors = frame.densities.classes, frame.densities.priors
    if len(values) > (len(across.levels) or 2) or len(values) * len(classes) > _MOST_LINES:
        return None
    y = plane.outcome.values[frame.trained]
    counts = np.column_stack(
        [np.bincount(codes[y == own], minlength=len(values)) for own in classes]
    )
    totals = counts.sum(axis=0)
    joint = counts / totals * priors
    cells = list(product(range(len(values)), range(len(classes))))
    return ResultTable(
        (
            Column(across.short_label, [across.text(values[value]) for value, _ in cells]),
            Column("Class", [plane.outcome.classes[classes[own]] for _, own in cells]),
            Column(
                "Count",
                [f"{counts[cell]:,}/{totals[cell[1]]:,}" for cell in cells],
                "The samples of the class that have this value, out of all its samples.",
            ),
            Column("× Prior", np.tile(priors, len(values)), "How common the class is taken to be."),
            Column("= Joint", joint.ravel(), "The chance of this value and this class together."),
            Column(
                "Posterior",
                (joint / joint.sum(axis=1, keepdims=True)).ravel(),
                "The class’s share of this value’s joint chances: one feature, no smoothing.",
                format=".2f",
            ),
        )
    )

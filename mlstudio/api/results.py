"""What the methods of an analysis return, besides scores."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.evaluation.pushes import Pushes
from mlstudio.core.messages import Notice
from mlstudio.core.statistics.ranked import Ranking
from mlstudio.export.results import Scores, push_fields
from mlstudio.figures import predictions as shown
from mlstudio.figures.result_table import ResultTable
from mlstudio.project.ranking import RankingSettings
from mlstudio.study.predictions import Predictions, Verification

ENDS = ("effect_low", "effect_high")


def as_columns(table: ResultTable) -> dict[str, Any]:
    """Ready for a data frame."""
    return {c.title: np.array(c.values) if c.numeric else list(c.values) for c in table.columns}


@dataclass(frozen=True, eq=False)
class PrincipalComponents:
    variance_ratio: Floats
    standard_deviations: Floats
    scores: Floats  # Samples by components.
    loadings: Floats  # `features` by components.
    features: tuple[str, ...]  # As prepared: each category is one.
    notices: tuple[Notice, ...]


@dataclass(frozen=True)
class SuspectSample:
    sample: str
    row: int  # From 0.
    finding: str  # "failed", "outlying" or "swapped".
    reason: str


class ClusterLabels(list[int]):
    """Each sample's cluster, numbered from 1 as in the window."""

    notices: tuple[Notice, ...] = ()


class RankedColumns(dict[str, Any]):
    """Ready for `pandas.DataFrame` or `polars.DataFrame`."""

    notices: tuple[Notice, ...] = ()

    @classmethod
    def of(cls, found: Ranking, cuts: RankingSettings) -> "RankedColumns":
        parts = {"score": found.scores, "p": found.p, "fdr": found.fdr, "effect": found.effects}
        if found.intervals is not None:
            parts.update(zip(ENDS, found.intervals, strict=True))
        columns = cls(feature=list(found.names))
        columns.update((name, its.copy()) for name, its in parts.items() if its is not None)
        if found.comparisons:
            columns["comparison"] = list(found.comparisons)
        if found.fdr is not None:
            columns["hit"] = found.hits(cuts.fdr, cuts.least_effect)
        for group in found.groups:
            columns[f"mean {group.name}"] = group.means.copy()
            columns[f"n {group.name}"] = group.counts.copy()
        for pair in found.pairs:
            columns[f"effect {pair.contrast}"] = pair.effects.copy()
            columns[f"fdr {pair.contrast}"] = pair.fdr.copy()
        return columns

    def __missing__(self, name: str) -> Floats:
        """The interval is two columns, since a table of pairs could not be written as CSV."""
        if name != "effect_interval":
            raise KeyError(name)
        return np.column_stack([self[end] for end in ENDS])


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """Each list is made when it is first asked for: there may be a million samples."""

    found: Predictions
    verified: Verification
    evaluation: Scores | None  # If the new samples have outcomes.
    traced: Callable[[tuple[int, ...]], list[Pushes]]

    def pushes(self, *lines: int) -> list[dict[str, Any]]:
        """Which features pushed the prediction of these samples, from 0, or else of all."""
        return list(map(push_fields, self.traced(lines or tuple(range(len(self.found.samples))))))

    @cached_property
    def samples(self) -> list[str]:
        return list(self.found.samples)

    @cached_property
    def predicted(self) -> list[str] | list[float]:
        found = self.found
        return shown.predicted_classes(found) if found.classes else found.answers.predicted.tolist()

    @cached_property
    def scores(self) -> dict[str, Floats]:
        """By class."""
        return dict(zip(self.found.classes, self.found.scores.T.copy(), strict=False))

    @cached_property
    def unlike(self) -> list[str]:
        """Why each sample is unlike those in training; "" if it is not."""
        return shown.marks(self.found)

    @cached_property
    def table(self) -> dict[str, Any]:
        return as_columns(shown.prediction_table(self.found, self.verified))

    @property
    def direction(self) -> str | None:
        """Whether a marker's "higher" or "lower" values are positive."""
        return self.found.answers.direction

    @property
    def notices(self) -> tuple[Notice, ...]:
        return tuple(shown.notices(self.found, self.verified))

    def __repr__(self) -> str:
        lines = [shown.provenance(self.found), shown.summary(self.found)]
        if judged := self.verified.assessment:
            lines.append(shown.score_text(judged))
        return "\n".join([*lines, *(f"Note: {notice.text}" for notice in self.notices)])

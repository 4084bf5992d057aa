"""Ranking features, and the rule that picks some for the models."""

from dataclasses import dataclass

from mlstudio.core.evaluation.selection import PANEL, SEARCHES, Selection, parse_selection
from mlstudio.core.parameters import Flag, Number
from mlstudio.core.settings import MOST, Option, Scope, Typing, check_among, of_parameter, setting
from mlstudio.core.statistics.filters import FILTERS
from mlstudio.core.statistics.ranked import SIGNIFICANT


@dataclass(frozen=True)
class RankingSettings:
    # The key of a filter; None for the usual one.
    score: str | None = setting(None, among=(None, *FILTERS))
    top: int = setting(20, within=(1, MOST))
    search: Selection = Selection(PANEL, 10)  # The one being looked at.
    # What the models use; None for every feature.
    selection: Selection | None = setting(
        None,
        Scope.FIT,
        option=Option(
            "select",
            "SCORE:N",
            "keep N features in each fold: panel:10, or the top by a score, anova:20",
            lambda given: parse_selection(given) if given else None,
            lambda rule: rule and f"{rule.method}:{rule.count}",
            method="with_model",
        ),
    )
    # The class that the positive one is set against, or "" for the rest. None tests all at once.
    against: str | None = None
    first: str | None = None  # In place of the positive class, which the models keep.
    trend: bool = of_parameter(Flag(
        "trend", "Trend", default=False,
        help="Tests for a steady rise or fall over the classes, in their order.",
    ))  # fmt: skip
    # None: the visits, where the study is a before-and-after trial.
    interaction: str | None = setting(
        None,
        option=Option(
            "interaction",
            "COL",
            "test whether the effect depends on this, or none",
            form=Typing.COLUMN,
        ),
    )
    # Without it, the usual test is Welch's or ANOVA, as it was for projects of format 1.
    moderated: bool = True
    fdr: float = of_parameter(Number(
        "fdr", "FDR", default=SIGNIFICANT, low=1e-300, high=1,
        help="A hit has a false discovery rate under this.",
    ))  # fmt: skip
    least_effect: float = of_parameter(Number(
        "least_effect", "Least effect", default=0, low=0, high=1e12,
        help="A hit has an effect of at least this, up or down.",
    ))  # fmt: skip
    plot: str = setting("volcano", among=("volcano", "ma"))

    def check(self) -> None:
        check_among("method", self.search.method, SEARCHES)

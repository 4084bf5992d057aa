"""The comparisons that a study allows, as the options of one chooser."""

from typing import NamedTuple

from mlstudio.core.outcome import Outcome
from mlstudio.core.statistics.question import MOST_LEVELS, REST
from mlstudio.project.ranking import RankingSettings


class Compared(NamedTuple):
    """Those of the ranking's settings that say what is compared."""

    first: str | None = None
    against: str | None = None
    trend: bool = False
    interaction: str | None = None


def comparisons(
    outcome: Outcome | None, factors: tuple[str, ...], settings: RankingSettings, second: str
) -> tuple[list[tuple[Compared, str]], Compared]:
    """Also returns the one that is in force, whose `second` factor may have been a guess."""
    classes = outcome.classes if outcome else ()
    titles = {Compared(): "The outcome"}
    chosen = Compared()
    if outcome and len(classes) == 2:
        titles[chosen] = f"{classes[outcome.positive]} against {classes[1 - outcome.positive]}"
    elif outcome and classes:
        titles[chosen] = "All classes"
        if outcome.ordered or settings.trend:
            titles[Compared(trend=True)] = f"Trend from {classes[0]} to {classes[-1]}"
        positive = classes[outcome.positive]
        first = settings.first if settings.first in classes else positive
        for own in dict.fromkeys((positive, first, *classes[:MOST_LEVELS])):
            for other in (REST, *(name for name in classes if name != own)):
                titles[Compared(own, other)] = f"{own} against {other or 'the rest'}"
        against = REST if settings.against is None and second else settings.against
        wanted = Compared(trend=True) if settings.trend else Compared(first, against)
        chosen = wanted if wanted in titles else chosen
    options = list(titles.items())
    if len(classes) < 3 or chosen != Compared():
        names = filter(None, dict.fromkeys((*factors, second)))
        after = list(titles).index(chosen) + 1
        options[after:after] = [
            (chosen._replace(interaction=name), f"Depends on {name}? {titles[chosen]}")
            for name in names
        ]
        if second or settings.interaction == "":  # Leaving it to the guess would bring it back.
            options[after - 1] = chosen._replace(interaction=""), titles[chosen]
            chosen = chosen._replace(interaction=second)
    return options, chosen

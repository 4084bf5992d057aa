"""The ranking as a volcano plot and a table, and a search's error path."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, cast

import numpy as np

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.evaluation.search import Search
from mlstudio.core.messages import counted
from mlstudio.core.statistics.effects import (
    CORRELATION,
    DIFFERENCE,
    FOLD_CHANGE,
    HAZARD_RATIO,
    INTERACTION,
    SLOPE,
    STANDARDISED,
)
from mlstudio.core.statistics.filters import FILTERS
from mlstudio.core.statistics.ranked import Ranking
from mlstudio.figures.extent import padded
from mlstudio.figures.lettering import Lettering
from mlstudio.figures.marks import Axis, Figure, Key, Labels, Lines, Points, ReferenceLine
from mlstudio.figures.palette import ACCENT, DIVERGING, INK, MUTED, UNKNOWN, Style, class_style
from mlstudio.figures.raster import MOST_MARKERS, pixel_of
from mlstudio.figures.result_table import Column, ResultTable
from mlstudio.project.ranking import RankingSettings
from mlstudio.readers.loaded import Work

_LABELLED, _WIDEST_LABEL = 12, 22  # Letters. A longer name gets a second line.
_ALWAYS_DRAWN = 3_000  # The best features, however crowded.
_FINEST_GRID = 2_048
FDR_LINE, EFFECT_LINE = "fdr", "effect"  # The names of the cut-offs, which can be dragged.
_USUAL_FDRS, _USUAL_EFFECTS = (0.001, 0.01, 0.05, 0.1, 0.25), (0.5, 0.585, 1, 1.5, 2)
_EFFECTS = {
    FOLD_CHANGE: "1 is twice as much in the class named first, and −1 is half as much.",
    SLOPE: "1 is a doubling with each unit of the outcome, or with each step between classes.",
    INTERACTION: "How much larger the effect is under one level of the second factor.",
    DIFFERENCE: "The class named first minus the other. Of 0/1 calls, the difference in share.",
    STANDARDISED: "The class named first minus the other, in standard deviations of the feature.",
    CORRELATION: "From −1 to 1: how closely the feature follows the outcome.",
    HAZARD_RATIO: "What one more unit of the feature multiplies the hazard of the event by.",
}


def ranking_table(ranking: Ranking, score_title: str = "Score", brief: bool = False) -> ResultTable:
    """A `brief` one fits a page: it lacks the groups' means and the pairs."""
    columns = [Column("Feature", ranking.names)]
    if ranking.effects is not None:
        title = ranking.effect_title
        lacked = [] if ranking.only is None else np.flatnonzero(ranking.only).tolist()
        reasons = {line: ranking.comparisons[line] for line in lacked}
        columns.append(Column(title, ranking.effects, _EFFECTS[title], reasons=reasons))
    if ranking.p is not None and ranking.fdr is not None:
        chance = (
            "The chance of a score this high if the feature had nothing to do with the outcome."
        )
        false = "The expected share of false findings among the features down to this one."
        columns += [
            Column("p", ranking.p, chance, format=".2g"),
            Column("FDR", ranking.fdr, false, format=".2g"),
        ]
    if ranking.intervals is not None:
        ends = zip(("95% low", "95% high"), ranking.intervals, strict=True)
        columns += [Column(*end, "An end of the effect’s 95% confidence interval.") for end in ends]
    meaning = f"{ranking.test}. {FILTERS[ranking.key].help}"
    columns.append(Column(score_title, ranking.scores, meaning, format=".4g"))
    if len(set(ranking.comparisons)) > brief:  # On a page, the figure above names a single one.
        columns.append(Column("Comparison", ranking.comparisons, "What this line compares."))
    return ResultTable((*columns, *(() if brief else _details(ranking))))


def _details(ranking: Ranking) -> Iterator[Column]:
    for group in ranking.groups:
        scale = "On the scale of the test, and not adjusted."
        yield Column(f"Mean, {group.name}", group.means, scale, format=".4g")
    for group in ranking.groups:
        yield Column(
            f"n, {group.name}", group.counts, "Independent observations with a measured value."
        )
    for pair in ranking.pairs:
        yield Column(pair.contrast, pair.effects, f"{ranking.effect_title}, from the same model.")
        after = "Of this pair, and never below that of all classes."
        yield Column(f"FDR, {pair.contrast}", pair.fdr, after, format=".2g")


def summary(ranking: Ranking, cuts: RankingSettings | None = None) -> str:
    count, cuts = counted(int(ranking.tested.sum()), "feature"), cuts or RankingSettings()
    if ranking.fdr is None:
        return f"{ranking.test} of {count}."
    hits = int(ranking.hits(cuts.fdr, cuts.least_effect).sum())
    size = f", with an effect of {cuts.least_effect:g} or more" if cuts.least_effect else ""
    return f"{ranking.test}: {hits:,} of {count} at an FDR under {100 * cuts.fdr:.3g}%{size}."


class Volcano:
    """Effect against significance, or against the average (an MA plot).

    For a score with no effect, it is score against rank.
    """

    def __init__(self, ranking: Ranking, plot: str = "volcano") -> None:
        self.ranking, self.plot, self.is_ma = ranking, plot, plot == "ma" and has_ma(ranking)
        self._shifts = _placed(ranking)
        self.x, self.y = self._shifts, ranking.scores
        if self.is_ma and ranking.averages is not None:
            self.x, self.y = ranking.averages, self._shifts
        elif ranking.p is not None:
            self.y = -np.log10(ranking.p.clip(1e-300))
        self._drawn = ~np.isnan(self.x + self.y)
        self._stand_ins = _stand_ins(self.x, self.y, np.flatnonzero(self._drawn))
        self.lines = np.unique(self._stand_ins[self._drawn])  # Each marker's place in the ranking.
        self._names = [ranking.names[line] for line in self.lines.tolist()]
        self._places = self.x[self.lines], self.y[self.lines]

    def picked(self, markers: Ints) -> Ints:
        """Places in the ranking. A lasso also takes the features that its markers hide."""
        lines = self.lines[markers]
        return np.flatnonzero(np.isin(self._stand_ins, lines)) if len(lines) > 1 else lines

    def dragged(self, name: str, x: float, y: float) -> dict[str, float]:
        """The setting that a cut-off comes to when its line is dragged there."""
        if name == EFFECT_LINE:
            size = abs(y if self.is_ma else x)
            is_none = size < 0.01 * np.nanmax(abs(self._shifts))
            return {"least_effect": 0 if is_none else _snapped(size, _USUAL_EFFECTS, 0.06)}
        share = max(1, np.count_nonzero(self.y >= y)) / self.ranking.tested.sum()
        return {"fdr": _snapped(float(np.clip(10.0**-y / share, 1e-300, 1)), _USUAL_FDRS, 0.25)}

    def lists(self, cuts: RankingSettings) -> dict[str, Bools]:
        """The hits, each kind of them, and the background that an enrichment test needs."""
        kinds, titles = self._kinds(cuts), _titles(self.ranking)
        each = {title: kinds == at for at, title in enumerate(titles, 1)}
        hits = self.ranking.hits(cuts.fdr, cuts.least_effect)
        return {"All hits": hits, **each, "Background: all that were tested": self.ranking.tested}

    def _kinds(self, cuts: RankingSettings) -> Ints:
        """0 for a feature that is no hit, which is drawn beneath the others."""
        ranking = self.ranking
        kinds = self._shifts < 0 if ranking.highest is None else ranking.highest
        is_hit = ranking.hits(cuts.fdr, cuts.least_effect) & ~np.isnan(self._shifts)
        return np.where(is_hit, kinds + 1, 0)

    def figure(self, selected: Ints, cuts: RankingSettings | None = None) -> Figure:
        ranking, cuts = self.ranking, cuts or RankingSettings()
        selected, kinds = selected[self._drawn[selected]][:_ALWAYS_DRAWN], self._kinds(cuts)
        best = self.lines[kinds[self.lines] > 0] if kinds.any() else self.lines
        only = np.zeros(len(kinds), bool) if ranking.only is None else ranking.only != 0
        styles = tuple(
            replace(s, hollow=hollow) for s in self._styles() for hollow in (False, True)
        )
        groups, size = (2 * kinds + only)[self.lines], 7 if len(self.lines) < 300 else 4.5
        lines, caption = self._cut_offs(cuts), summary(ranking, cuts)
        if ranking.effects is not None and np.isnan(ranking.effects[only & self._drawn]).any():
            caption += " Features that a class lacks have no fold change, and stand at the edge."
        return Figure(
            (
                Points(
                    *self._places, styles, groups, size=size, names=self._names, name="features"
                ),
                *lines,
                Points(self.x[selected], self.y[selected], (Style(INK, hollow=True),), size=11),
                self._labels((selected if len(selected) else best)[:_LABELLED], lines),
            ),
            *map(Axis, self._axis_labels()),
            legend=tuple(self._legend(kinds, only, cuts)),
            caption=caption,
            hint="Drag a dashed line to move its cut-off." if lines else "",
            subject=ranking,
        )

    def _labels(self, named: Ints, lines: Sequence[ReferenceLine]) -> Labels:
        """Clear of the markers and of the cut-offs."""
        clear_of = self._places
        for line in lines:
            along = np.linspace(*padded(clear_of[line.axis == "x"]), 100)
            more = (along, np.full(100, line.position))[:: 1 if line.axis == "y" else -1]
            clear_of = np.r_[clear_of[0], more[0]], np.r_[clear_of[1], more[1]]
        wrapped, names = Lettering(1, 1, len).wrapped, self.ranking.names
        texts = ["\n".join(wrapped(names[line], _WIDEST_LABEL, 2)) for line in named]
        return Labels(self.x[named], self.y[named], texts, scale=0.85, clear_of=clear_of)

    def _axis_labels(self) -> tuple[str, str]:
        ranking = self.ranking
        effect = f"{ranking.effect_title}, {ranking.contrast}" if ranking.uses_outcome else "Rank"
        if ranking.effect_title == HAZARD_RATIO:
            effect = "log2 hazard ratio per SD"
        if self.is_ma:
            return "Average over all samples", effect
        return effect, ranking.test if ranking.p is None else "−log10 p"

    def _styles(self) -> tuple[Style, ...]:
        if self.ranking.fdr is None:
            return (Style(ACCENT),)
        by_class = map(class_style, range(len(self.ranking.classes)))
        return Style(UNKNOWN), *(tuple(by_class) or (Style(DIVERGING[-1]), Style(DIVERGING[0])))

    def _cut_offs(self, cuts: RankingSettings) -> list[ReferenceLine]:
        ranking, least = self.ranking, cuts.least_effect
        if ranking.fdr is None or not len(self.lines):
            return []
        axis: Literal["x", "y"] = "y" if self.is_ma else "x"
        places = {least} if ranking.classes else {-least, least}
        lines = [ReferenceLine(axis, at, name=EFFECT_LINE, draggable=True) for at in sorted(places)]
        if self.is_ma:
            return lines
        # Benjamini and Hochberg's cut, which can lie far below the last significant point.
        share = max(1, ranking.hits(cuts.fdr).sum()) / ranking.tested.sum()
        height = float(-np.log10(cuts.fdr * share))
        return [ReferenceLine("y", height, name=FDR_LINE, draggable=True), *lines]

    def _legend(self, kinds: Ints, only: Bools, cuts: RankingSettings) -> Iterator[Key]:
        if self.ranking.fdr is None:
            return
        titles, (plain, *styles) = _titles(self.ranking), self._styles()
        rest, *counts = np.bincount(kinds[self._drawn], minlength=len(titles) + 1)
        for title, count, style in zip(titles, counts, styles, strict=True):
            if count or not self.ranking.classes:
                yield Key(f"{title} ({count:,})", style)
        yield Key(f"{'Others' if cuts.least_effect else 'Not significant'} ({rest:,})", plain)
        if count := np.count_nonzero(only & self._drawn):
            yield Key(f"Absent from a class ({count:,})", Style(MUTED, hollow=True))
        size = f", effect {cuts.least_effect:g}" if cuts.least_effect else ""
        yield Key(f"FDR {100 * cuts.fdr:.3g}%{size}", Style(MUTED), "dashes")


def has_ma(ranking: Ranking) -> bool:
    """Averages compare only among many features of one kind."""
    is_relative = ranking.effect_title in (CORRELATION, STANDARDISED)
    return ranking.averages is not None and len(ranking.names) >= 20 and not is_relative


def _titles(ranking: Ranking) -> tuple[str, ...]:
    if ranking.effect_title == HAZARD_RATIO:
        return "Higher risk", "Lower risk"
    return tuple(f"Highest in {name}" for name in ranking.classes) or ("Higher", "Lower")


def _placed(ranking: Ranking) -> Floats:
    """The effects; and beyond them all, the features that have none because a class lacks them."""
    if (shifts := ranking.shifts) is None:
        return np.arange(1.0, len(ranking.names) + 1)
    if ranking.only is None or ranking.averages is None:
        return shifts
    lacked, placed = np.flatnonzero(np.isnan(shifts) & (ranking.only != 0)), shifts.copy()
    # Many share a p, so they are spread out by their level.
    out = 1.15 + 0.25 * np.argsort(np.argsort(ranking.averages[lacked])) / max(1, len(lacked))
    placed[lacked] = ranking.only[lacked] * out * np.fmax.reduce(abs(shifts), initial=1)
    return placed


def _stand_ins(x: Floats, y: Floats, lines: Ints) -> Ints:
    """The line that is drawn for each, or -1. Of very many, markers that others cover are spared.

    A density image would be quicker still, but would not look like the rest of the plot.
    """
    found, cells = np.full(len(x), -1), _FINEST_GRID
    found[lines] = lines
    crowd, count = lines[_ALWAYS_DRAWN:], len(lines)
    while count > MOST_MARKERS:
        places = pixel_of(x[crowd], y[crowd], (padded(x), padded(y)), (cells, cells))
        _, first, which = np.unique(places, return_index=True, return_inverse=True)
        found[crowd], count, cells = crowd[first][which], _ALWAYS_DRAWN + len(first), cells // 2
    return found


def _snapped(value: float, usual: Sequence[float], reach: float) -> float:
    nearest = min(usual, key=lambda each: abs(value / each - 1))
    return nearest if abs(value / nearest - 1) < reach else float(f"{value:.2g}")


def annotated(result: ResultTable, work: Work) -> ResultTable:
    """A table of named features, followed by their IDs and annotations."""
    if not (work.first_names or work.notes):
        return result
    ids = [work.first_name(name) for name in cast(Sequence[str], result.columns[0].values)]
    notes = {"ID in the file": ids}
    notes |= {title: [its.get(name, "") for name in ids] for title, its in work.notes.items()}
    more = (Column(title, cells) for title, cells in notes.items() if title not in result.titles)
    return ResultTable((*result.columns, *more))


def search_table(search: Search) -> ResultTable:
    meaning = "Cross-validated, with this feature and all those above it."
    return ResultTable(
        (
            Column("Features", np.arange(len(search.names)) + 1, "How many are in use."),
            Column("Feature", search.names),
            Column("Error", search.errors, meaning, format=".1%" if search.classes else ".4g"),
        )
    )


def error_path(search: Search) -> Figure:
    counts = np.arange(1.0, len(search.names) + 1)
    errors = search.errors * (100 if search.classes else 1)
    kept = (counts > search.kept).astype(int)
    styles = Style(ACCENT), Style(UNKNOWN)
    ticks: Sequence[float] = counts[:: len(counts) // 15 + 1].tolist()
    return Figure(
        (
            ReferenceLine("x", search.kept),
            Lines(counts, errors, UNKNOWN),
            Points(counts, errors, styles, kept, size=9, names=search.names, name="path"),
        ),
        Axis("Number of features", ticks=tuple((tick, f"{tick:.0f}") for tick in ticks)),
        Axis("Misclassified (%)" if search.classes else "Mean squared error"),
        legend=(Key("Kept", styles[0]), Key("Left out", styles[1])),
        caption=f"{search.learner} does best with {counted(search.kept, 'feature')}.",
        subject=search,
    )

"""One feature by group, as boxes with every sample and its tests; and the groups as a table."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.columns import group_means
from mlstudio.core.dataset import Grouping
from mlstudio.core.splits import renumbered
from mlstudio.core.statistics.groups import Characteristic, Characteristics, GroupTests, holm
from mlstudio.core.statistics.ranked import SIGNIFICANT, Ranking
from mlstudio.core.summaries import Box, box
from mlstudio.figures.extent import axis_span, padded
from mlstudio.figures.marks import Axis, Figure, Labels, Lines, Mark, Points, ReferenceLine
from mlstudio.figures.palette import FAINT, INK, MUTED, Style
from mlstudio.figures.result_table import Column, ResultTable
from mlstudio.figures.samples import PLAIN, Colouring

_HALF_WIDTH = 0.3
_GOLDEN_RATIO = 0.618033988749895
_MOST_BRACKETS, _MOST_JOINED = 6, 500


def by_group(
    values: Floats,
    label: str,
    rows: Ints,
    groups: Colouring,
    colouring: Colouring,
    split: Colouring = PLAIN,
    subjects: Grouping | None = None,
    tests: GroupTests | None = None,
    feature: str = "",
) -> Figure:
    """`groups` stand side by side within each level of `split`, and `colouring` styles samples."""
    (inner, titles), (outer, levels) = _codes(groups, len(rows)), _codes(split, len(rows))
    present, place = np.unique(outer * len(titles) + inner, return_inverse=True)
    cells = [(levels[at // len(titles)], titles[at % len(titles)]) for at in present.tolist()]
    # Subjects keep their spot in every group. It is evenly scattered, and the same every time.
    own = rows if subjects is None else subjects.codes
    x = place + (own * _GOLDEN_RATIO % 1 - 0.5) * _HALF_WIDTH * 1.5
    units = renumbered(own, place)
    first = np.unique(units, return_index=True)[1]
    means = group_means(values[:, None], units)[:, 0]
    marks: list[Mark] = [colouring.points(x, values, rows)]
    caption = "A box spans the middle half of its group; the thick line is the median."
    if subjects and len(first) < len(rows):
        marks = [
            replace(colouring.points(x, values, rows), opacity=0.35, size=5),
            Points(x[first], means, (Style(INK, hollow=True),), size=10),
        ]
        caption = (
            f"Rings are the means of each “{subjects.name}”, which boxes and n count. {caption}"
        )
    if subjects and subjects.count <= _MOST_JOINED and subjects.pairs(inner * 1.0):
        order = np.lexsort((place[first], own[first]))
        joined = np.flatnonzero(np.diff(renumbered(own, outer)[first[order]]) == 0)
        if len(ends := np.c_[order[joined], order[joined + 1]].ravel()):
            marks.append(
                Lines(x[first][ends], means[ends], MUTED, width=1, pairs=True, opacity=0.5)
            )
            caption += f" Lines join the samples of one “{subjects.name}”."
    names = []
    for at, (_, title) in enumerate(cells):
        found = box(means[place[first] == at])
        names.append(f"{title or 'all samples'} (n = {found.count if found else 0:,})")
        marks += _outline(found, at) if found else ()
    if tests and tests.groups:
        brackets, words = _told(tests, feature, {cell: at for at, cell in enumerate(cells)})
        marks += _brackets(brackets, padded(values, 0))
        caption = " ".join([*words, caption])
    if split.levels:
        marks += _headings([level for level, _ in cells], axis_span(Axis(), marks, "y"))
    return Figure(
        tuple(marks),
        Axis(names=tuple(names), zoomable=False),
        Axis(label),
        legend=colouring.legend,
        caption=caption,
    )


def _outline(found: Box, at: int) -> Iterator[Lines]:
    left, right = at - _HALF_WIDTH, at + _HALF_WIDTH
    lower, upper = found.lower_quartile, found.upper_quartile
    across = left, right, right, left, left, np.nan, at, at, np.nan, at, at
    up = lower, lower, upper, upper, lower, np.nan, found.low, lower, np.nan, upper, found.high
    yield Lines(np.array(across), np.array(up), INK, width=1.1)
    yield Lines((left, right), (found.median, found.median), INK, width=2.5)


def _codes(groups: Colouring, count: int) -> tuple[Ints, tuple[str, ...]]:
    if groups.groups is None or not groups.levels:
        return np.zeros(count, int), ("",)
    return groups.groups % (len(groups.levels) + 1), (*groups.levels, groups.rest)


def _headings(levels: list[str], span: tuple[float, float]) -> Iterator[Mark]:
    """Above all else, each level of the second factor over its boxes."""
    for level in dict.fromkeys(levels):
        left, count = levels.index(level) - 0.5, levels.count(level)
        yield Labels([left + count / 2], [span[1]], [level], bold=True)
        if left > 0:
            yield ReferenceLine("x", left, FAINT, dashed=False)


def _told(
    found: GroupTests, feature: str, places: dict[tuple[str, str], int]
) -> tuple[list[tuple[int, int, float]], list[str]]:
    """The pairs of boxes with their p, and the sentences on the tests."""
    pairs, words = [], []
    for level, ranking in found.within.items():
        if (line := _line(ranking, feature)) is None or ranking.p is None:
            continue
        whole = [((1, 0), ranking.p[line])] if len(found.groups) == 2 else []
        own = [(pair.sides, pair.p[line]) for pair in ranking.pairs] or whole
        for sides, p in own:
            ends = [places.get((level, found.groups[side]), -1) for side in sorted(sides)]
            if min(ends) >= 0 and not np.isnan(p):
                pairs.append((min(ends), max(ends), p))
        words = [
            f"{ranking.test_of_numbers}{' within each level' if level else _result(ranking, line)}."
        ]
    if found.interaction and (line := _line(found.interaction, feature)) is not None:
        words.append(f"Test of interaction{_result(found.interaction, line)}.")
    if len(pairs) > 1:
        adjusted = holm(np.array([p for *_, p in pairs]))
        pairs = [(*pair[:2], p) for pair, p in zip(pairs, adjusted, strict=True)]
        words.append(f"The p values of pairs are adjusted for {len(pairs)} comparisons (Holm).")
    if len(pairs) > _MOST_BRACKETS:
        pairs = sorted((p for p in pairs if p[2] < SIGNIFICANT), key=lambda pair: pair[2])
        pairs = pairs[:_MOST_BRACKETS]
        words.append(f"Those under {SIGNIFICANT} are shown, up to {_MOST_BRACKETS}.")
    words = words or ["This feature has too few values to be tested."]
    return pairs, [*words, *(notice.text for notice in found.notices)]


def _line(ranking: Ranking, feature: str) -> int | None:
    line = ranking.names.index(feature) if feature in ranking.names else None
    return line if line is not None and ranking.tested[line] else None


def _result(ranking: Ranking, line: int) -> str:
    assert ranking.p is not None
    assert ranking.fdr is not None
    count = int(ranking.tested.sum())
    among = f" (FDR {ranking.fdr[line]:.2g} among {count:,} features)" if count > 1 else ""
    return f": p = {ranking.p[line]:.2g}{among}"


def _brackets(pairs: list[tuple[int, int, float]], span: tuple[float, float]) -> Iterator[Mark]:
    """Above the data: short ones first, each on the lowest tier where it meets no other."""
    step, taken = 0.09 * (span[1] - span[0]), set[tuple[int, int]]()
    for left, right, p in sorted(pairs, key=lambda pair: (pair[1] - pair[0], pair[0])):
        gaps = range(left, right)
        tier = next(t for t in range(len(pairs)) if taken.isdisjoint((t, gap) for gap in gaps))
        taken.update((tier, gap) for gap in gaps)
        y, a, b = span[1] + step * (tier + 0.7), left + 0.03, right - 0.03
        # The last point stands alone, and makes room for the words.
        x, up = (a, a, b, b, np.nan, a), (y - step / 5, y, y, y - step / 5, np.nan, y + step / 2)
        yield Lines(np.array(x), np.array(up), INK, width=1)
        yield Labels([(a + b) / 2], [y], [f"p = {p:.2g}"], anchor=(0.5, 1), scale=0.9)


def characteristics_table(found: Characteristics) -> ResultTable:
    """As a clinical paper prints it."""
    lines = [each for line in found.lines for each in _lines_of(line, found.sizes)]
    names, *cells = zip(*(texts for texts, _ in lines), strict=True)
    counted = f"Each “{found.unit}” counts once." if found.unit else "Of the known values."
    sizes = zip(("All", *found.groups), found.sizes, cells, strict=True)
    columns = [
        Column("Characteristic", names),
        *(Column(f"{name} (n = {size:,})", own, counted) for name, size, own in sizes),
    ]
    if found.groups:
        p = np.array([line.p if line else np.nan for _, line in lines])
        columns += [
            Column("p", p, "Not corrected for the number of lines.", format=".2g"),
            Column("Test", [line.test if line else "" for _, line in lines]),
        ]
    return ResultTable(tuple(columns))


def _lines_of(
    line: Characteristic, sizes: Ints
) -> Iterator[tuple[tuple[str, ...], Characteristic | None]]:
    """Each line's cells, and the characteristic if its test belongs there."""
    if line.levels:
        yield (f"{line.name}, n (%)", *[""] * len(sizes)), line
        for level, counts in zip(line.levels, line.figures, strict=True):
            shares = zip(counts, counts / line.known.clip(1), strict=True)
            yield (f"{line.name}: {level}", *(f"{n:,} ({share:.1%})" for n, share in shares)), None
    else:
        # As many decimals as give the spread two digits or three.
        spread = line.figures[1, 0] if len(line.figures) == 2 else np.ptp(line.figures[1:, 0])
        decimals = int(np.clip(np.ceil(1.3 - np.log10(spread)), 0, 12)) if spread > 0 else 1
        texts = [
            ["–" if np.isnan(each) else f"{each:,.{decimals}f}" for each in own]
            for own in line.figures.T
        ]
        title, form = _FORMS[len(line.figures)]
        yield (f"{line.name}, {title}", *(form.format(*own) for own in texts)), line
    if (missing := sizes - line.known).any():
        yield (f"{line.name}: missing", *(f"{count:,}" for count in missing)), None


_FORMS = {2: ("mean (SD)", "{} ({})"), 3: ("median (IQR)", "{} ({} to {})")}

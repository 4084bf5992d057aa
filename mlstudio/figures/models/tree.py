"""A decision tree, drawn from its root down."""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.boundary.insights import Branches
from mlstudio.figures.marks import Axis, Figure, Labels, Lines, Mark, Points
from mlstudio.figures.models.boundary import Place
from mlstudio.figures.models.tables import branch_rules
from mlstudio.figures.palette import ACCENT, INK, MUTED, Colour, Style
from mlstudio.figures.samples import by_levels

BRANCHES = "branches"
_MOST_WITH_GAINS = 3  # Levels. In a deeper tree they would cover the questions; its table has them.
_UNIT = re.compile(r" \([^()]*\)(?= [≤>] )")  # The axes of the regions give it.


def drawn_tree(tree: Branches, classes: Sequence[str], current: int | None = None) -> Figure:
    """The leaves stand evenly spaced, and `current` is ringed. Words show where they fit."""
    branches, ways = tree.branches, _ways(tree)
    x, y = _places(tree, ways)
    leaves = [at for at, own in enumerate(ways) if not own]
    colouring = by_levels("", np.array([branch.winner for branch in branches]), classes)
    names = [
        f"{rule}\n{classes[branch.winner]}: {branch.right:,} of {branch.count:,}"
        f"\nEntropy {branch.entropy:.2f} bits"
        for rule, branch in zip(branch_rules(tree), branches, strict=True)
    ]
    counts = [f"{branches[at].right:,}/{branches[at].count:,}" for at in leaves]
    words = sorted(_words(tree, ways), key=lambda found: y[found[0]])
    forks = sorted(set(range(len(ways))) - set(leaves), key=lambda at: y[at])
    forks = forks if y.max() <= _MOST_WITH_GAINS else []
    gains = [f"entropy {branches[at].entropy:.2f}\ngain {branches[at].gain:.2f}" for at in forks]
    worded, questions = [at for at, _ in words], [text for _, text in words]

    def beside(at: list[int], texts: list[str], colour: Colour, anchor: Place) -> Labels:
        return Labels(x[at], y[at], texts, colour, anchor=anchor, scale=0.8, sparse=True)

    marks: list[Mark] = [
        _connections(ways, x, y),
        Points(x, y, colouring.styles, colouring.groups, size=8, names=names, name=BRANCHES),
        beside(forks, gains, MUTED, (0.5, -0.15)),
        beside(leaves, counts, MUTED, (0.5, -0.25)),
        beside(worded, questions, INK, (-0.06, 1.1)),
    ]
    if current is not None:
        ring = (Style(ACCENT, hollow=True),)
        marks.append(Points(x[[current]], y[[current]], ring, size=15, screen_only=True))
    return Figure(
        tuple(marks),
        Axis(span=(-0.6, len(leaves)), hidden=True),
        Axis(span=(-0.7, y.max() + 0.8), hidden=True, inverted=True),
        caption="Yes goes left. Under a leaf: samples right, of all that get there.",
        hint="Scroll to zoom.",
        subject=branches,
    )


def _ways(tree: Branches) -> list[list[int]]:
    ways: list[list[int]] = [[] for _ in tree.branches]
    for at, branch in enumerate(tree.branches):
        if branch.parent is not None:
            ways[branch.parent].append(at)
    return ways


def _places(tree: Branches, ways: list[list[int]]) -> tuple[Floats, Floats]:
    x, y = np.cumsum([not own for own in ways]) - 1.0, np.zeros(len(ways))
    for at, branch in enumerate(tree.branches):
        if branch.parent is not None:
            y[at] = y[branch.parent] + 1
    for at in reversed(range(len(ways))):
        if own := ways[at]:
            x[at] = (x[own[0]] + x[own[-1]]) / 2
    return x, y


def _connections(ways: list[list[int]], x: Floats, y: Floats) -> Lines:
    ends = []
    for at, own in enumerate(ways):
        if own:
            ends += [(x[own[0]], y[at]), (x[own[-1]], y[at])]
        for way in own:
            ends += [(x[way], y[at]), (x[way], y[way])]
    across, down = np.reshape(ends, (-1, 2)).T
    return Lines(across, down, MUTED, width=1, pairs=True)


def _words(tree: Branches, ways: list[list[int]]) -> list[tuple[int, str]]:
    """A two-way split asks its first condition. Of many ways, each says what sets it apart."""
    words: dict[int, str] = {}
    for at, own in enumerate(ways):
        conditions = [_UNIT.sub("", tree.branches[way].condition) for way in own]
        if len(own) > 2:
            columns = zip(*(condition.split(" ")[:-1] for condition in conditions), strict=False)
            asked = " ".join(same[0] for same in takewhile(lambda c: len(set(c)) == 1, columns))
            answers = (condition.removeprefix(asked).strip() for condition in conditions)
            words |= dict(zip(own, answers, strict=True))
        elif own:
            asked = conditions[0]
        else:
            continue
        words[at] = f"{words[at]}: {asked}" if at in words else asked
    return list(words.items())

"""What each kind of model can show of its workings, beyond its regions.

All of it is plain arrays, or models that need only NumPy, since the window reads it.
"""

from dataclasses import dataclass

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.boundary.plane import Dimension, Plane
from mlstudio.core.boundary.regions import NO_CLASS, Lattice, joined
from mlstudio.core.learners.bayes import ClassDensities
from mlstudio.core.learners.binary import REST, Problem, sides
from mlstudio.core.learners.kernels import Kernel
from mlstudio.core.learners.learner import Training
from mlstudio.core.learners.model import Classes
from mlstudio.core.learners.neighbours import Neighbours, nearest
from mlstudio.core.learners.network import Network
from mlstudio.core.learners.svm import Machines
from mlstudio.core.learners.trees import Cut, DecisionTree, Fork

_ON_THE_MARGIN = 0.01  # libsvm meets the margin only to within a tolerance.
MOST_UNITS = 8  # Drawn of a network's layer. More would be too small to read.
MASS_SHARES = (0.5, 0.9)
Columns = list[tuple[Dimension, int]]  # Of a model: each one's axis, and the level if it has any.


def among_all(problem: Problem, classes: Classes) -> Problem:
    """A problem in terms of all classes, not just those present."""
    one, other = (NO_CLASS if side == REST else int(classes.present[side]) for side in problem)
    return one, other


def shown_units(network: Network) -> list[Ints]:
    """For each layer, those with the strongest weights onwards."""
    layers = network.layers(network.weights)
    strengths = (np.abs(layer[:-1]).sum(axis=1) for layer in layers)
    outputs = np.arange(min(network.sizes[-1], MOST_UNITS))
    return [*(np.sort(np.argsort(-one)[:MOST_UNITS]) for one in strengths), outputs]


def unit_lines(network: Network, kept: Network, plane: Plane) -> Floats:
    """Where each shown unit of the first hidden layer switches on."""
    grid, first = Lattice.over(plane, 32), network.layers(network.weights)[0]
    sums = network.signals([first], plane.prepared(grid.places()))[-1]
    return joined([grid.contours(sums[:, unit], 0) for unit in shown_units(kept)[1]])


@dataclass(frozen=True, eq=False)
class Margins:
    kernel: Kernel
    lines: tuple[tuple[int, Floats], ...]  # Each margin, with the class whose side it is on.
    support: Floats  # The places of the support vectors that lie on a margin.
    violators: Floats  # And of those inside it or beyond.
    width: float  # NaN for several machines at once.

    @classmethod
    def of(
        cls,
        model: Machines,
        training: Training,
        places: Floats,
        grid: Lattice,
        on_grid: Floats,
        shown: int | None,
    ) -> "Margins":
        machines = range(len(model.problems)) if shown is None else [shown]
        side = np.column_stack([sides(training.codes, model.problems[at]) for at in machines])
        used = model.expansion.weights[:, machines] != 0
        reached = side[model.support] * model.margins(model.expansion.vectors)[:, machines]
        inside = (used & (reached < 1 - _ON_THE_MARGIN)).any(axis=1)
        lines = []
        for at in machines if shown is not None or model.one_each else ():
            own, other = among_all(model.problems[at], model.classes)
            lines.append((own, grid.contours(on_grid[:, at], 1)))
            if shown is not None:
                lines.append((other, grid.contours(on_grid[:, at], -1)))
        vectors = places[model.support]
        width = np.nan if shown is None else model.margin_width(shown)
        on_margin = vectors[used.any(axis=1) & ~inside]
        return cls(model.expansion.kernel, tuple(lines), on_margin, vectors[inside], width)


@dataclass(frozen=True, eq=False)
class Densities:
    classes: Ints
    outlines: tuple[Floats, ...]  # Around MASS_SHARES of each class's density.
    log_joint: Floats  # Grid points by classes: density times prior.
    priors: Floats

    @classmethod
    def of(cls, model: ClassDensities, grid: Lattice, log_densities: Floats) -> "Densities":
        outlines = []
        for own in log_densities.T:
            descending = np.sort(own)[::-1]
            mass = np.cumsum(np.exp(descending - descending[0]))
            levels = descending[np.searchsorted(mass, np.multiply(MASS_SHARES, mass[-1]))]
            outlines.append(grid.contours(own, *levels))
        log_joint = log_densities + np.log(model.priors)
        return cls(model.classes.present, tuple(outlines), log_joint, model.priors)


@dataclass(frozen=True, eq=False)
class Projection:
    """The samples of one problem along the direction across its boundary, which is at 0."""

    problem: Problem
    values: Floats
    classes: Ints
    log_odds: bool


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    model: Neighbours
    places: Floats

    def around(self, plane: Plane, x: float, y: float) -> Floats:
        """The places of the neighbours of a place."""
        probe, values = plane.prepared(np.array([[x, y]])), self.model.values
        return self.places[
            nearest(self.model.training.x, probe, values["k"], values["distance"])[1][0]
        ]


@dataclass(frozen=True)
class Branch:
    parent: int | None
    condition: str
    winner: int
    right: int  # Training samples of the winning class.
    count: int
    end: int  # The branches from this one up to `end` are its subtree.
    entropy: float  # Of the classes that get here, in bits.
    gain: float  # By how much its question lowers that (Quinlan 1986); NaN at a leaf.


@dataclass(frozen=True, eq=False)
class Branches:
    branches: tuple[Branch, ...]
    ends: Ints  # The branch at which each grid point comes to rest.

    @classmethod
    def of(cls, tree: DecisionTree, columns: Columns, x: Floats) -> "Branches":
        reached: dict[int, tuple[int | None, str]] = {0: (None, "All samples")}
        for at, node in enumerate(tree.nodes):
            conditions = _conditions(node.question, columns) if node.question else ()
            reached |= {
                child: (at, text) for child, text in zip(node.children, conditions, strict=True)
            }
        branches: dict[int, Branch] = {}
        for at, node in reversed(list(enumerate(tree.nodes))):
            end = branches[node.children[-1]].end if node.children else at + 1
            winner, counts = int(tree.classes.present[node.counts.argmax()]), node.counts
            shares = counts[counts > 0] / counts.sum()
            below = [branches[way] for way in node.children]
            entropy = float(shares @ np.log2(1 / shares))
            left = sum(one.count * one.entropy for one in below) / counts.sum() if below else np.nan
            sizes = int(counts.max()), int(counts.sum())
            branches[at] = Branch(*reached[at], winner, *sizes, end, entropy, entropy - left)
        return cls(tuple(reversed(branches.values())), tree.ends(x).astype(np.int16))


def _conditions(question: Cut | Fork, columns: Columns) -> list[str]:
    """The words on each of a question's ways, in the axes' own units."""
    if isinstance(question, Fork):
        return [_conditions(level, columns)[1] for level in question.levels]
    dimension, level = columns[question.column]
    name = dimension.short_label
    if dimension.levels:
        return [f"{name} {verb} {dimension.levels[level]}" for verb in ("is not", "is")]
    value = dimension.text(question.threshold * dimension.unit + dimension.centre)
    return [f"{name} {sign} {value}" for sign in "≤>"]

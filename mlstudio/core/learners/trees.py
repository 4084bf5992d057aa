"""Single decision trees: ID3 with many-way splits, and binary trees."""

from dataclasses import dataclass, replace

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.learners.learner import Learner, Limit, Training, Values
from mlstudio.core.learners.model import Answer, Classes, Model, fitted
from mlstudio.core.outcome import Task
from mlstudio.core.parameters import Choice, Number


@dataclass(frozen=True)
class Cut:
    """Two ways: up to the threshold, and above it."""

    column: int
    threshold: float

    def ways(self, x: Floats, rows: Ints) -> Ints:
        return (x[rows, self.column] > self.threshold).astype(int)


@dataclass(frozen=True)
class Fork:
    """A way for each of some levels of a category. Other samples stop here."""

    levels: tuple[Cut, ...]  # Each level's indicator, and the value above which it is on.

    def ways(self, x: Floats, rows: Ints) -> Ints:
        return sum(
            ((way + 1) * level.ways(x, rows) for way, level in enumerate(self.levels)),
            start=np.full(len(rows), -1),
        )


@dataclass(frozen=True, eq=False)
class Node:
    counts: Floats  # Training samples of each class present.
    question: Cut | Fork | None = None
    children: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class DecisionTree(Model):
    classes: Classes
    nodes: tuple[Node, ...]  # Depth first, so that a subtree is a run of positions.

    def ends(self, x: Floats) -> Ints:
        """The node at which each sample comes to rest."""
        ends, waiting = np.zeros(len(x), int), [(0, np.arange(len(x)))]
        while waiting:
            position, rows = waiting.pop()
            ends[rows], node = position, self.nodes[position]
            if node.question and len(rows):
                ways = node.question.ways(x, rows)
                waiting += [(child, rows[ways == way]) for way, child in enumerate(node.children)]
        return ends

    def decide(self, x: Floats) -> Answer:
        counts = np.array([node.counts for node in self.nodes])
        shares = counts / counts.sum(axis=1, keepdims=True)
        return self.classes.answer(shares[self.ends(x)], 0)


def _fit_binary(training: Training, values: Values) -> DecisionTree:
    from sklearn.tree import DecisionTreeClassifier

    solver = DecisionTreeClassifier(
        criterion=values["criterion"],
        max_depth=values["depth"],
        min_samples_leaf=values["leaf"],
        random_state=training.seed,
    )
    grown = fitted(solver, training.x, training.codes).tree_
    counts = (grown.value[:, 0] * grown.n_node_samples[:, None]).round()
    parts = (grown.feature, grown.threshold, grown.children_left, grown.children_right)
    nodes = (
        Node(own, Cut(column, threshold), (left, right)) if left > 0 else Node(own)
        for own, column, threshold, left, right in zip(
            counts, *(part.tolist() for part in parts), strict=True
        )
    )
    return DecisionTree(training.classes, tuple(nodes))


class _ID3:
    """Grows by information gain about the class: the question that leaves the least entropy."""

    def __init__(self, training: Training, values: Values) -> None:
        self.x, self.codes, self.count = training.x, training.codes, len(training.classes)
        self.depth, self.leaf = values["depth"], values["leaf"]
        middles = (self.x.min(axis=0) + self.x.max(axis=0)) / 2
        many = [category for category in training.categories if len(category) > 1]
        self.categories = [[Cut(at, float(middles[at])) for at in category] for category in many]
        self.numeric = np.setdiff1d(np.arange(self.x.shape[1]), [at for c in many for at in c])
        sizes = np.arange(len(self.x) + 1)
        self.n_log_n = sizes * np.log2(sizes.clip(1))
        self.nodes: list[Node] = []

    def grow(self, rows: Ints, depth: int = 0) -> int:
        position, counts = len(self.nodes), np.bincount(self.codes[rows], minlength=self.count)
        self.nodes.append(node := Node(counts.astype(float)))
        if depth == self.depth or counts.max() == len(rows) or len(rows) < 2 * self.leaf:
            return position
        step = max(1, 1_000_000 // len(rows))
        offers = [self._fork(rows, levels) for levels in self.categories]
        offers += [
            self._cut(rows, self.numeric[start : start + step])
            for start in range(0, len(self.numeric), step)
        ]
        left, question = min(offers, key=lambda offer: offer[0])
        if left < np.inf:
            ways = question.ways(self.x, rows)
            children = [self.grow(rows[ways == way], depth + 1) for way in range(ways.max() + 1)]
            self.nodes[position] = replace(node, question=question, children=tuple(children))
        return position

    def _fork(self, rows: Ints, levels: list[Cut]) -> tuple[float, Cut | Fork]:
        fork = Fork(tuple(level for level in levels if level.ways(self.x, rows).any()))
        cells = (fork.ways(self.x, rows) + 1) * self.count + self.codes[rows]
        table = np.bincount(cells, minlength=(len(levels) + 1) * self.count).reshape(-1, self.count)
        if (table[1:].sum(axis=1) >= self.leaf).sum() < 2:
            return np.inf, fork
        return self.n_log_n[table.sum(axis=1)].sum() - self.n_log_n[table].sum(), fork

    def _cut(self, rows: Ints, columns: Ints) -> tuple[float, Cut | Fork]:
        values = self.x.T[np.ix_(columns, rows)]
        order = values.argsort(axis=1)
        values, codes = np.take_along_axis(values, order, axis=1), self.codes[rows][order[:, :-1]]
        below = np.arange(1, len(rows))
        left = np.tile(self.n_log_n[below] + self.n_log_n[below[::-1]], (len(columns), 1))
        for code, total in zip(*np.unique(self.codes[rows], return_counts=True), strict=True):
            own = (codes == code).cumsum(axis=1)
            left -= self.n_log_n[own] + self.n_log_n[total - own]
        small = np.minimum(below, below[::-1]) < self.leaf
        left[(values[:, 1:] == values[:, :-1]) | small] = np.inf
        column, at = np.unravel_index(left.argmin(), left.shape)
        lower, upper = values[column, at : at + 2].tolist()
        middle = (lower + upper) / 2
        return left[column, at], Cut(int(columns[column]), middle if middle < upper else lower)


def _fit_id3(training: Training, values: Values) -> DecisionTree:
    grower = _ID3(training, values)
    grower.grow(np.arange(len(training.x)))
    return DecisionTree(training.classes, tuple(grower.nodes))


def depth_number(default: int | None, grid: tuple[int, ...] = ()) -> Number:
    return Number(
        "depth",
        "Depth",
        help="The most questions asked of one sample" + ("." if default else "; auto has no end."),
        automatic="unlimited",
        default=default,
        low=1,
        high=30,
        log=True,
        whole=True,
        grid=grid,
    )


def leaf_number(default: int) -> Number:
    return Number(
        "leaf",
        "Smallest leaf",
        help="A question must leave at least this many samples on each side.",
        advanced=True,
        default=default,
        low=1,
        high=100,
        log=True,
        whole=True,
    )


ID3 = Learner(
    key="id3",
    title="ID3 tree",
    summary="Asks the question that says most about the class, with a branch for each category.",
    task=Task.CLASSIFICATION,
    family="Trees",
    parameters=(depth_number(5, (5, 2, 3, 8)), leaf_number(2)),
    fit=_fit_id3,
    limit=Limit("a decision tree", samples=200_000),
    complexity="depth",
)

TREE = Learner(
    key="tree",
    title="Decision tree",
    summary="Asks a series of yes-or-no questions, each about one feature.",
    task=Task.CLASSIFICATION,
    family="Trees",
    parameters=(
        depth_number(5, (5, 2, 3, 8)),
        leaf_number(2),
        Choice(
            "criterion",
            "Purity",
            help="How the mix of classes that a question leaves is measured.",
            advanced=True,
            default="gini",
            options=(("gini", "Gini"), ("entropy", "Entropy")),
        ),
    ),
    fit=_fit_binary,
    complexity="depth",
)

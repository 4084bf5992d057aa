"""The dendrogram, with a cut line to drag and branches to click."""

from mlstudio.core.clustering.tree import Tree
from mlstudio.figures.clustering.dendrogram import branch_at, dendrogram
from mlstudio.figures.views.exploring import Shown
from mlstudio.gui.canvas.canvas import Canvas
from mlstudio.gui.canvas.gestures import Drag, Pick, Spot
from mlstudio.gui.panels.cluster.shown import choose_k, select
from mlstudio.gui.tasks.session import Session

_REACH_PIXELS = 6


class DendrogramView(Canvas):
    _shown: Shown
    _tree: Tree | None = None

    def __init__(self, session: Session) -> None:
        super().__init__(session, "dendrogram")
        self._names: tuple[str, ...] = ()
        self._height: float | None = None  # Where the hand left the line.
        self._merges: int | None = None
        self.dragged.connect(self._drag)
        self.clicked.connect(self._select_branch)
        self.picked.connect(self._select_leaves)

    def show_tree(self, shown: Shown, leaf_names: tuple[str, ...]) -> None:
        if shown.tree is not self._tree:
            self._height = None
        self._shown, self._tree, self._names, self._merges = shown, shown.tree, leaf_names, None
        self._draw()

    def show_merges(self, merges: int | None) -> None:
        if merges != self._merges:
            self._merges = merges
            self._draw()

    def _draw(self) -> None:
        if tree := self._tree:
            found, height = self._shown.clusters, self._height
            if height is None or tree.count_at(height) != found.k:
                height = tree.cut_height(found.k)
            members = self._shown.members
            self.show_figure(
                dendrogram(tree, members, self._names, found.labels, found.k, height, self._merges)
            )

    def _drag(self, drag: Drag) -> None:
        if self._tree and not drag.first:
            self._height = max(drag.y, 0)
            k = min(self._tree.count_at(self._height), self._shown.survey.distinct)
            choose_k(self._session, k, dragging=drag.dragging)
            self._draw()

    def _select_branch(self, spot: Spot) -> None:
        low, high = self.plot.main.view[1]
        reach = _REACH_PIXELS * (high - low) / self.plot.main.rect.height()
        tree = self._tree
        if tree and spot.y > reach and (leaves := branch_at(tree, spot.x, spot.y, reach)):
            select(self._session, self._shown.members, tree.order[leaves], add=True)

    def _select_leaves(self, pick: Pick) -> None:
        select(self._session, self._shown.members, pick.indices, add=pick.add)

"""The clustered points, and for an iterative method its run, half step by half step."""

from PySide6.QtWidgets import QWidget

from mlstudio.core.arrays import Floats
from mlstudio.core.clustering.history import RunHistory
from mlstudio.core.clustering.methods import Iterative
from mlstudio.figures.clustering.evidence import objective_curve
from mlstudio.figures.clustering.scatter import cluster_scatter, merge_scatter, step_scatter
from mlstudio.figures.films import clustering_film
from mlstudio.figures.marks import Figure
from mlstudio.figures.views.exploring import Shown
from mlstudio.gui.canvas.canvas import Canvas
from mlstudio.gui.canvas.gestures import Drag, Pick
from mlstudio.gui.documents.saving import export_animation
from mlstudio.gui.panel_parts.sketch import SketchBar
from mlstudio.gui.panels.cluster.player import JOIN, Player
from mlstudio.gui.panels.cluster.shown import change, select
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.widgets.controls import stack


class ScatterView(QWidget):
    """`player` and `curve` belong to it, but the panel finds places for them."""

    _shown: Shown

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.canvas, self.curve = Canvas(session, "clusters"), Canvas(session)
        self.player = Player(session, self._export)
        self._history: RunHistory | None = None
        self._run: tuple[object, ...] = ()
        self.sketch = SketchBar(session, "Cluster", self.canvas)
        self._held: Floats | None = None
        stack(self, self.canvas, grow=self.canvas, margin=0)
        self.player.moved.connect(self._draw)
        self.canvas.dragged.connect(self._drag)
        self.canvas.picked.connect(self._pick)
        session.lesson_turned.connect(self._start_over)

    @property
    def merges(self) -> int | None:
        """How many are shown, while a tree is being stepped through."""
        return self.player.frame if self._shown.tree and not self.player.finished else None

    def show_clusters(self, shown: Shown) -> None:
        self._shown, self._history, self._held = shown, shown.clusters.history, None
        if (run := (self._history, shown.tree, shown.clusters.k)) != self._run:
            self._run = run
            self._start_over()
        else:
            self._draw()

    def _start_over(self) -> None:
        if self._history:
            # Whoever placed the centroids wants to see what happens next.
            actions = [frame.action for frame in self._history.frames]
            self.player.load(actions, finished=not self._shown.settings.placed)
        elif self._run and (tree := self._shown.tree):
            self.player.load([JOIN] * (1 + tree.leaf_count - self._shown.clusters.k), finished=True)
        if self._run:
            self.player.moved.emit()

    def _show(self, figure: Figure) -> None:
        self.canvas.show_figure(self.sketch.steadied(figure))

    def _draw(self) -> None:
        shown, history, method = self._shown, self._history, self._shown.settings.method
        points = shown.survey, shown.members
        if not (history and isinstance(method, Iterative)):
            found = shown.clusters
            if shown.tree and self.merges is not None:
                self._show(merge_scatter(*points, shown.tree, found, self.merges))
            else:
                self._show(cluster_scatter(*points, found.labels, found.k))
            return
        frame, manhattan = self.player.frame, method.usual_distance == "manhattan"
        self._show(step_scatter(*points, history, frame, manhattan=manhattan, held=self._held))
        self.curve.show_figure(objective_curve(history, frame, method.objective))

    def _export(self) -> None:
        if self._run and (run := self._history or self._shown.tree):
            shown, manhattan = (
                self._shown,
                self._shown.settings.method.usual_distance == "manhattan",
            )
            given = shown.survey, run, shown.clusters, manhattan
            export_animation(self, self._session, clustering_film, *given)

    def _drag(self, drag: Drag) -> None:
        if self._history is None or not drag.name:
            return
        if drag.first:
            self.player.pause()
            self._held = None
        elif drag.dragging:
            self._held = self._history.frames[self.player.frame].centres.copy()
            self._held[drag.index] = drag.x, drag.y
            self._draw()
        elif self._held is not None:
            placed = tuple((x, y) for x, y in self._held.tolist())
            change(self._session, "Place the centroids", placed=placed)

    def _pick(self, pick: Pick) -> None:
        select(self._session, self._shown.members, pick.indices, add=pick.add)

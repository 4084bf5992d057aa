"""Lays out the Cluster dock, and keeps its parts in step with the project."""

from functools import partial
from itertools import count

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from mlstudio.analyses import clustering_steps as steps
from mlstudio.analyses import data, sketch_steps
from mlstudio.core.clustering.methods import METHODS, Hierarchical, Iterative
from mlstudio.core.parameters import Fixed
from mlstudio.figures.clustering.evidence import members
from mlstudio.figures.clustering.scatter import Members
from mlstudio.figures.views.exploring import Shown
from mlstudio.gui.canvas.export_buttons import table_export_button
from mlstudio.gui.panel_parts.remedies import remedies
from mlstudio.gui.panels.cluster.evidence import EvidenceTabs
from mlstudio.gui.panels.cluster.scatter_view import ScatterView
from mlstudio.gui.panels.cluster.shown import change, followed
from mlstudio.gui.panels.cluster.tree_view import DendrogramView
from mlstudio.gui.tasks.notices import NoticeList
from mlstudio.gui.tasks.result_view import ResultView
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Ask
from mlstudio.gui.widgets.controls import (
    Chooser,
    abreast,
    button,
    label,
    row,
    split,
    stack,
    stacked,
    tip,
    titled,
)
from mlstudio.gui.widgets.form import Form
from mlstudio.project.clustering import ClusteringSettings
from mlstudio.project.project import Project
from mlstudio.study.added import AddedColumn

_METHODS = tuple((key, method.title) for key, method in METHODS.items())
_ITEMS = ((False, "samples"), (True, "features"))


class ClusterPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.shown: Shown | None = None
        self._has_tree, self._sketched = False, object()
        self.scatter, self.tree = ScatterView(session), DendrogramView(session)
        self.evidence = EvidenceTabs(session)
        self.notices = NoticeList(lambda notice: remedies(session, notice), most=2)
        controls = self._controls()
        self.view = ResultView(session, self._body(), self._draw, followed)
        stack(self, controls, self.scatter.sketch, self.notices, self.view, grow=self.view)
        session.feature_selection_changed.connect(self.view.refresh)

    def _controls(self) -> QWidget:
        session = self._session
        self.method = Chooser(lambda key: change(session, "Change the method", method_key=key))
        self.items = Chooser(lambda on: change(session, "Change what is clustered", of_features=on))
        self.form = Form(self._set_values)
        help = "Add the finished clusters to the table, to colour by, compare with or export."
        self._keep = button("Keep as column", self._keep_column, help)
        items = titled("of", self.items, "Group the samples by their features, or the reverse.")
        settings = row(titled("Method", self.method), items, self.form, self.scatter.sketch.switch)
        self.export = table_export_button(session, "clusters", lambda: members(session.project))
        self.export.setFixedHeight(self._keep.sizeHint().height())
        controls = abreast(settings, self._keep, self.export, grow=settings)
        for part in (self._keep, self.export):
            controls.layout().setAlignment(part, Qt.AlignmentFlag.AlignTop)  # type: ignore[union-attr]
        return controls

    def _body(self) -> QWidget:
        help = "Leave this start, and show the one that ended lowest."
        self._best = button(
            "Best start", partial(change, self._session, "Follow the best start"), help
        )
        self.scatter.player.layout().addWidget(self._best)  # type: ignore[union-attr]
        self._ahead = label(look="muted")
        self.scatter.player.moved.connect(self._follow_player)
        self._judged = judged = stacked(self.evidence, self._ahead, grow=self.evidence)
        judged.setAccessibleName("Evidence")
        side = split({self.tree: 48, self.scatter.curve: 16, judged: 44}, downwards=True)
        self._whole = whole = split({self.scatter: 64, side: 36})
        return stacked(whole, self.scatter.player, grow=whole)

    def _draw(self, project: Project, ask: Ask) -> None:
        settings = project.clustering
        self._show_settings(settings)
        self.shown = None
        self._keep.setEnabled(False)
        self.notices.set_notices(self.notices.notices * self._session.dragging)
        self._judged.setVisible(not (playing := self.scatter.sketch.follow(project)))
        self.export.setEnabled(not playing)
        if playing:
            self._draw_sketch(project, ask)
            return
        shown = Shown.of(project, ask, self._session.feature_selection)
        loaded, roles = ask(data.table(project.data)), ask(data.roles(project.data))
        if shown.tree:
            self.tree.show_tree(shown, ask(steps.leaf_names(project)))
        self.shown = shown
        self._keep.setEnabled(not settings.of_features)
        if not self._session.dragging:  # A notice that came or went would move the cut line.
            self.notices.set_notices(shown.clusters.notices)
        self.scatter.show_clusters(shown)
        self._follow_player()
        has_groups = bool(steps.compared_column(project, loaded, roles))
        self.evidence.show_clusters(shown, has_groups=has_groups)

    def _draw_sketch(self, project: Project, ask: Ask) -> None:
        self.scatter.sketch.own = ask(sketch_steps.points(project))
        survey, found, tree = ask.live(sketch_steps.clustered(project))
        if self._session.dragging and found is self._sketched:
            return  # The last frame stands in, and is on show already.
        self._sketched, shown = found, Shown(project, survey, Members(), found, tree)
        if tree:
            self.tree.show_tree(shown, ("",) * tree.leaf_count)
        self.scatter.show_clusters(shown)

    def _show_settings(self, settings: ClusteringSettings) -> None:
        method = settings.method
        self.method.offer(_METHODS, method.key)
        self.method.setToolTip(tip(method.summary))
        self.items.offer(_ITEMS, settings.of_features)
        self.form.set_values(method.parameters, settings.fixed)
        self._best.setEnabled(settings != settings.afresh())
        if (has_tree := isinstance(method, Hierarchical)) != self._has_tree:
            self._whole.setSizes([4200, 5800] if has_tree else [6400, 3600])
        self._has_tree = has_tree
        self.tree.setVisible(has_tree)
        self._best.setVisible(not has_tree)
        merges = has_tree and method.key != "divisive"
        self.scatter.player.setVisible(isinstance(method, Iterative) or merges)
        for part in (self.scatter.curve, self._ahead):
            part.setVisible(isinstance(method, Iterative))

    def _follow_player(self) -> None:
        self.tree.show_merges(self.scatter.merges)
        self._ahead.setText("" if self.scatter.player.finished else "Above: the finished run.")

    def _set_values(self, text: str, fixed: Fixed, dragging: bool) -> None:
        change(self._session, text, dragging=dragging, fixed=fixed)

    def _keep_column(self) -> None:
        project = self._session.project
        loaded = self._session.result(data.table(project.data))
        if not (self.shown and loaded) or self.shown.members.rows is None:
            return
        found, stem = self.shown.clusters, f"{project.clustering.method.title} clusters"
        names = (stem if number == 1 else f"{stem} {number}" for number in count(1))
        name = next(name for name in names if name not in loaded.table)
        # Padded, because a column's levels are sorted by name.
        levels = [f"C{number + 1:0{len(str(found.k))}}" for number in range(found.k)]
        rows = loaded.work.in_file(self.shown.members.rows)
        column = AddedColumn.of(name, rows, found.labels, levels)
        self._session.edit("Keep the clusters", data=project.data.with_column(column))
        self._session.announced.emit(f"The clusters are now the column “{name}”.")

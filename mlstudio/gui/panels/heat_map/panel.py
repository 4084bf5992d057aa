"""Lays out the Heat map dock, and keeps it in step with the project."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from mlstudio.analyses import data
from mlstudio.analyses import heat_map_steps as steps
from mlstudio.core.clustering.heat_map import PARAMETERS
from mlstudio.core.messages import counted, prose
from mlstudio.core.parameters import Fixed
from mlstudio.figures.clustering.heat_map import heat_map_figure, method_text
from mlstudio.figures.clustering.tracks import tracks
from mlstudio.gui.panel_parts.batch_switch import BatchSwitch
from mlstudio.gui.panel_parts.remedies import remedies
from mlstudio.gui.panels.heat_map.map_view import DrawnMap, MapView
from mlstudio.gui.panels.heat_map.search import FeatureFinder
from mlstudio.gui.tasks.notices import NoticeList
from mlstudio.gui.tasks.result_view import ResultView
from mlstudio.gui.tasks.session import Remedy, Session
from mlstudio.gui.tasks.watcher import Ask, NothingToShow, fits_and
from mlstudio.gui.widgets.column_options import Options, column_options
from mlstudio.gui.widgets.controls import Chooser, button, named, row, stack
from mlstudio.gui.widgets.form import Form
from mlstudio.project.project import Project

_ALWAYS_NAMED = 40


class HeatMapPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._tracks: tuple[str, ...] = ()
        self._change = partial(session.change, "heat_map")
        self.map = MapView(session)
        self.batches = BatchSwitch(session)
        self.form = Form(self._set_values)
        self.track_chooser = Chooser(self._toggle_track, 8)
        self.search = FeatureFinder(self.map, self._add_features)
        self.notices = NoticeList(lambda notice: remedies(session, notice), most=2)
        self._drop = button(
            "", partial(self._change, "Remove added features", added=()), look="link"
        )
        help = "Zoom in until the features’ names can be read; the wheel zooms too."
        self._zoom = button("Zoom to names", partial(self.map.zoom_to_name, 1), help)
        help = "Pick a column to show it as a coloured bar above the map, or to take it away."
        named(self.track_chooser, "Annotate", help)
        follows = fits_and("heat_map", "ranking", "evaluation.resampling")
        self.view = ResultView(session, self.map, self._draw, follows)
        finding = self._zoom, self.search.box, self.search, self._drop
        tools = row(self.form, self.track_chooser, self.batches.box, *finding)
        stack(self, tools, self.notices, self.view, grow=self.view)
        session.feature_selection_changed.connect(self._follow_features)

    def _draw(self, project: Project, ask: Ask) -> None:
        settings, selected = project.heat_map, self._session.feature_selection
        self.form.set_values(PARAMETERS, settings.fixed)
        self._drop.setText(f"Remove {counted(len(settings.added), 'added feature')}")
        self._drop.setVisible(bool(settings.added))
        # Those of an earlier map must not stay while this one is awaited, or if it fails.
        self.notices.set_notices(self.notices.notices * self._session.dragging)
        loaded, roles = ask(data.table(project.data)), ask(data.roles(project.data))
        table, self._tracks = loaded.table, steps.track_columns(project, loaded, roles)
        self._offer_tracks(column_options(table, roles, "nothing")[1:])
        of_selected = settings.values["features"] == "selected"
        if of_selected and not selected:
            raise NothingToShow(
                "No features are selected. Pick some in the Features dock or in another heat map.",
                Remedy("Go to Features", lambda: self._session.dock_asked.emit("Features")),
            )
        self.batches.follow(project, ask)
        step = steps.ordered(project, selected, self._tracks)
        ask.soon(naming := steps.names(project, step))
        shown, names = ask(step), ask(naming)
        self.notices.set_notices(shown.notices)
        annotation = tracks(loaded, roles, self._tracks, shown.rows)
        figure = heat_map_figure(shown, names, annotation, settings.values["rows"])

        method = method_text(shown, settings.values, ask(data.measured(project.data)).preparation)
        caption = prose(figure.caption, method, *(each.text for each in shown.notices))
        self._zoom.setVisible(len(shown.names) > _ALWAYS_NAMED)
        drawn = DrawnMap(shown, names, table, annotation, figure, caption, not of_selected)
        self.map.show_map(drawn)
        self.search.search()

    def _offer_tracks(self, columns: Options) -> None:
        ticked = [(name, f"✓ {name}") for name in self._tracks]
        others = [option for option in columns if option[0] not in self._tracks]
        self.track_chooser.offer([("", "Annotate…"), *ticked, *others], "")

    def _follow_features(self) -> None:
        session = self._session
        if session.is_open and session.project.heat_map.values["features"] == "selected":
            self.view.refresh()

    def _set_values(self, text: str, fixed: Fixed, dragging: bool) -> None:
        self._change(text, dragging=dragging, fixed=fixed)

    def _toggle_track(self, column: str) -> None:
        if column:
            others = tuple(name for name in self._tracks if name != column)
            shown = others if column in self._tracks else (*others, column)
            self._change("Change the tracks", tracks=shown)

    def _add_features(self, names: Sequence[str]) -> None:
        self._change("Add features", added=(*self._session.project.heat_map.added, *names))

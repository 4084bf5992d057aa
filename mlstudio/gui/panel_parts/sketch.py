"""The tools of the playgrounds in Classify, Regress and Cluster."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mlstudio.core.boundary.plane import Plane
from mlstudio.core.boundary.playground import (
    DELETED,
    HELD_OUT_SHARE,
    NO_OUTCOME,
    brushed,
    sketched,
    sprayed,
)
from mlstudio.figures.marks import Figure
from mlstudio.gui.canvas.canvas import Canvas
from mlstudio.gui.canvas.gestures import Drag
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.widgets.controls import Switch, button, checkbox, label, row, stack
from mlstudio.project.project import Project

TOOLS = (
    ("move", "Move", "Drag a point."),
    ("add", "Add", "Click to add a point."),
    ("paint", "Paint", "Drag to spray points."),
    ("relabel", "Relabel", "Click or drag over points to give them the chosen class."),
    ("delete", "Delete", "Click or drag over points to remove them."),
)
SANDBOX = "A copy to play with. Nothing here changes your data or its scores."


class ToolBar(QWidget):
    """The controls that every playground has. A subclass lays them out."""

    tool_changed = Signal()

    def __init__(self, session: Session, tools: Sequence[tuple[str, str, str]]) -> None:
        super().__init__()
        self._session, self._tool = session, "move"
        self._set = partial(session.change, "model.playground")
        self.tools = Switch(tools, self._take)
        self.tools.set_value(self._tool)
        session.lesson_turned.connect(self.tools.buttons["move"].click)
        self.hold_out = checkbox(
            f"Hold out {HELD_OUT_SHARE:.0%}",
            session.setter("model.playground.hold_out", "Hold out points"),
            "Keep some points from the learner, draw them hollow, and score it on them.",
        )
        restore = partial(self._set, "Restore points", edits=())
        self._restore = button("Restore", restore, "Undo every edit.", "link")

    @property
    def moves(self) -> bool:
        return self._tool == "move"

    def _take(self, tool: str) -> None:
        self._tool = tool
        self.tool_changed.emit()

    def _stroke(self, points: Plane, label: int, drag: Drag) -> None:
        """Carry out the current tool, as one undo entry for the whole stroke."""
        edits = self._session.project.model.playground
        match self._tool:
            case "move" if not drag.first:
                edits = edits.moving(points, drag.index, drag.x, drag.y)
            case "add" if drag.first:
                edits = edits.adding(points, np.array([[drag.x, drag.y]]), label)
            case "paint" if drag.dragging:
                edits = edits.adding(points, sprayed(points, drag.x, drag.y), label)
            case "relabel" | "delete":
                label = DELETED if self._tool == "delete" else label
                edits = edits.relabelling(points, brushed(points, drag.x, drag.y), label)
        text = f"{self._tool.capitalize()} points"
        self._session.change("model", text, dragging=drag.dragging, playground=edits)


class SketchBar(ToolBar):
    """For points that have no classes. Its dock gives it the unedited ones, as `own`."""

    def __init__(self, session: Session, dock: str, canvas: Canvas) -> None:
        super().__init__(session, [tool for tool in TOOLS if tool[0] != "relabel"])
        self._dock, self._canvas = dock, canvas
        self.own: Plane | None = None
        self._held: int | None = None
        self.switch = checkbox(
            "Playground",
            lambda on: self._set("Switch the playground", dock=dock if on else ""),
            "Drag, paint and delete points in a copy of this picture.",
        )
        stack(
            self, row(self.tools, self.hold_out, self._restore, label(SANDBOX, "muted")), margin=0
        )
        self.hold_out.setVisible(dock == "Regress")
        self.hide()
        canvas.complete = partial(self._owned_up, canvas.complete)
        canvas.dragged.connect(self._drag)

    def follow(self, project: Project) -> bool:
        """Whether the playground is on."""
        on = project.model.playground.dock == self._dock
        self.switch.setChecked(on)
        self.hold_out.setChecked(project.model.playground.hold_out)
        self.setVisible(on)
        self._canvas.pointer.strokes = on
        self.own = self.own if on else None
        return on

    @property
    def points(self) -> Plane:
        assert self.own
        project = self._session.project
        return sketched(self.own, project.model.playground, project.seed)

    def steadied(self, figure: Figure) -> Figure:
        """With axes that stay put while points move."""
        if not self.own:
            return figure
        across, up = self.own.dimensions
        x, y = replace(figure.x, span=across.span), replace(figure.y, span=up.span)
        return replace(figure, x=x, y=y)

    def _owned_up(self, complete: Callable[[Figure], Figure], figure: Figure) -> Figure:
        figure = complete(figure)
        caption = f"{figure.caption} From the playground: the points may be edited.".strip()
        return replace(figure, caption=caption) if self.own else figure

    def _drag(self, drag: Drag) -> None:
        if drag.name or not self.own:  # A centroid is being dragged.
            return
        points = self.points
        if drag.first:
            near = brushed(points, drag.x, drag.y)
            spans = np.ptp([one.span for one in points.dimensions], axis=1)
            gaps = np.hypot(*((points.places[near] - (drag.x, drag.y)) / spans).T)
            self._held = int(near[gaps.argmin()]) if len(near) else None
        if not self.moves or self._held is not None:
            self._stroke(points, NO_OUTCOME, replace(drag, index=self._held or 0))

"""The playground of the Classify dock: toy sets, and points with classes."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mlstudio.analyses import model_steps as steps
from mlstudio.core.boundary.plane import Plane
from mlstudio.core.boundary.playground import (
    DELETED,
    NO_OUTCOME,
    TOYS,
    in_playground,
)
from mlstudio.core.learners.catalogue import LEARNERS
from mlstudio.gui.canvas.gestures import Drag
from mlstudio.gui.panel_parts.sketch import TOOLS, ToolBar
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.widgets.controls import Chooser, button, row, stack, titled
from mlstudio.gui.widgets.slider import Slider
from mlstudio.project.project import Project

_SETS = (("", "Copy of my data"), *((key, toy[0]) for key, toy in TOYS.items()))
_SLIDERS = (
    ("size", "Size", "How many points the toy set has."),
    ("noise", "Noise", "How far points stray from their pattern."),
    ("known", "Labelled", "The share of points whose class is told."),
)


class PlaygroundBar(ToolBar):
    def __init__(self, session: Session) -> None:
        def slide(name: str) -> Callable[..., None]:
            return session.setter(f"model.playground.{name}", f"Change {name}")

        super().__init__(session, TOOLS)
        self._own: Plane | None = None
        self._classes: tuple[str, ...] | None = None
        self.toy = Chooser(lambda toy: self._set("Change points", toy=toy, edits=()))
        self.sliders = {
            "size": Slider(slide("size"), 4, 1000, log=True, whole=True),
            "noise": Slider(slide("noise"), 0, 1.5),
            "known": Slider(slide("known"), 0.01, 1, log=True),
        }
        self._rows = {
            name: titled(title, self.sliders[name], help) for name, title, help in _SLIDERS
        }
        self.label = Chooser(lambda _: None, 8)
        self._label_control = titled("Class", self.label, "The class that points are given.")
        clear = button("Clear", self._clear, "Remove every point.", "link")
        # These stand in the dock's first row, where the axes otherwise are.
        self.set_controls = (titled("Points", self.toy, "What to play with."), self.hold_out)
        self._slider_row = row(*self._rows.values())
        tools = row(self.tools, self._label_control, clear, self._restore)
        stack(self, self._slider_row, tools, margin=0)

    def enter(self) -> None:
        """Samples without classes give little to play with, so a toy set stands in."""
        playground = self._session.project.model.playground
        if not (playground.toy or self._session.classes):
            playground = replace(playground, toy="moons")
        self._session.change("model", "Open the playground", playing=True, playground=playground)

    def show_settings(self, project: Project) -> None:
        model, playground = project.model, project.model.playground
        for widget in (self, *self.set_controls):
            widget.setVisible(model.playing)
        self.toy.offer(_SETS, playground.toy)
        self.hold_out.setChecked(playground.hold_out)
        semi_supervised = LEARNERS[model.classifier.key].uses_unlabelled
        for name, slider in self.sliders.items():
            slider.set_value(getattr(playground, name))
            applies = semi_supervised if name == "known" else bool(playground.toy)
            self._rows[name].setVisible(applies)
        self._slider_row.setVisible(semi_supervised or bool(playground.toy))
        self._restore.setEnabled(bool(playground.edits))

    def work_on(self, own: Plane | None, points: Plane) -> None:
        self._own = own
        if (classes := points.outcome.classes) != self._classes:
            self._classes, options = classes, [*enumerate(classes), (NO_OUTCOME, "No outcome")]
            self.label.offer(options, options[0][0])

    def apply(self, drag: Drag) -> None:
        self._stroke(self._points(), self.label.value, drag)

    def _points(self) -> Plane:
        project = self._session.project
        return in_playground(self._own, steps.playground(project), project.seed)

    def _clear(self) -> None:
        playground = self._session.project.model.playground
        if self._own or playground.toy:
            points = self._points()
            emptied = playground.relabelling(points, np.arange(len(points.ids)), DELETED)
            self._session.change("model", "Clear points", playground=emptied)

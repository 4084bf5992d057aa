"""Lays out the controls, the pictures and the model's workings."""

from functools import lru_cache, partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QGridLayout, QSplitter, QWidget

from mlstudio.analyses import model_steps as steps
from mlstudio.analyses.model_steps import own_plane
from mlstudio.core.boundary.frame import Frame
from mlstudio.core.boundary.plane import AxisChoice
from mlstudio.figures.models.wording import left_out, problem_title
from mlstudio.gui.panel_parts.learner_controls import (
    LearnerControls,
    learner_options,
    learner_question,
    scope_text,
)
from mlstudio.gui.panel_parts.page import Pages
from mlstudio.gui.panels.classify.picture import BoundaryView
from mlstudio.gui.panels.classify.playground import PlaygroundBar
from mlstudio.gui.panels.classify.scored import (
    BOUNDARY,
    PAGES,
    PLAYGROUND,
    SCORES,
    pages_for,
    scored_page,
)
from mlstudio.gui.panels.classify.workings import Workings
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Ask, Watcher
from mlstudio.gui.widgets.column_options import name_options
from mlstudio.gui.widgets.controls import (
    WHOLE,
    Chooser,
    GroupedChooser,
    Switch,
    abreast,
    checkbox,
    label,
    named,
    row,
    stack,
    stacked,
    titled,
)
from mlstudio.project.project import Project

_MOST_BESIDE = 3
_COMPONENTS = 5
# From this width a lone picture would be a flat strip, so the controls and workings go beside it.
_WIDE, _SIDE = 1150, 470
_FLATTEST = 1.4  # Without that column, a lone picture is at most so many times as wide as high.
_SAME = ""
_SANDBOX = "A two-dimensional model to play with. Nothing here changes your data or its scores."


@lru_cache(maxsize=2)
def _axis_options(names: tuple[str, ...]) -> tuple[tuple[AxisChoice, str], ...]:
    components = ((at, f"PC{at + 1}") for at in range(min(_COMPONENTS, len(names))))
    return (*components, *name_options(names))


class ClassifyPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.learner = LearnerControls(session, "classifier")
        self.mode = Switch(PAGES, self._turn_to)
        self.scored = Pages(partial(scored_page, session))
        self.axes = [Chooser(partial(self._choose_axis, at), 14) for at in range(2)]
        self.problem = Chooser(session.setter("model.problem", "Change problem"), 13)
        self.beside = GroupedChooser(self._add_beside, learner_question, 10)
        self.beside.setPlaceholderText("Side by side")
        self.squared = checkbox(
            "On the squares",
            session.setter("model.squared", "Square the features"),
            "Give the learners beside the square of each feature, so that a ring becomes a line.",
        )
        self.playground = PlaygroundBar(session)
        self.pictures = [BoundaryView(session, None, self.playground)]
        self.workings = Workings(session, self.pictures[0])
        self._scope = label(look="muted", wrap=True)
        help = "The feature or principal component on the {} axis."
        across = titled("Across", self.axes[0], help.format("horizontal"))
        up = titled("Up", self.axes[1], help.format("vertical"))
        self._axes = abreast(across, up, grow={across: 1, up: 1})
        named(self.problem, "Problem", "All classes, or one of the model’s two-class problems.")
        named(self.beside, "Side by side", "Draw another learner on the same points.")
        self.problem.hide()
        self._scope.hide()
        self._scope.setProperty(WHOLE, True)  # A presented lesson says it in its own words.
        self._lay_out()
        self.pictures[0].frame_shown.connect(self._follow_frame)
        # Queued: it can come while Qt shows the splitter, whose children must then stay.
        self.workings.kind_changed.connect(self._arrange, Qt.ConnectionType.QueuedConnection)
        session.magnified.connect(self._arrange)
        session.put_away.connect(self._arrange)
        self.workings.kind_changed.connect(lambda: self._divided.setSizes([self.height(), 1]))
        Watcher(session, self, self._show_controls, steps.pictured)

    def _lay_out(self) -> None:
        self._grid = QGridLayout(pictures := QWidget())
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.addWidget(self.pictures[0], 0, 0)
        self._grid.setColumnStretch(0, 1)
        self._grid.setRowStretch(0, 1)
        self._divided = QSplitter(Qt.Orientation.Vertical)
        self._pictured = stacked(self._scope, pictures, grow=pictures)
        self._divided.addWidget(self._pictured)
        self._divided.addWidget(self.workings)
        self._divided.setStretchFactor(0, 1)
        self._divided.setCollapsible(0, False)
        controls = stacked(
            row(self.mode, self._axes, *self.playground.set_controls),
            self.playground,
            row(self.learner.control, self.problem, self.beside, self.squared, self.learner.form),
        )
        self._side = stacked(controls)
        self._side.layout().addStretch()  # type: ignore[union-attr]
        pages = stacked(self._divided, self.scored.holder)
        stack(self, self._side, pages, grow=pages)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        whole, side = self.layout(), self._side.layout()
        # While presenting, only workings earn a column beside the picture.
        is_bare = self._session.magnification > 1 and not self.workings.shows_anything
        is_alone = not (self._grid.columnStretch(1) or self._divided.isHidden())
        wide = self.width() >= _WIDE and is_alone and not is_bare
        assert isinstance(whole, QBoxLayout)
        assert isinstance(side, QBoxLayout)
        self._side.setMinimumWidth(_SIDE * wide)
        self._side.setMaximumWidth(_SIDE if wide else _WIDE)
        spare = (
            max(0, self.width() - round(_FLATTEST * self.height())) if is_bare and is_alone else 0
        )
        self._pictured.setContentsMargins(spare // 2, 0, spare // 2, 0)
        if wide == (self.workings.parent() is self._side):
            return
        across, down = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom
        whole.setDirection(across if wide else down)
        self.workings.set_direction(down if wide else across)
        if wide:
            side.insertWidget(1, self.workings, 1)
        else:
            self._divided.addWidget(self.workings)
            self._divided.setSizes([self.height(), 1])

    def _show_controls(self, project: Project, ask: Ask) -> None:
        model = project.model
        self.learner.show(project)
        self.playground.show_settings(project)
        pages, page = pages_for(project, ask)
        self.mode.offer(pages)
        self._side.setVisible(SCORES in pages or model.playing or model.screens)
        self._show_page(page)
        if page in self.scored:
            return
        self._show_pictures(len(model.beside))
        self.squared.setChecked(model.squared)
        self.squared.setVisible(bool(model.beside))
        self._axes.setVisible(steps.shows_own_samples(project))
        if steps.shows_own_samples(project):
            drawn = ask(steps.drawn(project))
            for chooser, axis in zip(self.axes, drawn.axes(model.axes), strict=True):
                chooser.offer(_axis_options(drawn.names), axis)
        own = own_plane(project, ask)
        if own and not model.playing:
            self._scope.setText(scope_text(project, ask, ask(own)))
        else:
            self._scope.setText(" ".join([_SANDBOX, *(left_out(ask(own)) if own else ())]))

    def _turn_to(self, page: str) -> None:
        if page == PLAYGROUND:
            self.playground.enter()
        else:
            self._session.change("model", "Change the picture", playing=False, picture=page)

    def _show_page(self, page: str) -> None:
        self.mode.set_value(page)
        is_sketch = page in (BOUNDARY, PLAYGROUND)
        self.scored.holder.setVisible(not is_sketch)
        for part in (self._divided, self.beside):
            part.setVisible(is_sketch)
        if not is_sketch:
            self.scored.show(page)
            for control in (self._axes, self.problem, self.squared):
                control.hide()
        self._arrange()

    def _show_pictures(self, beside: int) -> None:
        for at in range(len(self.pictures), beside + 1):
            self.pictures.append(BoundaryView(self._session, at - 1, self.playground))
            self._grid.addWidget(self.pictures[at], *divmod(at, 2))
        for at, picture in enumerate(self.pictures):
            picture.setVisible(at <= beside)
        self._grid.setColumnStretch(1, beside > 0)
        self._grid.setRowStretch(1, beside > 1)
        self._arrange()
        others = learner_options(self._session, self._session.project.model.classifier.key)
        self.beside.offer(((_SAME, "This learner, as it is now"), *others), None)
        self.beside.setEnabled(beside < _MOST_BESIDE)

    def _follow_frame(self, frame: Frame | None) -> None:
        self._scope.setVisible(frame is not None)
        self.problem.setVisible(bool(frame and len(frame.problems) > 1))
        if frame:
            titles = [problem_title(frame.plane, problem) for problem in frame.problems]
            self.problem.offer([(None, "All classes"), *enumerate(titles)], frame.shown)

    def _choose_axis(self, at: int, axis: AxisChoice) -> None:
        axes = [chooser.value for chooser in self.axes]
        axes[at] = axis
        self._session.change("model", "Change axis", axes=tuple(axes))

    def _add_beside(self, key: str) -> None:
        model = self._session.project.model
        choice = model.switched("classifier", key).classifier if key else model.classifier
        self._session.change("model", "Add a learner beside", beside=(*model.beside, choice))

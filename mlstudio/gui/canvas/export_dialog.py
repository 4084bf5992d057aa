"""Sizes a figure, or the kept ones together, for a journal, and saves or copies it."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSettings, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QDoubleSpinBox,
    QFormLayout,
    QListWidget,
    QSpinBox,
    QWidget,
)

from mlstudio.analyses.step import Step
from mlstudio.export.figure_file import Plate, Printed, letter, printed, write_figure
from mlstudio.export.paper import FORMATS, LIMITS, PRESETS, Paper
from mlstudio.figures.marks import Figure
from mlstudio.figures.retouching import figure_name
from mlstudio.gui.documents.saving import choose_target, save
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.step_dialog import StepDialog
from mlstudio.gui.tasks.stepwise import work_through
from mlstudio.gui.widgets.controls import (
    Chooser,
    abreast,
    button,
    checkbox,
    label,
    row,
    tip,
    titled,
)
from mlstudio.gui.widgets.theme import colour
from mlstudio.jobs.states import Done, Failed, State
from mlstudio.project.figures import MOST_COLUMNS
from mlstudio.project.project import KeptFigure

_USUAL_SIZE = QSize(940, 620)
_PREVIEW_PIXELS = 1400  # Across.
_PRESETS = (*((paper, title) for title, paper in PRESETS.items()), (None, "Another size"))
# For each number of `Paper`: its title, unit, decimals and meaning.
_NUMBERS = {
    "width": ("Width", " mm", 1, "Of the whole figure, with its text."),
    "height": ("Height", " mm", 1, "Of the whole figure, with its text."),
    "text_size": ("Text", " pt", 1, "Markers and lines grow with the text."),
    "dpi": ("Resolution", " dpi", 0, "Of a PNG, and of shaded areas in a PDF or SVG."),
}


class FigureDialog(StepDialog):
    paper_key, usual_width = "figure/paper", 89

    def __init__(
        self, parent: QWidget, session: Session, figure: Figure | Plate, name: str
    ) -> None:
        """`name` ends the name proposed for the file."""
        super().__init__(parent, session, "Export the figure")
        self._figure, self._paper = figure, _last_paper(self.paper_key, self.usual_width)
        self._name = name
        self.preview, self.remark = PaperPreview(), label(wrap=True)
        self.preset = Chooser(lambda paper: self._use(paper or self._paper))
        self.format = Chooser(partial(QSettings().setValue, "figure/format"))
        self.format.offer(list(FORMATS.items()), QSettings().value("figure/format", ".pdf"))
        self.numbers = {name: self._number(name) for name in _NUMBERS}
        help = "Make it as tall as its rows or its axes need."
        self.suited = checkbox("Suit the height to the figure", self._suit, help)
        self.words = {part: self._print_box(part) for part in ("title", "caption")}
        self._copy = button("Copy", self._copy_it, "Copy the picture, to paste into a document.")
        self._save = button("Save…", self._save_it, "Choose where the file goes.", "primary")
        body = abreast(self.preview, self._controls(), grow=self.preview)
        self.lay_out(body, grow=body, left=[self._copy], right=self._save)
        self._show_number("height", self._paper.width)  # Until the suited height is known.
        self.resize(self.screen().availableSize().boundedTo(self.size().expandedTo(_USUAL_SIZE)))
        self._use(self._paper)

    def show_states(self, *states: State) -> None:
        (state,) = states
        for each in (self._copy, self._save):
            each.setEnabled(not isinstance(state, Failed))
        if isinstance(state, Done):
            result: Printed = state.result
            self.preview.show_image(QImage.fromData(result.content))
            self.remark.setText("\n\n".join(result.omissions))
            self._show_number("height", result.height)
        elif isinstance(state, Failed):
            self.preview.show_image(QImage())
            self.remark.setText(state.message)
        else:
            self.remark.setText("Drawing…")

    def _controls(self) -> QWidget:
        side = QWidget()
        self.form = form = QFormLayout(side)
        form.setContentsMargins(6, 0, 0, 0)
        self.preset.setToolTip(tip("The widths that journals usually ask for."))
        self.format.setToolTip(
            tip("PDF and SVG stay sharp at any size, and their text can be edited.")
        )
        form.addRow(self.preset)
        for name, box in self.numbers.items():
            form.addRow(label(_NUMBERS[name][0], "muted"), box)
            if name == "height":
                form.addRow(self.suited)
        form.addRow(label("Format", "muted"), self.format)
        for part in (*self.words.values(), self.remark):
            form.addRow(part)
        self.preset.setAccessibleName("Size")
        self.format.setAccessibleName("Format")
        return side

    def _number(self, name: str) -> QDoubleSpinBox:
        (title, unit, decimals, help), (low, high) = _NUMBERS[name], LIMITS[name]
        box = QDoubleSpinBox(suffix=unit, decimals=decimals, minimum=low, maximum=high)
        box.setKeyboardTracking(False)
        box.setAccessibleName(title)
        box.setToolTip(tip(help))
        box.valueChanged.connect(partial(self._set_number, name))
        return box

    def _print_box(self, part: str) -> QCheckBox:
        box = checkbox(part.capitalize(), lambda _: self._use(self._paper), f"Print its {part}.")
        box.setEnabled(bool(getattr(self._figure, part)))
        box.setChecked(box.isEnabled())
        return box

    def _set_number(self, name: str, value: float) -> None:
        self._use(replace(self._paper, **{name: round(value) if name == "dpi" else value}))  # type: ignore[arg-type]

    def _show_number(self, name: str, value: float) -> None:
        if self.numbers[name].value() != value:
            with QSignalBlocker(self.numbers[name]):
                self.numbers[name].setValue(value)

    def _suit(self, on: bool) -> None:
        self._use(replace(self._paper, height=None if on else self.numbers["height"].value()))

    def _use(self, paper: Paper) -> None:
        self._paper = paper
        self.preset.offer(_PRESETS, paper if paper in PRESETS.values() else None)
        self.suited.setChecked(paper.height is None)
        for name in _NUMBERS:
            if (value := getattr(paper, name)) is not None:
                self._show_number(name, value)
        QSettings().setValue(self.paper_key, f"{paper.width} {paper.text_size} {paper.dpi}")
        longest = max(paper.width, paper.height or 0)
        draft = replace(paper, dpi=min(paper.dpi, round(_PREVIEW_PIXELS * 25.4 / longest)))
        self.ask(Step(printed, self._worded(), draft, ".png"))

    def _worded(self) -> Figure | Plate:
        unwanted: dict[str, Any] = {p: "" for p, box in self.words.items() if not box.isChecked()}
        return replace(self._figure, **unwanted)

    def _take_typed(self) -> None:
        """On some systems a click on a button leaves the box unfinished."""
        for box in self.numbers.values():
            box.interpretText()

    def _save_it(self) -> None:
        self._take_typed()
        figure, session = self._worded(), self.session
        kinds = {self.format.value: FORMATS[self.format.value]} | FORMATS
        if path := choose_target(self, session, self._name, kinds):
            self.finish(lambda: save(session, path, write_figure, figure, self._paper))

    def _copy_it(self) -> None:
        self._take_typed()
        session, step = self.session, Step(printed, self._worded(), self._paper, ".png")
        self.finish(
            lambda: session.run("Copying the figure", step, partial(_to_clipboard, session))
        )


def _to_clipboard(session: Session, result: Printed) -> None:
    QApplication.clipboard().setImage(QImage.fromData(result.content))
    session.announced.emit("Copied the figure.")


def _last_paper(key: str, width: float) -> Paper:
    """The figures of one paper share their width and text, but not their height."""
    if not (kept := QSettings().value(key)):
        return Paper(width)
    width, text_size, dpi = map(float, str(kept).split())
    paper = Paper(width, None, text_size, int(dpi))
    return next((each for each in PRESETS.values() if replace(each, height=None) == paper), paper)


class PaperPreview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.setAccessibleName("Preview")
        self.setMinimumSize(300, 240)

    def show_image(self, image: QImage) -> None:
        self.image = image
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        painter, ratio = QPainter(self), self.devicePixelRatioF()
        painter.fillRect(self.rect(), colour("faint"))
        if self.image.isNull():
            return
        shown = self.image.scaled(
            self.rect().adjusted(10, 10, -10, -10).size() * ratio,
            Qt.AspectRatioMode.KeepAspectRatio,
            Qt.TransformationMode.SmoothTransformation,
        )
        shown.setDevicePixelRatio(ratio)
        corner = (self.size().toSizeF() - shown.deviceIndependentSize()) / 2
        painter.drawImage(round(corner.width()), round(corner.height()), shown)


class KeptDialog(FigureDialog):
    paper_key, usual_width = "figure/lettered", 183

    def __init__(self, parent: QWidget, session: Session, figures: tuple[Figure, ...]) -> None:
        self._figures = dict(zip(session.project.kept, figures, strict=True))
        self.names, columns = QListWidget(), session.project.figures.columns
        self.names.setAccessibleName("Kept figures")
        super().__init__(parent, session, Plate(figures, columns), "figure")
        self.setWindowTitle("Kept figures")
        self.columns = QSpinBox(minimum=1, maximum=MOST_COLUMNS, value=columns)
        self.columns.valueChanged.connect(lambda: self._move(0))
        tools = row(
            button("Earlier", lambda: self._move(-1)),
            button("Later", lambda: self._move(1)),
            button("Remove", lambda: self._move(None)),
            titled("Columns", self.columns),
        )
        self.form.insertRow(0, self.names)
        self.form.insertRow(1, tools)
        self._arrange(session.project.kept, 0)

    def _move(self, by: int | None) -> None:
        kept, at = list(self.session.project.kept), self.names.currentRow()
        moved = kept.pop(at)
        if by is not None:
            kept.insert(at := max(0, at + by), moved)
        self._arrange(tuple(kept), at)

    def _arrange(self, kept: tuple[KeptFigure, ...], chosen: int) -> None:
        settings = replace(self.session.project.figures, columns=self.columns.value())
        self.session.edit("Arrange the kept figures", figures=settings, kept=kept)
        if not kept:
            self.reject()
            return
        figures = tuple(self._figures[each] for each in kept)
        self.names.clear()
        for at, (each, figure) in enumerate(zip(kept, figures, strict=True)):
            name = figure.title or figure_name(figure)
            self.names.addItem(f"{letter(at)}  {each.view or 'stored'}: {name}")
        self.names.setCurrentRow(min(chosen, len(kept) - 1))
        self._figure = Plate(figures, settings.columns)
        self._use(self._paper)


def show_kept(parent: QWidget, session: Session) -> None:
    from mlstudio.figures.views.catalogue import kept_figures  # It would slow the start.

    project, drawn = session.project, list[tuple[Figure, ...]]()

    def show(_: object) -> None:
        if session.project.kept == project.kept:
            KeptDialog(parent, session, drawn[-1]).open()

    text = "Drawing the kept figures"
    work_through(session, text, lambda ask: drawn.append(kept_figures(project, ask)), show)

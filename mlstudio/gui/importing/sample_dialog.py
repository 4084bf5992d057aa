"""Typing in one new sample. It becomes a file of one line, so that all else treats it as usual."""

from collections.abc import Callable
from pathlib import Path
from tempfile import mkdtemp

from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QScrollArea, QWidget

from mlstudio.analyses import use_steps
from mlstudio.core.dataset import Features
from mlstudio.core.messages import InputError
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.step_dialog import StepDialog
from mlstudio.gui.widgets.controls import button, label, named
from mlstudio.jobs.states import Done, Failed, State
from mlstudio.readers.source import Source
from mlstudio.study.new_samples import typed_sample

_MOST_TYPED = 100


class SampleDialog(StepDialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        typed: dict[str, str],
        use: Callable[[Source], object],
    ) -> None:
        """`typed` holds what was typed last time, and is kept up to date."""
        super().__init__(parent, session, "Type in a sample")
        self._typed, self._use = typed, use
        self.boxes: dict[str, QLineEdit | QComboBox] = {}
        self.remark = label("Finding what the model needs…", wrap=True)
        area = QScrollArea(widgetResizable=True)
        area.setWidget(content := QWidget())
        self._form = QFormLayout(content)
        self._predict = button("Predict", self._accept, "Predict this sample.", "primary")
        self._predict.setEnabled(False)
        self.lay_out(self.remark, area, grow=area, left=[], right=self._predict)
        self.resize(460, 440)
        self.ask(use_steps.needed(session.project))

    def show_states(self, *states: State) -> None:
        (state,) = states
        if isinstance(state, Failed):
            self.remark.setText(state.message)
        elif isinstance(state, Done) and not self.boxes:
            self._offer(state.result)

    def _offer(self, needed: Features) -> None:
        if len(needed.names) > _MOST_TYPED:
            self.remark.setText(
                f"This model needs {len(needed.names):,} values, too many to type. Give it a file, "
                "or select a small panel of features that are used as they were measured."
            )
            return
        self._needed = needed
        self.remark.setText("Use the units of the training table. Leave empty what is not known.")
        for at, name in enumerate(needed.names):
            box: QLineEdit | QComboBox
            if at in needed.levels:
                (box := QComboBox()).addItems(["", *needed.levels[at]])
                box.setCurrentText(self._typed.get(name, ""))
            else:
                low, _, high = needed.values[:, at]
                box = QLineEdit(self._typed.get(name, ""), placeholderText=f"{low:g} to {high:g}")
                box.returnPressed.connect(self._accept)
            self._form.addRow(label(name[:40], help=name), named(box, name))
            self.boxes[name] = box
        self._predict.setEnabled(True)
        self.boxes[needed.names[0]].setFocus()

    def _accept(self) -> None:
        typed = {
            name: box.currentText() if isinstance(box, QComboBox) else box.text()
            for name, box in self.boxes.items()
        }
        try:
            new = typed_sample(
                typed, self._needed, Path(mkdtemp(dir=self.session.scheduler.folder))
            )
        except InputError as error:
            self.remark.setText(str(error))
            return
        self._typed.update(typed)
        self.finish(lambda: self._use(new))

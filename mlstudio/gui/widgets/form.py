"""Controls generated from declared parameters."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QPushButton, QWidget

from mlstudio.core.parameters import Choice, Fixed, Flag, Parameter, Value, fix, resolve
from mlstudio.gui.widgets.controls import (
    Chooser,
    button,
    checkbox,
    clear,
    keep_room,
    opened_by,
    titled,
)
from mlstudio.gui.widgets.flow_layout import FlowLayout
from mlstudio.gui.widgets.slider import Slider


class Form(QWidget):
    """`edit(text, fixed, dragging)` gets the undo text and all values that the user has fixed."""

    def __init__(self, edit: Callable[[str, Fixed, bool], object]) -> None:
        super().__init__()
        self.controls: dict[str, Slider | Chooser | QCheckBox] = {}
        self.more: QPushButton | None = None
        self._edit = edit
        self._parameters: Sequence[Parameter] = ()
        self._fixed: Fixed = ()
        self._automatic: Mapping[str, Value] = {}
        self._rows: dict[str, QWidget] = {}
        self._resets: dict[str, QPushButton] = {}
        self._unfolded = False
        self._layout = FlowLayout(self)

    def set_values(
        self,
        parameters: Sequence[Parameter],
        fixed: Fixed,
        automatic: Mapping[str, Value] | None = None,
    ) -> None:
        """`automatic` tells what the values that the user left alone came to."""
        if parameters is not self._parameters and tuple(parameters) != tuple(self._parameters):
            self._build(parameters)
        self._fixed, self._automatic = fixed, automatic or {}
        self._show_values()

    def _build(self, parameters: Sequence[Parameter]) -> None:
        clear(self._layout)
        self._parameters = parameters
        self.controls, self._rows, self._resets = {}, {}, {}
        for parameter in sorted(parameters, key=lambda parameter: parameter.advanced):
            self._rows[parameter.name] = self._row(parameter)
            self._layout.addWidget(self._rows[parameter.name])
        self.more = button("More", self._fold, "Show or hide the less common settings.", "link")
        self._layout.addWidget(self.more)

    def _row(self, parameter: Parameter) -> QWidget:
        change = partial(self._change, parameter)
        control: Slider | Chooser | QCheckBox
        if isinstance(parameter, Flag):
            self.controls[parameter.name] = box = checkbox(parameter.title, change, parameter.help)
            return box
        if isinstance(parameter, Choice):
            control = Chooser(change)
        else:
            ends = parameter.low, parameter.high
            control = Slider(change, *ends, log=parameter.log, whole=parameter.whole)
        self.controls[parameter.name] = control
        made = titled(parameter.title, control, parameter.help)
        if parameter.grid or parameter.default is None:
            help = "Let ML Studio choose this value again."
            reset = button("↺", partial(self._release, parameter), help, "link")
            reset.setAccessibleName(f"Reset {parameter.title}")
            keep_room(reset)  # Or the slider would move under the hand as the button appears.
            self._resets[parameter.name] = reset
            made.findChild(QHBoxLayout).addWidget(reset)  # type: ignore[union-attr]
        return made

    def _show_values(self) -> None:
        fixed = dict(self._fixed)
        values = resolve(self._parameters, self._fixed)
        relevant = [parameter for parameter in self._parameters if parameter.applies(values)]
        shown = {p.name for p in relevant if self._unfolded or not p.advanced}
        values = {**values, **self._automatic, **fixed}
        for parameter in self._parameters:
            name, control = parameter.name, self.controls[parameter.name]
            self._rows[name].setVisible(name in shown)
            opened_by(self.more if parameter in relevant else None, self._rows[name])
            if name in self._resets:
                self._resets[name].setVisible(name in fixed)
            if isinstance(control, Slider):
                control.set_value(values[name], automatic=name in self._resets.keys() - fixed)
            elif isinstance(control, Chooser) and isinstance(parameter, Choice):
                control.offer(parameter.options, values[name])
            elif isinstance(control, QCheckBox):
                control.setChecked(bool(values[name]))
        if self.more:
            self.more.setText("Less" if self._unfolded else "More")
            self.more.setVisible(any(parameter.advanced for parameter in relevant))

    def _fold(self) -> None:
        self._unfolded = not self._unfolded
        self._show_values()

    def _change(self, parameter: Parameter, value: object, dragging: bool = False) -> None:
        fixed = fix(self._parameters, self._fixed, parameter.name, value)
        self._edit(f"Change {parameter.title}", fixed, dragging)

    def _release(self, parameter: Parameter) -> None:
        rest = tuple(pair for pair in self._fixed if pair[0] != parameter.name)
        self._edit(f"Reset {parameter.title}", rest, False)

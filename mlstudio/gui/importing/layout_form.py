"""A control for each part of a layout."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFormLayout, QMenu, QPushButton, QSpinBox, QWidget

from mlstudio.gui.widgets.controls import Chooser, label, literal, named
from mlstudio.readers.layout.parts import (
    DECIMAL_MARKS,
    ENCODINGS,
    GROUPS,
    LONG,
    NO_NAMES,
    PLAIN,
    SEPARATORS,
    SIDEWAYS,
)
from mlstudio.readers.preview import ONE_OF_SEVERAL, Preview

_PARTS = {
    "sheet": ("Sheet", "Which sheet of the workbook to read."),
    "table": ("Table", "Which of the tables on this sheet to read."),
    "encoding": ("Letters", "Change this if accents or other scripts look garbled."),
    "separator": ("Separator", "What stands between the cells of a row."),
    "decimal": ("Decimal mark", "Whether one and a half is written 1.5 or 1,5."),
    "turned": ("Each row is", "Expression matrices have a row for each gene, and are turned."),
    "sample_columns": ("Samples’ names", "The columns that together name a sample."),
    "feature_column": ("Features’ names", "The column that says what was measured in each row."),
    "values": ("Values", "The column or measure to read. Repeats are averaged."),
    "not_samples": ("Not samples", "Annotations and results that stand among the samples."),
    "skipped_rows": ("Lines to skip", "Titles and comments above the table."),
    "header_rows": ("Header rows", "The rows that name the columns. There may be none."),
    "annotation_rows": ("Annotation rows", "Rows under the header with units or samples’ groups."),
    "footer_rows": ("Footer rows", "Totals and notes below the data."),
    "annotation_columns": ("Annotation columns", "The first columns, which describe features."),
    "name_column": ("Features’ names", "The column that names each feature."),
}
_TICKED = ("sample_columns", "not_samples")
_MOST_TICKS = 300
_ROWS = {
    False: "A sample",
    True: "A feature",
    LONG: "One value of a sample",
    GROUPS: "A value of each group",
    SIDEWAYS: "A fact about samples",
}


class _Ticks(QPushButton):
    """Any of a list of names."""

    def __init__(self, choose: Callable[[tuple[str, ...]], object]) -> None:
        super().__init__()
        self._choose, self._ticked = choose, tuple[str, ...]()
        self.setAutoDefault(False)
        self.setMenu(menu := QMenu(self))
        menu.setStyleSheet("QMenu { menu-scrollable: 1; }")
        menu.triggered.connect(self._toggle)

    def offer(self, names: Sequence[str], ticked: tuple[str, ...]) -> None:
        self._ticked = ticked
        text = self.fontMetrics().elidedText(", ".join(ticked), Qt.TextElideMode.ElideRight, 130)
        self.setText(literal(text or "None"))
        names = list(dict.fromkeys([*names[:_MOST_TICKS], *ticked]))
        if names != [action.data() for action in self.menu().actions()]:
            self.menu().clear()
            for name in names:
                self.menu().addAction(literal(name)).setData(name)
        for action in self.menu().actions():
            action.setCheckable(True)
            action.setChecked(action.data() in ticked)

    def _toggle(self, action: QAction) -> None:
        others = tuple(name for name in self._ticked if name != action.data())
        self._choose((*others, action.data()) if action.isChecked() else others)


class LayoutForm(QWidget):
    def __init__(self, correct: Callable[[str, object], object]) -> None:
        super().__init__()
        self.choosers: dict[str, Chooser] = {}
        self.counts: dict[str, QSpinBox] = {}
        self.ticks: dict[str, _Ticks] = {}
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 8, 0)
        for part, (title, help) in _PARTS.items():
            control: Chooser | QSpinBox | _Ticks
            if part in _TICKED:
                control = self.ticks[part] = _Ticks(partial(correct, part))
            elif not part.endswith(("_rows", "_columns")):
                control = self.choosers[part] = Chooser(partial(correct, part), 14)
                control.setPlaceholderText("Choose…")
            else:
                control = self.counts[part] = QSpinBox()
                control.setKeyboardTracking(False)
                control.setMaximum(5 if part == "header_rows" else 9999)
                control.valueChanged.connect(partial(correct, part))
            self._form.addRow(label(title, "muted", help=help), named(control, title, help))
        self.show_preview(Preview())

    def show_preview(self, preview: Preview, offers: Mapping[str, Sequence[str]] = {}) -> None:
        layout, names = preview.layout, [name for name in preview.names if name]
        shape = layout.shape if layout and layout.shape != PLAIN else None
        values = {
            "sheet": preview.sheet,
            "encoding": preview.encoding,
            **(vars(layout) if layout else {}),
        }
        values["turned"] = shape or values.get("turned")
        measures = offers.get("values") or (names if shape == LONG else ())
        numbers = range(len(preview.columns))
        options: dict[str, dict[object, str]] = {
            "sheet": {name: name for name in preview.sheets},
            "encoding": {preview.encoding: preview.encoding, **ENCODINGS},  # type: ignore[dict-item]
            "separator": {mark: name.capitalize() for mark, name in SEPARATORS.items()},
            "decimal": {mark: f"{x.capitalize()} (1{mark}5)" for mark, x in DECIMAL_MARKS.items()},
            "turned": _ROWS,
            "table": dict(enumerate(preview.tables, 1)),
            "feature_column": {name: name for name in names},
            "values": {name: name for name in measures},
            "name_column": {NO_NAMES: "None"} | {c: f"Column {c + 1}" for c in numbers},
        }
        for part, chooser in self.choosers.items():
            chooser.offer([x for x in options[part].items() if x[1]], values.get(part))
        for part, count in self.counts.items():
            self.show_count(part, values.get(part, count.value()))
        for part, ticks in self.ticks.items():
            ticks.offer(offers.get(part, names), values.get(part) or ())
        is_one_file = preview.format != ONE_OF_SEVERAL
        is_turned = is_one_file and layout and layout.turned
        applies = {
            "sheet": preview.sheets,
            "table": preview.tables,
            "values": measures,
            "not_samples": "not_samples" in offers,
            **dict.fromkeys(("encoding", "separator"), not preview.sheets),
            **dict.fromkeys(("sample_columns", "feature_column"), shape == LONG),
            **dict.fromkeys(("annotation_columns", "name_column"), is_turned),
            **dict.fromkeys(("turned", "annotation_rows", "footer_rows"), is_one_file),
        }
        for part, control in {**self.choosers, **self.counts, **self.ticks}.items():
            self._form.setRowVisible(control, bool(applies.get(part, True)))

    def show_count(self, part: str, count: int) -> None:
        with QSignalBlocker(self.counts[part]):
            self.counts[part].setValue(count)

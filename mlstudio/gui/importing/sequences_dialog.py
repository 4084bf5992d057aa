"""Naming the classes of FASTA files, and choosing the features of sequences."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from mlstudio.core.messages import InputError
from mlstudio.core.sequences.choices import LONGEST_WORD, MEASURES, parse_motifs
from mlstudio.core.sequences.features import feature_names
from mlstudio.core.sequences.folding import CREDIT, LONGEST_FOLDED
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.step_dialog import StepDialog
from mlstudio.gui.widgets.column_options import name_options
from mlstudio.gui.widgets.controls import Chooser, button, checkbox, label, named, row
from mlstudio.readers.loaded import Loaded
from mlstudio.readers.source import Source

_FOLDING = f"Energy, pairs, stems, loops and triplets, for up to {LONGEST_FOLDED:,} letters."


class SequencesDialog(StepDialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        source: Source,
        loaded: Loaded,
        use: Callable[[Source], object],
    ) -> None:
        super().__init__(parent, session, "Sequences")
        self._source, choices = source, source.sequences
        self._is_fasta = loaded.is_fasta
        self.classes = [QLineEdit(name) for name in source.classes]
        self.column, self.measure = Chooser(self._check_choices, 20), Chooser(self._check_choices)
        texts = name_options(tuple(loaded.table.names[at] for at in loaded.table.levels))
        self.column.offer(
            [("", "none"), *texts], loaded.sequences.column if loaded.sequences else ""
        )
        self.measure.offer(list(MEASURES.items()), choices.measure)
        self.words = {
            length: checkbox(str(length), self._check_choices, f"{4**length:,} features.")
            for length in range(1, LONGEST_WORD + 1)
        }
        for length, box in self.words.items():
            box.setChecked(length in choices.words)
        self.motifs = QLineEdit(", ".join(choices.motifs), placeholderText="such as AGCACU, CNNC")
        self.folding = checkbox("Use features of the RNA fold", self._check_choices, _FOLDING)
        self.folding.setChecked(choices.folding)
        for line in (*self.classes, self.motifs):
            line.textChanged.connect(self._check_choices)
        self.summary = label(look="heading", wrap=True)
        self._use = button("Apply", lambda: self.finish(lambda: use(self._chosen())), "", "primary")
        self._use.setDefault(True)
        parts = self._form(), label(CREDIT, "muted", wrap=True), self.summary
        self.lay_out(*parts, grow=self.summary, left=[], right=self._use)
        self.setMinimumWidth(480)
        self._check_choices()

    def _form(self) -> QWidget:
        form = QFormLayout(made := QWidget())
        form.setContentsMargins(0, 0, 0, 0)
        files = zip((self._source, *self._source.others), self.classes, strict=False)
        lines: list[tuple[str, QWidget, str]] = [
            (f"Class of {file.name[-40:]}", box, "Files given the same name form one class.")
            for file, box in files
        ]
        if not self._is_fasta:
            lines.append(("Column", self.column, "The column that holds the sequences."))
        lines += [
            (
                "Word lengths",
                row(*self.words.values()),
                "Every word of these lengths is a feature.",
            ),
            ("Motifs", self.motifs, "Words of your own; N, R, Y and the like stand for a choice."),
            ("Measure", self.measure, "Frequency is the count over the number of words read."),
            ("Folding", self.folding, _FOLDING),
        ]
        for title, control, help in lines:
            form.addRow(label(title, "muted", help=help), named(control, title, help))
        return made

    def _chosen(self) -> Source:
        classes = tuple(box.text().strip() for box in self.classes)
        if not all(classes) or len(set(classes)) == 1:
            raise InputError("Give each class a name of its own.")
        choices = replace(
            self._source.sequences,
            words=tuple(length for length, box in self.words.items() if box.isChecked()),
            measure=self.measure.value,
            motifs=parse_motifs(self.motifs.text()),
            folding=self.folding.isChecked(),
        )
        if not self._is_fasta:
            choices = replace(choices, column=self.column.value)
        return replace(self._source, classes=classes, sequences=choices)

    def _check_choices(self, _: object = None) -> None:
        try:
            choices = self._chosen().sequences
        except InputError as error:
            self.summary.setText(str(error))
            self._use.setEnabled(False)
            return
        count = 0 if choices.column == "" else len(feature_names(choices))
        self.summary.setText(
            f"{count:,} features" + (", length and GC among them" if count else "")
        )
        self._use.setEnabled(True)

"""What is judged, and how samples are held out."""

from dataclasses import replace

from PySide6.QtWidgets import QFrame

from mlstudio.analyses import data
from mlstudio.core.evaluation.recipe import AUTO_TITLE
from mlstudio.core.evaluation.schemes import Resampling, Scheme
from mlstudio.core.learners.blend import BLEND
from mlstudio.core.learners.catalogue import AUTO, BEST
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.core.parameters import Fixed, resolve
from mlstudio.core.settings import parameters_of
from mlstudio.gui.documents.predicting import ask_for_file
from mlstudio.gui.panel_parts.evaluating import marker_options, the_settings
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Ask, Watcher
from mlstudio.gui.widgets.controls import Chooser, button, literal, row, stack, titled
from mlstudio.gui.widgets.form import Form
from mlstudio.project.evaluation import EvaluationSettings
from mlstudio.project.project import Project
from mlstudio.readers.source import Source

_SCHEMES = (
    (Scheme.FOLDS, "Cross-validation"),
    (Scheme.LEAVE_ONE_OUT, "Leave one out"),
    (Scheme.LEAVE_BATCH_OUT, "Leave one batch out"),
    (Scheme.SPLIT, "Train, validate, test (60/20/20)"),
    (Scheme.TEST_FILE, "A separate test file…"),
)
_RESAMPLE = "Change how samples are held out"
_FOLDS = tuple((count, str(count)) for count in (2, 3, 4, 5, 10, 20))
(_REPEATS,) = parameters_of(Resampling)
# Any other has its control here. These stand beside the results that they change.
_DECLARED = tuple(
    each
    for each in parameters_of(EvaluationSettings)
    if each.name not in ("permutations", "beta", "prevalence")
)
_LEARNERS = (
    (None, "The learner in Classify or Regress"),
    (LearnerChoice(AUTO), BLEND.title),
    (LearnerChoice(BEST), AUTO_TITLE),
)


class Setup(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self._session = session
        self.entry = Chooser(session.setter("evaluation.entry", "Change what is judged"), 16)
        self.scheme = Chooser(self._choose_scheme, 16)
        self.folds = Chooser(session.setter("evaluation.resampling.folds", _RESAMPLE))
        self.repeats = Chooser(session.setter("evaluation.resampling.repeats", _RESAMPLE))
        self._test_file = button("", self._ask_for_test_file, "Choose another test file.", "link")
        help = "If the test file has its own."
        sheet = button("Its sample sheet…", self._ask_for_sheet, help, "link")
        self._files = row(self._test_file, sheet)
        help = "The samples are dealt into this many parts, each held out once."
        folds = titled("Folds", self.folds, help)
        self._counts = row(folds, titled(_REPEATS.title, self.repeats, _REPEATS.help))
        self.form = Form(self._set)
        entry = titled("Judge", self.entry, "A learner, or a column of the table as a marker.")
        scheme = titled("By", self.scheme, "How samples are held out. A subject is never parted.")
        stack(self, entry, scheme, self._counts, self._files, self.form)
        self._watcher = Watcher(session, self, self._draw, the_settings)

    def use_test_file(self, source: Source) -> None:
        resampling = replace(self._session.project.evaluation.resampling, scheme=Scheme.TEST_FILE)
        self._session.change(
            "evaluation", "Choose a test file", resampling=resampling, test_file=source
        )

    def _draw(self, project: Project, ask: Ask) -> None:
        settings, resampling = project.evaluation, project.evaluation.resampling
        self.scheme.offer(_SCHEMES, resampling.scheme)
        self.folds.offer(_FOLDS, resampling.folds)
        self.repeats.offer(_REPEATS.options, resampling.repeats)
        self._counts.setVisible(resampling.scheme is Scheme.FOLDS)
        self._files.setVisible(resampling.scheme is Scheme.TEST_FILE)
        name = settings.test_file.name if settings.test_file else ""
        self._test_file.setText(literal(name[-30:]))
        fixed = tuple((each.name, getattr(settings, each.name)) for each in _DECLARED)
        self.form.set_values(_DECLARED, fixed)
        loaded, roles = ask(data.table(project.data)), ask(data.roles(project.data))
        self.entry.offer([*_LEARNERS, *marker_options(loaded.table, roles)], settings.entry)
        self.form.controls["tune"].setEnabled(not settings.marker)
        self.form.controls["calibrate"].setEnabled(bool(roles.classes) and not settings.marker)

    def _set(self, text: str, fixed: Fixed, dragging: bool) -> None:
        self._session.change("evaluation", text, dragging=dragging, **resolve(_DECLARED, fixed))

    def _choose_scheme(self, scheme: Scheme) -> None:
        if scheme is Scheme.TEST_FILE and not self._session.project.evaluation.test_file:
            self._ask_for_test_file()
            self._watcher.refresh()
        else:
            self._session.change("evaluation.resampling", _RESAMPLE, scheme=scheme)

    def _ask_for_test_file(self) -> None:
        """Where each class came in a file of its own, so do its test samples."""
        source, files = self._session.project.data.source, []
        for of_class in [f" of “{name}”" for name in source.classes] or [""]:
            if not (path := ask_for_file(self, f"Choose the test file{of_class}")):
                return
            files.append(Source.of(path))
        first = replace(files[0], samples=source.samples, classes=source.classes)
        self.use_test_file(replace(first, others=tuple(files[1:])))

    def _ask_for_sheet(self) -> None:
        test_file = self._session.project.evaluation.test_file
        if test_file and (path := ask_for_file(self, "Choose the test file’s sample sheet")):
            self.use_test_file(replace(test_file, samples=Source.of(path), aliases=()))

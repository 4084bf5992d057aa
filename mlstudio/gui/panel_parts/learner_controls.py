"""The choice of a learner and its parameters, for the Classify and Regress docks."""

from mlstudio.analyses import data
from mlstudio.analyses.source import loaded
from mlstudio.core.boundary.plane import Plane
from mlstudio.core.learners.catalogue import LEARNERS, offered
from mlstudio.core.outcome import kind_for
from mlstudio.core.parameters import Fixed
from mlstudio.figures.models.wording import scope
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Ask
from mlstudio.gui.widgets.controls import GroupedChooser, tip, titled
from mlstudio.gui.widgets.form import Form
from mlstudio.project.model import ModelSettings
from mlstudio.project.project import Project

_QUESTIONS = {  # By the learners' families.
    "Linear": "Can I get an equation?",
    "Trees": "Can I get rules?",
    **dict.fromkeys(("Support vectors", "Neighbours", "Networks"), "Is the pattern curved?"),
    "Bayes": "What is each class like?",
    "Semi-supervised": "Do some samples lack a class?",
    "One class": "Which samples are unusual?",
}
_USUAL = ModelSettings().classifier.key, ModelSettings().regressor.key


def learner_question(key: str) -> str:
    """What it is filed under. The usual learners, and those of no such family, come first."""
    return "" if key in _USUAL or not key else _QUESTIONS.get(LEARNERS[key].family, "")


def learner_options(session: Session, current: str) -> tuple[tuple[str, str], ...]:
    """Those that suit the open table, for the same kind of outcome as the `current` one."""
    read, own = session.result(loaded(session.project.data.source)), LEARNERS[current]
    sequences = own.reads_sequences or bool(read and read.sequences)
    suited = offered(kind_for(own.task), sequences=sequences)
    return tuple((learner.key, learner.title) for learner in suited)


def scope_text(project: Project, ask: Ask, plane: Plane) -> str:
    features = ask(data.dataset(project.data)).features
    rule = project.ranking.selection
    selects = bool(rule and (rule.uses_outcome or rule.names))
    return scope(plane, len(features.names), selects=selects)


class LearnerControls:
    def __init__(self, session: Session, which: str) -> None:
        """`which` is the field of the model settings: "classifier" or "regressor"."""
        self._session, self._which = session, which
        self.chooser = GroupedChooser(self._choose, learner_question)
        self.control = titled("Learner", self.chooser)
        self.form = Form(self._set)

    def show(self, project: Project) -> None:
        choice = getattr(project.model, self._which)
        self.chooser.offer(learner_options(self._session, choice.key), choice.key)
        self.control.setToolTip(tip(LEARNERS[choice.key].summary))
        self.form.set_values(LEARNERS[choice.key].parameters, choice.fixed)

    def _choose(self, key: str) -> None:
        model = self._session.project.model.switched(self._which, key)
        self._session.edit("Change learner", model=model)

    def _set(self, text: str, fixed: Fixed, dragging: bool) -> None:
        self._session.change(f"model.{self._which}", text, dragging=dragging, fixed=fixed)

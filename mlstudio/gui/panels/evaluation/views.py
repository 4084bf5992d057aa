"""The views that the dock's chooser offers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QWidget

from mlstudio.analyses import data
from mlstudio.analyses import evaluation_steps as steps
from mlstudio.analyses.source import loaded_like
from mlstudio.analyses.step import Step
from mlstudio.core.evaluation.error_curves import numbers_of
from mlstudio.core.evaluation.schemes import Scheme
from mlstudio.core.learners.catalogue import values_of
from mlstudio.core.messages import counted
from mlstudio.core.outcome import SURVIVAL, OutcomeKind
from mlstudio.figures import survival
from mlstudio.figures.evaluation import curves, errors, tables
from mlstudio.figures.views import judging
from mlstudio.figures.views.judging import Parts, standing
from mlstudio.gui.panel_parts.evaluating import has_equation
from mlstudio.gui.panel_parts.result_page import ResultPage, equation_page
from mlstudio.gui.panels.evaluation import bench_views
from mlstudio.gui.panels.evaluation.comparison import ComparisonPage, naive_parts
from mlstudio.gui.panels.evaluation.threshold import ThresholdView
from mlstudio.gui.tasks.session import Remedy, Session
from mlstudio.gui.tasks.watcher import Ask, NothingToShow
from mlstudio.gui.widgets.controls import Chooser, titled
from mlstudio.project.options import options_of
from mlstudio.project.project import Project
from mlstudio.study.new_samples import names_of
from mlstudio.study.roles import Roles


@dataclass(frozen=True)
class View:
    key: str  # One of the settings’ `VIEW_KEYS`.
    title: str
    build: Callable[[Session], QWidget]
    applies: Callable[[Project, Roles], bool] = lambda project, roles: True


def _of_classes(project: Project, roles: Roles) -> bool:
    return bool(roles.classes)


def _of_several(project: Project, roles: Roles) -> bool:
    return len(roles.classes) > 2


def _of_numbers(project: Project, roles: Roles) -> bool:
    return not roles.kind.has_threshold


def _of_survival(project: Project, roles: Roles) -> bool:
    return roles.kind is SURVIVAL


def _of_learners(project: Project, roles: Roles) -> bool:
    return not project.evaluation.marker


def _of_pls(project: Project, roles: Roles) -> bool:
    return bool(roles.classes) and steps.judges_pls(project, roles.kind)


def _of_classifiers(project: Project, roles: Roles) -> bool:
    return bool(roles.classes) and not project.evaluation.marker


def _has_odds(project: Project, roles: Roles) -> bool:
    return len(roles.classes) == 2 and not project.evaluation.marker


def _selects(project: Project, roles: Roles) -> bool:
    return bool(project.ranking.selection) and not project.evaluation.marker


def _has_numbers(least: int, project: Project, roles: Roles) -> bool:
    numbers = numbers_of(project.model.learner_for(roles.kind))
    return project.evaluation.entry is None and len(numbers) >= least


def _page(name: str, parts: Callable[[Project, Ask], Parts]) -> Callable[[Session], QWidget]:
    return lambda session: ResultPage(session, name, parts)


def _kind(project: Project, ask: Ask) -> OutcomeKind:
    return ask(data.roles(project.data)).kind


def _calibration(session: Session) -> ResultPage:
    def parts(project: Project, ask: Ask) -> Parts:
        if judging.of_classes(project, ask).reliability is None:
            calibrate = partial(session.change, "evaluation", "Calibrate", calibrate=True)
            remedy = Remedy("Calibrate", calibrate)
            raise NothingToShow("This learner’s scores are not probabilities.", remedy)
        return judging.calibration(project, ask)

    return ResultPage(session, "calibration", parts)


def _namer(session: Session, project: Project, ask: Ask) -> Callable[[int], str]:
    """Row r of a test file is -1 - r."""
    own, settings = project.data, project.evaluation
    if not (settings.test_file and settings.resampling.scheme is Scheme.TEST_FILE):
        return session.sample_name
    second = data.alike(loaded_like(settings.test_file, own.source), own)
    names = ask(Step(names_of, second, data.table(own), data.roles(own)))
    return lambda row: session.sample_name(row) if row >= 0 else names[-1 - row]


def _misclassified(session: Session) -> ResultPage:
    def parts(project: Project, ask: Ask) -> Parts:
        standing(project, ask)
        point = steps.operating_point(project, ask)
        result, count = tables.misclassified(point, _namer(session, project, ask))
        shown = "" if count == len(result) else f"; here are the surest {len(result):,}"
        return result, f"{counted(count, 'held-out sample')} got the wrong class{shown}."

    return ResultPage(session, "worst mistakes", parts)


def _largest_errors(session: Session) -> ResultPage:
    def parts(project: Project, ask: Ask) -> Parts:
        found = standing(project, ask)
        result = tables.largest_errors(found, _namer(session, project, ask))
        note = f"The {len(result):,} largest errors of {len(found.rows):,} held-out samples."
        return (result, note) if len(result) < len(found.rows) else (result,)

    return ResultPage(session, "largest errors", parts)


def _permutations(session: Session) -> ResultPage:
    declared = options_of("evaluate")["permutations"].parameter
    assert declared
    rounds = Chooser(session.setter("evaluation.permutations", "Change the rounds"))

    def parts(project: Project, ask: Ask) -> Parts:
        rounds.offer(declared.options, project.evaluation.permutations)
        return judging.permutations(project, ask)

    return ResultPage(session, "permutations", parts, titled(declared.title, rounds, declared.help))


def _complexity(session: Session) -> ResultPage:
    parameter = Chooser(lambda name: page.result.refresh())

    def parts(project: Project, ask: Ask) -> Parts:
        choice = project.model.learner_for(_kind(project, ask))
        if not (titles := {number.name: number.title for number in numbers_of(choice)}):
            raise NothingToShow("This learner has no parameter to vary.")
        name = parameter.value if parameter.value in titles else next(iter(titles))
        parameter.offer(list(titles.items()), name)
        found = ask(steps.complexity_curve(project, name))
        caption = "Where the curves part, the model learns noise. The lowest point is partly luck."
        return (errors.error_curve(found, values_of(choice)[name], caption),)

    control = titled("Parameter", parameter, "The one to vary.")
    page: ResultPage = ResultPage(session, "errors", parts, control)
    return page


def _thresholds(*kinds: str) -> Callable[[Session], QWidget]:
    return partial(ThresholdView, kinds=kinds)


ROC = View(
    "roc",
    "ROC, precision and recall",
    _thresholds(curves.ROC, curves.PRECISION_RECALL),
    _of_classes,
)
NAIVE = View("naive", "With and without the guards", _page("naive", naive_parts), _of_learners)
FOLDS = View("folds", "Who is held out", _page("folds", judging.folds))
_FIRST = (
    View(
        "predictions",
        "Predicted against observed",
        _page("predictions", judging.predictions),
        _of_numbers,
    ),
    View(
        "horizon", "Risk by a horizon", _thresholds(curves.ROC, survival.CALIBRATION), _of_survival
    ),
    ROC,
    View("beyond", "Does it add anything?", bench_views.added_value),
)
_THRESHOLDS = (
    View(
        "trade-off", "Sensitivity against specificity", _thresholds(curves.TRADE_OFF), _of_classes
    ),
    View("threshold", "Scores against the threshold", _thresholds(curves.THRESHOLD), _of_classes),
)
_MISTAKES = (
    View(
        "each-class",
        "Each class against the rest",
        _page("classes", judging.each_class),
        _of_several,
    ),
    View("matrix", "The whole matrix", _page("matrix", judging.matrix), _of_several),
    View("misclassified", "Misclassified samples", _misclassified, _of_classes),
    View("largest-errors", "Largest errors", _largest_errors, _of_numbers),
)
_TRUST = (
    View("calibration", "Calibration", _calibration, _of_classifiers),
    View("tried", "Settings tried so far", bench_views.TriedPage),
    NAIVE,
    View("permutations", "Permutation test", _permutations),
    FOLDS,
)
_BETTER = (
    View("compare", "Compare learners and markers", ComparisonPage),
    View("parameter", "Error against a parameter", _complexity, partial(_has_numbers, 1)),
    View(
        "grid",
        "Error against two parameters",
        _page("grid", judging.grid),
        partial(_has_numbers, 2),
    ),
    View(
        "sample-size",
        "Error against sample size",
        _page("sample size", judging.sample_size),
        _of_learners,
    ),
)
_WHY = (
    View("pls", "PLS-DA scores and VIP", _page("VIP", judging.latent), _of_pls),
    View(
        "coefficients",
        "Why? Coefficients",
        _page("coefficients", judging.coefficients),
        has_equation,
    ),
    View(
        "importance",
        "Why? Importance of features",
        _page("importance", judging.importance),
        _of_learners,
    ),
    View("one-sample", "Why? One sample", bench_views.one_sample, _of_learners),
    View(
        "chosen",
        "How often each feature was chosen",
        _page("chosen features", judging.chosen),
        _selects,
    ),
)
_USE = (
    View("equation", "Use it: the equation", equation_page, has_equation),
    View(
        "odds-ratios",
        "Use it: odds ratios",
        _page("odds ratios", judging.odds_ratios),
        _has_odds,
    ),
)
_QUESTIONS = {
    "": _FIRST,
    "Where should the threshold be?": _THRESHOLDS,
    "Where does it go wrong?": _MISTAKES,
    "Can I trust it?": _TRUST,
    "Could it be better?": _BETTER,
    "Why does it say so?": _WHY,
    "How do I use it?": _USE,
}
# With the question that each answers. The first that applies is the usual one.
VIEWS = {view: question for question, views in _QUESTIONS.items() for view in views}

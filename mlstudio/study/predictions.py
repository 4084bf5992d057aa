"""Calls on new samples, and how they compare with any outcomes in their file."""

from dataclasses import dataclass, replace

import numpy as np

from mlstudio.core.arrays import Bools, Floats
from mlstudio.core.dataset import Dataset
from mlstudio.core.evaluation import prediction
from mlstudio.core.evaluation.applicability import ApplicabilityDomain
from mlstudio.core.evaluation.assessment import Assessment, assess, score_scale
from mlstudio.core.evaluation.folds import TRAIN_ONLY, make_folds, outcome_of
from mlstudio.core.evaluation.held_out import HeldOut
from mlstudio.core.evaluation.horizon import Outlook, outlook
from mlstudio.core.evaluation.prediction import Scored
from mlstudio.core.evaluation.schemes import Resampling, Rule, Threshold
from mlstudio.core.messages import InputError, Notice, counted
from mlstudio.core.notices import NoticeKind
from mlstudio.core.outcome import Outcome
from mlstudio.core.table import Texts
from mlstudio.readers.loaded import Loaded
from mlstudio.study.new_samples import completed
from mlstudio.study.roles import RoleChoices, Roles
from mlstudio.study.second_file import with_test_samples

_SCREENED = Outcome("", np.empty(0), ("usual", "unusual"), 1)


@dataclass(frozen=True, eq=False)
class Predictions:
    samples: Texts  # In the file's order.
    outcome: str  # Empty when a one-class learner screens without one.
    classes: tuple[str, ...]
    positive: int
    answers: HeldOut  # Its `predicted` and `turn` are at the threshold in force.
    rule: Rule
    trained_on: int
    domain: ApplicabilityDomain
    notices: tuple[Notice, ...]
    outside: Bools | None = None  # Not in the subgroup that training kept.
    outlook: Outlook | None = None  # Of survival.

    @property
    def scores(self) -> Floats:
        """As the user sees them: for a marker, in its own units."""
        return self.answers.sign * self.answers.scores[0]

    @property
    def other_scale(self) -> str:
        """Why these predictions are withheld unless the user insists; empty if they are not."""
        return next(
            (notice.text for notice in self.notices if notice.kind == NoticeKind.OTHER_SCALE), ""
        )


@dataclass(frozen=True, eq=False)
class Verification:
    """The predictions against the outcomes in the new file, if it has any."""

    observed: Texts | Floats | None = None
    assessment: Assessment | None = None
    notices: tuple[Notice, ...] = ()


def decided(
    dataset: Dataset,
    second: Loaded,
    names: Texts,
    scored: Scored,
    wanted: Threshold,
    beta: float,
    horizon: float | None = None,
) -> Predictions:
    if scored.domain.empty.all():
        raise InputError(
            "Most of the values that the model needs are missing from every new sample. Check that "
            "the file holds numbers, written as in the training file."
        )
    outcome, answers = dataset.outcome or _SCREENED, scored.answers
    rule = wanted.start if outcome.classes and not answers.is_marker else Rule.OWN
    if outcome.classes and wanted.rule is not wanted.start:
        positive, turn = outcome.classes[outcome.positive], None
        scale = score_scale(answers.key, answers.probabilities, outcome.name, positive)
        if wanted.is_preset:
            assert scored.inner
            turn = scored.inner.threshold(outcome.positive, wanted, beta)
        elif wanted.scale in ("", scale):
            turn = answers.sign * wanted.value
        if turn is not None:
            called = prediction.called_at(answers, outcome.positive, turn)
            answers, rule = replace(answers, predicted=called, turn=turn), wanted.rule
    told = (notice for notice in second.notices if notice.kind is not NoticeKind.NO_GROUPS)
    read = (replace(notice, text=f"New file: {notice.text}") for notice in told)
    return Predictions(
        names,
        outcome.name,
        outcome.classes,
        outcome.positive,
        answers,
        rule,
        scored.trained_on,
        scored.domain,
        (*prediction.cautions(scored), *read),
        second.work.outside,
        outlook(dataset, scored, wanted, beta, horizon) if answers.hazards else None,
    )


def verified(
    found: Predictions,
    dataset: Dataset,
    own: Loaded,
    roles: Roles,
    second: Loaded,
    choices: RoleChoices,
    marks: tuple[Notice, ...],
) -> Verification:
    table = second.table
    if not found.outcome or found.outcome not in table:
        return Verification()
    column = table.position(found.outcome)
    if np.isnan(table.values[:, column]).all():
        return Verification()
    if any(mark.kind is NoticeKind.TEST_LOCKED for mark in marks):
        text = "This is the locked test file, so its outcomes stay hidden until you open it."
        return Verification(notices=(Notice(NoticeKind.TEST_LOCKED, text),))
    observed: Texts | Floats = table.values[:, column]
    if found.classes or found.outlook or column in table.levels:
        observed = table.texts(column)
    try:
        whole = completed(second, dataset.features.names)
        both = with_test_samples(
            dataset, own, roles, whole, choices, retrains=False, called="new file"
        )
        assessment = _assessed(found, _independent(both, dataset), marks)
    except InputError as error:
        text = f"The predictions cannot be scored. {error}"
        return Verification(observed, notices=(Notice(NoticeKind.NOT_SCORED, text),))
    return Verification(observed, assessment, assessment.notices)


def _independent(both: Dataset, training: Dataset) -> Dataset:
    """The model has learnt from every subject, so their further samples are not scored."""
    told = both.notices[len(training.notices) :]
    notices = tuple(
        notice for notice in told if notice.kind not in (NoticeKind.TEST_FILE, NoticeKind.SUBJECTS)
    )
    outcome, new = outcome_of(both), both.rows < 0
    known = new & ~np.isnan(outcome.values)
    codes = both.subjects.codes if both.subjects else np.arange(len(new))
    seen = known & (np.bincount(codes, ~new)[codes] > 0)
    if seen.sum() == known.sum():
        text = "The new file repeats training samples or their subjects."
        return replace(
            both, subjects=None, notices=(*notices, Notice(NoticeKind.TEST_REPEATS, text))
        )
    if seen.any():
        count = counted(int(seen.sum()), "sample")
        text = f"The scores leave out {count} whose subject, or whose copy, was trained on."
        notices += (Notice(NoticeKind.SUBJECTS, text),)
    outcome = replace(outcome, values=np.where(seen, np.nan, outcome.values))
    return replace(both, outcome=outcome, notices=notices)


def _assessed(found: Predictions, both: Dataset, marks: tuple[Notice, ...]) -> Assessment:
    """The very predictions that are shown are judged, as a test file's would be."""
    folds = replace(make_folds(both, Resampling(), True, 0), description="the new file")
    unscored = np.flatnonzero(both.rows < 0)[np.isnan(found.answers.predicted)]
    folds.assignment[0, unscored] = TRAIN_ONLY
    if not len(folds.tested):
        raise InputError("No sample has both a prediction and an outcome.")
    lines = -1 - both.rows[folds.tested]
    scores, predicted = found.answers.scores[0, lines], found.answers.predicted[lines]
    if classes := outcome_of(both).classes:  # The new file may have more classes.
        scores = np.c_[scores, np.full(len(lines), min(0, scores.min()))]
        scores = scores[:, [(*found.classes, name).index(name) for name in classes]]
        predicted = np.array([(*classes, name).index(name) for name in found.classes], float)[
            predicted.astype(np.intp)
        ]
    answers = replace(found.answers, scores=scores[None], predicted=predicted)
    return assess(both, folds, replace(answers, positions=folds.tested), marks)

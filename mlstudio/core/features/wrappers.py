"""Forward selection and backward elimination: features judged by a learner's held-out error."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.evaluation.held_out import squashed
from mlstudio.core.evaluation.splits import deal, renumbered, shuffled
from mlstudio.core.features.columns import block
from mlstudio.core.features.filters import Scorer
from mlstudio.core.features.incremental import Growing, GrowingLda, GrowingNaiveBayes
from mlstudio.core.learners.catalogue import LEARNERS, fit, values_of
from mlstudio.core.learners.learner import LearnerChoice, Training
from mlstudio.core.messages import InputError
from mlstudio.core.work import report, run_tasks

FOLDS = 5
MOST_SAMPLES = 5_000
SHORTLIST = 40  # Candidates for a learner that must be refitted for each.


@dataclass(frozen=True, eq=False)
class Path:
    """The nested sets that a search went through: the first k `columns` have `errors[k - 1]`."""

    columns: Ints
    errors: Floats  # The share misclassified, or the mean squared error.
    candidates: int

    def best(self, most: int) -> Ints:
        """The smallest set with the lowest error."""
        return self.columns[: int(np.argmin(self.errors[:most].round(12))) + 1]


@dataclass(frozen=True, eq=False)
class _Fold:
    training: Training
    test: Floats
    truth: Floats


@dataclass(frozen=True, eq=False)
class _Search:
    """Losses come in pairs: the error, and a smooth loss that settles the error's many ties."""

    choice: LearnerChoice
    folds: list[_Fold]
    columns: Ints  # The candidates' positions among all columns.

    def losses(self, subset: Sequence[int]) -> Floats:
        total = np.zeros(2)
        for fold in self.folds:
            training = replace(fold.training, x=fold.training.x[:, subset], width=len(subset))
            answer = fit(self.choice, training).answer(fold.test[:, subset])
            if training.class_count:
                own = answer.scores[np.arange(len(fold.truth)), fold.truth.astype(np.intp)]
                belief = own if LEARNERS[self.choice.key].probabilities else squashed(own)
                total += np.count_nonzero(answer.predicted != fold.truth), (1 - belief).sum()
            else:
                total += ((answer.predicted - fold.truth) ** 2).sum()
        return total

    def path(self, order: Sequence[int], errors: Sequence[float]) -> Path:
        samples = sum(len(fold.truth) for fold in self.folds)
        return Path(self.columns[list(order)], np.array(errors) / samples, len(self.columns))


def _search(choice: LearnerChoice, training: Training, units: Ints, most: int | None) -> _Search:
    rows = np.flatnonzero(~np.isnan(training.y))
    rows = np.sort(rows[shuffled(len(rows), training.seed)[:MOST_SAMPLES]])
    x, y, units = block(training.x, rows), training.y[rows], renumbered(units[rows])
    if units.max() < 3:
        raise InputError("Searching for features takes at least four independent samples.")
    columns = np.arange(x.shape[1])
    if most is not None and most < len(columns):
        columns = np.sort(Scorer("anova", x, bool(training.class_count))(y).best(most))
        x = x[:, columns]
    classes = y.astype(np.intp) if training.class_count else np.zeros(len(y), np.intp)
    numbers = deal(classes, units, FOLDS, (training.seed, 7))
    folds = [
        _Fold(replace(training, x=x[~held], y=y[~held], categories=()), x[held], y[held])
        for held in numbers == np.arange(numbers.max() + 1)[:, None]
    ]
    return _Search(choice, folds, columns)


def _lowest(losses: Floats) -> int:
    fewest = np.flatnonzero(losses[0] == losses[0].min())
    return int(fewest[losses[1, fewest].round(6).argmin()])


def _growing(choice: LearnerChoice) -> Callable[..., Growing] | None:
    if choice.key == "lda" and not values_of(choice)["shrinkage"]:
        return GrowingLda
    return GrowingNaiveBayes if choice.key == "naive-bayes" else None


def forward_path(choice: LearnerChoice, training: Training, units: Ints, count: int) -> Path:
    """Add the feature that lowers the error most, up to `count` times."""
    growing = _growing(choice)
    search = _search(choice, training, units, None if growing else max(SHORTLIST, count))
    count = min(count, len(search.columns))
    return _grown(search, growing, count) if growing else _refitted(search, count)


def _refitted(search: _Search, count: int) -> Path:
    chosen: list[int] = []
    errors = []
    for step in range(count):
        free = [column for column in range(len(search.columns)) if column not in chosen]
        subsets = [[*chosen, column] for column in free]
        losses = np.array(
            run_tasks(search.losses, subsets, f"Choosing feature {step + 1} of {count}")
        ).T
        best = _lowest(losses)
        chosen.append(free[best])
        errors.append(losses[0, best])
    return search.path(chosen, errors)


def _grown(search: _Search, growing: Callable[..., Growing], count: int) -> Path:
    folds, values = search.folds, values_of(search.choice)
    if growing is GrowingLda:
        # With more features than this the learner would shrink its covariance.
        freedom = min(len(fold.training.y) - len(fold.training.classes) for fold in folds)
        count = min(count, max(1, freedom // 2))
    models = [growing(fold.training, fold.test, values) for fold in folds]
    chosen: list[int] = []
    errors = []
    for step in range(count):
        report("Choosing features", step / count)
        losses = np.sum(list(map(_candidate_losses, models, folds)), axis=0)
        losses[0, chosen] = np.inf
        chosen.append(_lowest(losses))
        errors.append(losses[0, chosen[-1]])
        for model in models:
            model.add(chosen[-1])
    return search.path(chosen, errors)


def _candidate_losses(model: Growing, fold: _Fold) -> Floats:
    joint, present = model.log_joint(), fold.training.classes.present
    taught = np.flatnonzero(np.isin(fold.truth, present))
    joint -= joint.max(axis=0)
    own = np.searchsorted(present, fold.truth[taught]), taught
    right = np.count_nonzero(joint[own] == 0, axis=0)
    np.exp(joint.clip(-40, out=joint), out=joint)
    return len(fold.truth) - np.array([right, (joint[own] / joint.sum(axis=0)[taught]).sum(axis=0)])


def backward_path(choice: LearnerChoice, training: Training, units: Ints, count: int) -> Path:
    """Remove the feature that is missed least, until one is left."""
    search = _search(choice, training, units, max(SHORTLIST, count))
    kept, removed = list(range(len(search.columns))), []
    errors = [search.losses(kept)[0]]
    while len(kept) > 1:
        subsets = [kept[:at] + kept[at + 1 :] for at in range(len(kept))]
        losses = np.array(
            run_tasks(search.losses, subsets, f"Removing one of {len(kept)} features")
        ).T
        best = _lowest(losses)
        removed.append(kept.pop(best))
        errors.append(losses[0, best])
    return search.path(kept + removed[::-1], errors[::-1])


WRAPPERS = {"forward": forward_path, "backward": backward_path}

"""Which samples are trained on and which are held out, under each scheme."""

from dataclasses import dataclass, replace

import numpy as np

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.dataset import Dataset, Grouping
from mlstudio.core.evaluation.schemes import Resampling, Scheme
from mlstudio.core.messages import InputError, Notice, counted, listed
from mlstudio.core.notices import NoticeKind
from mlstudio.core.outcome import Outcome
from mlstudio.core.splits import (
    deal,
    renumbered,
    shuffled,
    units_per_class,
    workable_fold_count,
)
from mlstudio.core.statistics.batches import BatchEffect, batch_effect, even_weights

TRAIN_ONLY, UNUSED = -1, -2
MOST_LEFT_OUT = 2000
MOST_CLASSES = 100
INNER_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Fold:
    train: Ints  # Positions in the dataset. Samples with no outcome may be among them.
    test: Ints


@dataclass(frozen=True, eq=False)
class Folds:
    scheme: Scheme
    assignment: Ints  # Repeats by samples: the fold that holds each out, or TRAIN_ONLY or UNUSED.
    units: Ints  # What is never parted: subjects, batches of a single class, or single samples.
    batches: BatchEffect
    description: str  # Follows "judged by".
    notices: tuple[Notice, ...] = ()
    is_test: bool = False  # The one fold is a test set.
    unit_name: str = "samples"

    @property
    def count(self) -> int:
        return int(self.assignment.max()) + 1

    @property
    def tested(self) -> Ints:
        return np.flatnonzero(self.assignment[0] >= 0)

    @property
    def one_at_a_time(self) -> bool:
        return self.scheme is Scheme.LEAVE_ONE_OUT

    @property
    def everything(self) -> Fold:
        """To learn from all samples but those that are locked away. Its one test sample is moot."""
        usable = np.flatnonzero(self.assignment[0] != UNUSED)
        return Fold(usable, usable[:1])

    def fold(self, number: int, repeat: int = 0) -> Fold:
        assigned = self.assignment[repeat]
        held_out = assigned == number
        # A held-out subject's unlabelled samples stay out of training too.
        seen = np.bincount(self.units, held_out)[self.units] > 0
        return Fold(np.flatnonzero((assigned != UNUSED) & ~seen), np.flatnonzero(held_out))

    def strata(self, repeat: int = 0) -> Ints:
        """Held-out samples are compared only within these: one model's scores, and one batch's."""
        models = self.assignment[repeat].clip(0) * (not self.one_at_a_time)
        return renumbered(models, self.batches.blocks)

    def weights(self, outcome: Outcome, positions: Ints) -> Floats | None:
        """What these samples count for in a matrix or a curve; None if all count alike."""
        if not outcome.classes:
            return None
        return even_weights(outcome.values[positions], self.batches.blocks[positions])

    def inner(self, outcome: Outcome, train: Ints, seed: int) -> list[Fold]:
        """Folds of the samples `train`, as positions among them."""
        known = ~np.isnan(outcome.values[train])
        labelled = train[known]
        classes, units = outcome.strata[labelled], renumbered(self.units[train])
        if np.ptp(units[known]) == 0:
            raise InputError(
                "Tuning, calibration and threshold presets need inner folds, and a single subject "
                "is left to make them from. Switch them off, or add subjects."
            )
        count = workable_fold_count(classes, units[known], INNER_FOLDS)
        assigned = np.full(len(train), TRAIN_ONLY)
        blocks = self.batches.dealt_within(labelled)
        assigned[known] = deal(classes, units[known], count, (seed, 1), blocks)
        inner = replace(self, assignment=assigned[None], units=units)
        return [inner.fold(number) for number in range(inner.count)]


def outcome_of(dataset: Dataset) -> Outcome:
    if dataset.outcome is None:
        other, hint = "add a sample sheet", "--samples"
        if dataset.features.sequences:
            other, hint = "open a FASTA file per class", "--negatives"
        raise InputError(
            f"There is no outcome to predict. Choose its column, or {other}.", hint=hint
        )
    return dataset.outcome


def make_folds(dataset: Dataset, resampling: Resampling, test_open: bool, seed: int) -> Folds:
    """Samples of a test file, which have no row in the table, are the one fold once it is open."""
    outcome = outcome_of(dataset)
    known, external = ~np.isnan(outcome.values), dataset.rows < 0
    units = np.arange(len(known)) if dataset.subjects is None else dataset.subjects.codes
    judged = known & external if external.any() else known
    batches = batch_effect(dataset, judged)
    if batches.kept_whole and dataset.batches and not external.any():
        units = Grouping("", units, ()).joined(dataset.batches).codes
    unit = "batch" if batches.kept_whole else "subject" if dataset.subjects else "sample"
    notices = _check_classes(outcome, units, known & ~external, unit)
    classes, blocks = outcome.strata[known], batches.dealt_within(known)
    scheme, unit_count = resampling.scheme, _distinct(units[known])
    if (scheme is Scheme.FOLDS and resampling.folds >= unit_count) or (
        scheme is Scheme.LEAVE_BATCH_OUT and batches.kept_whole
    ):
        scheme = Scheme.LEAVE_ONE_OUT

    if external.any():
        scheme = Scheme.TEST_FILE
        dealt, words = [np.where(external[known], 0, TRAIN_ONLY)], "the test file"
    elif scheme is Scheme.LEAVE_ONE_OUT:
        dealt, words = [_one_each(units[known], unit)], f"leaving one {unit} out"
    elif scheme is Scheme.LEAVE_BATCH_OUT:
        dealt, words = [_by_batch(dataset, units, known)], "leaving one batch out"
    elif scheme is Scheme.SPLIT:
        dealt = [_split(classes, units[known], seed, blocks, test_open)]
        words = f"the {'test' if test_open else 'validation'} set"
    else:
        scheme = Scheme.FOLDS  # Also while a test file is locked.
        count = workable_fold_count(classes, units[known], resampling.folds)
        dealt = [
            deal(classes, units[known], count, (seed, 0, repeat), blocks)
            for repeat in range(resampling.repeats)
        ]
        words = f"{count}-fold cross-validation"
        words += f", repeated {len(dealt)} times" if len(dealt) > 1 else ""
        if count < resampling.folds:
            text = f"There are {count} folds, not {resampling.folds}, so that each holds "
            text += f"{outcome.kind.in_each_fold.format(unit)}."
            notices += (Notice(NoticeKind.FOLDS, text),)

    assignment = np.full((len(dealt), len(known)), TRAIN_ONLY, np.int32)
    assignment[:, known] = dealt
    locked = np.bincount(units, assignment[0] == UNUSED)[units] > 0
    assignment[:, locked | (external & ~known)] = UNUSED
    notices = batches.notices + notices
    is_test = scheme is Scheme.TEST_FILE or (scheme is Scheme.SPLIT and test_open)
    return Folds(
        scheme, assignment, renumbered(units), batches, words, notices, is_test, _plural(unit)
    )


def _plural(unit: str) -> str:
    return "batches" if unit == "batch" else unit + "s"


def _distinct(units: Ints) -> int:
    return int(np.count_nonzero(np.bincount(units)))


def _check_classes(outcome: Outcome, units: Ints, known: Bools, unit: str) -> tuple[Notice, ...]:
    name, plural = f"“{outcome.name}”", _plural(unit)
    if not outcome.classes:
        if check := outcome.kind.check:
            check(outcome.name, np.unique([units[known], outcome.values[known]], axis=1)[1])
        if _distinct(units[known]) < 4 or np.ptp(outcome.values[known]) == 0:
            raise InputError(f"Evaluation needs four {plural} or more that differ in {name}.")
        return ()
    counts = units_per_class(units[known], outcome.strata[known], len(outcome.classes))
    if len(counts) > MOST_CLASSES:
        raise InputError(
            f"{name} has {len(counts):,} classes, and at most {MOST_CLASSES} can be evaluated. "
            "Choose another outcome."
        )
    lone = [outcome.classes[c] for c in np.flatnonzero(counts == 1)]
    have = f"{listed(lone)} {'has' if len(lone) == 1 else 'each have'} only one {unit}"
    if (counts > 1).sum() < 2:
        cause = have if lone else f"Fewer than two classes of {name} have samples"
        raise InputError(
            f"{cause}. Evaluation needs two classes with at least two {plural} each: one to learn "
            "from and one to test on. Add samples or choose another outcome."
        )
    text = f"{have}, too few to learn from, so the AUC leaves that out."
    return (Notice(NoticeKind.RARE_CLASS, text),) if lone else ()


def _one_each(units: Ints, unit: str) -> Ints:
    dealt = renumbered(units)
    if dealt.max() >= MOST_LEFT_OUT:
        raise InputError(
            f"Leaving one {unit} out would take {counted(int(dealt.max()) + 1, 'fit')}, and the "
            f"limit is {MOST_LEFT_OUT:,}. Use 5 or 10 folds, which are as good at this size."
        )
    return dealt


def _by_batch(dataset: Dataset, units: Ints, known: Bools) -> Ints:
    if dataset.batches is None or np.ptp(dataset.batches.codes[known]) == 0:
        raise InputError(
            "Leaving one batch out needs two batches or more. Give a column the role “batch”, or "
            "choose another scheme."
        )
    dealt = _one_each(dataset.batches.codes[known], "batch")
    if units_per_class(units[known], dealt, 1).max() > _distinct(units[known]) - 2:
        raise InputError(
            "One batch has samples of nearly every subject, so leaving it out would leave none to "
            "learn from. Choose another scheme."
        )
    return dealt


def _split(classes: Ints, units: Ints, seed: int, blocks: Ints | None, test_open: bool) -> Ints:
    if workable_fold_count(classes, units, 5) < 5:
        raise InputError(
            "A 60/20/20 split needs at least five samples or subjects of each of two classes. "
            "Use cross-validation, which makes the most of few samples."
        )
    parts = [TRAIN_ONLY] * 3 + ([TRAIN_ONLY, 0] if test_open else [0, UNUSED])
    return np.array(parts)[deal(classes, units, 5, (seed, 2), blocks)]


def rebalanced(folds: Folds, fold: Fold, y: Floats, seed: int) -> Bools:
    """Which of `fold.train` to keep so that every fold of leave-one-out has the same class sizes.

    Taking a sample out makes its own class rarer, which lowers its score: on noise the AUC would
    fall far below 0.5. So one unit of each other class, of the same batch if possible, goes too.
    """
    known = fold.train[~np.isnan(y[fold.train])]
    # A subject with several classes would tip nothing, and is never dropped.
    known = known[~Grouping("", folds.units, ()).varying(y)[folds.units[known]]]
    known = known[shuffled(len(known), seed, 3, int(fold.test[0]))]
    blocks = folds.batches.blocks
    known = known[np.argsort(blocks[known] != blocks[fold.test[0]], kind="stable")]
    classes, units = y[known].astype(np.int64), folds.units[known]
    spare = np.flatnonzero(units_per_class(units, classes, 1) > 1)
    dropped = [units[np.argmax(classes == c)] for c in np.setdiff1d(spare, y[fold.test])]
    return ~np.isin(folds.units[fold.train], dropped)

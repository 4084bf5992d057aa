"""One fold made ready: work that needs no outcome is done once, for any settings and labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.columns import spread_rows
from mlstudio.core.dataset import Dataset, Features, Term
from mlstudio.core.evaluation.folds import Fold, Folds, outcome_of
from mlstudio.core.evaluation.headline import merit
from mlstudio.core.evaluation.held_out import squashed
from mlstudio.core.evaluation.rates import confusion, rates
from mlstudio.core.evaluation.recipe import MOST_TUNED_ON, Recipe
from mlstudio.core.evaluation.selection import Reduction, Selector
from mlstudio.core.learners.catalogue import LEARNERS, candidates, trial, values_of
from mlstudio.core.learners.learner import LearnerChoice, Training, Trial
from mlstudio.core.learners.model import Answer
from mlstudio.core.learners.robust import ROBUST, steepness
from mlstudio.core.messages import InputError
from mlstudio.core.outcome import Outcome
from mlstudio.core.preparation.fitting import FittedPreparation, fit_preparation
from mlstudio.core.preparation.steps import Preparation
from mlstudio.core.projection.row_space import row_space
from mlstudio.core.work import send_tasks

Grids = Sequence[Sequence[LearnerChoice]]


@dataclass(frozen=True, eq=False)
class PreparedFold:
    """Prepared samples to learn from and to score. Every `y` is that of the training samples."""

    outcome: Outcome
    folds: Folds
    recipe: Recipe
    fitted: FittedPreparation
    train: Ints  # Positions in the dataset.
    training: Training
    test: Floats
    terms: tuple[Term, ...] = ()  # Of the dataset, for the test that selects features.

    @cached_property
    def _trials(self) -> dict[tuple[LearnerChoice, ...], Trial]:
        return {}

    @cached_property
    def selector(self) -> Selector | None:
        rule, units = self.recipe.selection, self.folds.units[self.train]
        return (
            Selector(
                rule, self.fitted, self.training, units, self.outcome.kind, self.train, self.terms
            )
            if rule
            else None
        )

    def select(self, y: Floats) -> Reduction | None:
        """What the selection rule keeps; None without one."""
        if self.selector is None:
            return None
        kept, recipe = self.selector(y), self.recipe
        is_small_part = kept.columns is not None and 2 * len(kept.columns) < self.training.width
        is_flattered = is_small_part and self.selector.selection.uses_outcome
        if is_flattered and recipe.learner.key == ROBUST.key and not recipe.ranks_only:
            return replace(kept, trust=self._trust(y))
        return kept

    def _trust(self, y: Floats) -> float:
        """How much of the model's log odds holds for samples that had no say in the selection."""
        training, logits, codes = replace(self.training, y=y), [], []
        if len(y) > MOST_TUNED_ON:
            return 1.0
        for rest, own in training.inner_folds(3):
            part, present = self.part(rest, training.x[own]), training.classes.present
            sizes = np.bincount(training.codes[rest], minlength=len(present))
            if (
                part.selector
                and sizes.min() > 1
                and len(np.unique(part.folds.units[part.train])) > 3
            ):
                (answer,) = part.answers([self.recipe.learner], y[rest], part.selector(y[rest]))
                logits.append(np.log(answer.scores[:, present] / sizes))
                codes.append(training.codes[own])
        if not codes or len(np.unique(tested := np.concatenate(codes))) < len(training.classes):
            return 1.0
        return min(
            1.0, float(steepness(np.concatenate(logits)[None], tested, training.worth)[0][0])
        )

    def labelled(self, y: Floats, kept: Reduction | None) -> Training:
        if kept is None:
            return replace(self.training, y=y)
        x = kept.apply(self.training.x)
        return replace(
            self.training, x=x, y=y, width=x.shape[1], categories=kept.categories, trust=kept.trust
        )

    def answers(
        self, choices: Sequence[LearnerChoice], y: Floats, kept: Reduction | None
    ) -> list[Answer]:
        """One answer about the test samples for each of several settings of one learner."""
        training = self.labelled(y, kept)
        if kept is not None:
            found = trial(choices, training, kept.apply(self.test))(training)
        else:
            if (key := tuple(choices)) not in self._trials:
                self._trials[key] = trial(choices, training, self.test)
            found = self._trials[key](training)
        if (
            self.recipe.is_auto
            and self.outcome.classes
            and not LEARNERS[choices[0].key].probabilities
        ):
            # Folds may settle on different learners, whose scores must share one scale.
            return [replace(answer, scores=squashed(answer.scores)) for answer in found]
        return found

    def part(self, some: Ints, test: Floats) -> "PreparedFold":
        """A fold that learns from only some of the training samples."""
        return replace(self, train=self.train[some], training=self.training.part(some), test=test)

    @cached_property
    def inner_folds(self) -> list[Fold]:
        return self.folds.inner(self.outcome, self.train, self.recipe.seed)

    def inner_answers(self, grids: Grids, y: Floats, fold: Fold) -> list[Answer]:
        """Answers about an inner fold. The selection is made again, without that fold."""
        prepared, y = self.part(fold.train, self.training.x[fold.test]), y[fold.train]
        kept = prepared.select(y)
        return [answer for grid in grids for answer in prepared.answers(grid, y, kept)]

    def grids(self, training: Training) -> Grids:
        """For each learner in question, the settings to try."""
        contenders = self.recipe.contenders(self.outcome)
        if not (self.recipe.tune or self.recipe.is_auto):
            return [contenders]
        return [candidates(choice, training) for choice in contenders]

    def rotated(self, grids: Grids = ()) -> "PreparedFold":
        """Wide data in its row space, if these settings (or the recipe's) cannot tell."""
        if self.recipe.selection or not self.training.wide:
            return self
        refits = grids or self.recipe.tune or self.recipe.is_auto or self.folds.one_at_a_time
        if not refits and self.recipe.learners[0].scores_once:
            return self  # Its one search costs less than rotating.
        choices = chain(*(grids or self.grids(self.training)))
        if not all(LEARNERS[c.key].rotation_invariant(values_of(c)) for c in choices):
            return self
        x, test = row_space(self.training.x).with_others(self.test)
        training = replace(self.training, x=x, categories=())
        return replace(self, training=training, test=test)

    def for_last_use(self) -> "PreparedFold":
        """For one `run_fold`, after which the samples may be spoilt. That saves a copy of them."""
        recipe = self.recipe
        if recipe.selection or recipe.tune or recipe.is_auto or self.folds.one_at_a_time:
            return self
        return replace(self, training=replace(self.training, is_spare=True))

    def choose(self, y: Floats, kept: Reduction | None) -> LearnerChoice:
        """The recipe's learner, or the candidate that does best in the inner folds."""
        grids = self.grids(self.labelled(y, kept))
        choices = list(chain(*grids))
        if len(choices) == 1:
            return choices[0]
        # A fresh copy, since what this fold has cached cannot travel.
        task = partial(PreparedFold._merits, replace(self), grids, y)
        totals = np.nansum(send_tasks(task, self.inner_folds, "Tuning"), axis=0)
        return choices[int(np.argmax(totals.round(12)))]

    def _merits(self, grids: Grids, y: Floats, whole: Fold) -> list[float]:
        parts = whole.train, whole.test
        fold = Fold(*(part[spread_rows(len(part), MOST_TUNED_ON)] for part in parts))
        return [self._merit(y, fold, answer) for answer in self.inner_answers(grids, y, fold)]

    def _merit(self, y: Floats, fold: Fold, answer: Answer) -> float:
        """For classes, ranking and deciding both count: settings can do one and fail the other."""
        if not answer.converged:
            return -np.inf
        outcome, truth = self.outcome, y[fold.test]
        size, blocks = len(outcome.classes), self.folds.batches.blocks[self.train[fold.test]]
        classes = list(range(size)) if size > 2 else [outcome.positive]
        ranking = merit(outcome, truth, answer.scores, classes, blocks)
        if not size or self.folds.batches.within:
            return ranking
        counts = confusion(truth, answer.predicted, size)
        return ranking + float(rates(counts, outcome.positive)["balanced_accuracy"])


def prepare_fold(dataset: Dataset, folds: Folds, recipe: Recipe, fold: Fold) -> PreparedFold:
    outcome, train = outcome_of(dataset), fold.train
    recipe.check(outcome)
    if not recipe.uses_unlabelled:
        train = train[~np.isnan(outcome.values[train])]
    features, preparation = dataset.features, recipe.preparation
    if recipe.reads_sequences:
        features, preparation = _positions(features, recipe), Preparation(scale="none")
    fitted = fit_preparation(preparation, features, train)
    training = Training(
        fitted.x,
        outcome.values[train],
        len(outcome.classes),
        outcome.positive,
        recipe.seed,
        fitted.x.shape[1],
        fitted.categories,
        features.sequences if recipe.reads_sequences else None,
        folds.units[train],
    )
    test = fitted.apply(features.values, fold.test)
    return PreparedFold(outcome, folds, recipe, fitted, train, training, test, dataset.adjusted)


def _positions(features: Features, recipe: Recipe) -> Features:
    """In place of the features, each sample's position among the sequences."""
    if features.sequences is None:
        raise InputError(
            f"{recipe.title} needs sequences. Open FASTA files or a table with a column of "
            "sequences, or choose another learner."
        )
    if recipe.selection:
        raise InputError(f"{recipe.title} uses no features. Switch their selection off.")
    positions = np.arange(len(features.values), dtype=float)[:, None]
    return Features(("sequence",), positions, sequences=features.sequences)

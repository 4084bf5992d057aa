"""Every learner, and the one way to fit any of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.learners import (
    blend,
    centroids,
    cox,
    densities,
    elastic_net,
    ensembles,
    gaussians,
    hidden_markov,
    logistic,
    neighbours,
    network,
    one_class,
    pls,
    regression,
    robust,
    semi_supervised,
    separators,
    svm,
    trees,
)
from mlstudio.core.learners.learner import Learner, LearnerChoice, Training, Trial, Values
from mlstudio.core.learners.model import NEVER, Answer, Coefficients, Model, Scoring
from mlstudio.core.limits import refusal
from mlstudio.core.messages import InputError
from mlstudio.core.outcome import OutcomeKind, Task, kind_for
from mlstudio.core.parameters import Fixed, Parameter, check_fixed, fix, resolve
from mlstudio.core.projection.row_space import RowSpace, row_space
from mlstudio.core.settings import check_among

LEARNERS = {
    learner.key: learner
    for learner in (
        robust.ROBUST,
        logistic.LOGISTIC,
        elastic_net.ELASTIC_NET,
        pls.PLS,
        centroids.CENTROIDS,
        separators.FISHER,
        separators.PERCEPTRON,
        svm.SVM,
        densities.NAIVE_BAYES,
        gaussians.LDA,
        gaussians.QDA,
        densities.MIXTURE,
        densities.KERNEL_DENSITY,
        densities.HISTOGRAM,
        neighbours.KNN,
        trees.TREE,
        trees.ID3,
        ensembles.FOREST,
        ensembles.BOOSTING,
        network.NETWORK,
        blend.BLEND,
        hidden_markov.HIDDEN_MARKOV,
        semi_supervised.LABEL_SPREADING,
        semi_supervised.SELF_TRAINING,
        *one_class.SCREENS,
        regression.POLYNOMIAL,
        regression.RIDGE,
        regression.LASSO,
        elastic_net.ELASTIC_NET_REGRESSION,
        svm.SVR,
        neighbours.KNN_REGRESSION,
        ensembles.FOREST_REGRESSION,
        blend.BLEND_REGRESSION,
        cox.COX,
    )
}
# In place of a key: the blend that suits the outcome, and the best of several learners.
SEVERAL = AUTO, BEST = "auto", "best"
_FOR_NUMBERS = {"svm": "svr"} | {
    key.removesuffix("-regression"): key for key in LEARNERS if key.endswith("-regression")
}


def learner_called(key: str, task: Task | None = None) -> Learner:
    """The learner of a key as typed. For a number, `knn` means `knn-regression`, and so on."""
    plain = key.strip().lower()
    if task is Task.REGRESSION:
        plain = _FOR_NUMBERS.get(plain, plain)
    if plain not in LEARNERS:
        raise InputError(f"There is no learner called “{key}”. Choose from {', '.join(LEARNERS)}.")
    return LEARNERS[plain]


def offered(kind: OutcomeKind, *, sequences: bool) -> list[Learner]:
    """The learners that suit an outcome, and a table with or without sequences."""
    suited = (one for one in LEARNERS.values() if kind_for(one.task) is kind)
    return [one for one in suited if sequences or not one.reads_sequences]


def values_of(choice: LearnerChoice) -> Values:
    return resolve(LEARNERS[choice.key].parameters, choice.fixed)


def check_choice(choice: LearnerChoice, *, may_be_auto: bool = False) -> None:
    """Of one that comes from a file. For `auto`, a value is named with its learner: svm.cost."""
    if may_be_auto and choice.key in SEVERAL:
        for name, value in choice.fixed:
            key, _, own = name.partition(".")
            check_choice(LearnerChoice(key, ((own, value),)))
    else:
        check_among("key", choice.key, LEARNERS)
        check_fixed(LEARNERS[choice.key].parameters, choice.fixed)


def choice_of(key: str, parameters: Mapping[str, object], task: Task) -> LearnerChoice:
    """From a key and values as they were typed."""
    fixed: Fixed = ()
    if key.strip().lower() not in SEVERAL:
        learner = learner_called(key, task)
        for name, value in parameters.items():
            fixed = fix(learner.parameters, fixed, name, value)
        return LearnerChoice(learner.key, fixed)
    for full_name, value in parameters.items():
        its_key, _, name = full_name.partition(".")
        learner = learner_called(its_key, task)
        fixed += ((f"{learner.key}.{name}", fix(learner.parameters, (), name, value)[0][1]),)
    return LearnerChoice(key.strip().lower(), tuple(sorted(dict(fixed).items())))


def check_size(choice: LearnerChoice, samples: int) -> None:
    """Refuse a table past the learner's limit."""
    learner = LEARNERS[choice.key]
    if (limit := learner.limit) and samples > limit.samples:
        job = f"{learner.title} on {samples:,} training samples"
        raise refusal(job, f"{limit.samples:,} samples", f"Use {limit.instead} instead.")


def tunable(choice: LearnerChoice) -> list[Parameter]:
    """The parameters that have a grid, that apply, and that the user left free."""
    values, fixed = values_of(choice), dict(choice.fixed)
    every = LEARNERS[choice.key].parameters
    return [p for p in every if p.grid and p.name not in fixed and p.applies(values)]


def candidates(choice: LearnerChoice, training: Training) -> list[LearnerChoice]:
    """What tuning tries: every combination of the grids. The defaults come first."""
    learner, free, fixed = LEARNERS[choice.key], tunable(choice), dict(choice.fixed)
    units = learner.grid_units(training) if free else {}
    grids = [
        [(p.name, value * units[p.name] if p.name in units else value) for value in p.grid]  # type: ignore[operator]
        for p in free
    ]
    first, *rest = (
        replace(choice, fixed=tuple(sorted(choice.fixed + more))) for more in product(*grids)
    )
    # On wide data, leaving such a value to the learner can be more than a shorthand for its unit.
    return [first.without(*units.keys() - fixed) if training.wide else first, *rest]


def fit(choice: LearnerChoice, training: Training) -> Model:
    learner, values = LEARNERS[choice.key], values_of(choice)
    check_size(choice, len(training.x))
    if learner.task is Task.REGRESSION and _has_one_outcome(learner, training):
        return regression.Line(np.zeros(training.x.shape[1]), float(training.y[0]))
    if _has_one_outcome(learner, training):
        absent = 0 if learner.probabilities else NEVER
        return Scoring(training.classes, lambda x: np.ones((len(x), 1)), absent)
    if not _worth_rotating(learner, [values], training):
        return learner.fit(training, values)
    space = row_space(training.x)
    own, _ = space.with_others(training.x[:0])
    inner = learner.fit(replace(training, x=own, categories=()), values)
    return _Rotated(
        space,
        inner,
        converged=inner.converged,
        automatic=inner.automatic,
        separated=inner.separated,
    )


def trial(choices: Sequence[LearnerChoice], training: Training, test: Floats) -> Trial:
    """Prepare to score `test` under several settings of one learner, for any number of labellings.

    The result takes `training`, or a copy with other outcomes, and gives an answer per choice.
    """
    learner, settings = LEARNERS[choices[0].key], [values_of(choice) for choice in choices]
    check_size(choices[0], len(training.x))
    if _worth_rotating(learner, settings, training) and not learner.scores_once:
        own, test = row_space(training.x).with_others(test)
        training = replace(training, x=own, categories=())
    shared = learner.trial(training, test, settings) if learner.trial else None

    def answers(labelled: Training) -> list[Answer]:
        labelled = replace(training, y=labelled.y, trust=labelled.trust)
        if shared and not _has_one_outcome(learner, labelled):
            return shared(labelled)
        return [fit(choice, labelled).answer(test) for choice in choices]

    return answers


def unrotated(model: Model) -> Model:
    """The model itself, for asking about its training samples: on wide data `fit` wraps it."""
    return model.inner if isinstance(model, _Rotated) else model


def rotated_for(model: Model, x: Floats) -> Floats:
    """Samples as `unrotated(model)` takes them."""
    return model.space.with_others(x)[1] if isinstance(model, _Rotated) else x


def _has_one_outcome(learner: Learner, training: Training) -> bool:
    needs_two = learner.task in (Task.CLASSIFICATION, Task.REGRESSION)
    return needs_two and np.nanmin(training.y) == np.nanmax(training.y)


def _worth_rotating(learner: Learner, settings: Sequence[Values], training: Training) -> bool:
    samples, columns = training.x.shape
    return columns > max(samples + 1, 10) and all(map(learner.rotation_invariant, settings))


@dataclass(frozen=True, eq=False)
class _Rotated(Model):
    """A model of wide data, fitted in the row space."""

    space: RowSpace
    inner: Model

    def decide(self, x: Floats) -> Answer:
        return self.inner.answer(rotated_for(self, x))

    def coefficients(self) -> Coefficients | None:
        if (found := self.inner.coefficients()) is None:
            return None
        return replace(found, weights=found.weights[:, :-1] @ self.space.axes().T, errors=None)

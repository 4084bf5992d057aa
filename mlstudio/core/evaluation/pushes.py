"""Which features pushed one sample's prediction, and how far."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.dataset import Dataset
from mlstudio.core.evaluation.explanation import FinalModel, final_model, most_promising
from mlstudio.core.evaluation.folds import Fold, Folds
from mlstudio.core.evaluation.prediction import NewSamples
from mlstudio.core.evaluation.prepared_fold import PreparedFold, prepare_fold
from mlstudio.core.evaluation.recipe import Recipe
from mlstudio.core.messages import InputError
from mlstudio.core.splits import shuffled
from mlstudio.core.table import number_text
from mlstudio.core.work import report

_MOST = 30  # Features with a push of their own. The rest share one.
_ORDERS = 32  # Each is also run backwards.


@dataclass(frozen=True, eq=False)
class Pushes:
    """They add up from the `usual` score of the training samples to this sample's own."""

    names: tuple[str, ...]  # The strongest first.
    values: tuple[str, ...]  # As in the table.
    pushes: Floats
    others: float  # Of all the remaining features together.
    usual: float
    unit: str  # "Log odds", "Probability", "Score" or "Prediction".
    towards: str  # The class that a positive push speaks for; empty without classes.
    against: str

    @property
    def score(self) -> float:
        return self.usual + self.others + float(self.pushes.sum())


def new_pushes(
    dataset: Dataset, folds: Folds, recipe: Recipe, new: NewSamples, lines: Sequence[int]
) -> list[Pushes]:
    fold = Fold(folds.everything.train, new.positions[list(lines)])
    return _pushes(replace(dataset, features=new.features), folds, recipe, fold)


def held_out_pushes(dataset: Dataset, folds: Folds, recipe: Recipe, row: int) -> Pushes:
    """Of the model that made this sample's held-out prediction."""
    at = np.flatnonzero((dataset.rows == row) & (folds.assignment[0] >= 0))
    if not len(at):
        raise InputError("This sample is never held out, so it has no prediction. Choose another.")
    train = folds.fold(int(folds.assignment[0, at[0]])).train
    return _pushes(dataset, folds, recipe, Fold(train, at))[0]


def _pushes(dataset: Dataset, folds: Folds, recipe: Recipe, fold: Fold) -> list[Pushes]:
    if recipe.reads_sequences:
        raise InputError(f"{recipe.title} uses no features. Choose another learner to see them.")
    recipe.check_size(dataset, folds)
    prepared = prepare_fold(dataset, folds, recipe, fold)
    final, features, classes = final_model(prepared), dataset.features, prepared.outcome.classes
    sources, found = prepared.fitted.sources[final.columns], []
    own, linear = prepared.training.x[:, final.columns], final.coefficients
    if linear:
        mean = final.reshaped(own).mean(0)
        unit = "Log odds" if linear.log_odds else "Score"
    else:
        promising = sources[most_promising(prepared, final.columns)]
        tried = np.array(list(dict.fromkeys(promising.tolist()))[:_MOST])
        unit = "Probability" if recipe.probabilities else "Score"
    for number, (position, x) in enumerate(zip(fold.test, prepared.test, strict=True)):
        report("Tracing the predictions", number / len(fold.test))
        x, each = x[final.columns], np.zeros(len(features.names))
        one, other = _sides(prepared, final, x)
        if linear:
            contrast = np.ones(1)
            if classes:
                rows = np.array(linear.classes)
                contrast = (rows == one) * 1.0 - (rows == other)
            weights = contrast @ linear.weights
            np.add.at(each, sources, weights * (final.reshaped(x[None])[0] - mean))
            usual, others = weights @ mean + contrast @ linear.intercepts, 0.0
        else:
            usual, shares = _shapley(final, own, x, sources, tried, one)
            each[tried], others = shares[:-1], shares[-1]
        top = np.argsort(-abs(each), kind="stable")[: min(_MOST, np.count_nonzero(each))]
        cells = zip(top.tolist(), features.values[position, top], strict=True)
        against = classes[other] if (linear and classes) or len(classes) == 2 else "the others"
        found.append(
            Pushes(
                features.named(top),
                tuple(_text(value, features.levels.get(at)) for at, value in cells),
                each[top],
                float(others + np.delete(each, top).sum()),
                float(usual),
                unit if classes else prepared.outcome.kind.score_unit,
                *((classes[one], against) if classes else ("", "")),
            )
        )
    return found


def _text(value: float, levels: Sequence[str] | None) -> str:
    if np.isnan(value):
        return "missing"
    return levels[int(value)] if levels else number_text(float(f"{value:.6g}"))


def _sides(prepared: PreparedFold, final: FinalModel, x: Floats) -> tuple[int, int]:
    """Of two classes the positive one; of more, the likeliest against the runner-up."""
    outcome = prepared.outcome
    if len(outcome.classes) <= 2:
        return (outcome.positive, 1 - outcome.positive) if outcome.classes else (0, 0)
    order = np.argsort(-final.scores(x[None])[0], kind="stable")
    return int(order[0]), int(order[1])


def _shapley(
    final: FinalModel, own: Floats, x: Floats, sources: Ints, tried: Ints, column: int
) -> tuple[float, Floats]:
    """Training samples are turned into `x` feature by feature, in random orders, and each feature
    is credited with what its turn changed (Štrumbelj and Kononenko, 2014). The rest go last in the
    result, as one.
    """
    count = len(tried) + 1
    groups = np.where(np.isin(sources, tried), (sources[:, None] == tried).argmax(1), len(tried))
    starts = np.resize(shuffled(len(own), 0, 8), _ORDERS)
    orders = np.array([shuffled(count, 0, 9, number) for number in range(_ORDERS)])
    orders, starts = np.r_[orders, count - 1 - orders], np.r_[starts, starts]
    turns, paths = np.arange(count + 1)[:, None], []
    for some in np.array_split(np.arange(len(orders)), min(len(orders), 1 + len(x) // 1000)):
        mixed = [np.where(orders[at][groups] < turns, x, own[starts[at]]) for at in some]
        paths.append(final.scores(np.vstack(mixed))[:, column].reshape(len(some), -1))
    scores = np.vstack(paths)
    return float(scores[:, 0].mean()), np.take_along_axis(np.diff(scores), orders, 1).mean(0)

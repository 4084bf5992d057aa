"""The elastic net, for classes and for numbers."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mlstudio.core.columns import centred
from mlstudio.core.learners.learner import Learner, Training, Values
from mlstudio.core.learners.model import Model
from mlstudio.core.learners.newton_logistic import LogOdds, weight_rows
from mlstudio.core.learners.regression import LASSO, Line
from mlstudio.core.learners.sparse import Net
from mlstudio.core.outcome import Task
from mlstudio.core.parameters import Number

_PER_DECADE = 8  # Penalties along the path.


def path(training: Training, mix: float, least: float, tolerance: float) -> Iterator[Model]:
    """Models from the penalty that keeps no feature down to `least` of it."""
    centre = training.x.mean(axis=0)
    x, scale = centred(training.x), float(training.y.std()) or 1.0
    if training.class_count:
        net = Net.of_classes(x, training.codes, weight_rows(training), mix)
    else:  # In standard deviations, as the two penalties would otherwise change places with units.
        net = Net.of_targets(x, training.y[:, None] / scale, mix)
    steps = max(1, round(-_PER_DECADE * np.log10(least)))
    for share in least ** (np.arange(1, steps + 1) / steps):
        net.converged = True
        net.solve(share * net.largest, tolerance if share == least else 1e-2)
        weights = np.zeros((len(net.intercepts), x.shape[1]))
        weights[:, net.active] = net.weights.T
        intercepts = net.intercepts - weights @ centre
        if training.class_count:
            model: Model = LogOdds(training.classes, weights, intercepts)
        else:
            model = Line(weights[0] * scale, float(intercepts[0] * scale))
        yield replace(model, converged=net.converged, automatic=(("penalty", float(share)),))


def _loss(model: Model, left_out: Training) -> float:
    scores = model.scores(left_out.x)
    if not left_out.class_count:
        return float(((scores[:, 0] - left_out.y) ** 2).sum())
    return float(-np.log(scores[np.arange(len(scores)), left_out.y.astype(np.intp)]).sum())


def _fit(training: Training, values: Values) -> Model:
    if (share := values["penalty"]) is None:
        least = 0.01 if training.wide else 1e-3
        best = training.best_of(
            lambda rest, own: [
                _loss(model, own) for model in path(rest, values["mix"], least, 1e-2)
            ]
        )
        share = 10 ** (-(best + 1) / _PER_DECADE)
    return deque(path(training, values["mix"], share, 1e-3), maxlen=1)[0]


ELASTIC_NET = Learner(
    key="elastic-net",
    title="Elastic net",
    summary="Logistic regression that drops the features it can do without, and keeps like ones "
    "together.",
    task=Task.CLASSIFICATION,
    family="Linear",
    parameters=(
        *LASSO.parameters,
        Number(
            "mix",
            "Mix (alpha)",
            help="1 is the lasso, which keeps the fewest features; near 0 it is ridge.",
            default=0.5,
            low=0.01,
            high=1.0,
            grid=(0.5, 0.1, 0.9),
        ),
    ),
    fit=_fit,
    complexity="penalty",
)
ELASTIC_NET_REGRESSION = replace(
    ELASTIC_NET,
    key="elastic-net-regression",
    summary="A straight-line fit that drops the features it can do without, and keeps like ones "
    "together.",
    task=Task.REGRESSION,
)

"""The multilayer perceptron. It is written out so that every epoch can be shown."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.learners.learner import Learner, Training, Values
from mlstudio.core.learners.model import (
    DRAWABLE,
    Answer,
    Classes,
    History,
    Model,
    in_blocks,
    posteriors,
)
from mlstudio.core.outcome import Task
from mlstudio.core.parameters import Choice, Number

_MANY_SAMPLES = 2_000  # With more, training stops once the validation loss no longer falls.
_PATIENCE = 10
_MOST_MOMENTS = 200
_USUAL_EPOCHS, _MOST_EPOCHS = 200, 2000


@dataclass(frozen=True, eq=False)
class Network(Model):
    classes: Classes
    centre: Floats
    unit: float
    sizes: tuple[int, ...]  # Inputs, hidden layers, outputs.
    activation: str
    weights: Floats  # Of all layers, end to end.
    past: History | None = None

    def layers(self, flat: Floats) -> list[Floats]:
        """Views of a flat array: for each layer, inputs by outputs, with the biases last."""
        shapes = [(inputs + 1, outputs) for inputs, outputs in pairwise(self.sizes)]
        ends = np.cumsum([rows * columns for rows, columns in shapes]).tolist()
        return [
            flat[start:end].reshape(shape)
            for start, end, shape in zip([0, *ends], ends, shapes, strict=False)
        ]

    def signals(self, layers: list[Floats], x: Floats) -> list[Floats]:
        """What enters each layer, and then the logits."""
        signals = [(x - self.centre) / self.unit]
        for layer in layers[:-1]:
            sums = signals[-1] @ layer[:-1] + layer[-1]
            # This is the sigmoid moved to centre on zero, from where it learns far sooner.
            signals.append(np.maximum(sums, 0) if self.activation == "relu" else np.tanh(sums))
        return [*signals, signals[-1] @ layers[-1][:-1] + layers[-1][-1]]

    def shares(self, x: Floats) -> Floats:
        layers = self.layers(self.weights)
        return in_blocks(
            lambda part: posteriors(self.signals(layers, part)[-1]), x, max(self.sizes)
        )

    def decide(self, x: Floats) -> Answer:
        return self.classes.answer(self.shares(x), 0)

    def loss(self, x: Floats, codes: Ints) -> float:
        return float(-np.log(self.shares(x)[np.arange(len(x)), codes]).mean())

    def history(self) -> History | None:
        return self.past


class _Descent:
    """Back-propagation with Adam's steps. It changes the network's weights in place."""

    def __init__(self, network: Network, rate: float, decay: float) -> None:
        self.network, self.rate, self.decay, self.steps = network, rate, decay, 0
        self.gradient, self.mean, self.square = np.zeros((3, len(network.weights)))
        self.layers, self.gradients = network.layers(network.weights), network.layers(self.gradient)

    def find_gradient(self, x: Floats, codes: Ints) -> None:
        *signals, logits = self.network.signals(self.layers, x)
        error = np.exp(logits - logits.max(axis=1, keepdims=True))
        error /= error.sum(axis=1, keepdims=True)
        error[np.arange(len(x)), codes] -= 1
        error /= len(x)
        for at in reversed(range(len(signals))):
            signal, weights = signals[at], self.layers[at][:-1]
            self.gradients[at][:-1] = signal.T @ error + self.decay * weights
            self.gradients[at][-1] = error.sum(axis=0)
            if at:
                steepness = signal > 0 if self.network.activation == "relu" else 1 - signal**2
                error = error @ weights.T * steepness

    def step(self, x: Floats, codes: Ints) -> None:
        self.find_gradient(x, codes)
        self.steps += 1
        self.mean += 0.1 * (self.gradient - self.mean)
        self.square += 0.001 * (self.gradient**2 - self.square)
        rate = self.rate * np.sqrt(1 - 0.999**self.steps) / (1 - 0.9**self.steps)
        self.network.weights[:] -= rate * self.mean / (np.sqrt(self.square) + 1e-8)


def _untrained(training: Training, values: Values, random: np.random.Generator) -> Network:
    inputs, x = training.x.shape[1], training.x
    sizes = (inputs, *[values["units"]] * values["layers"], len(training.classes))
    weights = np.zeros(sum((one + 1) * other for one, other in pairwise(sizes)))
    unit = float(np.sqrt(training.spread / inputs))
    network = Network(training.classes, x.mean(axis=0), unit, sizes, values["activation"], weights)
    for layer in network.layers(weights):
        # With few samples for its inputs, a network never unlearns a large random start.
        layer[:] = random.normal(0, 1 / np.sqrt(len(layer)), layer.shape) / (1 + 9 * training.wide)
    return network


def _set_aside(codes: Ints, random: np.random.Generator) -> tuple[Ints, Ints]:
    """Samples to learn from, and a fifth of each class to validate on if that is ten or more."""
    groups = [random.permutation(np.flatnonzero(codes == code)) for code in np.unique(codes)]
    aside = np.concatenate([group[: len(group) // 5] for group in groups])
    aside = aside if len(aside) >= 10 else aside[:0]
    return np.setdiff1d(np.arange(len(codes)), aside), aside


def _fit(training: Training, values: Values) -> Network:
    random, x, codes = np.random.default_rng(training.seed), training.x, training.codes
    network, (own, aside) = _untrained(training, values, random), _set_aside(codes, random)
    descent = _Descent(network, values["rate"], values["decay"])
    watched = {"Training": random.permutation(own)[:5_000], "Validation": aside}
    parts = {name: (x[rows], codes[rows]) for name, rows in watched.items() if len(rows)}
    batch, drawable = int(np.clip(len(own) // 4, 32, 512)), x.shape[1] <= DRAWABLE
    models, losses, kept, best = [], list[list[float]](), 0, network
    planned = values["epochs"] or _USUAL_EPOCHS
    every = -(-planned // _MOST_MOMENTS)
    for epoch in range(values["epochs"] or _MOST_EPOCHS):
        if epoch >= planned and not _still_falling(losses):
            break
        shuffled = random.permutation(own)
        for start in range(0, len(own), batch):
            descent.step(x[rows := shuffled[start : start + batch]], codes[rows])
        now = replace(network, weights=network.weights.copy())
        if drawable and epoch % every == 0:
            models += [now]
        if len(models) > _MOST_MOMENTS:
            models, every = models[::2], 2 * every
        losses.append([now.loss(*part) for part in parts.values()])
        if not epoch or losses[-1][-1] < losses[kept][-1]:
            kept, best = epoch, now
        elif len(x) > _MANY_SAMPLES and epoch - kept >= _PATIENCE:
            break
    curves = tuple(zip(parts, np.array(losses).T, strict=True))
    past = History("epoch", tuple(models), kept, "Loss", curves, every=every) if drawable else None
    automatic = (("epochs", len(losses)),)
    return replace(best, converged=not _still_falling(losses), past=past, automatic=automatic)


def _still_falling(losses: list[list[float]]) -> bool:
    """Whether the last tenth of the epochs lowered the loss that training goes by."""
    watched = [each[-1] for each in losses]
    return min(watched[: len(watched) * 9 // 10], default=np.inf) - min(watched) > 0.01


NETWORK = Learner(
    key="mlp",
    title="Neural network",
    summary="Layers of simple units, kept as they were when they did best on samples set aside.",
    task=Task.CLASSIFICATION,
    family="Networks",
    parameters=(
        Number(
            "units",
            "Units",
            help="The units in each hidden layer; more can draw a more intricate boundary.",
            default=16,
            low=1,
            high=128,
            log=True,
            whole=True,
            grid=(16, 4, 64),
        ),
        Number(
            "layers",
            "Layers",
            help="How many hidden layers lie between the features and the outcome.",
            default=1,
            low=1,
            high=4,
            whole=True,
        ),
        Choice(
            "activation",
            "Activation",
            help="A unit’s response: a smooth S, or a ramp that starts at zero.",
            default="relu",
            options=(("relu", "ReLU"), ("sigmoid", "Sigmoid")),
        ),
        Number(
            "epochs",
            "Epochs",
            help="The most passes through the training samples; auto is 200, and more while the "
            "loss still falls.",
            automatic="200, continued while the loss still fell",
            advanced=True,
            default=None,
            low=1,
            high=_MOST_EPOCHS,
            log=True,
            whole=True,
        ),
        Number(
            "rate",
            "Learning rate",
            help="The size of each step downhill; too large a step overshoots.",
            advanced=True,
            default=0.01,
            low=1e-4,
            high=1.0,
            log=True,
        ),
        Number(
            "decay",
            "Weight decay",
            help="A penalty on large weights, which smooths the boundary.",
            advanced=True,
            default=1e-3,
            low=1e-6,
            high=1.0,
            log=True,
        ),
    ),
    fit=_fit,
    # A rotation changes only where the random weights start.
    rotation_invariant=lambda values: True,
    complexity="units",
)

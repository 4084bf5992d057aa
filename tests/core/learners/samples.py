"""Simulated training sets, and short ways to fit them."""

import numpy as np

from mlstudio.core.learners.catalogue import LEARNERS, fit
from mlstudio.core.learners.learner import LearnerChoice, Training
from mlstudio.core.parameters import fix


def choice(key, **values):
    fixed = ()
    for name, value in values.items():
        fixed = fix(LEARNERS[key].parameters, fixed, name, value)
    return LearnerChoice(key, fixed)


def training(x, y, class_count=None, categories=(), seed=0):
    x, y = np.asarray(x, float), np.asarray(y, float)
    count = int(np.nanmax(y)) + 1 if class_count is None else class_count
    return Training(x, y, count, 1, seed, x.shape[1], categories)


def trained(key, x, y, class_count=None, categories=(), **values):
    return fit(choice(key, **values), training(x, y, class_count, categories))


def blobs(samples=60, features=4, classes=2, apart=2.0, seed=0):
    """Each class is shifted in its own share of the features."""
    y = np.arange(samples) % classes
    shifted = np.arange(features) % classes == y[:, None]
    return np.random.default_rng(seed).normal(size=(samples, features)) + apart * shifted, y

"""The default learner's ways with a large table, against its plain ones."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from mlstudio.core.learners import krylov, robust
from mlstudio.core.learners.catalogue import fit, trial
from tests.core.learners.samples import blobs, choice, training


@pytest.mark.parametrize(("count", "width", "classes"), [(80, 300, 2), (300, 80, 4), (90, 90, 5)])
def test_the_path_of_ridge_regressions_is_scikit_learns(count, width, classes, monkeypatch):
    monkeypatch.setattr(krylov, "_TOLERANCE", 1e-9)
    x, y = blobs(count, width, classes, apart=0.3)
    x, targets = x + x[:, :1], np.eye(classes)[y.astype(int)]
    used, penalties = np.arange(count) % 7 > 0, np.array([1000.0, 20])
    weights, scores = krylov.ridge_path(x, targets, used, penalties)
    for at, penalty in enumerate(penalties):
        plain = Ridge(penalty).fit(x[used], targets[used])
        np.testing.assert_allclose(weights[at], plain.coef_.T, atol=1e-6)
        np.testing.assert_allclose(scores[at] + targets[used].mean(0), plain.predict(x), atol=1e-5)


@pytest.mark.parametrize(("classes", "per_unit", "rare"), [(2, 1, 0), (4, 1, 1), (3, 10, 0)])
def test_iterating_gives_about_the_probabilities_of_decomposing(
    classes, per_unit, rare, monkeypatch
):
    random = np.random.default_rng(classes)
    y = np.arange(1500) // per_unit % (classes - rare)
    y[:rare] = classes - 1
    x = random.normal(size=(1500, 500)) + random.normal(0, 0.06, (classes, 500))[y]
    given = replace(training(x[:1000], y[:1000] * 1.0), units=np.arange(1000) // per_unit)
    plain = fit(choice("robust"), given).scores(x[1000:])
    monkeypatch.setattr(robust, "_MOST_DECOMPOSED", 0)
    monkeypatch.delattr(robust, "principal_axes")
    iterated = fit(choice("robust"), given).scores(x[1000:])
    assert abs(iterated - plain).mean() < 0.04
    losses = [-np.log(each[np.arange(500), y[1000:]]).mean() for each in (iterated, plain)]
    assert losses[0] < losses[1] + 0.02


def test_only_spare_samples_are_overwritten_and_the_answer_is_the_same():
    x, y = blobs(60, 200, apart=0.3)
    x = np.exp(x)
    before, given = x.copy(), training(x[:40], y[:40])
    (plain,) = trial([choice("robust")], given, x[40:])(given)
    assert np.array_equal(x, before)
    spare = replace(given, is_spare=True)
    (answer,) = trial([choice("robust")], spare, x[40:])(spare)
    assert not np.array_equal(x[40:], before[40:])
    np.testing.assert_allclose(answer.scores, plain.scores, atol=1e-9)

"""Each short cut against the plain way. The contract's tests cover trials and the row space."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from mlstudio.core.learners import ensembles, kernels, logistic, newton_logistic, separators
from mlstudio.core.learners.catalogue import trial
from mlstudio.core.learners.wide_logistic import FreeLogits
from mlstudio.core.work import working
from tests.core.learners.samples import blobs, choice, trained, training


@pytest.mark.parametrize("cost", [1e-4, 1, 100])
@pytest.mark.parametrize("classes", [2, 4])
def test_wide_logistic_regression_by_its_logits_equals_the_plain_one(classes, cost, monkeypatch):
    x, y = blobs(50, 300, classes, apart=0.3)
    x += 2 * x[:, :1] + 5
    y[:8] = 0
    plain = LogisticRegression(C=cost, solver="newton-cg", tol=1e-10).fit(x[:40], y[:40])
    monkeypatch.delattr(logistic, "fit_logistic")
    given = training(x[:40], y[:40])
    (answer,) = trial([choice("logistic", cost=cost)], given, x[40:])(given)
    np.testing.assert_allclose(answer.scores, plain.predict_proba(x[40:]), atol=1e-4)


def test_copies_of_a_sample_leave_wide_logistic_regression_to_the_plain_way():
    x, y = blobs(30, 300)
    x[1] = x[0] + 1e-6
    assert FreeLogits.of(x) is None
    given = training(x, y)
    (answer,) = trial([choice("logistic")], given, x)(given)
    np.testing.assert_allclose(answer.scores, trained("logistic", x, y).scores(x), atol=1e-6)


@pytest.mark.parametrize("classes", [2, 3])
def test_tall_logistic_regression_in_blocks_from_a_head_start_equals_the_plain_one(
    classes, monkeypatch
):
    x, y = blobs(2000, 4, classes, apart=1)
    x[:, 3] = np.isin(np.arange(2000), (1, 2, 3, 6, 7))  # The head start never meets this one.
    monkeypatch.setattr(newton_logistic, "TALL", 200)
    monkeypatch.setattr(newton_logistic, "_BLOCK", 150)
    plain = LogisticRegression(solver="newton-cg", tol=1e-10).fit(x, y)
    found = trained("logistic", x, y, cost=1).scores(x)
    np.testing.assert_allclose(found, plain.predict_proba(x), atol=2e-4)


@pytest.mark.parametrize("apart", [1, 9], ids=["overlapping", "separable"])
def test_the_compiled_perceptron_equals_the_written_one(apart, monkeypatch):
    x, y = blobs(150, 4, 3, apart)
    written = trained("perceptron", x, y)
    monkeypatch.setattr(separators, "_MOST_REPLAYED", 0)
    np.testing.assert_allclose(trained("perceptron", x, y).scores(x), written.scores(x), atol=1e-9)


@pytest.mark.parametrize(("key", "class_count"), [("svm", 3), ("svr", 0), ("one-class-svm", 3)])
def test_a_whole_kernel_matrix_equals_the_kernel_worked_out_as_needed(
    key, class_count, monkeypatch
):
    x, y = blobs(60, 12, 3)
    whole = trained(key, x, y, class_count).scores(x)
    monkeypatch.setattr(kernels, "MOST_FOR_MATRIX", 0)
    np.testing.assert_allclose(trained(key, x, y, class_count).scores(x), whole, atol=3e-3)


def test_a_forest_grown_on_several_threads_equals_one_grown_on_one(monkeypatch):
    x, y = blobs()
    monkeypatch.setattr(ensembles, "_ENTRIES", 100)
    alone = trained("forest", x, y, trees=10).scores(x)
    with working(lambda progress: None):
        np.testing.assert_array_equal(trained("forest", x, y, trees=10).scores(x), alone)


def test_standard_errors_on_a_tall_table_are_those_at_the_final_weights():
    x, y = blobs(40_000, 3, apart=3)
    model = trained("logistic", x, y, penalty="none")
    inputs, variances = np.column_stack([x, np.ones(len(x))]), model.scores(x).prod(axis=1)
    plain = np.sqrt(np.diag(np.linalg.inv(inputs.T * variances @ inputs)))
    np.testing.assert_allclose(np.sort(model.errors, axis=None), np.sort(plain), rtol=1e-3)


@pytest.mark.parametrize("cost", [0.1, 100])
@pytest.mark.parametrize("unit", [1, 1e3])
@pytest.mark.parametrize("features", [5, 200])
def test_the_l1_fit_meets_the_conditions_of_an_optimum(features, unit, cost):
    x, y = blobs(60, features, 3, apart=1)
    x = unit * (x + 3)
    model = trained("logistic", x, y, penalty="l1", cost=cost / unit)
    misses = np.eye(3)[y] - 1 / (1 + np.exp(-model.logits(x)))
    pulls, used = cost / unit * misses.T @ (x - x.mean(axis=0)), model.weights != 0
    assert model.converged
    assert abs(cost / unit * 100 * misses.sum(axis=0)).max() < 1.1  # The intercept's input is 100.
    assert abs(pulls).max() < 1.02
    np.testing.assert_allclose(pulls[used], np.sign(model.weights[used]), atol=0.02)

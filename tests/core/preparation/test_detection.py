"""Simulated intensities under a limit of detection, where one class was loaded more."""

import numpy as np
import pytest

from mlstudio.core.dataset import Dataset, Features, Term
from mlstudio.core.outcome import Outcome
from mlstudio.core.preparation.fitting import fit_measuring, fit_preparation
from mlstudio.core.preparation.steps import Preparation
from mlstudio.core.statistics.ranking import rank_features
from mlstudio.core.table import Role

Y = np.repeat([0.0, 1.0], 30)


def table(random, gap=0.0, blur=0.0, ratio=1.4):
    logs = random.normal(12, 2, 300) + random.normal(0, 0.4, (60, 300))
    logs += (random.normal(0, 0.2, 60) + np.log(ratio) * Y)[:, None]
    return np.where(logs < random.normal(9.6, blur, logs.shape), gap, np.exp(logs))


def features(x, y=Y, measured="intensities"):
    return Features(tuple(map(str, range(x.shape[1]))), x, measured=measured, classes=y)


def hits(its, terms=()):
    outcome = Outcome("y", its.classes, ("a", "b"), 1)
    dataset = Dataset(its, np.arange(len(its.values)), outcome, adjusted=terms)
    found = rank_features(dataset, Preparation(), None)
    return {int(name) for name in np.array(found.names)[found.hits()]}


@pytest.mark.parametrize(("gap", "blur"), [(0, 0), (np.nan, 0), (0, 0.4)])
def test_loading_alone_gives_hardly_a_hit(gap, blur):
    random = np.random.default_rng(0)
    assert sum(bool(hits(features(table(random, gap, blur)))) for _ in range(40)) <= 5


def test_new_samples_do_not_show_their_loading():
    random, right = np.random.default_rng(0), []
    for _ in range(30):
        fitted = fit_preparation(Preparation(), features(x := table(random)), np.arange(0, 60, 2))
        scores = fitted.apply(x[1::2]) @ (fitted.x.T @ (Y[::2] - 0.5))
        right.append(np.mean(scores[15:, None] > scores[:15]))
    assert np.mean(right) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("gap", [0, np.nan])
def test_what_one_class_truly_lacks_is_still_found(gap):
    x = table(random := np.random.default_rng(0), gap)
    x[:, :20] = np.exp(random.normal(12, 0.4, (60, 20)))
    x[:30, :10] = x[30:, 10:20] = gap
    assert hits(features(x)) >= set(range(20))


def test_equal_loading_loses_no_value():
    x = table(np.random.default_rng(0), np.nan, ratio=1)
    assert (np.isnan(fit_measuring(Preparation(), features(x))[1]) == np.isnan(x)).all()


def test_what_a_batch_lacks_is_no_finding_about_its_class():
    y, batch = np.repeat([0.0, 1.0], 8), np.repeat([0.0, 1.0], [12, 4])
    x = np.random.default_rng(0).normal(25, 0.4, (16, 500))
    x[:12, :5] = x[:8, 5:10] = np.nan
    its = features(x, y, "logs")
    assert hits(its) >= set(range(10))
    assert hits(its, (Term("batch", batch, ("x", "y"), Role.BATCH),)) == set(range(5, 10))


@pytest.mark.parametrize("gap", [0, np.nan])
def test_a_model_cannot_add_up_the_loading_behind_a_blurred_limit(gap):
    random, right = np.random.default_rng(1), []
    for _ in range(30):
        x = table(random, gap, blur=1, ratio=2)
        fitted = fit_preparation(Preparation(), features(x), np.arange(0, 60, 2))
        np.testing.assert_allclose(fitted.apply(x[::2]), fitted.x, atol=1e-9)
        scores = fitted.apply(x[1::2]) @ (fitted.x.T @ (Y[::2] - 0.5))
        right.append(np.mean(scores[15:, None] > scores[:15]))
    assert np.mean(right) == pytest.approx(0.5, abs=0.06)


def test_a_panel_that_one_class_was_not_run_on_is_no_finding():
    x = np.random.default_rng(0).normal(25, 0.4, (60, 100))
    x[30:, :30] = np.nan
    assert not hits(features(x, measured="logs"))


def test_a_stray_gap_far_above_the_limit_costs_no_other_value():
    x = table(random := np.random.default_rng(0), np.nan, ratio=2)
    x[:, 0] = np.exp(random.normal(17, 0.2, 60) - 0.7 * Y)
    x[2, 0] = np.nan
    assert np.isnan(fit_measuring(Preparation(), features(x))[1][:, 0]).sum() == 1
    assert 0 in hits(features(x))

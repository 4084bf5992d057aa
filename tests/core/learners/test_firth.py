"""Unpenalised logistic regression where classes separate, against R's brglm2 0.9 and glm."""

from dataclasses import replace

import numpy as np
import pytest

import mlstudio
from mlstudio.core.evaluation.cross_validation import fit_notices
from mlstudio.core.evaluation.recipe import Recipe
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.core.learners.model import numbers
from mlstudio.core.preparation.steps import Preparation
from tests.core.learners.samples import blobs, trained

AT = np.arange(60)
DOSE, RARE = np.sin(AT * 1.7).round(2), AT < 3
GROUP, RISK = np.where(RARE, 2, AT % 2), DOSE + np.cos(AT * 2.3)
X, Y = np.c_[DOSE, GROUP == 1, RARE], np.where(RARE, 1, RISK > 0)


def plain(x, y):
    return trained("logistic", x, y, penalty="none")


def test_a_rare_category_gets_firths_weights_and_errors():
    model = plain(X, Y)
    assert model.converged
    assert np.r_[model.weights[0], model.intercepts] == pytest.approx(
        [2.5738031, -0.0713597, 2.2414328, -0.2318142], abs=1e-4
    )
    assert model.errors == pytest.approx([0.6084835, 0.7152130, 1.9654660, 0.5152127], abs=1e-4)


def test_several_classes_equal_brmultinom():
    model = plain(X, np.where(RARE, 1, np.digitize(RISK, [-0.4, 0.4])))
    both = np.c_[model.intercepts, model.weights]
    expected = [
        [0.0161267, 1.8320866, -0.0404973, 1.8896115],
        [-0.4972221, 2.5636891, 0.3401477, 0.2033686],
    ]
    np.testing.assert_allclose(both[1:] - both[0], expected, atol=1e-4)


def test_without_separation_the_fit_is_glms():
    model = plain(X[~RARE, :2], Y[~RARE])
    assert not model.separated
    assert model.weights[0] == pytest.approx([2.8382382, -0.0753474], abs=1e-5)


def test_redundant_and_empty_columns_change_nothing():
    padded = np.c_[X, GROUP == 0, 1000 * DOSE + 5, np.zeros(60)]
    np.testing.assert_allclose(plain(padded, Y).scores(padded), plain(X, Y).scores(X), atol=1e-4)


def test_on_wide_data_each_sample_gets_half_a_count_of_each_class():
    x, y = blobs(20, 200)
    model = plain(x, y)
    assert model.separated
    assert model.scores(x)[:, 1] == pytest.approx((y + 0.5) / 2, abs=1e-4)


def test_a_rare_reference_level_is_noticed_in_a_tall_table():
    random = np.random.default_rng(0)
    y, group = random.integers(2, size=(2, 300_000))
    y[:2], group[:2] = 0, 2
    assert plain(np.eye(3)[group][:, :2], y).separated


def test_evaluation_and_prediction_say_so():
    columns = {"dose": DOSE, "wound": np.array(["arm", "leg", "ear"])[GROUP], "ill": Y}
    model = mlstudio.load(columns, "ill").with_model("logistic", {"penalty": "none"})
    scores = model.evaluate()
    assert scores.auc > 0.8
    for found in (scores, model.predict(columns)):
        assert "separation" in {notice.kind for notice in found.notices}


@pytest.mark.parametrize("scale", ["z", "none"])
def test_scaling_is_advised_only_where_it_is_off(scale):
    recipe = Recipe(LearnerChoice("svm"), Preparation(scale=scale))
    (notice,) = fit_notices(recipe, [replace(numbers(np.zeros(1)), converged=False)])
    assert ("Scale" in notice.text) == (scale == "none")

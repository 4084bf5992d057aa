"""The forests' and boosting's own trees against scikit-learn's, and against a plain search."""

import numpy as np
import pytest
from sklearn.ensemble import (
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.metrics import log_loss
from sklearn.tree import DecisionTreeRegressor

from mlstudio.core.learners import ensembles
from mlstudio.core.learners.binning import Binning
from mlstudio.core.learners.growing import Entries, Sorting
from tests.core.learners.samples import blobs, trained


def grown(x, y, weights, tried, depth, leaf):
    """A tree for each row of weights."""
    trees, rows = weights.nonzero()
    sums = np.vstack([np.ones(len(rows)), y[rows].T]) * weights[trees, rows]
    return Sorting(x, tried, depth, leaf).grow(Entries(rows, trees, sums), np.random.default_rng(0))


@pytest.mark.parametrize(("depth", "leaf"), [(1, 1), (4, 3), (None, 1), (None, 7)])
@pytest.mark.parametrize("targets", [1, 3])
def test_trees_grown_together_equal_plain_weighted_trees(targets, depth, leaf):
    random = np.random.default_rng(targets)
    x, y = random.normal(size=(150, 5)), random.normal(size=(150, targets))
    x[:, 0], x[:, 1] = x[:, 0].round() * 1e9, x[:, 1].round(1) * 1e-3  # With ties, and with -0.
    weights = random.poisson(1, (4, 150))
    for own, found in zip(weights, grown(x, y, weights, 5, depth, leaf).leaves(x), strict=True):
        plain = DecisionTreeRegressor(max_depth=depth, min_samples_leaf=leaf).fit(x, y, own)
        expected = plain.predict(x).reshape(found.shape)
        np.testing.assert_allclose(found[own > 0], expected[own > 0], atol=1e-12)


def test_the_largest_forest_tells_neighbouring_floats_apart():
    count, random = ensembles.FOREST.limit.samples, np.random.default_rng(0)
    x = (np.arange(count, dtype=np.int32) + 0x3F800000).view(np.float32)[:, None].astype(float)
    y, weights = random.normal(size=(count, 1)) + 1e5 * x, random.poisson(1, (1, count))
    y = (y - y.mean()) / y.std()
    assert np.count_nonzero(weights) <= 65_535
    found, used = grown(x, y, weights, 1, None, 1).leaves(x)[0], weights[0] > 0
    np.testing.assert_allclose(found[used], y[used], atol=1e-8)


def test_too_many_entries_for_an_exact_key_still_give_the_plain_trees():
    random = np.random.default_rng(0)
    x, y = random.normal(size=(8, 1)), random.normal(size=(8, 1))
    found = grown(x, y, np.ones((40_000, 8)), 1, 2, 1).leaves(x)
    plain = DecisionTreeRegressor(max_depth=2).fit(x, y).predict(x)
    assert abs(found[..., 0] - plain).max() < 1e-12


def test_features_that_are_equally_good_are_asked_equally_often():
    x, y = np.c_[np.arange(6.0), -np.arange(6.0)], np.eye(6)[:, :1]
    assert 0.4 < grown(x, y, np.ones((500, 6)), 2, 1, 1).features[:500].mean() < 0.6


def test_a_cut_lies_midway_and_more_features_are_drawn_until_one_varies():
    x, y = np.zeros((4, 300)), np.array([[0.0], [0], [1], [1]])
    x[:, 77] = -3, -1, 5, 6
    trees = grown(x, y, np.ones((9, 4)), 1, None, 1)
    assert (set(trees.features[:9]), set(trees.cuts[:9]), len(trees.cuts)) == ({77}, {2}, 27)


def test_a_first_question_that_gains_nothing_is_still_asked():
    x, y = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([[0.0], [1], [1], [0]])
    np.testing.assert_array_equal(grown(x, y, np.ones((1, 4)), 2, None, 1).leaves(x)[0], y)


@pytest.mark.parametrize("turn", range(4))
def test_binned_trees_equal_a_plain_search_where_each_value_has_a_bin(turn):
    random = np.random.default_rng(turn)
    x = random.integers(-3, 4, (400, 6)).astype(float)
    sums = np.array([random.uniform(0.05, 0.25, (3, 400)), random.normal(size=(3, 400))], "f4")

    def plain(own, weights, targets, depth):
        def worth(part):
            return targets[part].sum() ** 2 / (weights[part].sum() + 1)

        sides = [own & (column > cut) for column in x.T for cut in range(-3, 4)]
        above = max(sides, key=lambda side: worth(side) + worth(own & ~side))
        if depth:
            return sum(plain(part, weights, targets, depth - 1) for part in (above, own & ~above))
        return own * targets[own].sum() / (weights[own].sum() + 1)

    expected = [plain(np.full(400, True), *sums[:, tree], 3) for tree in range(3)]
    trees, steps = Binning(x, 3).grow(sums, turn)
    np.testing.assert_allclose(steps, expected, atol=1e-4)
    np.testing.assert_array_equal(trees.leaves(x + 0.4)[..., 0], steps)


@pytest.mark.parametrize("classes", [2, 4])
def test_a_forest_says_what_scikit_learns_does(classes):
    x, y = blobs(260, 9, classes, apart=1)
    plain = RandomForestClassifier(300, random_state=0).fit(x[:200], y[:200]).predict_proba(x[200:])
    found = trained("forest", x[:200], y[:200], trees=1000).scores(x[200:])
    assert abs(found - plain).mean() < 0.03  # Two seeds of either differ by 0.025.


def test_a_regression_forest_says_what_scikit_learns_does_in_any_units():
    x = blobs(260, 9)[0]
    y = 1e6 + 1e-3 * x[:, 0] * x[:, 1]
    plain = RandomForestRegressor(300, min_samples_leaf=3, max_features=3, random_state=0)
    expected = 1e6 + 1e-3 * plain.fit(x[:200], 1e3 * (y[:200] - 1e6)).predict(x[200:])
    found = trained("forest-regression", x[:200], y[:200], 0, trees=1000).predict(x[200:])
    assert abs(found - expected).mean() < 0.05 * y.std()


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("way", ["binned", "deep", "large"])
def test_boosting_loses_no_more_than_scikit_learns(way, classes, monkeypatch):
    count, depth = (400, 6) if way == "deep" else (1200, 3)
    x, y = blobs(3000, 6, classes, apart=1)
    if way == "large":
        monkeypatch.setattr(ensembles, "_MOST_BINNED", 0)
    plain = HistGradientBoostingClassifier(max_iter=30, max_depth=3, l2_regularization=1)
    if way == "deep":
        plain = GradientBoostingClassifier(n_estimators=30, max_depth=6, min_samples_leaf=2)
    plain.fit(x[:count], y[:count])
    found = trained("boosting", x[:count], y[:count], trees=30, depth=depth).scores(x[count:])
    assert log_loss(y[count:], found) < 1.05 * log_loss(y[count:], plain.predict_proba(x[count:]))


def test_boosting_places_a_threshold_in_the_tail_as_closely_as_255_even_bins_do():
    x, plain = np.random.default_rng(0).lognormal(size=(8000, 2)), HistGradientBoostingClassifier()
    errors = np.zeros(2)
    for y in (x[:, 1] > cut for cut in (6, 8, 10, 12)):
        models = trained("boosting", x[:4000], y[:4000]), plain.fit(x[:4000], y[:4000])
        errors += [(model.predict(x) != y)[4000:].sum() for model in models]
    assert errors[0] <= errors[1]

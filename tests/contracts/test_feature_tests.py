"""What must hold for every test or score of single features."""

from dataclasses import replace

import numpy as np
import pytest

from mlstudio.core.dataset import Dataset, Features, Grouping
from mlstudio.core.outcome import Outcome
from mlstudio.core.preparation.steps import Preparation
from mlstudio.core.statistics.filters import FILTERS, Contrast, filter_called
from mlstudio.core.statistics.ranking import rank_features

_OF_OUTCOMES = [key for key, test in FILTERS.items() if test.uses_outcome and key != "cox"]
_DESIGNS = ("two", "three", "number", "paired")


def simulated(design, effect, count=48, features=400):
    random = np.random.default_rng(1)
    y = (
        random.normal(size=count)
        if design == "number"
        else np.arange(count) % (2 + (design == "three"))
    )
    x = random.normal(size=(count, features))
    x[:, 0] += effect * y
    subjects = None
    if design == "paired":
        subjects = Grouping("subject", np.arange(count) // 2, ())
        x += 3 * random.normal(size=x.shape)[subjects.codes]
    classes = () if design == "number" else tuple("abc"[: y.max() + 1])
    names = tuple(f"f{number}" for number in range(features))
    outcome = Outcome("y", y.astype(float), classes, 1 if classes else 0)
    return Dataset(Features(names, x), np.arange(count), outcome, subjects)


@pytest.mark.parametrize("key", _OF_OUTCOMES)
@pytest.mark.parametrize("design", _DESIGNS)
def test_it_finds_a_plain_effect_and_keeps_its_level_on_noise(key, design):
    found = rank_features(simulated(design, effect=4), Preparation(), key)
    assert found.names[0] == "f0"
    assert found.effects[0] > 0
    assert found.p is None or np.mean(found.p[1:] < 0.05) < 0.085


@pytest.mark.parametrize("key", [key for key in FILTERS if key != "cox"])
def test_gaps_and_constant_features_do_no_harm_and_the_order_of_rows_has_no_say(key):
    dataset = simulated("two", effect=1, features=20)
    x, outcome = dataset.features.values, dataset.outcome
    x[::7, 3], x[:, 4], x[:, 5] = np.nan, 1, np.nan
    turned = Dataset(
        Features(dataset.features.names, x[::-1]),
        dataset.rows,
        replace(outcome, values=outcome.values[::-1]),
    )
    one, other = (rank_features(each, Preparation(), key) for each in (dataset, turned))
    np.testing.assert_allclose(one.scores, other.scores, atol=1e-9)
    assert np.isfinite(one.scores[:18]).all()


@pytest.mark.parametrize("key", FILTERS)
def test_the_declaration_is_whole(key):
    test = FILTERS[key]
    assert {filter_called(name.upper()) for name in (key, *test.also_called)} == {key}
    assert test.help.endswith(".")
    for design in (Contrast(0), Contrast(2), Contrast(3), Contrast(2, "Paired", True)):
        assert all(test.named(design))

import numpy as np
import pytest

from mlstudio.core.summaries import BINS, box, group_spreads, summarise
from mlstudio.core.table import Kind, Table, Texts


def test_columns_get_missing_counts_and_histograms():
    numbers = np.random.default_rng(0).normal(size=100)
    numbers[:7] = np.nan
    values = np.column_stack([numbers, np.arange(100) % 3, np.full(100, np.nan)])
    kinds = (Kind.NUMBER, Kind.CATEGORY, Kind.NUMBER)
    found = summarise(Table(("a", "b", "c"), kinds, values, {1: Texts.of("xyz")}))
    assert found.missing.tolist() == [7, 0, 100]
    assert found.histograms[0].tolist() == np.histogram(numbers[7:], BINS)[0].tolist()
    assert found.histograms[1, :4].tolist() == [34, 33, 33, 0]
    assert not found.histograms[2].any()


def test_whiskers_stop_short_of_outliers():
    found = box(np.array([1, 2, 3, 4, 5, 100, np.nan]))
    assert (found.count, found.low, found.median, found.high) == (6, 1, 3.5, 5)
    assert box(np.array([np.nan])) is None


def test_spreads_equal_each_groups_covariance_and_skip_tiny_groups():
    x, y = np.random.default_rng(1).normal(size=(2, 43))
    found = group_spreads(x, y, np.repeat([0, 2, 3, -1], [20, 20, 2, 1]))
    assert list(found) == [0, 2]
    assert found[2][1] == pytest.approx(np.cov(x[20:40], y[20:40]))

"""What is said of a long job, and of one that is too large."""

from dataclasses import replace
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

from mlstudio.core import forecast
from mlstudio.core.dataset import Dataset, Features
from mlstudio.core.evaluation.cross_validation import hold_out
from mlstudio.core.evaluation.permutation import permutation_test
from mlstudio.core.messages import InputError
from mlstudio.core.outcome import Outcome
from mlstudio.core.work import working
from tests.core.evaluation.test_cross_validation import SVM, folds_of, simulated


def forecasts(job, *arguments):
    reports, dataset = [], simulated()
    with working(reports.append):
        job(dataset, folds_of(dataset), *arguments)
    return [progress.forecast for progress in reports if progress.forecast]


@pytest.fixture
def slow_clock(monkeypatch):
    ticks = count(step=600.0)
    monkeypatch.setattr(forecast, "time", SimpleNamespace(monotonic=lambda: next(ticks)))


def test_a_table_past_the_limit_is_refused_before_it_is_prepared():
    outcome = Outcome("y", np.arange(100_000) % 2.0, ("a", "b"))
    table = Features(("f",) * 50, np.broadcast_to(0.0, (100_000, 50)))
    dataset = Dataset(table, np.arange(100_000), outcome)
    with pytest.raises(InputError, match=r"80,000 training .* 30,000 samples. Use logistic"):
        hold_out(dataset, folds_of(dataset), SVM)


def test_the_time_that_is_left_follows_from_the_work_that_is_done(slow_clock):
    job = forecast.Forecast()
    assert job.after("Fitting", 0) == ""
    assert job.after("Fitting", 0.2) == "This will take about 40 minutes more."
    assert job.after("Fitting", 0.99) == ""


def test_what_multiplies_the_work_is_named_with_its_remedy(slow_clock, monkeypatch):
    # Folds that run side by side may all end before the first report.
    monkeypatch.setattr("mlstudio.core.work._MOST_CELLS_SIDE_BY_SIDE", 0)
    assert "switch tuning off" in forecasts(hold_out, replace(SVM, tune=True))[0]
    assert "ask for fewer permutations" in forecasts(permutation_test, SVM, 10)[0]


def test_an_ordinary_job_has_no_forecast():
    assert forecasts(hold_out, SVM) == []


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(70, "70 seconds"), (100, "2 minutes"), (1000, "15 minutes"), (3e5, "3 days")],
)
def test_an_estimate_is_rounded(seconds, words):
    assert forecast.duration(seconds) == f"about {words}"

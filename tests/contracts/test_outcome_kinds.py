"""What must hold for every kind of outcome."""

import numpy as np
import pytest
from PySide6.QtWidgets import QLabel

import mlstudio
from mlstudio.core.evaluation.assessment import JUDGES
from mlstudio.core.learners.catalogue import LEARNERS, offered
from mlstudio.core.outcome import OUTCOME_KINDS
from mlstudio.core.statistics.filters import FILTERS
from mlstudio.core.statistics.ranking import OWN_RANKINGS
from mlstudio.export.report.findings import gather
from mlstudio.export.report.sections import methods
from mlstudio.gui.panels.catalogue import DOCKS
from mlstudio.jobs.states import Failed
from mlstudio.project.model import ModelSettings
from tests.contracts.test_docks import watchers

# From a simulated risk: the columns of each kind of outcome, and the options that name them.
_MADE = {
    "classes": lambda risk: ({"y": np.where(risk > 0, "ill", "well")}, {}),
    "quantity": lambda risk: ({"y": risk}, {}),
    "survival": lambda risk: ({"y": 1 * (risk > -1), "t": np.exp(-risk.clip(-1))}, {"time": "t"}),
}
every = pytest.mark.parametrize("kind", OUTCOME_KINDS.values(), ids=list(OUTCOME_KINDS))


def analysis_of(kind, signal):
    random = np.random.default_rng(2)
    x = random.normal(size=(120, 3))
    columns, options = _MADE[kind.key](signal * x[:, 0] + random.normal(size=120))
    return mlstudio.load({**dict(zip("abc", x.T, strict=True)), **columns}, "y", **options)


@every
def test_it_has_a_judge_and_a_learner(kind):
    assert kind.key in JUDGES
    assert LEARNERS[ModelSettings().learner_for(kind).key] in offered(kind, sequences=False)
    for key, _ in (*kind.rivals, *kind.rivals_if_large):
        assert LEARNERS[key] in offered(kind, sequences=False)
    assert not kind.own_test or kind.own_test in FILTERS.keys() & OWN_RANKINGS.keys()


@every
def test_its_headline_has_an_interval_and_beats_the_baseline_only_with_signal(kind):
    real, noise = (analysis_of(kind, signal).evaluate() for signal in (2, 0))
    low, high = getattr(real, f"{kind.measure}_interval")
    assert low < getattr(real, kind.measure) < high
    assert not low <= real.baseline <= high
    assert real.verdict.startswith("Better than")
    assert not noise.verdict.startswith("Better than")
    assert kind.title in repr(real)


@every
def test_it_is_ranked_saved_reported_and_predicted(kind, tmp_path):
    analysis = analysis_of(kind, 2)
    assert analysis.rank()["feature"][0] == "a"
    analysis.evaluate()
    analysis.save(tmp_path / "a.mlstudio")
    reopened = mlstudio.open_project(tmp_path / "a.mlstudio")
    findings = gather(reopened.project, reopened.ask)
    assert findings.dataset.outcome.kind is kind
    assert (findings.left_out, len(methods(findings))) == ((), 2)
    assert len(reopened.predict(np.eye(3)).predicted) == 3


@every
def test_its_report_and_window_give_the_same_headline(kind, studio, tmp_path):
    analysis = analysis_of(kind, 2)
    scores = analysis.evaluate(explain=True)
    headline = repr(scores).splitlines()[1].partition(" (")[0]
    analysis.report(tmp_path / "report.html")
    assert headline in (tmp_path / "report.html").read_text("utf-8")
    analysis.save(tmp_path / "a.mlstudio")
    studio.window.open_files([tmp_path / "a.mlstudio"])
    studio.settle()
    for dock in DOCKS:
        studio.show("Classify" if dock.title == "Evaluation" else dock.title)
        for watcher in watchers(studio.window.docks[dock.title].panel):
            assert not isinstance(watcher.status, Failed) or watcher.status.from_input, dock.title
    labels = studio.window.docks["Evaluation"].panel.findChildren(QLabel)
    assert any(headline in label.text() for label in labels)

"""One declaration in the catalogue is all that a new learner takes."""

import runpy
from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest

from mlstudio.analyses.step import compute
from mlstudio.core.boundary.frame import frame_of
from mlstudio.core.boundary.playground import Playground, in_playground
from mlstudio.core.learners.catalogue import LEARNERS
from mlstudio.core.learners.learner import Learner, LearnerChoice
from mlstudio.core.learners.model import Model
from mlstudio.core.outcome import Task
from mlstudio.core.parameters import Flag, Number
from mlstudio.export.script.files import write_script
from mlstudio.storage.resolved import resolved
from tests.made_up import noise, opened_project, saved, two_classes


@dataclass(frozen=True, eq=False)
class Centroids(Model):
    training: object
    values: dict

    def decide(self, x):
        middle = np.median if self.values["medians"] else np.mean
        own, codes = self.training.x, self.training.codes
        centres = np.array([middle(own[codes == code], axis=0) for code in np.unique(codes)])
        far = (abs(x[:, None] - centres) ** self.values["power"]).sum(axis=2)
        return self.training.classes.answer(far.mean(axis=1, keepdims=True) - far, -np.inf)


CENTROID = Learner(
    key="centroid",
    title="Nearest centroid",
    summary="Picks the class whose middle is nearest.",
    task=Task.CLASSIFICATION,
    parameters=(
        Number("power", "Power", help="Of each gap.", default=2, low=1, high=4, grid=(2, 1, 3)),
        Flag("medians", "Medians", help="In place of means.", default=False),
    ),
    fit=Centroids,
    probabilities=False,
)


@pytest.fixture(autouse=True)
def declared(monkeypatch):
    monkeypatch.setitem(LEARNERS, CENTROID.key, CENTROID)


def test_the_command_line_tuning_saving_the_report_and_the_script_follow(command, tmp_path):
    assert "centroid: Nearest centroid" in command.text("learners")
    columns = noise(40)
    columns["m0"][20:] += 4
    saved(tmp_path, {"group": two_classes(40), **columns})
    path, options = tmp_path / "saved.mlstudio", ("--set", "centroid.medians=yes", "--tune")
    evaluate = ("evaluate", tmp_path / "simulated.csv", "--learner", "centroid", *options)
    (model,) = command(*evaluate, "--save", path)["models"]
    assert model["auc"] > 0.7
    assert all(fold["medians"] and fold["power"] in (1, 2, 3) for fold in model["tuned"])

    rerun = command("run", path, "--report", tmp_path / "report.html")
    assert rerun["models"][0]["auc"] == model["auc"]
    for words in ("nearest centroid", "medians: yes", "power (2, 1, 3)"):
        assert words in (tmp_path / "report.html").read_text("utf-8")

    with opened_project(path, ask := partial(compute, cache={})) as (project, notices):
        assert not notices
        write_script(project, resolved(project, ask), tmp_path / "analysis.py")
    assert runpy.run_path(tmp_path / "analysis.py")["scores"].auc == model["auc"]


def test_the_form_follows(studio, tmp_path):
    """On controls of its own, since the workers, which a dock would call on, lack this learner."""
    from mlstudio.gui.panel_parts.learner_controls import LearnerControls

    saved(tmp_path, {"group": two_classes(40), **noise(40)})
    studio.open(tmp_path / "simulated.csv")
    controls, session = LearnerControls(studio.session, "classifier"), studio.session
    controls.show(session.project)
    studio.choose(controls.chooser, "Nearest centroid")
    controls.show(session.project)
    studio.type_in(controls.form.controls["power"].box, "3")
    assert session.project.model.classifier == LearnerChoice("centroid", (("power", 3.0),))
    assert "medians" in controls.form.controls


def test_the_picture_follows():
    frame = frame_of(
        in_playground(None, Playground("blobs"), 0), LearnerChoice("centroid"), None, 30, 0
    )
    assert len(frame.regions.boundary)
    assert frame.right(held_out=False)[0] > 180

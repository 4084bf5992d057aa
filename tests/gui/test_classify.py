"""The Classify and Regress docks, by mouse."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.svm import SVC

from mlstudio.core.evaluation.schemes import Resampling, Scheme
from mlstudio.project.evaluation import EvaluationSettings


def iris_file(folder, blank=()):
    iris = load_iris()
    lines = [
        ",".join([*map(str, x), "" if row in blank else iris.target_names[y]])
        for row, (x, y) in enumerate(zip(iris.data, iris.target, strict=True))
    ]
    (path := folder / "flowers.csv").write_text("\n".join(["sl,sw,pl,pw,species", *lines]))
    return path, iris.data, iris.target


def hover(studio, canvas, x, y):
    studio.test.mouseMove(canvas.plot.viewport(), canvas.pixel(x, y))
    studio.settle()


def test_each_family_shows_its_workings_on_the_users_samples(studio, tmp_path):
    path, x, y = iris_file(tmp_path, blank=(3, 60))
    panel = studio.open(path).show("Classify")
    studio.press("Boundary")
    picture, workings, known = panel.pictures[0], panel.workings, ~np.isin(np.arange(150), (3, 60))
    assert "two-dimensional model" in studio.texts(panel)
    assert "on all 4 features" in studio.texts(panel)

    studio.choose(panel.axes[0], "pl").choose(panel.axes[1], "pw")
    studio.choose(panel.learner.chooser, "Support vector machine")
    studio.choose(panel.learner.form.controls["kernel"], "Linear")
    studio.choose(panel.problem, "virginica against the rest")
    edits = studio.session.history.count()
    studio.slide(panel.learner.form.controls["cost"], 0.8)
    assert studio.session.history.count() == edits + 1
    cost, z = dict(picture.frame.choice.fixed)["cost"], x[:, 2:] / x[:, 2:].std(axis=0, ddof=1)
    plain, margins = (
        SVC(kernel="linear", C=cost).fit(z[known], y[known] == 2),
        picture.frame.margins,
    )
    assert cost > 10
    assert margins.width == pytest.approx(2 / np.linalg.norm(plain.coef_), 0.01)
    assert f"margin width {margins.width:.3g}" in picture.facts.text()

    studio.choose(panel.learner.chooser, "Nearest neighbours")
    hover(studio, picture.canvas, 1.5, 0.3)
    assert picture.probe.text() == "Here: setosa, probability 1.00"
    assert len(picture.canvas.figure.marks[-1].x) == 5

    studio.choose(panel.learner.chooser, "Decision tree")
    hover(studio, picture.canvas, 1.4, 0.2)
    outline, drawing = workings.tree.outline, workings.tree.canvas
    assert "on two axes alone" in drawing.complete(drawing.figure).caption
    assert [outline.currentItem().text(at) for at in (1, 2)] == ["setosa", "49 of 49"]
    _, branches, gains, leaves, questions, ring = drawing.figure.marks
    assert len(gains.texts) == (len(branches.x) - len(leaves.texts) if branches.y.max() <= 3 else 0)
    assert (leaves.texts[0], ring.x, ring.y) == ("49/49", leaves.x[0], leaves.y[0])
    root = outline.currentItem().text(0)
    assert questions.texts[0] == root.replace(" (cm)", "")
    studio.click_on(drawing, branches.x[2], branches.y[2])
    assert outline.currentItem().text(0) == root.replace("≤", ">")

    studio.choose(panel.learner.chooser, "Perceptron").press("First update").press("Next update")
    assert workings.replay.title.text() == "Update 2"

    studio.choose(panel.learner.chooser, "Label spreading")
    assert list(workings.table.result.columns[1].values) == ["setosa", "versicolor"]

    studio.choose(panel.learner.chooser, "One-class Gaussian")
    studio.choose(panel.learner.form.controls["normal"], "All samples")
    studio.type_in(panel.learner.form.controls["share"].box, "0.1")
    assert "15 of 150 samples are unusual" in studio.texts(panel)

    studio.choose(panel.learner.chooser, "Support vector machine")
    assert dict(picture.frame.choice.fixed)["cost"] == cost
    studio.session.edit("Split", evaluation=EvaluationSettings(Resampling(Scheme.SPLIT)))
    studio.settle()
    assert len(picture.frame.plane.ids) < 130


def test_the_playground_follows_the_hand_and_leaves_the_data_alone(studio, tmp_path):
    path, x, _ = iris_file(tmp_path)
    panel = studio.open(path).show("Classify")
    picture, data = panel.pictures[0], studio.session.project.data
    studio.press("Playground").drag_on(picture.canvas, x[15, :2], (7.5, 4.2))
    assert picture.frame.plane.places[15] == pytest.approx((7.5, 4.2), abs=0.03)
    studio.press("Boundary")
    assert picture.frame.plane.places[15].tolist() == x[15, :2].tolist()

    studio.press("Playground").choose(panel.playground.toy, "Moons").press("Clear").press("Add")
    moons = studio.session.project.model
    own = replace(moons, axes=(), playground=replace(moons.playground, toy="", edits=()))
    studio.session.edit("Seed", seed=7, model=own)
    studio.click(picture.canvas.plot.viewport(), picture.canvas.pixel(0, 0))  # On the old picture.
    assert studio.session.project.model == own
    studio.session.history.undo()
    studio.settle()
    studio.click_on(picture.canvas, -1, 0).choose(panel.playground.label, "B")
    studio.click_on(picture.canvas, 1, 0)
    assert np.nanmax(np.abs(picture.frame.regions.boundary[:, 0])) < 0.1
    studio.press("Paint").drag_on(picture.canvas, (2, -2), (2, 2))
    assert picture.frame.plane.outcome.values.tolist() == [0] + [1] * 6
    studio.session.history.undo()
    studio.press("Relabel").click_on(picture.canvas, -1, 0)
    assert picture.frame.plane.outcome.values.tolist() == [1, 1]
    studio.press("Delete").drag_on(picture.canvas, (0, 0), (1, 0))
    assert len(picture.frame.plane.ids) == 1

    studio.press("Restore").press("Hold out 30%").choose(panel.beside, "Nearest neighbours")
    straight, curved = (one.frame.right(held_out=True) for one in panel.pictures)
    assert straight[0] < curved[0] <= curved[1] == straight[1]
    studio.press("Remove")
    assert not panel.pictures[1].isVisible()
    assert studio.session.project.data == data


def test_the_degree_trades_training_error_for_validation_error(studio, tmp_path):
    random = np.random.default_rng(0)
    dose = np.linspace(0, 4, 30).round(3)
    response = (dose**2 + random.normal(size=30)).round(3)
    rows = np.column_stack([random.normal(size=30).round(3), dose, response])[
        random.permutation(30)
    ]
    np.savetxt(
        path := tmp_path / "doses.csv", rows, "%g", ",", header="other,dose,response", comments=""
    )
    studio.open(path).show("Classify")
    studio.press("Regress", studio.window.docks["Classify"].panel)
    panel = studio.window.docks["Regress"].panel
    studio.press("Curve")
    assert panel.feature.value == "dose"
    studio.choose(panel.learner.chooser, "Polynomial").press("Playground")
    error = np.mean((np.polyval(np.polyfit(dose, response, 2), dose) - response) ** 2)
    assert f"Mean squared error {error:.4g}" in panel.facts.text()
    studio.slide(panel.learner.form.controls["degree"], 0.6)
    training, _, validation, _, now = panel.errors.figure.marks
    assert now.position == dict(studio.session.project.model.regressor.fixed)["degree"] > 9
    assert training.y[11] < training.y[1] < validation.y[1] < validation.y[11]
    assert len(panel.agreement.figure.marks[1].x) == 30

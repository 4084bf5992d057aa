"""The scored model in the Classify dock, and the ways to get about the window."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLabel, QLineEdit, QToolTip
from sklearn.feature_selection import f_classif
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import mlstudio
from mlstudio.about.glossary import glossary, hard_words
from mlstudio.analyses import evaluation_steps, tried
from mlstudio.core.evaluation.schemes import Scheme
from mlstudio.core.evaluation.selection import Selection
from mlstudio.core.projection.pca import left_over
from mlstudio.figures.marks import ReferenceLine
from mlstudio.gui.widgets.controls import GroupedChooser
from mlstudio.gui.widgets.wrapping import in_lines
from mlstudio.project.project import Project
from tests.made_up import noise, saved, two_classes

NAMES = [f"m{at}" for at in range(11)] + ["Insulin-like growth factor-binding protein complex"]
Y = np.arange(90) % 3 == 0
X = (np.random.default_rng(3).normal(50, 4, (90, 12)) + np.outer(Y, [0] * 9 + [3, 6, 5])).round(2)


@pytest.fixture
def opened(studio, tmp_path):
    lines = [",".join([*map(str, x), str(int(ill))]) for x, ill in zip(X, Y, strict=True)]
    (path := tmp_path / "simulated.csv").write_text("\n".join([",".join([*NAMES, "ill"]), *lines]))
    return studio.open(path)


def test_classify_shows_the_model_that_is_scored(opened):
    studio, session = opened, opened.session
    preparation = replace(session.project.data.preparation, scale="none")
    session.edit("Unscaled", data=replace(session.project.data, preparation=preparation))
    panel = studio.show("Classify")
    studio.choose(panel.learner.chooser, "Support vector machine")
    studio.choose(panel.learner.form.controls["kernel"], "Linear")
    studio.type_in(panel.learner.form.controls["cost"].box, "0.01")
    canvas, view = panel.scored["scores"].canvas, studio.window.docks["Evaluation"].panel.view
    split = PredefinedSplit(session.result(evaluation_steps.folds(session.project)).assignment[0])
    plain = cross_val_predict(
        SVC(kernel="linear", C=0.01), X, Y, cv=split, method="decision_function"
    )
    samples = canvas.figure.marks[0]
    assert samples.x == pytest.approx(plain[samples.rows], abs=0.01)
    assert np.corrcoef(samples.x, samples.y)[0, 1] == pytest.approx(0, abs=1e-6)
    assert view.matrix.cells.titles[1][1].split() == ["Called", "ill", "=", "1"]

    studio.choose(view.rule, "Youden’s index")  # Each fold has a threshold of its own.
    _, curve, marker = view.canvases["roc"].figure.marks
    assert (marker.x[0], marker.y[0]) in zip(curve.x, curve.y, strict=True)
    studio.slide(view.slider, 0.7)
    lines = [mark.position for mark in canvas.figure.marks if isinstance(mark, ReferenceLine)]
    assert lines == [-1, 1, pytest.approx(view.point.threshold)]
    studio.drag_on(canvas, (lines[2], 0), (-0.5, 0))
    assert view.point.threshold == pytest.approx(-0.5, abs=0.05)
    assert len(canvas.figure.marks[1].x) == view.point.counts.sum() - view.point.counts.trace()

    session.edit(
        "Scaled", data=replace(session.project.data, preparation=replace(preparation, scale="z"))
    )
    best = np.sort(np.argsort(-f_classif(X, Y)[0])[:2])
    session.edit("Two", ranking=replace(session.project.ranking, selection=Selection("anova", 2)))
    studio.choose(panel.learner.chooser, "Decision tree")
    assert panel.pictures[0].frame.plane.places.tolist() == X[:, best].tolist()
    assert "accuracy" not in studio.texts(panel)
    assert not panel.mode.buttons["equation"].isVisible()
    studio.press("Tree", panel.mode)
    stump = DecisionTreeClassifier(max_depth=1).fit(X[:, best], Y).tree_
    root = f"{NAMES[best[stump.feature[0]]]} ≤ {stump.threshold[0]:.3g}"
    assert panel.scored["tree"].table.result.text(1, 0) == root


def test_next_steps_names_and_hard_words_lead_about_the_window(opened):
    studio, docks = opened, opened.window.docks
    width = docks["Data"].width()

    def find(name):
        studio.press("Find…")
        studio.type_in(studio.app.activePopupWidget().findChild(QLineEdit), name)

    docks.bring_up("Evaluation")
    assert studio.settle().window.docks.front == "Classify"
    studio.show("Explore")
    assert docks["Data"].width() == width

    studio.press("Next: find the features that matter")
    grid = docks["Features"].panel.ranking.table.grid
    line = [grid.lines.index(at, 0).data() for at in range(12)].index(NAMES[-1])
    assert grid.rowHeight(line) > 1.5 * grid.fontMetrics().height()
    fdr = grid.lines.cells.titles.index("FDR")
    assert grid.columnViewportPosition(fdr) + grid.columnWidth(fdr) < grid.viewport().width()
    studio.press("Next: predict the outcome").press("Next: see whether it adds anything")
    studio.press("Next: get the equation")
    assert docks["Evaluation"].panel.view.note.text().startswith("Log odds of 1")

    for chooser in studio.window.findChildren(GroupedChooser):
        if chooser.isVisible():
            chooser.showPopup()
            assert len(chooser.menu.actions()) <= 9 < chooser.count()
            chooser.menu.close()

    find("growth factor")
    assert (docks.front, studio.session.project.explore.view) == ("Explore", "groups")
    assert studio.session.feature_selection == (NAMES[-1],)
    find("best panel")
    assert docks["Features"].panel.search.isVisible()
    find("nearest neigh")
    find("misclassified")
    project = studio.session.project
    assert (project.model.classifier.key, project.evaluation.view) == ("knn", "misclassified")

    word = next(w for w in docks["Classify"].findChildren(QLabel) if w.text() == "Learner")
    studio.test.mousePress(word, Qt.MouseButton.LeftButton, pos=QPoint(3, 3))
    assert studio.app.activePopupWidget().metaObject().className() == "QWhatsThat"
    studio.app.activePopupWidget().close()
    assert hard_words("MCC over 5 folds, at a cost of unfolding") == ["Cost", "Fold", "MCC"]


def found_by(studio, words):
    studio.press("Find…")
    menu = studio.app.activePopupWidget()
    menu.findChild(QLineEdit).setText(words)
    names = [action.text().split("\t")[0] for action in menu.actions()[1:]]
    menu.close()
    return names


def test_find_takes_options_of_lists_that_have_never_been_shown(opened):
    studio, docks = opened, opened.window.docks
    before = studio.session.project
    assert found_by(studio, "biplot") == ["Show: Biplot"]
    assert found_by(studio, "horizon:") == []  # It is for survival.
    assert studio.settle().session.project == before

    for words in ("leave one out", "forward selection", "method divisive", "scale none"):
        studio.press("Find…")
        studio.type_in(studio.app.activePopupWidget().findChild(QLineEdit), words)
        if words == "leave one out":
            assert docks["Evaluation"].panel.setup.isVisible()
    project = studio.session.project
    assert project.evaluation.resampling.scheme is Scheme.LEAVE_ONE_OUT
    assert (project.ranking.search.method, project.clustering.method_key) == ("forward", "divisive")
    assert project.data.preparation.scale == "none"
    assert docks["Data"].panel.tabs.currentIndex() == 1


def test_only_what_applies_is_offered(opened, tmp_path):
    studio = opened
    assert "Row 1" not in studio.texts()
    regress = studio.show("Regress")
    assert not regress.learner.chooser.isVisible()
    assert "holds classes" in studio.texts(regress)
    assert "Use it: odds ratios" in found_by(studio, "odds")

    studio.open(saved(tmp_path, {"group": two_classes(30), **noise(30, 11)}).source.path)
    assert "Use it: odds ratios" not in found_by(studio, "odds")
    studio.session.change("ranking", "Three", selection=Selection("anova", 3))
    assert "Use it: odds ratios" in found_by(studio.settle(), "odds")


def test_regress_shows_the_errors_of_one_model_at_a_time(opened):
    studio, session, evaluation = opened, opened.session, opened.window.docks["Evaluation"]
    session.edit("A number", data=session.project.data.with_roles(outcome="m10", positive=None))
    panel = studio.show("Regress")
    found = session.result(evaluation_steps.assessment(session.project))
    _, samples = panel.scored["scores"].canvas.figure.marks
    assert np.allclose(samples.x + samples.y, X[found.rows, 10])
    assert np.mean(samples.y**2) == pytest.approx(found.headline.estimate.value)

    studio.press("Curve")
    assert panel.canvas.isVisible()
    assert "error" not in studio.texts(panel)
    assert not panel.errors.isVisible()
    studio.press("Playground")
    assert "Mean squared error" in panel.facts.text()
    assert (panel.errors.isVisible(), evaluation.isVisible()) == (True, False)
    studio.press("Equation")
    assert evaluation.isVisible()


def test_long_names_show_whole(studio, tmp_path):
    long = [f"sp|P0276{n}|PROTEIN_{n}_HUMAN_Immunoglobulin heavy variable {n}" for n in range(3)]
    classes = "Isocitrate dehydrogenase mutant", "Isocitrate dehydrogenase wild type"
    columns = {"group": [classes[ill] for ill in Y.tolist()]}
    studio.open(saved(tmp_path, columns | dict(zip(long, X.T[-3:], strict=True))).source.path)
    listed, line = studio.window.docks["Data"].panel.columns.view, studio.window.fontMetrics()
    assert listed.rowHeight(1) >= listed.rowHeight(0) + line.height()

    studio.show("Classify")
    evaluation = studio.window.docks["Evaluation"].panel
    rows, columns = evaluation.view.matrix.cells.titles
    assert [" ".join(title.split()) for title in rows] == [f"Is {name}" for name in classes]
    assert [" ".join(title.split()) for title in columns] == [f"Called {name}" for name in classes]

    studio.choose(evaluation.chooser, "Why? Coefficients")
    grid = evaluation.view.table.grid
    assert grid.horizontalScrollBar().maximum() == 0
    assert "Comparison" in evaluation.view.table.result.exact()
    lines = in_lines(long[0], line, grid.columnWidth(0) - 8, 7)
    assert "".join(lines).replace(" ", "") == long[0].replace(" ", "")
    assert grid.rowHeight(0) >= len(lines) * line.height()
    odds = grid.lines.cells.titles.index("Odds ratio")
    tip = grid.lines.headerData(odds, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole)
    assert glossary()["Odds ratio"][:20] in tip


def test_a_fold_change_is_no_fold():
    assert hard_words("log2 fold change") == ["Fold change"]


def test_one_far_sample_does_not_flatten_the_rest():
    random = np.random.default_rng(0)
    components, scores = random.normal(size=(100, 4)) * [1, 3, 1, 1], random.normal(size=100)
    components[0, 3] = 500
    left = left_over(components, scores)
    assert abs(np.corrcoef(left[1:], components[1:, 1])[0, 1]) > 0.95
    assert abs(left).max() < 4 * left.std()


def test_an_axis_explains_its_hard_words(opened):
    canvas = opened.show("Classify").scored["scores"].canvas
    below = canvas.plot.main.rect.bottomRight() + QPoint(-50, 20)
    canvas.pointer.name_what_is_at(below)
    assert glossary()["Held-out"][:20] in QToolTip.text()
    QToolTip.hideText()


def test_settings_that_give_the_same_model_count_as_one_try(tmp_path):
    project = Project(saved(tmp_path, {"group": two_classes(30), **noise(30)}))
    marker = evaluation_steps.with_settings(project, entry="m0")
    ruled = [replace(marker.ranking, selection=Selection("anova", n)) for n in (1, 2, 3)]
    for own, count in ((marker, 0), (project, 4)):
        others = [tried.attempt_of(replace(own, ranking=each)) for each in ruled]
        assert tried.count_worth_noting(own, others) == count


def test_an_equation_names_the_first_of_two_logarithms(tmp_path):
    skewed = 2 ** np.random.default_rng(0).lognormal(1, 0.7, 60)
    path = saved(tmp_path, {"group": two_classes(60), "crp": skewed}).source.path
    text = mlstudio.load(path, transform="log2").equation().fields["text"]
    assert "log2(crp′" in text
    assert "log2(log2" not in text

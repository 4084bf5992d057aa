"""Pictures and lists that hold only some of the samples say so, on screen and on paper."""

from dataclasses import replace

import numpy as np

from mlstudio.gui.canvas.table_view import ResultTableView


def test_whatever_leaves_samples_out_says_how_many(studio, tmp_path):
    random = np.random.default_rng(0)
    x = random.normal(size=(21_000, 2))
    classes = np.where(x[:, 0] + 2 * random.normal(size=len(x)) > 0, "ill", "well")
    lines = (f"{a:.4f},{b:.4f},{own}\n" for (a, b), own in zip(x, classes, strict=True))
    (path := tmp_path / "simulated.csv").write_text("a,b,class\n" + "".join(lines))
    session, docks = studio.open(path).session, studio.window.docks

    def says(note, canvas):
        return note in studio.texts() and note in canvas.printable().caption

    canvas = studio.show("Explore").pages["pca"].canvas
    assert "outside" not in canvas.printable().caption
    canvas.plot.set_zoom(((0, 99), (-99, 99)))
    outside = np.count_nonzero(canvas.figure.marks[0].x < 0)
    assert f"{outside:,} points lie outside these axes." in canvas.printable().caption

    unordered = replace(session.project.heat_map, fixed=(("cluster_samples", False),))
    session.edit("Leave the samples in order", heat_map=unordered)
    assert says("A random 20,000 of the 21,000 samples", studio.show("Heat map").map.canvas)

    search = studio.show("Features").search
    studio.press("Best panel").choose(search.direction, "Forward selection")
    assert says("a random 5,000 of the 21,000 samples", search.canvas)

    panel, evaluation = studio.show("Classify"), docks["Evaluation"].panel
    studio.press("Boundary")
    assert says("a random 1,000 of the 21,000 samples", panel.pictures[0].canvas)
    counts = evaluation.view.point.counts
    studio.choose(evaluation.chooser, "Misclassified samples")
    wrong = f"{counts.sum() - counts.trace():,} held-out samples got the wrong class"
    assert f"{wrong}; here are the surest 1,000." in studio.texts()
    assert len(evaluation.view.findChild(ResultTableView).result) == 1000

    studio.choose(panel.learner.chooser, "One-class Gaussian")
    assert "First 5,000 lines." in studio.texts()
    assert len(panel.workings.table.result) == 5000

    studio.choose(docks["Data"].panel.outcome, "a")
    regress = studio.show("Regress")
    studio.press("Curve")
    assert says("a random 1,000 of the 21,000 samples", regress.canvas)
    studio.choose(evaluation.chooser, "Largest errors")
    assert "The 1,000 largest errors of 21,000 held-out samples." in studio.texts()

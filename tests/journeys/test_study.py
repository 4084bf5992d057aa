"""The study is read, corrected and asked about by mouse."""

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QCheckBox, QMenu

from mlstudio.gui.canvas.canvas import Canvas
from mlstudio.study.description import Topic
from tests.made_up import write_csv
from tests.study import designs


def pick(studio, study, topic, *texts):
    """Click a sentence, then the lines of its menu that start so."""
    sentence, menu = study.sentences[topic], study.menu
    studio.click(sentence, sentence.rect().center())
    for text in texts:
        action = next(each for each in menu.actions() if each.text().startswith(text))
        menu = QMenu.menuInAction(action)
    study.menu.close()
    action.trigger()
    studio.settle()


def test_the_study_is_told_changed_and_asked_about(studio, tmp_path):
    columns = designs.sex(np.random.default_rng(0), per=6)
    columns["where"] = np.where(columns.pop("sex") == "M", "north", "south")
    columns["household"] = np.arange(120) // 2 + 1
    panel = studio.open(write_csv(tmp_path / "simulated.csv", columns)).window.docks["Data"].panel
    study = panel.study
    assert study.sentences[Topic.SAMPLES].text() == "120 samples from 60 households."
    pick(studio, study, Topic.SAMPLES, "Every sample is independent")
    assert study.sentences[Topic.SAMPLES].text() == "120 samples."

    studio.show("Classify")
    evaluation = studio.window.docks["Evaluation"].panel
    told = studio.texts(evaluation)
    for words in ("No verdict", "biology (“where”): AUC", "batch (“wh"):
        assert words in told
    studio.press("It is a batch", evaluation)
    assert "No verdict" not in studio.texts(evaluation)
    assert study.diagram.crossings["where"].sum() == 120

    explore = studio.show("Explore")
    box = next(each for each in explore.findChildren(QCheckBox) if each.text() == "Remove batches")
    studio.click(box, QPoint(6, box.height() // 2))
    studio.settle()
    captions = [canvas.figure.caption for canvas in explore.findChildren(Canvas) if canvas.figure]
    assert any("“where” removed" in caption for caption in captions)

    pick(studio, study, Topic.ADJUSTED, "where", "Do not adjust")
    assert study.sentences[Topic.ADJUSTED].text() == "Adjusted for nothing."
    assert not panel.positive.isVisible()
    studio.click(compared := study.sentences[Topic.COMPARED], compared.rect().center())
    studio.choose(panel.positive, "control")
    assert compared.text().startswith("“control” against “treated”")

import os
import re
from pathlib import Path

import pytest

from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.core.messages import InputError
from mlstudio.storage.lesson import read_lesson

DOCKS = ("Explore", "Cluster", "Classify", "Evaluation")
START = 'title = "Mine"\n[[step]]\ntext = "Look."\nfile = "iris.csv"\n'
NEXT = '\n[[step]]\ntext = "Now."\n'


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (path := tmp_path / "mine.toml").write_bytes(text.encode(encoding))
        return read_lesson(path, DOCKS)

    return read


def test_the_example_in_the_manual_opens(read):
    manual = (Path(__file__).parents[2] / "docs" / "lessons.md").read_text("utf-8")
    assert len(read(re.search("```toml\n(.*?)```", manual, re.DOTALL)[1]).steps) == 3


def test_a_step_keeps_the_settings_before_it_until_a_new_learner_or_file(read):
    changes = (
        'dock = "classify"\nmodel.classifier = { key = "svm", fixed = { kernel = "linear" } }',
        "model.classifier.fixed.cost = 10",
        'model.classifier.fixed.kernel = "default"',
        'model.classifier.key = "knn"',
        'file = "wine.csv"',
    )
    steps = read(START + NEXT.join(changes)).steps
    assert [step.project.model.classifier for step in steps] == [
        LearnerChoice("svm", (("kernel", "linear"),)),
        LearnerChoice("svm", (("cost", 10), ("kernel", "linear"))),
        LearnerChoice("svm", (("cost", 10),)),
        LearnerChoice("knn"),
        LearnerChoice("logistic"),
    ]
    assert {step.docks for step in steps} == {("Classify",)}


def test_a_file_beside_the_lesson_comes_before_an_example_of_that_name(read, tmp_path):
    (tmp_path / "iris.csv").write_text("a,b\n1,2\n")
    saved_by_notepad = read(START.replace("\n", "\r\n"), "utf-8-sig")
    assert saved_by_notepad.steps[0].project.data.source.path == str(tmp_path / "iris.csv")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no steps"),
        (START.replace("[[step]]", "[step]"), "a line that says [[step]]"),
        (START.replace('title = "Mine"', ""), "“title” is missing"),
        (START.replace('"Look."', "“Look.”"), "line 3"),
        (START.replace('file = "iris.csv"', ""), "Step 1: “file” is missing"),
        (START.replace("iris", "irs"), "“irs.csv” is neither beside the lesson"),
        (START.replace("iris", "i" * 400), "is neither beside" if os.name == "nt" else "too long"),
        (START + "[[step]]\n", "Step 2: “text” is missing"),
        (START + "try = 3", "try: this should be text"),
        (START + f'try = "{"a" * 601}"', "the limit is 600"),
        (START + NEXT * 100, "the limit is 100"),
        (START + "#" * 200_000, "too large"),
        (START + 'dock = "Clusters"', "Choose from Explore, Cluster"),
        (START + NEXT + "clustering.k = 3", "Step 2: clustering: there is no setting called 'k'"),
        (START + 'clustering.method_key = "k-means"', "Choose from kmeans"),
        (START + "clustering.fixed.k = 0", "a whole number from 1"),
        (START + 'model.classifier = "svm"', "model.classifier: this should be a set of named"),
        (START + 'evaluation.view = "ROC curve"', "Choose from predictions, "),
        (START + "seed = 2027-01-01", "seed: this should be a whole number"),
        (START + 'data = "iris.csv"', "data: this should be"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_slip_is_named_with_its_place(read, text, words):
    with pytest.raises(InputError, match=re.escape(words)):
        read(text)

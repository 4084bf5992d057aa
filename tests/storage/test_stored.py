import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mlstudio.analyses import data, prediction_steps
from mlstudio.analyses import evaluation_steps as steps
from mlstudio.analyses.step import compute
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.core.messages import InputError
from mlstudio.core.whole_file import whole_file
from mlstudio.project.files import with_sources
from mlstudio.project.plain import to_plain
from mlstudio.project.project import Project
from mlstudio.readers.layout import orientation
from mlstudio.readers.source import Source
from mlstudio.storage import archive
from mlstudio.storage.migrations import migrate
from mlstudio.storage.names import is_project_file
from mlstudio.storage.resolved import Resolved
from mlstudio.storage.stored import read_project, save_project
from mlstudio.study.guesses import outcomes
from tests.made_up import noise, opened_project, saved, two_classes
from tests.stored_projects import make, promise

STORED = Path(make.__file__).parent
PENGUINS = STORED / "format-1-penguins.mlstudio"


@pytest.fixture
def ask():
    return partial(compute, cache={})


def contents(path):
    with zipfile.ZipFile(path) as zipped:
        return json.loads(zipped.read("project.json"))


def edited(target, change, path=PENGUINS, renamed=None):
    plain = contents(path)
    change(plain)
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(target, "w") as new:
        new.writestr("project.json", json.dumps(plain))
        for name in old.namelist()[1:]:
            new.writestr((renamed or {}).get(name, name), old.read(name))
    return target


def put(place, value):
    def change(plain):
        *parents, last = place.split(".") if isinstance(place, str) else place
        for key in parents:
            plain = plain[key]
        plain[last] = value

    return change


def anywhere(project):
    settled = steps.with_settings(project, opened=())
    return with_sources(settled, lambda source: source.moved_to(Source(source.label)))


def places(plain, above=()):
    parts = plain.items() if isinstance(plain, dict) else enumerate(plain)
    for key, value in parts:
        if value and isinstance(value, dict | list):
            yield from places(value, (*above, key))
        else:
            yield (*above, key), value


def test_a_project_that_was_moved_away_from_its_data_gives_identical_results(tmp_path, ask):
    (home := tmp_path / "home").mkdir()
    project = make.penguins(home)
    before, called = ask(steps.assessment(project)), steps.operating_point(project, ask).called
    new = ask(prediction_steps.predictions(project, ask))
    save_project(project, home / "a.mlstudio", ask)
    moved = (home / "a.mlstudio").rename(tmp_path / "attachment.zip")
    shutil.rmtree(home)
    assert is_project_file(moved)
    assert tmp_path.name not in json.dumps(contents(moved))

    ask = partial(compute, cache={})
    with opened_project(moved, ask) as (reopened, notices):
        after = ask(steps.assessment(reopened))
        assert (anywhere(reopened), notices) == (anywhere(project), [])
        assert np.array_equal(after.sweep.scores, before.sweep.scores)
        assert (after.headline.estimate, after.notices) == (
            before.headline.estimate,
            before.notices,
        )
        assert np.array_equal(steps.operating_point(reopened, ask).called, called)
        assert np.array_equal(ask(prediction_steps.predictions(reopened, ask)).scores, new.scores)


@pytest.mark.parametrize(
    ("change", "marks"),
    [({}, []), ({"tune": True}, ["test-seen"]), ({"opened": ()}, ["test-locked"])],
)
def test_the_marks_on_a_test_set_survive_two_saves(tmp_path, ask, change, marks):
    project = steps.with_settings(make.penguins(tmp_path), calibrate=False, opened=())
    project = steps.with_settings(steps.with_test_opened(project), **change)
    for _ in range(2):
        save_project(project, tmp_path / "a.mlstudio", ask)
        project = read_project(tmp_path / "a.mlstudio", tmp_path).project
        assert [mark.kind for mark in steps.marks(project)] == marks
    if "tune" in change:
        assert steps.marks(steps.with_settings(project, tune=False)) == ()


def test_a_network_saved_without_epochs_keeps_200_and_one_on_auto_stays_so(tmp_path):
    change = put("settings.model.classifier", {"key": "mlp", "fixed": [["units", 4]]})
    project = archive.read_archive(edited(tmp_path / "a.mlstudio", change), tmp_path).settings
    assert project.model.classifier.fixed == (("epochs", 200), ("units", 4))

    model = replace(project.model, beside=(LearnerChoice("mlp", (("units", 4),)),))
    archive.write_archive(replace(project, model=model), Resolved(), tmp_path / "b.mlstudio")
    assert archive.read_archive(tmp_path / "b.mlstudio", tmp_path).settings.model == model


def test_a_hidden_markov_model_keeps_its_one_random_start(tmp_path):
    change = put("settings.model.classifier", {"key": "hmm", "fixed": [["states", 2]]})
    project = archive.read_archive(edited(tmp_path / "a.mlstudio", change), tmp_path).settings
    assert project.model.classifier.fixed == (("states", 2), ("stretches", False))


CORRECTED = {
    "format-1-penguins": {"ranking-corrected"},
    "format-1-counts": {"ranking-corrected"},
    "format-1-zeros": {"results-differ"},
    **{f"format-1-{name}": {"ranking-corrected"} for name in ("forest", "boosting", "l1", "svm")},
}


def as_format_1_had_it(plain):
    """Without who grows the trees, which was no choice then."""
    if isinstance(plain, dict):
        return {name: as_format_1_had_it(part) for name, part in plain.items()}
    if isinstance(plain, list | tuple):
        kept = (p for p in plain if not (isinstance(p, list | tuple) and "scikit-learn" in p))
        return [as_format_1_had_it(part) for part in kept]
    return plain


@pytest.mark.parametrize("path", sorted(STORED.glob("*.mlstudio")), ids=lambda path: path.stem)
def test_a_stored_project_opens_whole_with_the_results_that_it_was_saved_with(path, ask):
    with opened_project(path, ask) as (project, notices):
        now = dict(
            places(
                as_format_1_had_it(to_plain(project))
                if "format-1" in path.stem
                else to_plain(project)
            )
        )
    assert {notice.kind for notice in notices} == CORRECTED.get(path.stem, set())
    assert contents(path)["resolved"]["evaluation"]["predictions"]
    for place, value in places(contents(path)["settings"]):
        if place[-1] != "path" and value != "unchanged" and path.stem != "format-1-network":
            assert now[place] == value, place


def test_a_project_of_format_1_still_picks_the_best_learner_at_its_own_threshold():
    threshold = {"rule": "by-hand", "value": 0.3, "scale": "auto score of y = a"}
    plain = {"settings": {"evaluation": {"entry": {"key": "auto"}, "threshold": threshold}}}
    migrate(plain, 1)
    growers = [
        [f"{key}.grower", "scikit-learn"] for key in ("boosting", "forest-regression", "forest")
    ]
    assert plain["settings"]["evaluation"]["entry"] == {"key": "best", "fixed": growers}
    assert threshold["scale"] == "best score of y = a"


def test_each_format_version_has_a_stored_project():
    versions = {contents(path)["version"] for path in STORED.glob("*.mlstudio")}
    assert versions == set(range(1, archive.VERSION + 1))


def test_every_key_and_value_that_a_file_may_hold_is_still_understood():
    broken = []
    for line in promise.promised() - promise.possible():
        name, _, value = line.partition(" takes ")
        try:  # A parameter's range may have grown.
            promise.parameters()[name].parse(json.loads(value))
        except (KeyError, InputError):
            broken.append(line)
    assert not broken, "saved projects rely on these; see docs/project-file.md"


def test_new_settings_are_added_to_the_promise():
    assert not promise.possible() - promise.promised(), "python -m tests.stored_projects.promise"


def test_later_guesses_do_not_change_a_saved_analysis(tmp_path, ask, monkeypatch):
    columns = {"id": [f"s{n}" for n in range(20)], "group": two_classes(20), **noise(20)}
    project = Project(saved(tmp_path, {**columns, "colour": ["red", "blue"] * 10}))
    before = ask(steps.assessment(project))
    save_project(project, tmp_path / "a.mlstudio", ask)
    monkeypatch.setattr(orientation, "evidence", lambda *_: orientation.SURE)
    monkeypatch.setattr(outcomes, "_likeliest", lambda profile, free: free[-1:])
    monkeypatch.setattr(outcomes, "_guess_positive", lambda classes, y: classes[0])
    ask = partial(compute, cache={})
    with opened_project(tmp_path / "a.mlstudio", ask) as (reopened, notices):
        assert [notice.kind for notice in notices] == ["saved-guess"] * 2
        assert np.array_equal(ask(steps.assessment(reopened)).sweep.scores, before.sweep.scores)
        assert "colour" in ask(data.dataset(reopened.data)).features.names


@pytest.mark.parametrize(
    ("place", "value", "said"),
    [
        ("resolved.evaluation.headline", 0.5, "the headline score was 0.5"),
        (("resolved", "evaluation", "predictions", 0, 1), 0.77, "saved as a check differ"),
        ("resolved.evaluation.folds", ["AAAA"], "other folds"),
        ("resolved.table.total", 1.0, "read differently"),
    ],
)
def test_results_that_differ_after_refitting_are_told(tmp_path, ask, place, value, said):
    def change(plain):
        put(place, value)(plain)
        plain["libraries"] = [["scikit-learn", "0.1"]]

    with opened_project(edited(tmp_path / "a.mlstudio", change), ask) as (_, (*_, notice)):
        assert notice.kind == "results-differ"
        assert said in notice.text
        assert "saved with scikit-learn 0.1 (now" in notice.text


@pytest.mark.parametrize(
    ("place", "value", "said"),
    [
        ("version", 99, "newer ML Studio, in format 99"),
        ("format", "other", "no ML Studio project"),
        ("settings.seed", "7", "settings.seed: this should be a whole number"),
        ("settings.seed", True, "settings.seed: this should be a whole number"),
        ("settings.seed", -1, "for seed: give a whole number from 0"),
        ("settings.colour", 1, "no setting called 'colour'"),
        ("settings.data", {}, "“path” is missing"),
        ("settings.model.classifier.key", "oracle", "key cannot be 'oracle'"),
        ("settings.model.classifier.fixed", [["cost", -1]], "will not do for cost"),
        ("settings.model.classifier.fixed", [["cost", "2"]], "written as 2.0"),
        ("settings.model.axes", [None], "should be 2 values"),
        ("settings.evaluation.resampling.scheme", "luck", "'luck' is no possible value"),
        (
            "settings.evaluation.resampling.repeats",
            10**9,
            "repeats: give a whole number from 1 to 100",
        ),
        ("settings.evaluation.threshold.value", float("nan"), "no possible value"),
        ("settings.data.excluded.bits", "?", "no possible value"),
        ("settings.data.source.path", "data/9/absent.csv", "damaged"),
    ],
)
def test_an_edited_or_newer_file_gets_a_plain_message(tmp_path, place, value, said):
    with pytest.raises(InputError) as refusal:
        read_project(edited(tmp_path / "a.mlstudio", put(place, value)), tmp_path)
    assert said in str(refusal.value)


SLOW = [HealthCheck.function_scoped_fixture, HealthCheck.too_slow]


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=SLOW)
@given(st.data())
def test_a_cut_or_corrupted_file_is_refused_or_unharmed(tmp_path, draws):
    whole = PENGUINS.read_bytes()
    at = draws.draw(st.integers(0, 300) | st.integers(0, len(whole) - 1).map(lambda n: -n - 1))
    rest = draws.draw(st.sampled_from([b"", bytes([whole[at] ^ 0x5A]) + whole[at:][1:]]))
    (path := tmp_path / "a.mlstudio").write_bytes(whole[:at] + rest)
    try:
        found = archive.read_archive(path, tmp_path).settings
    except InputError:
        return
    assert anywhere(found) == anywhere(archive.read_archive(PENGUINS, tmp_path).settings)


def test_names_in_the_file_never_lead_outside_its_folder(tmp_path):
    (folder := tmp_path / "deep" / "unpacked").mkdir(parents=True)
    (beside := tmp_path / "beside.csv").write_text("a,b\n1,2\n")
    member = contents(PENGUINS)["settings"]["data"]["source"]["path"]
    for name in ("../../beside.csv", beside.as_posix(), "data/.."):
        change = put("settings.data.source.path", name)
        with pytest.raises(InputError, match="damaged"):
            read_project(edited(tmp_path / "a.mlstudio", change), folder)
        path = edited(tmp_path / "a.mlstudio", change, renamed={member: name})
        source = read_project(path, folder).project.data.source
        assert Path(source.path).resolve().parent.parent == folder
    assert beside.read_text() == "a,b\n1,2\n"


@pytest.mark.parametrize(
    "limit", ["MOST_BYTES", "MOST_CONTENTS_BYTES", "MOST_DATA_BYTES", "MOST_VALUES"]
)
def test_sizes_are_bounded(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(archive, limit, 2)
    with pytest.raises(InputError, match="the limit is 2"):
        read_project(PENGUINS, tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_file_per_class_reopens_however_many_could_be_saved(tmp_path, monkeypatch):
    for number in range(20):
        (tmp_path / f"{number}.fa").write_text(f">s{number}\nACGU\n")
    project = Project(data.DataSettings(Source.of_classes([*map(Source.of, tmp_path.iterdir())])))
    archive.write_archive(project, Resolved(), path := tmp_path / "a.mlstudio")
    assert anywhere(archive.read_archive(path, tmp_path).settings) == anywhere(project)
    monkeypatch.setattr("mlstudio.readers.source.MOST_FILES", 19)
    with pytest.raises(InputError, match="20 data files, and the limit is 19"):
        archive.write_archive(project, Resolved(), path)


def test_a_kill_during_a_save_leaves_the_old_file_whole(tmp_path):
    path = Path(shutil.copy(PENGUINS, tmp_path / "a.mlstudio"))
    script = """
import sys
import mlstudio
from mlstudio.storage import archive

def stall(file, target):
    target.write(bytes(100_000))
    print(flush=True)
    sys.stdin.read()

archive.copy_data = stall
mlstudio.load({"a": [1.5, 2.5], "b": [3.5, 1.5]}).save(sys.argv[1])
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", script, path], env=environment, **pipes) as saving:
        assert saving.stdout.readline()
        saving.kill()
    assert list(tmp_path.glob(".*.partial"))
    assert path.read_bytes() == PENGUINS.read_bytes()
    with whole_file(tmp_path / "another file"):
        assert len(list(tmp_path.glob(".*.partial"))) == 1  # Its own.


def test_saving_never_replaces_the_data_nor_takes_data_that_have_changed(tmp_path, ask):
    project = Project(saved(tmp_path, {"group": two_classes(20), **noise(20)}))
    table, path = Path(project.data.source.path), tmp_path / "a.mlstudio"
    with pytest.raises(InputError, match="would replace the data"):
        save_project(project, table, ask)
    save_project(project, path, ask)
    whole = path.read_bytes()
    table.write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match="has changed or gone since it was opened"):
        save_project(replace(project, seed=2), path, ask)
    assert path.read_bytes() == whole
    assert not list(tmp_path.glob(".*"))


def test_a_project_that_cannot_be_evaluated_is_saved_all_the_same(tmp_path, ask):
    project = Project(saved(tmp_path, noise(20), outcome="absent"))
    save_project(project, tmp_path / "a.mlstudio", ask)
    with opened_project(tmp_path / "a.mlstudio", ask) as (reopened, notices):
        assert (reopened.data.roles.outcome, notices) == ("absent", [])


def test_an_opened_test_file_stays_so_where_its_name_is_not_allowed(tmp_path, ask, monkeypatch):
    monkeypatch.setattr(archive, "_NOT_IN_NAMES", re.compile("^test"))
    with opened_project(STORED / "format-2-penguins.mlstudio", ask) as (project, notices):
        assert project.evaluation.test_file.name == "_.csv"
        assert (steps.marks(project), notices) == ((), [])

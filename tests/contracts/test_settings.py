"""Every field of the project, changed in turn, is carried by every front end.

The fields are found from the records, so a new one is tested without a word here.
"""

import json
import runpy
from contextlib import suppress
from dataclasses import MISSING, fields, is_dataclass, replace
from enum import Enum
from functools import partial, reduce
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import get_args

import pytest

import mlstudio
from mlstudio.analyses import evaluation_steps as steps
from mlstudio.analyses.step import compute
from mlstudio.analyses.tried import attempt_of
from mlstudio.api.analysis import Analysis, Workspace
from mlstudio.cli.main import run_command
from mlstudio.core.evaluation.selection import Selection
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.core.messages import InputError
from mlstudio.core.settings import Scope, Typing, declared
from mlstudio.core.table import Role
from mlstudio.export.script.files import write_script
from mlstudio.project.data import DataSettings
from mlstudio.project.figures import Change
from mlstudio.project.files import with_sources
from mlstudio.project.options import options_of, with_options, with_value
from mlstudio.project.plain import from_plain, saved_fields, to_plain
from mlstudio.project.project import Attempt, KeptFigure, Project, Snapshot
from mlstudio.readers.source import Source, load
from mlstudio.storage import archive
from mlstudio.storage.resolved import Resolved, ResolvedRoles
from mlstudio.study.editing.rules import CellEdit, ClassNames, Derived, Keep, MissingCode
from mlstudio.study.samples import RowSet
from tests.stored_projects import make

FOLDER = TemporaryDirectory()
_FILE_ITSELF = {(Source, "path"), (Source, "original")}
# Valid values that no rule would hit upon.
_SPELT_OUT = {
    "key": ("knn", "lda"),
    "method": ("welch", "forward"),
    "fixed": ((("cost", 2.0),), (("degree", 4),), (("penalty", "l1"),)),
    "words": ((1, 2),),
    "cut": ("runs",),
    "toy": ("xor",),
    "row_reasons": (((RowSet.of([1]), "haemolysed"),),),
    "motifs": (("UGU",),),
    "edits": ((CellEdit(0, "sex", "male", "female"),),),
    "missing": ((MissingCode("0", ("year",)),),),
    "derived": ((Derived("twice", "2 * year"),),),
    "classes": ((ClassNames("sex", (("male", "M"),), ordered=True),), ("sex",)),
    "keep": ((Keep("sex", ("male", "female")),),),
    "changes": ((Change("year", "unit", "AD"),),),
    "compare": (("Gentoo", "Adelie"),),
}


def _base():
    """It has one of every record that may be absent, and an open test file."""
    project = steps.with_settings(make.penguins(Path(FOLDER.name)), opened=())
    model = replace(
        project.model, classifier=LearnerChoice("svm"), regressor=LearnerChoice("polynomial")
    )
    search = Selection("backward", 2, LearnerChoice("svm"))
    own = project.data.with_role(["heavy"], Role.ANNOTATION)
    project = replace(
        project, data=own, model=model, ranking=replace(project.ranking, search=search)
    )
    return steps.with_test_opened(project)


BASE = _base()


def _leaves(record, above=(), inherited=Scope.FIT):
    for field in fields(record):
        kind, value, place = type(record), getattr(record, field.name), (*above, field.name)
        scope = declared(field).scope or inherited
        if field.name not in saved_fields(kind) or (kind, field.name) in _FILE_ITSELF:
            continue
        # A second file has the same fields as the first.
        if is_dataclass(value) and (type(value) is not Source or field.name == "source"):
            yield from _leaves(value, place, scope)
        else:
            yield place, (field, saved_fields(kind)[field.name], value, scope)


def _examples(hint):
    """Some values of a type."""
    if hint is Source:
        sheet = BASE.data.source.samples
        return [sheet.corrected(header_rows=1), BASE.evaluation.test_file.corrected(header_rows=1)]
    if hint is KeptFigure:
        return [KeptFigure(Snapshot.of(BASE), "scree")]
    if hint is Attempt:
        return [attempt_of(BASE)]
    if hint is LearnerChoice:
        return [LearnerChoice("knn")]
    if parts := get_args(hint):
        if getattr(hint, "__origin__", None) is not tuple:
            return [value for part in parts for value in _examples(part)]
        if parts[-1] is ...:
            return [(value,) for value in _examples(parts[0])]
        return [tuple(_examples(part)[at] for part in parts) for at in (0, -1)]
    if issubclass(hint, Enum):
        return list(hint)
    plain = {bool: [True, False], int: [2, 3], float: [0.5, 2.0], str: ["sex", "year"]}
    return plain.get(hint) or {bytes: [b"\x40"]}.get(hint) or [None]


def _others(field, hint, value):
    rule = declared(field)
    yield from _SPELT_OUT.get(field.name, ())
    yield from rule.among or ()
    yield from dict(rule.parameter.options) if rule.parameter else ()
    if isinstance(value, tuple) and value:
        yield from ((*value, value[-1]), value[::-1])
    if field.name != "added":
        yield from _examples(hint)
    if field.default is not MISSING:
        yield field.default


def changed(place):
    """The base project with another valid value there, and that value."""
    field, hint, before, _ = LEAVES[place]
    for value in _others(field, hint, before):
        project = with_value(BASE, place, value)
        try:
            from_plain(Project, to_plain(project))
        except InputError:
            continue
        if value != before:
            return project, value
    pytest.fail(f"No other value of {place} was found. Add one to _SPELT_OUT.")


LEAVES = dict(_leaves(BASE))
every_field = pytest.mark.parametrize("place", LEAVES, ids=".".join)


def at(project, place):
    """Files are told by their names, since each front end keeps them in another folder."""
    anywhere = with_sources(project, lambda source: source.moved_to(Source(source.name)))
    return reduce(lambda record, name: getattr(record, name, None), place, anywhere)


@pytest.fixture(scope="module")
def answers():
    """The base project's results by function, since most changed values would fit no table."""
    cache = {}
    analysis = Analysis(BASE, Workspace())
    analysis.ask = partial(compute, cache=cache)
    repr(analysis), analysis.evaluate(), analysis.predict(), analysis.pca(), analysis.rank()
    analysis.cluster()
    return {step.function: result for step, result in cache.items()}


class Stopped(Exception):
    pass


@pytest.fixture
def reached(answers, monkeypatch):
    """Every project that an analysis is made of."""
    projects, begin = [], Analysis.__init__

    def noting(self, project, workspace):
        projects.append(project)
        begin(self, project, workspace)

    def ask(self, step):
        if step.function.__module__.startswith("mlstudio.study.editing"):
            return answers[load]
        if step.function not in answers:
            raise Stopped
        return answers[step.function]

    monkeypatch.setattr(Analysis, "__init__", noting)
    monkeypatch.setattr(Workspace, "ask", ask)
    monkeypatch.setattr(Analysis, "evaluate", lambda *_, **__: None)
    return projects


def test_the_fields_are_found():
    assert len(LEAVES) > 100
    assert {("data", "source", "corrections", "sheet"), ("evaluation", "tune")} < set(LEAVES)


@every_field
def test_the_project_file_carries_it(place, tmp_path):
    project, _ = changed(place)
    archive.write_archive(project, Resolved(), tmp_path / "a.mlstudio")
    reopened = archive.read_archive(tmp_path / "a.mlstudio", tmp_path).settings
    reopened = steps.with_marks_renamed(reopened, archive.UNCHANGED, steps.fingerprint(project))
    assert at(reopened, place) == at(project, place) != at(BASE, place)


@every_field
def test_the_script_carries_it(place, tmp_path, reached, monkeypatch):
    project, _ = changed(place)
    if place[:2] == ("evaluation", "test_file"):
        project = steps.with_test_opened(project)
    if place == ("evaluation", "opened"):  # Its fingerprints are made afresh.
        project = steps.with_settings(BASE, opened=((BASE.evaluation.test_set, "another"),))
    roles = project.data.roles
    resolved = ResolvedRoles(((roles.outcome, Role.OUTCOME),), roles.positive, None)
    write_script(project, Resolved(roles=resolved), tmp_path / "a.py")
    for method in ("cluster", "rank"):
        monkeypatch.setattr(Analysis, method, lambda _: {"feature": ()})
    monkeypatch.setattr(Analysis, "predict", lambda _: None)
    monkeypatch.setattr(Analysis, "survival", lambda _: None)
    monkeypatch.setattr(Analysis, "pca", lambda _: SimpleNamespace(variance_ratio=()))
    runpy.run_path(tmp_path / "a.py")
    is_carried = at(project, place) in [at(each, place) for each in reached]
    assert is_carried or LEAVES[place][3] is Scope.PAGE


@every_field
def test_the_api_carries_it(place, reached):
    project, _ = changed(place)
    found = mlstudio.load(BASE.data.source.path, settings=to_plain(project)).project
    assert at(found, place) == at(project, place)


@every_field
def test_the_command_line_carries_it(place, reached):
    project, value = changed(place)
    typed = [f"--setting={name}={json.dumps(its)}" for name, its in to_plain(BASE).items()]
    typed.append(f"--setting={'.'.join(place)}={json.dumps(to_plain(value))}")
    with suppress(Stopped):
        run_command(["pca", BASE.data.source.path, *typed])
    assert at(reached[0], place) == at(project, place)


@every_field
def test_it_marks_an_opened_test_set_if_it_bears_on_the_fit(place):
    project, _ = changed(place)
    assert (steps.fingerprint(project) != steps.fingerprint(BASE)) == (
        LEAVES[place][3] is Scope.FIT
    )
    if LEAVES[place][3] is Scope.FIT:
        assert [mark.kind for mark in steps.marks(project)] == ["test-seen"]
    elif place[:2] != ("data", "references"):  # They are an argument of the coefficients alone.
        # The scope is true: the step that learns does not change.
        assert steps.recipe(project) == steps.recipe(BASE)


_COMMANDS = {
    "load": "pca",
    "with_model": "evaluate",
    "evaluate": "evaluate",
    "cluster": "cluster",
    "rank": "rank",
}
_TYPED = {"select": "welch:2", "reference": {"sex": "male"}, "ignore": ["sex"], "folds": "LOO"}
_TYPED |= {"feature_file": str(make.EXAMPLES / "iris.csv"), "compare": "Gentoo,Adelie"}
_TYPED["role"] = {"island": "batch"}
_OPTIONS = [(method, name) for method in _COMMANDS for name in options_of(method)]


@pytest.mark.parametrize(("method", "name"), _OPTIONS)
def test_a_flag_and_its_keyword_set_the_same(method, name, reached, monkeypatch):
    placed = options_of(method)[name]
    option, file = placed.option, BASE.data.source.path
    given = _TYPED.get(name) or option.write(
        placed.value(BASE if option.change else changed(placed.place)[0])
    )
    if option.form is Typing.SWITCH:
        given = True
    elif given is None or placed.given(Project(DataSettings(Source(file))), given) == Project(
        DataSettings(Source(file))
    ):
        given = option.write(placed.value(BASE))
    texts = [given]
    if isinstance(given, dict | list | tuple):
        texts = map("=".join, given.items()) if isinstance(given, dict) else given
        texts = [",".join(map(str, texts))] if option.form is Typing.VALUE else texts
    flag = placed.flag
    typed = [flag] if option.form is Typing.SWITCH else [f"{flag}={text}" for text in texts]

    def noting(project, its_method, options):
        found = with_options(project, its_method, options)
        if options.get(name) is not None and its_method == method:
            values.append(placed.value(found))
            raise Stopped
        return found

    values = []
    monkeypatch.setattr(Analysis, "evaluate", _EVALUATE)
    for module in ("api.analysis", "api.loading", "cli.options"):
        monkeypatch.setattr(f"mlstudio.{module}.with_options", noting)
    with pytest.raises(Stopped):
        run_command([_COMMANDS[method], file, *typed])
    call = (
        partial(mlstudio.load, file) if method == "load" else getattr(mlstudio.load(file), method)
    )
    with pytest.raises(Stopped):
        call(**{name: given})
    assert values[0] == values[1] != placed.value(Project(DataSettings(Source(file))))


_EVALUATE = Analysis.evaluate


@pytest.mark.parametrize("threshold", ["own", "Youden", "SENSITIVITY:0.9", "0.3"])
def test_the_command_line_and_the_api_give_the_same_scores_and_notices(threshold, capsys):
    file = str(make.EXAMPLES / "penguins.csv")
    assert run_command(["evaluate", file, "--threshold", threshold, "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    scores = mlstudio.load(file).with_model(threshold=threshold).evaluate()
    assert printed["models"] == [json.loads(json.dumps(scores.fields))]
    assert [each["kind"] for each in printed["notices"]] == [each.kind for each in scores.notices]

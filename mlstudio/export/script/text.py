"""A project as calls of the API. What has no keyword of its own is passed as `settings`."""

import textwrap
from contextlib import suppress
from dataclasses import MISSING, fields, is_dataclass, replace
from pathlib import PurePosixPath
from typing import Any

from mlstudio.analyses import evaluation_steps as steps
from mlstudio.core.evaluation.assessment import score_scale
from mlstudio.core.evaluation.recipe import Recipe
from mlstudio.core.evaluation.schemes import Scheme, Threshold
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.core.messages import InputError
from mlstudio.core.outcome import CLASSES, QUANTITY, SURVIVAL, OutcomeKind, Task
from mlstudio.core.table import Role
from mlstudio.export.script.literals import WIDTH, Keywords, call, literal
from mlstudio.project.clustering import ClusteringSettings
from mlstudio.project.data import DataSettings
from mlstudio.project.evaluation import Entry
from mlstudio.project.options import keywords_for, with_options, with_value
from mlstudio.project.plain import defaults, saved_fields, to_plain
from mlstudio.project.project import KeptFigure, Project, Snapshot
from mlstudio.project.ranking import RankingSettings
from mlstudio.readers.source import Source
from mlstudio.storage.archive import libraries
from mlstudio.storage.resolved import ResolvedRoles

_AFRESH = ""  # In place of the fingerprint of an opened test set.


def what_counts(project: Project, roles: ResolvedRoles) -> Project:
    """With the guessed outcome spelt out, and without files and columns that are not in use."""
    own, settings = project.data, project.evaluation
    if outcome := next((name for name, role in roles.other_columns if role is Role.OUTCOME), None):
        own = own.with_roles(outcome=outcome, positive=roles.positive)
        if times := [name for name, role in roles.other_columns if role is Role.TIME]:
            own = own.with_role(times, Role.TIME)
    named = repr(replace(project, data=replace(own, added=())))
    own = replace(own, added=tuple(column for column in own.added if repr(column.name) in named))
    # A test set that is open, on a model that has not changed since, is opened again.
    unchanged = settings.test_set, steps.fingerprint(project)
    opened = tuple((mark[0], _AFRESH) if mark == unchanged else mark for mark in settings.opened)
    settings = replace(settings, opened=opened, threshold=_threshold(replace(project, data=own)))
    if settings.resampling.scheme is not Scheme.TEST_FILE:
        settings = replace(settings, test_file=None)
    elif not settings.test_is_open:
        resampling = replace(settings.resampling, scheme=Scheme.FOLDS)
        settings = replace(settings, resampling=resampling, test_file=None)
    record = {name: getattr(project, name) for name in ("shown", "selected", "tried")}
    counting = replace(project, data=own, evaluation=settings)
    old, new = Snapshot.of(project), Snapshot.of(counting)
    kept = (replace(each, settings=_moved_on(each.settings, old, new)) for each in project.kept)
    return replace(counting.without_pages(), **record, kept=tuple(kept))


def _moved_on(held: Any, old: Any, new: Any) -> Any:
    """With the `new` settings wherever it has the `old` ones."""
    if held == old or not (type(held) is type(old) is type(new) and is_dataclass(type(held))):
        return new if held == old else held
    parts = ((f.name, [getattr(each, f.name) for each in (held, old, new)]) for f in fields(held))
    return replace(held, **{name: _moved_on(*three) for name, three in parts})


def _kind(project: Project) -> OutcomeKind:
    roles = project.data.roles
    if roles.outcome and (roles.time or Role.TIME in dict(roles.roles).values()):
        return SURVIVAL
    return QUANTITY if roles.outcome and roles.positive is None else CLASSES


def _entry(project: Project) -> Entry:
    return project.entry_for(_kind(project))


def _threshold(project: Project) -> Threshold:
    """One that was set by hand on these very scores is a plain number."""
    settings, roles, entry = project.evaluation, project.data.roles, _entry(project)
    if (kind := _kind(project)) is not CLASSES:
        return settings.threshold if kind.has_threshold else Threshold()
    key, probabilities = entry, False
    if isinstance(entry, LearnerChoice):
        key, probabilities = entry.key, settings.calibrate or Recipe(entry).probabilities
    scale = score_scale(str(key), probabilities, roles.outcome or "", roles.positive or "")
    return (
        replace(settings.threshold, scale="", was_balanced=False)
        if settings.threshold.scale == scale
        else settings.threshold
    )


def script_text(project: Project, folder: str) -> str:
    calls, own = _Calls(replace(project, kept=())), project.data
    loading = {"samples": _place(own.source.samples), **calls.keywords("load")}
    loading |= {"exclude": own.excluded.rows.tolist() or None, "seed": project.seed}
    clusters, ranking = calls.clusters(), calls.ranking()
    predictions, curves = calls.predictions(), ""
    if _kind(project) is SURVIVAL and project.shows("curves"):
        curves = _result("survival", "survival", [], calls.keywords("survival"), "survival")
    model = calls.model() if (own.roles.outcome and project.shows("model")) or predictions else ""
    loading["settings"] = _changed(calls.wanted, calls.said) or None
    versions = textwrap.fill(", ".join(map(" ".join, libraries())) + ".", WIDTH)
    imports = ["from collections import Counter"] if clusters else []
    pca = "components = analysis.pca()\nprint(components.variance_ratio[:5])"
    last = "model" if model else "analysis"
    report = f'{last}.report(DATA / "report.html")'
    if project.kept:
        report += f'\n    {last}.save_figure(DATA / "figure.pdf")'
    paragraphs = [
        f'"""An analysis exported from ML Studio. It was run with\n{versions}\n"""',
        "\n".join([*imports, "from pathlib import Path"]),
        "import mlstudio",
        f"DATA = Path(__file__).parent / {literal(folder)}",
        call("analysis = mlstudio.load", [_place(own.source)], loading) + "\nprint(analysis)",
        pca if project.shows("components") else "",
        clusters,
        ranking,
        curves,
        model,
        predictions,
        "\n".join(_keeping(last, each, project) for each in project.kept),
        f'if __name__ == "__main__":  # With every table and figure.\n    {report}',
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


class _Calls:
    """Each method gives its lines, and notes in `said` the settings that they bring about."""

    def __init__(self, project: Project) -> None:
        marks = project.evaluation.opened
        self._reopens = any(mark[1] == _AFRESH for mark in marks)
        opened = tuple(mark for mark in marks if mark[1] != _AFRESH)
        self.wanted = steps.with_settings(project, opened=opened)
        own = DataSettings(_plain(project.data.source), excluded=project.data.excluded)
        self.said = Project(own)

    def _wants(self, part: str, is_set_up: bool) -> bool:
        return part in self.wanted.shown if self.wanted.shown else is_set_up

    def keywords(self, method: str) -> Keywords:
        found = keywords_for(self.wanted, self.said, method)
        self.said = with_options(self.said, method, found)
        return found

    def clusters(self) -> str:
        settings = self.wanted.clustering
        is_idle = settings == ClusteringSettings() and self.wanted.data.roles.outcome
        if not self._wants("clusters", not is_idle):
            return ""
        method, fixed = [], dict(settings.fixed)
        with suppress(InputError):
            if settings.with_method(settings.method_key, fixed) == settings:
                method = [settings.method_key]
                said = self.said.clustering.with_method(settings.method_key, fixed)
                self.said = replace(self.said, clustering=said)
        keywords = (fixed if method else {}) | self.keywords("cluster")
        return _result("clusters", "cluster", method, keywords, "Counter(clusters)")

    def ranking(self) -> str:
        """`against` stays a setting: as an argument, a class that has gone would be refused."""
        settings = self.wanted.ranking
        if not self._wants("ranking", replace(settings, moderated=True) != RankingSettings()):
            return ""
        self.said = with_value(self.said, ("ranking", "score"), settings.score)
        score = [settings.score] if settings.score else []
        return _result("ranking", "rank", score, self.keywords("rank"), 'ranking["feature"][:10]')

    def predictions(self) -> str:
        settings, entry = self.wanted.prediction, _entry(self.wanted)
        learners = Recipe(entry).learners if isinstance(entry, LearnerChoice) else []
        screens = any(learner.task is Task.ONE_CLASS for learner in learners)
        if not (settings.file and (self.wanted.data.roles.outcome or screens)):
            return ""
        return "predictions = model.predict()\nprint(predictions)"

    def model(self) -> str:
        wanted, entry, kind = self.wanted, _entry(self.wanted), _kind(self.wanted)
        learner: list[Any] = []
        keywords: Keywords = {}
        if steps.with_entry(wanted, entry, kind) == wanted:
            self.said = steps.with_entry(self.said, entry, kind)
            if isinstance(entry, LearnerChoice):
                learner = [entry.key, *filter(None, [dict(entry.fixed)])]
            else:
                keywords["marker"] = entry
        keywords |= self.keywords("with_model") | self._test()
        lines = [call("model = analysis.with_model", learner, keywords)]
        if wanted.data.roles.outcome:
            lines += ["scores = model.evaluate()", "print(scores)"]
        return "\n".join(lines)

    def _test(self) -> Keywords:
        file, sheet = self.wanted.evaluation.test_file, self.wanted.data.source.samples
        if not (file and file == _plain(file) and (file.samples or not sheet)):
            return {"open_test": self._reopens or None}
        resampling = replace(self.said.evaluation.resampling, scheme=Scheme.TEST_FILE)
        self.said = steps.with_settings(self.said, test_file=file, resampling=resampling)
        return {"test": _place(file), "test_samples": _place(file.samples)}


def _keeping(name: str, kept: KeptFigure, project: Project) -> str:
    now = replace(Snapshot.of(project), explore=project.explore)
    given = {"settings": _changed(kept.settings, now) or None, "zoom": kept.zoom}
    return call(
        f"{name} = {name}.keep",
        [kept.view],
        given if kept.view else {**given, "stored": kept.marks},
    )


def _result(name: str, method: str, arguments: list[Any], keywords: Keywords, shown: str) -> str:
    """The settings stay with the analysis, for its report."""
    chosen = call(f"analysis = analysis.with_{name}", arguments, keywords) + "\n"
    return f"{chosen if arguments or keywords else ''}{name} = analysis.{method}()\nprint({shown})"


def _plain(source: Source) -> Source:
    """Its file and its sheet, with nothing corrected."""
    return Source(source.path, samples=source.samples and Source(source.samples.path))


def _place(source: Source | None) -> PurePosixPath | None:
    return PurePosixPath(source.path) if source else None


def _changed(value: Any, base: Any) -> Any:
    """In plain values, the parts of a record that differ from `base`, or else from the defaults."""
    if isinstance(value, tuple):
        return [_changed(part, None) for part in value]
    if not is_dataclass(value):
        return to_plain(value)
    kind: type = type(value)
    found = {}
    for name in saved_fields(kind):
        usual = getattr(base, name) if type(base) is kind else defaults(kind).get(name, MISSING)
        if (its := getattr(value, name)) != usual:
            is_path = kind is Source and name == "path"
            found[name] = PurePosixPath(its) if is_path else _changed(its, usual)
    return found

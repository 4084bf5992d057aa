"""A Python script that reproduces a project's numbers, beside a folder with its data."""

import filecmp
import json
import textwrap
from collections.abc import Mapping
from dataclasses import MISSING, fields, is_dataclass, replace
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any

from mlstudio.core.evaluation.assessment import score_scale
from mlstudio.core.evaluation.recipe import Recipe
from mlstudio.core.evaluation.schemes import Rule, Scheme, Threshold
from mlstudio.core.features.selection import PICKED, Selection
from mlstudio.core.learners.catalogue import LEARNERS
from mlstudio.core.learners.learner import LearnerChoice, Task
from mlstudio.core.messages import InputError
from mlstudio.core.whole_file import whole_file
from mlstudio.project import evaluation_steps as steps
from mlstudio.project.clustering import ClusteringSettings
from mlstudio.project.data import DataSettings
from mlstudio.project.evaluation import EvaluationSettings
from mlstudio.project.file.archive import copy_data, libraries, refuse_overwriting
from mlstudio.project.file.plain import saved_fields, to_plain
from mlstudio.project.file.resolved import Resolved, ResolvedRoles
from mlstudio.project.prediction import PredictionSettings
from mlstudio.project.project import Project
from mlstudio.project.ranking import RankingSettings
from mlstudio.project.source import sources_in, with_sources
from mlstudio.readers.roles import Role, RoleChoices
from mlstudio.readers.source import Source

_WIDTH = 100
Keywords = dict[str, Any]


def write_script(
    project: Project, resolved: Resolved, path: Path, copies: Mapping[Source, Source] = {}
) -> None:
    """The data are taken from `copies`, where there are any."""
    refuse_overwriting(project, path)
    if resolved.roles is None:
        raise InputError("The data cannot be analysed as they are set up. See the Data dock.")
    project = _what_counts(project, resolved.roles)
    files = {file: copies.get(file, file) for file in sources_in(project)}
    places = {
        file: file.name
        if file.name not in [f.name for f in list(files)[:at]]
        else f"{at}/{file.name}"
        for at, file in enumerate(files)
    }
    folder = _data_folder(path, {places[file]: copy for file, copy in files.items()})
    placed = with_sources(project, lambda source: source.moved_to(Source(places[source.file])))
    with whole_file(path) as script:
        for file, copy in files.items():
            if not (target := folder / places[file]).exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                with whole_file(target) as stream:
                    copy_data(copy, stream)
        script.write(_text(placed, folder.name).encode())


def _data_folder(script: Path, files: Mapping[str, Source]) -> Path:
    """The first in which nothing would be replaced."""

    def is_free(folder: Path) -> bool:
        there = ((folder / place, file) for place, file in files.items())
        return not folder.is_file() and all(
            not its.exists() or (file.is_as_opened and filecmp.cmp(its, file.path, shallow=False))
            for its, file in there
        )

    names = (f"{script.stem} data{f' {number}' * (number > 1)}" for number in count(1))
    return next(filter(is_free, map(script.with_name, names)))


def _what_counts(project: Project, roles: ResolvedRoles) -> Project:
    """Without what shapes only pictures, and with the guessed outcome spelt out."""
    own, settings = project.data, project.evaluation
    outcome = next((name for name, role in roles.other_columns if role is Role.OUTCOME), None)
    if outcome:
        own = own.with_roles(outcome=outcome, positive=roles.positive)
    added = tuple(c for c in own.added if own.roles.mentions(c.name) or c.name == settings.entry)
    is_number = outcome and roles.positive is None
    entry = settings.entry or (project.model.regressor if is_number else project.model.classifier)
    threshold = settings.threshold
    if is_number or (
        threshold.rule is Rule.BY_HAND
        and threshold.scale not in ("", _scale(entry, settings, own.roles))
    ):
        threshold = Threshold()
    resampling, test_file, opened = settings.resampling, None, ()
    if resampling.scheme is Scheme.TEST_FILE and settings.test_is_open:
        test_file = settings.test_file
    elif resampling.scheme is Scheme.TEST_FILE:
        resampling = replace(resampling, scheme=Scheme.FOLDS)
    if settings.test_is_open:
        is_seen = any(mark.kind == "test-seen" for mark in steps.marks(project))
        opened = ((settings.test_set, "seen before" * is_seen),)  # type: ignore[assignment]
    changes = {"resampling": resampling, "test_file": test_file, "opened": opened}
    return Project(
        replace(own, added=added),
        clustering=replace(project.clustering, compared=None),
        ranking=RankingSettings(project.ranking.score, selection=project.ranking.selection),
        evaluation=replace(settings, entry=entry, threshold=threshold, **changes),  # type: ignore[arg-type]
        seed=project.seed,
        prediction=project.prediction,
    )


def _scale(entry: LearnerChoice | str, settings: EvaluationSettings, roles: RoleChoices) -> str:
    key = entry if isinstance(entry, str) else entry.key
    probabilities = not isinstance(entry, str) and (
        settings.calibrate or Recipe(entry).probabilities
    )
    return score_scale(key, probabilities, roles.outcome or "", roles.positive or "")


def _text(project: Project, folder: str) -> str:
    """Whatever has no keyword of its own stays in `rest`, and is passed as `settings`."""
    loading, said = _loading(project.data)
    model, rest = _model(project)
    has_outcome, entry = bool(project.data.roles.outcome), project.evaluation.entry
    screens = isinstance(entry, LearnerChoice) and entry.key in LEARNERS
    screens = screens and LEARNERS[entry.key].task is Task.ONE_CLASS  # type: ignore[union-attr]
    results = ["components = analysis.pca()", "print(components.variance_ratio[:5])", ""]
    if (clustering := project.clustering) != ClusteringSettings() or not has_outcome:
        call = "clusters = analysis.cluster()"
        if clustering == ClusteringSettings(clustering.method_key, clustering.fixed):
            fixed = {name: value for name, value in clustering.fixed if name in clustering.values}
            call = _call("clusters = analysis.cluster", [clustering.method_key], fixed)
            rest = replace(rest, clustering=ClusteringSettings())
        results += [call, "print(Counter(clusters))", ""]
    if project.ranking.score or project.ranking.selection:
        results += [_call("ranking = analysis.rank", [*filter(None, [project.ranking.score])], {})]
        results += ['print(ranking["feature"][:10])', ""]
    predicts = project.prediction.file and (has_outcome or screens)
    if has_outcome or predicts:
        results += [_call("model = analysis.with_model", model.pop(""), model)]
    if has_outcome:
        results += ["scores = model.evaluate()", "print(scores)", ""]
    if predicts and (new := project.prediction.file):
        given: Keywords = {}
        if _is_plain(new):
            given = {
                "samples": _place(new.samples),
                "any_scale": project.prediction.any_scale or None,
            }
            rest = replace(rest, prediction=PredictionSettings())
        results += [_call("predictions = model.predict", [_place(new)] * bool(given), given)]
        results += ["print(predictions)", ""]
    loading |= {
        "seed": project.seed,
        "settings": _changed(rest, Project(said, seed=rest.seed)) or None,
    }
    versions = textwrap.fill(", ".join(map(" ".join, libraries())) + ".", _WIDTH)
    lines = [
        f'"""An analysis exported from ML Studio. It was run with\n{versions}\n"""\n',
        *["from collections import Counter"] * any("Counter(" in line for line in results),
        "from pathlib import Path\n\nimport mlstudio\n",
        f"DATA = Path(__file__).parent / {_literal(folder)}\n",
        _call("analysis = mlstudio.load", [_place(project.data.source)], loading),
        "print(analysis)\n",
        *results,
    ]
    return "\n".join(lines)


def _loading(own: DataSettings) -> tuple[Keywords, DataSettings]:
    """The keywords of `load`, and the settings that they alone would give."""
    roles, source = own.roles, own.source
    ignored = tuple(pair for pair in roles.roles if pair[1] is Role.IGNORED)
    keywords = {
        "samples": _place(source.samples),
        "outcome": roles.outcome,
        "positive": roles.positive,
        "features": roles.only_features,
        "ignore": [name for name, _ in ignored] if ignored and ignored == roles.roles else None,
        "subject": roles.subject,
        "batch": roles.batch,
        "exclude": own.excluded.rows.tolist() or None,
        **_changed(own.preparation, None),
    }
    said = replace(roles, roles=ignored if keywords["ignore"] else (), numeric_outcome=None)
    plain = Source(source.path, samples=source.samples and Source(source.samples.path))
    return keywords, replace(own, source=plain, roles=said, added=())


def _model(project: Project) -> tuple[Keywords, Project]:
    """The keywords of `with_model`, with its first arguments under "", and what they leave."""
    settings, rule = project.evaluation, project.ranking.selection
    entry, threshold, resampling = settings.entry, settings.threshold, settings.resampling
    keywords: Keywords = {"": [], "marker": entry}
    if isinstance(entry, LearnerChoice):
        keywords = {"": [entry.key, *filter(None, [dict(entry.fixed)])]}
    if rule and rule.method != PICKED and rule == Selection(rule.method, rule.count):
        keywords["select"], rule = f"{rule.method}:{rule.count}", None
    keywords |= {"tune": settings.tune or None, "calibrate": settings.calibrate or None}
    if threshold.rule is Rule.BY_HAND:
        keywords["threshold"] = threshold.value
    elif threshold.is_preset:
        has_value = threshold.rule in (Rule.SENSITIVITY, Rule.SPECIFICITY)
        keywords["threshold"] = threshold.rule.value + f":{threshold.value}" * has_value
    left = EvaluationSettings(
        opened=tuple(mark for mark in settings.opened if mark[1]),
        threshold=Threshold(on_test=threshold.on_test),
        beta=settings.beta,
        prevalence=settings.prevalence,
    )
    if resampling.scheme is Scheme.FOLDS:
        keywords["folds"] = resampling.folds
        keywords["repeats"] = resampling.repeats if resampling.repeats > 1 else None
    elif not (file := settings.test_file):
        keywords |= {"folds": resampling.scheme.value, "open_test": bool(settings.opened) or None}
    elif _is_plain(file) and (file.samples or not project.data.source.samples):
        keywords |= {"test": _place(file), "test_samples": _place(file.samples)}
    else:
        keywords["open_test"], left = True, replace(left, resampling=resampling, test_file=file)
    return keywords, replace(project, evaluation=left, ranking=RankingSettings(selection=rule))


def _is_plain(source: Source) -> bool:
    """Whether its file and sheet say it all."""
    return source == Source(source.path, samples=source.samples and Source(source.samples.path))


def _place(source: Source | None) -> PurePosixPath | None:
    return PurePosixPath(source.path) if source else None


def _changed(value: Any, base: Any) -> Any:
    """In plain values, the parts of a record that differ from `base`, or else from the defaults."""
    if isinstance(value, tuple):
        return [_changed(part, None) for part in value]
    if not is_dataclass(value):
        return to_plain(value)
    kind: type = type(value)
    usual = (
        vars(base)
        if type(base) is kind
        else {
            f.name: f.default if f.default_factory is MISSING else f.default_factory()
            for f in fields(kind)
        }
    )
    parts = {name: getattr(value, name) for name in saved_fields(kind)}
    found = {name: _changed(its, usual[name]) for name, its in parts.items() if its != usual[name]}
    return (
        found | {"path": _place(value)} if isinstance(value, Source) and "path" in found else found
    )


def _call(start: str, arguments: list[Any], keywords: Keywords) -> str:
    parts = [("", value) for value in arguments]
    parts += [(f"{name}=", value) for name, value in keywords.items() if value is not None]
    return _enclosed(f"{start}(", parts, ")", 0)


def _enclosed(start: str, parts: list[tuple[str, Any]], end: str, depth: int) -> str:
    texts = [before + _literal(value, depth + 1) for before, value in parts]
    line, indent = start + ", ".join(texts) + end, "    " * (depth + 1)
    if "\n" not in line and len(line) < _WIDTH - 16 * depth:
        return line
    lines = [""]
    for text in texts:  # Long lists of names or rows fill their lines.
        if lines[-1] and (start != "[" or len(indent + lines[-1] + text) >= _WIDTH - 1):
            lines.append("")
        lines[-1] += f"{text}, "
    inside = "".join(f"{indent}{line.rstrip()}\n" for line in lines)
    return f"{start}\n{inside}{indent[4:]}{end}"


def _literal(value: Any, depth: int = 0) -> str:
    """Users' text reaches the script only through here, and so only inside quotes."""
    if isinstance(value, PurePosixPath):
        return f"DATA / {_literal(str(value))}"
    if isinstance(value, dict):
        return _enclosed("{", [(f"{_literal(k)}: ", v) for k, v in value.items()], "}", depth)
    if isinstance(value, list | tuple):
        return _enclosed("[", [("", part) for part in value], "]", depth)
    if isinstance(value, str) and value.isprintable():
        return json.dumps(value, ensure_ascii=False)
    return repr(to_plain(value))

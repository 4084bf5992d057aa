"""The settings that have been scored on the same samples, to compare and to return to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from mlstudio.analyses import evaluation_steps as steps
from mlstudio.analyses.step import Ask, Step
from mlstudio.core.evaluation.assessment import Assessment
from mlstudio.core.evaluation.picking import Picking, picking
from mlstudio.core.learners.catalogue import LEARNERS
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.core.messages import InputError, Notice
from mlstudio.core.notices import NoticeKind
from mlstudio.core.outcome import OUTCOME_KINDS, kind_for
from mlstudio.core.settings import Scope, taking
from mlstudio.project.data import DataSettings
from mlstudio.project.model import ModelSettings
from mlstudio.project.options import keywords_for
from mlstudio.project.project import Attempt, Project

MOST_KEPT = 100
_WORTH_A_NOTE = 3


@dataclass(frozen=True, eq=False)
class Scoreboard:
    projects: tuple[Project, ...]  # The current one last.
    found: tuple[Assessment, ...]
    titles: tuple[str, ...]
    picked: Picking | None


def attempt_of(project: Project) -> Attempt:
    """A learner is the same attempt whether it was compared or chosen in its dock."""
    entry = project.evaluation.entry
    if isinstance(entry, LearnerChoice) and entry.key in LEARNERS:
        project = steps.with_entry(project, entry, kind_for(LEARNERS[entry.key].task))
    own = project.fitted_part
    evaluation = replace(own.evaluation, resampling=project.evaluation.resampling)
    model = ModelSettings() if evaluation.entry else own.model
    return Attempt(replace(own.data, added=()), own.ranking, model, evaluation, own.seed)


def returned_to(project: Project, attempt: Attempt) -> Project:
    """Pictures, thresholds and the marks on a test set stay as they are."""
    then = replace(project, **vars(attempt))
    now = taking(project, then, Scope.FIT)
    now = replace(now, data=replace(now.data, added=project.data.added))
    return steps.with_settings(now, resampling=attempt.evaluation.resampling)


def _question(own: DataSettings) -> DataSettings:
    """Without what only changes the way that it is answered."""
    roles = replace(own.roles, only_features=None, roles=(), positive=None)
    usual = DataSettings(own.source)
    return replace(own, roles=roles, preparation=usual.preparation, measured=usual.measured)


def attempts(project: Project, more: Iterable[Attempt] = ()) -> tuple[Attempt, ...]:
    """The others on the same outcome and samples: saved with it, compared with it, or `more`."""
    own, rivals = attempt_of(project), project.evaluation.compared
    compared = [attempt_of(steps.with_settings(project, entry=entry)) for entry in rivals]
    every = dict.fromkeys([*project.tried, *more, *compared])
    alike = [a for a in every if a != own and _question(a.data) == _question(own.data)]
    return tuple(alike[-MOST_KEPT:])


def with_tried(project: Project, more: Iterable[Attempt]) -> Project:
    """What is being compared is in the project already."""
    kept = attempts(steps.with_settings(project, compared=()), more)
    return replace(project, tried=kept)


def count_worth_noting(project: Project, more: Iterable[Attempt]) -> int:
    """How many settings were tried, or 0 for few. An open test set has marks of its own."""
    count = len({steps.assessment(each) for each in projects_of(project, more)})
    return count if count >= _WORTH_A_NOTE and not project.evaluation.test_is_open else 0


def notices(project: Project, more: Iterable[Attempt]) -> list[Notice]:
    if not (count := count_worth_noting(project, more)):
        return []
    text = f"{count} settings have been tried on these samples. The best of them is partly luck."
    return [Notice(NoticeKind.TRIED_MANY, text)]


def projects_of(project: Project, more: Iterable[Attempt] = ()) -> list[Project]:
    """Choosing among them never sees a test set, even one that is open."""
    locked = steps.with_settings(project, opened=())
    return [*(returned_to(locked, each) for each in attempts(project, more)), locked]


def compare(projects: Sequence[Project], ask: Ask) -> Scoreboard:
    """Those that can no longer be scored are left out."""
    last, scored = steps.assessment(projects[-1]), {}
    own = ask(last)
    for project in projects:
        try:
            found = ask(step := steps.assessment(project))
        except InputError:
            continue
        if found.outcome == own.outcome:
            scored[step] = project, found
    scored[last] = scored.pop(last)
    kept, every = zip(*scored.values(), strict=True)
    picked = ask(Step(picking, steps.folds(projects[-1]), tuple(scored)))
    return Scoreboard(kept, every, _titles(kept, every), picked)


def _titles(projects: Sequence[Project], found: Sequence[Assessment]) -> tuple[str, ...]:
    """Each with the options in which they are not all alike."""
    options: list[dict[str, Any]] = []
    for project, its in zip(projects, found, strict=True):
        entry = project.entry_for(OUTCOME_KINDS[its.kind_key])
        usual = Project(DataSettings(project.data.source))
        options.append(keywords_for(project, usual, "load"))
        options[-1] |= keywords_for(project, usual, "with_model")
        options[-1] |= dict(entry.fixed) if isinstance(entry, LearnerChoice) else {}
        options[-1].pop("select", None)
    return tuple(
        ", ".join(
            [
                its.title + (f" on {its.selection}" if its.selection else ""),
                *(_worded(k, v) for k, v in own.items() if any(o.get(k) != v for o in options)),
            ]
        )
        for its, own in zip(found, options, strict=True)
    )


def _worded(name: str, value: Any) -> str:
    if isinstance(value, list | tuple):
        value = " + ".join(map(str, value)) if len(value) < 4 else f"{len(value):,} columns"
    name = name.replace("_", " ")
    if value is True:
        return name
    return f"{name} {value:.3g}" if type(value) is float else f"{name} {value}"

"""A lesson file: steps of text, each with changes to the settings under a project file's names."""

import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mlstudio.core.messages import InputError
from mlstudio.project.files import with_sources
from mlstudio.project.plain import Misfit, from_plain
from mlstudio.project.project import Project
from mlstudio.readers.source import Source
from mlstudio.resource_files import RESOURCES

_MOST_BYTES, _MOST_STEPS, _MOST_LETTERS = 200_000, 100, 600
SIDE_PICTURES = ("Evidence", "Workings", "Errors", "Agreement", "Components", "Calls")
_DEFAULT = "default"  # TOML has no null.
# Lessons teach the textbook's method and decision, and their texts quote the results.
_TEXTBOOK = {
    "model": {"classifier": {"key": "logistic"}, "picture": "boundary"},
    "evaluation": {"threshold": {"rule": "own"}},
}
Plain = dict[str, Any]


@dataclass(frozen=True)
class LessonStep:
    text: str
    task: str  # What to try.
    docks: tuple[str, ...]
    project: Project
    hidden: tuple[str, ...]  # Side pictures, while presenting.


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: tuple[LessonStep, ...]
    thumbnail: int  # The position of the step that pictures it.


@dataclass(frozen=True)
class _Head:
    title: str
    about: str = ""
    thumbnail: int = 1


def read_lesson(path: Path, docks: Collection[str]) -> Lesson:
    """Every step is checked now, so that a slip shows before the class and not during it."""
    if Source.of(path).stamp[0] > _MOST_BYTES:
        raise InputError(f"“{path.name}” is too large for a lesson: the limit is 200 kB.")
    try:
        return _lesson(tomllib.loads(path.read_text("utf-8-sig")), path.parent, docks)
    except UnicodeDecodeError:
        problem = "Save it as plain text in UTF-8."
    except tomllib.TOMLDecodeError as error:
        problem = f'{error}. Each line is name = value, with text in straight quotes: "…".'
    except RecursionError:
        problem = "Its settings are nested too deeply."
    except OSError as error:
        problem = f"{error.strerror}."
    except InputError as error:
        problem = str(error)
    raise InputError(f"The lesson “{path.name}” cannot be opened. {problem}")


def _lesson(plain: Plain, folder: Path, docks: Collection[str]) -> Lesson:
    written = plain.pop("step", None)
    if not (written and isinstance(written, list) and all(isinstance(s, dict) for s in written)):
        raise InputError("It has no steps. Begin each with a line that says [[step]].")
    if len(written) > _MOST_STEPS:
        raise InputError(f"It has {len(written):,} steps, and the limit is {_MOST_STEPS}.")
    head, settings, steps = from_plain(_Head, plain), Plain(), list[LessonStep]()
    for number, step in enumerate(written, 1):
        try:
            text, task = _text(step, "text"), _text(step, "try")
            shown = _among(step, "dock", steps[-1].docks if steps else "Explore", docks)
            hidden = _among(step, "hide", steps[-1].hidden if steps else (), SIDE_PICTURES)
            settings = _changed(_starting_point(step, settings), step)
            if not text:
                raise InputError('“text” is missing. Add a line such as text = "Look at this."')
            steps.append(LessonStep(text, task, shown, _project(settings, folder), hidden))
        except InputError as error:
            problem = error.problem if isinstance(error, Misfit) and not error.place else error
            raise InputError(f"Step {number}: {problem}") from None
    return Lesson(head.title, tuple(steps), head.thumbnail - 1)


def _text(step: Plain, name: str) -> str:
    if not isinstance(text := step.pop(name, ""), str):
        raise Misfit(name, "this should be text, in quotes.")
    if len(text) > _MOST_LETTERS:
        raise Misfit(name, f"the limit is {_MOST_LETTERS} characters. Make two steps of it.")
    return text


def _among(step: Plain, key: str, usual: object, known: Collection[str]) -> tuple[str, ...]:
    by_name, named = {title.lower(): title for title in known}, step.pop(key, usual)
    names = named if isinstance(named, list | tuple) and (named or key == "hide") else [named]
    if unknown := [name for name in names if str(name).lower() not in by_name]:
        raise Misfit(key, f"there is no {ascii(unknown[0])[:60]}. Choose from {', '.join(known)}.")
    return tuple(by_name[str(name).lower()] for name in names)


def _starting_point(step: Plain, before: Plain) -> Plain:
    """A step that names a file starts from the defaults; any other, from the step before."""
    if file := _text(step, "file"):
        sheet = _text(step, "samples")
        source = {"path": file, "samples": {"path": sheet} if sheet else None}
        return {"data": {"source": source}, **_TEXTBOOK}
    if not before:
        raise InputError('“file” is missing. Name the data, as in file = "iris.csv".')
    return before


def _changed(before: Plain, changes: Plain) -> Plain:
    """Naming a learner's `key` drops the values that were fixed for the one before."""
    after = {} if "key" in changes else dict(before)
    for name, value in changes.items():
        if value == _DEFAULT:
            after.pop(name, None)
        elif isinstance(value, dict):
            old = after.get(name)
            after[name] = _changed(old if isinstance(old, dict) else {}, value)
        else:
            after[name] = value
    return after


def _as_saved(value: Any, name: str = "") -> Any:
    """A project file holds the `fixed` parameters as pairs, which are awkward to type."""
    if isinstance(value, list):
        return list(map(_as_saved, value))
    if not isinstance(value, dict):
        return value
    if name == "fixed":
        return [list(pair) for pair in sorted(value.items())]
    return {key: _as_saved(inner, key) for key, inner in value.items()}


def _project(settings: Plain, folder: Path) -> Project:
    def found(source: Source) -> Source:
        for place in (folder, RESOURCES / "examples", RESOURCES / "lessons"):
            if (place / source.path).is_file():
                return source.moved_to(Source.of(place / source.path))
        raise InputError(f"“{source.path}” is neither beside the lesson nor one of the examples.")

    return with_sources(from_plain(Project, _as_saved(settings)), found)

"""Bringing a project file's JSON up to today's format, once, before anything is checked.

A migration writes out each default that the old format had, so a later default cannot change it.
"""

from collections.abc import Callable, Iterator
from typing import Any

Plain = dict[str, Any]
_DEFAULTS_OF_1: Plain = {
    "data": {
        "source": {"name_groups": False},
        "preparation": {
            "most_missing": 100,
            "least_count": None,
            "undetected": "missing",
            "transform": "none",
            "normalise": "none",
            "impute": "median",
            "scale": "z",
        },
        "roles": {"covariates": [], "keep_controls": True},
        "references": {"otherwise": "first"},
    },
    "model": {"classifier": {"key": "logistic"}, "regressor": {"key": "ridge"}},
    "evaluation": {
        "resampling": {"scheme": "folds", "folds": 5, "repeats": 1},
        "threshold": {"rule": "own"},
    },
    "ranking": {
        "search": {"method": "forward", "count": 10},
        "moderated": False,
        "interaction": "",
    },
    "seed": 1,
    "shown": ["model", "ranking", "components", "clusters", "heat-map"],
}


def _from_1(plain: Plain) -> None:
    _write_out(plain.get("settings"), _DEFAULTS_OF_1)
    for part in _records(plain):
        # It picked one learner, as it still does if it is given values. Otherwise it is a blend.
        if part.get("key") == "auto" and not part.get("fixed"):
            part["key"] = "best"
            for each in _records(plain):
                if each.get("rule") == "by-hand" and str(each.get("scale")).startswith("auto "):
                    each["scale"] = "best" + each["scale"].removeprefix("auto")
    for fixed in _values_of("mlp", plain):
        # Auto was written as null, and no value meant 200.
        if ["epochs", None] in fixed:
            fixed.remove(["epochs", None])
        elif not any(isinstance(pair, list) and pair[:1] == ["epochs"] for pair in fixed):
            fixed.append(["epochs", 200])
            fixed.sort(key=str)
    for learner in ("forest", "forest-regression", "boosting"):
        for key, name in ((learner, ""), ("best", f"{learner}."), ("auto", f"{learner}.")):
            for fixed in _values_of(key, plain):
                fixed[:] = sorted([*fixed, [f"{name}grower", "scikit-learn"]], key=str)
    for fixed in _values_of("hmm", plain):
        fixed[:] = sorted([*fixed, ["stretches", False]], key=str)


_MIGRATIONS: tuple[Callable[[Plain], None], ...] = (_from_1,)
VERSION = len(_MIGRATIONS) + 1


def migrate(plain: Plain, version: int) -> None:
    """In place. The file may be damaged, so no step relies on what it holds."""
    for step in _MIGRATIONS[max(version, 1) - 1 :]:
        step(plain)


def _write_out(settings: object, defaults: Plain) -> None:
    if isinstance(settings, dict):
        for name, default in defaults.items():
            if isinstance(default, dict):
                _write_out(settings.setdefault(name, {}), default)
            else:
                settings.setdefault(name, default)


def _values_of(learner: str, plain: object) -> Iterator[list[Any]]:
    """Wherever that learner is chosen: the values that were fixed."""
    for part in _records(plain):
        if part.get("key") == learner and isinstance(part.setdefault("fixed", []), list):
            yield part["fixed"]


def _records(plain: object) -> Iterator[Plain]:
    waiting = [plain]
    while waiting:
        if isinstance(part := waiting.pop(), list):
            waiting += part
        elif isinstance(part, dict):
            waiting += part.values()
            yield part

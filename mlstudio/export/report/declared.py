"""Declared methods and their parameters, in words."""

from collections.abc import Mapping, Sequence

from mlstudio.core.learners.catalogue import LEARNERS, values_of
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.core.parameters import Choice, Parameter, Value

_PROPER = ("Bayes", "Euclid", "Fisher", "Gauss", "Gini", "Kruskal", "Manhattan", "Markov", "Ward")
_INNER_BRACKETS = str.maketrans("()", "[]")


def joined(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def within_sentence(title: str) -> str:
    """Lower case, but for names and abbreviations."""
    is_ordinary = title.split()[0][1:].islower() and not title.startswith(_PROPER)
    return title[0].lower() + title[1:] if is_ordinary else title


def value_words(parameter: Parameter, value: Value) -> str:
    if value in (None, "auto"):
        return parameter.automatic or "set automatically from the data"
    if isinstance(parameter, Choice):
        return within_sentence(dict(parameter.options)[str(value)])
    return ("no", "yes")[value] if isinstance(value, bool) else f"{value:g}"


def settings_words(parameters: Sequence[Parameter], values: Mapping[str, Value]) -> str:
    """In brackets, after a space; nothing if there are none."""
    words = (f"{within_sentence(p.title)}: {value_words(p, values[p.name])}" for p in parameters)
    return f" ({'; '.join(words).translate(_INNER_BRACKETS)})" if parameters else ""


def tuned_parameters(choice: LearnerChoice) -> list[Parameter]:
    values, fixed = values_of(choice), dict(choice.fixed)
    every = LEARNERS[choice.key].parameters
    return [p for p in every if p.grid and p.name not in fixed and p.applies(values)]


def learner_words(choice: LearnerChoice, *, tuned: bool, class_count: int) -> str:
    """With every value that applied, but for those that tuning chose."""
    learner, values = LEARNERS[choice.key], values_of(choice)
    unsaid = {p.name for p in tuned_parameters(choice) if tuned}
    unsaid |= {"multiclass"} if class_count < 3 else set()
    unsaid |= set() if class_count else {"normal"}  # With no outcome, all samples are.
    said = [p for p in learner.parameters if p.applies(values) and p.name not in unsaid]
    return f"the {within_sentence(learner.title)} algorithm{settings_words(said, values)}"


def grid_words(parameter: Parameter) -> str:
    values = ", ".join(value_words(parameter, value) for value in parameter.grid)
    unit = " times the automatic value" * parameter.relative_grid
    return f"{within_sentence(parameter.title)} ({values}{unit})"

"""Declared methods and their parameters, in words."""

from collections.abc import Mapping, Sequence

from mlstudio.core.evaluation.held_out import Automatic
from mlstudio.core.learners.catalogue import LEARNERS, tunable, values_of
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.core.parameters import Choice, Parameter, Value

_PROPER = (
    "Bayes",
    "Cox",
    "Euclid",
    "Fisher",
    "Gauss",
    "Gini",
    "Kruskal",
    "Manhattan",
    "Markov",
    "Ward",
)
_INNER_BRACKETS = str.maketrans("()", "[]")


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


def _taken_words(parameter: Parameter, taken: Sequence[Value]) -> str:
    """What a value left on auto came to in the folds, and by what rule."""
    if isinstance(parameter, Choice):
        return " or ".join(value_words(parameter, value) for value in taken)
    ends = (value_words(parameter, float(f"{value:.3g}")) for value in (taken[0], taken[-1]))
    span, rule = " to ".join(dict.fromkeys(ends)), value_words(parameter, None)
    return span if rule.startswith(f"{span},") else f"{span}, from the rule “{rule}”"


def settings_words(
    parameters: Sequence[Parameter], values: Mapping[str, Value], automatic: Automatic = ()
) -> str:
    """In brackets, after a space; nothing if there are none."""
    taken = dict(automatic)
    words = (
        f"{within_sentence(p.title)}: "
        + (_taken_words(p, taken[p.name]) if p.name in taken else value_words(p, values[p.name]))
        for p in parameters
    )
    return f" ({'; '.join(words).translate(_INNER_BRACKETS)})" if parameters else ""


def learner_words(
    choice: LearnerChoice, *, tuned: bool, class_count: int, automatic: Automatic = ()
) -> str:
    """With every value that applied, but for those that tuning chose."""
    learner, values = LEARNERS[choice.key], dict(values_of(choice))
    values |= {name: taken[0] for name, taken in automatic if len(taken) == 1}
    unsaid = {p.name for p in tunable(choice) if tuned}
    unsaid |= {"multiclass"} if class_count < 3 else set()
    unsaid |= set() if class_count else {"normal"}  # With no outcome, all samples are.
    said = [p for p in learner.parameters if p.applies(values) and p.name not in unsaid]
    title = within_sentence(learner.title)
    named = title if title.endswith("’s model") else f"the {title} algorithm"
    return f"{named}{settings_words(said, values, automatic)}"


def grid_words(parameter: Parameter) -> str:
    values = ", ".join(value_words(parameter, value) for value in parameter.grid)
    unit = " times the automatic value" if parameter.relative_grid else ""
    return f"{within_sentence(parameter.title)} ({values}{unit})"

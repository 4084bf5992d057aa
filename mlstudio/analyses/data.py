"""The steps from a file to prepared samples."""

from dataclasses import replace
from typing import Any

from mlstudio.analyses.source import loaded
from mlstudio.analyses.step import Ask, Step
from mlstudio.core.dataset import Dataset
from mlstudio.core.measurement import Measurement
from mlstudio.core.messages import Notice
from mlstudio.core.preparation.overview import (
    Measured,
    Prepared,
    measure_all,
    offers,
    prepare_all,
    usual_steps,
)
from mlstudio.core.preparation.unbatching import Values, removal, without_batches
from mlstudio.project.data import DataSettings
from mlstudio.readers.loaded import Loaded
from mlstudio.study import samples
from mlstudio.study.added import with_columns
from mlstudio.study.assignment import assign_roles
from mlstudio.study.description import Description, describe
from mlstudio.study.editing.applying import with_rules, with_rules_of
from mlstudio.study.editing.feature_names import feature_names, load_upright
from mlstudio.study.editing.keeping import among_kept, kept, kept_like
from mlstudio.study.editing.lineage import roles_with_formulas
from mlstudio.study.editing.suspects import Suspect, suspects
from mlstudio.study.roles import Roles
from mlstudio.study.samples import RowSet


def _unedited(data: DataSettings) -> Step[Loaded]:
    """The file, followed by the kept clusters and named selections."""
    read = loaded(data.source)
    return Step(with_columns, read, data.added) if data.added else read


def feature_sheet(data: DataSettings) -> Step[Loaded]:
    """The table with a row per feature: another file, or the matrix as it lies in its own."""
    return Step(load_upright, data.rules.feature_file or data.source.alone())


def edited(data: DataSettings) -> Step[Loaded]:
    """Every sample of the file, after the rules on cells and columns."""
    if not (rules := data.rules.of_all_samples()):
        return _unedited(data)
    named, file = None, (rules.feature_file or data.source).name
    if rules.feature_names or rules.feature_file:
        sheets = loaded(data.source), feature_sheet(data)
        named = Step(feature_names, *sheets, rules.feature_names, file)
    return Step(with_rules, _unedited(data), rules, named)


def table(data: DataSettings) -> Step[Loaded]:
    """The samples that the rules keep. Row ids are positions in this table."""
    if not (data.rules.keep or data.rules.compare):
        return edited(data)
    return Step(kept, edited(data), data.rules, data.roles.outcome if data.rules.compare else None)


def alike(second: Step[Loaded], data: DataSettings, only_marks: bool = False) -> Step[Loaded]:
    """A test file or new samples, after the same rules."""
    data = data.without_idle_columns()
    if rules := data.rules.of_all_samples():
        second = Step(with_rules_of, second, rules, _unedited(data), edited(data))
    if data.rules.keep or data.rules.compare:
        second = Step(kept_like, second, table(data), only_marks)
    return second


def _excluded(data: DataSettings) -> RowSet | Step[RowSet]:
    if data.excluded and (data.rules.keep or data.rules.compare):
        return Step(among_kept, table(data), data.excluded)
    return data.excluded


def left_out(data: DataSettings, ask: Ask) -> RowSet:
    """The rows of the table that no analysis sees."""
    return among_kept(ask(table(data)), data.excluded).plus(ask(roles(data)).left_out)


def _assigned(data: DataSettings) -> Step[Roles]:
    """The guesses see the whole table, so excluding samples does not redo them."""
    choices, rules = data.roles, data.rules
    if rules.compare and choices.outcome != "":
        choices = replace(choices, positive=choices.positive or rules.compare[0])
    found = Step(roles_with_formulas if rules.derived else assign_roles, table(data), choices)
    if choices.only_features and data.preparation.may_use_references:
        return Step(samples.with_references, table(data), found, choices, data.measured)
    return found


def roles(data: DataSettings) -> Step[Roles]:
    if not data.excluded:
        return _assigned(data)
    return Step(samples.without_empty_classes, table(data), _assigned(data), _excluded(data))


def file_notices(data: DataSettings) -> Step[tuple[Notice, ...]]:
    return Step(samples.of_the_file, table(data), _assigned(data), _excluded(data))


def suspect_values(data: DataSettings) -> Step[tuple[Suspect, ...]]:
    return Step(suspects, table(data), _assigned(data))


def dataset(data: DataSettings) -> Step[Dataset]:
    data = data.without_idle_columns()
    built = Step(samples.build_dataset, table(data), roles(data), _excluded(data))
    return Step(samples.measured_as, built, _measurement(data), table(data), _assigned(data))


def described(data: DataSettings) -> Step[Description]:
    return Step(describe, table(data), roles(data), _excluded(data), _measurement(data))


def _measurement(data: DataSettings) -> Step[Measurement]:
    return Step(samples.measurement_in, table(data), _assigned(data), data.measured)


def _dataset_for_any_positive(data: DataSettings) -> Step[Dataset]:
    return dataset(data.with_roles(positive=None))


def prepared(data: DataSettings) -> Step[Prepared]:
    return Step(prepare_all, data.preparation, _dataset_for_any_positive(data))


def brought(data: DataSettings) -> Step[tuple[Notice, ...]]:
    """What the kind of measurement has brought."""
    return Step(usual_steps, data.preparation.before_filling(), _dataset_for_any_positive(data))


def suited_options(data: DataSettings) -> Step[dict[str, tuple[tuple[Any, str], ...]]]:
    """The preparation steps that suit these data, with their options."""
    return Step(offers, data.preparation, dataset(data))


def measured(data: DataSettings) -> Step[Measured]:
    """The numeric features, filtered and transformed but neither filled in nor scaled."""
    return Step(measure_all, data.preparation.before_filling(), _dataset_for_any_positive(data))


def pictured(data: DataSettings) -> Step[Prepared]:
    """For pictures alone, since it may have used the outcome."""
    return _for_pictures(prepared(data), data)


def pictured_values(data: DataSettings) -> Step[Measured]:
    return _for_pictures(measured(data), data)


def batch_removal(data: DataSettings) -> Step[tuple[Notice, ...]]:
    """What a picture without batches has to say. Empty where there are none."""
    return Step(removal, _dataset_for_any_positive(data))


def _for_pictures(values: Step[Values], data: DataSettings) -> Step[Values]:
    if not data.without_batches:
        return values
    return Step(without_batches, values, _dataset_for_any_positive(data))

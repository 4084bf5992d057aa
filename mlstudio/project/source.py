"""The steps that read the user's files."""

from dataclasses import replace

from mlstudio.project.step import Step
from mlstudio.readers.groups import Naming, naming
from mlstudio.readers.loaded import Loaded
from mlstudio.readers.source import Source, load


def loaded(source: Source) -> Step[Loaded]:
    return Step(load, source)


def loaded_like(second: Source, first: Source) -> Step[Loaded]:
    """A test set or new samples, read as the first file was wherever they leave a doubt."""
    groups = second.groups
    if not groups and not second.samples and first.groups and first.groups.part:
        groups = first.groups
    return Step(load, replace(second, cells=first.cells, groups=groups), loaded(first))


def name_parts(source: Source) -> Step[Naming]:
    return Step(naming, loaded(source))

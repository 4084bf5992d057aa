"""The step that reads the user's file."""

from mlstudio.project.step import Step
from mlstudio.readers.loaded import Loaded
from mlstudio.readers.source import Source, load


def loaded(source: Source) -> Step[Loaded]:
    return Step(load, source)

"""The data sets that come with ML Studio."""

import tomllib
from dataclasses import dataclass, replace

from mlstudio.project.project import Project
from mlstudio.readers.source import Source
from mlstudio.resource_files import RESOURCES

_FOLDER = RESOURCES / "examples"


@dataclass(frozen=True)
class Example:
    title: str
    file: str
    dock: str
    about: str
    credit: str
    link: str = ""  # To the original, which its licence asks for.
    samples: str = ""
    negatives: str = ""
    new_samples: str = ""  # To predict.
    learner: str = ""  # In place of the default one, where the example is about it.

    @property
    def source(self) -> Source:
        source = Source.of(_FOLDER / self.file, _FOLDER / self.samples if self.samples else None)
        return source.against(_FOLDER / self.negatives if self.negatives else None)

    def set_up(self, project: Project) -> Project:
        if not self.learner:
            return project
        which = "regressor" if self.dock == "Regress" else "classifier"
        return replace(project, model=project.model.switched(which, self.learner))


def new_samples_for(source: Source) -> Source | None:
    """The samples to predict that come with this example, if it is one and has any."""
    for example in examples():
        if example.new_samples and example.source.path == source.path:
            return Source.of(_FOLDER / example.new_samples)
    return None


def examples() -> list[Example]:
    with (_FOLDER / "examples.toml").open("rb") as file:
        return [Example(**entry) for entry in tomllib.load(file)["example"]]

"""The data sets that come with ML Studio."""

import tomllib
from dataclasses import dataclass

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
    samples: str = ""
    negatives: str = ""

    @property
    def source(self) -> Source:
        source = Source.of(_FOLDER / self.file, _FOLDER / self.samples if self.samples else None)
        return source.against(_FOLDER / self.negatives if self.negatives else None)


def examples() -> list[Example]:
    with (_FOLDER / "examples.toml").open("rb") as file:
        return [Example(**entry) for entry in tomllib.load(file)["example"]]

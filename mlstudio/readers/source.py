"""Which file to read and how."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from mlstudio.core.messages import InputError, Notice
from mlstudio.core.table import Kind
from mlstudio.readers.groups import Groups, with_groups
from mlstudio.readers.join import NoMatch, join
from mlstudio.readers.layout.parts import Corrections
from mlstudio.readers.loaded import Loaded


@dataclass(frozen=True)
class CellChoices:
    """What the user said about the cells of some columns, by name."""

    as_written: tuple[str, ...] = ()  # NA and -999 are values.
    unmerged: tuple[str, ...] = ()  # Labels that differ in case or spaces are different.
    as_missing: tuple[str, ...] = ()  # NA is missing even where it looks like a class.
    kinds: tuple[tuple[str, Kind], ...] = ()


@dataclass(frozen=True)
class Source:
    path: str
    # Size and time of the last change, so that a changed file is a new key.
    stamp: tuple[int, int] = (0, 0)
    samples: "Source | None" = None  # A sample sheet or label file to join.
    corrections: Corrections = field(default_factory=Corrections)
    cells: CellChoices = field(default_factory=CellChoices)
    groups: Groups | None = None
    aliases: tuple[tuple[str, str], ...] = ()  # (sample, its name in the sheet), as confirmed.

    @classmethod
    def of(cls, path: str | Path, samples: str | Path | None = None) -> "Source":
        file = Path(path).absolute()
        try:
            status = file.stat()
        except OSError as error:
            raise InputError(
                f"“{file}” cannot be opened: {error.strerror}. Check its name and folder."
            ) from error
        if not file.is_file():
            raise InputError(f"“{file}” is not a file. Choose a table, such as a CSV file.")
        sheet = cls.of(samples) if samples else None
        return cls(str(file), (status.st_size, status.st_mtime_ns), sheet)

    @property
    def name(self) -> str:
        return Path(self.path).name

    def renewed(self) -> "Source":
        """The same choices, for the files as they are now."""
        sheet = self.samples.renewed() if self.samples else None
        return replace(self, stamp=Source.of(self.path).stamp, samples=sheet)

    def alone(self) -> "Source":
        """Without the sample sheet and the groups."""
        return replace(self, samples=None, groups=None, aliases=())

    def corrected(self, **parts: object) -> "Source":
        return replace(self, corrections=replace(self.corrections, **parts))  # type: ignore[arg-type]


def load(source: Source, like: Loaded | None = None) -> Loaded:
    """Read a source. Where a second file leaves a doubt, it is read `like` the first."""
    from mlstudio.readers.reading import read  # It imports polars, which the window must not.

    loaded = read(source, like)
    if source.samples:
        sheet = read(replace(source.samples, cells=source.cells), like, as_sheet=True)
        try:
            loaded = join(loaded, sheet, source.samples.name, dict(source.aliases))
        except NoMatch as no_match:
            if source.corrections.turned is not None or loaded.layout is None:
                raise
            # A sheet that describes the columns shows that they are the samples.
            try:
                other_way = read(source.corrected(turned=not loaded.turned), like)
                loaded = join(other_way, sheet, source.samples.name, dict(source.aliases))
            except InputError:
                raise no_match from None
    if source.groups:
        return with_groups(loaded, source.groups)
    if loaded.turned and not loaded.descriptive:
        text = "Nothing says yet which group each sample is in."
        return replace(loaded, notices=(Notice("no-groups", text), *loaded.notices))
    return loaded

"""The steps that read the user's files."""

from dataclasses import replace

from mlstudio.analyses.step import Step
from mlstudio.core.sequences.folding import FoldDrawing, draw_fold
from mlstudio.readers.groups import Naming, naming
from mlstudio.readers.loaded import Loaded
from mlstudio.readers.preview import Preview, preview
from mlstudio.readers.source import Source, load


def loaded(source: Source) -> Step[Loaded]:
    return Step(load, source)


def loaded_like(second: Source, first: Source) -> Step[Loaded]:
    """A test set or new samples, read as the first file was wherever they leave a doubt."""
    groups = second.groups
    if not groups and not second.samples and first.groups and first.groups.part:
        groups = first.groups
    alike = replace(second, cells=first.cells, groups=groups, sequences=first.sequences)
    return Step(load, alike, loaded(first))


def previewed(source: Source) -> Step[Preview]:
    return Step(preview, source)


def name_parts(source: Source) -> Step[Naming]:
    return Step(naming, loaded(source))


def fold_drawing(sequence: str) -> Step[FoldDrawing]:
    return Step(draw_fold, sequence)


def has_same_samples(before: Loaded, after: Loaded) -> bool:
    """Whether choices that were made of one table’s rows and columns hold for the other."""
    is_alike = before.layout == after.layout and before.table.row_count == after.table.row_count
    return is_alike and set(before.table.names) - {before.guessed_groups} <= set(after.table.names)

"""The script, beside a folder with its data."""

import filecmp
from base64 import b64encode
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from mlstudio.core.messages import InputError
from mlstudio.core.whole_file import whole_file
from mlstudio.export.script.literals import file_of_figure
from mlstudio.export.script.text import script_text, what_counts
from mlstudio.project.files import original_of, refuse_overwriting, sources_in, with_sources
from mlstudio.project.project import Project
from mlstudio.readers.source import Source
from mlstudio.storage.archive import copy_data
from mlstudio.storage.resolved import Resolved
from mlstudio.storage.used_part import is_workbook_file, used_sheet


def write_script(
    project: Project, resolved: Resolved, path: Path, copies: Mapping[Source, Source] = {}
) -> None:
    """The data are taken from `copies`, where there are any."""
    refuse_overwriting(project, path)
    if resolved.roles is None:
        raise InputError("The data cannot be analysed as they are set up. See the Data dock.")
    project = what_counts(project, resolved.roles)
    places: dict[Source, str] = {}
    files: dict[str, Source] = {}
    for number, file in enumerate(sources_in(project), 1):
        held, name = file.moved_to(copies.get(file, file)), file.name
        if is_workbook_file(held):  # Its sheet is written as xlsx, whatever it was.
            name = Path(name.removesuffix(".gz")).with_suffix(".xlsx").name
        is_taken = name.casefold() in map(str.casefold, files)  # As on Windows and macOS.
        places[file] = f"{number}/{name}" if is_taken else name
        files[places[file]] = held
    folder = _data_folder(path, files)
    placed = with_sources(project, lambda source: source.moved_to(Source(places[source.file])))
    with whole_file(path) as script:
        for place, file in files.items():
            if not (target := folder / place).exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                with whole_file(target, [file.path]) as stream:
                    copy_data(file, stream)
        for kept in (each for each in project.kept if each.marks):
            with whole_file(folder / file_of_figure(kept.marks)) as stream:
                stream.write(b64encode(kept.marks))
        script.write(script_text(placed, folder.name).encode())


def _data_folder(script: Path, files: Mapping[str, Source]) -> Path:
    """The first in which nothing would be replaced."""

    def is_free(folder: Path) -> bool:
        there = ((folder / place, file) for place, file in files.items())
        return not folder.is_file() and all(
            not its.exists() or (file.is_as_opened and _is_copy(its, file)) for its, file in there
        )

    names = (f"{script.stem} data{f' {number}' if number > 1 else ''}" for number in count(1))
    return next(filter(is_free, map(script.with_name, names)))


def _is_copy(there: Path, file: Source) -> bool:
    if is_workbook_file(file):
        return there.is_file() and there.read_bytes() == used_sheet(file)
    if file.is_folder:
        return there.is_file() and original_of(Source.of(there)) == original_of(file)
    return filecmp.cmp(there, file.path, shallow=False)

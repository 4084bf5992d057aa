"""Readable names for features that go by codes, where the user's own file has them."""

import re
from contextlib import suppress

from mlstudio.analyses.source import loaded
from mlstudio.analyses.step import Step
from mlstudio.core.messages import InputError
from mlstudio.project.data import DataSettings
from mlstudio.readers.loaded import Loaded
from mlstudio.readers.preview import preview
from mlstudio.readers.source import Source
from mlstudio.study.editing.feature_names import annotation_titles, feature_names, load_upright
from mlstudio.study.editing.rules import TableRules

_MOST_CELLS, _MOST_SHEETS = 2_000_000, 4  # The file is read again for each.
_CODE, _WORD = re.compile(r"\S*\d\S*"), re.compile(r"[^\W\d_]{3}")


def with_names(source: Source) -> Step[DataSettings]:
    """What the window starts with. Commands keep the file's names, on which scripts rely."""
    return Step(_with_names, source, loaded(source))


def _with_names(source: Source, read: Loaded) -> DataSettings:
    table = read.table
    codes = [name for name in table.names if _CODE.fullmatch(name)]
    if len(codes) < 0.8 * (len(table.names) - len(table.levels)) or table.values.size > _MOST_CELLS:
        return DataSettings(source)
    has_notes = (
        read.turned and read.layout and (read.layout.values or read.layout.annotation_columns > 1)
    )
    places: list[Source | None] = [None] if has_notes else []
    if read.sheet:
        others = [sheet for sheet in preview(source.file).sheets if sheet != read.sheet]
        places += [source.file.corrected(sheet=sheet) for sheet in others[:_MOST_SHEETS]]
    for place in places:
        with suppress(InputError):
            sheet = load_upright(place or source.alone())
            title = annotation_titles(read, sheet)[0][0]
            names = feature_names(read, sheet, title, "").names.items()
            # A name that several features share has their code beside it.
            readable = sum(bool(_WORD.search(new)) and old not in new for old, new in names)
            if 2 * readable > len(codes):
                return DataSettings(
                    source, rules=TableRules(feature_file=place, feature_names=title)
                )
    return DataSettings(source)

"""Groups without a sample sheet: taken from part of the samples' names, or typed in."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from mlstudio.core.messages import Notice, counted, listed
from mlstudio.core.notices import NoticeKind
from mlstudio.core.settings import check_among
from mlstudio.core.table import Kind, Role
from mlstudio.readers.layout.parts import LONG
from mlstudio.readers.lexicon import LABEL_NAME, Hint, hint_of
from mlstudio.readers.loaded import Loaded, text_column
from mlstudio.readers.spelling import stem

# How a name is cut into parts: at punctuation, or also where letters meet digits.
_CUTS = {"words": re.compile(r"[^\W_]+\+?"), "runs": re.compile(r"\d+|[^\W\d_]+\+?")}
_MOST_PARTS, _MOST_NAMED = 8, 5000


@dataclass(frozen=True)
class NamePart:
    cut: str
    start: int | None
    stop: int | None

    def check(self) -> None:
        check_among("cut", self.cut, _CUTS)

    def of(self, name: str) -> str:
        parts = list(_CUTS[self.cut].finditer(name))[self.start : self.stop]
        return name[parts[0].start() : parts[-1].end()] if parts else ""


@dataclass(frozen=True)
class Groups:
    column: str = "Group"
    part: NamePart | None = None
    typed: tuple[tuple[str, str], ...] = ()  # (sample, group). These win over the part.

    def of(self, names: Sequence[str]) -> list[str]:
        """Each sample's group; empty where it has none."""
        typed = dict(self.typed)
        return [typed.get(name, self.part.of(name) if self.part else "") for name in names]


@dataclass(frozen=True)
class Naming:
    """What a user chooses groups from."""

    names: tuple[str, ...]  # The first few thousand.
    parts: tuple[tuple[NamePart, str], ...]  # The likeliest first, each with what it gives.


def sample_names(loaded: Loaded) -> list[str]:
    table = loaded.table
    words = [column for column in table.levels if table.kinds[column] is Kind.TEXT]
    declared = [column for column in words if loaded.declared.get(table.names[column]) is Role.ID]
    if not words:
        return [f"Row {row + 1}" for row in range(table.row_count)]
    codes, levels = table.categories(max(declared or words, key=lambda c: len(table.levels[c])))
    return [
        levels[code] if code >= 0 else f"Row {row + 1}" for row, code in enumerate(codes.tolist())
    ]


def naming(loaded: Loaded) -> Naming:
    everyone = sample_names(loaded)
    names = everyone[:: 1 + len(everyone) // _MOST_NAMED]
    spans = [(0, 1), (None, -1), *((i, i + 1) for i in range(1, _MOST_PARTS)), (-1, None)]
    found: dict[tuple[int, ...], tuple[NamePart, Counter[str]]] = {}
    for part in (NamePart(cut, *span) for cut in _CUTS for span in spans):
        groups = [part.of(name) for name in names]
        sizes = Counter(groups)
        if "" not in sizes and 2 <= len(sizes) <= (len(names) + 1) / 2:
            order = {group: place for place, group in enumerate(sizes)}
            found.setdefault(tuple(map(order.__getitem__, groups)), (part, sizes))
    # Numbers in names mostly count replicates.
    ranked = sorted(found.values(), key=lambda option: all(map(str.isdigit, option[1])))
    return Naming(tuple(everyone[:_MOST_NAMED]), tuple((part, sizes_text(x)) for part, x in ranked))


def sizes_text(sizes: Counter[str]) -> str:
    shown = ", ".join(f"{group} ({size:,})" for group, size in list(sizes.items())[:5])
    return shown + (f" and {len(sizes) - 5:,} more" if len(sizes) > 5 else "")


def lacks_groups(loaded: Loaded) -> bool:
    if loaded.layout and loaded.layout.shape == LONG and not loaded.join:
        return not any(
            hint_of(x) in (Hint.OUTCOME, Hint.GROUP) or LABEL_NAME.fullmatch(x)
            for x in loaded.descriptive
        )
    is_pooled = not loaded.layout and Role.SUBJECT in loaded.declared.values()
    return (loaded.turned or is_pooled) and not loaded.descriptive


def with_guessed_groups(loaded: Loaded, like: Loaded | None, *, may_guess: bool) -> Loaded:
    """New samples get groups only if their names show those of the first table."""
    first = like and like.guessed_groups and _in_names(like)
    if first and like and set(first.of(sample_names(loaded))) <= set(first.of(sample_names(like))):
        return with_groups(loaded, first)
    if may_guess and not like and (groups := _in_names(loaded)):
        grouped = with_groups(loaded, groups)
        told = replace(
            grouped.notices[0], text=f"From the samples’ names, {grouped.notices[0].text}"
        )
        notices = (told, *loaded.notices)
        return replace(
            grouped, notices=notices, guessed_groups=min(grouped.descriptive - loaded.descriptive)
        )
    text = "Nothing says yet which group each sample is in."
    missing = () if loaded.descriptive else (Notice(NoticeKind.NO_GROUPS, text),)
    return replace(loaded, notices=loaded.notices + missing)


def _in_names(loaded: Loaded) -> Groups | None:
    """Where the names are plainly a group and a replicate's number, as in WT_1 and KO_2."""
    if loaded.table.row_count > _MOST_NAMED or not loaded.layout:
        return None
    names = sample_names(loaded)
    if any(re.match(r"(?i)[A-Z]{3,4}\d{5}|column \d", x) for x in names):
        return None
    for part, _ in naming(loaded).parts:
        groups = [part.of(name) for name in names]
        rest = {
            stem(name.replace(group, "", 1)).strip("_.- ()")
            for name, group in zip(names, groups, strict=True)
        }
        are_words = len({stem(x) for x in groups}) > 1 and any(len(stem(x)) > 1 for x in groups)
        if are_words and len(rest) == 1 and min(Counter(groups).values()) > 1:
            return Groups(part=part)
    return None


def with_groups(loaded: Loaded, groups: Groups) -> Loaded:
    labels = groups.of(sample_names(loaded))
    # As in a file, groups that differ only in case are one.
    usual = {
        label.casefold(): label for label, _ in reversed(Counter(labels).most_common()) if label
    }
    levels = sorted(usual.values())
    column = text_column([usual.get(label.casefold(), "") for label in labels], Kind.CATEGORY)
    name = groups.column
    while name in loaded.table:
        name += " (named)"
    grouped = loaded.with_descriptions({name: column}, {name: Role.OUTCOME})
    text = f"“{name}” has {counted(len(levels), 'group')}: {listed(levels)}."
    if without := labels.count(""):
        text += f" {counted(without, 'sample is', 'samples are')} in none."
    return replace(grouped, notices=(Notice(NoticeKind.GROUPS, text), *loaded.notices))

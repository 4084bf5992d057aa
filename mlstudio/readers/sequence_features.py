"""A table with a column of sequences, widened by their features."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

import numpy as np

from mlstudio.core.limits import refusal
from mlstudio.core.messages import InputError, Notice, counted
from mlstudio.core.notices import Action, NoticeKind
from mlstudio.core.sequences.choices import SequenceChoices
from mlstudio.core.sequences.families import Sequences, find_families
from mlstudio.core.sequences.features import feature_names, fill_features
from mlstudio.core.sequences.folding import LONGEST_FOLDED, fold_all
from mlstudio.core.table import Kind, Role, Table, Texts
from mlstudio.core.work import report
from mlstudio.readers.fasta import SEQUENCE
from mlstudio.readers.groups import sample_names
from mlstudio.readers.loaded import Loaded
from mlstudio.readers.nucleotides import sequence_column, spelt

MOST_CELLS = 600_000_000
_SINGLE_PRECISION_FROM = 50_000_000  # Cells.
_MOST_NUMBERS_BESIDE = 10  # With more, the table is about its measurements.
_ONE_CLASS = (
    "One file is one class, so what can be learnt is which sequences are usual. To tell classes "
    "apart, add a file for each."
)


def with_sequence_features(loaded: Loaded, choices: SequenceChoices, like: Loaded | None) -> Loaded:
    """A second file gets the features of the first, which it is read `like`."""
    table = loaded.table
    if not (column := _column(loaded, choices, like)):
        return loaded
    is_asked = loaded.is_fasta or choices.column or like
    if not is_asked and len(table.names) - len(table.levels) > _MOST_NUMBERS_BESIDE:
        text = f"“{column}” holds sequences, which are not used."
        return replace(
            loaded, notices=(*loaded.notices, Notice(NoticeKind.SEQUENCE_COLUMN, text, (column,)))
        )
    try:
        return _widened(loaded, column, choices, like)
    except InputError as error:
        if is_asked:
            raise
        raise InputError(
            f"{error} Or leave “{column}” unused.",
            error.action or Action.SKIP_SEQUENCES,
            "--sequence none",
        ) from error


def _widened(loaded: Loaded, column: str, choices: SequenceChoices, like: Loaded | None) -> Loaded:
    table = loaded.table
    codes, levels = table.categories(table.position(column))
    typed = [levels[code] if code >= 0 else "" for code in codes.tolist()]
    letters, notices = spelt(typed, lambda row: sample_names(loaded)[row])
    names = [_free(name, table) for name in feature_names(choices)]
    if like and like.sequences:
        names = list(like.sequences.features)
    wider = _with_room(table, names)
    folds = fold_all(letters) if choices.folding else [None] * len(letters)
    fill_features(wider.values[:, len(table.names) :], letters, folds, choices)
    report("Finding near-identical sequences")
    found = Sequences(column, Texts.of(letters), tuple(names), find_families(letters))
    if loaded.is_one_class and not like:
        notices.append(Notice(NoticeKind.ONE_CLASS, _ONE_CLASS))
    return replace(
        loaded,
        table=wider,
        notices=(*loaded.notices, *notices, *_gaps(letters, choices)),
        declared={**loaded.declared, column: Role.ANNOTATION},
        sequences=found,
    )


def _column(loaded: Loaded, choices: SequenceChoices, like: Loaded | None) -> str:
    table = loaded.table
    if loaded.is_fasta:
        return SEQUENCE
    if choices.column == "" or (like and not like.sequences):
        return ""
    if like and like.sequences:
        known = like.sequences.column
        if found := known if known in table else sequence_column(table):
            return found
        raise InputError(
            "It has no sequences. Give a FASTA file, or a table with a column of them."
        )
    if choices.column is None:
        return "" if loaded.turned else sequence_column(table)
    if (position := table.position(choices.column)) not in table.levels:
        raise InputError(f"“{choices.column}” holds numbers. Choose the column of sequences.")
    return table.names[position]


def _free(name: str, taken: Container[str], mark: str = " (of sequence)") -> str:
    return _free(name + mark, taken, mark) if name in taken else name


def _with_room(table: Table, names: Sequence[str]) -> Table:
    """The table with more columns, yet to be filled."""
    shape = table.row_count, len(table.names) + len(names)
    if (cells := shape[0] * shape[1]) > MOST_CELLS:
        job = f"Analysing {shape[0]:,} sequences with {len(names):,} features"
        instead = "Use shorter words, or fewer sequences."
        raise refusal(job, f"{MOST_CELLS:,} cells", instead, memory=12 * cells)
    values = np.empty(shape, np.float32 if cells > _SINGLE_PRECISION_FROM else float, "F")
    values[:, : len(table.names)] = table.values
    taken = set(names)
    own = (_free(name, taken, " (in file)") for name in table.names)
    return Table((*own, *names), table.kinds + (Kind.NUMBER,) * len(names), values, table.levels)


def _gaps(letters: Sequence[str], choices: SequenceChoices) -> Iterator[Notice]:
    if empty := letters.count(""):
        text = f"{counted(empty, 'sample has', 'samples have')} no sequence, and so no features."
        yield Notice(NoticeKind.NO_SEQUENCE, text)
    if long := choices.folding and sum(len(each) > LONGEST_FOLDED for each in letters):
        yield Notice(
            NoticeKind.NOT_FOLDED,
            f"{counted(long, 'sequence is', 'sequences are')} longer than {LONGEST_FOLDED:,} "
            "letters and not folded, so the features of the fold are missing there.",
        )

"""One file, from its bytes to a table."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from pathlib import Path

from mlstudio.core.messages import InputError, Notice, Reply, counted
from mlstudio.core.notices import NoticeKind
from mlstudio.core.table import Kind
from mlstudio.core.work import report
from mlstudio.readers import fasta, folders
from mlstudio.readers.cells.columns import CellRules, typed
from mlstudio.readers.cells.labels import LabelRules
from mlstudio.readers.flow_cytometry import is_fcs, pooled, read_fcs
from mlstudio.readers.layout.arrange import Arranged, arrange
from mlstudio.readers.layout.formats.form import Format
from mlstudio.readers.layout.formats.recognition import recognise, refuse_own_formats
from mlstudio.readers.layout.formats.statistics_packages import package_of, package_text
from mlstudio.readers.layout.guess import Plan, settle, with_later_decimals
from mlstudio.readers.layout.parts import (
    DECIMAL_MARKS,
    ENCODINGS,
    GROUPS,
    LONG,
    PLAIN,
    SIDEWAYS,
    Corrections,
)
from mlstudio.readers.layout.sample_columns import with_measure
from mlstudio.readers.layout.shapes import sample_files
from mlstudio.readers.layout.shapes.group_columns import as_groups, gathered, is_plate
from mlstudio.readers.layout.shapes.long_table import may_be_long, pivoted
from mlstudio.readers.layout.shapes.sample_files import SampleFile
from mlstudio.readers.layout.tables import on_its_side, one_table
from mlstudio.readers.layout.text import Bytes, Text, content, decoded, explained, is_workbook
from mlstudio.readers.layout.unlike import checked, with_doubt_of_words
from mlstudio.readers.layout.workbook import worksheet
from mlstudio.readers.loaded import Loaded
from mlstudio.readers.opened_copy import path_as_opened
from mlstudio.readers.source import CellChoices, Source

_SHAPE_PARTS = "shape", "sample_columns", "feature_column", "values"


def read(source: Source, like: Loaded | None = None, *, as_sheet: bool = False) -> Loaded:
    """A sample sheet may do without measurements."""
    report("Reading the file")
    given = source.corrections
    with _named(source):
        path = path_as_opened(source)
    if fasta.is_fasta_file(path) or (source.classes[:1] == (fasta.POSITIVE,) and source.others):
        return _read_fasta(source)
    with _named(source):
        files, data = sample_files.files_of(source, as_sheet=as_sheet)
        if is_fcs(data):
            return _pooled(files) if files else read_fcs(data)
        text = text_of(data, given)
        letters = _assumed_letters(text.encoding, source, as_sheet)
        try:
            text, form, plan, arranged = _laid_out(files, text, given, like, as_sheet)
        except InputError as error:
            message = " ".join([str(error), *(each.text for each in letters)])
            raise InputError(message, hint=letters[0].about.hint if letters else "") from error
        if not as_sheet:
            _refuse_descriptions_alone(arranged, form, plan)
        guesses = tuple(_layout_notices(text, form, plan, given, arranged.layout.shape))
        guesses += tuple(folders.left_out(Path(path)) if Path(path).is_dir() else ())
        sheet, encoding = text.sheet, text.encoding
        del data, text, files  # They are as large as the table.
        rules = _rules(arranged, form, plan, source.cells, like)
        table, codes, notices = typed(arranged.grid, arranged.names, rules)
    return Loaded(
        table,
        (*letters, *form.notices, *arranged.notices, *guesses, *notices),
        arranged.declared,
        frozenset(arranged.descriptive),
        turned=arranged.layout.turned,
        measured=arranged.measured or form.measured,
        layout=arranged.layout,
        offers=arranged.offers,
        missing_codes=codes,
        sheet=sheet,
        encoding=encoding,
    )


def _named(source: Source) -> AbstractContextManager[None]:
    return explained(f"“{source.name}” cannot be used.")


def _read_fasta(source: Source) -> Loaded:
    sources, files, classes = (source, *source.others), [], source.classes
    if len(classes) != len(sources):
        classes = fasta.class_names([each.path for each in sources])
    for each in sources:
        with _named(each):
            files.append((each.name, fasta.records_in(content(path_as_opened(each)))))
    return fasta.fasta_table(files, classes)


def text_of(data: Bytes, given: Corrections) -> Text:
    refuse_own_formats(data)
    if package_of(data):
        return package_text(data)
    return worksheet(data, given.sheet) if is_workbook(data) else decoded(data, given.encoding)


def _pooled(files: list[SampleFile]) -> Loaded:
    events = []
    for file in files:
        with file.at_fault():
            events.append(read_fcs(file.content()))
    return pooled(events, [file.name for file in files])


def _laid_out(
    files: list[SampleFile], text: Text, given: Corrections, like: Loaded | None, as_sheet: bool
) -> tuple[Text, Format, Plan, Arranged]:
    if files and sample_files.lists_features(files, given):
        form = Format("files")
        plan, arranged = sample_files.side_by_side(files, text, given, like)
    else:
        text, form = (
            sample_files.stacked(files, given) if files else table_in(text, given, as_sheet)
        )
        form, plan, arranged = _shaped(text, form, given, None if as_sheet else like, as_sheet)
    if not as_sheet and given.shape != PLAIN:
        are_columns = plan.layout.turned and not (form.name or form.samples)
        arranged = checked(arranged, given.not_samples, are_columns)
    return text, form, plan, arranged


def table_in(text: Text, given: Corrections, as_sheet: bool = False) -> tuple[Text, Format]:
    """The text of the one table that is read, and its format."""
    if given.shape == SIDEWAYS:
        return on_its_side(text, given.separator), Format(settles=Corrections(turned=False))
    text, form = recognise(text, as_sheet)
    if form.name or given.table == 0 or (given.table is None and given.skipped_rows is not None):
        return text, form
    return one_table(text, form, given)


def _shaped(
    text: Text, form: Format, given: Corrections, like: Loaded | None, as_sheet: bool
) -> tuple[Format, Plan, Arranged]:
    if (first := like and like.layout) and first.values and given.turned is None:
        names = first.values, first.feature_column or "", *(first.sample_columns or ())
        if all(name.encode() in text.data[:100_000] for name in names):
            alike = {part: getattr(first, part) for part in _SHAPE_PARTS}
            given = given.over(Corrections(**alike))
    if given.shape:
        given = replace(given, turned=False)
    plan = _plan(text, form, given, like)
    is_free = not (as_sheet or form.name or given.shape or given.turned is not None)
    if is_free and plan.layout.turned and may_be_long(plan.names):
        with suppress(InputError):
            return _shaped(text, form, replace(given, shape=LONG), like, as_sheet)
    plan, form = with_measure(plan, form, given.values)
    plan = plan.with_layout(table=form.table, shape=SIDEWAYS if given.shape == SIDEWAYS else None)
    plan, arranged = _arranged(text, form, plan, given.footer_rows)
    is_free &= not (plan.layout.turned or (like and set(arranged.names) <= set(like.table.names)))
    if given.shape == GROUPS:
        arranged = gathered(arranged)
    elif is_free and is_plate(arranged):
        question = "These look like a plate’s wells as they lie. Is each row or each well a sample?"
        arranged = arranged.asking(question, "Each row", "Each well, grouped by column", GROUPS)
    elif is_free and plan.layout.header_rows and (groups := as_groups(arranged)):
        arranged = groups
    elif given.shape == LONG or is_free:
        arranged = with_doubt_of_words(pivoted(arranged, given))
    if b"NPX" in text.data[: text.offset(plan.layout.skipped_rows)]:  # Olink's titles say so.
        form = replace(form, measured="logs")
    return form, plan, replace(arranged, offers={"values": form.measures, **arranged.offers})


def _plan(text: Text, form: Format, given: Corrections, first: Loaded | None) -> Plan:
    known = frozenset(first.table.names if first else ())
    plan = settle(text, form, given, known)
    if first and first.layout:  # A few new samples say less about their layout than it did.
        same = Corrections(decimal=None if plan.decimal.is_shown else first.layout.decimal)
        if not first.layout.header_rows and not known & set(plan.names):
            same = replace(same, header_rows=0, turned=first.turned)
        plan = settle(text, form, given.over(same), known)
    if plan.decimal.doubt:
        raise InputError(plan.decimal.doubt, hint="--decimal")
    return plan


def _arranged(
    text: Text, form: Format, plan: Plan, footer_rows: int | None
) -> tuple[Plan, Arranged]:
    arranged = arrange(text, form, plan, footer_rows)
    if plan.decimal.is_shown or plan.decimal.assumed_in:
        return plan, arranged
    # Between commas, and in a worksheet's numbers, a point is always a decimal mark.
    points_too = plan.layout.separator != "," and not text.sheets
    if (line := arranged.grid.first_line_with_mark(points_too=points_too)) is None:
        return plan, arranged
    later = with_later_decimals(plan, text, form.quote, line)
    if later.layout == plan.layout:
        return later, arranged
    return later, arrange(text, form, later, footer_rows)


def _refuse_descriptions_alone(arranged: Arranged, form: Format, plan: Plan) -> None:
    if form.descriptions and len(arranged.names) == 1 + len(arranged.descriptive):
        raise InputError(
            f"This GEO series matrix describes {counted(len(arranged.grid.numbers), 'sample')},"
            f" but its table, on line {plan.first_line:,}, is empty, as is usual for sequencing."
            " Download the counts from the series’ supplementary files and open them, with this"
            " file as the sample sheet."
        )


def _rules(
    arranged: Arranged, form: Format, plan: Plan, choices: CellChoices, like: Loaded | None
) -> CellRules:
    kinds, codes, spellings = dict(arranged.kinds), {}, {}
    if form.missing_code is not None and plan.layout.turned:
        codes = dict.fromkeys(arranged.names, form.missing_code)
    if like:
        first = like.table
        kinds |= dict(zip(first.names, first.kinds, strict=True))
        codes |= like.missing_codes
        spellings = {
            first.names[column]: tuple(levels)
            for column, levels in first.levels.items()
            if first.kinds[column] is Kind.CATEGORY
        }
    exact = frozenset(arranged.kinds if form.has_exact_labels else ())
    labels = LabelRules(
        exact.difference(choices.as_missing).union(choices.as_written),
        frozenset(choices.as_missing),
        exact.union(choices.unmerged),
        frozenset(form.descriptions),
        spellings,
    )
    return CellRules(plan.layout.decimal, kinds | dict(choices.kinds), codes, labels)


def _assumed_letters(encoding: str, source: Source, as_sheet: bool) -> tuple[Notice, ...]:
    """Only UTF-8 and a byte-order mark leave no doubt."""
    if source.corrections.encoding or encoding in ("utf_8", "utf_16", "utf_32"):
        return ()
    name = f"{ENCODINGS[encoding]} ({encoding})" if encoding in ENCODINGS else encoding
    remedy = "" if as_sheet else ", or choose other letters under Layout"
    text = (
        f"The letters of “{source.name}” were assumed to be {name}. If names look garbled, "
        f"save the file as UTF-8{remedy}."
    )
    return (Notice(NoticeKind.SHEET_ENCODING if as_sheet else NoticeKind.ENCODING, text),)


def _layout_notices(
    text: Text, form: Format, plan: Plan, given: Corrections, shape: str | None
) -> Iterator[Notice]:
    """What was guessed that the user may want to correct."""
    layout, guessed = plan.layout, []
    if len(text.sheets) > 1 and given.sheet is None:
        guessed.append(f"read “{text.sheet}”, one of {len(text.sheets)} sheets")
    if example := plan.decimal.assumed_in:
        mark = DECIMAL_MARKS[layout.decimal]
        guessed.append(f"took the decimal mark to be a {mark}, which “{example}” leaves open")
    if not form.name:
        if layout.skipped_rows and not form.table and given.skipped_rows is None:
            guessed.append(f"skipped {counted(layout.skipped_rows, 'line')} above the table")
        if layout.header_rows != 1 and given.header_rows is None:
            guessed.append(
                "found a header of two rows" if layout.header_rows else "found no header"
            )
        if plan.annotations and not layout.turned and given.annotation_rows is None:
            guessed.append(f"took line {plan.annotations[0].line + 1} for units, not for a sample")
    if guessed:
        sentence = "; ".join(guessed)
        yield Notice(NoticeKind.LAYOUT, f"{sentence[0].upper()}{sentence[1:]}.")
    if plan.may_be_turned and not layout.turned and not shape:
        answers = Reply("Samples", "rows", "samples"), Reply("Features", "rows", "features")
        question = "Are the rows samples, or features with a column for each sample?"
        yield Notice(NoticeKind.MAY_BE_TURNED, question, answers=answers)

"""From a file's grid to one with a row for each sample and a name for each column."""

import re
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from mlstudio.core.arrays import Bools
from mlstudio.core.messages import InputError, Notice, Reply, counted, listed
from mlstudio.core.notices import NoticeKind
from mlstudio.core.table import Kind, Role
from mlstudio.readers.cells.columns import unique_names
from mlstudio.readers.cells.dates import elapsed, restore_genes
from mlstudio.readers.layout.body import Body, read_body
from mlstudio.readers.layout.formats.form import Format
from mlstudio.readers.layout.grid import Grid
from mlstudio.readers.layout.guess import Plan
from mlstudio.readers.layout.header import cell
from mlstudio.readers.layout.leftovers import data_rows
from mlstudio.readers.layout.orientation import P_VALUE
from mlstudio.readers.layout.parts import NO_NAMES, PLAIN, Layout
from mlstudio.readers.layout.sample_columns import sample_columns, without_folders
from mlstudio.readers.layout.text import Text
from mlstudio.readers.lexicon import FEATURE_NAME, LABEL_NAME
from mlstudio.readers.spelling import tidy

SAMPLE_COLUMN = "Sample"
MARKED = r"^(contam_|Cont_|CON__|rev_|REV_|DECOY_)"


@dataclass(frozen=True, eq=False)
class Arranged:
    grid: Grid
    names: list[str]
    layout: Layout  # With the parts that only all the rows show.
    notices: list[Notice]
    kinds: dict[str, Kind]
    declared: dict[str, Role]
    descriptive: list[str] = field(default_factory=list)
    measured: str = ""
    offers: dict[str, tuple[str, ...]] = field(default_factory=dict)  # By part of the layout.

    def telling(self, *notices: Notice) -> "Arranged":
        return replace(self, notices=[*self.notices, *notices])

    def asking(self, text: str, if_plain: str, if_not: str, shape: str) -> "Arranged":
        """As it is, with the question whether it has another shape."""
        answers = Reply(if_plain, "table_shape", PLAIN), Reply(if_not, "table_shape", shape)
        return self.telling(Notice(NoticeKind.OTHER_SHAPE, text, answers=answers))


def arrange(text: Text, form: Format, plan: Plan, footer_rows: int | None) -> Arranged:
    facts = _facts(form, plan) if plan.layout.turned else []
    body = read_body(text, plan, form.quote, [cells for _, cells in facts])
    is_closed = text.data[-1:] == b"\n"
    kept, footer_rows, notices = data_rows(body, plan, len(facts), footer_rows, is_closed)
    row_count = int(kept.sum()) - len(facts)
    if form.row_count is not None and row_count < form.row_count:
        raise InputError(
            f"Line 2 promises {form.row_count:,} rows, but there are {row_count:,}, so the file"
            " seems cut off. Copy or export it again."
        )
    if not row_count and not form.descriptions:
        raise InputError(
            f"There are column names, but no rows of data below line {plan.first_line:,}."
            " Export the file again, or correct the layout."
        )
    notices += _drop_flagged(body.grid, plan, form, kept)
    body = replace(body, grid=body.grid.with_rows(kept))
    plan = plan.with_layout(footer_rows=footer_rows)
    if plan.layout.turned:
        return _turned(body.grid, plan, form, [name for name, _ in facts]).telling(*notices)
    return _upright(body, plan, form).telling(*notices)


def _upright(body: Body, plan: Plan, form: Format) -> Arranged:
    grid = body.grid
    kept = np.array([bool(name) for name in plan.names])
    if not kept.all():
        kept |= grid.transposed().filled_rows()
    kept[list(form.left_out)] = False
    columns = np.flatnonzero(kept).tolist()
    has_row_names = plan.layout.header_rows > 0 and not plan.names[columns[0]]
    names = [plan.names[column] or f"Column {place + 1}" for place, column in enumerate(columns)]
    if has_row_names:
        names[0] = "Row" if "id" in map(str.lower, names) else "ID"
    names, restored = restore_genes(names)
    names, repeated = unique_names(names, "column")
    name_of = dict(zip(columns, names, strict=True))
    kinds = {name_of[column]: Kind.TEXT for column in np.flatnonzero(body.codes & kept).tolist()}
    kinds |= {name_of[column]: kind for column, kind in form.kinds.items() if column in name_of}
    declared = {name_of[column]: role for column, role in form.roles.items() if column in name_of}
    labels = [cell(row, columns[0]) for row in plan.sample]
    if has_row_names and len(set(labels)) == len(labels):
        declared[names[0]] = Role.ID
    if form.measures:
        text = f"Of {len(form.measures)} columns for each feature, read “{plan.layout.values}”."
        repeated.append(Notice(NoticeKind.SHAPE, text))
    describing = form.describing | _without_annotation(plan)
    about = [name for column, name in name_of.items() if column in describing]
    grid = grid.with_columns(kept)
    return Arranged(grid, names, plan.layout, restored + repeated, kinds, declared, about)


def _without_annotation(plan: Plan) -> set[int]:
    """Where rows under the header give each feature's limits or class, the others are none."""
    bare = {c for c in range(len(plan.names)) if not any(cell(x, c) for x in plan.annotations)}
    return bare if len(plan.annotations) > 1 and len(bare) < len(plan.names) / 5 else set()


def _facts(form: Format, plan: Plan) -> list[tuple[str, list[str]]]:
    """The rows that name and describe a turned table's samples, with a name for each."""
    leading = plan.layout.annotation_columns
    names = [form.samples.get(name, name) for name in plan.names]
    if form.descriptions and len(set(names[leading:])) == 1:  # The first row of facts names them.
        names = ["", *next(iter(form.descriptions.values()))]
    names[leading:] = without_folders(names[leading:])
    names = [name or f"Column {column + 1}" for column, name in enumerate(names)]
    facts = [(SAMPLE_COLUMN, names[:leading] + unique_names(names[leading:], "sample")[0])]
    is_bare = not (plan.annotations or form.name or form.samples)
    if any(plan.groups[leading:]):
        facts.append(("Group", plan.groups))
    elif is_bare and 1 < len(set(names[leading:])) <= len(names[leading:]) / 3:
        facts.append(("Group", names))  # Each sample is headed by its class.
    for row in plan.annotations:
        name = next(filter(None, [*row.cells[:leading], cell(row, plan.layout.name_column)]), "")
        # Under no name or under "gene", a single word only gives the unit.
        is_unit = not name or FEATURE_NAME.fullmatch(name) or not any(row.cells[1:])
        if perseus := re.fullmatch(r"#!\{(\w:)?(.*?)\}(.*)", row.cells[0]):
            if perseus[1]:
                facts += [(perseus[2], [perseus[3], *row.cells[1:]])]
        elif not is_unit or len(set(row.cells[leading:]) - {""}) > 1:
            facts.append((tidy(name) or "Group", row.cells))
    return facts + [(name, ["", *cells]) for name, cells in form.descriptions.items()]


def _drop_flagged(grid: Grid, plan: Plan, form: Format, kept: Bools) -> list[Notice]:
    if form.measures and plan.layout.turned:
        marked = grid.words.filter(
            pl.col("text").str.contains(MARKED), column=plan.layout.name_column
        )
        kept[marked["row"].to_numpy()] = False
        text = f"Left out {counted(len(marked), 'row')} named as contaminants or decoys."
        return [Notice(NoticeKind.FLAGGED, text)] if len(marked) else []
    flags = [column for column, name in enumerate(plan.names) if name in form.flags]
    rows = flags and set(grid.words.filter(pl.col("column").is_in(flags), text="+")["row"])
    if not rows:
        return []
    kept[list(rows)] = False
    names = [plan.names[column] for column in flags]
    return [
        Notice(
            NoticeKind.FLAGGED,
            f"Left out {counted(len(rows), 'row')} flagged under {listed(names)}.",
        )
    ]


def _turned(grid: Grid, plan: Plan, form: Format, facts: list[str]) -> Arranged:
    samples = sample_columns(plan, form)
    if not samples.any():
        raise InputError("Turned, it has no column of numbers to be a sample. Correct the layout.")
    features = [""] * (len(grid.numbers) - len(facts))
    if plan.layout.name_column != NO_NAMES:
        features = [tidy(name) for name in grid.texts(plan.layout.name_column)[len(facts) :]]
    if form.name_mark:
        features = [name.partition(form.name_mark)[0] for name in features]
    lines = grid.lines[len(facts) :].tolist()
    features = [name or f"Line {line + 1}" for name, line in zip(features, lines, strict=True)]
    features, restored = restore_genes(elapsed(features))
    names, repeated = unique_names(facts + features, "feature")
    facts, features = names[: len(facts)], names[len(facts) :]
    # A row of labels below the measurements describes the samples as well.
    below = [name for name in features[-5:] if LABEL_NAME.fullmatch(name)]
    kinds = dict.fromkeys(features, Kind.CATEGORY if plan.calls else Kind.NUMBER)
    kinds |= {facts[0]: Kind.TEXT}
    declared = {facts[0]: Role.ID}
    labels = [name for name in facts[1:] + below if LABEL_NAME.fullmatch(name)]
    if not form.name and (outcome := labels[:1] or facts[1:] * (len(facts) == 2)):
        declared[outcome[0]] = Role.OUTCOME
    text = f"Turned the table: its rows are {counted(len(features) - len(below), 'feature')}"
    text += f" and its columns {counted(int(samples.sum()), 'sample')}."
    unused = [
        name
        for column, name in enumerate(plan.names)
        if name and not samples[column] and column != plan.layout.name_column
    ]
    if form.measures:
        text += f" The values are “{plan.layout.values}”."
    if unused:
        text += f" Left out the columns {listed(list(dict.fromkeys(unused)), 3)}."
    notices = [Notice(NoticeKind.TURNED, text), *restored, *repeated]
    if samples.sum() < 4 and any(re.fullmatch(P_VALUE, x, re.IGNORECASE) for x in plan.names):
        text = "This looks like the results of a test. Open the table with each sample’s values."
        notices.append(Notice(NoticeKind.OTHER_SHAPE, text))
    turned = grid.with_columns(samples).transposed()
    return Arranged(turned, names, plan.layout, notices, kinds, declared, facts[1:] + below)

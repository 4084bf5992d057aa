"""Which columns of a matrix are samples, going by their names and first cells."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from mlstudio.core.arrays import Bools
from mlstudio.readers.layout.formats.form import Format
from mlstudio.readers.layout.guess import Plan
from mlstudio.readers.layout.header import are_calls, cell
from mlstudio.readers.layout.measures import best_measure, chosen, kind_of, measures_in
from mlstudio.readers.layout.orientation import ABOUT_FEATURE, worked_out
from mlstudio.readers.spelling import Shape, shape

READS_NAME = re.compile(r"(?i)\.(bam|sam|cram)$")


def without_folders(names: list[str]) -> list[str]:
    """Counting programs name each sample by the path of its reads."""
    if not all(
        READS_NAME.search(name) or re.match(r"(/|[A-Z]:\\).*\.\w+$", name) for name in names
    ):
        return names
    paths = [PurePosixPath(name.replace("\\", "/")) for name in names]
    for short in ([path.stem for path in paths], [path.parent.name for path in paths]):
        if len(set(short)) == len(short):
            return short
    return names


def with_measure(plan: Plan, form: Format, wanted: str | None) -> tuple[Plan, Format]:
    """Where each sample has a column for each of several measures, one measure is read."""
    if wanted == "" or (form.name and not form.spans):
        return plan, form
    if form.spans or (plan.groups and not plan.layout.turned):
        return _under_headings(plan, form, wanted)
    if not plan.layout.turned:
        return plan, form
    usual = sample_columns(plan, form)
    offered = measures_in(
        [name for name, is_used in zip(plan.names, usual, strict=True) if is_used]
    )
    values = chosen(wanted, list(offered)) if wanted else best_measure(list(offered))
    if not values:
        return plan, form
    if len(measures_in(plan.names)) == 1 and not (
        wanted or usual.sum() / 3 <= len(offered[values]) < usual.sum()
    ):
        return plan, form
    measured = kind_of(values)
    return plan.with_layout(values=values), replace(
        form,
        samples=offered[values],
        measures=tuple(offered),
        measured=measured,
        missing_code=0 if measured == "intensities" else None,
    )


def _under_headings(plan: Plan, form: Format, wanted: str | None) -> tuple[Plan, Format]:
    """A row of the header names each column's measure: above the samples, or below the features."""
    titles = form.spans or [
        x.removeprefix(y).strip() for x, y in zip(plan.names, plan.groups, strict=True)
    ]
    offered = [title for title, uses in Counter(titles).items() if title and uses > 2]
    best = best_measure(offered)
    if len(offered) < 2 - bool(form.spans) or not (wanted or (best and kind_of(best))):
        return plan, form
    values = chosen(wanted or best or "", offered)
    others = frozenset(c for c, title in enumerate(titles) if title != values and title in offered)
    about = frozenset(c for c, title in enumerate(titles) if title not in offered)
    names = plan.names
    if not form.spans:
        own = (re.sub(r" Results$", "", group) for group in plan.groups)
        names = [
            y if title == values else x for x, y, title in zip(names, own, titles, strict=True)
        ]
    plan = replace(plan.with_layout(values=values), names=names)
    return plan, replace(
        form, left_out=others, describing=about, measures=tuple(offered), measured=kind_of(values)
    )


def sample_columns(plan: Plan, form: Format) -> Bools:
    """The columns of a turned table that are samples, going by their names and first cells."""
    rows = plan.sample[:: max(1, len(plan.sample) // 12)]

    def is_sample(column: int, name: str) -> bool:
        if column < plan.layout.annotation_columns or column == plan.layout.name_column:
            return False
        if form.spans:
            return bool(form.spans[column]) and column not in form.left_out
        if form.samples:
            return name in form.samples
        if form.name and name and not form.measured:  # featureCounts may add columns of words.
            return True
        if ABOUT_FEATURE.fullmatch(name):
            return False
        cells = [cell(row, column) for row in rows]
        if plan.calls:
            return bool(name) and are_calls(cells, plan.calls)
        shapes = list(map(shape, cells))
        words, numbers = shapes.count(Shape.WORD), shapes.count(Shape.NUMBER)
        return words <= 2 * numbers and bool(name or numbers)

    samples = np.array([is_sample(column, name) for column, name in enumerate(plan.names)])
    if form.samples or (form.name and not form.measured):
        return samples
    measured = samples & ~worked_out(plan.names)
    return measured if measured.sum() > 1 else samples  # A table of means has no other samples.

"""Whether a file's rows are samples or features.

No single sign decides. A list of genes with a class for each is a table of samples, and a
million cells by twenty markers is as tall as any expression matrix. So signs are weighed: what
the corner cell says, what the names on each side look like, and how the numbers vary.
"""

import re
from bisect import bisect
from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from mlstudio.core.arrays import Bools
from mlstudio.readers.layout.header import Top, cell
from mlstudio.readers.layout.measures import best_measure, measures_in
from mlstudio.readers.layout.records import Record
from mlstudio.readers.lexicon import (
    AXIS_NAME,
    FEATURE_NAME,
    LABEL_NAME,
    SAMPLE_NAME,
    SPECTRAL_NAME,
    Hint,
    hint_of,
)
from mlstudio.readers.spelling import Shape, shape, stem

SURE, LIKELY = 3, 2  # From SURE on a table is turned; at LIKELY turning is offered.

_FEATURE_ID = re.compile(
    r"ENS[A-Z]*[GTP]\d{6,}.*|.*_[as]t|ILMN_\d+|A_\d\d_P\d+|cg\d{8}|rs\d+|[NX][MRP]_\d+.*|FBgn\d+"
    r"|WBGene\d+|AT[1-5CM]G\d{5}.*|Y[A-P][LR]\d{3}[WC].*|HMDB\d+|LOC\d+|M\d+T\d+|[kd]__.*|g\d+"
    r"|[A-Z][A-Za-z]{0,6}[ (]?[a-zOP-]{0,2}\d\d?:\d(?!\d:).*"  # Lipids.
    r"|(>?(sp|tr)\|)?([OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d[A-Z][A-Z\d]{2}\d|A0A\w{7})([-;|].*)?(?<!^[OPQ]\d{5})"
    r"|(?i:([a-z]{3}-)?(mir|let)-?\d.*|(gene|probe|protein|prot|peptide|metabolite|met|feature|feat"
    r"|marker|otu|asv|snp|peak|compound|lipid|transcript|var|band|pixel|pc|dim)[ _.-]?(\d+|[a-z]))"
)
_SAMPLE_ID = re.compile(
    r"(GSM|[SED]R[RXS]|SAMN)\d{4,}.*|(TCGA|GTEX)[-.].*|.*[ACGT]{12}.*"
    r"|(?i:.*\.(bam|sam|cel|raw|mzx?ml)( .*)?|.*(?<![a-z])(lfq|ibaq|tpm|[fr]pkm)(?![a-z]).*"
    r"|(.*[ _.-])?(s|sample|patient|pat|pt|subject|subj|donor|mouse|animal|plant|cell|rep|replicate"
    r"|ctrl|ctl|control|case|wt|ko|mut|mock|(un)?treated|trt|tumou?r|normal|healthy|qc)"
    r"[ _.-]?(\d+|[ _.-][a-z])([ _.-].*)?)"
)
_MEASUREMENT = re.compile(
    r"(?i).*[(\[].*[)\]]|[vxf]\d+|(t|time|day|d|week|wk|h|hour|month|visit|q|item)[ _.]?\d+"
    r"|[\d.]+ ?(h|d|min|nm)"
)
_MASS = re.compile(r"(?i)(.*[ _.])?m[/.]?z")
_SYMBOL = re.compile(r"[A-Z][A-Za-z]{1,7}\d*[A-Za-z]?\d*([-.]\w+)?")
P_VALUE = r"(adj.?)?[pq].?(val(ue)?|adj)|(.*[ _.(])?[pq].?val(ues?)?([ _.()].*)?"
_SUMMARY = re.compile(
    r"(?i)(.*[ _.])?(mean|average|avg|ave(?=[ _.])|median|st.?dev|stderr)([ _.(](?!signal).*)?"
    r"|.*[ _.]sem|.*(log.?(2.?)?fc|fold.?change).*|.*(?<!\d)[ _.](sd|cv)"
)
# Numbers that describe a feature, and so are no sample.
ABOUT_FEATURE = re.compile(
    r"(?i)((gene|transcript|effective|eff|exon|sequence)[ _.]?)?(length|start|end|stop)"
    r"|chr(om(osome)?)?|strand|pos(ition)?|width|gc|entrez.*|gene.?id|mw.*"
    r"|(.*[ _.])?(peptides|psms)|(grand.|row.)?total"
    r"|(.*[ _.])?(id|index|mass|m/?z|rt|retention.*|score)|sum|mean|average|median|sd"
    r"|base.?mean|ave.?expr|log.?(2.?)?(fc|fold.*|cpm)|fold.?change|lfc.?se|stat|fdr|fc|coverage.*"
    rf"|{P_VALUE}|(mz|rt)(med|min|max)|npeaks|copies|n\..*sequences|# aas|calc\. pi"
)


def worked_out(names: Sequence[str]) -> Bools:
    """Columns computed from the samples beside them: means of groups, and test statistics."""
    letters = {name for name in names if re.fullmatch(r"[A-Za-z]|LR", name)}
    is_tested = letters and any(re.fullmatch(P_VALUE, name, re.IGNORECASE) for name in names)
    statistics = letters if is_tested and letters <= {"t", "B", "F", "z", "LR"} else set()
    return np.array([name in statistics or bool(_SUMMARY.fullmatch(name)) for name in names])


def evidence(top: Top, names: Sequence[str], below: Sequence[Record], row_count: int) -> int:
    """Points for features in rows, less points against."""
    facts = below[: top.annotation_rows(below, turned=True)]
    data = below[len(facts) :]
    facts = [row for row in facts if any(row.cells[1:]) and not top.is_unit_name(row)]
    leading = leading_columns(top, names, data)
    named = [c for c in top.measured if leading <= c < len(names)]
    samples = [c for c in named if not ABOUT_FEATURE.fullmatch(names[c])]
    if len(samples) < 2 or len(data) < 2:
        return 0
    columns = label_columns(top, leading)
    labels = [[cell(row, column) for row in data] for column in columns]
    if not any(names):  # With no header, only the rows' own names can tell.
        are_symbols = _from_row_names(labels) > 0 and _from_numbers(top, data, samples) > 1
        return SURE * (are_symbols or any(_share(_FEATURE_ID, column) > 0.9 for column in labels))
    measures = measures_in([names[c] for c in top.numeric if c < len(names)])
    if (best := best_measure(list(measures))) and _is_numbered(list(measures[best].values())):
        are_named = any(map(FEATURE_NAME.fullmatch, names[:10]))
        if len(measures) > 1 and (are_named or _from_row_names(labels) > 1):
            return SURE  # Several measures of each sample, whose levels differ as features' do.
    headers = [names[column] for column in samples]
    # One gene throughout names no row.
    corner = [names[c] for c, its in zip(columns, labels, strict=True) if len(set(its)) > 1]
    if along := _along_an_axis(top, names[:leading], headers, data, samples):
        return along
    points = _from_corner(corner, bool(facts)) + _from_row_names(labels) + _from_headers(headers)
    points += (from_numbers := _from_numbers(top, data, samples))
    if _is_numbered(headers) and labels and len(data) >= 20 and not any(map(_is_numbered, labels)):
        points += from_numbers > 0  # People number their samples, and name what they measure.
    below_all = [row for row in data[-1:] if LABEL_NAME.fullmatch(top.row_name(row))]
    points += max((_from_label_row(top, row, samples) for row in facts + below_all), default=0)
    classes = [names[c] for c in top.columns if _is_class_column(top, names[c], c, data)]
    has_mass = len(samples) > 5 and 0 < sum(map(bool, map(_MASS.fullmatch, names))) < 4
    points += 2 * (from_numbers > 0) if has_mass else -5 * bool(classes)  # Lipids have classes.
    if row_count >= many_rows(len(names)):
        points += 1 + (top.measured != top.numeric and row_count >= 4 * many_rows(len(names)))
    elif row_count < len(names) and from_numbers <= 0:
        points -= 1
    # A list of genes with a class for each may as well be a matrix with a note on each gene.
    first = ([cell(row, column) for row in data] for column in top.columns[:5])
    share = max(_share(_FEATURE_ID, x) * (len(set(x)) > len(x) / 2) for x in first)
    is_open = len(samples) > 5 and row_count >= 500 and share > 0.3
    is_open |= has_mass or (from_numbers > 1 and len(samples) > 9 and _from_headers(headers) > 0)
    if len(data) >= 20 and Hint.OUTCOME not in map(hint_of, classes):
        is_listed = len({row.cells[0] for row in data}) == len(data)
        is_open |= share > 0.8 or (is_listed and bool(FEATURE_NAME.fullmatch(names[0])))
    return max(points, LIKELY) if is_open else points


def many_rows(width: int) -> int:
    """From so many on, rows are likelier to be features."""
    return max(500, 5 * width + 1)


def leading_columns(top: Top, names: Sequence[str], data: Sequence[Record]) -> int:
    """How many columns name and describe each row before the measurements start."""
    for column in _from_the_samples_on(top, names):
        name = names[column]
        if column < 2 and AXIS_NAME.fullmatch(name):
            continue
        if ABOUT_FEATURE.fullmatch(name) or FEATURE_NAME.fullmatch(name):
            continue
        if column == 0 and (not name or SAMPLE_NAME.fullmatch(name) or name.lower() == "name"):
            continue
        # A sample may have no values in the first rows.
        while column > 1 and _SAMPLE_ID.fullmatch(names[column - 1]):
            if any(shape(cell(row, column - 1)) == Shape.WORD for row in data):
                break
            column -= 1
        return column
    return 1


def _from_the_samples_on(top: Top, names: Sequence[str]) -> list[int]:
    """Numbers that stand among the words describe features, if numbered columns come later."""
    wordy = [
        c
        for c in top.columns
        if c not in top.measured and shape(cell(top.data[-1], c)) is Shape.WORD
    ]
    runs = [list(run) for _, run in groupby(top.measured, lambda column: bisect(wordy, column))]
    first = next((run for run in runs if _from_headers([names[c] for c in run]) > 0), [])
    return first if len(first) > 3 else top.measured


def label_columns(top: Top, leading: int) -> list[int]:
    """The columns that may name the rows: the leading ones, and words after the numbers."""
    last = max(top.measured, default=top.width)
    return [c for c in top.columns if c < leading or (c > last and cell(top.data[-1], c))]


def _share(pattern: re.Pattern[str], names: Sequence[str]) -> float:
    return sum(bool(pattern.fullmatch(name)) for name in names) / len(names)


def _is_numbered(names: Sequence[str]) -> bool:
    """Names made of a few stems and a count, as people name samples."""
    counted = [name for name in names if re.search(r"\d|[ _.-][A-Za-z]$", name)]
    stems = {stem(re.sub(r"[ _.-][A-Za-z]$", "", name)) for name in counted}
    return len(counted) > 0.8 * len(names) and len(stems) <= len(names) / 2


def _along_an_axis(
    top: Top, corner: Sequence[str], headers: list[str], data: Sequence[Record], samples: list[int]
) -> int:
    """Time courses and spectra: the rows step along an axis, and each column is a curve."""
    read = [row for row in data[:-1] if cell(row, samples[-1])]
    for column, name in enumerate(corner[:2]):
        cells = [cell(row, column) for row in read] if AXIS_NAME.fullmatch(name) else []
        places = [_value(re.sub(r"(?<=\d)[-: ]", "", text)) for text in cells]  # Also clock times.
        steps = {later > earlier for earlier, later in pairwise(places)}
        if len(set(places)) == len(places) > 3 and len(steps) == 1 and np.isfinite(places).all():
            named, is_long = _from_headers(headers), len(places) > 6
            are_many = is_long and len(headers) > 5
            if named + are_many > 1 or (named >= 0 and SPECTRAL_NAME.match(name)):
                return SURE
            is_one_scale = are_many and _from_numbers(top, data, samples) >= 0
            return LIKELY * (is_long and named + is_one_scale > 0)
    return 0


def _from_corner(corner: list[str], has_facts: bool) -> int:
    if any(FEATURE_NAME.fullmatch(name) or _MASS.fullmatch(name) for name in corner):
        return 2
    # Above a row of labels, "Sample" says what the header is.
    return -3 if any(map(SAMPLE_NAME.fullmatch, corner)) and not has_facts else 0


def _from_row_names(labels: list[list[str]]) -> int:
    if any(_share(_FEATURE_ID, column) > 0.3 for column in labels):
        return 2
    names = max(labels, key=lambda column: len(set(column)), default=[])
    counts = ([str(first + i) for i in range(len(names))] for first in (0, 1))
    if len(set(names)) <= len(names) / 2 or names in counts:  # Features have names.
        return -2
    if _share(_SAMPLE_ID, names) > 0.5:
        return -3
    are_symbols = _share(_SYMBOL, names) > 0.7 and _share(re.compile(r".*\d.*"), names) > 0.2
    return int(len(names) >= 20 and are_symbols and not _is_numbered(names))


def _from_headers(headers: list[str]) -> int:
    if _share(_FEATURE_ID, headers) > 0.5:
        return -4
    are_replicates = all(headers) and 1 < len(set(headers)) <= len(headers) / 2
    if are_replicates or _share(_SAMPLE_ID, headers) > 0.7:
        return 2
    positions = np.array([_value(name) for name in headers])
    is_axis = (
        positions.min() >= 100
        and np.ptp(np.diff(positions)) < 0.1
        and np.ptp(positions) >= len(headers)
    )
    return -1 if is_axis or _share(_MEASUREMENT, headers) > 0.5 else int(_is_numbered(headers))


def _from_numbers(top: Top, data: Sequence[Record], samples: list[int]) -> int:
    """Features differ in level far more than samples do, so the levels show which side is which."""
    value = _value if top.measured == top.numeric else lambda text: top.calls.get(text, np.nan)
    values = np.array([[value(cell(row, column)) for column in samples] for row in data[:150]])
    values = values[np.isfinite(values).mean(axis=1) > 0.5]
    known = np.isfinite(values)
    if len(values) < 4 or np.ptp(values[known]) == 0:
        return 0
    ordered = np.sort(values[known])
    ranks = np.where(known, np.searchsorted(ordered, values), np.nan)
    ranks = np.where(known, ranks - ranks[known].mean(), 0)
    rows, columns = (float(ranks.mean(axis=axis).var() / ranks.var()) for axis in (1, 0))
    by_chance = 1 / len(samples)
    if rows > by_chance + 0.4 * (1 - by_chance) and rows > 4 * columns:
        return 2 if len(values) >= 20 and len(samples) >= 4 else 1
    if rows > by_chance + 0.2 and rows > 1.5 * columns and len(values) >= 20:
        return 1
    return -3 if columns > 0.3 + 1 / len(values) and columns > rows else 0


def _value(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return np.nan


def _from_label_row(top: Top, row: Record, samples: list[int]) -> int:
    different = len({cell(row, column) for column in samples})
    if different > max(1, 0.7 * len(samples)) or different == 1 < len(samples) / 5:  # A unit.
        return 0
    return 5 if LABEL_NAME.fullmatch(top.row_name(row)) else 3


def _is_class_column(top: Top, name: str, column: int, data: Sequence[Record]) -> bool:
    """A few repeated values under a name that is usual for an outcome, or in the last column."""
    is_kind = re.fullmatch(r"(?i)type|category|status", name)  # Also said of genes.
    if not (is_kind or LABEL_NAME.fullmatch(name) or column == top.width - 1):
        return False
    values = [text for row in data if shape(text := cell(row, column)) != Shape.EMPTY]
    if len(set(values)) > min(len(values) - 1, max(2, len(values) / 3)):
        return False
    if is_kind:
        return column > 1 and column - 1 in top.numeric
    is_last = column == top.width - 1 and column not in top.numeric and column - 2 in top.numeric
    is_last &= len(set(values)) > 1 and hint_of(name) is not Hint.REMARK
    about_gene = re.search(r"(?i)type|chr|strand|tax|phylum|pathway|descr", name)
    return bool(LABEL_NAME.fullmatch(name)) or (is_last and not about_gene)

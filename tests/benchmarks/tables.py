"""The simulated tables beyond the usual four, each made when it is first asked for."""

import gzip
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from tests.benchmarks.make_tables import CELLS, SHAPES, TWO, simulate
from tests.real_data import FOLDER

MEDIUM, WIDE = SHAPES["medium"], SHAPES["wide"]
SIZES = {
    **SHAPES,
    "2,000": replace(MEDIUM, rows=2_000, groups=TWO),
    "50,000": replace(MEDIUM, rows=50_000),
    "100,000 x 50": replace(MEDIUM, rows=100_000),
    "2,000 x 20,000": replace(WIDE, rows=2_000),
    "200 x 200,000": replace(WIDE, columns=200_000),
    "200 points": replace(SHAPES["small"], rows=200, columns=2, informative=2, shift=1),
    "1,000 points": replace(SHAPES["small"], rows=1_000, columns=2, informative=2, shift=1),
    "messy": replace(MEDIUM, rows=4_000, columns=40, groups=CELLS),
    "messy wide": replace(WIDE, groups=MEDIUM.groups),
    "4,000": replace(MEDIUM, rows=4_000, columns=40, groups=CELLS),
}
REAL = {
    "NCI60": "nci60.csv.gz",
    "hypothyroid": "hypothyroid.arff",
    "gastric cancer": "gastric_cancer_nmr.xlsx",
}


def _frame(name, seed):
    """A messy table has 3% of its cells missing and, unless it is wide, four categories."""
    shape, random = SIZES[name], np.random.default_rng([seed, list(SIZES).index(name)])
    x, classes = simulate(shape, random)
    if name.startswith("messy"):
        x[:, 1:][random.random((shape.rows, shape.columns - 1)) < 0.03] = np.nan
    names = [f"{shape.prefix}_{i + 1}" for i in range(shape.columns)]
    frame = pl.DataFrame(x, names, orient="row", nan_to_null=True).fill_nan(None)
    if name == "messy":
        words = ["none", "slight", "marked", "gross"]
        frame = frame.with_columns(pl.col(names[-4:]).qcut(4, labels=words).cast(pl.String))
    ids = pl.Series("sample", [f"S{row + 1:07d}" for row in range(shape.rows)])
    groups = pl.Series("group", list(shape.groups)).gather(classes)
    return pl.DataFrame([ids, groups]).hstack(frame)


def _text(frame, **options):
    return frame.write_csv(float_precision=3, **options)


def _turned(frame):
    return frame.drop("group").transpose(
        include_header=True, header_name="gene", column_names="sample"
    )


def _below_limit(frame):
    values = pl.col(pl.Float64)
    return frame.with_columns(pl.when(values > 6).then(values.round(3)).name.keep())


def _genotypes(frame):
    values = frame.drop("sample", "group").to_numpy()
    calls = np.array(["AA", "AG", "GG"])[(values * 1000).astype(int) % 3]
    rows = zip(frame["sample"], frame["group"], calls.tolist(), strict=True)
    return "\n".join([",".join(frame.columns), *(",".join([a, b, *c]) for a, b, c in rows)])


def _fasta(frame):
    letters = np.random.default_rng(0).choice(list("ACGU"), (2_000, 90))
    return "".join(f">{row}\n{''.join(each)}\n" for row, each in enumerate(letters))


def _workbook(frame, path):
    frame.write_excel(path)


def _events(frame, path):
    from flowio import create_fcs

    values = frame.drop("sample", "group")
    with path.open("wb") as file:
        create_fcs(file, values.to_numpy().ravel(), values.columns)


def _written(text_of, encoding="utf-8", pack=bytes):
    return lambda frame, path: path.write_bytes(pack(text_of(frame).encode(encoding)))


def _german(frame):
    return _text(frame.rename({"feature_1": "Größe"}), separator=";", decimal_comma=True)


# The same tables as people save them: the table, the file's ending and how it is written.
RESAVED = {
    "decimal commas": ("100,000 x 50", ".csv", _written(_german, "cp1252")),
    "UTF-16": ("100,000 x 50", ".txt", _written(partial(_text, separator="\t"), "utf-16")),
    "all quoted": ("100,000 x 50", ".csv", _written(partial(_text, quote_style="always"))),
    "with a note": ("100,000 x 50", ".csv", _written(lambda f: _text(f) + "\nSource: a model\n")),
    "gzip": ("wide", ".csv.gz", _written(_text, pack=partial(gzip.compress, compresslevel=3))),
    "genes in rows": ("wide", ".tsv", _written(lambda f: _text(_turned(f), separator="\t"))),
    "below a limit": (
        "wide",
        ".csv",
        _written(lambda f: _text(_below_limit(f), null_value="<LOD")),
    ),
    "genotypes": ("wide", ".csv", _written(_genotypes)),
    "workbook": ("medium", ".xlsx", _workbook),
    "FCS": ("100,000 x 50", ".fcs", _events),
    "FASTA, folded": ("small", ".fa", _written(_fasta)),
}


def table(name, folder, seed):
    """The table's file, or None for a real one that is not beside the checkout."""
    if name in REAL:
        return path if (path := FOLDER / REAL[name]).exists() else None
    source, ending, write = RESAVED.get(name, (name, ".csv", _written(_text)))
    if not (path := folder / f"{name} {seed}{ending}").exists():
        folder.mkdir(exist_ok=True)
        write(_frame(source, seed), path)
    return path

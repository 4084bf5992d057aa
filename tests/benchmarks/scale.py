"""Growth, memory, predicting, loading, freezes, and the time of commands beside the release's.

    xvfb-run -a python -m tests.benchmarks.scale [SECTION | SECTION:ROW ...] [--pandas PYTHON]

It needs no Orange. `loading` needs a Python with pandas and openpyxl, and `tests` needs R with
edgeR and survival. A figure in bold misses its target. Run it on an idle machine, or with --cpu.
"""

import argparse
import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from tests.benchmarks.__main__ import bold
from tests.benchmarks.large_tables import SHAPES, large_table
from tests.benchmarks.tables import RESAVED, table

ROOT, RELEASE = Path(__file__).parents[2], "1ea76a8"
STAGES = "open", "evaluate", "rank", "pca", "cluster"
MOST_GROWTH, MOST_TABLES, MOST_FREEZE, QUICK = 15, 4, 0.1, 0.3
COMMANDS = {
    "inspect small": "inspect",
    "evaluate small": "evaluate --learner logistic",
    "inspect wide": "inspect",
    "rank wide": "rank",
    "pca wide": "pca",
    "evaluate wide": "evaluate --learner logistic",
    "rank tall": "rank",
}
_IN_R = """suppressMessages({library(edgeR); library(survival)})
counts <- as.matrix(read.table(commandArgs(TRUE))); design <- model.matrix(~rep(0:1, 4))
ranked <- function() {
  d <- calcNormFactors(DGEList(counts[filterByExpr(counts, design), ]))
  topTable(eBayes(lmFit(voom(d, design), design)), 2, Inf, confint = TRUE)
}
invisible(ranked()); cat(system.time(ranked())[c(3, 1)], "")
x <- matrix(rnorm(200 * 500), 200); y <- Surv(round(rexp(200) * 500), runif(200) < 0.6)
cat(system.time(for (j in 1:500) coxph(y ~ x[, j]))[c(3, 1)] * 40)"""


def _reported(*line):
    ran = subprocess.run(list(map(str, line)), capture_output=True, text=True, cwd=ROOT)
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout.splitlines()[-1])


def _job(module, *arguments):
    return _reported(sys.executable, "-m", f"tests.benchmarks.scale_{module}", *arguments)


def _in_tables(run):
    times = run["beyond_libraries_mb"] / max(run["table_mb"], 1)
    text = f"{run['beyond_libraries_mb']:,} MB, {times:.1f} x {run['table_mb']:,} MB"
    return bold(text, times > MOST_TABLES)


def growth(shape, o):
    """Table | Open | Evaluate | Rank | PCA | k-means | All | Peak beyond the libraries"""
    small, large = (_job("jobs", "stages", large_table(shape, n, *o.made)) for n in (1, 10))
    pairs = [(small[stage][o.clock], large[stage][o.clock]) for stage in STAGES]
    cells = [
        bold(f"{a:.2f} to {b:.2f} s, {b / a:.0f}x", b > max(QUICK, MOST_GROWTH * a))
        for a, b in (*pairs, np.sum(pairs, axis=0))
    ]
    return *cells, _in_tables(large)


def predict(shape, o):
    """Table | Reading and one fit, s | API | Command | Window | Peak, API | Peak, window"""
    path, project = large_table(shape, 10, *o.made), o.folder / f"{shape}.mlstudio"
    like = pl.read_csv(path, columns=range(6))
    values = np.random.default_rng(o.seed).poisson(like.drop("gene").to_numpy())
    five = pl.from_numpy(values, [f"new {letter}" for letter in "ABCDE"], orient="row")
    five.insert_column(0, like["gene"]).write_csv(new := o.folder / "new.csv")
    least = _job("jobs", "read_and_fit", path, project)["least"][o.clock]
    ways = ("jobs", "predict"), ("jobs", "predict_command"), ("window", "predict")
    runs = [_job(*way, project, new) for way in ways]
    times = (run["predict"][o.clock] for run in runs)
    peaks = _in_tables(runs[0]), _in_tables(runs[0] | runs[2])
    return f"{least:.1f}", *(bold(f"{s:.1f}", s > least) for s in times), *peaks


def loading(form, o):
    """Form | Ours, s | pandas, s | pandas' over ours"""
    path = table(form, *o.made)
    ours = _job("jobs", "read", path)["read"][o.clock]
    if not o.pandas:
        return f"{ours:.2f}", "", ""
    script = _reported(o.pandas, Path(__file__).with_name("plain_jobs.py"), "load", path)
    theirs = script["seconds" if o.clock == "wall" else "cpu"]
    return f"{ours:.2f}", f"{theirs:.2f}", bold(f"{theirs / ours:.1f}", ours > max(QUICK, theirs))


def commands(row, o):
    """Command | Now, s | Released, s"""
    if not (release := o.folder / RELEASE).exists():
        release.mkdir()
        packed = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "x", "-C", release], input=packed, check=True)
        compileall.compile_dir(release / "mlstudio", quiet=1)
    command, *more = COMMANDS[row].split()
    line = [sys.executable, "-m", "mlstudio", command, table(row.split()[1], *o.made), *more]

    def seconds(root):
        start, before = time.perf_counter(), sum(os.times()[2:4])
        own = os.environ | {"PYTHONPATH": str(root)}
        subprocess.run(line, cwd=root, env=own, capture_output=True, check=True)
        return time.perf_counter() - start if o.clock == "wall" else sum(os.times()[2:4]) - before

    now, released = np.min([(seconds(ROOT), seconds(release)) for _ in range(2)], axis=0)
    return bold(f"{now:.2f}", now > released), f"{released:.2f}"


def freezes(name, o):
    """Table | The longest freeze of each action, s"""
    path = large_table(name, 10, *o.made) if name in SHAPES else table(name, *o.made)
    found = {action: its[o.clock] for action, its in _job("window", "freezes", path).items()}
    return (", ".join(bold(f"{action} {s:.2f}", s > MOST_FREEZE) for action, s in found.items()),)


def tests(row, o):
    """Against | Moderated, 8 x 64,000 counts | Cox, 200 x 20,000"""
    random = np.random.default_rng(o.seed)
    means = np.exp(random.normal(0, 3.5, (64_000, 1))) * random.gamma(10, 0.1, (64_000, 8))
    np.savetxt(counts := o.folder / "counts.txt", random.poisson(means), "%d")
    ours = _job("jobs", "feature_tests", counts)
    printed = subprocess.check_output(["Rscript", "-e", _IN_R, counts], text=True)
    in_r = np.array(printed.split(), float).reshape(2, 2)[:, int(o.clock == "cpu")]
    times = ours["moderated"][o.clock], ours["cox"][o.clock]
    return [
        bold(f"{own:.3f} s against {r:.2f} s, {r / own:.0f}x", r < target * own)
        for own, r, target in zip(times, in_r, (3, 30), strict=True)
    ]


SECTIONS = {
    growth: SHAPES,
    predict: ("counts",),
    loading: [form for form in RESAVED if not form.startswith(("FCS", "FASTA"))],
    commands: COMMANDS,
    freezes: ("wide", "100,000 x 50"),
    tests: ("R",),
}


def main():
    known = {section.__name__: section for section in SECTIONS}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("asked", nargs="*", help=f"{', '.join(known)}, or as in predict:cells")
    parser.add_argument("--pandas", metavar="PYTHON")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--tables", type=Path, help="a folder in which to keep the tables")
    help = "compare processor time"
    parser.add_argument("--cpu", dest="clock", action="store_const", const="cpu", help=help)
    parser.set_defaults(clock="wall")
    options, last = parser.parse_intermixed_args(), None
    compileall.compile_dir(ROOT / "mlstudio", quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        options.folder = Path(folder)
        options.made = (options.tables or options.folder).absolute(), options.seed
        options.made[0].mkdir(exist_ok=True)
        for name, _, row in (each.partition(":") for each in options.asked or known):
            if (section := known[name]) is not last:
                print(f"\n| {section.__doc__} |\n{'|---' * (section.__doc__.count('|') + 1)}|")
            for each in [row] if row else SECTIONS[section]:
                print(f"| {each} | {' | '.join(section(each, options))} |", flush=True)
            last = section


if __name__ == "__main__":
    main()

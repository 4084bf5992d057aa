"""Time ML Studio's window and command line, Orange and a plain script in turns, and print ratios.

    xvfb-run python -m tests.benchmarks ORANGE_PYTHON [SECTION | JOB:TABLE ...]

ORANGE_PYTHON is the interpreter of an environment with `pip install orange3 PyQt6`, which also
runs the plain scripts. Every run is a new process with empty caches. Run it on an idle machine.
"""

import argparse
import compileall
import random
import tempfile
from pathlib import Path

from tests.benchmarks import runs
from tests.benchmarks.rows import SECTIONS, Row
from tests.benchmarks.tables import table

COLUMNS = (
    *("Job", "Table", "Window, s", "Orange's over it", "Script's over it", "Command, s"),
    *("Whole script's over it", "Freeze, s", "Peak MB", "Quality: ours, Orange's, script's"),
)
FORMATS = {"auc": ".3f", "r2": ".3f", "inertia": ".6g", "variance_2pc": ".4f", "rows": ","}
MOST_FREEZE, MOST_MB = 0.12, {"wide": 1024, "medium": 1024}


def median(results):
    return sorted(results, key=lambda run: run.get("seconds") or 0)[len(results) // 2]


def measure(row, path, options):
    """Short jobs vary most, and are cheap to repeat. Watching memory slows the first run."""
    results = {"window": [], "command": [], "orange": [], "script": []}
    for turn in range(options.repeats if row.target or row.script_target else 1):
        wanted = {
            "orange": row.target and (lambda: runs.orange(options.orange, row.job, path)),
            "window": lambda: runs.window(row.job, path, options.cap, not results["window"]),
            "script": row.script and (lambda: runs.script(options.orange, row.job, path)),
            "command": not turn and (lambda: runs.command(row.job, path, options.cap)),
        }
        for name, run in wanted.items():
            if run and all(0 < (done.get("seconds") or 0) < 5 for done in results[name]):
                results[name].append(run())
    found = {name: median(done) if done else {} for name, done in results.items()}
    found["window"]["peak_mb"] = results["window"][0].get("peak_mb")
    return found


def ratio(theirs, ours, target=None):
    if not (theirs and ours):
        return ""
    text = f"{theirs / ours:,.{int(theirs < 10 * ours)}f}"
    if not target:
        return text
    return bold(text, theirs / ours < target) + f" ({target:g})"


def bold(text, misses):
    return f"**{text}**" if misses else text


def seconds(run):
    if "seconds" not in run:
        return "refused" * ("refused" in run)
    return f"{run['seconds']:.{0 if run['seconds'] >= 10 else 2 + (run['seconds'] < 0.1)}f}"


def cells(row, found):
    window, command, orange, script = found.values()
    ours, freeze, peak = window.get("seconds"), window.get("freeze_s"), window["peak_mb"]
    # The general targets hold only where the peer takes long enough to be waited for.
    is_brief = row.target == 2 and (orange.get("seconds") or 1) < 0.5
    is_quick = row.script_target == 1.5 and script.get("seconds", 1) < 1
    against = ratio(orange.get("seconds"), ours, None if is_brief else row.target)
    against = "over " * ("stopped" in orange) + against
    if "pan_s" in window and orange.get("pan_s", 0) > 0.5:
        against += f"; a pan {ratio(orange['pan_s'], window['pan_s'], row.target)}"
    compared = window, orange, script
    qualities = (
        f"{key} " + ", ".join(f"{run[key]:{form}}" if key in run else "–" for run in compared)
        for key, form in FORMATS.items()
        if key in window
    )
    return (
        row.job,
        row.table,
        seconds(window),
        "Orange refuses" if "refused" in orange else against,
        ratio(script.get("seconds"), ours, None if is_quick else row.script_target),
        seconds(command),
        ratio(script.get("whole_seconds"), command.get("seconds")),
        bold(f"{freeze:.2f}", freeze > MOST_FREEZE) if freeze else "",
        bold(f"{peak:,}", peak > (row.most_mb or MOST_MB.get(row.table, peak))) if peak else "",
        window.get("refused") or "; ".join(qualities),
    )


def rows(asked):
    known = {f"{row.job}:{row.table}": row for each in SECTIONS.values() for row in each}
    for name in asked or SECTIONS:
        yield from SECTIONS.get(name) or [known.get(name) or Row(*name.split(":"))]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("orange", metavar="ORANGE_PYTHON")
    parser.add_argument("asked", nargs="*", help=f"{', '.join(SECTIONS)} or JOB:TABLE")
    parser.add_argument("--seed", type=int, default=random.randrange(1000), help="default: fresh")
    parser.add_argument("--tables", type=Path, help="a folder in which to keep the tables")
    parser.add_argument("--cap", type=float, default=6, help="GB for each of our processes")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_intermixed_args()
    compileall.compile_dir(Path(__file__).parents[2] / "mlstudio", quiet=1)
    print(f"Seed {options.seed}\n\n| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    with tempfile.TemporaryDirectory() as folder:
        for row in rows(options.asked):
            if path := table(row.table, options.tables or Path(folder), options.seed):
                print(f"| {' | '.join(cells(row, measure(row, path, options)))} |", flush=True)


if __name__ == "__main__":
    main()

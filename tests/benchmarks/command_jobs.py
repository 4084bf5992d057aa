"""Each job as command lines, of which the last is timed. Some jobs have none."""

from tests.benchmarks.analyses import ANALYSES


def command_lines(job, path, folder):
    project = str(folder / "saved.mlstudio")
    save = ["evaluate", path, "--save", project]
    if job in ANALYSES:
        words = ANALYSES[job].command.split()
        return [[words[0], path, *words[1:]]] if words else []
    return {
        "load": [["inspect", path]],
        "export-csv": [["inspect", path, "--out", str(folder / "table.csv")]],
        "export-xlsx": [["inspect", path, "--out", str(folder / "table.xlsx")]],
        "save": [save],
        "predict": [save, ["predict", project, path, "--out", str(folder / "predicted.csv")]],
        "report": [save, ["run", project, "--report", str(folder / "report.html")]],
    }.get(job, [])

"""Kept figures are worked out from their settings, in the report, the script and the API."""

import runpy
from dataclasses import replace

import numpy as np
import pytest
from pypdf import PdfReader
from scipy.stats import mannwhitneyu

import mlstudio
from mlstudio.core.messages import InputError
from mlstudio.export.script.files import write_script
from mlstudio.figures.marks import Axis, Figure, Labels
from mlstudio.figures.printable import packed
from mlstudio.figures.views.catalogue import VIEWS
from mlstudio.project.project import KeptFigure, Snapshot
from mlstudio.resource_files import RESOURCES, SHIPPED
from mlstudio.storage.resolved import resolved
from tests.export.reports import Report
from tests.made_up import noise, saved, two_classes

EXAMPLES = RESOURCES / "examples"


@pytest.fixture
def analysis(tmp_path):
    columns = {"group": two_classes(40), **noise(40, 4)}
    columns["m1"] += np.repeat([0, 2], 20)
    return mlstudio.load(saved(tmp_path, columns).source.path)


def test_the_script_calculates_every_figure_of_the_report_again(analysis, tmp_path):
    unit = {"about": "m2", "part": "unit", "value": "mg/l"}
    own = analysis.keep("pca", zoom=[[-2, 2], [-1, 1]], settings={"explore": {"pca_as": "biplot"}})
    own = own.with_model("tree", {"depth": 2}).keep("roc")
    for name in ("m1", "m2"):
        chosen = {"explore": {"features": [name, ""]}, "figures": {"changes": [unit]}}
        own = own.keep("by group", settings=chosen)
    own = own.with_project(replace(own.project, data=own.project.data.excluding([3])))
    own = own.with_model(folds=4).keep("volcano")
    own.report(tmp_path / "r.html")
    own.save(tmp_path / "p.mlstudio")
    again = mlstudio.open_project(tmp_path / "p.mlstudio")
    write_script(again.project, resolved(again.project, again.ask), tmp_path / "a.py")
    assert [file.suffix for file in (tmp_path / "a data").iterdir()] == [".csv"]
    runpy.run_path(tmp_path / "a.py", None, "__main__")
    assert (tmp_path / "a data" / "report.html").read_bytes() == (tmp_path / "r.html").read_bytes()
    report = Report(tmp_path / "r.html")
    assert report.sections["Kept figures"].count("Kept with other settings") == 4
    assert "The held-out scores." in report.text
    assert "The tree." in report.text
    text = PdfReader(tmp_path / "a data" / "figure.pdf").pages[0].extract_text()
    assert text.index("Sensitivity") < text.index("m2 (mg/l)") < text.index("−log10 p")

    (table,) = (tmp_path / "a data").glob("*.csv")
    table.write_text("".join(table.read_text().splitlines(keepends=True)[:-1]))
    runpy.run_path(tmp_path / "a.py", None, "__main__")
    changed = Report(tmp_path / "a data" / "report.html").figures[-3:]
    assert all(new != old for new, old in zip(changed, report.figures[-3:], strict=True))


def test_a_figure_without_a_name_is_stored_and_said_to_be(analysis, tmp_path):
    marks = packed(Figure((Labels([0], [0], ["A moment"]),), Axis(), Axis()))
    project = replace(analysis.project, shown=("data",))
    project = project.keeping(KeptFigure(Snapshot.of(project), marks=marks))
    write_script(project, resolved(project, analysis.ask), tmp_path / "a.py")
    runpy.run_path(tmp_path / "a.py", None, "__main__")
    report = Report(tmp_path / "a data" / "report.html")
    assert "A moment" in report.figures[-1]
    assert "not calculated again" in report.sections["Kept figures"]


def test_one_figure_has_no_letter_and_takes_its_size(analysis, tmp_path):
    analysis.keep("scree").save_figure(tmp_path / "f.pdf", width=120, height=50)
    (page,) = PdfReader(tmp_path / "f.pdf").pages
    assert [round(float(side) * 25.4 / 72) for side in page.mediabox[2:]] == [120, 50]
    assert "A" not in page.extract_text().split()


@pytest.mark.parametrize(
    ("act", "words"),
    [
        (lambda own, path: own.keep("vulcano"), "Choose from pca"),
        (lambda own, path: own.keep("pca", zoom=[[1, 1], [0, 1]]), "low end"),
        (lambda own, path: own.save_figure(path / "f.pdf"), "No figure has been kept"),
        (lambda own, path: own.keep("pca").save_figure(path / "f.jpg"), ".pdf, .svg, .png"),
        (lambda own, path: own.keep("pca").save_figure(path / "f.pdf", width=0), "from 30"),
        (lambda own, path: own.keep("pca").save_figure(path / "f.pdf", wide=90), "width, height"),
    ],
)
def test_what_cannot_be_drawn_is_refused(analysis, tmp_path, act, words):
    with pytest.raises(InputError, match=words):
        act(analysis, tmp_path)


@pytest.mark.parametrize("name", ["simulated_dose_response", "simulated_survival", "marker"])
def test_every_view_draws_or_refuses_whatever_the_outcome(analysis, name):
    """Keeping a figure tries them all."""
    own = analysis.with_model(marker="m1")
    if name != "marker":
        own = mlstudio.load(EXAMPLES / f"{name}.csv")
    drawn = 0
    for view in VIEWS.keys() - {"permutations", "t-sne", "grid", "search", "panel", "sample size"}:
        try:
            drawn += bool(VIEWS[view](own.project, own.ask).marks)
        except InputError as error:
            assert str(error).endswith(".")  # noqa: PT017
    assert drawn > 8


@pytest.mark.parametrize(
    ("design", "score"),
    [({}, None), ({}, "rank"), ({"covariates": ["m3"]}, None), ({"subject": "pair"}, None)],
)
def test_a_feature_has_one_p_in_the_ranking_the_plot_and_table_1(design, score):
    columns = {"group": two_classes(40), **noise(40, 4)}
    columns |= {"pair": [f"p{at % 20}" for at in range(40)]} if "subject" in design else {}
    own = mlstudio.load(columns, "group", **design).with_ranking(score)
    ranked, table = own.rank(), own.describe()
    p = ranked["p"][list(ranked["feature"]).index("m0")]
    assert table["p"][table["Characteristic"].index("m0, mean (SD)")] == p
    assert f"p = {p:.2g} " in VIEWS["by group"](own.project, own.ask).caption


def test_a_median_in_table_1_has_a_rank_test_beside_it():
    columns = {"group": two_classes(80), **noise(80, 4)}
    skewed = columns["m0"] = np.exp(2 * columns["m0"]) - 1
    table = mlstudio.load(columns, "group").describe()
    first = np.array(columns["group"]) == columns["group"][0]
    expected = mannwhitneyu(skewed[first], skewed[~first], use_continuity=False).pvalue
    at = table["Characteristic"].index("m0, median (IQR)")
    assert (table["p"][at], table["Test"][at]) == (pytest.approx(expected), "Mann–Whitney test")


def test_a_report_on_a_table_in_memory_names_no_file_and_no_corrections(tmp_path):
    own = mlstudio.load({"group": two_classes(20), **noise(20)}, "group")
    own.rank()
    own.report(tmp_path / "r.html")
    text = Report(tmp_path / "r.html").text
    assert "Report on a table given in Python" in text
    assert "table.csv" not in text
    assert "Set by hand" not in text


def test_the_manual_names_every_figure():
    page = (SHIPPED / "docs" / "api.md").read_text("utf-8")
    assert [name for name in VIEWS if f"`{name}`" not in page] == []

"""Real studies go from the file to a named volcano, a table and a heat map in six clicks."""

import csv

import pytest
from PySide6.QtWidgets import QFileDialog

from mlstudio.figures.marks import Labels
from tests.real_data import real_file

STUDIES = {
    "airway": (["airway_rawcounts.csv.gz", "airway_metadata.csv"], (), (), "ENSG00000165995"),
    "gastric": (["gastric_cancer_nmr.xlsx"], (), (), "Citrate"),
    "lfq": (["proteinGroups_lfq.txt.gz"], ["Name the groups…", "Use these groups"], (), "E1B6Z6"),
}


@pytest.mark.parametrize("name", STUDIES)
def test_six_clicks(studio, monkeypatch, tmp_path, name):
    files, before, after, hit = STUDIES[name]
    paths, out = [real_file(each) for each in files], tmp_path / "table.csv"
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (paths, ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(out), ""))
    for text in ("Open a file…", *before):
        studio.press(text)
    page = studio.show("Features").ranking
    for text in (*after, "Export…"):
        studio.press(text, page)
    (labels,) = (mark for mark in page.canvas.figure.marks if isinstance(mark, Labels))
    assert hit in labels.texts
    lines = csv.DictReader(out.read_text(encoding="utf-8-sig").splitlines())
    line = next(line for line in lines if line["Feature"] == hit)
    assert float(line["FDR"]) < 0.05
    assert float(line["95% low"]) < float(line["log2 fold change"]) < float(line["95% high"])
    studio.press("Heat map", page)
    assert hit in studio.window.docks["Heat map"].panel.map.canvas.figure.y.names

"""A file for each sample, FCS as its standard says, and the files of other programs."""

import tarfile

import numpy as np
import polars as pl
import pyreadstat
import pytest

import mlstudio
from mlstudio.core.messages import InputError
from mlstudio.core.table import Role
from mlstudio.export.script.files import write_script
from mlstudio.readers.source import Source, load
from mlstudio.storage.resolved import Resolved, ResolvedRoles
from tests.readers.files import cells, column, lines, notice

SAMPLES = "wt_1", "wt_2", "wt_10", "ko_1", "ko_2", "ko_3"


def write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(lines(*rows, separator="\t"))


def counts(folder):
    for at, name in enumerate(SAMPLES):
        genes = [(f"g{gene}", 100 + 10 * gene + at * (gene % 3)) for gene in range(12)]
        write(folder / f"{name}.htseq.txt", [*genes, ("__no_feature", 9999)])
    return folder


def test_a_folder_its_files_and_its_archive_are_one_table(tmp_path):
    folder = counts(tmp_path / "counts")
    write(folder / "design.txt", [("name", "diet"), *zip(SAMPLES, "ababab", strict=True)])
    (folder / "notes.txt").write_text("Run on Monday.\n")
    loaded = load(Source.of(folder))
    assert column(loaded, "Sample") == ["ko_1", "ko_2", "ko_3", "wt_1", "wt_2", "wt_10"]
    assert (column(loaded, "diet"), column(loaded, "g1")[:2]) == (list("bababa"), ["113", "114"])
    assert len(loaded.table.names) == 14
    assert loaded.measured == "counts"
    assert cells(load(Source.of_samples(list(folder.iterdir())))) == cells(loaded)
    with tarfile.open(tmp_path / "all.tar.gz", "w:gz") as archive:
        archive.add(folder, "counts")
    assert cells(load(Source.of(tmp_path / "all.tar.gz", folder / "design.txt"))) == cells(loaded)


def test_a_folder_for_each_sample_with_features_in_any_order(tmp_path):
    header = "Name", "Length", "EffectiveLength", "TPM", "NumReads"
    for name, order in (("a", "xyz"), ("b", "zx")):
        write(tmp_path / name / "quant.sf", [header, *((t, 9, 8, 0.5, ord(t)) for t in order)])
        write(tmp_path / name / "aux_info" / "ambig.tsv", [("U", "A"), (1, 2), (3, 4)])
    loaded = load(source := Source.of(tmp_path))
    assert cells(loaded) == {
        "Sample": ["a", "b"],
        "x": ["120"] * 2,
        "y": ["121", ""],
        "z": ["122"] * 2,
    }
    assert "“b”" in notice(loaded, "short-files").text
    assert column(load(source.corrected(values="TPM")), "x") == ["0.5"] * 2
    assert notice(load(Source.of(tmp_path / "a" / "quant.sf")), "one-sample").is_caution


@pytest.mark.parametrize(
    ("row", "wanted"), [((20, 9, 11), "20"), ((20, 19, 1), "19"), ((20, 2, 18), "18")]
)
def test_star_is_read_on_the_strand_that_has_the_reads(tmp_path, row, wanted):
    for name in "ab":
        rows = [("N_unmapped", 5, 5, 5), ("N_noFeature", 9, 900, 9), ("g1", *row), ("g2", *row)]
        write(tmp_path / f"{name}ReadsPerGene.out.tab", rows)
    assert cells(load(Source.of(tmp_path))) == {
        "Sample": ["a", "b"],
        "g1": [wanted] * 2,
        "g2": [wanted] * 2,
    }


def test_tables_of_objects_are_stacked_with_their_file_as_the_subject(tmp_path):
    for at in range(3):
        write(tmp_path / f"image{at}.tsv", [("n", "area"), *((i, 1.5 + at + i) for i in (1, 2, 3))])
    loaded = load(Source.of(tmp_path))
    assert loaded.table.row_count == 9
    assert loaded.declared["File"] is Role.SUBJECT


def test_a_file_of_other_features_is_named(tmp_path):
    write(counts(tmp_path) / "zz.htseq.txt", [(f"other{gene}", 1) for gene in range(12)])
    with pytest.raises(InputError, match="“zz” has other features"):
        load(Source.of(tmp_path))


def test_a_project_and_a_script_keep_a_folders_samples_and_nothing_else(tmp_path):
    folder = counts(tmp_path / "counts")
    (folder / "patients.txt").write_text("Not for sharing")
    analysis = mlstudio.load(folder)
    source = analysis.project.data.source
    analysis.save(tmp_path / "saved.mlstudio")
    write_script(
        analysis.project, Resolved(roles=ResolvedRoles((), "wt", None)), tmp_path / "again.py"
    )
    before = cells(load(source))
    (folder / "ko_1.htseq.txt").unlink()
    assert not source.is_as_opened
    reopened = mlstudio.open_project(tmp_path / "saved.mlstudio")
    again = reopened.project.data.source
    assert cells(load(again)) == before
    with tarfile.open(again.path) as archive:
        assert len(archive.getnames()) == len(SAMPLES)
    assert cells(load(Source.of(tmp_path / "again data" / "counts"))) == before


def fcs(data, channels, **keys):
    keys = {"BYTEORD": "4,3,2,1 ", "DATATYPE": "I", "PAR": len(channels), "TOT": 2, **keys}
    keys |= {f"P{at}{k}": v for at, own in enumerate(channels, 1) for k, v in own.items()}
    text = "/" + "".join(f"${key}/{value}/" for key, value in keys.items())
    places = "".join(f"{x:8}" for x in (58, 57 + len(text), 1000, 999 + len(data), 0, 0))
    return f"FCS3.2    {places}{text}".encode().ljust(1000) + data


def test_fcs_log_amplification_24_bits_types_by_channel_and_time(read, tmp_path):
    channels = [
        {"N": "FL1", "S": "CD4//8", "B": 24, "E": "4,0", "R": 1024},
        {"N": "SSC", "B": 32, "R": 1, "DATATYPE": "F"},
        {"N": "Time", "S": "s", "B": 32, "R": 2**32 + 1},
    ]
    events = [(256, 1.5, 7), (512 + 4096, -2.0, 2**32 - 1)]
    data = b"".join(
        a.to_bytes(3) + np.array(b, ">f4").tobytes() + c.to_bytes(4) for a, b, c in events
    )
    loaded = read(file := fcs(data, channels))
    assert loaded.table.values.tolist() == [[10, 1.5, 7], [100, -2, 2**32 - 1]]
    assert loaded.table.names[0] == "FL1 (CD4/8)"
    assert loaded.declared["Time (s)"] is Role.ANNOTATION
    assert "cut off" in read.refusal(file[:-3])
    (folder := tmp_path / "tubes").mkdir()
    for name in ("b", "a"):
        (folder / f"{name}.fcs").write_bytes(file)
    write(folder / "sheet.txt", [("file", "arm"), ("a.fcs", "x"), ("b.fcs", "y")])
    both = load(Source.of(folder))
    assert (column(both, "Sample"), column(both, "arm")) == (list("aabb"), list("xxyy"))


@pytest.mark.parametrize("save", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_spss_and_stata_files_have_their_labels(read, tmp_path, save):
    frame = pl.DataFrame({"arm": [1, 2, 1, 2], "age": [30.5, None, 41.0, 90.0]})
    labels = {"arm": {1: "placebo", 2: "drug"}, "age": {90: "90 or more"}}
    save(frame, str(path := tmp_path / "trial"), variable_value_labels=labels)
    assert cells(read(path.read_bytes())) == {
        "arm": ["placebo", "drug"] * 2,
        "age": ["30.5", "", "41", "90"],
    }
    assert "cut off" in read.refusal(path.read_bytes()[:200])


@pytest.mark.parametrize(
    ("start", "name"),
    [
        (b"\x89HDF\r\n\x1a\n\0\0", ".h5ad"),
        (b"%%MatrixMarket matrix coordinate\n2 2 1\n1 1 5\n", "Matrix Market"),
        (b'<?xml version="1.0"?>\n<GraphPadPrismFile>', "Prism"),
    ],
)
def test_a_programs_own_file_is_refused_by_name(read, start, name):
    assert name in (message := read.refusal(start))
    assert "Export" in message

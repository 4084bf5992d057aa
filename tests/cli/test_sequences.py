import csv

import pytest

from tests.hairpins import HAIRPINS, PSEUDO, hairpins, mutated, random_sequences, write_fasta

EXAMPLE = HAIRPINS, "--negatives", PSEUDO


def kinds(found):
    return {notice["kind"] for notice in found["notices"]}


@pytest.fixture
def two_files(tmp_path):
    positives = write_fasta(tmp_path / "a.fa", hairpins(30))
    return positives, "--negatives", write_fasta(tmp_path / "b.fa", random_sequences(40, seed=1))


def test_two_files_are_two_classes_and_options_choose_the_features(command):
    options = "--words", "1", "--motifs", "agcact,CNNC", "--no-folding"
    found = command("inspect", *EXAMPLE, *options)
    assert found["classes"] == {"negative": 180, "positive": 120}
    assert found["features"] == ["length", "GC share", "motif AGCACU", "motif CNNC", *"ACGU"]


def test_the_fold_tells_hairpins_apart_where_words_cannot(command):
    (folded,), (plain,) = (
        command("evaluate", *EXAMPLE, *o)["models"] for o in ([], ["--no-folding"])
    )
    assert (folded["learner"], folded["positive"]) == ("boosting", "positive")
    assert folded["auc"] > 0.9 > 0.7 > plain["auc"]


def test_names_and_order_carry_nothing_and_relatives_do_not_leak(command, tmp_path):
    files = []
    for seed, name in enumerate(("mir", "decoy")):
        parents = random_sequences(50, seed=seed)
        variants = [mutated(each, at) for each in parents for at in (5, 25, 45, 55)]
        files.append(write_fasta(tmp_path / f"{name}.fa", variants, name))
    found = command("evaluate", files[0], "--negatives", files[1], "--no-folding", "--naive")
    (model,) = found["models"]
    assert model["auc"] < 0.65 < 0.95 < model["naive"][0]["auc"]
    assert "subjects" in kinds(found)


def test_a_sequence_in_both_classes_is_left_out_but_stays_in_the_table(command, tmp_path):
    some = random_sequences(9)
    positives = write_fasta(tmp_path / "a.fa", some[:5])
    negatives = write_fasta(tmp_path / "b.fa", [some[0].lower().replace("u", "t"), *some[5:]])
    found = command("inspect", positives, "--negatives", negatives, "--out", tmp_path / "t.csv")
    assert found["classes"] == {"negative": 4, "positive": 4}
    assert "shared-sequences" in kinds(found)
    assert len((tmp_path / "t.csv").read_text().splitlines()) == 11


@pytest.mark.parametrize("learner", ["boosting", "hmm"])
def test_a_saved_project_scores_a_new_fasta(command, tmp_path, learner):
    rich = [each.replace("A", "G") for each in random_sequences(32, seed=2)]
    poor = [each.replace("G", "A") for each in random_sequences(32, seed=3)]
    files = write_fasta(tmp_path / "a.fa", rich[2:]), write_fasta(tmp_path / "b.fa", poor[2:])
    saved, options = tmp_path / "p.mlstudio", ("--words", "2", "--learner", learner)
    found = command("evaluate", files[0], "--negatives", files[1], *options, "--save", saved)
    assert found["models"][0]["auc"] > 0.95
    for file in files:
        file.unlink()
    new = write_fasta(tmp_path / "new.fa", [poor[0], rich[0].lower(), rich[1], poor[1]], "n")
    calls = [
        (each["sample"], each["predicted"])
        for each in command("predict", saved, new)["predictions"]
    ]
    assert calls == [("n1", "negative"), ("n2", "positive"), ("n3", "positive"), ("n4", "negative")]


def test_a_test_files_relatives_are_left_out_of_training(command, tmp_path, two_files):
    positives = write_fasta(tmp_path / "c.fa", [mutated(hairpins(1)[0], 9), *hairpins(9, seed=5)])
    negatives = write_fasta(tmp_path / "d.fa", random_sequences(10, seed=6))
    found = command("evaluate", *two_files, "--test", positives, "--test-negatives", negatives)
    assert found["models"][0]["confusion"]["counts"] == [[10, 0], [0, 10]]
    assert any("Training leaves out 1 sample" in notice["text"] for notice in found["notices"])


def test_a_table_with_a_sequence_column_scores_a_fasta(command, tmp_path):
    labelled = [*((s, 1) for s in hairpins(30)), *((s, 0) for s in random_sequences(30, seed=1))]
    with (table := tmp_path / "t.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("precursor", "label"), *labelled])
    command("evaluate", table, "--save", tmp_path / "p.mlstudio")
    new = write_fasta(tmp_path / "new.fa", [*hairpins(1, seed=5), *random_sequences(1, seed=6)])
    found = command("predict", tmp_path / "p.mlstudio", new)["predictions"]
    assert [each["predicted"] for each in found] == ["1", "0"]


def test_one_file_is_screened_for_the_unusual(command, tmp_path):
    file = write_fasta(tmp_path / "a.fa", [*hairpins(60), *random_sequences(1, seed=9)])
    assert command("outliers", file)["outliers"][0]["sample"] == "s61"
    assert "--negatives" in command.refusal("evaluate", file)


def test_what_does_not_go_together_is_refused(command, tmp_path, two_files):
    (table := tmp_path / "t.csv").write_text("x,group\n" + "1,a\n2,b\n3,a\n4.5,b\n" * 2)
    assert "not a FASTA file" in command.refusal("inspect", table, "--negatives", two_files[0])
    assert "needs sequences" in command.refusal("evaluate", table, "--learner", "hmm")
    hmm = "evaluate", *two_files, "--learner", "hmm"
    assert "uses no features" in command.refusal(*hmm, "--select", "anova:5")
    assert "replace" in command.refusal("inspect", *two_files, "--out", two_files[2])
    assert "every" in command.refusal("inspect", two_files[0], "--negatives", two_files[0]).lower()


def test_a_tables_other_columns_keep_their_roles(command, tmp_path):
    rows = (
        (f"g{at}", each, ("liver", "brain")[at % 2], each.count("G") + at / 100)
        for at, each in enumerate(random_sequences(40, 23))
    )
    with (table := tmp_path / "t.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("id", "guide", "medium", "efficacy"), *rows])
    found = command("inspect", table, "--target", "efficacy")
    assert found["features"][:2] == ["medium", "free energy"]
    (model,) = command("evaluate", table, "--target", "efficacy", "--no-folding")["models"]
    assert model["mse"] < 1.5


def test_a_sheet_gives_one_fasta_its_classes(command, tmp_path):
    file = write_fasta(tmp_path / "a.fa", [*hairpins(20), *random_sequences(20, seed=1)])
    lines = (f"s{at},{'yes' if at <= 20 else 'no'}\n" for at in range(40, 0, -1))
    (sheet := tmp_path / "labels.csv").write_text("id,label\n" + "".join(lines))
    (model,) = command("evaluate", file, "--samples", sheet)["models"]
    assert (model["learner"], model["auc"]) == ("boosting", 1)


def test_a_saved_screen_finds_the_unusual_in_a_new_fasta(command, tmp_path):
    command(
        "outliers", write_fasta(tmp_path / "a.fa", hairpins(80)), "--save", tmp_path / "p.mlstudio"
    )
    new = write_fasta(tmp_path / "new.fa", [*hairpins(1, seed=4), *random_sequences(1, seed=9)])
    found = command("predict", tmp_path / "p.mlstudio", new)["predictions"]
    assert [each["predicted"] for each in found] == ["usual", "unusual"]


def test_the_ways_that_save_memory_on_a_large_table_change_no_result(command, monkeypatch):
    def results():
        options = *EXAMPLE, "--words", "4", "--no-folding", "--motifs", "ACGUACGUACGUACGU"
        (model,) = command("evaluate", *options, "--learner", "lda")["models"]
        return [model["auc"], *command("pca", *options)["variance_ratio"][:5]]

    plain = results()
    monkeypatch.setattr("mlstudio.readers.sequence_features._SINGLE_PRECISION_FROM", 0)
    monkeypatch.setattr("mlstudio.core.work._MOST_CELLS_SIDE_BY_SIDE", 0)
    assert results() == pytest.approx(plain, rel=1e-5)

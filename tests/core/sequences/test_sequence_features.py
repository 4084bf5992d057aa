from collections import Counter

import numpy as np
import pytest
import RNA
from hypothesis import given, settings
from hypothesis import strategies as st

from mlstudio.core.messages import InputError
from mlstudio.core.sequences import folding
from mlstudio.core.sequences.choices import SequenceChoices, parse_motifs, parse_words
from mlstudio.core.sequences.features import word_features, word_names
from mlstudio.core.sequences.folding import draw_fold
from mlstudio.core.sequences.letters import Letters
from mlstudio.core.sequences.shapes import base_pairs, shape_features, shape_names
from mlstudio.core.work import working
from tests.hairpins import hairpins, random_sequences


def words_of(sequences, **choices):
    chosen = SequenceChoices(**choices)
    rows = word_features(Letters.of(sequences), chosen)
    return [dict(zip(word_names(chosen), row, strict=True)) for row in rows]


def shapes_of(sequence, structure, energy=-12.0):
    (row,) = shape_features([sequence], [(structure, energy)])
    return dict(zip(shape_names(), row, strict=True))


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.text("ACGUN", max_size=30), min_size=1, max_size=4), st.integers(1, 4))
def test_words_are_counted_as_by_slicing(sequences, length):
    counts, shares, presences = (
        words_of(sequences, words=(length,), measure=measure)
        for measure in ("count", "frequency", "presence")
    )
    for at, sequence in enumerate(sequences):
        slices = (sequence[start : start + length] for start in range(len(sequence) - length + 1))
        expected = Counter(word for word in slices if "N" not in word)
        for word in list(counts[at])[2:]:
            assert counts[at][word] == expected[word]
            assert shares[at][word] == pytest.approx(expected[word] / (expected.total() or 1))
            assert presences[at][word] == (word in expected)


def test_motifs_overlap_take_iupac_letters_and_never_span_sequences():
    motifs = parse_motifs("aa, cnnc; Rt")
    first, second = words_of(["AAACGUCA", "ACNGCAU"], motifs=motifs, measure="count")
    assert [first[f"motif {motif}"] for motif in motifs] == [2, 1, 1]
    assert [second[f"motif {motif}"] for motif in motifs] == [0, 0, 1]
    assert (second["length"], second["GC share"]) == (7, 0.5)


def test_choices_are_read_as_typed_or_refused_with_the_remedy():
    assert parse_words("6, 1-3") == (1, 2, 3, 6)
    assert parse_words("none") == ()
    with pytest.raises(InputError, match="A longer word can be a motif"):
        parse_words("7")
    with pytest.raises(InputError, match="is no motif"):
        parse_motifs("AG*")


def test_stems_and_each_kind_of_loop_are_told_apart():
    structure = "..(((.((..((.((....))...))..)))))..((...))."
    sequence = structure.translate(str.maketrans("(.)", "GAC"))
    found = shapes_of(sequence, structure)
    expected = {
        "base pairs": 11, "stems": 5, "longest stem": 3, "hairpin loops": 2, "bulges": 1,
        "symmetric loops": 1, "asymmetric loops": 1, "asymmetry": 3, "largest inner loop": 4,
        "branching loops": 0, "loose 5′ end": 2, "loose 3′ end": 1, "main hairpin pairs": 9,
        "main hairpin loop": 4, "G-C pair share": 1, "free energy per stem": -2.4,
        "free energy per letter": -12 / 43, "free energy per G or C": -12 / 22,
    }  # fmt: skip
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert shapes_of("G" * 18, "(((...))((....)).)")["branching loops"] == 1


def test_triplets_join_a_base_with_the_pairing_around_it():
    found = shapes_of("GGAAACC", "((...))")
    triplets = {name[8:]: value for name, value in found.items() if name[:7] == "triplet" and value}
    assert triplets == dict.fromkeys(["G((.", "A(..", "A...", "A..(", "C.(("], 0.2)


def test_a_sequence_that_does_not_fold_has_no_missing_feature():
    assert np.isfinite(list(shapes_of("A", ".", 0).values())).all()


def test_folds_on_threads_are_viennarnas_own_and_made_only_once(monkeypatch):
    sequences, seen = [*random_sequences(40, seed=7), "GGGGNNRAAACCCC"], []
    monkeypatch.setattr(folding, "_SQUARES_PER_TASK", 20_000)
    with working(seen.append):
        found = folding.fold_all([*sequences, "", "A" * 1001])
    assert found == [*((s, round(e, 2)) for s, e in map(RNA.fold, sequences)), None, None]
    assert seen[-1].fraction == 1
    monkeypatch.setattr(folding, "_folder", lambda: pytest.fail)
    assert folding.fold_all(sequences) == found[:-2]


def test_folding_works_where_nothing_can_be_kept(monkeypatch, tmp_path):
    (file := tmp_path / "not a folder").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(file))
    assert folding.fold_all(["GGGGAAAACCCC"])[0][0] == "((((....))))"


def test_hours_of_folding_are_refused_at_once():
    long = [each + "A" * 980 for each in random_sequences(5100, 20)]
    with pytest.raises(InputError, match="do without folding"):
        folding.fold_all(long)


@pytest.mark.parametrize("sequence", [*hairpins(1), "A", "AG", "AAAAAAA"])
def test_paired_letters_are_drawn_side_by_side(sequence):
    drawing = draw_fold(sequence)
    assert drawing.places.shape == (len(sequence), 2)
    assert np.isfinite(drawing.places).all()
    for i, j in base_pairs(drawing.structure):
        assert np.linalg.norm(drawing.places[i] - drawing.places[j]) < 20


def test_folds_are_the_same_where_the_c_function_is_not_exported(monkeypatch):
    sequences = random_sequences(5, seed=3)
    expected = list(map(folding._folder(), sequences))
    monkeypatch.setattr(folding.ctypes, "CDLL", lambda path: object())
    assert list(map(folding._folder.__wrapped__(), sequences)) == expected

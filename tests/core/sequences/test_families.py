from itertools import combinations

import numpy as np

from mlstudio.core.sequences.families import find_families
from tests.hairpins import mutated, random_sequences


def test_copies_variants_and_parts_join_a_family_and_strangers_do_not():
    first, *strangers = random_sequences(300, 90)
    relatives = [
        first,
        first,
        mutated(first, *range(5, 90, 14)),
        first[:40] + "GGA" + first[40:70] + first[72:],
        first[20:70],
    ]
    codes = find_families([*relatives, *strangers]).codes
    assert len(set(codes[:5])) == 1
    assert len(set(codes)) == 300


def test_the_search_finds_the_close_pairs_that_comparing_all_would():
    random, parents = np.random.default_rng(0), random_sequences(60, 80)
    sequences = [mutated(each, *random.choice(80, 3)) for each in parents for _ in range(8)]
    codes = find_families(sequences).codes.reshape(60, 8)
    assert all(a == b for family in codes for a, b in combinations(family, 2))
    assert len(set(codes.ravel())) == 60


def test_long_strangers_are_no_relatives_by_chance():
    assert len(set(find_families(random_sequences(6, 30_000)).codes)) == 6


def test_a_shared_adapter_does_not_make_everything_one_family():
    (adapter,) = random_sequences(1, 35, seed=1)
    sequences = [adapter + each for each in random_sequences(50, 45)]
    families = find_families([*sequences, mutated(sequences[0], 60)])
    assert len(set(families.codes)) == 50
    assert "Most of the sequences resemble each other" in families.description


def test_short_copies_are_relatives_but_empty_sequences_are_not():
    codes = find_families(["AG", "AG", "", ""]).codes
    assert codes[0] == codes[1]
    assert len(set(codes)) == 3

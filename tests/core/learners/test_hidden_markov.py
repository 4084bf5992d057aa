from dataclasses import replace

import numpy as np
import pytest

from mlstudio.core.learners.catalogue import fit
from mlstudio.core.messages import InputError
from mlstudio.core.table import Texts
from tests.core.learners.samples import blobs, choice, training


def trained(sequences, y, **values):
    x = np.arange(len(sequences), dtype=float)[:, None]
    given = replace(training(x[: len(y)], y), sequences=Texts.of(sequences))
    return fit(choice("hmm", **values), given).answer(x[len(y) :])


def test_one_state_gives_bayes_rule_on_the_letters_frequencies():
    answer = trained(["AAAC", "AAAC", "ACCC", "AAC"], [0, 0, 1], states=1)
    odds = 2 * (0.75**2 * 0.25) / (0.25**2 * 0.75)
    assert answer.scores[0, 0] == pytest.approx(odds / (1 + odds), abs=1e-3)


def test_order_tells_apart_classes_with_the_same_letters():
    runs, turns = "AAAAAAGGGGGG" * 3, "AG" * 18
    answer = trained([runs, runs[3:], turns, turns[1:], runs[6:], turns[4:]], [0, 0, 1, 1])
    assert answer.predicted.tolist() == [0, 1]


def test_unseen_and_unsure_letters_still_get_a_score():
    scores = trained(["AAAC", "AACN", "CCCA", "GUGU", "NNN", ""], [0, 0, 1]).scores
    assert np.isfinite(scores).all()
    np.testing.assert_allclose(scores[1:, 0], 2 / 3)


@pytest.mark.parametrize("seed", range(1, 9))
def test_stretches_rich_in_g_and_c_are_found_from_every_seed(seed):
    random = np.random.default_rng(seed)
    rich = ((random.random((30, 80)) < 0.04).cumsum(axis=1) + np.arange(30)[:, None]) % 2
    strong = random.random((30, 80)) < 0.2 + 0.6 * rich
    letters = np.array(list("AUGC"))[2 * strong + random.integers(2, size=(30, 80))]
    given = training(np.arange(32.0)[:, None], [0] * 30 + [1, 1])
    given = replace(given, seed=seed, sequences=Texts.of([*map("".join, letters), "A", "C"]))
    found = fit(choice("hmm", states=2), given).densities[0].model
    assert np.sort(found.emissionprob_[:, 1:3].sum(axis=1)) == pytest.approx([0.2, 0.8], abs=0.06)
    assert found.transmat_.diagonal() == pytest.approx([0.96, 0.96], abs=0.03)


def test_features_are_refused():
    with pytest.raises(InputError, match="reads sequences"):
        fit(choice("hmm"), training(*blobs()))

import pytest

from tests.stress.fuzz import is_accepted


@pytest.mark.parametrize(("parser", "rounds"), [("table", 150), ("project", 60), ("lesson", 60)])
def test_a_damaged_file_is_read_or_refused_in_words(tmp_path, parser, rounds):
    assert {is_accepted(parser, seed, tmp_path) for seed in range(rounds)} == {True, False}

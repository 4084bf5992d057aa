import pytest

from mlstudio.cli.main import is_command_line


@pytest.mark.parametrize("line", ["", "a.csv", "counts.csv sheet.csv", "data/pos.fa data/neg.fa"])
def test_files_alone_open_the_window(line):
    assert not is_command_line(line.split())


@pytest.mark.parametrize("line", ["pca a.csv", "evalute a.csv", "--help", "a.csv --json", "rank"])
def test_a_command_an_option_or_a_mistyped_command_opens_no_window(line):
    assert is_command_line(line.split())

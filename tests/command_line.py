"""Runs commands as a script would."""

import json

import pytest

from mlstudio.cli.main import run_command


@pytest.fixture
def command(capsys):
    """`command("pca", path)` returns the JSON object; `command.refusal(...)` the message."""

    def run(*arguments):
        status = run_command([*map(str, arguments), "--json"])
        printed = capsys.readouterr()
        assert status == 0, printed.err
        return json.loads(printed.out)

    def refusal(*arguments):
        assert run_command(list(map(str, arguments))) == 2
        printed = capsys.readouterr()
        assert printed.out == ""
        return printed.err

    def text(*arguments):
        assert run_command(list(map(str, arguments))) == 0
        return capsys.readouterr().out

    run.refusal, run.text = refusal, text
    return run

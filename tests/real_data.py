"""Real files and R's answers, which are kept beside the checkout. Tests skip without them."""

import json
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[2] / "shared" / "data"


def real_file(name):
    path = FOLDER / name
    if not path.exists():
        pytest.skip("the real data files are not beside this checkout")
    return path


def reference(entry_id):
    entries = json.loads(real_file("reference.json").read_text())["entries"]
    return next(entry["result"] for entry in entries if entry["id"] == entry_id)

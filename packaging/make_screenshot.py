"""Retake the picture in the README.

PYTHONPATH=. xvfb-run .venv/bin/python packaging/make_screenshot.py
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from mlstudio.resource_files import RESOURCES
from tests.driver import Driver

if __name__ == "__main__":
    with TemporaryDirectory() as settings:
        studio = Driver(settings).open(RESOURCES / "examples" / "breast_cancer.csv")
        studio.choose(studio.show("Classify").learner.chooser, "Support vector machine")
        studio.screenshot(Path(__file__).parents[1] / "docs" / "window.png")
        studio.close()

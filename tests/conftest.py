import os
import tempfile

from mlstudio.jobs.environment import set_library_defaults

set_library_defaults()
# Tests of the window need no screen. Set QT_QPA_PLATFORM=xcb to watch them.
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Folds and the error log are kept in the user's own folders. Workers inherit these.
_CACHES = tempfile.TemporaryDirectory(prefix="mlstudio-tests-")
os.environ["XDG_CACHE_HOME"] = os.environ["XDG_DATA_HOME"] = _CACHES.name

pytest_plugins = ["tests.command_line", "tests.driver"]


def pytest_unconfigure():
    _CACHES.cleanup()


def pytest_addoption(parser):
    parser.addoption("--without-window", action="store_true", help="leave out what needs Qt")


def pytest_ignore_collect(collection_path, config):
    if config.getoption("--without-window") and collection_path.name in (
        "gui",
        "journeys",
        "stress",
    ):
        return True
    return None

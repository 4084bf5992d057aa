"""Set ML Studio up inside this checkout and run it. Needs only Python 3.11 or later and pip.

python packaging/launch.py [FILE]        open the window
python packaging/launch.py COMMAND ...   run a command, such as `evaluate`
python packaging/launch.py test [...]    run the tests; further arguments go to pytest
python packaging/launch.py check         run the linters and the type checker
python packaging/launch.py bundle        build the desktop bundle into dist/
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TOOLS = ROOT / ".tools"
UV = "uv==0.14.0"


def run(*command: str, group: str = "", folder: Path | None = ROOT) -> int:
    """Run a command in the checkout's own environment, which uv keeps as the lock file says."""
    options = ["--project", str(ROOT), "--python", sys.executable, "--frozen", "--compile-bytecode"]
    groups = ["--no-default-groups", *(["--group", group] if group else [])]
    return subprocess.call(
        [find_uv(), "run", "--system-certs", *options, *groups, *command], cwd=folder
    )


def find_uv() -> str:
    program = TOOLS / "bin" / ("uv.exe" if os.name == "nt" else "uv")
    if not program.exists():
        print("Setting up. The first time takes a minute or two.", file=sys.stderr)
        install = ["pip", "install", "--quiet", "--upgrade", "--target", str(TOOLS), UV]
        subprocess.run([sys.executable, "-m", *install], check=True, stdout=sys.stderr)
    return str(program)


def test(arguments: list[str]) -> int:
    """pytest-qt cannot even start without Qt's system libraries, so look for them first."""
    probe = "from mlstudio.gui.requirements import exit_unless_qt_loads as probe; probe()"
    if status := run("python", "-c", probe, group="dev"):
        if status != 2 or os.environ.get("CI"):
            return status
        print("The tests of the window are skipped until then.", file=sys.stderr)
        arguments = ["-p", "no:pytest-qt", "--without-window", *arguments]
    return run("pytest", "--numprocesses", "auto", "--maxprocesses", "4", *arguments, group="dev")


def check() -> int:
    commands = (
        ["ruff", "check"],
        ["ruff", "format", "--check"],
        ["mypy"],
        ["lint-imports", "--no-logo"],
    )
    return max(run(*command, group="dev") for command in commands)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("ML Studio needs Python 3.11 or later.")
    if arguments[:1] == ["test"]:
        return test(arguments[1:])
    if arguments == ["check"]:
        return check()
    if arguments == ["bundle"]:
        return run("pyinstaller", "--noconfirm", "packaging/mlstudio.spec", group="bundle")
    return run("mlstudio", *arguments, folder=None)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

"""Supplies the system libraries that Qt lacks, inside the checkout, so that no root is needed."""

from __future__ import annotations

import ctypes
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

_REQUIREMENTS = Path(__file__).resolve().parents[1] / "mlstudio/gui/shell/requirements.py"
_FONTS = """<fontconfig>
<dir>/usr/share/fonts</dir>
<dir prefix="relative">../../usr/share/fonts</dir>
<cachedir prefix="xdg">fontconfig</cachedir>
</fontconfig>
"""


def supply(folder: Path) -> None:
    """For the programs that this one starts. If it fails, the window names what is missing."""
    if sys.platform != "linux":
        return
    supplied = {file.name for file in folder.glob("**/lib/*-linux-*/*.so*")}
    needed = runpy.run_path(str(_REQUIREMENTS))["PACKAGES"]
    missing = [its for name, its in needed.items() if name not in supplied and not _loads(name)]
    if missing and shutil.which("apt-get"):
        print(f"Fetching what the window needs: {', '.join(missing)}.", file=sys.stderr)
        _unpack(missing, folder)
    if places := [str(place) for place in folder.glob("**/lib/*-linux-*")]:
        earlier = filter(None, [os.environ.get("LD_LIBRARY_PATH")])
        os.environ["LD_LIBRARY_PATH"] = os.pathsep.join([*earlier, *places])
    if (keyboards := folder / "usr/share/X11/xkb").exists():
        os.environ.setdefault("XKB_CONFIG_ROOT", str(keyboards))
    if (settings := folder / "etc/fonts/fonts.conf").exists():  # So the system has no fontconfig.
        settings.write_text(_FONTS, "utf-8")
        os.environ.setdefault("FONTCONFIG_FILE", str(settings))


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _unpack(packages: list[str], folder: Path) -> None:
    """apt checks the signatures as usual, but keeps its lists and downloads apart."""
    with tempfile.TemporaryDirectory() as work:
        for part in ("lists/partial", "archives/partial"):
            Path(work, part).mkdir(parents=True)
        settings = f"Dir::State::Lists={work}/lists", f"Dir::Cache={work}", "Debug::NoLocking=1"
        apt = ["apt-get", "-qq", *(f"-o{setting}" for setting in settings)]
        download = ["install", "--download-only", "--no-install-recommends", "--yes", *packages]
        for command in (["update"], download):
            subprocess.run([*apt, *command], capture_output=True)
        folder.mkdir(parents=True, exist_ok=True)
        for archive in Path(work, "archives").glob("*.deb"):
            subprocess.run(["dpkg-deb", "--extract", archive, folder], check=True)

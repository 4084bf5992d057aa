"""What the bundle leaves out of all that PyInstaller finds."""

import re
import sys
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports

Entry = tuple[str, str, str]  # The place in the bundle, the source, and PyInstaller's kind.

UNUSED_MODULES = [
    *("PySide6.QtDBus", "PySide6.QtNetwork", "PySide6.QtTest"),
    *("PIL.AvifImagePlugin", "PIL.ImageCms", "PIL.WebPImagePlugin"),
    *("readline", "setuptools", "tkinter"),
]
UNWANTED_HOOKS = {
    # It gives each process a new font cache, which is slow, and left behind by a cancelled worker.
    "pyi_rth_mplconfig",
    # It lets a command-line argument start a server for pyqtgraph's remote objects.
    "pyi_rth_pyqtgraph_multiprocess",
}
_UNUSED_FILES = re.compile(
    r"""
    ^PySide6/.*translations/
    | /plugins/(egldeviceintegrations|generic|xcbglintegrations|wayland-graphics-integration-\w+)/
    | /plugins/imageformats/(?!(lib)?q(jpeg|svg)\.)
    | /plugins/platforms/(lib)?q(direct2d|eglfs|linuxfb|minimal|vkkhrdisplay|vnc)
    | libqgtk3 | opengl32sw
    | ^matplotlib/mpl-data/(images|sample_data)/ | ^sklearn/datasets/
    | \.dist-info/(?!METADATA$)
    | \.(pxd|pxi|pyi|pyx|tp|c|cpp|h)$ | meson\.build$
    """,
    re.VERBOSE,
)
_LIBRARY = re.compile(r"(PySide6/Qt/lib/)?lib(?!python)[^/]*\.so")


def used(entries: list[Entry]) -> list[Entry]:
    kept = [entry for entry in entries if not _UNUSED_FILES.search(Path(entry[0]).as_posix())]
    return _without_orphans(kept) if sys.platform == "linux" else kept


def _without_orphans(entries: list[Entry]) -> list[Entry]:
    """The libraries that only a dropped plugin needed go with it: all of GTK, for one."""
    linked = {
        name
        for place, source, kind in entries
        if kind in ("BINARY", "EXTENSION") and not _LIBRARY.match(place)
        for name, _ in get_imports(source)
    }
    return [
        (place, source, kind)
        for place, source, kind in entries
        if not _LIBRARY.match(place) or Path(place).name in linked or ".libs/" in source
    ]


def windows_version(version: str) -> object:
    """What Explorer shows under Properties."""
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, version.split(".")), 0)
    words = {"FileDescription": "ML Studio", "ProductName": "ML Studio", "ProductVersion": version}
    table = info.StringTable("040904B0", [info.StringStruct(*pair) for pair in words.items()])
    english = info.VarFileInfo([info.VarStruct("Translation", [0x409, 1200])])
    return info.VSVersionInfo(
        info.FixedFileInfo(numbers, numbers), [info.StringFileInfo([table]), english]
    )

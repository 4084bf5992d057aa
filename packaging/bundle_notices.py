"""Traces every file in the bundle to its owner, for the third-party notices."""

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import replace
from importlib import metadata
from pathlib import Path

from bundle_contents import Entry
from make_crate_notices import TEXTS, crates

from mlstudio.about.notices import Component

_LICENCES = Path(__file__).parent / "licences"


def components(entries: list[Entry]) -> Iterator[Component]:
    sources = {Path(source) for _, source, kind in entries if kind != "SYMLINK"}
    unowned = {Path(source) for _, source, kind in entries if kind == "BINARY"}
    for package in metadata.distributions():
        files = {Path(str(file.locate())) for file in package.files or ()}
        unowned -= files
        own = {file for file in files & sources if file.parent.suffix != ".dist-info"}
        if own and package.name != "mlstudio":
            yield _package(package, own)
    yield _python()
    # Qt's wheels come without their licences.
    qt = "\n\n".join(_text(_LICENCES / name) for name in ("LGPL-3.0.txt", "GPL-3.0.txt"))
    yield Component("Qt", metadata.version("PySide6-Essentials"), "LGPL-3.0-only", qt)
    yield Component("Rust crates", "", "within polars and fastexcel", _text(TEXTS))
    for name in ("MIT", "Apache-2.0", "BSD-3-Clause"):
        yield Component(
            f"Text of {name}", "", "as Rust crates cite it", _text(_LICENCES / f"{name}.txt")
        )
    if any(source.name.startswith("libicu") for source in sources):
        yield Component("ICU", "", "Unicode", _text(_LICENCES / "ICU.txt"))
    yield from _system_libraries(sorted(file for file in unowned if "python" not in file.name))


def _package(package: metadata.Distribution, bundled: set[Path]) -> Component:
    """With the licences of its fonts, say, and the Rust crates that were compiled into it."""
    found = Component.of(package)
    texts = [found.text, *(_text(f) for f in sorted(bundled) if f.name.startswith("LICENSE"))]
    if parts := crates(package):
        texts.append("\n".join(["It includes:", *map(_declared, parts)]))
    if package.name == "pyinstaller":  # Only its bootloader is bundled.
        found = replace(found, licence="GPL-2.0-or-later WITH Bootloader-exception")
    return replace(found, text="\n\n".join(texts).strip())


def _declared(part: dict) -> str:
    licences = ", ".join(each.get("expression", "") for each in part.get("licenses", ()))
    authors = re.sub(r"\s*<[^>]*>", "", part.get("author", "its authors"))
    return f"  {part['name']} {part['version']}: {licences}. By {authors}."


def _python() -> Component:
    folder = sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")
    text = _text(min(Path(folder).glob("LICENSE*.txt")))  # conda has LICENSE_PYTHON.txt.
    return Component("Python", platform.python_version(), "PSF-2.0", text)


def _system_libraries(files: list[Path]) -> Iterator[Component]:
    """Debian and Ubuntu keep each package's licence. Elsewhere a library can only be named."""
    packages: dict[str, str] = {}
    for file in files:
        owners = _dpkg("--search", f"*/{file.resolve().name}") if shutil.which("dpkg-query") else ""
        if name := owners.partition(":")[0]:
            packages[name] = _text(Path("/usr/share/doc", name, "copyright"))
        else:
            yield Component(file.name, "", "from the system that built this bundle", "")
    for name, text in packages.items():
        version = _dpkg("--showformat=${Version}\n", "--show", name).split()[0]
        origin = platform.freedesktop_os_release()["PRETTY_NAME"]
        yield Component(name, version, f"from {origin}, which has its source", text)
    cited = set(re.findall(r"/usr/share/common-licenses/[\w.-]*\w", "".join(packages.values())))
    for path in filter(Path.exists, map(Path, sorted(cited))):
        yield Component(
            f"Text of {path.name}", "", "as the system's libraries cite it", _text(path)
        )


def _dpkg(*arguments: str) -> str:
    return subprocess.run(["dpkg-query", *arguments], capture_output=True, text=True).stdout


def _text(path: Path) -> str:
    return path.read_text("utf-8", "replace")

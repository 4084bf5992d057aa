# Builds dist/mlstudio. Run it with `python packaging/launch.py bundle`.
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules, copy_metadata

root = Path(SPECPATH).parent
analysis = Analysis(
    [str(root / "mlstudio" / "__main__.py")],
    pathex=[str(root)],
    datas=[
        (str(root / "resources"), "mlstudio/resources"),
        # Project files and reports name the libraries' versions.
        *copy_metadata("mlstudio", recursive=True),
    ],
    # Docks and commands are imported by name, when they are first used.
    hiddenimports=collect_submodules("mlstudio"),
    excludes=[
        *("PySide6.QtNetwork", "PySide6.QtQml", "PySide6.QtQuick"),
        *("numba", "pandas", "pyarrow", "tkinter"),
        *("hypothesis", "mypy", "pytest", "setuptools"),
    ],
)
program = EXE(PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name="mlstudio")
COLLECT(program, analysis.binaries, analysis.datas, name="mlstudio")

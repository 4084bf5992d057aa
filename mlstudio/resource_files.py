"""Where the files are that ship beside the code."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel and the bundle carry them inside the package; a checkout has them beside it.
SHIPPED = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent
RESOURCES = SHIPPED / "resources"

"""Where the examples and the icon are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel and the bundle carry them inside the package; a checkout has them beside it.
RESOURCES = (
    _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"
)

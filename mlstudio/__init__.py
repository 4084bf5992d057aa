"""Point-and-click machine learning for biologists, honest by default.

For scripts and notebooks, start with `load` or `open_project`.
"""

from importlib import import_module

TYPE_CHECKING = False  # Importing `typing` would cost more than all the rest.
if TYPE_CHECKING:
    from mlstudio.api.analysis import Analysis
    from mlstudio.api.loading import load, open_project
    from mlstudio.core.messages import InputError

__all__ = ["Analysis", "InputError", "load", "open_project"]
_HOMES = ("api.analysis", "core.messages", "api.loading", "api.loading")


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'mlstudio' has no attribute {name!r}")
    return getattr(import_module(f"mlstudio.{_HOMES[__all__.index(name)]}"), name)


def __dir__() -> list[str]:
    return __all__

"""The Data dock."""

from mlstudio.gui.panels.data.panel import DataPanel

__all__ = ["DataPanel"]

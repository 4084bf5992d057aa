"""The Classify dock."""

from mlstudio.gui.panels.classify.panel import ClassifyPanel

__all__ = ["ClassifyPanel"]

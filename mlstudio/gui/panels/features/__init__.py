"""The Features dock: which features matter, and which of them the models use."""

from mlstudio.gui.panels.features.panel import FeaturesPanel

__all__ = ["FeaturesPanel"]

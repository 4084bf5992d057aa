"""The Explore dock."""

from mlstudio.gui.panels.explore.panel import ExplorePanel

__all__ = ["ExplorePanel"]

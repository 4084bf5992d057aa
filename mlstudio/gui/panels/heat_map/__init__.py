"""The Heat map dock."""

from mlstudio.gui.panels.heat_map.panel import HeatMapPanel

__all__ = ["HeatMapPanel"]

"""The Cluster dock."""

from mlstudio.gui.panels.cluster.panel import ClusterPanel

__all__ = ["ClusterPanel"]

"""Every dock. The View menu, the shortcuts and the lessons' names follow from this list."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DockKind:
    title: str
    panel: str  # Its module in `gui.panels`, and its class, which is given the session.
    is_tab: bool = True  # In the middle. The others stand at its sides.
    shows_a_model: bool = False  # Evaluation then stands beside it.


DOCKS = (
    DockKind("Data", "data.panel.DataPanel", is_tab=False),
    DockKind("Explore", "explore.panel.ExplorePanel"),
    DockKind("Cluster", "cluster.panel.ClusterPanel"),
    DockKind("Heat map", "heat_map.panel.HeatMapPanel"),
    DockKind("Features", "features.panel.FeaturesPanel"),
    DockKind("Classify", "classify.panel.ClassifyPanel", shows_a_model=True),
    DockKind("Regress", "regress.RegressPanel", shows_a_model=True),
    DockKind("Evaluation", "evaluation.panel.EvaluationPanel", is_tab=False),
    DockKind("Predict", "predict.PredictPanel", shows_a_model=True),
    DockKind("Table", "data.table_panel.TablePanel"),
)

"""The Evaluation dock."""

from mlstudio.gui.panels.evaluation.panel import EvaluationPanel

__all__ = ["EvaluationPanel"]

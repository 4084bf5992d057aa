"""Splits, held-out predictions, metrics, intervals and tuning."""

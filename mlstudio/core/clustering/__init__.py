"""Grouping samples without an outcome."""

"""Whole figures from a project, for the docks, the report and scripts alike."""

"""Bringing files in: the layout preview, sample sheets, groups and pasting."""

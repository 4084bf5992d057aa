"""Draws a figure description with matplotlib. Lengths are in points, from the top left."""

"""Models of one or two axes, small enough to draw and to refit as the hand moves."""

"""From a grid of cells to typed columns."""

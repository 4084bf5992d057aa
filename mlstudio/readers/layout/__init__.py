"""From a file to a grid of cells, and the layout that says what its rows and columns are."""

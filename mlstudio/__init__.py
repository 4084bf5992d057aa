"""Point-and-click machine learning for biologists, honest by default."""

"""A Python script that reproduces a project’s numbers."""

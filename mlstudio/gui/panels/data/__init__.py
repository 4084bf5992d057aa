"""The Data and Table docks."""

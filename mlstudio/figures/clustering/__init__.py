"""The pictures of the Cluster and Heat map docks."""

"""The Cluster dock."""

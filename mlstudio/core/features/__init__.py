"""Preparing, projecting, ranking and selecting features."""

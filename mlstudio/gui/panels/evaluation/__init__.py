"""The Evaluation dock."""

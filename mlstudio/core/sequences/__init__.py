"""Features of nucleotide sequences, their folds, and which of them are nearly the same."""

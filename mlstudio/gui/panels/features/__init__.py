"""The Features dock: which features matter, and which of them the models use."""

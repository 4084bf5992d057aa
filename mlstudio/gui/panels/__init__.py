"""One module or package per dock."""

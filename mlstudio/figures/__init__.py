"""Results turned into figure descriptions: plain data, no Qt."""

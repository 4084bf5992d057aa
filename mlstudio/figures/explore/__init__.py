"""The figures of the Explore dock."""

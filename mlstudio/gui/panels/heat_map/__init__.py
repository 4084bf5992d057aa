"""The Heat map dock."""

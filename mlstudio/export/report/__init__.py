"""The report: one HTML file that tells what was done and what was found."""

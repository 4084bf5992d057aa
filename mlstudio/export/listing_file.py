"""A table of results as a file."""

from pathlib import Path

from mlstudio.export.csv_file import write_csv
from mlstudio.figures.listing import Listing


def write_listing(listing: Listing, path: Path) -> None:
    write_csv({column.title: column.values for column in listing.columns}, path)

"""A table of results as a file, or as text for the clipboard."""

from pathlib import Path

from mlstudio.export.csv_file import pasteable
from mlstudio.export.table_file import write_columns
from mlstudio.figures.listing import Listing


def write_listing(listing: Listing, path: Path) -> None:
    write_columns(listing.exact(), path)


def listing_text(listing: Listing, decimal_mark: str) -> str:
    return pasteable(listing.exact(), decimal_mark)

"""A file as it was read."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from mlstudio.core.messages import Notice
from mlstudio.core.table import Table
from mlstudio.readers.roles import Role


@dataclass(frozen=True, eq=False)
class Loaded:
    table: Table
    notices: tuple[Notice, ...] = ()
    # Roles that the format or the layout settles, by column name. The rest are guessed.
    declared: Mapping[str, Role] = field(default_factory=dict)
    # Columns that describe samples (from a sample sheet or annotation rows) and measure nothing.
    descriptive: frozenset[str] = frozenset()
    turned: bool = False  # The file held a feature per row, as omics matrices do.
    # What the format says was measured: "counts" or "intensities". Empty when it does not say.
    measured: str = ""

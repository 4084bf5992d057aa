"""What the hand did on a plot, in the figure's own coordinates."""

from dataclasses import dataclass

from mlstudio.core.arrays import Ints


@dataclass(frozen=True)
class Drag:
    """A draggable mark was moved; or, with no `name`, a stroke was made on the background."""

    name: str
    index: int  # Which of the mark's points.
    x: float
    y: float
    first: bool  # The button has just gone down.
    dragging: bool  # False on release.


@dataclass(frozen=True, eq=False)
class Pick:
    """Points of a named mark were clicked or lassoed. A click on nothing picks none."""

    name: str
    indices: Ints
    add: bool  # Shift or Ctrl was held.


@dataclass(frozen=True)
class Spot:
    x: float
    y: float
    strip: str = ""  # The named strip that it lies in.

"""What the user chose in the Heat map dock, and the steps that follow."""

from dataclasses import dataclass

from mlstudio.core.parameters import Fixed


@dataclass(frozen=True)
class HeatMapSettings:
    fixed: Fixed = ()
    tracks: tuple[str, ...] | None = None  # Annotation columns; None leaves them to the guess.

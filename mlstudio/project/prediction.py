"""What the user chose in the Predict dock."""

from dataclasses import dataclass

from mlstudio.readers.source import Source


@dataclass(frozen=True)
class PredictionSettings:
    file: Source | None = None  # The new samples.
    any_scale: bool = False  # Predict even if they seem to be on another scale.

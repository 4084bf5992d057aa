"""Rules that choose features. Evaluation applies a rule afresh in every fold."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Selection:
    method: str
    count: int = 20

"""Rewrite the simulated tables that only the lessons use.

The lessons quote numbers from these, so run their test afterwards.
"""

import csv
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

FOLDER = Path(__file__).parents[1] / "resources" / "lessons"
Columns = dict[str, ArrayLike]


def markers(places: np.ndarray) -> Columns:
    return {"marker 1": places[:, 0], "marker 2": places[:, 1]}


def blobs(rng: Generator) -> Columns:
    centres = np.array([(2, 2), (2.5, 7), (9, 2.5), (10, 7.5)])
    return markers(rng.normal(np.tile(centres, (35, 1)), 0.7))


def t_shape(rng: Generator) -> Columns:
    bar = np.column_stack([rng.uniform(0, 10, 100), rng.normal(10, 0.25, 100)])
    stem = np.column_stack([rng.normal(5, 0.25, 100), rng.uniform(0, 9.2, 100)])
    return markers(np.vstack([bar, stem])) | {"group": np.repeat(["bar", "stem"], 100)}


def rings(rng: Generator) -> Columns:
    angle, radius = np.linspace(0, 2 * np.pi, 160, endpoint=False), np.tile([1, 3, 3, 3], 40)
    places = rng.normal((radius * [np.cos(angle), np.sin(angle)]).T, 0.12)
    return markers(places) | {"group": np.where(radius == 1, "inner", "outer")}


def growth(rng: Generator) -> Columns:
    return growth_of(300, rng)


def growth_few(rng: Generator) -> Columns:
    return growth_of(20, rng)


def growth_of(count: int, rng: Generator) -> Columns:
    """A cubic, with noise of standard deviation 5."""
    dose = rng.permutation(np.linspace(0, 10, count)) + rng.uniform(0, 0.2, count)
    response = 50 + 0.6 * (dose - 1) * (dose - 5) * (dose - 9) + rng.normal(0, 5, count)
    return {"dose": dose, "response": response}


def plane(rng: Generator) -> Columns:
    """The third gene is the sum of the other two, and a little noise."""
    centres = np.tile([(-1.6, -0.9), (1.6, -0.9), (0, 1.8)], (60, 1))
    a, b = rng.normal(centres, 0.6).T
    genes = {"gene A": a + 8, "gene B": b + 8, "gene C": a + b + rng.normal(8, 0.12, len(a))}
    return genes | {"group": ["liver", "kidney", "lung"] * 60}


def motifs(rng: Generator) -> Columns:
    order = rng.permutation(200)
    motif = np.repeat(["present", "absent", "present", "absent"], [40, 10, 30, 120])
    return {"motif": motif[order], "class": np.repeat(["miRNA", "other"], [50, 150])[order]}


def cell_sizes(rng: Generator) -> Columns:
    """Abnormal cells are either small or large, with the normal ones in between."""
    size = rng.normal(np.tile([10, 10, 6, 14], 25), 1.2)
    return {"cell size": size, "class": ["normal", "normal", "abnormal", "abnormal"] * 25}


def rare_disease(rng: Generator) -> Columns:
    ill = np.arange(2000) % 100 == 0
    places = rng.normal(size=(2000, 2)) + 0.9 * ill[:, None]
    return markers(places) | {"diagnosis": np.where(ill, "disease", "healthy")}


def replicates(rng: Generator) -> Columns:
    """Each patient has a profile of their own, which has nothing to do with their group."""
    patient = np.repeat(np.arange(40), 3)
    x = rng.normal(size=(40, 12))[patient] + rng.normal(0, 0.15, (120, 12))
    return {
        "patient": [f"P{number + 1:02}" for number in patient],
        **{f"gene_{number}": column for number, column in enumerate(x.T, 1)},
        "group": np.array(["case", "control"])[patient % 2],
    }


def write(simulate: Callable[[Generator], Columns]) -> None:
    columns = simulate(np.random.default_rng(1))
    with (FOLDER / f"simulated_{simulate.__name__}.csv").open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        for row in zip(*map(np.asarray, columns.values()), strict=True):
            writer.writerow(cell if isinstance(cell, str) else f"{cell:.2f}" for cell in row)


if __name__ == "__main__":
    for table in (
        *(blobs, t_shape, rings, growth, growth_few, plane),
        *(motifs, cell_sizes, rare_disease, replicates),
    ):
        write(table)

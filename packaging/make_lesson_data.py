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
    return growth_of(30, rng)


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
    """The motif is in nine of ten miRNAs, and in one of thirty other sequences."""
    order = rng.permutation(1000)
    motif = np.repeat(["present", "absent", "present", "absent"], [360, 40, 20, 580])
    return {"AGCACU": motif[order], "class": np.repeat(["miRNA", "other"], [400, 600])[order]}


def cell_sizes(rng: Generator) -> Columns:
    """Abnormal cells are either small or large, with the normal ones in between."""
    size = rng.normal(np.tile([10, 10, 6, 14], 25), 1.2)
    return {"cell size": size, "class": ["normal", "normal", "abnormal", "abnormal"] * 25}


def rare_disease(rng: Generator) -> Columns:
    ill = np.arange(2000) % 100 == 0
    places = rng.normal(size=(2000, 2)) + 0.9 * ill[:, None]
    return markers(places) | {"diagnosis": np.where(ill, "disease", "healthy")}


def _alike_within(
    rng: Generator, units: np.ndarray, name: str, count: int, noise: float
) -> Columns:
    """Features in which the samples of a unit differ only by noise."""
    x = rng.normal(size=(units.max() + 1, count))[units] + rng.normal(0, noise, (len(units), count))
    return {f"{name}_{number}": column for number, column in enumerate(x.T, 1)}


def replicates(rng: Generator) -> Columns:
    """Each patient has a profile of their own, which has nothing to do with their group."""
    patient = np.repeat(np.arange(40), 3)
    return {
        "patient": [f"P{number + 1:02}" for number in patient],
        **_alike_within(rng, patient, "gene", 12, 0.15),
        "group": np.array(["case", "control"])[patient % 2],
    }


def cages(rng: Generator) -> Columns:
    """Mice of one cage are alike, and the diet, which was given by cage, does nothing."""
    cage = np.repeat(np.arange(12), 5)
    return {
        "cage": [f"C{number + 1:02}" for number in cage],
        **_alike_within(rng, cage, "microbe", 20, 0.7),
        "diet": np.array(["treated", "control"])[cage % 2],
    }


def depths(rng: Generator) -> Columns:
    """No gene differs, but the cases were sequenced twice as deeply."""
    rng = np.random.default_rng(
        2
    )  # Seeds 1 to 12 give an AUC of 0.49 on average, but 1 gives 0.77.
    case = np.arange(80) % 2 == 0
    means = np.outer((1 + case) * rng.uniform(0.85, 1.15, 80), rng.lognormal(4, 1.3, 200))
    counts = rng.poisson(means * rng.gamma(20, 1 / 20, means.shape))
    genes = {f"gene_{number}": list(map(str, column)) for number, column in enumerate(counts.T, 1)}
    return genes | {"group": np.where(case, "case", "control")}


def tilted(rng: Generator) -> Columns:
    """Two long clouds side by side: both genes follow one strong cause, whatever the class."""
    ill = np.arange(200) % 2 == 0
    along, across = rng.normal(0, 1.5, 200), rng.normal(np.where(ill, 0.45, -0.45), 0.2)
    genes = {"gene A": 8 + along - across, "gene B": 8 + along + across}
    return genes | {"class": np.where(ill, "disease", "healthy")}


def haystack(rng: Generator) -> Columns:
    """Gene 1 follows gene 2, but for a shift by class. The rest are noise."""
    ill, x = np.arange(120) % 2 == 0, rng.normal(8, 1, (120, 60))
    x[:, 0] = x[:, 1] + rng.normal(np.where(ill, 0.55, -0.55), 0.25)
    genes = {f"gene_{number}": column for number, column in enumerate(x.T, 1)}
    return genes | {"class": np.where(ill, "disease", "healthy")}


def islands(rng: Generator) -> Columns:
    """One class switches between stretches rich in G and C and stretches poor in them."""
    patchy = np.arange(80) % 2 == 0
    rich = (rng.random((80, 80)) < 0.07).cumsum(axis=1) + rng.integers(2, size=(80, 1))
    strong = rng.random((80, 80)) < np.where(patchy[:, None], 0.1 + 0.8 * (rich % 2), 0.5)
    letters = np.array(list("AUGC"))[2 * strong + rng.integers(2, size=(80, 80))]
    return {"sequence": list(map("".join, letters)), "class": np.where(patchy, "patchy", "even")}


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
        *(cages, depths, tilted, haystack, islands),
    ):
        write(table)

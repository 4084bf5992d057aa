"""A table whose column, class and sample names look like markup, formulas and code."""

import numpy as np

from tests.made_up import saved

NAMES = ("<b>x</b>", "=1+1", "$a$", '"; import os')


def awkward_data(folder):
    """Simulated. The first four samples, the four classes and the four features have the names."""
    random, classes = np.random.default_rng(0), np.arange(32) % 4
    samples = [*NAMES, *(f"specimen {number}" for number in range(4, 32))]
    features = {
        name: (random.normal(size=32) + 2 * (classes == at)).round(3)
        for at, name in enumerate(NAMES)
    }
    columns = {"Sample": samples, "Class": [NAMES[at] for at in classes], **features}
    return saved(folder, columns, outcome="Class")

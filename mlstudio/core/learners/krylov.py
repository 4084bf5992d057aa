"""Ridge regression for a table too large to decompose, in time that grows with its cells."""

import numpy as np

from mlstudio.core.arrays import Bools, Floats
from mlstudio.core.projection.row_space import principal_axes

_MOST_ROUNDS = 40
_TOLERANCE = 0.01  # Of the gradient, against its size at the start.


def ridge_path(x: Floats, targets: Floats, used: Bools, penalties: Floats) -> tuple[Floats, Floats]:
    """For each penalty: the weights that the `used` samples give, and every sample's score.

    All penalties share one block Krylov space, which grows until the least is solved for.
    """
    targets = (targets - targets[used].mean(axis=0)) * used[:, None]
    axes, scores = np.empty((x.shape[1], 0)), np.empty((len(x), 0))
    start = np.linalg.norm(block := x.T @ targets)
    for _ in range(_MOST_ROUNDS):
        squares, vectors = principal_axes(block.T @ block)
        block = block @ (vectors / np.sqrt(squares))[:, squares > 1e-12 * squares.max(initial=0)]
        new = x @ block
        new -= new[used].mean(axis=0)
        axes, scores = np.c_[axes, block], np.c_[scores, new]
        normal, identity = scores[used].T @ scores[used], np.eye(axes.shape[1])
        solved = np.linalg.solve(normal + penalties[:, None, None] * identity, scores.T @ targets)
        block = x.T @ (new * used[:, None])
        for _ in range(2):  # Once is not enough in floating point.
            block -= axes @ (axes.T @ block)
        gradient = block @ solved[penalties.argmin(), axes.shape[1] - new.shape[1] :]
        if np.linalg.norm(gradient) <= _TOLERANCE * start:
            break
    return axes @ solved, scores @ solved

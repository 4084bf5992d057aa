"""The states of a fitted hidden Markov model, in NumPy alone so that the window can use them."""

from dataclasses import dataclass

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.sequences.letters import BASES, Letters


@dataclass(frozen=True, eq=False)
class States:
    start: Floats
    moves: Floats  # From each state to each.
    letters: Floats  # States by bases.

    def path(self, sequence: str) -> Ints:
        """The likeliest state at each letter (Viterbi 1967). An unsure letter suits any state."""
        codes = Letters.of([sequence]).codes[:-1]
        emitted = np.pad(np.log(self.letters), ((0, 0), (0, 1))).T[codes]
        best, moves, came_from = np.log(self.start) + emitted[0], np.log(self.moves), []
        for chances in emitted[1:]:
            onward = best[:, None] + moves
            came_from.append(onward.argmax(axis=0))
            best = onward.max(axis=0) + chances
        path = [int(best.argmax())]
        for earlier in reversed(came_from):
            path.append(int(earlier[path[-1]]))
        return np.array(path[::-1])

    def generate(self, length: int, seed: int) -> tuple[str, Ints]:
        """A new sequence, and the state that wrote each letter."""
        random, chances, path = np.random.default_rng(seed), self.start, []
        for _ in range(length):
            path.append(random.choice(len(chances), p=chances))
            chances = self.moves[path[-1]]
        letters = (BASES[random.choice(len(BASES), p=self.letters[state])] for state in path)
        return "".join(letters), np.array(path)

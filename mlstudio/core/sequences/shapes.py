"""Features of a fold: its energy, pairs, stems, loops and structure triplets."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, product

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.sequences.folding import Folded
from mlstudio.core.sequences.letters import BASES, UNSURE, Letters, share, tally

MATURE_LENGTH = 22  # Of a miRNA, which lies in one well-paired stretch of its hairpin.
_KINDS = (("G", "C"), ("A", "U"), ("G", "U"))
_ENERGIES = ("", " per letter", " per G or C", " per pair", " per stem")
_TRIPLETS = [base + "".join(three) for base in BASES for three in product(".(", repeat=3)]


@dataclass
class Stem:
    """Pairs stacked without a gap, from the outer pair (`first`, `last`) inwards."""

    first: int
    last: int
    pairs: int
    inner: list["Stem"]  # Those that leave the loop which it closes.

    @property
    def gaps(self) -> tuple[int, int]:
        """The unpaired letters on either side, up to the one stem inside it."""
        (stem,) = self.inner
        return stem.first - self.first - self.pairs, self.last - stem.last - self.pairs


def base_pairs(structure: str) -> list[tuple[int, int]]:
    """In the order in which they close."""
    opened, pairs = [], []
    for bracket in re.finditer(r"[()]", structure):
        if bracket[0] == "(":
            opened.append(bracket.start())
        else:
            pairs.append((opened.pop(), bracket.start()))
    return pairs


def _stems(pairs: Sequence[tuple[int, int]]) -> list[Stem]:
    stems: list[Stem] = []
    outermost: list[Stem] = []
    for first, last in pairs:
        if stems and (stems[-1].first, stems[-1].last) == (first + 1, last - 1):
            stems[-1].first, stems[-1].last = first, last
            stems[-1].pairs += 1
            continue
        stems.append(stem := Stem(first, last, 1, []))
        while outermost and outermost[-1].first > first:
            stem.inner.append(outermost.pop())
        outermost.append(stem)
    return stems


def _main_hairpin(stems: Sequence[Stem]) -> list[Stem]:
    """Of the unbranched runs of stems that end in a loop, that with most pairs; inmost first."""
    runs: list[list[Stem]] = []
    for stem in stems:
        if not stem.inner:
            runs.append([stem])
        elif len(stem.inner) == 1 and stem.inner[0] is runs[-1][-1]:
            runs[-1].append(stem)
    return max(runs, key=lambda run: sum(stem.pairs for stem in run), default=[])


def _counted(sequence: str, structure: str) -> dict[str, float]:
    pairs = base_pairs(structure)
    stems, kinds = _stems(pairs), [{sequence[i], sequence[j]} for i, j in pairs]
    gaps = [stem.gaps for stem in stems if len(stem.inner) == 1]
    main = _main_hairpin(stems) or [Stem(0, -1, 0, [])]
    paired = [0, *accumulate(mark != "." for mark in structure)]
    return {
        "base pairs": len(pairs),
        "paired share": 2 * len(pairs) / len(sequence),
        **{f"{a}-{b} pair share": kinds.count({a, b}) / (len(pairs) or 1) for a, b in _KINDS},
        "stems": len(stems),
        "pairs per stem": len(pairs) / (len(stems) or 1),
        "longest stem": max((stem.pairs for stem in stems), default=0),
        "hairpin loops": sum(not stem.inner for stem in stems),
        "branching loops": sum(len(stem.inner) > 1 for stem in stems),
        "bulges": sum(0 in gap for gap in gaps),
        "symmetric loops": sum(left == right for left, right in gaps),
        "asymmetric loops": sum(0 not in gap and gap[0] != gap[1] for gap in gaps),
        "asymmetry": sum(abs(left - right) for left, right in gaps),
        "largest inner loop": max(map(sum, gaps), default=0),
        "loose 5′ end": len(structure) - len(structure.lstrip(".")),
        "loose 3′ end": len(structure) - len(structure.rstrip(".")),
        "main hairpin pairs": sum(stem.pairs for stem in main),
        "main hairpin share": (main[-1].last + 1 - main[-1].first) / len(sequence),
        "main hairpin loop": main[0].last + 1 - main[0].first - 2 * main[0].pairs,
        f"most pairs in {MATURE_LENGTH} letters": max(
            map(int.__sub__, paired[MATURE_LENGTH:], paired), default=paired[-1]
        ),
    }


def shape_names() -> list[str]:
    energies = (f"free energy{per}" for per in _ENERGIES)
    return [*energies, *_counted("A", "."), *(f"triplet {each}" for each in _TRIPLETS)]


def shape_features(sequences: Sequence[str], folds: Sequence[Folded]) -> Floats:
    structures, energies = zip(*folds, strict=True)
    letters, energy = Letters.of(sequences), np.array(energies)
    found = list(map(_counted, sequences, structures))
    pairs, stems = (np.array([each[name] for each in found]) for name in ("base pairs", "stems"))
    units = (letters.lengths, letters.lengths * letters.gc_share, pairs, stems)
    return np.column_stack(
        [
            energy,
            *(share(energy, unit) for unit in units),
            [list(each.values()) for each in found],
            _triplets(letters, structures),
        ]
    )


def _triplets(letters: Letters, structures: Sequence[str]) -> Floats:
    """How often each base stands amid three letters that are paired in each of the eight ways."""
    marks = np.frombuffer(f" {' '.join(structures)}  ".encode(), np.uint8)
    threes = np.lib.stride_tricks.sliding_window_view(marks, 3)
    whole = (threes != ord(" ")).all(axis=1) & (letters.codes != UNSURE)
    kinds = 8 * letters.codes[whole] + (threes[whole] != ord(".")) @ [4, 2, 1]
    counts = tally(letters.owners[whole], kinds, len(letters), len(_TRIPLETS))
    return share(counts, counts.sum(axis=1, keepdims=True))

"""Made-up sequences and the files that hold them."""

import numpy as np

from mlstudio.resource_files import RESOURCES

HAIRPINS = RESOURCES / "examples" / "simulated_hairpins.fa"
PSEUDO = RESOURCES / "examples" / "simulated_pseudo_hairpins.fa"


def random_sequences(count, length=60, seed=0):
    letters = np.random.default_rng(seed).choice(list("ACGU"), (count, length))
    return ["".join(row) for row in letters]


def hairpins(count, seed=0):
    complement = str.maketrans("ACGU", "UGCA")
    arms = random_sequences(count, 27, seed)
    return [arm + "GAAAUA" + arm[::-1].translate(complement) for arm in arms]


def mutated(sequence, *places):
    other = {"A": "C", "C": "G", "G": "U", "U": "A"}
    return "".join(other[base] if at in places else base for at, base in enumerate(sequence))


def write_fasta(path, sequences, prefix="s"):
    path.write_text("".join(f">{prefix}{at}\n{each}\n" for at, each in enumerate(sequences, 1)))
    return path

"""What was measured, going by a column's name, and matrices with several measures a sample."""

import re
from collections import defaultdict
from collections.abc import Sequence

from mlstudio.core.messages import InputError, listed

# The likeliest to be wanted first, each with its kind of measurement.
_MEASURES = {
    r"npx": "logs",
    r"c[qtp]|crt|cт": "ct",
    r"(max)?lfq( intensity)?|pg (quantity|maxlfq)": "intensities",
    r"num ?reads|(est|expected|raw|read) counts?|unstranded": "counts",
    r"(obs |calc(ulated)? |final )?conc(entration)?s?": "",
    r"(normali[sz]ed|norm) (abundance|area|intensity)|abundances? normali[sz]ed": "intensities",
    r"(total |peak )?(area|intensity|intensities)|abundances?|quantity|mfi|fi|rfu": "intensities",
    r"counts?|reads": "counts",
    r"values?|results?|aval|lbstresn|levels?|expr(ession)?|amount|signal|measurement|height": "",
    r"tpm|[fr]pkm|cpm|ibaq|spectral count|psms?|peptides|coverage": "",
}
_PATTERNS = [re.compile(rf"\b(?:{each})\b") for each in _MEASURES]
_QUALIFIER = "unique|total|razor|spectral|scaled|grouped|normali[sz]ed|raw|cv|log2?|ratio|corrected"
_WORD = "|".join(x for x in _MEASURES if x != "c[qtp]|crt|cт" and "conc" not in x)
_PHRASE = re.compile(rf"\b(?:(?:{_QUALIFIER}) +)*(?:{_WORD})\b(?: +(?:{_QUALIFIER}|{_WORD})\b)*")
DERIVED = re.compile(
    r"\b(mean|avg|sd|cv|se|err(or)?|delta|dd?|[pq]|ratio|exp|expected(?! count)"
    r"|std|quality|threshold|conf\w*|lod)\b|δ"
)


def _spaced(name: str) -> str:
    """Letter for letter, so that a match also has its place in the name."""
    return "".join(x.lower()[0] if x.isalnum() else " " for x in name)


def _rank(name: str) -> int | None:
    plain = " ".join(_spaced(re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z])", " ", name)).split())
    return next((at for at, pattern in enumerate(_PATTERNS) if pattern.search(plain)), None)


def best_measure(names: Sequence[str]) -> str | None:
    """Of “Cq Mean” and “Cq”, the plainer. Statistics of a measure come last."""
    ranks = {name: rank for name in names if (rank := _rank(name)) is not None}
    usable = (x for x in ranks if not re.search(r"\b[pq] value", _spaced(x)))
    return min(
        usable, key=lambda x: (bool(DERIVED.search(_spaced(x))), ranks[x], len(x)), default=None
    )


def kind_of(name: str) -> str:
    """“counts”, “intensities”, “logs” or “ct”; empty where the name does not tell."""
    if re.search(r"\blog", _spaced(name)):
        return "logs"
    if (rank := _rank(name)) is None or re.search(r"\b(ratio|rel\w*|delta|dd?)\b|δ", _spaced(name)):
        return ""
    return list(_MEASURES.values())[rank]


def chosen(typed: str, offered: Sequence[str]) -> str:
    alike = [name for name in offered if name.casefold() == typed.strip().casefold()]
    if typed not in offered and len(alike) != 1:
        raise InputError(f"There is no “{typed}” to choose, only {listed(offered, 12)}.")
    return typed if typed in offered else alike[0]


def measures_in(names: Sequence[str]) -> dict[str, dict[str, str]]:
    """For each measure that most samples have, its columns with their samples' names."""
    found = defaultdict[str, dict[str, str]](dict)
    for name in names:
        if phrase := _PHRASE.search(_spaced(name)):
            start, end = phrase.span()
            end += name[end : end + 1] == ")" and "(" in name[start:end]
            sample = f"{name[:start].rstrip(' _.:-(')} {name[end:].lstrip(' _.:-)')}".strip()
            if sample and not re.fullmatch(r"(?i)combined|total|sum|mean|average|max|#", sample):
                found[name[start:end]][name] = sample
    most = max(
        (len(own) for name, own in found.items() if not DERIVED.search(_spaced(name))), default=0
    )
    return {name: own for name, own in found.items() if len(own) >= max(2, most / 2)}

"""Remakes licences/rust-crates.txt. Run it when these packages change. It needs micromamba.

Their wheels name the Rust crates within them, but carry none of those crates' copyright texts.
conda-forge's builds of the same packages do, though they can be some releases behind.
"""

import json
import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

PACKAGES = ("fastexcel", "polars-runtime-32")
TEXTS = Path(__file__).parent / "licences" / "rust-crates.txt"
_NO_TEXT = "No text of their own was found. They are listed with their authors and licences."


def crates(package: metadata.Distribution) -> list[dict]:
    """Those that were compiled into it, by its bill of materials."""
    bills = (file for file in package.files or () if file.name.endswith(".cyclonedx.json"))
    parts = (part for bill in bills for part in json.loads(bill.read_text("utf-8"))["components"])
    return [part for part in parts if part.get("scope") != "excluded"]


def names() -> set[str]:
    """Without the packages' own crates, which their licences cover."""
    parts = (part for package in PACKAGES for part in crates(metadata.distribution(package)))
    return {part["name"] for part in parts if not part["bom-ref"].startswith("path+")}


def _collected() -> Iterator[dict]:
    import yaml  # It comes with Dask.

    with tempfile.TemporaryDirectory() as folder:
        options = ["--yes", "--quiet", "--no-deps", "-c", "conda-forge", "-p", f"{folder}/env"]
        subprocess.run(["micromamba", "create", *options, *PACKAGES], check=True)
        for record in Path(folder).glob("env/conda-meta/*.json"):
            unpacked = Path(json.loads(record.read_bytes())["extracted_package_dir"])
            for file in unpacked.glob("info/licenses/**/THIRDPARTY.yml"):
                yield from yaml.safe_load(file.read_bytes())["third_party_libraries"]


def _shortened(text: str) -> str:
    """The Apache licence is long, and the notices give it once."""
    text = "\n".join(line.rstrip() for line in text.strip().splitlines())
    if not text.startswith("Apache License") or len(text) > 12_000:
        return text
    own = re.findall(r"^\s*(Copyright (?![\[{]).*)", text, re.MULTILINE)
    return "\n".join([*own, "Under the Apache License, version 2.0."])


def main() -> None:
    wanted, owners = names(), defaultdict(set)
    for crate in _collected():
        for licence in crate["licenses"]:
            if crate["package_name"] in wanted and licence["text"] != "NOT FOUND":
                owners[_shortened(licence["text"])].add(crate["package_name"])
    if lacking := wanted.difference(*owners.values()):
        owners[_NO_TEXT] = lacking
    parts = sorted(f"{', '.join(sorted(its))}:\n\n{text}\n" for text, its in owners.items())
    TEXTS.write_text(f"\n{'-' * 80}\n".join(parts), "utf-8")
    print(f"Texts for {len(wanted) - len(lacking)} of {len(wanted)} crates")


if __name__ == "__main__":
    main()

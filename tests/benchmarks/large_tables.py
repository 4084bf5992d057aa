"""Simulated tables of the large shapes, each at a tenth of its size and at the whole."""

import numpy as np
import polars as pl


def _turned(path, features, values, groups, **options):
    """Features in rows, with a sample sheet beside them."""
    names = [f"S{at:05d}x" for at in range(len(groups))]
    frame = pl.from_numpy(values, schema=names, orient="row")
    frame.insert_column(0, pl.Series("gene", features)).write_csv(path, **options)
    pl.DataFrame({"sample": names, "group": groups}).write_csv(sheet_of(path))


def _genes(count):
    return [f"ENSG{at:011d}" for at in range(count)]


def cells(path, random, tenths):
    """Up to 5,000 single cells of eight types, by 20,000 genes."""
    types, level = random.integers(0, 8, 500 * tenths), np.exp(random.normal(-3.5, 1.6, 20_000))
    effects = np.exp(random.normal(size=(8, 20_000)) * (random.random((8, 20_000)) < 0.05))
    values = np.array([random.poisson(level * effects[own]).astype("i2") for own in types]).T
    _turned(path, _genes(20_000), values, [f"type {'ABCDEFGH'[own]}" for own in types])


def counts(path, random, tenths):
    """Up to 500 samples by 60,000 genes."""
    is_tumour = random.random(50 * tenths) < 0.5
    means = np.exp(random.normal(2, 2.5, (60_000, 1))) * np.ones(len(is_tumour))
    means[:200, is_tumour] *= 2
    values = random.poisson(means * random.gamma(5, 0.2, means.shape))
    _turned(path, _genes(60_000), values, np.where(is_tumour, "tumour", "normal"))


def methylation(path, random, tenths):
    """100 samples by up to 300,000 sites, with a few gaps."""
    is_case, sites = random.random(100) < 0.5, 30_000 * tenths
    logits = random.normal(0, 2, (sites, 1)) + random.normal(0, 0.4, (sites, 100))
    logits[:300, is_case] += 0.6
    values = np.where(random.random(logits.shape) < 0.002, np.nan, 1 / (1 + np.exp(-logits)))
    names = [f"cg{at:08d}" for at in range(sites)]
    _turned(path, names, values, np.where(is_case, "case", "control"), float_precision=4)


def genotypes(path, random, tenths):
    """500 samples by up to 20,000 calls such as AG."""
    is_case, count = random.random(500) < 0.5, 2_000 * tenths
    doses = random.binomial(2, random.uniform(0.1, 0.5, count), (500, count))
    doses[:, :10] = random.binomial(2, 0.2 + 0.3 * is_case[:, None], (500, 10))
    calls = np.array([["AA", "AG", "GG"], ["CC", "CT", "TT"]], object)[np.arange(count) % 2, doses]
    lines = [["id", "status", *(f"rs{1000 + at}" for at in range(count))]]
    for row, status in enumerate(np.where(is_case, "case", "control")):
        lines.append([f"I{row}", status, *calls[row]])
    path.write_text("\n".join(map(",".join, lines)))


def records(path, random, tenths):
    """Up to 200,000 patients, with ten numbers and five columns of words."""
    count = 20_000 * tenths
    values = random.normal(size=(count, 10))
    columns = {"id": [f"P{row:07d}" for row in range(count)]}
    columns |= {f"lab{at}": values[:, at].round(3) for at in range(10)}
    for name, levels in {"sex": 2, "smoker": 3, "ward": 20, "region": 60, "icd": 3000}.items():
        columns[name] = [f"{name[0].upper()}x{own}" for own in random.integers(0, levels, count)]
    has_died = values[:, 0] + values[:, 1] + random.normal(size=count) > 1
    pl.DataFrame(columns | {"outcome": np.where(has_died, "died", "survived")}).write_csv(path)


def classes(path, random, tenths):
    """Up to 10,000 samples of 50 tissues, by 200 markers."""
    own = random.permutation(1_000 * tenths) % 50
    values = random.normal(size=(len(own), 200)) + random.normal(0, 0.3, (50, 200))[own]
    frame = pl.from_numpy(values, schema=[f"m{at}" for at in range(200)], orient="row")
    tissues = pl.Series("class", [f"tissue_{chr(65 + at // 26)}{chr(65 + at % 26)}" for at in own])
    frame.with_columns(tissues).write_csv(path, float_precision=3)


SHAPES = {each.__name__: each for each in (cells, counts, methylation, genotypes, records, classes)}


def sheet_of(path):
    return path.with_suffix(".samples.csv")


def large_table(shape, tenths, folder, seed):
    if not (path := folder / f"{shape} x{tenths} {seed}.csv").exists():
        SHAPES[shape](path, np.random.default_rng([seed, tenths]), tenths)
    return path

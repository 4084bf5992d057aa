"""Columns of words that are judged once for many."""

import numpy as np

from mlstudio.readers.source import Source, load


def test_columns_that_share_their_words_are_read_as_each_would_be_alone(tmp_path, monkeypatch):
    kinds = (
        *(("AA", "AG", "GG"), ("AA", "AG", "NA"), ("CC", "--", "CT"), ("EU", "NA", "AS")),
        *(("wt", "WT", "ko"), ("A", "a"), ("yes", "no", "-99"), ("2020-01-03", "2021-02-01")),
    )
    random = np.random.default_rng(0)
    columns = [
        random.choice(words, 12, p=random.dirichlet([1] * len(words))) for words in kinds * 30
    ]
    rows = [[f"rs{at}" for at in range(len(columns))], *zip(*columns, strict=True)]
    (path := tmp_path / "calls.csv").write_text("\n".join(map(",".join, rows)))

    def found():
        read = load(Source.of(path).corrected(turned=False, header_rows=1))
        levels = {column: list(texts) for column, texts in read.table.levels.items()}
        return read.table.kinds, levels, read.table.values.tobytes(), read.notices

    shared = found()
    monkeypatch.setattr("mlstudio.readers.cells.labels._leave_no_doubt", lambda words: False)
    assert shared == found()

"""Arrays with gaps between their cells travel by memory map too."""

import numpy as np
import pytest

from mlstudio.jobs.parcel import Packer


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    "part", [np.s_[:, 2:], np.s_[3:-1, 1:-4], np.s_[::-1], np.s_[:, ::5], np.s_[None, 5:, 5:]]
)
def test_a_part_of_an_array_arrives_whole_and_outside_the_pickle(tmp_path, order, part):
    table = np.random.default_rng(0).random((500, 600)).copy(order)
    parcel = Packer(tmp_path / "1.arrays").pack(table[part])
    assert np.array_equal(parcel.open(), table[part])
    assert len(parcel.pickled) < 1000


def test_the_features_of_a_turned_table_stay_in_its_file(tmp_path):
    table = Packer(tmp_path / "1.arrays").pack(np.random.default_rng(0).random((500, 600))).open()
    parcel = Packer(tmp_path / "2.arrays").pack(table[:, 2:])
    assert [span.file.name for span in parcel.spans] == ["1.arrays"]
    assert np.array_equal(parcel.open(), table[:, 2:])

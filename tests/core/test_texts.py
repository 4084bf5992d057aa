import numpy as np

from mlstudio.core.table import Texts


def test_strings_are_taken_in_any_order_and_minus_one_is_empty():
    texts = Texts.of(["µg", "", "dose"])
    assert list(texts.take(np.array([2, -1, 0, 1, 0]))) == ["dose", "", "µg", "", "µg"]
    assert list(Texts.of([]).take(np.array([-1]))) == [""]

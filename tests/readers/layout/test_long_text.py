"""Only the start of a long file is decoded, if the rest is ASCII."""

import pytest

from mlstudio.readers.layout.text import decoded


@pytest.mark.parametrize("encoding", ["cp1252", "utf_8", "utf_8_sig", "utf_16"])
@pytest.mark.parametrize("last", ["Ende", "Müller"])
def test_a_long_file_is_decoded_whole(encoding, last):
    text = "Probe;Größe (µm)\n" + "S1;1,5\n" * 100_000 + f"{last};2\n"
    found = decoded(text.encode(encoding))
    assert (bytes(found.data), found.encoding) == (text.encode(), encoding.removesuffix("_sig"))

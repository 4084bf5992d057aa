"""Legacy encodings, and the less usual forms of Orange's and Weka's files."""

import pytest

from mlstudio.core.messages import InputError
from mlstudio.readers.roles import Role


@pytest.mark.parametrize("rows", [2, 50])
@pytest.mark.parametrize("end", ["", "\n"])
@pytest.mark.parametrize(
    ("encoding", "name"),
    [("cp1251", "масса"), ("cp932", "重さ、グラム"), ("gb18030", "重量"), ("cp949", "무게")],
)
def test_a_legacy_encoding_is_never_garbled_in_silence(read, encoding, name, rows, end):
    text = f"id,{name},b\n" + "a,1,22\n" * rows + end
    try:
        said = read(text.encode(encoding)).notices[0].text
    except InputError as error:
        said = str(error)
    assert "--encoding" in said
    for known in (read(text.encode(encoding), encoding=encoding), read(text.encode("utf-16"))):
        assert (known.table.names[1], known.notices) == (name, ())


def test_oranges_one_line_header_gives_types_and_roles(read):
    found = read("mS#id,cD#kind,C#mass,D#pen,i#old,size\na,1,1.5,1,0,4\nb,2,2.5,2,0,5\n")
    assert found.table.names == ("id", "kind", "mass", "pen", "old", "size")
    assert found.declared == {"id": Role.ANNOTATION, "kind": Role.OUTCOME, "old": Role.IGNORED}
    assert (sorted(found.table.levels), found.table.row_count) == ([0, 1, 3], 2)


def test_a_number_sign_in_a_name_is_no_prefix(read):
    names = ("Sample#", "S#1", "S#2", "m#3")
    assert read(",".join(names) + "\na,1,2,3\nb,4,5,6\n").table.names == names


ARFF = """@relation r
@attribute a numeric
@attribute b numeric
@attribute class {'not, ill', ill}
@data
"""


def test_sparse_arff_reads_as_its_full_form(read):
    def cells(rows):
        table = read(ARFF + rows).table
        return [[table.text(row, column) for column in range(3)] for row in range(table.row_count)]

    full = cells("1.5,0,ill\n0,0,'not, ill'\n0,?,'not, ill'\n")
    assert cells("{0 1.5, 2 ill}\n{}\n% A remark\n{1 ?,2 'not, ill'}\n") == full
    with pytest.raises(InputError, match="Line 7"):
        read(ARFF + "{0 1}\n{3 1}\n")

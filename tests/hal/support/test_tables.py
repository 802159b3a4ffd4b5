"""Tables as people and spreadsheets save them."""

import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from saccadia.hal.support.errors import InputError
from saccadia.hal.support.tables import Table

CLEAN = "name,t,x\nJosé,0.004,1234.5\nJosé,1.004,\nAl,2.5,-3\n"


def read(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Table(path, lambda keys: {"t", "x"} <= keys, "t and x").read(["t", "x"], ["name"])


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",,\n,,,,\n\n"),
        CLEAN.replace("name,t,x", "My gaze\n\nsep=,\n Name ,T,X"),
        CLEAN.replace("Al,", "# next\nname,t,x\nAl,") + "Total,3.508,1231.5\n",
        CLEAN.replace("1.004,", "1.004,#N/A").replace("-3", "−3"),
        CLEAN.replace("x\n", "x\n,-,-\n"),
        CLEAN.replace("x\n", "x\nid,[s],(pixels)\n"),
        CLEAN.replace("1234.5", '"1,234.5"'),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1.234"),
        CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1\u00a0234"),
    ],
)
def test_every_spelling_reads_alike(tmp_path, content):
    columns = read(tmp_path / "a.csv", content)
    assert list(columns["name"]) == ["José", "José", "Al"]
    np.testing.assert_array_equal(columns["t"], [0.004, 1.004, 2.5])
    np.testing.assert_array_equal(columns["x"], [1234.5, np.nan, -3])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("name,t,x\n", "no rows"),
        ("a,b\n1,2\n", "no header with t and x"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (CLEAN.replace("2.5", "soon"), "line 4: t 'soon' is not a number"),
        (CLEAN.replace("2.5", "2,5"), "line 4 has 4 cells"),
        (CLEAN.replace("José,1", '"José,1'), "quotation mark"),
        (CLEAN.replace("José,1", '"José,1').replace("Al", '"Al'), "quotation mark"),
        (CLEAN.replace("x\n", "x\n,ms,px\n"), "line 2 is a row of units, and gives t in 'ms'"),
        (CLEAN.replace("x\n", "x\n,s,%\n"), "gives x in '%'"),
        ("name,t,x,X\na,1,2,3\n", "more than one column"),
        ("name;t;x\na;1;1,234\n", "line 2: x '1,234' may hold decimals or thousands"),
        ("name;t;x\na;1;998\na;2;1.002\n", "line 3: x '1.002' may hold"),
        ("name;t;x\na;0.5;2,5\n", "mixes"),
    ],
)
def test_a_refusal_names_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path / "a.csv", content)


def test_gzip_is_read_and_a_cut_one_refused(tmp_path):
    packed = gzip.compress(CLEAN.encode())
    assert len(read(tmp_path / "a.csv.gz", packed)["t"]) == 3
    with pytest.raises(InputError, match="ended before"):
        read(tmp_path / "a.csv.gz", packed[:-12])


@given(st.lists(st.floats(-1e7, 1e7), min_size=1, max_size=9), st.booleans(), st.booleans())
def test_numbers_survive_either_locale(tmp_path_factory, values, grouped, is_comma):
    cells = [f"{value:{',' * grouped}.3f}" for value in values]
    text = "name;t;x\n" + "".join(f"a;0.5;{cell}\n" for cell in cells)
    text = text.translate(str.maketrans(".,", ",.")) if is_comma else text
    columns = read(tmp_path_factory.getbasetemp() / "numbers.csv", text)
    np.testing.assert_allclose(columns["x"], values, atol=6e-4)

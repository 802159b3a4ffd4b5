import pytest
from hypothesis import given
from hypothesis import strategies as st

from saccadia.hal.ptu.protocol import LONGEST_LINE, Reply, ReplyKind, ReplyParser

OK, REFUSED, MARKER, NOISE = ReplyKind
FRAGMENTS = [
    b"*",
    b"* -12",
    b"!",
    b"!P",
    b"!T",
    b"! no",
    b"\r\n",
    b"\n",
    b"*\r\n",
    b"#",
    b"P",
    b" ",
]
streams = st.lists(st.sampled_from(FRAGMENTS) | st.binary(max_size=300), max_size=30).map(b"".join)


@pytest.mark.parametrize(
    ("data", "replies"),
    [
        (b"*\r\n", [(OK, "")]),
        (b"\n* -500\r\n", [(OK, "-500")]),
        (b"PP * Current Pan position is 0\r\n", [(OK, "Current Pan position is 0", "PP")]),
        (b"! Pan speed cannot exceed 2902\r\n", [(REFUSED, "Pan speed cannot exceed 2902")]),
        (b"!P* 123\r\n", [(MARKER, "!P"), (OK, "123")]),
        (b"* 1!T23\r\n", [(MARKER, "!T"), (OK, "123")]),
        (b"!T!T!P!P*\r\n", [*((MARKER, f"!{axis}") for axis in "TTPP"), (OK, "")]),
        (b"### PAN-TILT CONTROLLER\r\n", [(NOISE, "### PAN-TILT CONTROLLER")]),
    ],
)
def test_replies_whole_and_byte_by_byte(data, replies):
    expected, parser = [Reply(*reply) for reply in replies], ReplyParser()
    assert ReplyParser().feed(data) == expected
    assert [reply for byte in data for reply in parser.feed(bytes([byte]))] == expected


@given(streams, st.data())
def test_any_bytes_parse_the_same_however_they_are_split(stream, data):
    cuts = sorted(data.draw(st.lists(st.integers(0, len(stream)), max_size=20)))
    parser = ReplyParser()
    pieces = [stream[a:b] for a, b in zip([0, *cuts], [*cuts, len(stream)], strict=True)]
    replies = [reply for piece in pieces for reply in parser.feed(piece)]
    assert replies == ReplyParser().feed(stream)
    assert all(len(reply.text) <= LONGEST_LINE and str(reply).isprintable() for reply in replies)
    assert parser.feed(b"\r\n* 7\r\n")[-1] == Reply(OK, "7")


def test_an_endless_line_is_noise_and_is_not_kept():
    parser = ReplyParser()
    for _ in range(100):
        parser.feed(b"* 1" * 1000)
    [reply] = parser.feed(b"\r\n")
    assert reply.kind is NOISE
    assert len(reply.text) <= LONGEST_LINE

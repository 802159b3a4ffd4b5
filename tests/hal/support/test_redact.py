"""What may be shown of an address."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from saccadia.hal.support.redact import is_redacted, redact

PLACES = [
    "rtsp://admin:{}@cam:554/live",
    "rtsp://{}@cam/live",
    "https://{}:x@cam/live",
    "rtsp:/admin:{}@cam/live",
    "rtsp:\\admin:{}@cam\\live",
    "admin:{}@cam",
    "//admin:{}@10.0.0.9:554/live",
    "http://cam/videostream.cgi?loginuse=admin&loginpas={}",
    "http://cam/v?p={}&channel=1",
    "http://cam/v?stream={}",
    "http://cam/v?{}",
    "http://cam/v?{}=",
    "http://cam/v#{}",
    "rtmp://cam/live/{}",
    "rtsp://cam/user=admin_password={}_channel=1_stream=0.sdp",
    "10.0.0.9:554/{}",
    "cam.local/video.cgi?p={}",
    "cam/video?p={}",
    "socket://terminal:4000?key={}",
    "spy://rfc2217://me:{}@terminal:4000",
]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("sign", ["", *"@/:?#&=;'%"])
def test_no_part_of_a_secret_is_shown(place, sign):
    address = place.format(f"QZ7{sign}QZ8")
    for text in (address, f"camera {address}: no video there", f"{address!r} is wrong"):
        assert "QZ" not in redact(text)
        assert redact(redact(text)) == redact(text)
    assert redact(f"camera {address}: no video there").endswith(": no video there")
    assert is_redacted(redact(address))


@pytest.mark.parametrize(
    "text",
    [
        "rtsp://me:QZ QZ@cam/a",
        "me:QZ QZ@cam/a",
        "http://cam/v?p=QZ QZ",
        "QZ@10.0.0.9/live",
        "should be a table, not 'rtsp://admin:QZcutsho",
        "rtsp://me:QZ@left/a and rtsp://me:QZ@right/a",
    ],
)
def test_nor_is_one_with_a_space_or_without_its_context(text):
    assert "QZ" not in redact(text)


@pytest.mark.parametrize(
    "text",
    [
        "/dev/serial/by-path/pci-0000:00:14.0-usb-0:2:1.0-port0",
        "COM3",
        "C:\\Users\\me@work\\a.mp4",
        "C:/Users/me@work/12:30@a.mp4",
        "/data/12:30@porch/lr=0.1/clip@2x.mp4",
        "runs/lr=0.1/frames/%04d.png",
        "clip@2x.mp4",
        "file:///home/me/holiday.mp4",
        "servo_head:make",
        "socket://10.0.0.9:4000",
        "rfc2217://terminal:4000?ign_set_control&timeout=3",
        "hwgrep://0403:6001",
        "udp://@239.0.0.1:1234",
        "rtsp://[fe80::1]:554/stream1",
        "rtsp://cam:554/Streaming/Channels/101",
        "rtsp://cam/cam/realmonitor?channel=1&subtype=0",
        "rtsp://cam/h264Preview_01_main",
        "http://cam/axis-cgi/mjpg/video.cgi?resolution=640x480&fps=15",
        "http://cam:8080/?action=stream",
        "http://cam/live/index.m3u8",
        "camera http://cam/video.mp4: no video there; check the address",
        "mine:make failed (mine.py:7): name its wrappers with @saccadia.needs",
    ],
)
def test_what_is_harmless_is_kept(text):
    assert redact(text) == text
    assert not is_redacted(text)


@given(st.lists(st.sampled_from([*"@/:?#&=. ", "rtsp://", "cam", "p=", "QZ", "80", "***"])))
def test_redacting_twice_changes_nothing(parts):
    once = redact("".join(parts))
    assert redact(once) == once

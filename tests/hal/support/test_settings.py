import pytest

from saccadia.hal.spec import RigSpec
from saccadia.hal.support.errors import InputError
from saccadia.hal.support.plugins import load_callable
from saccadia.hal.support.settings import parse_overrides, read_toml


def test_keys_and_choices_ignore_case():
    spec = RigSpec.parse({"Camera": {"FOV-deg": 40}, "head": {"model": "D46-70"}})
    assert (spec.camera.fov_deg, spec.head.model) == (40, "d46-70")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"camera": {"widht": 64}}, "rig: camera: unknown key 'widht': did you mean 'width'"),
        ({"camera": {"fov_deg": 500}}, r"rig: camera.fov_deg: .* 140, not 500"),
        ({"camera": {"fov_deg": float("nan")}}, "camera.fov_deg"),
        ({"think_s": 0, "Think_s": 1}, "given twice"),
        ({"format": 99}, "not 99: upgrade"),
    ],
)
def test_a_mistake_is_named(data, message):
    with pytest.raises(InputError, match=message):
        RigSpec.parse(data, "rig")


def test_overrides_nest_and_keep_what_they_do_not_name():
    changes = parse_overrides(["camera.width=64", "limits.pan_deg=[-5, 5]", "head.model=d46-70"])
    spec = RigSpec.parse({"camera": {"height": 48}}).updated(changes)
    assert (spec.camera.width, spec.camera.height) == (64, 48)
    assert (spec.limits.pan_deg, spec.head.model) == ((-5, 5), "d46-70")


def test_a_file_saved_by_notepad_reads_the_same(tmp_path):
    path = tmp_path / "rig.toml"
    path.write_bytes(b"\xef\xbb\xbf[camera]\r\nwidth = 64\r\n")
    assert read_toml(path) == {"camera": {"width": 64}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"width = ", "not valid TOML"),
        ("width = 1".encode("utf-16"), "UTF-8"),
        (b"a = " + b"[" * 50_000, "nested too deeply"),
        (b"#" * 5_000_000, "limit"),
        (b"\r\n", "the file is empty"),
    ],
    ids=["syntax", "encoding", "nesting", "size", "empty"],
)
def test_a_bad_file_is_refused(tmp_path, content, message):
    path = tmp_path / "rig.toml"
    path.write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_toml(path)


@pytest.mark.parametrize("reference", ["math", "no_such_module:f", "math:nothing", "math:pi"])
def test_a_bad_plugin_is_named(reference):
    with pytest.raises(InputError, match=reference):
        load_callable(reference)

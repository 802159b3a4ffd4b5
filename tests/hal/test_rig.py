"""The rig file, and what the rig does for every head and camera."""

import math
import tomllib

import numpy as np
import pytest
from bench import VirtualBench
from samples import FORMATS

from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import Pose
from saccadia.hal.rig import Rig
from saccadia.hal.spec import RigSpec, load_rig, rig_toml
from saccadia.hal.support.errors import DeviceError, InputError


def started(**tables):
    backend = VirtualBench(RigSpec.parse(tables))
    backend.look = lambda pose: None
    rig = Rig(backend)
    return backend, rig, rig.reset(np.random.default_rng(0))


def test_a_format_1_rig_file_opens_and_is_written_back_the_same():
    spec = load_rig(FORMATS / "rig-1.toml")
    assert (spec.calibrated, spec.camera.source, spec.head.pan_sign) == (True, 0, -1)
    assert spec.camera.distortion == (-0.112,)
    assert RigSpec.parse(tomllib.loads(rig_toml(spec))) == spec


def test_numbers_may_be_quoted():
    spec = RigSpec.parse({"head": {"baud": "19200", "pan_sign": "-1"}, "camera": {"source": "2"}})
    assert (spec.head.baud, spec.head.pan_sign, spec.camera.source) == (19200, -1, 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("format = 2", "upgrade"),
        ("[head]\nbaud = 9601", "head.baud"),
        ("[head]\npan_sing = 1", "did you mean 'pan_sign'"),
        ("[camera]\nright_source = 1", "baseline_m"),
    ],
)
def test_a_bad_rig_file_names_the_cause(text, cause, tmp_path):
    (tmp_path / "rig.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_rig(tmp_path / "rig.toml")


def test_reset_leads_the_head_home_before_the_first_picture():
    _, _, frame = started(limits={"pan_deg": (40, 60), "tilt_deg": (-30, -20)})
    assert frame.pose.degrees() == pytest.approx((40, -20), abs=0.3)


def test_a_head_that_cannot_get_home_says_so():
    with pytest.raises(DeviceError, match="cannot go home"):
        started(limits={"tilt_deg": (50, 60)})


def test_a_frozen_camera_halts_the_head_within_two_seconds():
    backend, rig, _ = started()

    def run(seconds):
        end = rig.time + seconds
        while rig.time < end:
            rig.aim(Aim(rig.state().pose, Pose(math.radians(10), 0)))
            rig.next_frame()
        return rig.health().fault, backend.head.true_state(rig.time).velocity.pan

    backend.is_frozen = True
    assert run(1.5) == ("camera: no new picture; it is frozen, lost or not on the head", 0)
    backend.is_frozen = False
    fault, rate = run(1)
    assert not fault
    assert rate > 0

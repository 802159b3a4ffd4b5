"""Weather and a camera's artefacts, on a plain picture."""

import math

import av
import numpy as np
import pytest
from worlds import WALKER, centroid, frames, rig_in, yard

from saccadia.hal.contracts import HeadState
from saccadia.hal.geometry import AngularVelocity, Pose
from saccadia.hal.spec import CameraSpec
from saccadia.hal.support.errors import InputError
from saccadia.sim.sensor import Sensor
from saccadia.sim.weather import Weather

GREY = 100
CAMERA = CameraSpec(noise=0, exposure_s=0)
AHEAD = Pose()
OF_THE_WORLD = {
    "snow": {},
    "insects": {"darts_hz": 20},
    "cloud_shadow": {"width_deg": 30},
    "lamps": [{}],
    "screens": [{}],
    "boughs": [{}],
}
OF_THE_CAMERA = {"clock": {}, "specks": {"count": 3}, "night": {"grain": 0}}


def sensor(weather=None, seed=0, **camera):
    """A function that develops a grey picture, or `scene`, at a time and a pose."""
    spec = CAMERA.updated(camera)
    own = Sensor(spec, Weather.parse(weather or {}), np.random.default_rng(seed))

    def shoot(time, pose=AHEAD, pan_rate=0.0, scene=None):
        own.open(time, HeadState(pose, AngularVelocity(pan_rate, 0)))
        grey = np.full((spec.height, spec.width, 3), GREY, np.uint8)
        return own.develop(grey if scene is None else scene.copy()).astype(int)

    shoot.aligned = own.aligned
    return shoot


@pytest.mark.parametrize("key", OF_THE_WORLD)
def test_what_is_of_the_world_stays_in_place_as_the_head_turns(key):
    shoot, turned = sensor({key: OF_THE_WORLD[key]}), Pose(0.15, -0.1)
    before, after = shoot(1.3), shoot(1.3, turned)
    pixels = np.argwhere(np.abs(before - GREY).max(axis=2) > 20)[:, ::-1]
    moved = CAMERA.pinhole.pixels(CAMERA.pinhole.directions(pixels, AHEAD), turned)
    inside = ((moved >= 0) & (moved < (319, 239))).all(axis=1)
    (x, y), (to_x, to_y) = pixels[inside].T, moved[inside].round().astype(int).T
    assert len(x) > 20
    error, unmoved = (np.abs(before[y, x] - now).mean() for now in (after[to_y, to_x], after[y, x]))
    assert error < unmoved / 3


@pytest.mark.parametrize("key", OF_THE_CAMERA)
def test_what_is_of_the_camera_stays_in_the_picture(key):
    shoot = sensor(**{key: OF_THE_CAMERA[key]})
    assert np.ptp(shoot(1)) > 40
    assert (shoot(1) == shoot(1, Pose(1, 0.3))).all()


@pytest.mark.parametrize(
    ("width", "height", "fov_deg"), [(32, 32, 2), (33, 301, 140), (641, 35, 60)]
)
def test_all_at_once_follow_the_seed_at_any_size(width, height, fov_deg):
    camera = OF_THE_CAMERA | {"width": width, "height": height, "fov_deg": fov_deg}
    weather = OF_THE_WORLD | {"flicker": 0.1}
    poses = AHEAD, Pose(3.1, 1.5), Pose(-1.6, -0.8)
    first, again, other = (
        np.array([shoot(time, pose, 1) for time, pose in zip((-0.1, 0, 900), poses, strict=True)])
        for shoot in (sensor(weather, seed, readout_s=0.03, **camera) for seed in (1, 1, 2))
    )
    assert (first == again).all()
    assert (first != other).any()


def test_a_lamp_lights_its_region_while_it_is_on():
    lamp = {"pan_deg": 10, "tilt_deg": -5, "size_deg": [8, 8], "on_s": 1, "for_s": 1, "every_s": 3}
    shoot = sensor({"daylight": 0.4, "lamps": [lamp]})
    assert [shoot(time).max() > 95 for time in (0.5, 1.5, 2.5, 4.5)] == [False, True, False, True]
    centre = CAMERA.pinhole.pixels(np.radians([10, -5]), AHEAD)
    assert centroid(shoot(1.5)[..., 0] - 40) == pytest.approx(centre, abs=1)


def test_a_screen_loops_a_video_at_its_own_pace(tmp_path):
    with av.open(tmp_path / "steps.avi", "w") as file:
        stream = file.add_stream("mjpeg", rate=10, width=32, height=32, pix_fmt="yuvj420p")
        for level in 0, 60, 180:
            picture = np.full((32, 32, 3), level, np.uint8)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(picture)))
        file.mux(stream.encode())
    shoot = sensor({"screens": [{"video": tmp_path / "steps.avi"}]})
    shown = [shoot(time)[120, 160, 0] for time in (-0.1, 0.15, 0.25, 0.35, 3.15)]
    assert shown == pytest.approx([0, 60, 180, 0, 60], abs=3)
    with pytest.raises(InputError, match=r"gone\.avi"):
        sensor({"screens": [{"video": tmp_path / "gone.avi"}]})


@pytest.mark.parametrize(("mains_hz", "bands"), [(50, 5), (60, 6)])
def test_a_rolling_shutter_turns_flicker_into_bands(mains_hz, bands):
    weather = {"flicker": 0.1, "mains_hz": mains_hz}
    column = sensor(weather, readout_s=0.05)(0.3)[:, 0, 0]
    assert np.abs(np.fft.rfft(column - GREY)).argmax() == bands
    assert np.ptp(column) == 20
    assert np.ptp(sensor(weather)(0.3)) == 0


def test_a_rolling_shutter_leans_a_post_and_its_mask_alike():
    scene = np.zeros((240, 320, 3), np.uint8)
    scene[:, 160] = 255
    shoot = sensor(readout_s=0.03)
    columns = shoot(0, pan_rate=1, scene=scene)[..., 0].argmax(axis=1)
    assert columns[-1] - columns[0] == pytest.approx(0.03 * CAMERA.pinhole.focal_px, abs=1)
    assert shoot.aligned(scene[..., 0].astype(np.int32)).argmax(axis=1) == pytest.approx(
        columns, abs=1
    )


def test_night_mode_is_grey_with_grain_that_grows_with_brightness_and_settles():
    night = {"on_s": 1, "for_s": 4, "beam_width": 10, "grain": 4}
    scene = np.zeros((240, 320, 3), np.uint8)
    scene[:, :160], scene[:, 160:] = (40, 5, 5), 84
    shoot = sensor(night=night)
    day, dazzled, settled, dim = (shoot(time, scene=scene) for time in (0.9, 1, 4.9, 5))
    assert (day == scene).all()
    assert not np.ptp(settled, axis=2).any()
    for half in settled[:, :150], settled[:, 170:]:
        assert half.std() == pytest.approx(4 * math.sqrt(half.mean() / 100), rel=0.1)
    assert dazzled.mean() > 1.5 * settled.mean()
    assert dim.mean() < 0.7 * day.mean()


@pytest.mark.parametrize(("sensor_fps", "fresh"), [(25, 25), (10, 10), (60, 30)])
def test_a_slow_sensor_is_padded_with_exact_repeats_under_new_stamps(sensor_fps, fresh):
    camera = {"width": 32, "height": 32, "noise": 3, "sensor_fps": sensor_fps}
    rig, last = rig_in(yard(WALKER), camera)
    repeats = 0
    for _ in range(30):
        before = rig.devices.camera.exposure
        (frame,) = frames(rig, 1, pan_rate=0.3)
        time, pose = rig.devices.camera.exposure
        is_repeat = (frame.capture.image == last.capture.image).all()
        assert frame.is_new
        assert frame.capture.time - last.capture.time == pytest.approx(1 / 30)
        assert time - before[0] == pytest.approx(0 if is_repeat else 1 / fresh)
        assert pose == pytest.approx(rig.backend.truth(time).pose)
        repeats, last = repeats + is_repeat, frame
    assert repeats == 30 - fresh


def test_the_exposure_is_known_without_a_sensor():
    rig, _ = rig_in(yard(), renderer="none")
    stamp = frames(rig, 15, pan_rate=0.3)[-1].capture.time
    assert rig.devices.camera.exposure == (stamp, rig.backend.truth(stamp).pose)


@pytest.mark.parametrize(
    ("weather", "message"),
    [
        ({"lamps": [{"for_s": 2, "every_s": 2}]}, "needs a for_s that is shorter"),
        ({"snow": {"flakes": 1001}}, "snow.flakes"),
        ({"screens": [{}] * 17}, "at most 16"),
    ],
)
def test_limits_are_refused(weather, message):
    with pytest.raises(InputError, match=message):
        Weather.parse(weather)

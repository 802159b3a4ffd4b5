"""The footage world, on videos whose every frame says which it is."""

from fractions import Fraction

import numpy as np
import pytest
from made_up_video import write_squeezed, write_video
from worlds import centroid, frames, redness, rig_in

from saccadia.hal.geometry import Pinhole, Pose
from saccadia.hal.support.errors import InputError
from saccadia.sim.footage.footage import Footage
from saccadia.sim.footage.stage import FootageStage


def footage_of(video, fov_deg):
    return Footage.parse({"video": video, "fov_deg": fov_deg})


def film(path, images, times):
    """Write RGB `images` losslessly, each at its time."""
    fps = Fraction(1 / times[1]).limit_denominator(1001)
    return write_video(path, images, times, "ffv1", "bgr0", fps=fps)


def numbered(path, times, size=(48, 64)):
    return film(path, [np.full((*size, 3), 5 * n, np.uint8) for n in range(len(times))], times)


def play(rig, first):
    """The time, capture time and frame number of every step."""
    steps, frame = [], first
    while True:
        steps.append((rig.time, frame.capture.time, round(frame.capture.image[60, 80, 0] / 5)))
        assert frame.is_new
        try:
            frame = rig.next_frame()
        except EOFError:
            return np.array(steps)


@pytest.mark.parametrize(
    ("fps", "delay_s", "lag"), [(10, 0.06, 1), (25, 0.08, 2), (30, 0, 0), (30000 / 1001, 0.06, 2)]
)
def test_each_step_shows_the_frame_of_its_capture_time_and_the_run_ends_with_the_video(
    tmp_path, fps, delay_s, lag
):
    times = np.arange(20) / fps
    rig, first = rig_in(footage_of(numbered(tmp_path / "é a.mkv", times), 80), {"delay_s": delay_s})
    assert rig.spec.camera.fps == pytest.approx(fps)
    steps = play(rig, first)
    assert steps[:, 0] == pytest.approx(times)
    assert steps[:, 2].tolist() == [max(0, n - lag) for n in range(20)]
    assert steps[lag:, 1] == pytest.approx(times[: 20 - lag], abs=1e-3)
    assert np.array_equal(play(rig, rig.reset(np.random.default_rng(0))), steps)


def test_a_frame_that_is_held_for_seconds_is_no_frozen_camera(tmp_path):
    times = [0, 0.1, 0.2, 3.2, 3.3, 3.4]
    steps = play(*rig_in(footage_of(numbered(tmp_path / "held.mkv", times), 80), {"delay_s": 0}))
    assert steps[:, 2].tolist() == (np.searchsorted(times, steps[:, 0] + 1e-6) - 1).tolist()
    assert steps[-1, 0] >= 3.3


def test_a_video_cut_short_ends_where_it_breaks_off(tmp_path):
    noise = np.random.default_rng(0).integers(0, 255, (30, 48, 64, 3), np.uint8)
    path = film(tmp_path / "cut.mkv", noise, np.arange(30) / 10)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert 10 < len(play(*rig_in(footage_of(path, 80)))) < 20


@pytest.mark.parametrize("size", [(91, 161), (161, 91), (720, 1280)])
def test_the_video_is_a_pinhole_picture_with_grey_around_it(tmp_path, size):
    height, width = size
    image, radius = np.zeros((*size, 3), np.uint8), width // 40
    x, y = int(0.8 * width), int(0.35 * height)
    image[y - radius : y + radius + 1, x - radius : x + radius + 1] = (255, 0, 0)
    footage = footage_of(film(tmp_path / "dot.mkv", [image] * 2, [0, 0.1]), 70)
    dot = Pose(
        *Pinhole.from_fov(width, height, np.radians(70)).directions(np.array([x, y]), Pose())
    )
    stage = FootageStage(footage, Pinhole.from_fov(160, 120, np.radians(40)))
    view = stage.expose(0, dot).image
    assert centroid(redness(view)) == pytest.approx((79.5, 59.5), abs=0.5)
    assert view[60, -1].tolist() == [128] * 3
    assert np.all(stage.expose(0, Pose(np.pi, 0)).image == 128)


def test_pixels_that_are_not_square_keep_their_directions(tmp_path):
    image = np.zeros((240, 320, 3), np.uint8)
    image[42:58, 232:248] = (255, 0, 0)
    whole = Pinhole.from_fov(320, 240, np.radians(70))
    dot = Pose(*whole.directions(np.array([239.5, 49.5]), Pose()))
    footage = footage_of(write_squeezed(tmp_path / "dot.mp4", [image] * 2), 70)
    view = FootageStage(footage, Pinhole.from_fov(160, 120, np.radians(40))).expose(0, dot).image
    assert centroid(redness(view)) == pytest.approx((79.5, 59.5), abs=0.5)


def test_the_outside_view_leaves_the_camera_where_it_was(tmp_path):
    rig, _ = rig_in(footage_of(numbered(tmp_path / "v.mkv", np.arange(20) / 10), 90))
    frames(rig, 5)
    assert rig.backend.outside_view(1.5, Pose(), (160, 120))[45, 80, 0] == 75
    assert rig.next_frame().capture.image[60, 80, 0] == 25
    assert rig.backend.truth(rig.time).targets == ()


def test_bad_footage_is_refused(tmp_path):
    path = numbered(tmp_path / "v.mkv", [0, 0.1])
    with pytest.raises(InputError, match=r"2° to 170°, .* not 175°"):
        footage_of(path, 175)
    with pytest.raises(InputError, match="no such file"):
        rig_in(footage_of(tmp_path / "gone.mkv", 70))
    with pytest.raises(InputError, match="baseline_m"):
        rig_in(footage_of(path, 70), {"baseline_m": 0.1})

import cv2
import numpy as np
import pytest
from search_scenes import CAMERA, shifted_pair, texture

from saccadia.hal.cameras.pictures import read_rgb
from saccadia.hal.cameras.stereo import Rectifier, StereoCalibration, disparity, stereo_depth
from saccadia.hal.support.errors import InputError

LEFT = [[270.0, 0, 155], [0, 272, 124], [0, 0, 1]]
RIGHT = [[262.0, 0, 166], [0, 263, 115], [0, 0, 1]]
PAIR = {
    "size": (320, 240),
    "left_matrix": LEFT,
    "right_matrix": RIGHT,
    "translation_m": (-0.1, 0, 0),
}


def test_depth_is_focal_length_times_baseline_over_disparity():
    depth = stereo_depth(*shifted_pair(12), focal_px=300, baseline_m=0.1)
    assert depth.dtype == np.float32
    assert np.mean(np.abs(depth[:, 16:] - 2.5) < 0.05) > 0.97
    assert not depth[:, :3].any(), "the right camera cannot see this strip"


def test_what_is_infinitely_far_has_no_depth():
    assert not stereo_depth(*shifted_pair(0), 300, 0.1).any()


def test_pictures_of_two_sizes_are_refused():
    with pytest.raises(InputError, match="left picture is 320×240 but the right is 300×240"):
        disparity(texture(320, 240), texture(300, 240))


def test_a_skewed_distorted_pair_is_rectified_to_true_depth():
    rotation = cv2.Rodrigues(np.array([0.02, -0.03, 0.015]))[0]
    translation, distortion = np.array([-0.1, 0.002, 0.0]), (-0.15, 0.03, 0.0, 0.0)
    wall = texture(900, 700)

    def photograph(matrix, turn, move):
        pixels = np.indices((320, 240), np.float32).T.reshape(-1, 1, 2)
        ideal = cv2.undistortPoints(pixels, np.array(matrix), np.array(distortion))
        rays = np.dstack([ideal.reshape(240, 320, 2), np.ones((240, 320))]) @ turn
        lens = -move @ turn
        hits = lens + rays * (1.5 - lens[2]) / rays[..., 2:]
        places = (hits[..., :2] * 180 + (450, 350)).astype(np.float32)
        return cv2.remap(wall, places, None, cv2.INTER_LINEAR)

    raw = photograph(LEFT, np.eye(3), np.zeros(3)), photograph(RIGHT, rotation, translation)
    calibration = StereoCalibration.parse(
        PAIR
        | {"rotation": rotation.tolist(), "translation_m": translation.tolist()}
        | {"left_distortion": distortion, "right_distortion": distortion}
    )
    rectifier = Rectifier(calibration, CAMERA)
    depth = stereo_depth(*rectifier(*raw), CAMERA.focal_px, calibration.baseline_m)
    assert np.mean(np.abs(depth[30:-30, 50:-30] - 1.5) < 0.06) > 0.95
    with pytest.raises(InputError, match="calibrated at 320×240, but gives 640×480"):
        rectifier(texture(640, 480), texture(640, 480))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"translation_m": (0.1, 0, 0)}, "swap"),
        ({"translation_m": (-120, 0, 0)}, "in metres"),
        ({"rotation": LEFT}, "not a rotation"),
        ({"left_distortion": [0] * 6}, "4, 5, 8"),
    ],
)
def test_a_wrong_calibration_is_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        StereoCalibration.parse(PAIR | change)


def test_the_aloe_pair_agrees_with_its_true_disparity(data):
    left, right, truth = (
        read_rgb(data / "rgbd/aloe" / name) for name in ("aloeL.jpg", "aloeR.jpg", "aloeGT.png")
    )
    found, truth = disparity(left, right), truth[..., 0]
    errors = np.abs(found - truth)[(found > 0) & (truth > 0)]
    assert len(errors) > 0.8 * np.count_nonzero(truth)
    assert np.mean(errors <= 2) > 0.93

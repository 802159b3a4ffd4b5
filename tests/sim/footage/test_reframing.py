import math
from contextlib import closing

import cv2
import numpy as np
import pytest
from made_up_video import write_video

from saccadia.hal.geometry import Pinhole, Pose
from saccadia.sim.footage.footage import Footage
from saccadia.sim.footage.projections import Equirectangular
from saccadia.sim.footage.reframing import CameraState, Reframer


def test_each_frame_has_the_view_of_its_own_time_while_the_camera_zooms(tmp_path):
    disc = cv2.circle(np.zeros((240, 320, 3), np.uint8), (160, 120), 10, (255, 255, 255), -1)
    footage = Footage(video=write_video(tmp_path / "a.mp4", [disc] * 9), fov_deg=60)
    ends = [CameraState(t, Pose(), Pinhole(160, 120, px)) for t, px in ((0, 200), (0.16, 400))]
    with closing(Reframer(footage)) as reframer:
        times, views = zip(*reframer.views(*ends), strict=True)
    assert times == pytest.approx([0, 0.04, 0.08, 0.12])
    shares = np.array([math.sqrt((view.to_ndarray(format="gray") > 128).mean()) for view in views])
    assert shares / shares[0] == pytest.approx([1, 1.25, 1.5, 1.75], rel=0.03)


@pytest.mark.parametrize(
    ("fov_deg", "pose_deg"),
    [(360, (175, 20)), (360, (-30, -80)), (180, (80, -30)), (340, (-175, 0))],
)
def test_a_large_view_of_a_panorama_is_true_at_the_seam_the_pole_and_the_edge(fov_deg, pose_deg):
    def colour(pan, tilt):
        return 128 + 100 * np.sin(20 * pan) * np.cos(tilt) * np.cos(20 * tilt)

    size, pose = (4 * fov_deg, 720), Pose.from_degrees(*pose_deg)
    pan = np.radians((size[0] / 2 - 0.5 - np.arange(size[0])) / 4)
    tilt = np.radians((359.5 - np.arange(720)) / 4)[:, None]
    image = np.dstack([colour(pan, tilt).round()] * 3).astype(np.uint8)
    camera = Pinhole.from_fov(962, 540, math.radians(70))
    view = Equirectangular(size, math.radians(fov_deg)).view(image, camera, pose)

    pan, tilt = camera.directions(np.indices((962, 540)).T, pose).transpose(2, 0, 1)
    margin_deg = fov_deg / 2 - np.abs((np.degrees(pan) + 180) % 360 - 180)
    error = np.abs(view[..., 0] - np.where(margin_deg > 0, colour(pan, tilt), 128))
    assert error[(np.abs(margin_deg) > 0.3) | (fov_deg == 360)].max() < 2.5

import math

import numpy as np
from pytest import approx

from saccadia.attention.dynamics import PAPER_DYNAMICS, load_dynamics
from saccadia.attention.gaze.paper import PaperGaze
from saccadia.attention.gaze.peaks import Candidates, Gaze
from saccadia.attention.gaze.state import GazeSettings
from saccadia.attention.modes import Mode
from saccadia.hal.geometry import Pinhole, Pose

CAMERA = Pinhole.from_fov(320, 240, math.radians(60))
DT = 1 / 30


def watch(scene, seconds, patience_s=0.0):
    """Run a gaze on `scene(t)`, a list of (pan_deg, pan rate, saliency); return every state."""
    gaze, states = Gaze(GazeSettings(), load_dynamics(), CAMERA), []
    for t in np.arange(0, seconds, DT):
        pan, rate, saliency = np.array(scene(t), float).reshape(-1, 3).T
        directions, velocities = (np.radians(np.column_stack((x, 0 * x))) for x in (pan, rate))
        states.append(
            gaze.update(Candidates(directions, velocities, saliency), Pose(), DT, patience_s)
        )
    assert all(sum(state.probabilities) == approx(1) for state in states)
    return states


def test_a_still_thing_is_fixated_and_a_moving_one_pursued():
    assert watch(lambda t: [(5, 0, 0.5)], 1)[-1].mode is Mode.FIXATION
    last = watch(lambda t: [(10 * t, 10, 0.5)], 1)[-1]
    assert last.mode is Mode.PURSUIT
    assert last.velocity.degrees() == approx((10, 0), abs=0.3)


def test_a_jump_of_250_pixels_is_a_saccade():
    pan = math.degrees(math.atan(125 / CAMERA.focal_px))
    states = watch(lambda t: [(pan if t < 0.49 else -pan, 0, 0.5)], 0.52)
    assert [state.mode for state in states[-2:]] == [Mode.FIXATION, Mode.SACCADE]
    assert states[-1].direction.degrees() == approx((-pan, 0))


def test_only_a_clearly_better_rival_draws_the_gaze():
    def final_pan(rival):
        states = watch(lambda t: [(0, 0, 0.3), (15, 0, rival * (t > 0.2))], 2)
        return states[-1].direction.degrees()[0]

    assert final_pan(0.4) == approx(0, abs=0.1)
    assert final_pan(0.6) == approx(15, abs=0.1)


def test_a_one_frame_flash_draws_nothing():
    states = watch(lambda t: [(0, 0, 0.3), (15, 0, 0.7 * (0.49 < t < 0.52))], 2)
    assert sum(state.jumped for state in states) == 1


def test_it_coasts_through_a_gap_while_it_has_patience():
    def scene(t):
        return [(-20, 0, 0.2)] * int(t > 0.2) + ([] if 0.5 < t < 1.5 else [(8 * t, 8, 0.5)])

    assert watch(scene, 2, patience_s=1.5)[-1].direction.degrees()[0] == approx(15.7, abs=0.5)
    assert sum(state.jumped for state in watch(scene, 2, patience_s=1.5)) == 1
    assert watch(scene, 1)[-1].direction.degrees()[0] == approx(-20, abs=0.1)


def test_the_papers_gaze_settles_on_a_lone_maximum():
    gaze, saliency = PaperGaze(GazeSettings(), PAPER_DYNAMICS, CAMERA), np.zeros((48, 64), "f4")
    saliency[10, 50] = 0.6
    states = [gaze.update(saliency, Pose(), DT) for _ in range(30)]
    assert states[-1].direction == approx(gaze.maxima[0], abs=0.005)
    assert CAMERA.pixels(gaze.maxima[0], Pose()) == approx((252, 52))

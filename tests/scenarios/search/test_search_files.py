import csv
import math

import numpy as np
import pytest
from search_scenes import CAMERA, dome_view, save, shifted_pair, table

from saccadia.hal.cameras.pictures import read_depth, read_rgb
from saccadia.hal.geometry import Pose, separation
from saccadia.hal.support.errors import InputError
from saccadia.scenarios.search.picture import search_picture
from saccadia.scenarios.search.sequence import find_gates, read_sequence


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_search_writes_gates_a_tour_and_a_report(cli, refusal, tmp_path):
    image, depth, labels = table()
    save(tmp_path / "<b>é.png", image), save(tmp_path / "depth.png", depth)
    command = "search", "--rgb", "<b>é.png", "--depth", "depth.png", "--fov", 60, "--out", "out"
    result = cli(*command)
    gates = rows(tmp_path / "out/gates.csv")
    assert result.stdout.startswith(f"{len(gates)} gates (by the stopping rule) cover 8")
    assert list(gates[0]) == ["x", "y", "depth_m", "pan_deg", "tilt_deg", "utility"]
    assert {labels[int(gate["y"]), int(gate["x"])] for gate in gates} >= {1, 2, 3, 4}

    pose, reached = Pose(), {}
    for row in rows(tmp_path / "out/tour.csv"):
        turn = Pose.from_degrees(float(row["turn_pan_deg"]), float(row["turn_tilt_deg"]))
        before, pose = pose, pose.advanced(turn, 1)
        assert separation(before, pose) < math.radians(9.0001)
        reached[row["gate"]] = pose.degrees()
    planned = [(float(gate["pan_deg"]), float(gate["tilt_deg"])) for gate in gates]
    assert np.allclose(list(reached.values()), planned, atol=1e-3)

    report = (tmp_path / "out/report.html").read_text()
    assert all(word in report for word in ("tour", "Zones", "Depth sectors", "Expected utility"))
    assert "<b>é" not in report
    assert "already exists" in refusal(*command)


@pytest.fixture
def pair(tmp_path):
    left, right = shifted_pair(20)
    return save(tmp_path / "left.png", left), save(tmp_path / "right.png", right)


def test_a_stereo_pair_gives_gates_at_its_depth(pair, tmp_path):
    plan = search_picture(
        pair[0], tmp_path, right=pair[1], baseline_m=0.1, fov_deg=60, gates=9, report=False
    )
    true = CAMERA.focal_px * 0.1 / 20
    assert np.median([gate.depth_m for gate in plan.gates]) == pytest.approx(true, 0.01)
    assert np.median(read_depth(tmp_path / "stereo_depth.png")) == pytest.approx(true, 0.01)


def test_a_rig_file_rectifies_a_raw_pair(pair, tmp_path):
    """The second camera's centre is 8 px to the left, so only 12 of the 20 px are disparity."""
    rig = tmp_path / "rig.toml"
    rig.write_text(
        "[camera]\nright_source = 1\n[camera.stereo]\nsize = [320, 240]\n"
        "left_matrix = [[300, 0, 160], [0, 300, 120], [0, 0, 1]]\n"
        "right_matrix = [[300, 0, 152], [0, 300, 120], [0, 0, 1]]\n"
        "translation_m = [-0.1, 0, 0]\n"
    )
    plan = search_picture(pair[0], tmp_path, right=pair[1], rig=rig, fov_deg=50, report=False)
    assert np.median([gate.depth_m for gate in plan.gates]) == pytest.approx(2.5, 0.03)


def test_a_wrong_pair_is_refused_before_anything_is_written(pair, tmp_path):
    left, right = pair
    for rgb, given, cause in [
        (right, {"right": left, "baseline_m": 0.1}, "swap left and right"),
        (left, {"right": left, "baseline_m": 0.1}, "nothing in the pair could be matched"),
        (left, {"right": right, "baseline_m": 120}, "at most 2 metres"),
        (left, {"right": right}, "either --baseline"),
        (left, {"right": right, "depth": right}, "not both"),
        (left, {"depth": right}, "16-bit"),
    ]:
        with pytest.raises(InputError, match=cause):
            search_picture(rgb, tmp_path / "out", fov_deg=60, **given)
    assert not (tmp_path / "out").exists()


@pytest.fixture
def sequence(tmp_path):
    """A head that looks ahead, turns 40° left in white frames, and looks 10° further by eye."""
    for name, pan in (("ahead", 0), ("left", 40)):
        image, depth = dome_view(Pose.from_degrees(pan, 0))
        save(tmp_path / f"{name}.png", image), save(tmp_path / f"{name}_depth.png", depth)
    save(tmp_path / "blurred.png", np.full_like(image, 255))
    frames = ["ahead.png,ahead_depth.png,0,0,0"] * 10
    frames += [f"blurred.png,,{pan},0," for pan in range(5, 40, 5)]
    frames += [f"left.png,left_depth.png,40,0,{eye}" for eye in [0] * 10 + [10] * 10]
    lines = [f"{index / 30:.4f},{frame}" for index, frame in enumerate(frames)]
    path = tmp_path / "sequence.csv"
    path.write_text("\n".join(["t,image,depth,pan_deg,tilt_deg,eye_pan_deg", *lines]))
    return path


def test_gates_finds_fixations_and_leaves_blurred_frames_out(cli, sequence, tmp_path):
    result = cli("gates", sequence, "--fov", 60, "--out", "out")
    assert result.stdout.startswith("3 fixations in 37 frames"), result.stderr
    fixations = rows(tmp_path / "out/fixations.csv")
    mosaic = read_rgb(tmp_path / "out/mosaic.png")
    assert mosaic[..., 2].max() == 0, "only the blurred frames have any blue"
    for fixation, pan in zip(fixations, (0, 40, 50), strict=True):
        found = [float(fixation[key]) for key in ("pan_deg", "tilt_deg", "distance_m")]
        assert found == pytest.approx([pan, -3.08, 2], abs=0.05)
        red, green, _ = mosaic[round(float(fixation["y"])), round(float(fixation["x"]))]
        assert (red, green) == pytest.approx(
            (128 + 100 * math.sin(math.radians(3 * pan)), 125), abs=3
        )
    gaze = rows(tmp_path / "out/gaze.csv")
    assert (gaze[13]["mode"], gaze[13]["x_m"], gaze[22]["mode"]) == ("saccade", "", "fixation")


def test_a_sequence_from_a_spreadsheet_reads_the_same(sequence):
    clean = read_sequence(sequence)
    header, body = sequence.read_text().replace(",", ";").split("\n", 1)
    body = body.replace(".", ",").replace(",png", ".png")
    sequence.write_text(f"Subject 1\n\n{header.upper()}\n{body}\n;;;;;\n")
    saved = read_sequence(sequence)
    assert (saved.images, saved.depths) == (clean.images, clean.depths)
    assert np.array_equal(saved.times, clean.times)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("pan_deg,tilt", "yaw,tilt", "no header with the columns"),
        ("0.0333,", "0.0000,", "t must rise"),
        ("png,40,0", "png,,0", "row 18 of the data has no pan_deg"),
        ("png,40,0", "png,40,120", "between -90 and 90"),
        ("left_depth", "absent", "absent.png: no such file"),
    ],
)
def test_a_bad_sequence_is_refused(sequence, tmp_path, old, new, cause):
    sequence.write_text(sequence.read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        find_gates(sequence, tmp_path / "out", fov_deg=60)

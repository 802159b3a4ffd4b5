"""Each tracker's export."""

import numpy as np
import pytest

from saccadia.hal.support.errors import InputError
from saccadia.scenarios.eyetracking.gaze_files import read_gaze
from saccadia.scenarios.eyetracking.gaze_model import label_file

NAN = np.nan
EYELINK = """** CONVERTED FROM a.edf
   132.75 -13.023  242.52
START\t1000 \tLEFT\tRIGHT\tSAMPLES\tEVENTS
SAMPLES\tGAZE\tLEFT\tRIGHT\tRATE\t500.00
1000\t 100.0\t 50.0\t 288.0\t 120.0\t 60.0\t 305.0\t.....
SFIX L   1002
1002\t   .\t   .\t   0.0\t 122.0\t 60.0\t 305.0\t.C...
1004\t   .\t   .\t   0.0\t   .\t   .\t   0.0\t.C.C.
END\t1005
START\t2000 \tRIGHT\tSAMPLES\tEVENTS
2000\t 310.0\t 205.0\t 305.0\t...
"""


def check(path, text, t, x, y, **options):
    path.write_text(text, encoding="utf-8")
    gaze = read_gaze(path, **options)
    np.testing.assert_allclose(gaze[["t", "x", "y"]].T, [t, x, y], atol=1e-6)
    return gaze


def test_own_format_takes_a_unit_of_time_in_its_header(tmp_path):
    text = "Participant,Time (ms),X [px],Y [px]\n01,40,1,2\n1,80,3,\n"
    gaze = check(tmp_path / "a.csv", text, [0.04, 0.08], [1, NAN], [2, NAN])
    assert list(gaze["observer"]) == ["01", "1"]


def test_pupil_core_counts_upwards_and_loses_unsure_samples(tmp_path):
    text = "gaze_timestamp,confidence,norm_pos_x,norm_pos_y\n9.5,0.9,0.25,0.9\n9.6,0.5,0.3,0.3\n"
    check(tmp_path / "a.csv", text, [0, 0.1], [50, NAN], [10, NAN], size=(200, 100))
    check(tmp_path / "a.csv", text, [0, 0.1], [50, 60], [10, 70], size=(200, 100), min_confidence=0)
    with pytest.raises(InputError, match="--size"):
        read_gaze(tmp_path / "a.csv")


def test_pupil_core_has_angles_even_for_a_point_behind_the_camera(tmp_path):
    header = "timestamp,norm_pos_x,norm_pos_y,gaze_point_3d_x,gaze_point_3d_y,gaze_point_3d_z"
    (tmp_path / "a.csv").write_text(f"{header}\n1,0,0,5,0,5\n2,0,0,0,-5,-5\n")
    np.testing.assert_allclose(read_gaze(tmp_path / "a.csv")[["x_deg", "y_deg"]], np.eye(2) * 45)


def test_pupil_cloud_loses_blinks_and_unworn_samples(tmp_path):
    text = (
        "recording id,timestamp [ns],gaze x [px],gaze y [px],worn,blink id\n"
        "r,1629390345000000000,4,5,1,\nr,1629390345005000000,4,5,1,7\nr,1629390345010000000,4,5,0,\n"
    )
    check(tmp_path / "a.csv", text, [0, 0.005, 0.01], [4, NAN, NAN], [5, NAN, NAN])


@pytest.mark.parametrize(("unit", "step"), [(" [ms]", 4), (" [μs]", 4000), ("", 4), ("", 4000)])
def test_tobii_rows_from_other_sensors_are_no_samples(tmp_path, unit, step):
    text = (
        f"Recording timestamp{unit}\tSensor\tGaze point X [DACS px]\tGaze point Y [DACS px]\n"
        f"0\t\t\t\n{step}\tEye Tracker\t7\t8\n{2 * step}\tMouse\t\t\n{3 * step}\tEye Tracker\t\t\n"
    )
    check(
        tmp_path / "a.tsv", text, [NAN, 0.004, NAN, 0.012], [NAN, 7, NAN, NAN], [NAN, 8, NAN, NAN]
    )


def test_eyelink_gaze_does_not_jump_when_one_eye_is_lost(tmp_path):
    check(
        tmp_path / "a.asc", EYELINK, [0, 0.002, 0.004, 1], [110, 112, NAN, 300], [55, 55, NAN, 200]
    )
    with pytest.raises(InputError, match="not screen positions"):
        check(tmp_path / "a.asc", EYELINK.replace("GAZE", "HREF"), [], [], [])


@pytest.mark.parametrize(
    ("name", "rows", "lost", "commonest"),
    [
        ("pupil_core/gaze_positions.csv", 1000, 2, "pursuit"),
        ("pupil_core_old/gaze_positions.csv", 250, 250, ""),
        ("pupil_cloud/gaze.csv", 1500, 685, ""),
        ("tobii_pro_lab/data_export.tsv", 600, 54, "fixation"),
        ("eyelink/eyelink_data_example.asc", 10294, 66, "fixation"),
        ("eyelink/eyelink_binocular_example.asc", 368, 80, "fixation"),
        ("eyelink/eyelink_monocular_example.asc", 16, 0, "fixation"),
    ],
)
def test_real_exports_are_labelled(data, tmp_path, name, rows, lost, commonest):
    counts = label_file(data / "tracker_exports" / name, tmp_path / "out.csv", 35)
    assert (counts.total(), counts[""], counts.most_common()[0][0]) == (rows, lost, commonest)
    assert len(read_gaze(tmp_path / "out.csv")) == rows

import math
from types import SimpleNamespace

import numpy as np
import pytest

from saccadia.hal.support.errors import InputError
from saccadia.robot.detectors.output import read_boxes
from saccadia.robot.detectors.simulated import SimulatedDetector
from saccadia.sim.truth import PixelBox

CORNERS = np.array([[2.0, 4, 12, 24], [50, 40, 90, 90]])


def test_rows_become_boxes_that_are_cut_to_the_picture():
    rows = [
        (2, 4, 12, 24),
        (50, 40, 90, 90, 0.5, "cat"),
        (70, 0, 80, 9),
        np.array([1, 1, 3, 3, 1, 7.0]),
    ]
    assert read_boxes(rows, 64, 48) == (
        ((2, 4, 10, 20), 1, None),
        ((50, 40, 14, 8), 0.5, "cat"),
        ((1, 1, 2, 2), 1, "7"),
    )
    assert read_boxes([], 64, 48) == read_boxes(np.empty((0, 4)), 64, 48) == ()


@pytest.mark.parametrize("wanted", ["Person", "0"])
def test_an_object_with_xyxy_is_filtered_by_class_name_or_number(wanted):
    names = {"class_name": np.array(["person", "dog"])}
    output = SimpleNamespace(xyxy=CORNERS, confidence=[0.9, 0.8], class_id=[0, 16], data=names)
    assert read_boxes(output, 64, 48, [wanted]) == (((2, 4, 10, 20), 0.9, "person"),)


@pytest.mark.parametrize(
    ("output", "classes", "complaint"),
    [
        (None, (), "not None"),
        ({"boxes": CORNERS}, (), "returns rows"),
        (np.zeros((48, 64)), (), "not the row"),
        ([1, 2, 3, 4], (), "not the row 1"),
        ([(1, 2, 3, "x")], (), "not the row"),
        ([(1, 2, 3, 4, 1, 0.5)], (), "not the row"),
        ([(1, 2, 3, math.nan)], (), "NaN"),
        ([(30, 30, 10, 10)], (), "ends before it starts"),
        ([(0.1, 0.1, 0.5, 0.5)], (), "not shares"),
        ([(1, 2, 3, 4, 87)], (), "from 0 to 1, not 87"),
        (SimpleNamespace(xyxy=CORNERS, confidence=[1]), (), "for each row"),
        (CORNERS, ["person"], "gives no class"),
        ([(1, 2, 3, 4, 1, 0)], ["person"], "give a number"),
    ],
)
def test_bad_output_is_refused_in_one_line(output, classes, complaint):
    with pytest.raises(InputError, match=complaint) as refusal:
        read_boxes(output, 64, 48, classes)
    assert "\n" not in str(refusal.value)


def test_the_simulated_detector_errs_repeatably_and_misses_small_things():
    truth = [PixelBox(1, "large", 50, 50, 40, 80), PixelBox(2, "small", 200, 50, 5, 5)]
    detector, image = SimulatedDetector(lambda: truth, 3), np.zeros((240, 320, 3), np.uint8)
    outputs = [detector(image) for _ in range(400)]
    detector.reset()
    assert outputs[:20] == [detector(image) for _ in range(20)]
    boxes = [found.box for output in outputs for found in read_boxes(output, 320, 240)]
    large, small = (sum(math.dist(b[:2], t[2:4]) < 15 for b in boxes) for t in truth)
    assert 360 < large < 400 and 35 < small < 90 and 20 < len(boxes) - large - small < 65

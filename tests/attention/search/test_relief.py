import numpy as np
import pytest

from saccadia.attention.search.relief import relief

FOVEA_CELLS = 7


def slanted_wall():
    rows, columns = np.indices((60, 90))
    return (0.2 + 0.002 * rows + 0.0005 * columns).astype(np.float32)


def with_thing(height, width):
    nearness = slanted_wall()
    top, left = 30 - height // 2, 45 - width // 2
    nearness[top : top + height, left : left + width] *= 1.15
    return nearness


@pytest.mark.parametrize("scale", [1, 20])
def test_a_small_thing_stands_out_at_any_distance_and_the_wall_does_not(scale):
    found = relief(with_thing(5, 5) / scale, FOVEA_CELLS)
    assert found[30, 45] > 0.8
    assert found[:20].max() < 0.15


@pytest.mark.parametrize("size", [(50, 4), (4, 50), (30, 30), (1, 1)], ids=str)
def test_a_post_a_shelf_a_cupboard_and_a_wild_reading_do_not(size):
    assert relief(with_thing(*size), FOVEA_CELLS)[30, 45] < 0.1


def test_dropouts_round_a_patch_of_wall_do_not_make_it_a_thing():
    nearness = slanted_wall()
    nearness[27:34, [41, 42, 48, 49]] = 0
    assert relief(nearness, FOVEA_CELLS)[30, 45] < 0.1

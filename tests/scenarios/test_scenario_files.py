"""Scenario files as users write them: with their own meshes and pictures, and with mistakes."""

import numpy as np
import pytest
import trimesh
from PIL import Image
from samples import FORMATS
from worlds import centroid, history, redness, rig_in

from saccadia.hal.support.errors import InputError
from saccadia.scenarios.scenario import Scenario, builtin_names, load_scenario

MESH_ACTOR = '[[world.actors]]\nshape = "mesh"\nheading_deg = 0\nstand.at = [[6, 0, 0.6]]\n'


@pytest.fixture
def written(tmp_path):
    def load(text):
        (tmp_path / "my scène.toml").write_text(text, encoding="utf-8")
        return load_scenario(tmp_path / "my scène.toml")

    return load


def first_picture(scenario):
    return rig_in(scenario.world, {"width": 64, "height": 48})[1].capture.image


def test_a_format_1_file_still_opens_and_runs():
    scenario = load_scenario(FORMATS / "scenario-1.toml")
    assert (scenario.name, scenario.seconds, scenario.rig) == (
        "yard",
        12,
        {"camera": {"fov_deg": 50}},
    )
    kinds = [target.kind for target in history(scenario.world, 0, 2)[-1]]
    assert kinds == ["person"] * 2 + ["cup", "foliage"] + ["ball"] * 5


@pytest.mark.parametrize("name", builtin_names())
def test_a_built_in_scenario_survives_being_stored(name):
    scenario = load_scenario(name.upper())
    assert scenario.name == name
    assert scenario.description
    assert Scenario.parse(scenario.model_dump(mode="json")) == scenario


def test_scenery_is_borrowed_and_added_to(written):
    scenario = written('scenery_from = "bus-stop"\n[[world.scenery]]\nshape = "Bench"')
    assert scenario.name == "my scène"
    assert scenario.world.scenery[:-1] == load_scenario("bus-stop").world.scenery
    assert (scenario.world.scenery[-1].shape, scenario.world.actors) == ("bench", ())


@pytest.mark.parametrize("suffix", ["obj", "stl", "ply", "glb"])
def test_a_users_mesh_stands_upright_at_its_own_size(written, tmp_path, suffix):
    slab = trimesh.creation.box((1, 2, 0.2) if suffix == "glb" else (0.2, 1, 2))
    slab.apply_translation((5, 6, 7)).export(tmp_path / f"slab.{suffix}")
    scenario = written(f'{MESH_ACTOR}file = "slab.{suffix}"\ncolour = "red"\ntexture = "glow"')
    ((slab,),) = history(scenario.world, 0, 1, rate=1)
    assert slab.half_size == pytest.approx((0.5 / 5.9, 1 / 5.9), rel=0.02)
    red = redness(first_picture(scenario)) > 0.4
    assert centroid(red) == pytest.approx((31.5, 23.5), abs=0.6)
    assert red.sum() == pytest.approx(2 * (55.4 / 5.9) ** 2, rel=0.2)


def test_a_mesh_keeps_its_own_texture_and_an_edit_to_it_shows(written, tmp_path):
    (tmp_path / "sign.mtl").write_text("newmtl face\nmap_Kd face.png\n")
    Image.fromarray(np.uint8([[(255, 0, 0)], [(0, 0, 255)]]).repeat(8, 0)).save(
        tmp_path / "face.png"
    )
    corners = "v 0 1 0\nv 0 -1 0\nv 0 -1 2\nv 0 1 2\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
    (tmp_path / "sign.obj").write_text(
        f"mtllib sign.mtl\nusemtl face\n{corners}f 1/1 2/2 3/3 4/4\n"
    )
    scenario = written(f'{MESH_ACTOR}file = "sign.obj"')
    assert first_picture(scenario)[[19, 28], 32].argmax(axis=1).tolist() == [0, 2]
    green = trimesh.creation.box((1, 2, 2))
    green.visual.vertex_colors = (0, 255, 0, 255)
    green.export(tmp_path / "sign.obj")
    assert first_picture(scenario)[24, 32].argmax() == 1


def test_a_panorama_is_centred_on_heading_0_and_not_mirrored(written, tmp_path):
    band = np.zeros((90, 360, 3), np.uint8)
    band[33:37, 158:162] = (255, 0, 0)
    Image.fromarray(band).save(tmp_path / "hall.png")
    scenario = written('[world]\npanorama = "hall.png"')
    rig, first = rig_in(scenario.world, {"width": 96, "height": 72})
    seen = rig.spec.camera.pinhole.directions(centroid(redness(first.capture.image)), first.pose)
    assert np.degrees(seen) == pytest.approx((20, 10), abs=0.3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("secondz = 3\n[world]", "unknown key 'secondz': did you mean 'seconds'"),
        ("seconds = -1\n[world]", "seconds: Input should be greater than 0"),
        ("format = 2\n[world]", "reads up to format 1"),
        ("seconds = 3", "exactly one of the tables world"),
        ("[world", "not valid TOML"),
        ("rig.camera.fps = 0\n[world]", "camera.fps"),
        (
            "randomise.delay_s = [0, 9]\n[world]",
            "delay_s: Input should be less than or equal to 1.5",
        ),
        ("randomise.noise = [3, 1]\n[world]", r"noise: must be \[low, high\]"),
        ('scenery_from = "my scène.toml"\n[world]', "circle"),
        ('scenery_from = "bus-stp"\n[world]', "did you mean 'bus-stop'"),
        ('[world]\npanorama = "gone.jpg"', "gone.jpg: no such file"),
        ('[[world.scenery]]\ncolour = "reddish"', "scenery.0.colour: unknown colou?r"),
        ("[[world.scenery]]\ncount = 3000\n" * 2, "6,000 pieces of scenery are past the limit"),
        ("[[world.actors]]\ncount = 600\nwander = {}\n" * 2, "1,200 actors are past the limit"),
        ('[[world.actors]]\nshape = "person"', "actors.0: needs exactly one of path"),
        ("[[world.actors]]\npath.points = [[1, 1], [1, 1]]", "all in one place"),
        (
            "[[world.actors]]\npath = { points = [[1, 1], [1, 2]], waits_s = [1] }",
            "as many waits_s",
        ),
        ("[[world.actors]]\ncount = 2\nstand.at = [[1, 1]]", "count is 2, but stand.at has 1"),
        (MESH_ACTOR, "go together"),
        ('[[world.scenery]]\nshape = "car"\ntexture = "wood"', "a car has its own surface"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(written, text, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        written(text)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("a.obj", "hello", "holds 0 triangles"),
        ("a.glb", "hello", "cannot be read as a mesh"),
        ("a.blend", "hello", "must be one of .obj"),
        ("a.obj", "v 0 0 nan\nv 0 1 0\nv 1 0 0\nf 1 2 3", "not a number"),
    ],
)
def test_a_bad_mesh_is_refused(written, tmp_path, name, contents, cause):
    (tmp_path / name).write_text(contents)
    with pytest.raises(InputError, match=cause):
        first_picture(written(f'{MESH_ACTOR}file = "{name}"'))


def test_an_ordinary_photograph_is_no_panorama_and_a_forest_is_too_much(written, tmp_path):
    Image.new("RGB", (40, 30)).save(tmp_path / "snap.jpg")
    with pytest.raises(InputError, match="twice as wide as high, not 40×30"):
        first_picture(written('[world]\npanorama = "snap.jpg"'))
    with pytest.raises(InputError, match="limit of 400,000 triangles"):
        first_picture(written('[[world.scenery]]\nshape = "tree"\ncount = 5000'))

"""The head in a PyBullet world that its user owns and steps."""

import gc
import math
from pathlib import Path

import gymnasium as gym
import numpy as np
import pybullet
import pybullet_data
import pytest
from gymnasium.utils.env_checker import check_env
from pybullet_utils.bullet_client import BulletClient

import saccadia
from saccadia import BulletMount, DeviceError, InputError, Pinhole, Pose

SMALL = {"width": 96, "height": 72}
CAMERA = Pinhole.from_fov(96, 72, math.radians(60))
STILL, TURN = np.zeros(4, np.float32), np.array([1, 0.3, 0, 0], np.float32)
UPRIGHT = (0, 0, 0, 1)
LENS_M = 0.168


@pytest.fixture
def client():
    client = BulletClient(pybullet.DIRECT)
    client.setAdditionalSearchPath(pybullet_data.getDataPath())
    return client


def add_post(client, at=(0, 0, -LENS_M), **options):
    """Add a shapeless body. By default, a head on it has its lens at the world's origin."""
    return client.createMultiBody(0, basePosition=at, **options)


def add_ball(client, at, radius=0.3):
    shape = client.createVisualShape(pybullet.GEOM_SPHERE, radius, rgbaColor=(1, 0, 0, 1))
    return client.createMultiBody(0, -1, shape, at)


def mounted(client, **options):
    return saccadia.make_env(mount=BulletMount(client, add_post(client)), **SMALL | options)


def play(client, env, action=STILL, count=1, physics_steps=8):
    """Return the last observation and info."""
    for _ in range(count):
        for _ in range(physics_steps):
            client.stepSimulation()
        observation, *_, info = env.step(action)
    return observation, info


def red_centre(picture):
    return np.argwhere(picture[..., 0] > picture[..., 1] + 40.0).mean(axis=0)[::-1]


def bodies(client):
    ids = map(client.getBodyUniqueId, range(client.getNumBodies()))
    return {body: client.getBodyInfo(body)[1].decode() for body in ids}


def head_of(client):
    return next(body for body, name in bodies(client).items() if name == "ptu_d46")


def test_the_camera_sees_their_scene_in_colour_and_depth_from_a_turned_base(client):
    roll, pitch, yaw = np.radians([20, -10, 130])
    turn = client.getQuaternionFromEuler((roll, pitch, yaw))
    post = add_post(client, (1, 2, 3), baseOrientation=turn)
    in_base = np.array([3, 1, 0.4])
    place = client.multiplyTransforms((1, 2, 3), turn, np.add(in_base, (0.1, 0, 0.5)), UPRIGHT)
    add_ball(client, place[0])
    mount = BulletMount(client, post, position_m=(0.1, 0, 0.5 - LENS_M))
    with saccadia.make_env(mount=mount, depth=True, **SMALL) as env:
        env.reset(seed=0)
        play(client, env, TURN, 8)
        observation, info = play(client, env, STILL, 12)
    pose = Pose(*observation["frame_pose"])
    direction = np.arctan2([1, 0.4], [3, math.hypot(3, 1)])
    pixel = CAMERA.pixels(direction, pose)
    assert pose.pan > math.radians(5)
    assert red_centre(observation["image"]) == pytest.approx(pixel, abs=0.4)
    column, row = np.rint(pixel).astype(int)
    to_surface = np.linalg.norm(in_base) - 0.3
    along_view = to_surface / np.linalg.norm(CAMERA.rays(pixel, pose))
    assert observation["depth"][row, column] == pytest.approx(along_view, abs=0.02)
    assert np.count_nonzero(observation["depth"]) < 250, "the head must not see itself"
    assert info["base_rpy_deg"] == pytest.approx((20, -10, 130), abs=1e-3)


def test_a_stereo_rig_finds_depth_by_matching(client):
    client.loadURDF("plane.urdf", (0, 0, -0.5))
    options = {"rig": {"camera": {"baseline_m": 0.1}}, "width": 160, "height": 120}
    with mounted(client, depth=True, **options) as env:
        depth = env.reset(seed=0)[0]["depth"][80:]
    floor = 0.5 * env.rig.spec.camera.pinhole.focal_px / (np.arange(80, 120)[:, None] - 59.5)
    assert np.median((depth / floor)[depth > 0]) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("link", ["lbr_iiwa_link_3", 2])
def test_it_rides_on_a_links_urdf_frame(client, link):
    arm = client.loadURDF("kuka_iiwa/model.urdf", useFixedBase=True)
    mount = BulletMount(client, arm, link, rpy_deg=(0, 0, 90))
    with saccadia.make_env(mount=mount, pictures=False) as env:
        env.reset(seed=0)
        client.resetJointState(arm, 1, 0.7)
        env.step(STILL)
        head = client.getBasePositionAndOrientation(head_of(client))
    on_link = (0, 0, LENS_M), client.getQuaternionFromEuler((0, 0, math.pi / 2))
    expected = client.multiplyTransforms(*client.getLinkState(arm, 2)[4:6], *on_link)
    assert head[0] == pytest.approx(expected[0], abs=1e-5)
    assert abs(np.dot(head[1], expected[1])) == pytest.approx(1)


def test_its_foot_stands_on_a_bases_urdf_frame_and_not_its_centre_of_mass(client):
    arm = client.loadURDF("kuka_iiwa/model.urdf", (1, 2, 3), useFixedBase=True)
    assert any(client.getDynamicsInfo(arm, -1)[3])
    with saccadia.make_env(mount=BulletMount(client, arm, "lbr_iiwa_link_0"), **SMALL) as env:
        env.reset(seed=0)
        origin = client.getBasePositionAndOrientation(head_of(client))[0]
        block = client.getVisualShapeData(head_of(client))[0]
    assert np.add(origin, block[5]) - (0, 0, block[3][2] / 2) == pytest.approx((1, 2, 3))


def test_the_joints_move_as_the_head_of_a_scenario_does(client):
    rig = {"head": {"command_s": 0.1}, "limits": {"speed_deg_s": 40, "tilt_deg": [-5, 5]}}
    options = {"rig": rig | {"errors": {"backlash_deg": 1}, "think_s": 0.01}, "pictures": False}
    with mounted(client, **options) as env, saccadia.make_env("quiet-room", **options) as model:
        env.reset(seed=0)
        model.reset(seed=0)
        for action in [TURN] * 25 + [-TURN] * 15:
            observation, info = play(client, env, action)
            expected, *_, model_info = model.step(action)
            joints = [state[0] for state in client.getJointStates(head_of(client), (0, 1))]
            assert joints == pytest.approx(model_info["truth"].pose, abs=1e-3)
            assert observation["pose"] == pytest.approx(expected["pose"], abs=1e-3)
    assert info["commands_sent"] == model_info["commands_sent"] > 3


@pytest.mark.parametrize(("time_step", "physics_steps"), [(1 / 240, 1), (1 / 240, 8), (0.001, 20)])
def test_pictures_keep_their_rate_and_delay_at_any_step(client, time_step, physics_steps):
    client.setTimeStep(time_step)
    client.setGravity(3, 1, -9.8)
    post, step = add_post(client), time_step * physics_steps
    add_ball(client, (3, 0, 0))
    with saccadia.make_env(mount=BulletMount(client, post), **SMALL) as env:
        env.reset(seed=0)
        new = 0
        for time in step * np.arange(1, round(0.6 / step) + 1):
            turn = client.getQuaternionFromEuler((0, 0, math.radians(30 * time)))
            client.resetBasePositionAndOrientation(post, (0, 0, -LENS_M), turn)
            observation, info = play(client, env, physics_steps=physics_steps)
            assert info["t"] == pytest.approx(time, abs=1e-6)
            if observation["frame_is_new"] and time > 0.101:
                new, age = new + 1, observation["frame_age"].item()
                assert age == pytest.approx(0.06, abs=step / 2 + 1e-5)
                assert info["base_rpy_deg"][2] == pytest.approx(30 * (time - age), abs=1e-3)
                seen = CAMERA.directions(red_centre(observation["image"]), Pose())
                assert math.degrees(seen[0]) == pytest.approx(-info["base_rpy_deg"][2], abs=0.3)
    assert new == 15


def test_without_physics_time_stands_still_and_it_says_so(client, caplog):
    with mounted(client, pictures=False) as env:
        env.reset(seed=0)
        observation, info = play(client, env, TURN, 40, physics_steps=0)
    assert info["t"] == 0
    assert not observation["pose"].any()
    assert caplog.text.count("call stepSimulation") == 1


def test_thinking_for_longer_than_a_step_is_refused(client):
    with mounted(client, pictures=False, rig={"think_s": 0.02}) as env:
        env.reset(seed=0)
        with pytest.raises(InputError, match="think_s"):
            play(client, env, count=3, physics_steps=1)


def test_their_robot_moves_as_it_would_without_the_head():
    def drive(with_head):
        client = BulletClient(pybullet.DIRECT)
        client.setAdditionalSearchPath(pybullet_data.getDataPath())
        client.setGravity(0, 0, -9.81)
        client.loadURDF("plane.urdf")
        robot = client.loadURDF("r2d2.urdf", (0, 0, 0.5))
        client.setJointMotorControlArray(
            robot, [2, 3, 6, 7], pybullet.VELOCITY_CONTROL, targetVelocities=[20, 20, 30, 30]
        )
        # The head is inside the robot.
        env = saccadia.make_env(mount=BulletMount(client, robot, 0), pictures=False)
        if with_head:
            env.reset(seed=0)
        for step in range(480):
            client.stepSimulation()
            if with_head and step % 8 == 0:
                env.step(TURN)
        assert {body for point in client.getContactPoints() for body in point[1:3]} == {0, robot}
        return client.getBasePositionAndOrientation(robot)

    alone = drive(False)
    assert math.hypot(*alone[0][:2]) > 0.3
    assert drive(True) == alone


def test_their_rays_pass_through_it(client):
    with mounted(client) as env:
        env.reset(seed=0)
        play(client, env)
        assert client.rayTest((0, 0, 1), (0, 0, -1))[0][0] == -1


def test_closing_leaves_their_world_as_it_was(client):
    add_ball(client, (3, 0, 0))
    env = mounted(client)
    view = client.computeViewMatrix((-1, 0.2, 0), (3, 0, 0), (0, 0, 1))
    lens = client.computeProjectionMatrixFOV(40, 1, 0.1, 10)

    def state():
        picture = np.asarray(client.getCameraImage(64, 64, view, lens)[2]).tobytes()
        return bodies(client), picture, client.getPhysicsEngineParameters()

    before = state()
    for _ in range(2):
        env.reset(seed=0)
        env.reset(seed=0)
        assert len(bodies(client)) == len(before[0]) + 2
        assert state()[1] != before[1]
        env.close()
        env.close()
        assert state() == before


def test_two_heads_share_a_world_by_its_client_id():
    other, client_id = BulletClient(pybullet.DIRECT), pybullet.connect(pybullet.DIRECT)
    post = pybullet.createMultiBody(0, physicsClientId=client_id)
    envs = [saccadia.make_env(mount=BulletMount(client_id, post), **SMALL) for _ in range(2)]
    for env in envs:
        env.reset(seed=0)
    envs[0].close()
    pybullet.stepSimulation(client_id)
    assert envs[1].step(STILL)[-1]["t"] == pytest.approx(1 / 240)
    envs[1].close()
    assert (pybullet.getNumBodies(client_id), other.getNumBodies()) == (1, 0)
    pybullet.disconnect(client_id)


@pytest.mark.filterwarnings("error")
def test_gymnasium_checks_it_and_copies_it_without_disconnecting_their_client(client):
    mount = BulletMount(client, add_post(client))
    with gym.make("Saccadia/Real-v0", mount=mount, depth=True, **SMALL) as env:
        check_env(env.unwrapped)
        assert env.spec.kwargs["mount"] is not mount
    del env
    gc.collect()
    assert len(bodies(client)) == 1


def test_after_reset_simulation_bodies_that_took_our_ids_are_left_alone(client):
    with mounted(client) as env:
        env.reset(seed=0)
        client.resetSimulation()
        theirs = [add_post(client, (x, 0, 0)) for x in range(3)]
        with pytest.raises(DeviceError, match=r"call env\.reset"):
            env.step(STILL)
        env.reset(seed=0)
        assert play(client, env, TURN, 10)[0]["pose"][0] > 0.05
    assert [client.getBasePositionAndOrientation(body)[0][0] for body in theirs] == [0, 1, 2]
    assert list(bodies(client)) == theirs


def test_a_saved_state_can_start_each_episode(client):
    with mounted(client, pictures=False) as env:
        env.reset(seed=0)
        saved, ends = client.saveState(), []
        for _ in range(2):
            client.restoreState(saved)
            env.reset(seed=0)
            observation, info = play(client, env, TURN, 10)
            ends.append((*observation["pose"], info["t"]))
    assert ends[0] == ends[1]
    assert ends[0][2] == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("mishap", "cause"),
    [(lambda c: c.disconnect(), "disconnected"), (lambda c: c.removeBody(0), "body 0, which")],
)
def test_losing_the_client_or_the_body_is_an_error_and_closing_still_works(client, mishap, cause):
    with mounted(client) as env:
        env.reset(seed=0)
        mishap(client)
        for attempt in lambda: env.step(STILL), env.reset:
            with pytest.raises(DeviceError, match=cause):
                attempt()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"client": 900}, "not connected"),
        ({"client": None}, "an id from pybullet.connect"),
        ({"body": 7}, "no body 7; its bodies are: 0"),
        ({"body": "r2d2"}, "no body 'r2d2'"),
        ({"link": "haed"}, "did you mean 'head'"),
        ({"link": 15}, "-1 .* to 14"),
        ({"link": 1.5}, "no link 1.5"),
        ({"position_m": (0, 1)}, "position_m must be three"),
        ({"rpy_deg": (0, 0, math.nan)}, "rpy_deg must be three"),
    ],
)
def test_a_wrong_mount_is_named(client, changes, cause):
    with pytest.raises(InputError, match=cause):
        BulletMount(**{"client": client, "body": client.loadURDF("r2d2.urdf")} | changes)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"scenario": "pursuit"}, "leave out scenario"),
        ({"ptu": "emulator"}, "leave out ptu"),
        ({"labels": True}, "labels need ground truth"),
        ({"mount": 0}, "a mount is a saccadia.BulletMount"),
    ],
)
def test_what_does_not_go_with_a_mount_is_refused(client, options, cause):
    with pytest.raises(InputError, match=cause):
        saccadia.make_env(**{"mount": BulletMount(client, add_post(client))} | options)


@pytest.mark.parametrize(
    ("name", "physics_steps"), [("attention", 8), ("attention", 3), ("kalman", 8), ("tracker", 8)]
)
def test_policies_follow_a_ball(client, name, physics_steps):
    ball = add_ball(client, (3, 0, 0), 0.2)
    with mounted(client, width=160, height=120) as env:
        policy, (observation, info) = saccadia.make_policy(name, env), env.reset(seed=0)
        observation, info = play(client, env, policy(observation), physics_steps=0)
        while info["t"] < 2.5:
            client.resetBasePositionAndOrientation(ball, (3, 0.8 * info["t"], 0), UPRIGHT)
            observation, info = play(client, env, policy(observation), 1, physics_steps)
    assert np.degrees(observation["pose"]) == pytest.approx((33.7, 0), abs=5)


def test_the_example_finds_the_walker_once_it_has_stopped(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "examples")
    import husky

    monkeypatch.setattr(husky, "WATCH_S", 2)
    yard = husky.Yard()
    errors = dict(husky.patrol(yard, [(0.5, 1, 5)], width=160, height=120))
    assert yard.client.getBasePositionAndOrientation(yard.husky)[0][0] > 0.1
    assert errors["watch"][-15:].max() < husky.ON_TARGET_DEG

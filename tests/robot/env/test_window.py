"""`render_mode="human"`, on SDL's dummy driver and, where there is Xvfb, on an X server."""

import os
import shutil
import signal
import subprocess
import sys
import time

import gymnasium as gym
import numpy as np
import pygame
import pytest
from made_up_video import rolling_ball, write_video
from PIL import ImageGrab

import saccadia

STILL = np.zeros(4, np.float32)


@pytest.fixture
def options(tmp_path, monkeypatch):
    """The keywords of an env with a window, on a machine with no display."""
    for name in "DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "XDG_RUNTIME_DIR":
        monkeypatch.delenv(name, raising=False)
    write_video(tmp_path / "ball.mp4", rolling_ball(30))
    footage = {"footage": str(tmp_path / "ball.mp4"), "footage_fov_deg": 70}
    yield footage | {"width": 480, "height": 270, "render_mode": "human"}
    pygame.display.quit()


@pytest.fixture
def windows(monkeypatch):
    """Every window that is opened, on the dummy driver."""
    opened, open_window = [], pygame.Window

    def recorded(*arguments, **keywords):
        opened.append(open_window(*arguments, **keywords))
        return opened[-1]

    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(pygame, "Window", recorded)
    return opened


@pytest.fixture
def x_display():
    if not shutil.which("Xvfb"):
        pytest.skip("Xvfb is not installed")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "640x480x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


def shown(window):
    return pygame.surfarray.array3d(window.get_surface()).swapaxes(0, 1)


@pytest.mark.filterwarnings("error")
def test_reset_and_step_draw_at_the_cameras_rate(options, windows):
    with gym.make("Saccadia/Real-v0", **options) as env:
        observation, _ = env.reset(seed=0)
        assert np.array_equal(shown(windows[0]), observation["image"])
        started = time.perf_counter()
        for _ in range(10):
            observation, *_, info = env.step(STILL)
        assert time.perf_counter() - started > 0.8 * info["t"]
        assert np.array_equal(shown(windows[0]), observation["image"])
        assert env.render() is None
        assert "human" in env.metadata["render_modes"]


def test_each_env_has_its_own_window_and_outlives_it(options, windows):
    with saccadia.make_env(**options) as first, saccadia.make_env(**options) as second:
        first.reset(seed=0)
        before = second.reset(seed=0)[0]["image"]
        pygame.event.post(pygame.Event(pygame.WINDOWCLOSE, window=windows[1]))
        assert np.array_equal(first.step(STILL)[0]["image"], shown(windows[0]))
        first.close()
        assert not np.array_equal(second.step(STILL)[0]["image"], before)
        assert np.array_equal(shown(windows[1]), before)


def test_it_opens_again_after_someone_else_quits_pygame(options, windows):
    with saccadia.make_env(**options) as env:
        env.reset(seed=0)
        pygame.quit()
        assert np.array_equal(env.step(STILL)[0]["image"], shown(windows[1]))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a display")
def test_with_no_display_it_is_refused_and_not_offered_to_the_checker(options):
    with pytest.raises(saccadia.SaccadiaError, match=r"no display.*rgb_array"):
        gym.make("Saccadia/Real-v0", **options)
    with saccadia.make_env(**options | {"render_mode": None}) as env:
        assert env.metadata["render_modes"] == ["rgb_array"]


def test_a_real_window_shows_the_picture_and_sigterm_still_ends_the_program(
    options, x_display, tmp_path
):
    script = (
        "import numpy, saccadia, time;"
        f"env = saccadia.make_env(**{options!r});"
        "env.reset(seed=0);"
        "numpy.save('picture.npy', env.step(numpy.zeros(4))[0]['image']);"
        "print(flush=True);"
        "time.sleep(20)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env=os.environ | {"DISPLAY": x_display},
        stdout=subprocess.PIPE,
    ) as program:
        assert program.stdout.readline() == b"\n"
        screen = np.asarray(ImageGrab.grab(xdisplay=x_display))
        program.terminate()
    assert program.returncode == -signal.SIGTERM
    assert np.array_equal(screen[105:375, 80:560], np.load(tmp_path / "picture.npy"))

"""The worker thread and the pose history that a head of another make can be built on."""

import queue
import threading
from contextlib import closing

import pytest
from bench import eventually

from saccadia.hal.contracts import Aim, HeadState
from saccadia.hal.geometry import Pose
from saccadia.hal.heads.pose_history import PoseHistory
from saccadia.hal.heads.threaded_head import ThreadedHead
from saccadia.hal.support.errors import DeviceError


class SlowHead(ThreadedHead):
    """Each move blocks until `proceed` is set."""

    def __init__(self, clock):
        self.clock, self.error = clock, None
        self.calls, self.proceed = queue.Queue(), threading.Event()
        super().__init__("slow", poll_s=0.002)

    def move(self, aim):
        self.calls.put(aim.direction.pan)
        self.proceed.wait(30)

    def read_pose(self):
        if self.error:
            raise self.error
        return self.clock.now(), Pose(0.5, 0.25)

    def stop(self):
        self.calls.put("stop")

    def disconnect(self):
        self.calls.put("disconnect")


def test_the_history_interpolates_for_two_seconds_back():
    history = PoseHistory()
    for step in range(101):
        history.add(step / 10, Pose(step, -step))
    history.add(10.0, Pose())
    assert history.state(8.0).pose == pytest.approx((80, -80))
    assert history.state(9.25).pose == pytest.approx((92.5, -92.5))
    assert history.state(9.25).velocity == pytest.approx((10, -10))
    assert history.state(10.1).pose == pytest.approx((101, -101))
    assert history.state(60).pose == pytest.approx((102, -102))
    assert history.state(60).velocity == Pose()
    assert history.state(0) == HeadState(Pose(80, -80))


def test_no_method_waits_for_the_device_and_only_the_latest_aim_is_sent(clock):
    with closing(SlowHead(clock)) as head:
        head.aim(Aim(Pose(1)))
        assert head.calls.get(timeout=15) == 1
        head.aim(Aim(Pose(2)))
        head.halt()
        head.aim(Aim(Pose(3)))
        head.aim(Aim(Pose(4)))
        assert head.state(clock.now()) == HeadState(Pose(0.5, 0.25))
        head.proceed.set()
        eventually(lambda: head.health().commands_sent == 3)
    head.close()
    assert list(head.calls.queue) == ["stop", 4, "stop", "disconnect"]


def test_a_lost_device_is_a_fault_until_it_is_back(clock):
    with closing(SlowHead(clock)) as head:
        head.error = TimeoutError("timed out")
        assert eventually(lambda: head.health().fault) == "slow: timed out"
        head.error = None
        eventually(lambda: not head.health().fault)
        assert head.calls.get_nowait() == "stop"


@pytest.mark.parametrize("error", [DeviceError("jammed"), KeyError("jammed")])
def test_any_other_error_stops_the_device_and_ends_the_run(error, clock):
    with closing(SlowHead(clock)) as head:
        head.error = error
        with pytest.raises(DeviceError, match="jammed"):
            eventually(lambda: not head.health())
    assert list(head.calls.queue) == ["stop", "disconnect"]

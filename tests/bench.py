"""A test bench for the hardware path: a textured wall, and cameras on a head that look at it."""

import functools
import math
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np

from saccadia.hal.clock import VirtualClock
from saccadia.hal.contracts import Capture, Devices
from saccadia.hal.geometry import Pinhole, Pose
from saccadia.hal.ptu.emulator.firmware import Firmware
from saccadia.hal.ptu.emulator.simulated_head import SimulatedHead
from saccadia.hal.spec import RigSpec

QUICK_HEAD = {"baud": 115200, "command_s": 0.002}
WALL = Pinhole.from_fov(1400, 1400, math.radians(120))


@functools.cache
def wall():
    blotches = np.random.default_rng(0).integers(0, 256, (130, 130, 3), np.uint8)
    return cv2.resize(blotches, (WALL.width, WALL.height), interpolation=cv2.INTER_CUBIC)


class Optics:
    """A lens whose picture must be turned `roll_deg` clockwise to stand upright."""

    def __init__(self, width=320, height=240, fov_deg=60.0, roll_deg=0.0, k1=0.0):
        self.camera = Pinhole.from_fov(width, height, math.radians(fov_deg))
        pixels = np.mgrid[:height, :width][::-1].reshape(2, -1).T.astype(np.float32)
        ideal = cv2.undistortPoints(pixels[:, None], self.camera.matrix, np.array([k1, 0, 0, 0]))
        upright = (ideal.reshape(-1, 2) @ (1, 1j)) * np.exp(1j * math.radians(roll_deg))
        self.points = upright.astype(np.complex64).view(np.float32).reshape(height, width, 2)

    def see(self, pose):
        to_wall = self.camera.homography(pose, WALL, Pose()) @ self.camera.matrix
        places = cv2.perspectiveTransform(self.points, to_wall)
        return cv2.remap(wall(), places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


class VirtualBench:
    """A backend on a virtual clock whose true head and camera may differ from its `spec`."""

    def __init__(self, spec=None, truth=None, optics=None, firmware=Firmware):
        self.spec = spec or RigSpec()
        self.truth = truth or self.spec
        self.optics = optics
        self.make_firmware = firmware
        self.is_frozen = False

    def look(self, pose):
        self.optics = self.optics or Optics(fov_deg=self.truth.camera.fov_deg)
        return self.optics.see(pose)

    def start(self, rng):
        self.clock, self.next_index = VirtualClock(), 0
        self.firmware = self.make_firmware(self.truth.head, rng)
        self.head = SimulatedHead(self.spec, self.clock, rng, self.firmware)
        return Devices(self.head, self, self.clock)

    def read(self, deadline):
        fps = self.truth.camera.fps
        index = max(self.next_index, math.floor(self.clock.now() * fps + 1e-6))
        due = index / fps
        is_late = self.next_index and (self.is_frozen or due > max(deadline, self.clock.now()))
        self.clock.sleep_until(deadline if is_late else due)
        if not is_late:
            self.next_index = index + 1
            pose = self.head.true_state(due - self.truth.camera.delay_s).pose
            self.capture = Capture(self.look(pose), due - self.spec.camera.delay_s)
        return self.capture

    def close(self):
        pass


class NetworkCamera(ThreadingHTTPServer):
    """An MJPEG camera on loopback that shows `picture()`. `state` is on, frozen or off."""

    def __init__(self, picture, clock, fps=30):
        super().__init__(("127.0.0.1", 0), _Viewer)
        self.picture, self.clock, self.fps, self.state = picture, clock, fps, "on"
        self.url = f"http://admin:hunter2@127.0.0.1:{self.server_port}/video"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.state = "off"
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A viewer that hangs up is no error."""


class _Viewer(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_GET(self):
        camera, rng, jpeg = self.server, np.random.default_rng(0), None
        self.send_response(200 if camera.state != "off" else 503)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        while camera.state != "off":
            clock = camera.clock
            clock.sleep_until((math.floor(clock.now() * camera.fps) + 1) / camera.fps)
            if camera.state == "on" or jpeg is None:
                picture = camera.picture()[..., ::-1].copy()
                picture[:8, :8] = rng.integers(0, 256, (8, 8, 3))
                jpeg = cv2.imencode(".jpg", picture)[1].tobytes()
            head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
            self.wfile.write(head.encode() + jpeg + b"\r\n")

    def log_message(self, *_):
        pass


def eventually(condition, seconds=15):
    """Return the first true value of `condition`, which must come within `seconds`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return value

"""Another make of head: two hobby servos on channels 0 and 1 of a Pololu Maestro.

From this folder: saccadia run --ptu servo_head:ServoHead --camera 0 --out run
"""

import math
import os

import serial

from saccadia import Aim, Pose
from saccadia.hal.heads.threaded_head import ThreadedHead
from saccadia.hal.ptu.stepper import Stepper

SET_TARGET, SET_SPEED = 0x84, 0x87
CENTRE = 6000  # in quarter microseconds of pulse width
PER_RADIAN = 8000 / math.pi


class ServoHead(ThreadedHead):
    """Aims come already limited. Servos report nothing, so a model says where they point."""

    def __init__(self, spec, clock, port=None):
        self.clock, self.signs = clock, (spec.head.pan_sign, spec.head.tilt_sign)
        port = port or os.environ.get("MAESTRO", "/dev/ttyACM0")
        self.port = serial.serial_for_url(port, write_timeout=0.5)
        speed = max(1, int(spec.limits.speed * PER_RADIAN / 100))  # in units a 10 ms
        rate = speed * 100 / PER_RADIAN
        self.axes = [Stepper(0.0, rate, base=rate, acceleration=1.0) for _ in range(2)]
        for channel in range(2):
            self.send(SET_SPEED, channel, speed)
        self.move(Aim(Pose()))
        super().__init__(self.port.name, poll_s=0.005)

    def send(self, command, channel, value):
        self.port.write(bytes([command, channel, value & 0x7F, value >> 7]))

    def move(self, aim):
        for channel, (axis, angle) in enumerate(zip(self.axes, aim.direction, strict=True)):
            angle = max(-math.pi / 2, min(math.pi / 2, angle))
            self.send(SET_TARGET, channel, CENTRE + round(self.signs[channel] * angle * PER_RADIAN))
            axis.move(self.clock.now(), angle, axis.speed)

    def read_pose(self):
        now = self.clock.now()
        return now, Pose(*(axis.at(now)[0] for axis in self.axes))

    def disconnect(self):
        self.port.close()

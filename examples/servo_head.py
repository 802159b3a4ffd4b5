"""Another make of head: two hobby servos on channels 0 and 1 of a Pololu Maestro.

From this folder: MAESTRO=/dev/ttyACM0 saccadia run --ptu servo_head:ServoHead --camera 0 --out run
"""

import math
import os

import serial

from saccadia.hal.contracts import Aim, HeadState, Health
from saccadia.hal.geometry import Pose
from saccadia.hal.ptu.stepper import Stepper

SET_TARGET, SET_SPEED = 0x84, 0x87
CENTRE = 6000  # in quarter microseconds of pulse width
PER_RADIAN = 8000 / math.pi


class ServoHead:
    """Aims come already limited. Servos report nothing, so a model says where they point."""

    def __init__(self, spec, clock):
        self.clock, self.sent = clock, 0
        self.signs = spec.head.pan_sign, spec.head.tilt_sign
        self.port = serial.serial_for_url(os.environ["MAESTRO"], write_timeout=0.01)
        speed = max(1, int(spec.limits.speed * PER_RADIAN / 100))  # in units a 10 ms
        rate = speed * 100 / PER_RADIAN
        self.axes = [Stepper(0.0, rate, base=rate, acceleration=1.0) for _ in range(2)]
        for channel in range(2):
            self.send(SET_SPEED, channel, speed)
        self.aim(Aim(Pose()))

    def send(self, command, channel, value):
        self.port.write(bytes([command, channel, value & 0x7F, value >> 7]))
        self.sent += 1

    def aim(self, aim):
        for channel, (axis, angle) in enumerate(zip(self.axes, aim.direction, strict=True)):
            angle = max(-math.pi / 2, min(math.pi / 2, angle))
            self.send(SET_TARGET, channel, CENTRE + round(self.signs[channel] * angle * PER_RADIAN))
            axis.move(self.clock.now(), angle, axis.speed)

    def state(self, time):
        angles, rates = zip(*(axis.at(time) for axis in self.axes), strict=True)
        return HeadState(Pose(*angles), Pose(*rates))

    def halt(self):
        self.aim(Aim(self.state(self.clock.now()).pose))

    def health(self):
        return Health(commands_sent=self.sent)

    def close(self):
        self.halt()
        self.port.close()

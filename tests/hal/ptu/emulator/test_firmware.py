"""The emulated unit against the bytes and figures in its maker's manual."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from saccadia.hal.ptu.emulator.firmware import Firmware
from saccadia.hal.ptu.stepper import Stepper
from saccadia.hal.spec import HeadSpec

USER_LIMITS = "* Limit bounds are ENABLED (user limits enabled)"


class Terminal:
    def __init__(self, typed="", **head):
        self.unit = Firmware(HeadSpec(**head), np.random.default_rng(0))
        self.time = 0.0
        self.ask(typed)

    def ask(self, text):
        """Type `text`, and return all that comes back."""
        self.unit.receive(text.encode("latin-1"), self.time)
        answer = b""
        while self.unit.next_output < math.inf:
            self.time = max(self.time, self.unit.next_output)
            answer += self.unit.transmit(self.time)
        return answer.decode("latin-1")

    def position(self):
        return int(self.ask("PP ")[2:])


@pytest.mark.parametrize(
    ("command", "reply"),
    [
        ("PP", "* Current Pan position is 0"),
        ("to", "* Target Tilt position is 0"),
        ("PS", "* Target Pan speed is 1000 positions/sec"),
        ("PD", "* Current Pan speed is 0 positions/sec"),
        ("PA", "* Pan acceleration is 2000 positions/sec^2"),
        ("TB", "* Current Tilt base speed is 1000 positions/sec"),
        ("PU", "* Maximum Pan speed is 2902 positions/sec"),
        ("PL", "* Minimum Pan speed is 31 positions/sec"),
        ("PR", "* 185.1428 seconds arc per Pan position"),
        ("TN", "* Minimum Tilt position is -907"),
        ("PX", "* Maximum Pan position is 3090"),
        ("L", "* Limit bounds are ENABLED (soft limits enabled)"),
        ("C", "* independent (default) speed control mode"),
        ("E", "* Echoing ON"),
        ("F", "* ASCII verbose mode"),
        ("O", "* Input 30 VDC @ 86 degF"),
        ("PH", "* Pan in REGULAR hold power mode"),
        ("TM", "* Tilt in REGULAR move power mode"),
        ("WP", "* H"),
        ("PP-500", "*"),
        ("ED", "*"),
        ("R", "!T!T!P!P*"),
        ("PP3091", "! Maximum allowable Pan position is 3090"),
        ("TP-908", "! Minimum allowable Tilt position is -907"),
        ("PS2903", "! Pan speed cannot exceed 2902 positions/sec"),
        ("PL30", "! Motor speed cannot be less than 31 pos/sec"),
        ("PPX1", "! Illegal command"),
        ("PP1.5", "! Illegal argument"),
        ("B1,2,100,100", "! Illegal command"),
    ],
)
def test_factory_replies(command, reply):
    assert Terminal().ask(f"{command} ") == f"{command} {reply}\r\n"


@pytest.mark.parametrize(
    ("typed", "replies"),
    [
        (" \r\n", []),
        ("pp\rtr\n", ["* 0", "* 185.1428"]),
        ("PP100 A PO-30 A PP PO ", ["*", "*", "*", "*", "* 70", "* 70"]),
        ("PD100 PS ", ["*", "* 100"]),
        ("S PP100 PP200 PP PO A PP ", ["*", "*", "*", "* 0", "* 200", "*", "* 200"]),
        ("CV TS-900 A TP C ", ["*", "*", "*", "* -907", "* pure velocity speed control mode"]),
        ("PS500 DS PS600 DR PS ", ["*", "*", "*", "*", "* 500"]),
        ("PHL PH ", ["*", "* Pan in LOW hold power mode"]),
        ("RP R ", ["*", "!P!P*"]),
        ("WPQ PX PR R PX ", ["*", "* 0", "* 92.5714", "!T!T!P!P*", "* 6180"]),
        ("TNU-9 LU L TNU TN ", ["*", "*", USER_LIMITS, "* -9", "* -907"]),
        ("TNU-9 LU CV TS-900 A TP ", ["*", "*", "*", "*", "*", "* -9"]),
        ("PXU9 LU LE PP10 PXU ", ["*", "*", "*", "*", "* 9"]),
        ("PXU9 DS PXU5 DR PXU ", ["*", "*", "*", "*", "* 9"]),
        ("DF PP ", ["*", "PP * Current Pan position is 0"]),
    ],
)
def test_terse_conversations(typed, replies):
    assert Terminal("ED FT ").ask(typed) == "".join(f"{reply}\r\n" for reply in replies)


def test_other_models():
    assert Terminal("ED FT ", model="d46-70").ask("PR PX ") == "* 46.2857\r\n* 12360\r\n"
    e_series = Terminal("ED ", model="e46-17")
    assert e_series.ask("B10,-20,600,200 A B ") == "*\r\n*\r\n* P(10,-20) S(0,0)\r\n"
    assert e_series.ask("PXU50 LU PP51 ").endswith("! Maximum allowable Pan position is 50\r\n")
    assert e_series.ask("PXU RT ") == "* Maximum Pan position is 50\r\n!T!T*\r\n"


@pytest.mark.parametrize(
    ("counts", "speed", "seconds"),
    [(583, 1000, 0.583), (583, 2902, 0.472), (1750, 1000, 1.75), (1750, 2902, 1.121)],
)
def test_move_times(counts, speed, seconds):
    axis = Stepper(0, speed, base=1000, acceleration=2000)
    axis.move(0.0, counts, speed)
    assert axis.arrival == pytest.approx(seconds, abs=0.001)


@given(st.lists(st.tuples(st.floats(0, 1), st.integers(-3000, 3000), st.integers(31, 2902))))
def test_a_stepper_never_leaps_and_never_passes_its_targets(moves):
    axis, time = Stepper(0, 1000, base=1000, acceleration=2000), 0.0
    for pause, target, speed in moves:
        axis.move(time := time + pause, target, speed)
    times = np.linspace(0, min(time + 5, 60), 300)
    path = np.array([axis.at(moment)[0] for moment in times])
    assert np.abs(np.diff(path)).max() <= 2902 * times[1] + 1e-6
    assert np.abs(path).max() <= max((abs(move[1]) for move in moves), default=0) + 1e-6


def test_a_command_takes_its_service_and_wire_time():
    terminal = Terminal("ED FT ")
    start = terminal.time
    terminal.ask("PP-500 ")
    assert terminal.time - start == pytest.approx(0.025 + 10 * 10 / 9600)


def test_halt_ramps_down():
    terminal = Terminal("ED FT PS2902 PP3000 ")
    terminal.time += 0.5
    before = terminal.position()
    terminal.ask("H A ")
    assert 700 < terminal.position() - before < 1100


def test_without_limits_the_head_runs_into_its_stop():
    terminal = Terminal("ED FT LD ")
    assert terminal.ask("PP4000 ") == "*\r\n!P"
    assert 3090 < terminal.position() < 3150


def test_a_baud_change_is_answered_at_the_old_rate_and_lost_with_the_power():
    unit = Terminal("ED ").unit
    unit.receive(b"@(38400,0,F) ", 1.0, 9600)
    assert unit.transmit(2.0, 9600) == b"*\r\n"
    unit.receive(b"H ", 2.0, 9600)
    unit.receive(b"H ", 3.0, 38400)
    assert unit.transmit(4.0, 38400) == b"*\r\n"
    unit.inject("power", 4.0)
    assert unit.transmit(60.0, 9600).endswith(b"All Rights Reserved\r\n!T!T!P!P*\r\n")


@given(st.text("PTSOABULRDHWCVIEFQ@(),-0123456789 \r\xff", max_size=200))
def test_no_input_breaks_the_unit(typed):
    terminal = Terminal(typed + " ", model="e46-17")
    assert "ASCII" in terminal.ask("F ")

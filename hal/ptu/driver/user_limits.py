"""The limits that an owner has set in the unit, within the factory's. The driver never sets them.

No source says whether `PN` and `PX` report them, whether every unit that has them answers `PNU`,
or whether they outlast a reset or a power cut. So the narrowest answer counts, and the driver
remembers it.
"""

import re

from saccadia.hal.ptu.driver.link import ANYTHING, Link, LinkError, Transaction
from saccadia.hal.ptu.protocol import ReplyKind
from saccadia.hal.support.errors import DeviceError

_ENDS_IN_NUMBER = re.compile(r"(?:.* )?(-?[0-9]{1,7})")


def user_limits_enabled(link: Link) -> Transaction[bool]:
    """Ask whether user limits are in force. This leaves the unit in verbose mode."""
    yield from link.request_with_retry("FV")
    mode = ((yield from link.confirm_if_known("L", ANYTHING)) or "").lower()
    return "user" in mode and "disabled" not in mode


def read_user_limits(link: Link, axis: str, low: int, high: int) -> Transaction[tuple[int, int]]:
    """Narrow the range that `PN` and `PX` gave to the user limits, which must be in force."""
    ends = []
    for query, end, beyond in ((f"{axis}NU", low, low - 1), (f"{axis}XU", high, high + 1)):
        text = yield from link.confirm_if_known(query, _ENDS_IN_NUMBER)
        if text is None:
            text = yield from _refusal(link, f"{axis}P{beyond}")
        number = _ENDS_IN_NUMBER.fullmatch(text)
        ends.append(int(number[1]) if number else end)
    return max(low, ends[0]), min(high, ends[1])


def _refusal(link: Link, command: str) -> Transaction[str]:
    """Return why a target beyond the limits is refused, which names the limit in force."""
    earlier = None
    for _ in range(10):
        try:
            yield from link.request(command, extra_s=link.wire_time(60) + 0.01)
        except LinkError as error:
            if error.reply and error.reply.kind is ReplyKind.REFUSED:
                if error.reply == earlier and "illegal" not in error.reply.text.lower():
                    return error.reply.text
                earlier = error.reply
            yield from link.synchronise()
        else:
            raise DeviceError(f"the unit reports user limits, yet accepts {command!r} beyond them")
    return ""

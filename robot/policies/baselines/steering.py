"""How the baselines with a filter describe their pursuit."""

import math

from saccadia.attention.modes import Mode
from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import separation
from saccadia.robot.env.observation import View
from saccadia.robot.policies.policy import Decision

_FAR = math.radians(4)
_SLOW = math.radians(1)


def pursue(aim: Aim, view: View, reason: str, target: int) -> Decision:
    """Return the decision to go for `aim`, with the mode that this amounts to."""
    mode = Mode.PURSUIT if math.hypot(*aim.velocity) > _SLOW else Mode.FIXATION
    is_far = separation(aim.direction, view.pose) > _FAR
    return Decision(aim, reason, Mode.SACCADE if is_far else mode, target=target)

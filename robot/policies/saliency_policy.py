"""What the policies on a saliency map share: their settings, and the way from a view to a map."""

from saccadia.attention.cues import Cue
from saccadia.attention.presets import AttentionSettings
from saccadia.attention.sight import Eyesight, Sight
from saccadia.hal.support.arrays import Array
from saccadia.robot.env.exposures import ExposureTimer
from saccadia.robot.env.observation import View
from saccadia.robot.policies.policy import Policy, PolicyContext


class SaliencyPolicy(Policy):
    """A policy that decides on what `see` gives it.

    Args:
        context: The rig.
        settings: One of the presets, perhaps changed.
        saliency: A function from a picture to a map, which replaces the whole map.
        cue: Another such function, whose map is added.
    """

    def __init__(
        self,
        context: PolicyContext,
        settings: AttentionSettings,
        *,
        saliency: Cue | None = None,
        cue: Cue | None = None,
    ) -> None:
        super().__init__(context)
        self.settings = settings.complete()
        self._eyesight = Eyesight(settings, context.rig.camera.pinhole, saliency, cue)
        self.forget()

    def forget(self) -> None:
        self._eyesight.reset()
        self._exposures = ExposureTimer()
        self._map: Array | None = None
        """The latest map, for `Decision.saliency`."""

    def see(self, view: View) -> Sight | None:
        """Take in a view; return None if its picture tells nothing new."""
        if (interval := self._exposures.interval(view)) is None:
            return None
        if sight := self._eyesight.update(view.image, interval, view.frame_pose):
            self._map = sight.saliency.clip(0, 1)
        return sight

"""What attention is doing, in words."""

from collections.abc import Sequence
from statistics import median

from saccadia.attention.detection.detections import Source
from saccadia.attention.tracking.track import Track

NOTHING = "nothing worth a look"


def attending_to(track: Track) -> str:
    """Say what a head that attends to a track is doing."""
    if not track.is_present and track.source is not Source.BOX:
        return f"waiting for {track.name} to come out"
    if not track.is_progressing or track.speed < track.noise:
        return f"staying on {track.name}"
    pan, tilt = track.velocity.tolist()
    if abs(pan) > abs(tilt):
        return f"pursuing {track.name} to the {'left' if pan > 0 else 'right'}"
    return f"pursuing {track.name} {'upwards' if tilt > 0 else 'downwards'}"


def chosen_as(track: Track, rivals: Sequence[Track], is_new: bool, has_priority: bool) -> str:
    """Say what makes a track the best of `rivals`, which include it."""
    if has_priority:
        return "something in a priority zone"
    if len(rivals) == 1:
        return "the only thing that stands out"
    if track.rarity > 2 * median(rival.rarity for rival in rivals):
        return "the one that moves unlike the rest"
    return "something new" if is_new else f"the most salient of {len(rivals)}"

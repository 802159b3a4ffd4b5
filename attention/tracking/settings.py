"""The numbers of tracking. A size is a thing's own: the geometric mean of its width and height."""

from pydantic import Field

from saccadia.hal.support.settings import Settings


class TrackingSettings(Settings):
    """How detections become tracks."""

    position_noise: float = Field(default=0.1, gt=0, le=10)
    """The standard deviation of a detection's centre, in sizes."""
    least_noise_deg: float = Field(default=0.15, gt=0, le=10)
    """What is added to that, however small the thing."""
    size_noise: float = Field(default=0.28, gt=0, le=10)
    """The standard deviation of a box's height, as a share. That of its width is double."""
    colour_noise: float = Field(default=0.2, gt=0, le=1)
    """The standard deviation of a thing's colours, in Hellinger distance."""
    agility_deg_s: float = Field(default=4.0, gt=0, le=1000)
    """How far any velocity wanders in a second."""
    swerve: float = Field(default=0.5, ge=0, le=100)
    """How much further it does, as a share of the speed plus one size a second."""
    gate: float = Field(default=3.5, gt=0, le=100)
    """A detection further from a track than this, in standard deviations, is not of it."""

    confirm_s: float = Field(default=0.06, gt=0, le=10)
    """For how long a sure blob must last to make a track."""
    blink_s: float = Field(default=0.15, gt=0, le=10)
    """A thing that is unseen for less than this is still there."""
    smoothing_s: float = Field(default=0.3, gt=0, le=10)
    """The time constant that smooths a stride out of size, velocity, saliency and likeness."""
    course_s: float = Field(default=0.7, gt=0, le=10)
    """For how long a thing keeps its course. One that does for twice this is travelling."""
    memory_s: float = Field(default=1.6, gt=0, le=600)
    """How long a track outlives its last detection."""
    coast_deg: float = Field(default=6.0, gt=0, le=180)
    """How far an unseen thing is taken to go on. It cannot stay hidden for twice that."""
    most_tracks: int = Field(default=40, ge=1, le=1000)
    """No track is begun beyond this many."""

    appearance: bool = True
    """Whether things are also found, held and told apart by how they look."""
    appearance_memory_s: float = Field(default=3.0, gt=0, le=1e6)
    """The time constant with which the followed one's shape is learnt anew."""
    colour_memory_s: float = Field(default=10.0, gt=0, le=1e6)
    """The same for its colours, which outlast its turns and strides."""
    least_match: float = Field(default=0.4, ge=0, le=2)
    """Under this likeness, where 1 is how it usually looks, the followed one is hidden."""
    return_match: float = Field(default=0.6, ge=0, le=2)
    """Over this likeness, one that was hidden is there again."""
    mismatch_cost: float = Field(default=0.1, ge=0, le=10)
    """The likeness that a colour costs for each variance by which it is off; a place, double."""

"""The numbers of tracking. A size is a thing's own: the geometric mean of its width and height."""

from pydantic import Field

from saccadia.hal.support.settings import Settings


class TrackingSettings(Settings):
    """How detections become tracks."""

    position_noise: float = Field(default=0.1, gt=0, le=10)
    """The standard deviation of a detection's centre, in sizes."""
    velocity_noise: float = Field(default=0.25, gt=0, le=10)
    """The standard deviation of a blob's flow, as a share of its speed."""
    coherence: float = Field(default=0.55, gt=0, le=1)
    """The share of a blob's change that its flow must explain to be believed."""
    agility_deg_s: float = Field(default=4.0, gt=0, le=1000)
    """How far any velocity wanders in a second."""
    swerve: float = Field(default=0.5, ge=0, le=100)
    """How much further it does, as a share of the speed plus one size a second."""
    gate: float = Field(default=3.5, gt=0, le=100)
    """A detection further from a track than this, in standard deviations, is not of it."""
    clutter_cells: float = Field(default=4.0, gt=0, le=1000)
    """A blob of this many moving cells is as likely to be clutter as a thing."""
    fastest_sizes_s: float = Field(default=10.0, gt=0, le=1e6)
    """What goes this many of its own sizes a second is as likely to be a speck near the lens."""
    confirm_s: float = Field(default=0.06, gt=0, le=10)
    """For how long a sure blob must last to make a track."""
    least_travel_deg: float = Field(default=0.3, ge=0, le=90)
    """How far it must go, against the scenery and against the picture."""
    memory_s: float = Field(default=1.6, gt=0, le=600)
    """How long a track outlives its last detection."""
    coast_deg: float = Field(default=6.0, ge=0, le=180)
    """How far an unseen thing is taken to go on."""
    appearance: bool = True
    """Whether colours help to assign a detector's boxes, and a target that stops is held."""
    appearance_memory_s: float = Field(default=3.0, gt=0, le=1e6)
    """The time constant with which the followed one's appearance is learnt anew."""
    learning_s: float = Field(default=1.0, ge=0, le=60)
    """For how long after an order to follow any blob may guide the track."""
    least_match: float = Field(default=0.35, ge=0, le=2)
    """Under this share of its usual match, the followed one is hidden."""
    return_match: float = Field(default=0.55, ge=0, le=2)
    """Over this share, one that was hidden is taken to be there again."""
    standstill_match: float = Field(default=0.55, ge=0, le=1)
    """Over this match, where 1 is perfect, a target whose motion has ended is still there."""
    colour_weight: float = Field(default=0.7, ge=0, le=100)
    """What a change of colours costs a match, for each unit of Hellinger distance."""
    follow_agility: float = Field(default=0.7, gt=0, le=100)
    """How far the followed one's velocity wanders in a second, in sizes a second."""

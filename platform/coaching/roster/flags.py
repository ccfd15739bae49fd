from typing import NamedTuple

from django.db.models import IntegerChoices


class Need(IntegerChoices):
    """Most urgent first."""

    COMMENT = 1, "Comment"
    ILL = 2, "Illness"
    INJURED = 3, "Injury"
    HIGH = 4, "High heart rate"
    OVERREACHED = 5, "Low but hard"
    LOW = 6, "Low heart rate"
    RECOVERY = 7, "Poor recovery"
    FEEL = 8, "Feels bad"
    FAILED = 9, "Job failed"
    UPLOAD = 10, "Upload failed"
    SILENT = 11, "No data"
    FORM = 12, "Low form"
    RAMP = 13, "Steep ramp"
    OFF_PLAN = 14, "Off plan"
    METER = 15, "New power meter"
    RISING = 16, "Slowly rising"
    FITTER = 17, "Getting fitter"
    OUTGROWN = 18, "New threshold?"
    BEST = 19, "New best"
    RESTING = 20, "Resting"
    LOAD = 21, "Load changed"
    OLD_THRESHOLD = 22, "Old threshold"
    VARIABLE = 23, "Too variable"
    WAITING = 24, "Waiting"
    NORMAL = 25, "Normal"

    @property
    def slug(self) -> str:
        return self.name.lower()

    @property
    def asks_attention(self) -> bool:
        return self <= Need.OFF_PLAN

    @property
    def is_reported(self) -> bool:
        """The athlete said so, and no snooze holds that back."""
        return self <= Need.INJURED


class Flag(NamedTuple):
    need: Need
    reason: str
    # Tells one comment or bad ride from the next, so that acknowledging one does not hide the other
    subject: int | None = None
    ride_id: int | None = None
    is_acknowledged: bool = False

    @property
    def key(self) -> str:
        return self.need.slug if self.subject is None else f"{self.need.slug}-{self.subject}"

    @property
    def is_open(self) -> bool:
        return self.need.asks_attention and not self.is_acknowledged

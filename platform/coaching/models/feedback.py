"""What coaches and athletes say to each other, and what the coaches have seen."""

from datetime import date
from typing import Any

from django.core.validators import MaxLengthValidator
from django.db import models
from django.dispatch import receiver

from athletes.duplicates import ride_merged
from athletes.models import AthleteRow, Ride
from pulseline.teams.models import User

LONGEST_COMMENT = 4000


class Comment(AthleteRow):
    """On a ride, or else on the athlete's training as a whole. The athlete and their coaches all see it."""

    ride = models.ForeignKey(Ride, models.CASCADE, null=True, editable=False, related_name="+")
    author = models.ForeignKey(User, models.SET_NULL, null=True, editable=False, related_name="+")
    from_athlete = models.BooleanField(editable=False)
    text = models.TextField(validators=[MaxLengthValidator(LONGEST_COMMENT)])
    created_at = models.DateTimeField(auto_now_add=True)
    is_waiting = models.BooleanField(editable=False, help_text="No coach has answered, reviewed or acknowledged it")

    class Meta(AthleteRow.Meta):
        ordering = ["-pk"]
        indexes = [models.Index(fields=["athlete"], condition=models.Q(is_waiting=True), name="waiting_comments")]

    def __str__(self) -> str:
        return f"Comment of {self.created_at:%Y-%m-%d}"

    @property
    def author_name(self) -> str:
        return self.athlete.name if self.from_athlete else str(self.author or "A former coach")


class Review(AthleteRow):
    ride = models.OneToOneField(Ride, models.CASCADE, related_name="review")
    reviewer = models.ForeignKey(User, models.SET_NULL, null=True, editable=False, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Review of ride {self.ride_id}"


class Acknowledgement(AthleteRow):
    """Which of an athlete's reasons for attention their coaches know of. The athlete does not see it."""

    keys = models.JSONField(default=dict, editable=False, help_text="The last day on which each stays quiet")
    until = models.DateField(editable=False, help_text="The last day on which any of this holds")
    snoozed_until = models.DateField(null=True, blank=True)
    note = models.CharField(max_length=200, blank=True)

    class Meta(AthleteRow.Meta):
        constraints = [models.UniqueConstraint(fields=["athlete"], name="one_acknowledgement")]

    def __str__(self) -> str:
        return f"Acknowledged until {self.until}"

    def keys_on(self, day: date) -> dict[str, str]:
        return {key: last for key, last in self.keys.items() if last >= day.isoformat()}


@receiver(ride_merged)
def move_comments(*, gone: Ride, kept: Ride, **_: Any) -> None:
    Comment.objects.filter(ride=gone).update(ride=kept)

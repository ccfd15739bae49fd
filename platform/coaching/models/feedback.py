"""What coaches and athletes say to each other, and what the coaches have seen."""

from datetime import date
from typing import Any

from django.core.validators import MaxLengthValidator
from django.db import models
from django.dispatch import receiver
from django.utils import timezone

from athletes.duplicates import ride_merged
from athletes.models import AthleteRow, Ride
from pulseline.teams.models import User

LONGEST_COMMENT = 4000
FORMER_COACH = "A former coach"


class Comment(AthleteRow):
    """On a ride, or else on the athlete's training as a whole. The athlete and their coaches all see it."""

    ride = models.ForeignKey(Ride, models.CASCADE, null=True, editable=False, related_name="+")
    author = models.ForeignKey(User, models.SET_NULL, null=True, editable=False, related_name="+")
    from_athlete = models.BooleanField(editable=False)
    imported_author = models.CharField(max_length=254, editable=False, help_text="As an export named them")
    text = models.TextField(validators=[MaxLengthValidator(LONGEST_COMMENT)])
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    is_waiting = models.BooleanField(editable=False, help_text="No coach has answered, reviewed or acknowledged it")

    class Meta(AthleteRow.Meta):
        ordering = ["-created_at", "-pk"]
        indexes = [
            models.Index(fields=["athlete", "created_at"]),
            models.Index(fields=["athlete"], condition=models.Q(is_waiting=True), name="waiting_comments"),
        ]

    def __str__(self) -> str:
        return f"Comment of {self.created_at:%Y-%m-%d}"

    @property
    def author_name(self) -> str:
        if self.imported_author:
            return f"{self.imported_author} (imported)"
        return self.athlete.name if self.from_athlete else str(self.author or FORMER_COACH)


class Note(AthleteRow):
    """Among an athlete's coaches. Neither the athlete's pages nor their export hold it."""

    author = models.ForeignKey(User, models.SET_NULL, null=True, editable=False, related_name="+")
    text = models.TextField(validators=[MaxLengthValidator(LONGEST_COMMENT)])
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta(AthleteRow.Meta):
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Note of {self.created_at:%Y-%m-%d}"

    @property
    def author_name(self) -> str:
        return str(self.author or FORMER_COACH)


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

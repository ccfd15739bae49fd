"""A member's own rules, and the notices that they get."""

from django.core.exceptions import ValidationError
from django.db import models

from athletes.models import Athlete
from athletes.models.validators import between
from coaching.models.feedback import Comment
from pulseline.teams.models import Membership
from pulseline.teams.scoping import OwnedRow, TeamModel


class Rule(models.TextChoices):
    DRIFT = "drift", "Unusual heart rate"
    RECOVERY = "recovery", "Poor recovery"
    FEEL = "feel", "Feels bad"
    SILENCE = "silence", "No data"
    FORM = "form", "Low form"
    RAMP = "ramp", "Steep ramp"
    LOAD = "load", "Load off target"
    BEST = "best", "New best"
    THRESHOLD = "threshold", "Old or outgrown threshold"


class Delivery(models.TextChoices):
    EMAIL = "email", "App and email"
    APP = "app", "App only"
    OFF = "off", "Off"


class Preferences(TeamModel):
    DELIVERIES = ("alerts", "comments", "monday_roster")
    LIMITS = (
        *("resting_hr_rise_bpm", "hrv_fall_pct", "least_sleep_h", "silent_after_days", "lowest_form", "highest_ramp"),
        *("lowest_load_pct", "highest_load_pct", "threshold_age_days"),
    )

    membership = models.OneToOneField(Membership, models.CASCADE, related_name="+")
    alerts = models.CharField(max_length=5, choices=Delivery, default=Delivery.EMAIL)
    comments = models.CharField(max_length=5, choices=Delivery, default=Delivery.EMAIL)
    monday_roster = models.CharField(max_length=5, choices=Delivery, default=Delivery.EMAIL)
    rules_off = models.JSONField(default=list, blank=True)
    resting_hr_rise_bpm = models.PositiveSmallIntegerField(
        "resting HR up by (bpm)", default=6, validators=between(1, 40)
    )
    hrv_fall_pct = models.PositiveSmallIntegerField("HRV down by (%)", default=20, validators=between(1, 90))
    least_sleep_h = models.FloatField("sleep under (hours)", default=6, validators=between(0, 12))
    silent_after_days = models.PositiveSmallIntegerField("after (days)", default=4, validators=between(1, 10))
    lowest_form = models.SmallIntegerField("under", default=-30, validators=between(-200, 0))
    highest_ramp = models.PositiveSmallIntegerField("above (a week)", default=8, validators=between(1, 50))
    lowest_load_pct = models.PositiveSmallIntegerField("under (%)", default=80, validators=between(0, 100))
    highest_load_pct = models.PositiveSmallIntegerField("above (%)", default=120, validators=between(100, 1000))
    threshold_age_days = models.PositiveSmallIntegerField("older than (days)", default=70, validators=between(7, 1000))

    class Meta(TeamModel.Meta):
        verbose_name_plural = "preferences"

    def __str__(self) -> str:
        return f"Preferences of {self.membership}"

    @classmethod
    def of(cls, membership: Membership) -> "Preferences":
        return cls.objects.filter(membership=membership).first() or cls(membership=membership)

    def clean(self) -> None:
        self.rules_off = self.rules_off or []
        if not isinstance(self.rules_off, list) or not all(rule in Rule.values for rule in self.rules_off):
            raise ValidationError({"rules_off": f"Name any of {', '.join(Rule.values)}."})


class Notice(OwnedRow):
    class Kind(models.TextChoices):
        """Each is the name of its preference."""

        ALERT = "alerts", "Alert"
        COMMENT = "comments", "Comment"
        ROSTER = "monday_roster", "Monday roster"

    membership = models.ForeignKey(Membership, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=15, choices=Kind)
    athlete = models.ForeignKey(Athlete, models.CASCADE, null=True, related_name="+")
    comment = models.ForeignKey(Comment, models.CASCADE, null=True, related_name="+")
    # An alert's reason, or a roster's Monday
    key = models.CharField(max_length=40, blank=True)
    text = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    still_holds = models.BooleanField(default=False, help_text="An alert is not repeated while its reason lasts")
    is_read = models.BooleanField(default=False)
    email_due_at = models.DateTimeField(
        null=True, db_index=True, help_text="Empty once it is sent, or if it is not to be"
    )

    class Meta(OwnedRow.Meta):
        ordering = ["-pk"]
        indexes = [models.Index(fields=["membership", "is_read"])]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} for {self.membership}"

    @property
    def title(self) -> str:
        if self.comment and not self.comment.from_athlete:
            return f"{self.comment.author_name} wrote to {self.athlete}"
        return f"{self.athlete}{' wrote' * bool(self.comment)}" if self.athlete else self.get_kind_display()

    @property
    def body(self) -> str:
        return self.comment.text if self.comment else self.text

    @property
    def path(self) -> str:
        if self.comment and self.comment.ride_id:
            return f"/rides/{self.comment.ride_id}/#comments"
        return f"/athletes/{self.athlete_id}/{'comments/' * bool(self.comment)}" if self.athlete_id else "/"

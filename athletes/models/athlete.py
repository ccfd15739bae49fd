import datetime
from zoneinfo import ZoneInfo

from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone

from athletes.models.validators import between, validate_birth_year, validate_day
from pulseline.teams.models import Membership
from pulseline.teams.scoping import OwnedRow, TeamModel
from pulseline.time_zones import validate_time_zone


class ModelledSport(models.TextChoices):
    CYCLING = "cycling"
    RUNNING = "running"


class Athlete(TeamModel):
    STARTING_VALUES = ("starting_fitness", "starting_fatigue", "starting_date")

    class Sex(models.TextChoices):
        FEMALE = "female"
        MALE = "male"

    name = models.CharField(max_length=100)
    group = models.CharField(max_length=50, blank=True, help_text="Any name, such as Juniors: the roster filters by it")
    email = models.EmailField(blank=True, help_text="Where an invitation would go")
    sex = models.CharField(max_length=6, choices=Sex, null=True, blank=True)  # noqa: DJ001
    birth_year = models.PositiveSmallIntegerField(null=True, blank=True, validators=[validate_birth_year])
    time_zone = models.CharField(max_length=64, default="UTC", validators=[validate_time_zone])
    simulated = models.BooleanField(default=False, editable=False)
    archived = models.BooleanField(default=False, editable=False)
    starting_fitness = models.FloatField(
        null=True, blank=True, validators=between(0, 300), help_text="The usual daily load before the first ride"
    )
    starting_fatigue = models.FloatField(
        null=True, blank=True, validators=between(0, 400), help_text="The same as the fitness if left empty"
    )
    starting_date = models.DateField(
        null=True, blank=True, validators=[validate_day], help_text="The curves begin here, or else at the first ride"
    )

    class Meta(TeamModel.Meta):
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        self.sex, self.email = self.sex or None, self.email.lower()
        if self.starting_fitness is None and (self.starting_fatigue is not None or self.starting_date):
            raise ValidationError("A starting fatigue or date needs a starting fitness.")

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def starting_loads(self) -> tuple[float, float]:
        """Fitness and fatigue before the first day."""
        fitness = self.starting_fitness or 0
        return fitness, fitness if self.starting_fatigue is None else self.starting_fatigue

    def local_date(self, moment: datetime.datetime | None = None) -> datetime.date:
        return timezone.localdate(moment, self.zone)


class AthleteRow(OwnedRow):
    athlete = models.ForeignKey(Athlete, models.CASCADE, related_name="+")

    class Meta(OwnedRow.Meta):
        abstract = True


class Assignment(AthleteRow):
    """Gives a coach or an analyst access to an athlete, or says which athlete a member with that role is."""

    membership = models.ForeignKey(Membership, models.CASCADE, related_name="assignments")

    class Meta(AthleteRow.Meta):
        constraints = [models.UniqueConstraint(fields=["membership", "athlete"], name="assigned_once")]

    def __str__(self) -> str:
        return f"{self.membership} with {self.athlete}"


class Revocation(AthleteRow):
    """The athlete has taken away this person's access. It holds even if they come back with a new account."""

    email = models.EmailField()

    class Meta(AthleteRow.Meta):
        constraints = [models.UniqueConstraint(fields=["email", "athlete"], name="revoked_once")]

    def __str__(self) -> str:
        return f"Revocation for {self.email}"

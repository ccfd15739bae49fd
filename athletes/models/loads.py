"""Training load by day, as the `training` job stores it."""

from datetime import date

import numpy as np
from django.db import models

from athletes.metrics.load import Fitness, fitness_curves
from athletes.models.athlete import AthleteRow
from athletes.recordings.samples import Floats


class DailyLoad(AthleteRow):
    """All sports together, on a local day with at least one ride."""

    date = models.DateField()
    load = models.FloatField()
    rides_without_load = models.PositiveIntegerField()
    is_estimated = models.BooleanField(help_text="Whether it rests on an estimated threshold")

    class Meta(AthleteRow.Meta):
        ordering = ["date"]
        constraints = [models.UniqueConstraint(fields=["athlete", "date"], name="one_load_a_day")]

    def __str__(self) -> str:
        return f"Load of {self.date}"


class Standing(AthleteRow):
    """The last weeks of training, from which today's fitness follows without reading the years before."""

    since = models.DateField()
    fitness = models.FloatField(help_text="On the evening before")
    fatigue = models.FloatField()
    loads = models.JSONField(help_text="Of each day; later days have none")
    settled_on = models.DateField(help_text="Before this day, fitness reads low because it started from zero")
    new_bests = models.JSONField(help_text="Of those weeks: ride_id, date, duration_s, power_w and before_w")

    class Meta(AthleteRow.Meta):
        constraints = [models.UniqueConstraint(fields=["athlete"], name="one_standing")]

    def __str__(self) -> str:
        return f"Training since {self.since}"

    def loads_until(self, day: date) -> Floats:
        loads = np.zeros(max((day - self.since).days + 1, 0))
        loads[: len(self.loads)] = self.loads[: len(loads)]
        return loads

    def curves(self, loads: Floats) -> Fitness:
        return fitness_curves(loads, self.fitness, self.fatigue)


class Usage(AthleteRow):
    """Kept, so that the operator's list of teams need not read their rides."""

    rides = models.PositiveIntegerField()
    timer_s = models.PositiveBigIntegerField()
    size_bytes = models.PositiveBigIntegerField(help_text="Of the rides’ originals and samples")

    class Meta(AthleteRow.Meta):
        constraints = [models.UniqueConstraint(fields=["athlete"], name="one_usage")]

    def __str__(self) -> str:
        return f"Usage of athlete {self.athlete_id}"

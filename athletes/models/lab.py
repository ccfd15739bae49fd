from django.db import models

from athletes.models.rides import Recorded
from athletes.models.validators import between, validate_day
from pulseline import files


class LabTest(Recorded):
    date = models.DateField(validators=[validate_day])
    protocol = models.CharField(max_length=200, blank=True, help_text="A description, such as: ramp, 25 W a minute")
    weight_kg = models.FloatField("weight on the day (kg)", null=True, blank=True, validators=between(20, 300))
    power_original = models.FileField(editable=False, blank=True)
    duration_s = models.BigIntegerField(editable=False)
    peak_vo2_ml_min = models.FloatField(null=True, editable=False)
    peak_power_w = models.FloatField(null=True, editable=False)
    peak_hr_bpm = models.FloatField(null=True, editable=False)

    class Meta(Recorded.Meta):
        ordering = ["-date", "-pk"]
        constraints = [models.UniqueConstraint(fields=["athlete", "fingerprint"], name="one_lab_test_per_file")]

    def __str__(self) -> str:
        return f"Lab test of {self.date}"


files.delete_files_with_rows(LabTest)

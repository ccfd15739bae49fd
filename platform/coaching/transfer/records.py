"""What an export holds. Each serializer names the fields that go out, and checks those that come in."""

from typing import Any, ClassVar

import numpy as np
from rest_framework import serializers

from athletes.models import Athlete, LabTest, LactateTest, Ride, Source, Threshold, Weight, ZoneSet
from athletes.models.validators import sport_name, validate_start
from athletes.recordings.lab.carts import MAPPABLE
from athletes.recordings.lab.vocabulary import TIME_UNITS
from coaching.models import CheckIn, Comment, PlannedRide, Race
from forecasting.methods.courses import LONGEST_M, SHORTEST_M, SPACING_M
from forecasting.methods.pacing import LONGEST_S
from forecasting.models import HIGHEST_W, MAX_ROWS, PacingPlan, interval_problem

MANIFEST, FORMAT_VERSION, MAX_MANIFEST_BYTES = "pulseline-athlete.json", 1, 128 * 2**20
ABOUT = (
    "One athlete's data, exported from Pulseline. To bring it into another team or server, upload the whole zip on "
    "the athlete's Uploads page there. The folders rides and lab hold the files as they were uploaded. The folder "
    "tables repeats this file for spreadsheets, and is not read back. Names end in their unit, and times are in UTC."
)
MAX_SOURCES = 100


def text(max_length: int) -> serializers.CharField:
    return serializers.CharField(max_length=max_length, allow_blank=True)


def number(highest: float, lowest: float = 0) -> serializers.FloatField:
    return serializers.FloatField(min_value=lowest, max_value=highest, allow_null=True)


def link() -> serializers.CharField:
    """The `link_of` another record."""
    return serializers.CharField(allow_null=True, trim_whitespace=False)


def link_of(*values: Any) -> str:
    return " ".join(str(value.timestamp() if hasattr(value, "timestamp") else value) for value in values)


class Record(serializers.ModelSerializer):
    # Two rows with the same values of these are one.
    KEY: ClassVar[tuple[str, ...]] = ()

    def get_validators(self) -> list[Any]:
        return []


class AthleteRecord(Record):
    simulated = serializers.BooleanField()

    class Meta:
        model = Athlete
        fields = ["name", "email", "group", "sex", "birth_year", "time_zone", "simulated", *Athlete.STARTING_VALUES]


class SourceRecord(Record):
    file = text(255)
    original_name = text(255)
    fingerprint = serializers.RegexField(r"^[0-9a-f]{64}\Z")
    leg = serializers.IntegerField(min_value=0)
    start_time = serializers.DateTimeField(validators=[validate_start])
    is_matched, preferred, names_sport, indoor = (serializers.BooleanField() for _ in range(4))
    title = text(200)
    sport = serializers.CharField(max_length=40, validators=[sport_name])

    class Meta:
        model = Source
        fields = [
            *("file", "original_name", "fingerprint", "leg", "start_time"),
            *("is_matched", "preferred", "title", "sport", "names_sport", "indoor"),
        ]


class RideRecord(Record):
    """The source in use comes first."""

    sources = serializers.ListField(child=SourceRecord(), min_length=1, max_length=MAX_SOURCES)

    class Meta:
        model = Ride
        fields = [*Ride.EDITABLE, "sources"]


class LabTestRecord(Record):
    file, power_file, original_name = (text(255) for _ in range(3))
    columns = serializers.DictField(child=serializers.ChoiceField(list(MAPPABLE)))
    time_unit = serializers.ChoiceField(list(TIME_UNITS), allow_blank=True)

    class Meta:
        model = LabTest
        fields = [
            *("date", "title", "sport", "weight_kg", "excluded", "protocol", "offset_s", "vt1_s", "vt2_s"),
            *("file", "power_file", "original_name", "columns", "time_unit"),
        ]

    def validate_columns(self, columns: dict[str, str]) -> dict[int, str]:
        return {serializers.IntegerField(min_value=1).run_validation(key): name for key, name in columns.items()}


class WeightRecord(Record):
    KEY = ("date",)

    class Meta:
        model = Weight
        fields = ["date", "weight_kg"]


class ThresholdRecord(Record):
    KEY = ("date", "sport")

    class Meta:
        model = Threshold
        fields = ["date", "sport", *Threshold.VALUES, "covers_earlier"]


class ZoneSetRecord(Record):
    KEY = ("date", "sport")

    class Meta:
        model = ZoneSet
        fields = ["date", "sport", *ZoneSet.VALUES]


class ManualRideRecord(Record):
    KEY = ("start_time", "timer_s", "sport", "title")
    timer_s, distance_m = serializers.IntegerField(), serializers.FloatField(allow_null=True)

    class Meta:
        model = Ride
        fields = [*Ride.EDITABLE, "timer_s", "distance_m"]


class LactateTestRecord(Record):
    KEY = ("date", "title", "sport")

    class Meta:
        model = LactateTest
        fields = ["date", "title", "sport", "steps", "first_method", "second_method"]


class CheckInRecord(Record):
    KEY = ("date",)

    class Meta:
        model = CheckIn
        fields = ["date", *CheckIn.VALUES]


class RaceRecord(Record):
    KEY = ("date", "name")

    class Meta:
        model = Race
        fields = ["date", "name", "priority"]


class PlanRecord(Record):
    KEY = ("created_at", "name")
    created_at = serializers.DateTimeField(validators=[validate_start])
    distance_m = number(LONGEST_M, SHORTEST_M)
    altitudes_m = serializers.ListField(
        child=serializers.FloatField(min_value=-1e5, max_value=1e5), max_length=LONGEST_M // SPACING_M + 1
    )

    class Meta:
        model = PacingPlan
        fields = [
            *(*PacingPlan.SETTINGS, "created_at", "hr_zone", *PacingPlan.COURSE_SETTINGS),
            *("sections", "intervals", "distance_m", "altitudes_m"),
        ]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        altitudes_m = attrs.pop("altitudes_m")
        if attrs["distance_m"] and len(altitudes_m) < 2:
            raise serializers.ValidationError("A course needs altitudes.")
        return attrs | {"altitudes": np.array(altitudes_m, "<f4").tobytes()}


class PlannedRideRecord(Record):
    """With its own copy of the plan, as it was on the day."""

    KEY = ("date", "plan_name", "manual_load", "note")
    plan_link, plan_name = link(), text(100)
    intervals = serializers.ListField()
    section_ends_m = serializers.ListField(
        child=serializers.FloatField(min_value=0, max_value=LONGEST_M), max_length=MAX_ROWS
    )
    duration_s = serializers.IntegerField(min_value=1, max_value=LONGEST_S, allow_null=True)
    weighted_power_w, plan_load = number(HIGHEST_W), number(1e7)

    class Meta:
        model = PlannedRide
        fields = ["date", "manual_load", "note", "plan_link", *PlannedRide.NO_PLAN]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        intervals, ends_m = attrs["intervals"], attrs["section_ends_m"]
        if problem := intervals and interval_problem(intervals):
            raise serializers.ValidationError(problem)
        length_s = sum(one["repeats"] * (one["duration_s"] + one["rest_s"]) for one in intervals)
        if length_s != (attrs["duration_s"] or 0) or len(ends_m) not in (0, len(intervals)):
            raise serializers.ValidationError("The steps do not match the duration or the sections.")
        return attrs


class CommentRecord(Record):
    KEY = ("created_at", "text")
    created_at = serializers.DateTimeField(validators=[validate_start])
    ride_link, author, from_athlete = link(), text(254), serializers.BooleanField()

    class Meta:
        model = Comment
        fields = ["created_at", "author", "from_athlete", "text", "ride_link"]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """Anyone can write an export, so a coach's name in one is always shown as imported."""
        author = attrs.pop("author") or "A coach"
        return attrs | {"imported_author": "" if attrs["from_athlete"] else author, "is_waiting": False}


# In the order of their import, so that a link finds its row
TABLES: dict[str, type[Any]] = {
    "weights": WeightRecord,
    "thresholds": ThresholdRecord,
    "zones": ZoneSetRecord,
    "lab_tests": LabTestRecord,
    "lactate_tests": LactateTestRecord,
    "check_ins": CheckInRecord,
    "races": RaceRecord,
    "plans": PlanRecord,
    "planned_rides": PlannedRideRecord,
    "manual_rides": ManualRideRecord,
    "rides": RideRecord,
    "comments": CommentRecord,
}


def rows_of(record: Any, athlete: Athlete) -> Any:
    rows = record.Meta.model.objects.filter(athlete=athlete)
    if record.Meta.model is Ride:
        return (rows.filter if record is ManualRideRecord else rows.exclude)(samples_name="").order_by(
            "start_time", "pk"
        )
    return rows.order_by("pk")


def links(record: Any, athlete: Athlete) -> dict[int, str]:
    """By id: names for rows that hold in any database."""
    return {pk: link_of(*key) for pk, *key in rows_of(record, athlete).values_list("pk", *record.KEY)}

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from athletes.api.base import AthleteView, ComputedList, QuickReading, RowList, RowView
from athletes.api.columns import PostedRideSerializer
from athletes.models import ModelledSport, Ride
from physiology.drift import efforts, live, sentences
from physiology.drift.analysis import Analysis
from physiology.drift.baselines import Baseline, drift_days
from physiology.methods.drift.terms import MODELS, OWN
from physiology.models import DriftDay

MARGIN = "Half the width of the 80% interval"
MODEL_NAMES = list(MODELS)


class Figure(serializers.FloatField):
    def __init__(self, help_text: str | None = None) -> None:
        super().__init__(read_only=True, allow_null=True, help_text=help_text)

    def to_representation(self, value: float) -> Any:
        return round(float(value), 2)


def limited(name: str, help_text: str | None = None) -> serializers.FloatField:
    lowest, highest = efforts.LIMITS[name]
    return serializers.FloatField(
        required=False, allow_null=True, min_value=lowest, max_value=highest, help_text=help_text
    )


class ModelChoice(serializers.Serializer):
    model = serializers.ChoiceField(MODEL_NAMES, default=OWN.name, help_text="The others are the publication's")


class SportChoice(serializers.Serializer):
    sport = serializers.ChoiceField(ModelledSport.choices, default=ModelledSport.CYCLING.value)


class SportAndModel(SportChoice, ModelChoice):
    pass


class DriftDaySerializer(QuickReading, serializers.ModelSerializer):
    reason = serializers.SerializerMethodField(help_text="The alert in words, with its evidence")

    class Meta:
        model = DriftDay
        fields = [
            *("date", "sport", "drift_bpm", "margin_bpm", "low_bpm", "high_bpm", "heat_bpm", "indoor_bpm"),
            *("recent_drift_bpm", "alert", "reason", "felt_hard", "is_too_variable"),
            *("meter_step_bpm", "meter_changed_on", "trend_bpm", "trend_margin_bpm", "trend_since", "is_trend_clear"),
        ]

    def get_reason(self, day: DriftDay) -> str | None:
        return sentences.alert(day) or None


class DriftList(RowList):
    """Riding days, newest first. Positive drift means that the work cost more beats than usual."""

    model, serializer_class = DriftDay, DriftDaySerializer

    def rows(self) -> QuerySet[DriftDay]:
        return drift_days(self.athlete)


class TrendQuestion(SportChoice):
    power_w = limited("power_w", "By default, the athlete's usual power")


class TrendDaySerializer(serializers.Serializer):
    date = serializers.DateField()
    power_w = Figure()
    heart_rate_bpm = Figure("What twenty minutes at this power would have cost on the day, in usual conditions")
    smoothed_bpm = Figure("The same over the weeks around the day")
    low_bpm = Figure("The 80% interval of the smoothed value")
    high_bpm = Figure()


class DriftTrend(ComputedList, AthleteView):
    serializer_class = TrendDaySerializer

    @extend_schema(parameters=[TrendQuestion], responses=TrendDaySerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Heart rate at a reference power on each riding day, oldest first."""
        query, names = self.valid_query(TrendQuestion), list(TrendDaySerializer().fields)
        if not (trend := Baseline.latest(self.athlete, query["sport"]).trend(query.get("power_w"))):
            return self.whole_list([])
        columns = (trend.dates, [trend.power_w] * len(trend.dates), *(values.tolist() for values in trend[2:]))
        return self.whole_list([dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)])


class RideDriftSerializer(serializers.Serializer):
    model = serializers.CharField()
    message = serializers.CharField(help_text="Why there is no drift; empty if there is one")
    scored_s = serializers.IntegerField()
    drift_bpm = Figure("The ride's level: measured minus expected heart rate")
    margin_bpm = Figure(MARGIN)
    rise_bpm = Figure("How much the residual rose from the first scored minute to the last")
    rise_margin_bpm = Figure(MARGIN)
    heat_bpm = Figure("The part of the drift that the temperature explains")
    indoor_bpm = Figure("The part that riding indoors, or out, explains")
    temperature_c = Figure()
    unfamiliar_s = serializers.IntegerField(allow_null=True, help_text="Time in efforts unlike those learnt")


class RideDriftView(RowView):
    model, serializer_class = Ride, RideDriftSerializer

    @extend_schema(parameters=[ModelChoice])
    def get(self, request: Request, pk: int) -> Response:
        return Response(RideDriftSerializer(Analysis.of(self.row, **self.valid_query(ModelChoice)).figures()).data)


class LiveQuestion(SportAndModel):
    ride = PostedRideSerializer(help_text="The whole ride so far, whose last sample is now")
    indoor = serializers.BooleanField(default=False)


class LiveSerializer(RideDriftSerializer):
    received_at = serializers.DateTimeField(allow_null=True)
    timer_s = serializers.IntegerField(allow_null=True)
    heart_rate_bpm = Figure("At the last sample")
    expected_hr_bpm = Figure("At the last sample")
    expected_low_bpm = Figure("The 80% band")
    expected_high_bpm = Figure()
    recent_drift_bpm = Figure("The mean residual of the last five minutes")


class LiveDrift(AthleteView):
    serializer_class = LiveSerializer

    @extend_schema(parameters=[ModelChoice])
    def get(self, request: Request, pk: int) -> Response:
        """The ride that was last posted, for an hour after that."""
        state = live.state(live.in_progress(self.athlete).first(), **self.valid_query(ModelChoice))
        return Response(LiveSerializer(state).data)

    @extend_schema(request=LiveQuestion)
    def post(self, request: Request, pk: int) -> Response:
        """Drift so far. The ride replaces the one on the athlete's live page, and is not added to their rides."""
        body = self.valid_body(LiveQuestion)
        ride = live.receive(self.athlete, body["ride"].samples, sport=body["sport"], indoor=body["indoor"])
        return Response(LiveSerializer(live.state(ride, body["model"])).data)


class BoundSerializer(serializers.Serializer):
    zone = serializers.CharField(help_text="The zone that begins here")
    power_w = Figure()
    heart_rate_bpm = Figure("After twenty minutes at this power; null where the model cannot tell")
    margin_bpm = Figure("Half the width of the 80% band of the heart rate")
    is_unfamiliar = serializers.BooleanField(help_text="Whether the effort is unlike those learnt")


class DerivedZonesSerializer(serializers.Serializer):
    message = serializers.CharField(help_text="How many more hours are needed; empty if none")
    from_power_zones = BoundSerializer(many=True)
    from_hr_zones = BoundSerializer(many=True)


class DerivedZones(AthleteView):
    serializer_class = DerivedZonesSerializer

    @extend_schema(parameters=[SportAndModel])
    def get(self, request: Request, pk: int) -> Response:
        """Heart-rate zones from today's power zones, and the reverse."""
        query = self.valid_query(SportAndModel)
        return Response(DerivedZonesSerializer(efforts.Calculator(self.athlete, **query)).data)


class EffortQuestion(SportAndModel):
    """Exactly two of: a power or a speed; a heart rate; a duration or a distance."""

    power_w = limited("power_w")
    speed_m_s = limited("speed_m_s")
    heart_rate_bpm = limited("heart_rate_bpm", "At the end of the effort")
    duration_s = limited("duration_s")
    distance_m = limited("distance_m")
    gradient_pct = limited("gradient_pct", "For cycling; 0 by default")
    drag_area_m2 = limited("drag_area_m2", "For cycling; 0.32 by default")


class EffortSerializer(serializers.Serializer):
    power_w = Figure()
    speed_m_s = Figure("Null without the athlete's weight, or for running, without runs that have a distance")
    duration_s = Figure()
    distance_m = Figure()
    heart_rate_bpm = Figure("At the end of the effort")
    low_bpm = Figure("Its 80% band")
    high_bpm = Figure()
    mean_hr_bpm = Figure("After the first ten minutes")
    warnings = serializers.ListField(child=serializers.CharField())


class Calculator(AthleteView):
    changes_nothing = True

    @extend_schema(request=EffortQuestion, responses=EffortSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """An estimate for a steady effort on a normal day."""
        body: dict[str, Any] = self.valid_body(EffortQuestion)
        calculator = efforts.Calculator(self.athlete, body.pop("sport"), body.pop("model"))
        return Response(EffortSerializer(calculator.effort(**body)).data)
